"""A damaged or inconsistent model of any family is refused, and the error names the file."""

from pathlib import Path

import pytest

from support.edited_model import WEIGHTS, EditedModel
from support.program import VOICE

ONNX, SETTINGS = f"{VOICE}.onnx", f"{VOICE}.onnx.json"


def failure(done) -> str:
    assert done.returncode == 1, done.stderr
    return done.stderr


@pytest.fixture
def refusal(troupe, librivox):
    return lambda model: failure(troupe.run("transcribe", "--model", model, librivox[4].path))


@pytest.fixture
def voice(troupe, tmp_path) -> EditedModel:
    return EditedModel(Path(troupe.run("pull", VOICE).stdout.strip()).parent, tmp_path / "voice")


@pytest.fixture
def voice_refusal(troupe, voice, tmp_path):
    flags = "--voice", voice.folder / ONNX, "-o", tmp_path / "hello.wav"
    return lambda: failure(troupe.run("speak", "Hello.", *flags))


@pytest.mark.parametrize(("start", "end"), [(0.97, 1), (0.2, 0.201)])
def test_whisper_weights_that_were_never_written(edited, refusal, start, end):
    edited.zero(WEIGHTS, start, end)
    message = refusal(edited.folder)
    assert f"{WEIGHTS}: tensor model." in message
    assert "not written in full" in message


@pytest.mark.parametrize("key", ["encoder_attention_heads", "decoder_attention_heads"])
def test_a_wrong_head_count(edited, refusal, key):
    assert f"config.json: {key} is 12, but" in refusal(edited.set("config.json", **{key: 12}))


def test_settings_saved_as_utf16(edited, refusal):
    file = edited.own("config.json")
    file.write_text(file.read_text(), encoding="utf-16")
    assert "config.json: it is in UTF-16" in refusal(edited.folder)


def test_lockstep_weights_that_were_never_written(lockstep_model, refusal, tmp_path):
    model = EditedModel(lockstep_model, tmp_path / "model")
    tensors = model.tensors()
    model.save({name: tensors[name] for name in sorted(tensors)})  # As the published files are.
    model.zero(WEIGHTS, 0.97, 1)
    assert "not written in full" in refusal(model.folder)


@pytest.mark.parametrize("section", ["audio_config", "text_config"])
@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"num_hidden_layers": 1}, "num_hidden_layers is 1, but the weights have more"),
        ({"num_attention_heads": 2}, "q_proj.weight has shape"),
        ({"hidden_act": "relu"}, 'hidden_act is "relu"'),
    ],
)
def test_lockstep_settings_that_disagree(lockstep_model, refusal, tmp_path, section, change, words):
    model = EditedModel(lockstep_model, tmp_path / "model")
    model.set("config.json", **{section: model.read("config.json")[section] | change})
    assert words in refusal(model.folder)


@pytest.mark.parametrize(
    ("start", "end", "words"), [(0.97, 1, "damaged"), (0.5, 0.5002, "not written in full")]
)
def test_voice_weights_that_were_never_written(voice, voice_refusal, start, end, words):
    voice.zero(ONNX, start, end)
    message = voice_refusal()
    assert f"{ONNX}: " in message
    assert words in message


@pytest.mark.parametrize("kind", ["espeak", "text"])
def test_a_voice_with_no_letters(voice, voice_refusal, kind):
    ids = voice.read(SETTINGS)["phoneme_id_map"]
    marks = {phoneme: own for phoneme, own in ids.items() if not phoneme.isalpha()}
    voice.set(SETTINGS, phoneme_type=kind, phoneme_id_map=marks)
    assert f"{SETTINGS}: phoneme_id_map has no letters" in voice_refusal()


def test_a_voice_with_the_settings_of_another(voice, voice_refusal):
    voice.set(SETTINGS, num_speakers=4)
    assert f"{SETTINGS}: num_speakers is 4, but the weights have 1" in voice_refusal()
    ids = voice.read(SETTINGS)["phoneme_id_map"] | {"a": [256]}
    voice.set(SETTINGS, num_speakers=1, phoneme_id_map=ids)
    assert f"{SETTINGS}: phoneme_id_map has the id 256" in voice_refusal()
