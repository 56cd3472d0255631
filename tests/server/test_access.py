"""Keys, origins, host names and TLS."""

import ssl
import subprocess

import openai
import pytest

from support.raw_client import TRANSCRIPTIONS, RawClient, form, head, upload_head
from support.server import Server

APP = "https://app.example"
KEY = {"Authorization": "Bearer first-key"}


@pytest.fixture(scope="module")
def guarded(troupe):
    flags = "--allow-origin", APP, "--allow-host", "speech.example"
    with Server(troupe, *flags, env={"TROUPE_API_KEY": "first-key,second-key"}) as server:
        yield RawClient(server)


def test_a_key_guards_all_but_health_and_the_console(guarded):
    paths = guarded.get("/openapi.json", KEY).json()["paths"]
    del paths["/health"]
    for path, methods in (paths | {"/nowhere": ["get"]}).items():
        for method in methods:
            reply = guarded.request(method.upper(), path.replace("{id}", "whisper-1"))
            assert reply.error(401)["code"] == "invalid_api_key"
            assert reply.headers["www-authenticate"] == "Bearer"
    assert [guarded.get(path).status for path in ("/health", "/", "/console/main.js")] == [200] * 3
    guarded.get("/console/%2e%2e/v1/state").error(404)


@pytest.mark.parametrize(
    "given", ["Bearer", "Bearer first", "Bearer first-key2", "Bearer FIRST-KEY", "first-key"]
)
def test_a_wrong_key_is_refused(guarded, given):
    guarded.get("/v1/models", {"Authorization": given}).error(401)


def test_each_key_is_a_caller(guarded, sdk_for, silence):
    def caller_with(key):
        create = sdk_for(guarded.server, api_key=key).audio.transcriptions.with_raw_response.create
        own_id = create(file=silence, model="whisper-1").request_id
        record = guarded.get(f"/v1/requests/{own_id}", {"Authorization": f"Bearer {key}"})
        return record.json()["caller"]

    assert [caller_with("first-key"), caller_with("second-key")] == ["key 1", "key 2"]
    with pytest.raises(openai.AuthenticationError):
        caller_with("third-key")


def test_an_upload_with_no_key_is_refused_unread(guarded):
    with guarded.connect() as connection:
        connection.send(upload_head(1 << 30)).reply().error(401)


@pytest.mark.parametrize(
    "origin", ["https://other.example", "null", "http://localhost:3000", f"{APP}.other.example"]
)
def test_a_foreign_page_is_refused(guarded, http, silence, origin):
    for client in http, guarded:
        for reply in (
            client.transcribe(silence, KEY | {"Origin": origin}),
            client.request("OPTIONS", TRANSCRIPTIONS, {"Origin": origin}),
        ):
            assert reply.error(403)["code"] == "origin_not_allowed"
            assert "access-control-allow-origin" not in reply.headers


def test_the_servers_own_page_is_let_in(http, server, silence):
    own = {"Origin": server.url, "Host": server.url.removeprefix("http://")}
    assert http.transcribe(silence, own).status == 200


def test_an_allowed_page_can_ask_first_and_read_errors(guarded, silence):
    asked = {"Origin": APP, "Access-Control-Request-Headers": "authorization, x-priority"}
    leave = guarded.request("OPTIONS", TRANSCRIPTIONS, asked)
    assert leave.headers["access-control-allow-headers"] == "authorization, x-priority"
    replies = [leave, *(guarded.transcribe(silence, key | {"Origin": APP}) for key in (KEY, {}))]
    assert [reply.status for reply in replies] == [204, 200, 401]
    for reply in replies:
        assert reply.headers["access-control-allow-origin"] == APP
        assert "x-request-id" in reply.headers["access-control-expose-headers"]


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "127.0.0.1.example"])
def test_a_foreign_name_for_loopback_is_refused(http, host):
    for headers in {"Host": host}, {"Host": host, "Origin": f"http://{host}"}:
        assert http.get("/v1/state", headers).error(403)["code"] == "host_not_allowed"


@pytest.mark.parametrize("host", ["LOCALHOST:80", "127.0.0.1", "[::1]:80", "speech.example.:443"])
def test_its_own_and_allowed_names_are_let_in(guarded, host):
    assert guarded.get("/v1/models", KEY | {"Host": host}).status == 200


def test_a_star_allows_any_origin_and_name(start):
    http = start("--allow-origin", "*", "--allow-host", "*")
    reply = http.get("/v1/models", {"Host": "any.example", "Origin": APP})
    assert (reply.status, reply.headers["access-control-allow-origin"]) == (200, APP)


def test_the_console_may_load_nothing_from_elsewhere(http):
    headers = http.get("/").headers
    assert headers["content-security-policy"].startswith("default-src 'self'")
    assert headers["x-content-type-options"] == "nosniff"


def make_certificate(folder):
    folder.mkdir(exist_ok=True)
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    command = ["openssl", "req", "-x509", "-newkey", "ed25519", "-noenc", "-subj", "/CN=localhost"]
    command += ["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    subprocess.run([*command, "-out", certificate, "-keyout", key], capture_output=True, check=True)
    return certificate, key


def test_tls_serves_as_plain_http_does(start, sdk_for, tmp_path, speech, hours):
    certificate, key = make_certificate(tmp_path)
    http = start("--tls-cert", certificate, "--tls-key", key, settings={"max_requests": 1})
    assert http.server.url.startswith("https://")
    with http.connect() as plain:
        assert b"HTTP" not in plain.send(head("GET", "/health")).rest()

    http.tls = ssl.create_default_context(cafile=certificate)
    create = sdk_for(http.server, verify=http.tls).audio.transcriptions.create
    *_, done = create(file=speech, model="whisper-1", stream=True)
    assert done.text == create(file=speech, model="whisper-1").text != ""
    with http.begin(form(hours), {"X-Request-Id": "leaves"}):
        http.await_status("leaves")
        with pytest.raises(openai.RateLimitError):
            create(file=hours, model="whisper-1")
    http.server.logged("id=leaves .* ending=hung_up")


def test_a_client_that_stalls_tls_is_dropped(start, tmp_path):
    certificate, key = make_certificate(tmp_path)
    settings = {"tls_certificate": str(certificate), "tls_key": str(key), "client_timeout": "1s"}
    http = start(settings=settings, wait=False)
    with http.connect() as silent:
        http.tls = ssl.create_default_context(cafile=certificate)
        with http.connect() as slow:
            slow.send(b"GET /hea").reply().error(408)
        assert silent.rest() == b""


def test_a_key_for_another_certificate_is_refused(troupe, tmp_path):
    certificate, _ = make_certificate(tmp_path / "one")
    _, key = make_certificate(tmp_path / "other")
    done = troupe.run("serve", "--port", "0", "--tls-cert", certificate, "--tls-key", key)
    assert done.returncode == 2
    assert "TLS key" in done.stderr
