"""The check that dependencies between folders point one way."""

import subprocess

import pytest

from support.building import ROOT


def check(root):
    command = ["cmake", f"-DROOT={root}", "-P", ROOT / "cmake/Layers.cmake"]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_checkout_passes():
    done = check(ROOT)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("source", "header", "is_allowed"),
    [
        ("speech/families/a/model.cpp", "speech/asr/family.hpp", True),
        ("speech/families/table.cpp", "speech/families/a/family.hpp", True),
        ("speech/families/a/model.cpp", "speech/families/b/model.hpp", False),
        ("speech/asr/live/listener.hpp", "speech/families/a/model.hpp", False),
        ("models/layers/blocks.cpp", "models/a/network.hpp", False),
        ("messages/interfaces.hpp", "actors/channel.hpp", False),
        ("cli/main.cpp", "bench/timing.hpp", False),
        ("bench/gpu/main.cpp", "tests/support/model.hpp", False),
    ],
)
def test_a_folder_uses_only_those_below_it(tmp_path, source, header, is_allowed):
    for name, content in [(source, f'#include "{header}"\n'), (header, "")]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    done = check(tmp_path)
    assert (done.returncode == 0) == is_allowed
    assert (header in done.stderr) != is_allowed
