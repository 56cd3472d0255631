"""Pocket TTS over HTTP, Realtime and Wyoming, and the voices that belong to a key."""

import base64
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import pytest
from wyoming.tts import Synthesize, SynthesizeVoice

from fixtures import random_pocket
from support import sound
from support.live import realtime
from support.program import VOICE
from support.raw_client import RawClient, Reply, form
from support.server import Server
from support.wyoming_client import connected

VOICES = "/v1/audio/voices"
TEXT = "Hello there. How are you?"


def serving(troupe, voice: Path | str, folder: Path, *flags: str, **settings) -> Server:
    config = {"server": {"own_voices": str(folder)} | settings}
    return Server(troupe, "--model", "none", "--voice", voice, *flags, config=config)


def with_key(server: Server, key: str) -> RawClient:
    return RawClient(server, {"Authorization": f"Bearer {key}"})


def add(http: RawClient, name: str, file: Path | bytes | None) -> Reply:
    with http.begin(form(file, name=name), path=VOICES) as connection:
        return connection.reply()


def names(http: RawClient) -> list[str]:
    return [voice["id"] for voice in http.get(VOICES).json()["voices"]]


def say(http: RawClient, voice, **fields) -> Reply:
    return http.speak(TEXT, voice=voice, response_format="pcm", **fields)


@pytest.fixture(scope="module")
def store(tmp_path_factory) -> Path:
    return tmp_path_factory.mktemp("voices") / "store"


@pytest.fixture(scope="module")
def cloning(troupe, pocket, store) -> Iterator[Server]:
    endless = random_pocket.edited(pocket, store.parent / "endless.yaml", default_eos_threshold=99)
    settings = {"api_keys": ["ann", "bob"], "max_own_voices": 2, "voices": [str(endless)]}
    with serving(troupe, pocket, store, "--wyoming-port", "0", **settings) as running:
        yield running


@pytest.fixture
def ann(cloning, store) -> Iterator[RawClient]:
    yield with_key(cloning, "ann")
    for file in store.glob("*/*"):
        file.unlink()


@pytest.fixture(scope="module")
def cloned(troupe, pocket, speech) -> bytes:
    return troupe.speak(TEXT, "--voice", f"{pocket}:{speech}", "-f", "pcm")


def test_stored_voices_are_those_of_the_command_line(troupe, pocket, ann):
    assert names(ann) == ["random", "alba", "marius", "endless"]
    expected = troupe.speak(TEXT, "--voice", f"{pocket}:marius", "-f", "pcm")
    assert say(ann, "marius").body == say(ann, "random#marius").body == expected
    assert say(ann, "alloy").body == say(ann, "alba").body != expected
    assert "its own speed" in say(ann, "alba", speed=2).error(400)["message"]


def test_a_voice_belongs_to_its_key_until_it_is_deleted(cloning, ann, speech, cloned, store):
    bob, name = with_key(cloning, "bob"), "Zoë at home"
    added = add(ann, name, speech).json()
    assert (added["id"], added["object"]) == (name, "audio.voice")
    assert ann.get(VOICES).json()["voices"][-1] == added
    assert say(ann, name).body == say(ann, {"id": "Zoe\u0308 at home"}).body == cloned
    assert [
        folder.stat().st_mode & 0o077 for folder in store.glob("*") if any(folder.iterdir())
    ] == [0]

    assert name not in names(bob)
    say(bob, name).error(404)
    bob.request("DELETE", f"{VOICES}/{quote(name)}").error(404)
    assert ann.request("DELETE", f"{VOICES}/{quote(name)}").json()["deleted"]
    assert name not in names(ann)
    say(ann, name).error(404)
    assert not list(store.glob("*/*"))


def test_openais_client_adds_a_voice(cloning, ann, sdk_for, speech, cloned):
    sdk = sdk_for(cloning, api_key="ann")
    voice = sdk.audio.voices.create(name="me", audio_sample=speech, consent="given")
    fields = {"model": "tts-1", "input": TEXT, "response_format": "pcm"}
    assert sdk.audio.speech.create(voice={"id": voice.id}, **fields).read() == cloned


