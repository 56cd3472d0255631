"""Kokoro over HTTP, as Kokoro-FastAPI's clients ask for it, and over Realtime and Wyoming."""

import base64
import json
from collections.abc import Iterator

import pytest
from wyoming.tts import Synthesize, SynthesizeVoice

from support.live import realtime
from support.raw_client import RawClient
from support.server import Server
from support.wyoming_client import connected

CLAUSES = "When the morning comes, please call me at my home in the hills."


@pytest.fixture(scope="module")
def speaker(troupe, kokoro) -> Iterator[Server]:
    with Server(troupe, "--model", "none", "--voice", kokoro, "--wyoming-port", "0") as running:
        yield running


@pytest.fixture
def say(speaker):
    client = RawClient(speaker)
    return lambda text, **fields: client.speak(
        text, **{"model": "kokoro", "response_format": "pcm"} | fields
    )


def test_it_gives_the_same_samples_alone_and_in_company(say, in_background):
    orders = [
        {"text": "Yes. Go.", "voice": "af_bella", "seed": 1},
        {"text": "Yes. Go.", "voice": "af_bella", "seed": 2},
        {"text": "Not now.", "voice": "af_bella+af_sky", "speed": 1.5},
    ]
    alone = [say(**order).body for order in orders]
    together = [in_background(say, **order) for order in orders]
    assert [each.result().body for each in together] == alone
    assert alone[0] != alone[1]
    assert min(map(len, alone)) > 10_000


def test_kokoro_fastapis_fields_and_names(say, speaker, sdk_for):
    fields = {"lang_code": "a", "stream": False, "volume_multiplier": 1, "download_format": "mp3"}
    reply = sdk_for(speaker).audio.speech.create(
        model="kokoro", voice="af_heart", input="No.", response_format="pcm", extra_body=fields
    )
    assert reply.content == say("No.", voice="alloy").body != say("No.", voice="af_sky").body
    voices = RawClient(speaker).get("/v1/audio/voices").json()["voices"]
    assert {"af_bella", "bm_george"} < {voice["id"] for voice in voices}


def test_what_it_cannot_do_is_refused_and_no_caller_names_a_file(say, kokoro):
    file = str(kokoro / "voices/af_sky.bin")
    for fields, status in [
        ({"voice": file}, 404),
        ({"voice": f"af_sky+{file}"}, 404),
        ({"voice": "jf_alpha"}, 404),
        ({"voice": f"kokoro#{file}"}, 400),
        ({"speaker": file}, 400),
        ({"speaker": "../voices/af_sky"}, 400),
        ({"voice": "af_sky", "lang_code": "e"}, 400),
        ({"words": True}, 400),
        ({"duration_noise_scale": 1}, 400),
    ]:
        assert say("No.", **fields).status == status, fields


def test_a_listener_gets_the_first_clause_first_with_its_words(say):
    def deltas(**fields) -> list[dict]:
        lines = say(CLAUSES, stream_format="sse", words=True, **fields).body.decode().splitlines()
        events = [json.loads(line[5:]) for line in lines if line.startswith("data:")]
        return [event for event in events if "words" in event]

    first, second = deltas()
    assert [word["word"] for word in first["words"]] == ["When", "the", "morning", "comes"]
    seconds = len(base64.b64decode(first["audio"])) / 48000
    assert first["words"][-1]["end"] < seconds <= second["words"][0]["start"] < seconds + 0.2
    assert [len(each["words"]) for each in deltas(stream=False)] == [13]


def test_a_line_that_would_last_too_long_is_cut_and_loses_no_word(say):
    text = " ".join(["seventy"] * 22)
    body = say(text, speed=0.25, stream=False, stream_format="sse", words=True).body.decode()
    assert body.count('"word":"seventy"') == 22
    assert body.count('"words":') > 1


def test_realtime_and_wyoming_speak_with_it(say, speaker):
    with connected(speaker) as wyoming:
        wyoming.send(Synthesize("No.", SynthesizeVoice(name="af_sky")))
        events = wyoming.until("audio-stop")
    assert (
        b"".join(event.payload or b"" for event in events)
        == say("No.", voice="af_sky", sample_rate=22050).body
    )
    with realtime(speaker) as call:
        call.ask_to_speak("No.", "af_sky")
        assert call.until("response.done").response.status == "completed"
        deltas = call.of("response.output_audio.delta")
    assert (
        b"".join(base64.b64decode(each.delta) for each in deltas) == say("No.", voice="af_sky").body
    )
