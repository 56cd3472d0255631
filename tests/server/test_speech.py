"""POST /v1/audio/speech."""

import base64
import json
import subprocess
import time

import numpy as np
import pytest

from support import sound
from support.program import MODEL, VOICE
from support.raw_client import SPEECH, form
from support.scoring import word_error_rate
from support.server import eventually

TEXT = "Please call me in the morning. I will be at home. Thank you very much."
ENDLESS = "This sentence is said again and again. " * 5000


@pytest.mark.parametrize(
    ("name", "content_type", "codec", "rate"),
    [
        ("mp3", "audio/mpeg", "mp3", 22050),
        ("opus", "audio/ogg", "opus", 48000),
        ("aac", "audio/aac", "aac", 22050),
        ("flac", "audio/flac", "flac", 22050),
        ("wav", "audio/wav", "pcm_s16le", 22050),
        ("pcm", "audio/pcm", "pcm_s16le", 24000),
    ],
)
def test_the_sdk_fetches_each_format(sdk, transcribe, tmp_path, name, content_type, codec, rate):
    asked = {} if name == "mp3" else {"response_format": name}
    reply = sdk.audio.speech.create(model="tts-1", voice="alloy", input=TEXT, **asked)
    assert reply.response.headers["content-type"] == content_type
    assert reply.response.headers["transfer-encoding"] == "chunked"
    reply.write_to_file(file := tmp_path / "speech")

    source = ["-f", "s16le", "-ar", "24000"] if name == "pcm" else []
    options = ["-v", "error", "-count_frames", "-show_streams", "-of", "json"]
    probe = subprocess.run(["ffprobe", *options, *source, file], capture_output=True, check=True)
    (stream,) = json.loads(probe.stdout)["streams"]
    assert probe.stderr == b""
    assert (stream["codec_name"], int(stream["sample_rate"]), stream["channels"]) == (
        codec,
        rate,
        1,
    )
    subprocess.run(["ffmpeg", "-v", "error", *source, "-i", file, tmp_path / "a.wav"], check=True)
    assert word_error_rate(TEXT, transcribe(tmp_path / "a.wav").text) < 0.1


def test_streamed_wav_has_one_header_and_is_what_the_command_writes(http, troupe):
    body = http.speak(TEXT, response_format="wav", seed=3, speed=1.5).body
    assert body.count(b"RIFF") == 1
    assert body[4:8] == body[40:44] == b"\xff" * 4
    assert body[44:] == troupe.speak(TEXT, "--seed", "3", "--speed", "1.5")[44:]

    samples = sound.of_wav(body)
    silent = np.convolve(samples == 0, np.ones(1000), "valid") == 1000
    seams = np.flatnonzero(np.diff(silent))
    assert len(seams) == 4
    assert max(np.abs(samples[[seam, seam + 1000]]).max() for seam in seams) < 0.02


def test_events_carry_the_same_bytes(http):
    *deltas, done = http.speak("Grüße.", stream_format="sse").events
    assert {delta["type"] for delta in deltas} == {"speech.audio.delta"}
    assert b"".join(base64.b64decode(each["audio"]) for each in deltas) == http.speak("Grüße.").body
    assert (done["type"], done["usage"]["input_tokens"]) == ("speech.audio.done", 6)


def test_two_voices_at_once_each_sound_as_alone(start, in_background):
    other = "en_US-john-medium"
    settings = {"voices": [other], "aliases": {"onyx": f"{other}#0"}}
    http = start("--model", "none", settings=settings)
    asked = [{"voice": "alloy"}, {"voice": {"id": other}}, {"voice": "onyx"}, {"model": other}]
    together = [in_background(http.speak, TEXT, **each) for each in asked]
    sounds = [each.result().body for each in together]
    assert sounds[0] == http.speak(TEXT, voice=VOICE).body != sounds[1]
    assert sounds[1:] == [http.speak(TEXT, voice=other).body] * 3
    assert "does not transcribe" in http.transcribe(b"").error(404)["message"]


@pytest.mark.parametrize(
    ("fields", "status", "param", "word"),
    [
        ({"text": ""}, 400, "input", "empty"),
        ({"text": ["a"]}, 400, "input", "string"),
        ({"text": "a" * 300_000}, 413, "input", "max_text"),
        ({"speed": 4.5}, 400, "speed", "0.25 to 4"),
        ({"seed": -1}, 400, "seed", "whole number"),
        ({"response_format": "ogg"}, 400, "response_format", "opus"),
        ({"stream_format": "ws"}, 400, "stream_format", "sse"),
        ({"sample_rate": 12345}, 400, None, "22050"),
        ({"voice": "../../etc/passwd"}, 404, "voice", VOICE),
        ({"voice": f"{VOICE}#nobody"}, 400, None, "nobody"),
    ],
)
def test_a_wrong_field_is_named(http, fields, status, param, word):
    error = http.speak(**{"text": "Hi."} | fields).error(status)
    assert error["param"] == param
    assert word in error["message"]


@pytest.mark.parametrize("body", [b"", b"[]", b'{"input": "\xff"}', b"[" * 5000])
def test_a_body_that_is_no_json_object_is_refused(http, body):
    with http.begin(body, path=SPEECH) as connection:
        assert "JSON" in connection.reply().error(400)["message"]


def test_a_server_without_a_voice_says_so(start):
    assert "does not speak" in start("--voice", "none").speak("Hi.").error(404)["message"]


@pytest.mark.parametrize("stream_format", ["audio", "sse"])
def test_a_cancelled_stream_does_not_end_as_if_it_were_whole(http, stream_format):
    own_id = {"X-Request-Id": "talk"}
    with http.begin_speech(ENDLESS, own_id, stream_format=stream_format) as connection:
        reply = connection.read_head()
        assert connection.read_chunk()
        assert http.post("/v1/requests/talk/cancel").status == 200
        if stream_format == "sse":
            assert connection.read_body(reply).events[-1]["error"]["code"] == "cancelled"
        else:
            assert b"\r\n0\r\n" not in connection.rest()


def test_endless_speech_and_transcription_let_each_other_and_newcomers_by(http, hours, speech):
    def seconds(model: str) -> float:
        return http.metric("audio_seconds_total", model=model)

    with http.begin_speech(ENDLESS) as talk, http.begin(form(hours)):
        assert talk.read_head().status == 200
        before = seconds(VOICE), seconds(MODEL)
        eventually(lambda: seconds(VOICE) > before[0] + 5 and seconds(MODEL) > before[1] + 30)
        assert http.speak("Me too.").status == 200
        assert "have been made" in http.transcribe(speech).text
        assert http.state()["server"]["requests"] == 2


def test_a_listener_is_not_slow_while_it_has_sound_to_play(start):
    http = start("--model", "none", settings={"client_timeout": "200ms"})
    fields = {"response_format": "wav", "sample_rate": 48000, "stream_format": "sse"}
    with http.begin_speech("Hello there. " * 45, **fields) as connection:
        sent = -1.0
        while sent != (sent := http.metric("audio_seconds_total")) or not sent:
            time.sleep(1)
        assert http.state()["server"]["requests"] == 1
        assert connection.reply().events[-1]["type"] == "speech.audio.done"
