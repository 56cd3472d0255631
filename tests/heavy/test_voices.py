"""Troupe's sound beside piper-tts's, from the same phonemes and with no noise."""

import json
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import torch
from piper import PiperVoice, SynthesisConfig

from support import sound
from support.program import VOICE

TEXT = "Printing, in the only sense that concerns us; does it differ from most arts and crafts?"
NO_NOISE = "--noise-scale", "0", "--duration-noise-scale", "0"


def decibels(troupe, file: Path, speed: float = 1, speaker: int | None = None) -> float:
    peer = PiperVoice.load(file)
    (phonemes,) = peer.phonemize(TEXT)
    settings = SynthesisConfig(speaker, peer.config.length_scale / speed, 0, 0)
    expected = peer.phoneme_ids_to_audio(peer.phonemes_to_ids(phonemes), settings)
    flags = "--voice", file, "--speed", str(speed), "--speaker", str(speaker or 0), *NO_NOISE
    got = sound.of_wav(troupe.speak("--phonemes", "".join(phonemes), *flags))
    assert len(got) == len(expected)
    return 10 * np.log10(np.sum(expected**2) / np.sum((got - expected) ** 2))


def pull(troupe, name: str) -> Path:
    done = troupe.run("pull", name)
    assert done.returncode == 0, done.stderr
    return Path(done.stdout.strip())


@pytest.mark.parametrize(("name", "speed"), [(VOICE, 1), (VOICE, 2), ("en_GB-cori-high", 1)])
def test_a_published_voice(troupe, name, speed):
    assert decibels(troupe, pull(troupe, name), speed) > 60


def random_voice() -> torch.nn.Module:
    """Of the quality x_low, with three speakers."""
    with mock.patch.object(torch.jit, "script", lambda function: function, create=True):
        from piper.train.vits.models import SynthesizerTrn  # Written for an older torch.

    torch.manual_seed(1)
    blocks = "2", (3, 5, 7), ((1, 2), (2, 6), (3, 12))
    rises = (8, 8, 4), 256, (16, 16, 8)
    net = SynthesizerTrn(256, 513, 32, 96, 96, 384, 2, 6, 3, 0, *blocks, *rises, 3, 512)
    net.dec.remove_weight_norm()
    # Some start as zeros, which would hide the layers before them.
    for parameter in net.parameters():
        parameter.data += 0.02 * torch.randn_like(parameter)

    def forward(ids, lengths, scales, speaker):
        return net.infer(ids, lengths, speaker, scales[0], scales[1], scales[2])[0].unsqueeze(1)

    net.forward = forward
    return net.eval()


def test_a_small_voice_with_several_speakers(troupe, tmp_path):
    file = tmp_path / "random.onnx"
    inputs = {
        "input": torch.arange(50)[None],
        "input_lengths": torch.tensor([50]),
        "scales": torch.ones(3),
        "sid": torch.tensor([0]),
    }
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            random_voice(),
            tuple(inputs.values()),
            file,
            dynamo=False,
            opset_version=15,
            input_names=list(inputs),
            dynamic_axes={"input": {1: "phonemes"}},
        )
    settings = json.loads(Path(f"{pull(troupe, VOICE)}.json").read_text())
    settings |= {"num_speakers": 3, "speaker_id_map": {"a": 0, "b": 1, "c": 2}}
    Path(f"{file}.json").write_text(json.dumps(settings))

    assert min(decibels(troupe, file, speaker=speaker) for speaker in (0, 2)) > 60
    first, third, named = (troupe.speak("Hi", "--voice", file, "--speaker", own) for own in "02c")
    assert first != third == named
    Path(f"{file}.json").write_text(json.dumps(settings | {"default_speaker_id": 2}))
    assert troupe.speak("Hi", "--voice", file) == third


def test_a_voice_whose_diphthongs_are_one_phoneme(troupe, tmp_path):
    original = pull(troupe, VOICE)
    (file := tmp_path / "v.onnx").symlink_to(original)
    settings = json.loads(Path(f"{original}.json").read_text())
    settings["phoneme_id_map"] |= {"əʊ": [27], "ɹəm": [21]}
    settings["vowel_clusters"] = [["ə", "ʊ"], ["ɹ", "ə", "m"]]
    Path(f"{file}.json").write_text(json.dumps(settings))
    assert "əʊ" in PiperVoice.load(file).phonemize(TEXT)[0]
    assert decibels(troupe, file) > 60
