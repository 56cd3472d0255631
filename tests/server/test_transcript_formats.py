"""The limits of cues, and a transcript that comes back corrected for another format."""

import json

import pytest

from support.raw_client import RawClient, Reply, form, upload_head

FORMAT = "/v1/transcripts/format"


def formatted(http: RawClient, transcript: dict | bytes, name: str, **fields) -> Reply:
    body = transcript if isinstance(transcript, bytes) else json.dumps(transcript).encode()
    sent = form(body, b"a talk.json", response_format=name, **fields)
    with http.begin(sent, path=FORMAT) as connection:
        return connection.reply()


def transcript_of(*words: str, **changes) -> dict:
    """One segment, with a word each second."""
    return {
        "duration": len(words),
        "segments": [{"start": 0, "end": len(words), "text": " ".join(words)}],
        "words": [{"word": word, "start": at, "end": at + 1} for at, word in enumerate(words)],
    } | changes


def test_a_transcript_gives_the_same_formats_as_its_recording(http, two_pieces):
    limits = {"line_width": 16, "cue_lines": 1, "min_cue_duration": 2}
    fields = {"timestamp_granularities": "word", "include": ["srt", "vtt"], "speakers": 1}
    reply = http.transcribe(two_pieces, response_format="verbose_json", **fields, **limits)
    heard = reply.json()
    for name in "srt", "vtt":
        assert formatted(http, reply.body, name, **limits).body.decode() == heard[name]
    assert formatted(http, reply.body, "srt").body.decode() != heard["srt"]
    assert formatted(http, reply.body, "text").body.decode() == f"Speaker 1: {heard['text']}\n"
    turns = formatted(http, reply.body, "rttm").body.decode().splitlines()
    assert len(turns) == len(heard["turns"]) > 0
    assert turns[0].startswith(f"SPEAKER a_talk 1 {heard['turns'][0]['start']:.3f} ")


def test_without_words_a_segments_time_is_shared(http):
    segments = [
        {"start": 0, "end": 4, "text": "One two three. Four five six."},
        {"start": 5, "end": 6, "text": " "},
        {"start": 7, "end": 8, "text": "Seven."},
    ]
    transcript = {"duration": 8, "segments": segments}
    assert formatted(http, transcript, "text").body == b"One two three. Four five six. Seven.\n"
    assert formatted(http, transcript, "vtt", line_width=20, cue_lines=1).body.decode() == (
        "WEBVTT\n\n00:00:00.000 --> 00:00:01.931\nOne two three.\n\n"
        "00:00:02.069 --> 00:00:04.000\nFour five six.\n\n"
        "00:00:07.000 --> 00:00:08.000\nSeven.\n\n"
    )


def test_hours_of_words_are_taken(http):
    reply = formatted(http, transcript_of(*["Yes", "indeed."] * 15_000), "srt")
    assert reply.body.count(b"indeed.") == 15_000


@pytest.mark.parametrize(
    ("transcript", "complaint"),
    [
        (b"1\n00:00:00,000 --> 00:00:01,000\nHi.", "not JSON"),
        ({"text": "Hi."}, "no segments"),
        (transcript_of("Hi.", duration=None), "duration is missing"),
        (transcript_of("Hi.", segments=[7]), "segments[0]: it must be an object"),
        (transcript_of("Hi.", segments=[]), 'no segment has the word "Hi."'),
        (transcript_of("Hi.", words=[{"word": "Ho.", "start": 0, "end": 1}]), 'next word is "Ho."'),
        (transcript_of("Hi.", words=[{"word": "Hi.", "start": -1, "end": 1}]), "words[0]: start"),
        (transcript_of("Hi.", turns=[{"start": 2, "end": 1}]), "turns[0]: it ends before"),
        (transcript_of("Hi" * (2 << 20) + "!"), "longer than 4 MiB"),
        (transcript_of("Hi."), "rttm needs a transcript with turns"),
    ],
)
def test_a_wrong_transcript_is_refused_with_its_place(http, transcript, complaint):
    reply = formatted(http, transcript, "rttm")
    assert (reply.status, reply.json()["error"]["param"]) == (400, "file")
    assert complaint in reply.json()["error"]["message"]


def test_a_transcript_that_is_too_large_is_not_read(http):
    with http.connect().send(upload_head(49 << 20, path=FORMAT)) as connection:
        assert connection.reply().status == 413


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("line_width", 9),
        ("line_width", "wide"),
        ("cue_lines", 3),
        ("min_cue_duration", 8),
        ("max_cue_duration", "nan"),
        ("reading_speed", 0),
    ],
)
def test_a_wrong_limit_is_named(http, silence, name, value):
    for reply in (
        http.transcribe(silence, response_format="srt", **{name: value}),
        formatted(http, transcript_of("Hi."), "srt", **{name: value}),
    ):
        assert (reply.status, reply.json()["error"]["param"]) == (400, name)
