"""What starts and ends a live turn, and where the speech detector comes from."""

import hashlib
from pathlib import Path

import numpy as np
import pytest

from fixtures.wheels import speech_detector
from support import sound
from support.hub import Hub
from support.live import COMPLETED, DELTA, raw, realtime
from support.program import MODEL

STARTED, STOPPED = (f"input_audio_buffer.speech_{end}" for end in ("started", "stopped"))
DEFAULT_DETECTOR = {"TROUPE_VAD_MODEL": "silero"}


def turns_in(troupe, file: Path, *flags, **options) -> list[dict]:
    """Each has its text, and the times at which it started and stopped."""
    turns: list[dict] = []
    for event in troupe.transcribe("--live", "--language", "en", file, *flags, **options):
        if event["event"] == "started":
            assert event["turn"] == len(turns)
            turns.append({"text": ""})
        turn = turns[event["turn"]]
        turn |= {event["event"]: event["time"], "text": turn["text"] + event.get("text", "")}
    return turns


def publish_detector(snapshot: Path) -> None:
    """As in a cache, the file is a link to a blob that is named by its hash."""
    content = speech_detector().read_bytes()
    (blob := snapshot / hashlib.sha256(content).hexdigest()).write_bytes(content)
    (snapshot / "silero_vad.onnx").symlink_to(blob)


@pytest.fixture(scope="module")
def over_music(folder, speech, music) -> Path:
    """25 seconds of music, a sentence 12 dB above it that ends at 28.3, and more music."""
    voice = sound.load(speech)
    mixed = sound.at_level(sound.load(music)[: 40 * sound.RATE], voice.std() / 4)
    mixed[25 * sound.RATE :][: len(voice)] += voice
    return sound.save(folder / "over-music.wav", mixed)


def test_music_neither_starts_a_turn_nor_holds_it_open(troupe, over_music):
    (turn,) = turns_in(troupe, over_music)
    assert "have been made" in turn["text"]
    assert 24.5 < turn["started"] < 25.2
    assert 28.2 < turn["stopped"] < 29.3
    assert turns_in(troupe, over_music, "--vad-model", "none")[0]["started"] < 10


def test_short_words_are_turns_also_from_a_quiet_microphone(troupe, prompt, tmp_path):
    digits = [sound.load(prompt(f"digits/{digit}").path) for digit in range(10)]
    spoken = np.concatenate([part for digit in digits for part in (sound.noise(1), digit)])
    for gain in 1, 0.03:
        file = sound.save(tmp_path / "digits.wav", gain * spoken)
        assert len(turns_in(troupe, file)) == len(digits)


def test_each_setting_moves_the_turn(server, speech):
    def bounds(**settings) -> tuple[int, int]:
        with realtime(server, turn_detection={"type": "server_vad", **settings}) as client:
            client.say(bytes(96000) + raw(speech) + bytes(96000))
            client.connection.input_audio_buffer.commit()
            client.until(COMPLETED)
        found = zip(client.of(STARTED), client.of(STOPPED), strict=False)
        return next(((a.audio_start_ms, b.audio_end_ms) for a, b in found), None)

    start, end = bounds()
    assert bounds(prefix_padding_ms=1000, silence_duration_ms=900) == (start - 700, end + 400)
    assert bounds(threshold=1) is None


def test_company_and_message_sizes_do_not_move_a_turn(server, over_music, in_background):
    content = raw(over_music)[20 * 48000 : 32 * 48000]

    def heard(size: int) -> tuple[int, int]:
        with realtime(server) as client:
            client.say(content, size)
            return client.until(STARTED).audio_start_ms, client.until(STOPPED).audio_end_ms

    alone = heard(len(content))
    together = [in_background(heard, 960 + 1111 * number) for number in range(6)]
    assert {each.result() for each in together} == {alone}


@pytest.mark.parametrize("has_detector", [True, False])
def test_a_server_fetches_the_detector_or_does_without(
    start, snapshot, over_music, tmp_path, has_detector
):
    (files := tmp_path / ("a" * 40)).mkdir()
    if has_detector:
        publish_detector(files)
    with Hub(files, tmp_path / "cache") as hub:
        server = start("--model", snapshot, env=hub.env | DEFAULT_DETECTOR).server
        with realtime(server) as waiting, realtime(server, turn_detection=None) as committing:
            waiting.say(raw(over_music))
            committing.say(bytes(4800))
            assert committing.commit() == ""  # The hub has not answered, and holds up nobody else.
            hub.open.set()
            assert (waiting.until(STARTED).audio_start_ms > 24000) == has_detector
    assert "/istupakov/silero-vad-onnx/resolve/main/silero_vad.onnx" in hub.asked
    if not has_detector:
        server.logged("turns go by loudness")


def test_pull_fetches_the_detector_with_a_model(troupe, snapshot, tmp_path):
    (files := tmp_path / ("a" * 40)).mkdir()
    with Hub(files, tmp_path / "cache") as hub:
        hub.open.set()

        def pull(name):
            return troupe.run("pull", name, env=hub.env | DEFAULT_DETECTOR)

        assert pull("silero").returncode == 1
        without = pull(snapshot)
        assert (without.returncode, without.stdout) == (0, f"{snapshot}\n")
        assert "speech detector" in without.stderr
        publish_detector(files)
        assert pull(snapshot).stdout == f"{snapshot}\n"
    assert Path(pull("silero").stdout.strip()).read_bytes() == speech_detector().read_bytes()


def test_a_detector_that_is_named_must_load(troupe, speech, tmp_path):
    (cut := tmp_path / "cut.onnx").write_bytes(speech_detector().read_bytes()[:100_000])
    voice = troupe.run("pull", "en_US-ljspeech-medium").stdout.strip()
    for name, cause in (cut, "cut short"), (voice, "not Silero"), ("no/such.onnx", "unknown"):
        done = troupe.run("transcribe", "--live", speech, "--model", MODEL, "--vad-model", name)
        assert (done.returncode, done.stdout) == (1, "")
        assert cause in done.stderr
        assert Path(name).name in done.stderr


def test_logprobs_spell_the_text_if_they_are_asked_for(server, speech):
    include = ["item.input_audio_transcription.logprobs"]
    with realtime(server, turn_detection=None) as client:
        client.say(raw(speech))
        client.commit()
        client.connection.session.update(session={"type": "transcription", "include": include})
        client.say(raw(speech))
        text = client.commit()
    plain, scored = client.of(COMPLETED)
    assert plain.logprobs is None
    assert b"".join(bytes(each.bytes) for each in scored.logprobs).decode().strip() == text
    assert all(-10 < each.logprob <= 0 for each in scored.logprobs)
    deltas = [each for each in client.of(DELTA) if each.item_id == scored.item_id]
    assert [token for each in deltas for token in each.logprobs] == scored.logprobs
