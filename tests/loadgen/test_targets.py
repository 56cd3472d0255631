"""Reaching a server, and loading a runtime in the same process."""

import asyncio
import resource
import socket
import ssl
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from support.program import MODEL
from support.server import Server

EXAMPLES = Path(__file__).parents[2] / "examples/load"
KEY = "sk-very-secret"


def test_an_unreachable_server(troupe, clip):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        done = troupe.run("load", clip, "--url", url, "--clients", "50", "--duration", "1h")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith(f"troupe: cannot reach {url}/v1: ")
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("status", "key", "complaint"),
    [(401, KEY, "refused the API key"), (401, "", "needs an API key"), (404, KEY, "no such route")],
)
def test_a_wrong_key_or_route(troupe, serve, clip, status, key, complaint):
    async def answer(request):
        request.refuse(status, f"Wrong: {request.headers.get('authorization')}")

    url = serve(answer).url
    done = troupe.run("load", clip, "--url", url, "--duration", "1h", env={"TROUPE_API_KEY": key})
    assert (done.returncode, done.stdout) == (1, "")
    assert complaint in done.stderr
    assert "Wrong" in done.stderr
    assert KEY not in done.stderr


def test_the_key_is_sent_and_is_in_no_report(load, serve, clip, tmp_path):
    async def answer(request):
        request.refuse(500, request.headers["authorization"]) if request.number else request.reply()

    page = tmp_path / "page.html"
    report = load(clip, "--url", serve(answer).url, "--api-key", KEY, "--requests 2 --report", page)
    assert report["error_examples"] == {"http_500": "Bearer [key]"}
    assert KEY not in str(report) + page.read_text()


@pytest.mark.parametrize(
    ("path", "base"),
    [("/", "/v1"), ("/v1", "/v1"), ("/a/v2/", "/a/v2"), ("/v1/audio/transcriptions", "/v1")],
)
def test_a_url_in_any_form(load, serve, clip, path, base):
    server = serve()
    load(clip, "--url", server.url + path, "--requests 1")
    assert server.requests[0].path == f"{base}/audio/transcriptions"
    assert server.requests[0].field("model") == "whisper-1"


def test_https_needs_a_trusted_certificate(troupe, load, serve, clip, tmp_path):
    make = "openssl req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    make += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    url = serve(tls=tls).url

    report = load(clip, "--url", url, "--clients 4 --requests 20 --ca-file", tmp_path / "cert.pem")
    untrusted = troupe.run("load", clip, "--url", url)

    assert report["completed"] == 20
    assert untrusted.returncode == 1
    assert "certificate" in untrusted.stderr


def test_too_few_open_files(troupe, load, serve, clip):
    def confine():
        resource.setrlimit(resource.RLIMIT_NOFILE, (94, 94))

    url = serve().url
    closed = troupe.run("load", clip, "--url", url, "--clients", "11", preexec_fn=confine)
    report = load(clip, "--url", url, "--burst 15", preexec_fn=confine)

    assert closed.returncode == 1
    assert "room for 10 clients; raise it to 97" in closed.stderr
    assert (report["errors_by_kind"], report["harness_limited"]) == ({"not_sent": 5}, True)


def test_a_mix_sends_what_it_says_and_the_seed_repeats_it(load, serve, clip, write):
    scenario = write("""
        seed: 5
        phases: [{clients: 4, requests: 40}]
        mix:
          - {name: urgent, model: a, priority: 7, deadline: 1.5s, language: fr, weight: 2}
          - {name: fickle, model: b, cancels: 50%, hang_ups: 50%, give_up_within: 100ms}
    """)

    def run(flags=""):
        cancels = defaultdict(asyncio.Event)

        async def answer(request):
            if request.path.endswith("/cancel"):
                cancels[request.path.split("/")[-2]].set()
                request.reply()
            elif request.field("model") == "a":
                request.reply()
            else:
                await cancels[request.headers["x-request-id"]].wait()
                request.refuse(499, "cancelled")

        server = serve(answer)
        report = load(clip, "--url", server.url, "--scenario", scenario, flags)
        return report["mix"], [r for r in server.requests if r.field("model") == "a"]

    (urgent, fickle), requests = run()
    assert urgent["completed"] == len(requests) > fickle["requests"]
    assert fickle["cancelled"] + fickle["hung_up"] == 40 - len(requests)
    assert min(fickle["cancelled"], fickle["hung_up"]) > 0
    sent = {
        (r.headers["x-priority"], r.headers["x-deadline-ms"], r.field("language")) for r in requests
    }
    assert sent == {("7", "1500", "fr")}
    assert {r.number for r in run()[1]} == {r.number for r in requests}
    assert {r.number for r in run("--seed 6")[1]} != {r.number for r in requests}


def test_scripted_models_cost_and_fail_as_told(load, write):
    scenario = write("""
        script: {join: 1ms, step: 10ms, steps: 5, steps_per_second: 2, failures: 25%, max_batch: 50}
        mix: [{length: 10s}]
        phases: [{clients: 50, requests: 100}]
    """)
    report = load("--scenario", scenario)

    assert report["errors_by_kind"] == {"internal": report["errors"]}
    assert 10 < report["errors"] < 40
    assert report["audio_seconds"] == 10 * report["completed"]
    assert report["first_text_ms"]["p50"] + 200 < report["latency_ms"]["p50"]
    assert report["stage_ms"]["decode"] >= 250


def test_whisper_is_the_default_target(load, librivox, write):
    rows = "".join(f"{clip.path}\ten\t{clip.text}\n" for clip in librivox[3:])
    manifest = write("file\tlanguage\ttext\n" + rows, "list.tsv")
    report = load("--manifest", manifest, "--model", MODEL, "--clients 2 --requests 4")

    assert (report["completed"], report["changed_texts"]) == (4, 0)
    assert report["word_errors_percent"] < 15
    assert min(report["stage_ms"][stage] for stage in ("prepare", "prefill", "decode")) > 0


@pytest.mark.parametrize("name", ["mixed.yaml", "scripted.yaml"])
def test_the_examples_run(troupe, serve, name):
    flags = ["--url", serve().url] if name == "mixed.yaml" else []
    done = troupe.run("load", "--scenario", EXAMPLES / name, "--clients=1", "--requests=1", *flags)
    assert "each request had exactly one" in done.stdout, done.stderr


def test_troupes_own_server_gives_stages_and_takes_cancels(troupe, load, librivox, write):
    scenario = write("""
        phases: [{clients: 3, requests: 12}]
        mix:
          - {name: plain, priority: 5, deadline: 10min}
          - {name: streamed, stream: true}
          - {name: fickle, stream: true, cancels: 100%, give_up_within: 100ms}
    """)
    with Server(troupe, "--api-key", KEY) as server:
        flags = librivox[4].path, "--url", server.url, "--scenario", scenario
        report = load(*flags, "--api-key", KEY)
        wrong_key = troupe.run("load", *flags, "--api-key", "other")

    plain, streamed, fickle = report["mix"]
    assert (report["errors"], report["changed_texts"]) == (0, 0)
    assert min(plain["stage_ms"]["decode"], streamed["stage_ms"]["decode"]) > 0
    assert fickle["cancelled"] > 0
    assert "refused the API key" in wrong_key.stderr
