"""`troupe speak` with Pocket TTS, on small random weights."""

import hashlib
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from fixtures import random_pocket
from support import sound
from support.hub import Hub

FRAME = 1920
COMMIT = "c" * 40


def refusal(troupe, *arguments, **options) -> str:
    done = troupe.run("speak", "Hello.", "-o", "/dev/null", *arguments, **options)
    assert done.returncode != 0
    return done.stderr


def converted(source: Path, target: Path, *flags: str) -> Path:
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-i", source, *flags, target], check=True)
    return target


def test_a_stored_voice_goes_by_its_name(troupe, pocket):
    usual = troupe.speak("Hello there.", "--voice", pocket)
    assert len(sound.of_wav(usual)) == 11 * FRAME
    assert troupe.speak("Hello there.", "--voice", f"{pocket}:alba") == usual
    other = troupe.speak("Hello there.", "--voice", f"{pocket}:marius")
    assert troupe.speak("Hello there.", "--voice", pocket, "--speaker", "marius") == other != usual
    assert troupe.speak("Hello there.", "--voice", pocket, "--seed", "1") != usual
    for name in "nobody", "../embeddings/alba":
        assert "the choices are alba, marius" in refusal(
            troupe, "--voice", pocket, "--speaker", name
        )


def test_text_is_read_as_for_every_voice(troupe, pocket):
    written, said = "**Dr. Lee** ran 5 km.", "Doctor Lee ran five kilometers."
    assert troupe.speak(written, "--voice", pocket) == troupe.speak(said, "--voice", pocket)


def test_a_recording_is_cloned_however_it_was_saved(troupe, pocket, librivox, tmp_path):
    def clone(path: Path) -> np.ndarray:
        voice = f"{pocket}:{path}"
        return sound.of_wav(troupe.speak("Hello.", "--voice", voice, "--precision", "float32"))

    def distance(path: Path) -> float:
        return np.linalg.norm(clone(path) - expected)

    source = librivox[4].path
    expected = clone(source)
    assert distance(converted(source, tmp_path / "me.flac")) == 0
    another = distance(librivox[1].path)
    assert (
        distance(converted(source, tmp_path / "me.m4a", "-ar", "48000", "-ac", "2")) < another / 2
    )

    speech = np.tile(sound.load(source), 10)
    late = sound.save(tmp_path / "late.wav", sound.noise(40), speech, speech)
    soon = sound.save(tmp_path / "soon.wav", sound.noise(2), speech)
    # The resampler's rounding depends on where in a file a sample lies.
    assert np.abs(clone(late) - clone(soon)).max() < 2 / 32767


def test_a_recording_with_no_voice_in_it_is_refused(troupe, pocket, librivox, tmp_path):
    brief = sound.load(librivox[4].path)[8000:16000], sound.noise(5)
    (tmp_path / "text.wav").write_text("This is no recording.")
    for path, cause in [
        (sound.save(tmp_path / "silent.wav", sound.noise(5, 1e-4)), "is silent"),
        (sound.save(tmp_path / "brief.wav", *brief), "is too short"),
        (tmp_path / "text.wav", "audio"),
        (tmp_path / "missing.wav", "No such file"),
    ]:
        message = refusal(troupe, "--voice", f"{pocket}:{path}")
        assert f"{path}: " in message
        assert cause in message


