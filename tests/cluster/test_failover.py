"""Real nodes that die, freeze and drain under load. Every reply must be one machine's."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import sound
from support.live import COMPLETED, DELTA, raw, realtime
from support.program import CRASHES_ESPEAK
from support.raw_client import RawClient
from support.server import Server, eventually

FULLY = {"response_format": "verbose_json", "timestamp_granularities": ["word", "segment"]}


@pytest.fixture(scope="module")
def long_recording(librivox, tmp_path_factory) -> Path:
    sentences = [sound.load(clip.path) for clip in librivox]
    return sound.save(tmp_path_factory.mktemp("cluster") / "long.wav", *sentences * 6)


@pytest.fixture(scope="module")
def on_one_machine(troupe, librivox, long_recording) -> dict[Path, dict]:
    with Server(troupe) as server:
        files = [long_recording, *(clip.path for clip in librivox)]
        return {file: RawClient(server).transcribe(file, **FULLY).json() for file in files}


@pytest.fixture
def under_load(on_one_machine):
    """A client for each recording sends it again and again, at least once."""

    @contextmanager
    def load(http: RawClient):
        done = threading.Event()

        def send(file: Path) -> None:
            while True:
                assert http.transcribe(file, **FULLY).json() == on_one_machine[file]
                if done.is_set():
                    return

        with ThreadPoolExecutor(len(on_one_machine)) as threads:
            clients = [threads.submit(send, file) for file in on_one_machine]
            try:
                yield
            finally:
                done.set()
            for client in clients:
                client.result()

    return load


def nodes(http: RawClient) -> dict[str, dict]:
    return {node["name"]: node for node in http.state()["cluster"]["nodes"]}


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM], ids=str)
def test_no_request_notices_that_a_node_goes(serve, join, under_load, fault):
    http = serve()
    victim = join(http, "--name", "victim")
    join(http, "--name", "other")
    with under_load(http):
        eventually(lambda: nodes(http)["victim"]["segments"] >= 2)
        victim.process.send_signal(fault)
        eventually(lambda: "victim" not in nodes(http))
        if fault == signal.SIGSTOP:
            # It wakes with answers that nobody wants any more.
            victim.process.send_signal(signal.SIGCONT)
            eventually(lambda: nodes(http).get("victim", {}).get("total_segments"))
        victim.status = -9 if fault == signal.SIGKILL else 0
    was_lost = fault != signal.SIGTERM
    assert http.metric("nodes_lost_total") == was_lost
    assert (http.metric("node_reruns_total") > 0) == was_lost
    http.await_idle()


def test_a_long_file_spreads_over_the_nodes_and_each_is_reported(
    serve, join, long_recording, on_one_machine
):
    http = serve()
    names = "a", 'b"<\n'
    for name in names:
        join(http, "--name", name)
    assert http.transcribe(long_recording, **FULLY).json() == on_one_machine[long_recording]
    # A segment is counted when its node says that it has ended, which is after its text has come.
    eventually(lambda: all(node["segments"] == 0 for node in nodes(http).values()))
    for name in names:
        node = eventually(lambda name=name: (node := nodes(http)[name])["devices"] and node)
        assert node["total_segments"] > 0
        assert [model["phase"] for model in node["models"]] == ["ready"]
    assert http.metric("node_segments_total", node="a") == nodes(http)["a"]["total_segments"]
    assert http.metric("node_up") == 2
    assert http.metric("model_memory_bytes") == 0


def test_a_server_that_works_itself_takes_over_from_its_node(troupe, running, join, under_load):
    http = RawClient(running.enter_context(Server(troupe, "--cluster-port", "0", "--threads", "1")))
    node = join(http, "--name", "only")
    with under_load(http):
        eventually(lambda: nodes(http)["only"]["segments"] >= 2)
        node.process.kill()
        node.status = -9
        eventually(lambda: not nodes(http))
        assert http.server.health() == "ready"


def test_with_no_node_requests_wait_and_health_says_so(serve, join, librivox, on_one_machine):
    http, clip = serve(), librivox[0].path
    eventually(lambda: http.server.health() == "no_node")
    assert http.get("/health").status == 503
    late = http.transcribe(clip, {"X-Deadline-Ms": 200})
    assert late.error(504)["code"] == "deadline_exceeded"
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(http.transcribe, clip, {"X-Request-Id": "waits"}, **FULLY)
        http.await_status("waits")
        join(http)
        assert waiting.result().json() == on_one_machine[clip]
    assert http.server.health() == "ready"


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM], ids=str)
def test_nodes_rejoin_after_the_server_restarts(serve, join, librivox, on_one_machine, stop):
    first, clip = serve(), librivox[0].path
    join(first)
    first.server.process.send_signal(stop)
    first.server.status = -9 if stop == signal.SIGKILL else 0
    first.server.process.wait()
    second = serve(port=first.server.cluster_address.rpartition(":")[2])
    assert second.transcribe(clip, **FULLY).json() == on_one_machine[clip]


def test_speech_goes_on_without_a_seam_when_its_node_is_killed(troupe, serve, join):
    text = "A node may die in the middle of a long sentence like this, and nobody hears it. " * 4
    http = serve("--model", "none")
    victim = join(http, "--name", "victim")
    join(http, "--name", "other")
    with http.begin_speech(text, response_format="pcm") as connection:
        reply = connection.read_head()
        reply.body = connection.read_chunk()
        eventually(lambda: nodes(http)["victim"]["segments"])
        victim.process.kill()
        victim.status = -9
        assert connection.read_body(reply).body == troupe.speak(text, "--format", "pcm")
    assert http.metric("node_reruns_total") > 0


def test_a_text_that_crashes_espeak_kills_no_node(serve, join):
    http = serve("--model", "none")
    running = [join(http, "--name", name) for name in ("one", "two")]
    texts = "Before it.", CRASHES_ESPEAK, "After it."
    with ThreadPoolExecutor(len(texts)) as callers:
        replies = list(callers.map(lambda text: http.speak(text, response_format="pcm"), texts))
    assert [reply.status for reply in replies] == [200] * 3
    assert len(replies[1].body) > 5 * 2 * 24000
    assert [node.process.poll() for node in running] == [None, None]
    assert http.metric("node_reruns_total") == 0


def test_a_live_stream_goes_on_when_its_node_is_killed(serve, join, librivox):
    http = serve()
    victim = join(http, "--name", "victim")
    with realtime(http.server, turn_detection=None) as client:
        client.say(raw(librivox[4].path))
        expected = client.commit()
        victim.process.send_signal(signal.SIGSTOP)
        client.say(raw(librivox[4].path))
        client.connection.input_audio_buffer.commit()
        eventually(lambda: nodes(http)["victim"]["segments"])
        victim.process.kill()
        victim.status = -9
        join(http, "--name", "other")
        assert client.until(COMPLETED).transcript == expected


@pytest.mark.parametrize("seconds_before", [4, 14])
def test_a_lockstep_stream_resumes_from_its_tail(
    serve, join, lockstep_model, long_recording, seconds_before
):
    """Up to ten seconds are all of its past, so that nothing changes."""
    http = serve("--model", lockstep_model)
    content = raw(long_recording, 16000)[: 32000 * (seconds_before + 3)]
    victim = join(http, "--name", "victim")
    # A resampler would carry a little of the first turn into the second.
    with realtime(
        http.server, turn_detection=None, format={"type": "audio/pcm", "rate": 16000}
    ) as client:
        client.say(content)
        expected = client.commit().split()
        client.say(content[: 32000 * seconds_before])
        heard = ""
        while len(heard.split()) < 3 * seconds_before:
            heard += client.until(DELTA).delta
        join(http, "--name", "other")
        victim.process.kill()
        victim.status = -9
        client.say(content[32000 * seconds_before :])
        text = client.commit()
    assert text.startswith(heard)
    assert (
        text.split() == expected
        if seconds_before < 10
        else abs(len(text.split()) - len(expected)) < 9
    )
