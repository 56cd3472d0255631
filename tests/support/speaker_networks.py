"""Runs the speaker networks alone, through a runtime."""

import functools
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from support.building import ROOT, run

SEGMENTATION = "onnx-community/pyannote-segmentation-3.0"


class NetworkError(Exception):
    pass


@functools.cache
def _program() -> Path:
    run(ROOT / "scripts/build", "release", "run_speaker_network")
    return ROOT / "build/tests/speech/speakers/run_speaker_network"


def outputs(model, sounds, device="cpu", precision="auto", threads=2, env=None) -> np.ndarray:
    """A row for each sound. All are submitted at once."""
    variables = os.environ | (env or {})
    del variables["CUDA_VISIBLE_DEVICES"]  # The program's only card is the stand-in.
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, str(number)) for number in range(len(sounds))]
        for file, samples in zip(files, sounds, strict=True):
            np.asarray(samples, "<f4").tofile(file)
        command = [_program(), model, device, precision, str(threads), *files]
        done = subprocess.run(command, capture_output=True, env=variables)
    if done.returncode == 1:
        raise NetworkError(done.stderr.decode())
    assert done.returncode == 0, done.stderr
    return np.frombuffer(done.stdout, "<f4").reshape(len(sounds), -1)


def activity(windows, **how) -> np.ndarray:
    """By window, frame and class."""
    return outputs(SEGMENTATION, windows, **how).reshape(len(windows), 589, 7)
