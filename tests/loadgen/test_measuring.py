"""The harness's figures, against what a scripted server did."""

import asyncio
import json
import math
import os
import resource
import signal
import threading
import time

import pytest

from support.program import HANG_SECONDS
from support.scripted_server import DELTA, DONE

# What a busy machine may add between the server's clock and the harness's.
SLACK_MS = 400


def assert_percentiles(found, seconds):
    ordered = sorted(seconds)
    for name, percent in {"p50": 50, "p95": 95, "p99": 99, "max": 100}.items():
        expected = 1000 * ordered[math.ceil(len(ordered) * percent / 100) - 1]
        assert expected - 1 <= found[name] <= expected * 1.01 + SLACK_MS, name


def since_due(server, rate):
    """No request arrives before it is due, so the earliest of them dates the start."""
    start = min(request.arrived - request.number / rate for request in server.requests)
    return [request.answered - start - request.number / rate for request in server.requests]


def test_percentiles_of_known_delays(load, serve, clip):
    async def answer(request):
        await asyncio.sleep({0: 2, 1: 1.5}.get(request.number, 0.8 if request.number < 10 else 0.1))
        request.reply()

    server = serve(answer)
    report = load(clip, "--url", server.url, "--clients 20 --requests 100")

    assert_percentiles(report["latency_ms"], [r.answered - r.arrived for r in server.requests])
    assert (report["requests"], report["errors"], report["audio_seconds"]) == (100, 0, 25)
    assert report["audio_seconds_per_second"] == pytest.approx(25 / report["seconds"], rel=0.01)
    assert server.connections <= 20


def test_a_two_second_stall_of_the_server_is_in_every_request_that_was_due(load, serve, clip):
    async def answer(request):
        if request.number == 25:
            time.sleep(2)  # Stops the whole server.
        request.reply()

    server = serve(answer)
    report = load(clip, "--url", server.url, "--rate 50 --even --duration 3")

    assert report["requests"] == 150
    assert_percentiles(report["latency_ms"], since_due(server, 50))
    assert report["latency_ms"]["p95"] > 1800
    worst = max(report["timeline"], key=lambda moment: moment["latency_ms"]["max"] or 0)
    assert worst["start"] <= 0.5
    assert max(moment["in_flight"] for moment in report["timeline"]) > 90


def test_a_stall_of_the_harness_counts_too_and_is_owned_up_to(start, serve):
    begun = threading.Event()

    async def answer(request):
        begun.set()
        request.reply()

    server = serve(answer)
    process = start(server, "--rate 50 --even --duration 2")
    assert begun.wait(HANG_SECONDS)
    process.send_signal(signal.SIGSTOP)
    time.sleep(1.2)
    process.send_signal(signal.SIGCONT)
    output, messages = process.communicate(timeout=HANG_SECONDS)

    report = json.loads(output)
    assert report["requests"] == 100
    assert report["latency_ms"]["p95"] > 1000
    assert report["harness_limited"]
    assert b"the harness was the bottleneck" in messages


def test_two_thousand_clients_on_one_core_and_one_thread(start, serve):
    clients = 2000
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    all_here = asyncio.Event()
    threads = []

    async def answer(request):
        if len(server.requests) == clients:
            threads.extend(os.listdir(f"/proc/{process.pid}/task"))
            all_here.set()
        await all_here.wait()
        request.reply()

    def confine():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, most_files))

    server = serve(answer)
    process = start(server, f"--clients {clients} --requests 6000 --timeout 60", preexec_fn=confine)
    report = json.loads(process.communicate(timeout=HANG_SECONDS)[0])

    assert (report["completed"], report["errors"]) == (6000, 0)
    assert server.connections == clients
    assert len(threads) == 2  # The other waits for signals.


def test_first_text_stages_and_a_warm_up_that_is_left_out(load, serve, clip, write):
    async def answer(request):
        if request.number == 0:
            request.refuse(500, "cold")
        elif request.field("stream"):
            await request.stream(0.1, DELTA, 0.6, DONE)
        else:
            request.reply(headers=f"Server-Timing: queue;dur={request.number}, decode;dur=7\r\n")

    scenario = write("phases: [{burst: 1, warm_up: true}, {burst: 3}]")
    plain = load(clip, "--url", serve(answer).url, "--scenario", scenario)
    streamed = load(clip, "--url", serve(answer).url, "--scenario", scenario, "--stream")

    assert (plain["requests"], plain["errors"], plain["phases"][0]["errors"]) == (3, 0, 1)
    assert plain["stage_ms"] == {"queue": 2, "decode": 7}
    assert 100 <= streamed["first_text_ms"]["p50"] <= streamed["latency_ms"]["p50"] - 200
    assert not streamed["harness_limited"]


def test_word_errors_and_texts_that_change(load, serve, clip, write):
    async def answer(request):
        request.reply(body={"text": "One, two, three, " + ("four." if request.number else "for.")})

    server = serve(answer)
    manifest = write("file\tlanguage\ttext\nclip.wav\tde\tone two three four\n", "list.tsv")
    report = load("--manifest", manifest, "--url", server.url, "--requests 5")

    assert (report["word_errors_percent"], report["changed_texts"]) == (5, 4)
    assert server.requests[0].field("language") == "de"
    assert clip.read_bytes() in server.requests[0].body


def test_a_ramp_of_clients_is_reported_in_parts(load, serve, clip):
    async def answer(request):
        await asyncio.sleep(0.05)
        request.reply()

    server = serve(answer)
    report = load(clip, "--url", server.url, "--clients 1 --ramp-to 33 --duration 1.5")

    assert [part["load"] for part in report["phases"][0]["ramp"]] == list(range(3, 33, 4))
    assert report["timeline"][0]["in_flight"] <= 12 < server.connections <= 33


def test_a_ramp_past_capacity_shows_in_latency_and_not_in_throughput(load, serve, clip):
    one_at_a_time = asyncio.Lock()

    async def answer(request):
        async with one_at_a_time:
            await asyncio.sleep(0.025)
        request.reply()

    report = load(clip, "--url", serve(answer).url, "--rate 0 --ramp-to 120 --even --duration 1")

    parts = report["phases"][0]["ramp"]
    assert report["requests"] == 60
    assert parts[-1]["latency_ms"]["p95"] > 500
    assert 0 < max(part["requests_per_second"] for part in parts) < parts[-1]["load"]
