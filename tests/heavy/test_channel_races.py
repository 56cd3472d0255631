"""The channel's tests under ThreadSanitizer, which must find no race but a planted one."""

import subprocess
from pathlib import Path

import pytest

from support.building import ROOT, run

CHANNEL = "messages/channel.cpp"
COMPILER = ["clang++-19", "-std=c++20", "-O1", "-g1", "-fsanitize=thread"]
HEADERS = ["-I.", "-Iinclude", "-DBOOST_TEST_DYN_LINK"]


def compiled(source: str | Path, folder: Path) -> Path:
    output = folder / f"{Path(source).stem}.o"
    run("ccache", *COMPILER, *HEADERS, "-c", source, "-o", output, cwd=ROOT)
    return output


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("channel")
    sources = ["tests/actors/channel_test.cpp", "tests/support/main.cpp"]
    return [compiled(source, folder) for source in sources]


def outcome_with(
    channel: str | Path, objects: list[Path], folder: Path
) -> subprocess.CompletedProcess[str]:
    program = folder / "channel_test"
    libraries = ["-lboost_unit_test_framework"]
    run(*COMPILER, compiled(channel, folder), *objects, *libraries, "-o", program)
    return subprocess.run([program], capture_output=True, text=True, timeout=600)


def test_the_channel_has_no_race(objects, tmp_path):
    done = outcome_with(CHANNEL, objects, tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "No errors detected" in done.stderr


def test_a_planted_race_is_found(objects, tmp_path):
    text = (ROOT / CHANNEL).read_text()
    start = "bool Channel::take_movement() {\n"
    locked = start + "  const std::scoped_lock lock(mutex_);\n"
    assert text.count(locked) == 1
    (tmp_path / "racy.cpp").write_text(text.replace(locked, start))
    done = outcome_with(tmp_path / "racy.cpp", objects, tmp_path)
    assert done.returncode != 0
    assert "ThreadSanitizer: data race" in done.stderr
