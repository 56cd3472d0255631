"""Each limit, and what happens beyond it."""

import contextlib
import os
import resource
import select
import time
from pathlib import Path

import openai
import pytest

from support import sound
from support.raw_client import RawClient, chunk, form, head, upload_head
from support.server import Server, eventually

MIB = 1 << 20


@pytest.fixture(scope="module")
def uploads(tmp_path_factory):
    return tmp_path_factory.mktemp("uploads")


@pytest.fixture(scope="module")
def small(troupe, uploads):
    settings = {"max_requests": 2, "max_upload": "2MiB", "upload_budget": "3MiB", "max_audio": "5s"}
    settings |= {"max_header": "4KiB", "max_field": "1KiB", "max_fields": 10}
    with Server(troupe, config={"server": settings}, env={"TMPDIR": str(uploads)}) as server:
        yield server


@pytest.fixture
def http(small):
    client = RawClient(small)
    yield client
    client.await_idle()


@pytest.fixture(scope="module")
def impatient(troupe):
    settings = {"idle_timeout": "2s", "client_timeout": "1s", "least_upload_rate": "1KiB"}
    with Server(troupe, config={"server": settings}) as server:
        yield RawClient(server)


def padded(silence, size):
    """A form of just this size, whose recording is followed by bytes that no reader needs."""
    return form(silence.read_bytes() + bytes(size - len(form(silence))))


def open_files_in(folder, http):
    with contextlib.suppress(FileNotFoundError):  # A socket may close meanwhile.
        links = map(os.readlink, Path(f"/proc/{http.server.process.pid}/fd").iterdir())
        return [link for link in links if link.startswith(str(folder))]


def limited(kind, most):
    return lambda: resource.setrlimit(kind, (most, most))


def test_past_capacity_the_answer_does_not_wait_for_the_upload(http, sdk_for, silence):
    body = form(silence)
    with http.stall(body) as first, http.stall(body):
        with http.connect() as connection:
            reply = connection.send(upload_head(MIB)).reply()
        assert reply.error(429)["code"] == "overloaded"
        assert int(reply.headers["retry-after"]) > 0
        assert http.server.health() == "ready"
        assert first.send(body[-1:]).reply().status == 200
        assert http.transcribe(silence).status == 200


def test_a_refusal_reaches_a_client_that_sends_all_before_it_reads(start, sdk_for, silence):
    http, large = start("--max-requests", "1"), bytes(64 * MIB)
    with http.stall(form(silence)):
        http.transcribe(large).error(429)
        with pytest.raises(openai.RateLimitError):
            sdk_for(http.server).audio.transcriptions.create(file=large, model="whisper-1")


def test_under_overload_each_gets_its_answer_or_a_429(http, speech, in_background):
    calls = [in_background(http.transcribe, speech) for _ in range(16)]
    replies = [call.result() for call in calls]
    assert {reply.status for reply in replies} == {200, 429}
    assert all("have been made" in reply.text for reply in replies if reply.status == 200)


def test_an_upload_may_reach_its_limit(http, silence):
    with http.begin(padded(silence, 2 * MIB)) as connection:
        assert connection.reply().status == 200
    with http.connect() as connection:
        assert (
            "max_upload" in connection.send(upload_head(2 * MIB + 1)).reply().error(413)["message"]
        )


def test_chunks_are_counted_as_they_arrive(http, silence):
    with http.connect() as connection:
        reply = connection.send(upload_head(None), chunk(padded(silence, 2 * MIB + 1))).reply()
    assert reply.error(413)["code"] == "too_large"


def test_uploads_share_one_budget_in_files_with_no_name(http, silence, uploads):
    body = padded(silence, 2 * MIB)
    with http.stall(body) as first:
        eventually(lambda: http.metric("upload_bytes") > 1.9 * MIB)
        assert len(eventually(lambda: open_files_in(uploads, http))) == 1
        assert list(uploads.iterdir()) == []
        for request in upload_head(len(body)), upload_head(None) + chunk(body):
            with http.connect() as connection:
                reply = connection.send(request).reply()
            assert reply.error(503)["code"] == "no_room"
            assert "retry-after" in reply.headers
        assert first.send(body[-1:]).reply().status == 200
    eventually(lambda: open_files_in(uploads, http) == [])


def test_by_default_a_large_upload_is_not_in_tmp_which_may_be_memory(start, silence):
    http = start(env={"TMPDIR": ""})
    with http.stall(padded(silence, MIB)):
        assert len(eventually(lambda: open_files_in("/var/tmp/troupe-", http))) == 1


