"""The speech detector, against its makers' package."""

from pathlib import Path

import numpy as np
import pytest
import torch
from silero_vad import load_silero_vad

from fixtures.wheels import speech_detector
from support import sound
from support.building import ROOT, run


def probabilities(model: Path, *files: Path) -> list[str]:
    run(ROOT / "scripts/build", "release", "silero_probabilities")
    return run(ROOT / "build/tests/models/silero_probabilities", model, *files).splitlines()


@pytest.fixture(scope="module")
def files(tmp_path_factory, librivox, prompt, music) -> list[Path]:
    sounds = [
        np.concatenate([sound.noise(1), sound.load(librivox[0].path), sound.noise(1, 0.01)]),
        sound.load(music)[: 20 * sound.RATE],
        sound.load(prompt("agent-pass").path) / 20,
    ]
    paths = [tmp_path_factory.mktemp("silero") / "sound.f32" for _ in sounds]
    for path, samples in zip(paths, sounds, strict=True):
        samples[: len(samples) // 512 * 512].astype("<f4").tofile(path)
    return paths


def test_probabilities_are_the_makers_in_any_company(files):
    theirs = load_silero_vad(onnx=True)
    together = probabilities(speech_detector(), *files)
    for file, line in zip(files, together, strict=True):
        expected = theirs.audio_forward(torch.from_numpy(np.fromfile(file, "<f4")), sound.RATE)
        np.testing.assert_allclose(np.array(line.split(), float), expected[0], rtol=0, atol=1e-4)
        assert probabilities(speech_detector(), file) == [line]


def test_the_export_for_16_khz_alone_gives_the_same(files):
    other = speech_detector().with_name("silero_vad_16k_op15.onnx")
    assert probabilities(other, files[0]) == probabilities(speech_detector(), files[0])
