"""Endings, errors, objectives and the search."""

import asyncio
import json
import signal
import threading
from collections import defaultdict

import pytest

from support.program import HANG_SECONDS
from support.scripted_server import DELTA, DONE, event

FAILURE = event(error={"message": "it broke"})


async def close(request):
    request.writer.close()


async def cut_off(request):
    request.writer.write(b'HTTP/1.1 200 X\r\nContent-Length: 99\r\n\r\n{"text": "hello"}')
    request.writer.close()


async def not_a_transcript(request):
    request.reply(body={"words": 1})


async def too_many_values(request):
    request.reply(body={"text": "hello", "padding": [0] * 100_000})


@pytest.mark.parametrize(
    ("misbehave", "kind", "none", "extra"),
    [
        (lambda request: request.stream(DELTA), "no_ending", 1, 0),
        (lambda request: request.stream(DELTA, b"data: [DONE]\n\n"), "no_ending", 1, 0),
        (close, "disconnected", 1, 0),
        (cut_off, "disconnected", 1, 0),
        (lambda request: request.stream(DONE, DONE), "extra_ending", 0, 1),
        (lambda request: request.stream(FAILURE, DONE), "extra_ending", 0, 1),
        (lambda request: request.stream(DONE, DELTA), "extra_ending", 0, 1),
        (lambda request: request.stream(DELTA, FAILURE), "stream_error", 0, 0),
        (not_a_transcript, "bad_reply", 0, 0),
        (too_many_values, "bad_reply", 0, 0),
        (lambda request: request.stream(event(padding=[0] * 100_000), DONE), "bad_reply", 0, 0),
    ],
)
def test_a_run_fails_unless_each_request_had_one_ending(
    load, serve, clip, misbehave, kind, none, extra
):
    async def answer(request):
        await (misbehave(request) if request.number == 1 else request.stream(DELTA, DONE))

    server = serve(answer)
    report = load(clip, "--url", server.url, "--stream --requests 3", status=none + extra)

    assert report["errors_by_kind"] == {kind: 1}
    assert (report["completed"], report["no_ending"], report["extra_ending"]) == (2, none, extra)
    assert len(server.requests) == 3


def test_a_silent_server_does_not_keep_a_run_going(load, serve, clip):
    server = serve(lambda request: asyncio.sleep(HANG_SECONDS))
    report = load(clip, "--url", server.url, "--burst 4 --timeout 200ms", status=1)
    assert (report["errors_by_kind"], report["no_ending"]) == ({"timeout": 4}, 4)


def test_a_client_that_is_turned_away_rests_as_long_as_it_is_told(load, serve, clip):
    async def answer(request):
        if request.number == 0:
            request.refuse(429, "full", "Retry-After: 1\r\n")
        else:
            request.reply()

    server = serve(answer)
    report = load(clip, "--url", server.url, "--requests 2")

    assert report["errors_by_kind"] == {"http_429": 1}
    assert report["error_examples"] == {"http_429": "full"}
    assert server.requests[1].arrived - server.requests[0].answered >= 1


@pytest.mark.parametrize(
    ("objectives", "missed"),
    [
        ("", []),
        ("--p95 60s --require errors=25%,audio_seconds_per_second=0.001", []),
        ("--p95 10ms", ["p95"]),
        ("--require errors=24%,p50=60s", ["errors"]),
        ("--require requests_per_second=1000", ["requests_per_second"]),
        ("--require word_errors=50%", ["word_errors"]),  # There is no text to count them by.
    ],
)
def test_a_missed_objective_is_status_1(load, serve, clip, objectives, missed):
    async def answer(request):
        await asyncio.sleep(0.02)
        request.refuse(500, "no") if request.number == 0 else request.reply()

    report = load(clip, "--url", serve(answer).url, "--requests 4", objectives, status=len(missed))
    assert [each["measure"] for each in report["objectives"] if not each["met"]] == missed


@pytest.mark.parametrize("overload", ["slow", "refused"])
def test_the_search_finds_the_most_clients_that_hold(load, serve, clip, overload):
    """Each step is 8 requests, and the server has room for 5 at once."""
    steps = defaultdict(list)

    async def answer(request):
        step = steps[request.number // 8]
        step.append(request)
        await asyncio.sleep(0.25)
        if sum(not other.answered for other in step) <= 5:
            request.reply()
        elif overload == "refused":
            request.refuse(429, "full")
        else:
            await asyncio.sleep(1)
            request.reply()

    report = load(clip, "--url", serve(answer).url, "--search --p95 1s --clients 4 --requests 8")
    assert [phase["load"] for phase in report["phases"]] == [4, 8, 6, 5]
    assert (report["highest_load"], report["requests"], report["errors"]) == (5, 8, 0)


def test_a_search_in_which_nothing_holds_fails(load, serve, clip):
    report = load(clip, "--url", serve().url, "--search --p95 0 --rate 6400 --requests 1", status=1)
    assert [phase["load"] for phase in report["phases"]] == [6400 / 2**n for n in range(7)]
    assert report["highest_load"] is None


def test_an_interrupt_ends_the_run_with_its_report(start, serve, tmp_path):
    stuck = threading.Event()

    async def answer(request):
        if request.number < 3:
            request.reply()
        else:
            stuck.set()

    process = start(serve(answer), f"--duration 1h --report {tmp_path}/page.html")
    assert stuck.wait(HANG_SECONDS)
    process.send_signal(signal.SIGINT)
    output, messages = process.communicate(timeout=HANG_SECONDS)

    report = json.loads(output)
    assert (process.returncode, report["completed"], report["interrupted"]) == (130, 3, True)
    assert b"1 unfinished request" in messages
    assert (tmp_path / "page.html").exists()
