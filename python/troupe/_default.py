"""The shortest use: calls on a runtime that the whole process shares."""

import threading
from typing import Unpack

from . import _native
from ._inputs import Audio, Script
from ._options import AlignOptions, SpeakOptions, TranscribeOptions
from ._results import Speech, Transcript
from ._runtime import Runtime

_starting = threading.Lock()
_runtime: Runtime | None = None


def default_runtime() -> Runtime:
    """It starts with the first call, and stops when the interpreter exits."""
    global _runtime
    _native.refuse_if_forked()
    with _starting:
        # Once the main thread has ended, a new runtime would never be stopped.
        if _runtime is None or (_runtime.is_closed and threading.main_thread().is_alive()):
            _runtime = Runtime()
        return _runtime


def transcribe(audio: Audio, **options: Unpack[TranscribeOptions]) -> Transcript:
    return default_runtime().transcribe(audio, **options)


def align(audio: Audio, script: Script, **options: Unpack[AlignOptions]) -> Transcript:
    return default_runtime().align(audio, script, **options)


def speak(text: str, **options: Unpack[SpeakOptions]) -> Speech:
    return default_runtime().speak(text, **options)
