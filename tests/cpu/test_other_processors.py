"""One binary serves processors with and without each instruction set."""

import platform
import subprocess

import pytest

from support.scoring import words

X86_MODELS = {
    "qemu64": ["cpu:portable"],
    "Nehalem": ["cpu:ssse3", "cpu:portable"],
    "Haswell": ["cpu:avx2", "cpu:ssse3", "cpu:portable"],
}


def listed_devices(output):
    return [word for word in output.split() if word.startswith("cpu:")]


if platform.machine() == "x86_64":

    @pytest.mark.parametrize("model", X86_MODELS)
    def test_an_older_processor_runs_and_checks_what_it_has(troupe, model):
        command = ["qemu-x86_64", "-cpu", model, troupe.binary, "devices"]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert listed_devices(done.stdout) == X86_MODELS[model]


def test_every_device_here_hears_the_same_words(troupe, prompt):
    clip = prompt("conf-onlyperson")
    devices = listed_devices(troupe.run("devices").stdout)
    assert devices[-1] == "cpu:portable"
    for device in devices:
        [result] = troupe.transcribe("--device", device, "--padding", "thin", clip.path)
        assert words(result["text"]) == words(clip.text), device
