"""POST /v1/audio/alignments."""

import pytest

from support.raw_client import form

SCRIPT = "He MIGHT even have been made “amiable” himself!"


@pytest.fixture
def align(http, speech):
    def send(**fields):
        with http.begin(form(speech, **fields), path="/v1/audio/alignments") as connection:
            return connection.reply()

    return send


def test_json_has_the_scripts_words_with_times(align):
    words = align(script=SCRIPT).json()["words"]
    assert [word["word"] for word in words] == SCRIPT.split()
    assert all(word["spoken"] and 0 < word["start"] < word["end"] < 3.3 for word in words)


def test_a_script_may_be_larger_than_other_fields(align):
    unspoken = "\n" * 300_000 + "Nothing like this was said."
    reply = align(script=f"{SCRIPT}\n{unspoken}", response_format="srt")
    assert " ".join(reply.body.decode().splitlines()[2:]).strip() == SCRIPT
    assert "was not heard" in reply.headers["x-warnings"]


def test_its_json_gives_the_same_subtitles_later(align, http):
    reply = align(script=f"{SCRIPT} Nothing like this was said.", include="srt")
    later = form(reply.body, response_format="srt")
    with http.begin(later, path="/v1/transcripts/format") as connection:
        assert connection.reply().body.decode() == reply.json()["srt"]


def test_it_streams_and_tells_speakers_apart(align):
    assert align(script=SCRIPT, stream="true").events[-1]["text"] == SCRIPT
    [segment] = align(script=SCRIPT, response_format="diarized_json").json()["segments"]
    assert (segment["speaker"], segment["text"]) == ("A", SCRIPT)


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({}, 400, 'no field "script"'),
        ({"script": ""}, 400, "has no words"),
        ({"script": [SCRIPT, SCRIPT]}, 400, "one script"),
        ({"script": "Four score and seven years ago"}, 400, "another recording"),
        ({"script": SCRIPT, "channels": "split"}, 400, "split channels"),
        ({"script": "a" * (2**24 + 1)}, 413, "larger than 16"),
    ],
)
def test_what_cannot_be_timed_is_refused(align, fields, status, cause):
    assert cause in align(**fields).error(status)["message"]


def test_a_transcription_does_not_pass_over_a_script(http, speech):
    assert "/v1/audio/alignments" in http.transcribe(speech, script=SCRIPT).error(400)["message"]
