import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.program import MODEL


@pytest.fixture(scope="session")
def speech(librivox):
    """One sentence, which has the words "have been made", in 3.29 seconds."""
    return librivox[4]


@pytest.fixture
def convert(speech, tmp_path) -> Callable[[str, str], Path]:
    """Runs ffmpeg with the speech as its first input, and gives the file that it wrote."""

    def run(name: str, arguments: str = "") -> Path:
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        command = ["ffmpeg", "-nostdin", "-v", "error", "-i", speech.path, *arguments.split(), path]
        subprocess.run(command, check=True)
        return path

    return run


@pytest.fixture
def silence(convert) -> bytes:
    """A WAV file of 0.1 seconds, for tests that need a result and no words."""
    path = convert("silence.wav", "-t 0.1 -af volume=0")
    content = path.read_bytes()
    path.unlink()
    return content


@pytest.fixture
def start(troupe) -> Iterator[Callable[..., subprocess.Popen]]:
    """Starts `troupe transcribe` with three pipes, and kills it if the test leaves it running."""
    with ExitStack() as cleanup:

        def run(*arguments, **options) -> subprocess.Popen:
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            command = [troupe.binary, "transcribe", "--model", MODEL, *arguments]
            process = cleanup.enter_context(subprocess.Popen(command, **pipes | options))
            cleanup.callback(process.kill)
            return process

        yield run
