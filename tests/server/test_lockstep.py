"""Lock-step models: their words, and the places that streams have in their cache."""

from contextlib import suppress

import pytest
from websockets.exceptions import ConnectionClosed

from fixtures import random_lockstep
from support.live import COMPLETED, DELTA, raw, realtime
from support.raw_client import form
from support.server import Node, eventually

SETTINGS = {"format": {"type": "audio/pcm", "rate": 16000}, "turn_detection": None}
ONE_LIVE_PLACE = {"whisper": {"cache_size": "1kB"}}


def reserved(http) -> int:
    return http.state()["engine_job_registry"]["reserved_cache_bytes"]


@pytest.mark.parametrize(("first_letter", "has_spaces"), [("가", True), ("一", False)])
def test_words_are_parted_as_their_script_has_it(
    start, tmp_path, two_pieces, first_letter, has_spaces
):
    """Each token is one letter, so only the start of a piece can start a Korean word."""
    letters = [chr(ord(first_letter) + number) for number in range(200)]
    http = start("--model", random_lockstep.write(tmp_path / "model", "voxtral", letters))
    reply = http.transcribe(
        two_pieces, response_format="verbose_json", timestamp_granularities="word"
    ).json()
    words = [word["word"].strip() for word in reply["words"]]
    assert len(reply["text"].split()) == (2 if has_spaces else 1)
    assert words == (reply["text"].split() if has_spaces else list(reply["text"]))


@pytest.fixture
def voxtral(tmp_path):
    return random_lockstep.write(tmp_path / "model", "voxtral")


def try_a_stream(http, content: bytes) -> str | None:
    """Its text, or None if the cache has no place for it."""
    with realtime(http.server, **SETTINGS) as client:
        client.say(content, len(content))
        with suppress(ConnectionClosed):  # The refusal may come first.
            client.connection.input_audio_buffer.commit()
        while (event := client.connection.recv()).type != COMPLETED:
            if event.type == "error":
                assert "room for 1 live" in event.error.message
                return None
        return event.transcript


def check_that_a_stream_has_its_place_until_it_leaves(http, content: bytes) -> None:
    expected = try_a_stream(http, content)
    with realtime(http.server, **SETTINGS) as silent:
        silent.say(content[:64000])
        silent.until(DELTA)
        assert try_a_stream(http, content) is None
        silent.say(content[64000:])
        assert silent.commit() == expected
        silent.say(content)
        silent.until(DELTA)
    assert eventually(lambda: try_a_stream(http, content)) == expected


def test_a_stream_has_its_place_until_it_leaves(start, voxtral, speech):
    http = start("--model", voxtral, config=ONE_LIVE_PLACE)
    check_that_a_stream_has_its_place_until_it_leaves(http, raw(speech, 16000))


def test_a_stream_has_its_place_on_a_node_until_it_leaves(start, troupe, voxtral, speech):
    http = start("--model", voxtral, "--cluster-port", "0", "--no-local-work", wait=False)
    with Node(troupe, http.server.cluster_address, config=ONE_LIVE_PLACE) as node:
        node.logged("^troupe: serves ")
        check_that_a_stream_has_its_place_until_it_leaves(http, raw(speech, 16000))


def test_reserved_cache_counts_the_bytes_of_streams_and_files(start, voxtral, speech, hours):
    http = start("--model", voxtral, config=ONE_LIVE_PLACE)
    with realtime(http.server, **SETTINGS) as client:
        client.say(raw(speech, 16000))
        client.until(DELTA)
        one_stream = reserved(http)
        # Its decoder alone keeps 48 positions in 2 layers, with 64 numbers of 2 bytes or more.
        assert one_stream >= 48 * 2 * 64 * 2
        with http.begin(form(hours)):
            eventually(lambda: reserved(http) == 2 * one_stream)
    eventually(lambda: reserved(http) == 0)
