"""Runs the troupe program as a user would."""

import json
import os
import resource
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fixtures.wheels import speech_detector

MODEL = "openai/whisper-tiny"
VOICE = "en_US-ljspeech-medium"
CRASHES_ESPEAK = "A." * 85  # It overruns a buffer in eSpeak NG 1.51.
HANG_SECONDS = 900


def environment(added: dict[str, str] | None = None) -> dict[str, str]:
    """Without the user's settings, and with a speech detector that needs no hub."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("TROUPE_")}
    return inherited | {"TROUPE_VAD_MODEL": str(speech_detector())} | (added or {})


def limited_to(megabytes: int) -> Callable[[], None]:
    """For subprocess's `preexec_fn`: it limits the program's address space."""
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes * 1_000_000,) * 2)


@dataclass(frozen=True)
class Troupe:
    binary: Path

    def run(
        self,
        *arguments: str | Path,
        stdin: bytes = b"",
        env: dict[str, str] | None = None,
        **options: Any,
    ) -> subprocess.CompletedProcess[str]:
        """Gives the status and both outputs. `env` adds variables; `options` go to subprocess."""
        done = subprocess.run(
            [self.binary, *arguments],
            input=stdin,
            capture_output=True,
            env=environment(env),
            timeout=HANG_SECONDS,
            check=False,
            **options,
        )
        # Results must be valid UTF-8; messages may quote a file name that is not.
        return subprocess.CompletedProcess(
            done.args, done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace")
        )

    def speak(self, *arguments: str | Path, **options: Any) -> bytes:
        """Gives the file that it writes, which is WAV unless a format is named."""
        with tempfile.NamedTemporaryFile() as file:
            done = self.run("speak", "-o", file.name, *arguments, **options)
            assert done.returncode == 0, f"status {done.returncode}\n{done.stderr}"
            return file.read()

    def transcribe(
        self, *arguments: str | Path, model: str | Path = MODEL, status: int = 0, **options: Any
    ) -> list[dict[str, Any]]:
        """Gives the JSON object of each input, after checking the exit status."""
        done = self.run("transcribe", "--model", model, "--format", "json", *arguments, **options)
        assert done.returncode == status, f"status {done.returncode}\n{done.stderr}"
        return [json.loads(line) for line in done.stdout.split("\n") if line]
