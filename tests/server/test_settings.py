"""Flags, variables and the configuration file, and the settings that stop a start."""

import json

import pytest

from support.program import MODEL


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--host", "0.0.0.0"], "--api-key, or --no-auth"),
        (["--host", "::"], "--api-key, or --no-auth"),
        (["--host", "0.0.0.0", "--api-key", ""], "key"),
        (["--api-key", " "], "key"),
        (["--admin-key", " "], "admin key"),
        (["--host", "0.0.0.0", "--admin-key", "a"], "--api-key, or --no-auth"),
        (["--max-requests", "0"], "max_requests"),
        (["--allow-origin", "app.example"], "must be like https://"),
        (["--allow-host", "https://speech.example"], "must be like speech.example"),
        (["--tls-cert", "missing.pem"], "both"),
        (["--tls-cert", "missing.pem", "--tls-key", "missing.pem"], "missing.pem"),
        (["--log", "xml"], "json"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_a_wrong_or_unsafe_flag_stops_the_start(troupe, flags, cause):
    done = troupe.run("serve", "--model", MODEL, "--port", "0", *flags)
    assert done.returncode == 2
    assert cause in done.stderr
    assert "listening" not in done.stderr


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"aliases": {"fast": "base"}}, "not an allowed model"),
        ({"max_uploads": "1GiB"}, "max_uploads"),
        ({"drain": 30}, "drain"),
        ({"port": 70000}, "port"),
    ],
)
def test_a_wrong_setting_stops_the_start(troupe, tmp_path, settings, cause):
    file = tmp_path / "troupe.yaml"
    file.write_text(json.dumps({"server": settings}))
    done = troupe.run("serve", "--model", MODEL, "--config", file)
    assert done.returncode == 2
    assert cause in done.stderr


def test_a_port_that_is_taken_is_named(troupe, server):
    done = troupe.run("serve", "--model", MODEL, "--port", str(server.port))
    assert done.returncode == 1
    assert f"cannot listen on 127.0.0.1:{server.port}" in done.stderr


def test_it_listens_on_loopback_by_default(server):
    assert server.url == f"http://127.0.0.1:{server.port}"


def test_a_key_opens_other_addresses(start):
    http = start("--host", "0.0.0.0", "--api-key", "a-key", wait=False)
    assert http.server.url.startswith("http://0.0.0.0:")
    http.get("/v1/models").error(401)


def test_so_does_the_explicit_flag(start):
    http = start("--host", "0.0.0.0", "--no-auth", wait=False)
    assert http.get("/v1/models").status == 200


def test_a_flag_beats_a_variable_and_that_beats_the_file(start):
    http = start(
        *("--api-key", "of-the-flag"),
        env={"TROUPE_API_KEY": "of-the-variable", "TROUPE_MAX_REQUESTS": "7"},
        settings={"api_keys": ["of-the-file"], "max_requests": 3, "log": "json"},
    )
    for loser in "of-the-variable", "of-the-file":
        http.get("/v1/state", {"Authorization": f"Bearer {loser}"}).error(401)
    http.headers["Authorization"] = "Bearer of-the-flag"
    assert http.state()["server"]["max_requests"] == 7
    http.server.logged('"path":"/v1/state"')