def test_a_voice_outlasts_a_restart_and_a_change_of_other_keys(
    troupe, pocket, speech, cloned, tmp_path
):
    variables = {"XDG_STATE_HOME": str(tmp_path)}
    for keys in ["ann"], ["bob", "ann"]:
        config = {"server": {"api_keys": keys}}
        with Server(
            troupe, "--model", "none", "--voice", pocket, config=config, env=variables
        ) as server:
            if len(keys) == 1:
                add(with_key(server, "ann"), "me", speech)
            else:
                say(with_key(server, "bob"), "me").error(404)
            assert say(with_key(server, "ann"), "me").body == cloned
    assert len(list(tmp_path.glob("troupe/voices/*/me.voice"))) == 1


def test_no_request_can_name_a_path(cloning, ann, pocket, speech, store):
    add(with_key(cloning, "bob"), "his", speech)
    [file] = store.glob("*/his.voice")
    theirs = f"../{file.parent.name}/his"
    for path in theirs, str(file.with_suffix("")), str(speech), f"pocket:{speech}", str(pocket):
        say(ann, path).error(404)
        ann.request("DELETE", f"{VOICES}/{quote(path, safe='')}").error(404)
        assert add(ann, path, speech).error(400)["param"] == "name"
        for reply in say(ann, f"random#{path}"), say(ann, "random", speaker=path):
            assert "there is no stored voice" in reply.error(400)["message"]
    assert list(store.glob("*/*")) == [file]


def test_what_cannot_be_a_voice_is_refused(ann, speech, tmp_path):
    silent = sound.save(tmp_path / "silent.wav", sound.noise(3))
    brief = sound.save(tmp_path / "brief.wav", sound.load(speech)[8000:16000])
    for file, cause in (silent, "silent"), (brief, "too short"), (b"text", "audio"), (None, "file"):
        assert cause in add(ann, "me", file).error(400)["message"]
    for name in "", " ", "a" * 65, "a\nb", ".hidden":
        assert add(ann, name, speech).error(400)["param"] == "name"
    assert [add(ann, name, speech).status for name in ("me", "you")] == [200, 200]
    for name in "me", "alba", "random", "Alloy":
        assert add(ann, name, speech).error(409)["code"] == "voice_exists"
    assert "max_own_voices (2)" in add(ann, "third", speech).error(409)["message"]
    assert ann.request("PUT", VOICES).headers["allow"] == "GET, HEAD, POST"


def test_a_damaged_voice_is_told_without_its_path(ann, speech, store):
    add(ann, "me", speech)
    [file] = store.glob("*/me.voice")
    file.write_bytes(file.read_bytes()[:-3])
    message = say(ann, "me").error(400)["message"]
    assert "is damaged" in message
    assert str(store) not in message


def test_a_server_that_cannot_clone_or_keep_says_so(troupe, pocket, speech, tmp_path):
    (tmp_path / "a file").touch()
    for voice, status, cause in (VOICE, 404, "can clone"), (pocket, 503, "server.own_voices"):
        with serving(troupe, voice, tmp_path / "a file") as server:
            assert cause in add(RawClient(server), "me", speech).error(status)["message"]


def test_a_sentence_that_is_stopped_is_reported(cloning, ann):
    assert "x-warnings" not in say(ann, "alba").headers
    assert "did not come to an end" in say(ann, "alba", model="endless").headers["x-warnings"]
    done = say(ann, "endless", stream_format="sse").events[-1]
    assert [each.split('"')[1] for each in done["warnings"]] == ["Hello there.", "How are you?"]
    cloning.logged("model=endless .* warnings=2")


def test_realtime_speaks_with_a_keys_own_voice(cloning, ann, speech, cloned):
    add(ann, "me", speech)
    with ExitStack() as stack:
        own, other = (stack.enter_context(realtime(cloning, key)) for key in ("ann", "bob"))
        own.ask_to_speak(TEXT, "me")
        assert own.until("response.done").response.status == "completed"
        deltas = own.of("response.output_audio.delta")
        assert b"".join(base64.b64decode(event.delta) for event in deltas) == cloned
        own.ask_to_speak(TEXT, "endless")
        assert own.until("response.done").response.status_details.reason == "max_output_tokens"
        other.ask_to_speak(TEXT, "me")
        assert other.until("error").error.code == "voice_not_found"


def test_wyoming_speaks_with_a_stored_voice(troupe, pocket, cloning):
    with connected(cloning) as client:
        client.send(Synthesize(TEXT, SynthesizeVoice(name="random", speaker="marius")))
        spoken = b"".join(event.payload or b"" for event in client.until("audio-stop"))
    flags = "--voice", f"{pocket}:marius", "-f", "pcm", "--sample-rate", "22050"
    assert spoken == troupe.speak(TEXT, *flags)
