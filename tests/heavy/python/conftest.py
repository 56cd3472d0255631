"""These tests import the package from its wheel, and never from the checkout."""

import importlib
import os
import subprocess
import sys
import textwrap

import pytest

from fixtures.speaker_model import speaker_model
from fixtures.wheels import install_own_wheel, speech_detector
from support import sound
from support.program import HANG_SECONDS, MODEL


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    return tmp_path_factory.mktemp("site")


@pytest.fixture(scope="session")
def wheel(site):
    return install_own_wheel(site)


@pytest.fixture(scope="session")
def package(wheel, site):
    sys.path.insert(0, str(site))
    return importlib.import_module("troupe")


@pytest.fixture(scope="module")
def runtime(package):
    with package.Runtime(MODEL, vad_model=speech_detector(), speaker_model=speaker_model()) as own:
        yield own


@pytest.fixture(scope="session")
def importing(wheel, site):
    """The variables for a process that imports the package."""
    return os.environ | {"PYTHONPATH": str(site)}


@pytest.fixture
def python(importing, tmp_path):
    """Runs a program, which must end well and write no error. Gives what it prints."""

    def run(program, *arguments):
        (tmp_path / "program.py").write_text(textwrap.dedent(program))
        done = subprocess.run(
            [sys.executable, "program.py", *arguments],
            cwd=tmp_path,
            env=importing,
            capture_output=True,
            text=True,
            timeout=HANG_SECONDS / 5,
        )
        assert (done.returncode, done.stderr) == (0, ""), done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def long_recording(librivox, tmp_path_factory):
    """A quarter of an hour, which has more parts than the runtime makes for one who reads none."""
    clips = [part for clip in librivox for part in (sound.load(clip.path), sound.noise(1, 1e-4))]
    return sound.save(tmp_path_factory.mktemp("long") / "long.wav", *clips * 30)