@pytest.mark.parametrize("command", ["speak Hi -o a.wav --voice", "serve --port 0 --voice", "pull"])
def test_a_missing_recording_is_told_before_the_model_is_fetched(troupe, tmp_path, command):
    env = {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = troupe.run(*command.split(), "me.wav", env=env, cwd=tmp_path)
    assert done.stderr == "troupe: me.wav: cannot be opened: No such file or directory\n"


def test_a_sentence_that_never_ends_is_stopped_and_reported(troupe, pocket, tmp_path):
    endless = random_pocket.edited(pocket, tmp_path / "endless.yaml", default_eos_threshold=1000)
    done = troupe.run("speak", "A", "--voice", endless, "-o", tmp_path / "a.wav")
    assert done.returncode == 0
    assert (
        'warning: the voice did not come to an end, and was stopped after 3 s, in "A"'
        in done.stderr
    )
    # Three tokens may take a second, and any text two more.
    assert len(sound.of_wav((tmp_path / "a.wav").read_bytes())) == 38 * FRAME


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--speed", "2"], "its own speed"),
        (["--phonemes"], "no phonemes"),
        (["--duration-noise-scale", "1"], "no duration_noise_scale"),
    ],
)
def test_what_it_cannot_do_is_refused(troupe, pocket, flags, cause):
    assert cause in refusal(troupe, "--voice", pocket, *flags)


@pytest.mark.parametrize(
    ("keys", "value", "cause"),
    [
        ("flow_lm.transformer.num_layers", 1, "does not have the 1 layers"),
        ("flow_lm.transformer.d_model", 128, "but the config needs"),
        ("flow_lm.transformer.num_heads", 5, "num_heads must be"),
        ("flow_lm.flow.type", "drifting", "not of the depth and type"),
        ("flow_lm.lookup_table.n_bins", 999, "1000 pieces, but n_bins is 999"),
        ("mimi.seanet.ratios", "many", "mimi.seanet.ratios must be"),
        ("mimi.seanet", None, "mimi.seanet must be a section"),
        ("weights_path", "hf://owner/name/../x@" + COMMIT, "must be a path, or hf://"),
    ],
)
def test_a_wrong_config_names_its_fault(troupe, pocket, tmp_path, keys, value, cause):
    section = config = json.loads(pocket.read_text())
    *parents, key = keys.split(".")
    for parent in parents:
        section = section[parent]
    section[key] = value
    path = random_pocket.write_config(tmp_path / "wrong.yaml", config)
    assert cause in refusal(troupe, "--voice", path)


def test_a_damaged_tokenizer_or_voice_is_named(troupe, tmp_path):
    config = random_pocket.write(tmp_path / "model")
    shutil.copy(
        config.parent / "model.safetensors", config.parent / "embeddings/marius.safetensors"
    )
    assert "marius.safetensors: this is no stored" in refusal(troupe, "--voice", f"{config}:marius")
    (config.parent / "tokenizer.json").write_text('{"model": {"type": "Unigram"}}')
    assert "tokenizer.json: this tokenizer cannot be used" in refusal(troupe, "--voice", config)


def test_the_weights_that_clone_are_fetched_only_with_a_token(troupe, pocket, librivox, tmp_path):
    (snapshot := tmp_path / COMMIT).mkdir()

    def publish(name: str, own: str) -> None:
        content = (pocket.parent / own).read_bytes()
        (blob := tmp_path / hashlib.sha256(content).hexdigest()).write_bytes(content)
        (snapshot / name).symlink_to(blob)

    config = json.loads(pocket.read_text())
    config["weights_path"] = f"hf://owner/gated/gated.safetensors@{COMMIT}"
    config["weights_path_without_voice_cloning"] = f"hf://owner/open/open.safetensors@{COMMIT}"
    voice = f"{random_pocket.write_config(tmp_path / 'hub.yaml', config)}:{librivox[4].path}"
    publish("open.safetensors", "model.safetensors")
    with Hub(snapshot, tmp_path / "cache") as hub:
        hub.open.set()
        without_token = hub.env | {"HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}
        assert "accept the terms" in refusal(troupe, "--voice", voice, env=without_token)
        assert not any("gated" in path for path in hub.asked)
        assert "accept the terms" in refusal(troupe, "--voice", voice, env=hub.env)
        publish("gated.safetensors", "model.safetensors")
        cloned = troupe.speak("Hello.", "--voice", voice, env=hub.env)
    assert cloned == troupe.speak("Hello.", "--voice", f"{pocket}:{librivox[4].path}")
