"""Wyoming, with the `wyoming` package's own events."""

import json
from collections.abc import Iterator
from pathlib import Path

import pytest
from wyoming.asr import Transcript, TranscriptChunk
from wyoming.audio import AudioChunk, AudioStart
from wyoming.error import Error
from wyoming.event import Event, read_event
from wyoming.info import Describe, Info
from wyoming.ping import Ping, Pong
from wyoming.tts import (
    Synthesize,
    SynthesizeChunk,
    SynthesizeStart,
    SynthesizeStop,
    SynthesizeVoice,
)

from support.program import CRASHES_ESPEAK, MODEL, VOICE
from support.server import Server
from support.wyoming_client import Client, connected


@pytest.fixture(scope="module")
def home(troupe) -> Iterator[Server]:
    with Server(troupe, "--wyoming-port", "0") as running:
        yield running


@pytest.fixture
def client(home) -> Iterator[Client]:
    with connected(home) as own:
        yield own


def sound_in(events: list[Event]) -> bytes:
    return b"".join(
        AudioChunk.from_event(each).audio for each in events if each.type == "audio-chunk"
    )


def test_it_is_off_unless_asked_for(server):
    assert not [line for line in server.log if "Wyoming" in line]


def test_describe_and_ping(client):
    client.send(Event("unknown", {"a": 1}, b"payload"), Describe(), Ping("é"))
    info = Info.from_event(*client.until("info"))
    assert (info.asr[0].models[0].name, info.asr[0].supports_transcript_streaming) == (MODEL, True)
    assert "de" in info.asr[0].models[0].languages
    assert [(voice.name, voice.languages) for voice in info.tts[0].voices] == [(VOICE, ["en_US"])]
    assert Pong.from_event(*client.until("pong")).text == "é"


def test_a_voice_is_described_and_chosen_by_its_own_settings(start, troupe, tmp_path):
    weights = Path(troupe.run("pull", VOICE).stdout.strip())
    settings = json.loads(Path(f"{weights}.json").read_text())
    voices = {
        "glados": {"language": {"code": "de_DE"}, "inference": {"length_scale": 2}},
        "choir": {"language": {}, "num_speakers": 3, "speaker_id_map": {"bass": 2, "alto": 0}},
    }
    flags = ["--wyoming-port", "0", "--allow-voice", "fr_FR-absent-low"]
    for name, changes in voices.items():
        (tmp_path / f"{name}.onnx").symlink_to(weights)
        (tmp_path / f"{name}.onnx.json").write_text(json.dumps(settings | changes))
        flags += ["--allow-voice", tmp_path / f"{name}.onnx"]
    with connected(start(*flags).server) as client:
        client.send(Describe(), Synthesize("Hello.", SynthesizeVoice(language="de-AT")))
        told = {each.name: each for each in Info.from_event(*client.until("info")).tts[0].voices}
        spoken = sound_in(client.until("audio-stop"))
    assert (told["glados"].languages, told["glados"].speakers) == (["de_DE"], None)
    assert told["choir"].languages == [settings["espeak"]["voice"]]
    assert [speaker.name for speaker in told["choir"].speakers] == ["alto", "1", "bass"]
    assert told["fr_FR-absent-low"].languages == ["fr_FR"]
    assert spoken == troupe.speak("--voice", tmp_path / "glados.onnx", "Hello.")[44:]


def test_one_recognition_after_another(client, speech):
    for options in {}, {"rate": 48000, "width": 4, "channels": 2, "size": 9999}:
        start, *chunks, last = client.hear(speech, **options)
        transcript = Transcript.from_event(last)
        assert (start.type, transcript.language) == ("transcript-start", "en")
        assert "have been made" in transcript.text
        assert TranscriptChunk.from_event(chunks[-1]).text == transcript.text
        assert len(client.until("transcript-stop")) == 1


def test_without_partial_text_the_transcript_comes_alone_and_sound_is_held_back(start, speech):
    http = start("--wyoming-port", "0", settings={"partial_text": False, "max_live_audio": "64KiB"})
    with connected(http.server) as client:
        (only,) = client.hear(speech, rate=48000, size=200_000)
    assert "have been made" in Transcript.from_event(only).text
    assert "status=200" in http.server.logged("WYOMING")


def test_synthesis(client, troupe):
    client.send(Synthesize("Hello there.", SynthesizeVoice(language="en")))
    events = client.until("audio-stop")
    assert AudioStart.from_event(events[0]) == AudioStart(22050, 2, 1)
    assert sound_in(events) == troupe.speak("Hello there.")[44:]


def test_a_text_that_crashes_espeak_is_spoken(client):
    client.send(Synthesize(CRASHES_ESPEAK))
    assert len(sound_in(client.until("audio-stop"))) > 5 * 2 * 22050


def test_no_text_to_speak_is_an_error(client):
    client.send(Synthesize(""))
    assert "no text" in Error.from_event(*client.until("error")).text


def test_streamed_text_is_spoken_once_and_as_it_comes(client, troupe):
    client.send(SynthesizeStart(), SynthesizeChunk("Hello th"), SynthesizeChunk("ere."))
    client.send(SynthesizeChunk(" "), SynthesizeChunk("Good"))
    events = client.until("audio-chunk")
    client.send(SynthesizeChunk("bye."), Synthesize("Hello there. Goodbye."), SynthesizeStop())
    events += client.until("synthesize-stopped")
    assert events[-2].type == "audio-stop"
    first, second = (troupe.speak(text)[44:] for text in ("Hello there.", "Goodbye."))
    assert sound_in(events) == first + bytes(13230) + second


@pytest.mark.parametrize(
    ("sent", "word"),
    [
        (b"GET / HTTP/1.1\r\n", "JSON"),
        (b"x" * 70_000, "64 KiB"),
        (b'{"type":"a","payload_length":99999999999}\n', "max_message"),
        (b'{"type":"ping","data_length":2000000}\n', "1 MiB more than max_text"),
        (b'{"type":"ping","data_length":60003}\n[' + b"0," * 30_000 + b"0]", "keys and values"),
        (b'{"type":"audio-chunk","data":{"rate":16000,"width":9,"channels":1}}\n', "width"),
        (b'{"type":"synthesize","data":{"text":"a","voice":{"name":"nobody"}}}\n', VOICE),
    ],
    ids=range(7),
)
def test_what_is_wrong_gets_an_error_and_a_close(client, sent, word):
    client.file.write(sent)
    client.file.flush()
    assert word in Error.from_event(client.until("error")[-1]).text
    assert read_event(client.file) is None


def test_an_idle_client_is_told_and_closed(start):
    with connected(
        start("--wyoming-port", "0", settings={"idle_timeout": "200ms"}).server
    ) as client:
        assert Error.from_event(*client.until("error")).code == "idle"


def test_a_lockstep_model_serves_it(start, lockstep_model, speech):
    http = start("--wyoming-port", "0", "--model", lockstep_model)
    with connected(http.server) as client:
        assert Transcript.from_event(client.hear(speech)[-1]).text == http.transcribe(speech).text