def test_a_full_disk_fails_only_the_upload_that_fills_it(start, silence):
    http = start(preexec_fn=limited(resource.RLIMIT_FSIZE, MIB))
    with http.begin(padded(silence, 2 * MIB)) as connection:
        assert connection.reply().error(503)["code"] == "no_room"
    assert http.transcribe(silence).status == 200
    http.await_idle()


def test_a_recording_may_reach_its_limit(http, tmp_path):
    def transcribe(seconds):
        return http.transcribe(sound.save(tmp_path / "silence.wav", sound.noise(seconds)))

    assert transcribe(5).status == 200
    assert transcribe(5.01).error(413)["code"] == "too_long"


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"prompt": "x" * 1024}, 200),
        ({"prompt": "x" * 1025}, 413),
        ({"other": ["x"] * 9}, 200),
        ({"other": ["x"] * 10}, 413),
        ({"other": ["x" * 1024] * 4}, 200),
        ({"other": ["x" * 1024] * 4 + ["x"]}, 413),
        ({"file_name": b"x" * 20_000}, 413),
    ],
)
def test_fields_have_limits(http, silence, fields, status):
    assert http.transcribe(silence, **fields).status == status


@pytest.mark.parametrize(("size", "status"), [(4096, 200), (4097, 431), (5000, 431), (MIB, 431)])
def test_a_header_has_a_limit_in_bytes(http, size, status):
    headers = {f"X-{number}": "x" * 100 for number in range(30)}
    filling = size - len(head("GET", "/health", headers | {"Cookie": ""}))
    assert http.get("/health", headers | {"Cookie": "x" * filling}).status == status


def test_a_header_has_a_limit_in_lines(http):
    for lines, status in (200, 200), (201, 431):
        assert http.get("/health", {f"X-{i}": i for i in range(lines - 1)}).status == status


def test_a_route_that_takes_no_body_reads_little(http):
    with http.connect() as connection:
        connection.send(upload_head(MIB, path="/v1/models/tiny/load"), bytes(MIB)).reply().error(
            413
        )


@pytest.mark.parametrize(
    "options",
    [{"settings": {"max_connections": 8}}, {"preexec_fn": limited(resource.RLIMIT_NOFILE, 200)}],
    ids=["max_connections", "open_files"],
)
def test_idle_connections_make_way_for_a_newcomer(start, silence, options):
    http, body = start(**options), form(silence)
    with contextlib.ExitStack() as cleanup, http.stall(body) as busy:
        idle = [cleanup.enter_context(http.connect()) for _ in range(300)]
        assert http.transcribe(silence).status == 200
        assert idle[0].rest() == b""
        assert idle[-1].send(head("GET", "/health")).reply().status == 200
        assert busy.send(body[-1:]).reply().status == 200


def test_a_newcomer_is_told_when_all_connections_are_busy(start, silence):
    http = start(settings={"max_connections": 2})
    with http.stall(form(silence)), http.stall(form(silence)):
        assert "max_connections" in http.transcribe(silence).error(503)["message"]
    eventually(lambda: http.transcribe(silence).status == 200)


def test_silent_clients_are_dropped(impatient, silence):
    with (
        impatient.connect() as silent,
        impatient.connect().send(head("GET", "/health"), b"\r\n") as done,
        impatient.connect().send(b"GET /health HTTP/1.1\r\nHo") as in_header,
        impatient.stall(form(silence)) as in_body,
    ):
        assert "header" in in_header.reply().error(408)["message"]
        assert "upload" in in_body.reply().error(408)["message"]
        assert done.reply().status == 200
        assert [each.rest() for each in (silent, done, in_header, in_body)] == [b""] * 4


@pytest.mark.parametrize(
    "start_bytes", [b"GET /health HTTP/1.1\r\nCookie: ", upload_head(MIB)], ids=["header", "body"]
)
def test_a_trickle_does_not_keep_a_request_alive(impatient, start_bytes):
    with impatient.connect().send(start_bytes) as connection:
        eventually(lambda: select.select([connection.send(b"x").socket], [], [], 0.2)[0])
        connection.reply().error(408)


def test_a_slow_but_steady_upload_may_take_its_time(impatient, silence):
    body = padded(silence, 100_000)
    with impatient.connect().send(upload_head(len(body))) as connection:
        for start in range(0, len(body), 5000):
            connection.send(body[start : start + 5000])
            time.sleep(0.07)
        assert connection.reply().status == 200


def test_a_client_that_does_not_read_is_dropped(impatient):
    count = 2000
    with impatient.connect().send(head("GET", "/openapi.json") * count):
        eventually(lambda: impatient.metric("connections") == 1)
    assert 0 < impatient.metric("http_requests_total", route="/openapi.json") < count
