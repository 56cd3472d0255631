"""The keyword arguments of each call. One that is None counts as not given."""

import difflib
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Literal, TypedDict

from ._inputs import AudioFile

SoundFormat = Literal["wav", "pcm", "mp3", "opus", "aac", "flac", "ulaw", "alaw"]
Encoding = Literal["pcm16", "pcm24", "pcm32", "float32", "ulaw", "alaw"]

_THEIRS = {"task": "translate", "initial_prompt": "prompt", "hotwords": "keywords"} | dict.fromkeys(
    ("num_speakers", "min_speakers", "max_speakers"), "speakers"
)
"""Our names for options of faster-whisper and WhisperX."""


class _RequestOptions(TypedDict, total=False):
    timeout: float | None
    """Seconds from the call, after which it raises `DeadlineExceeded`."""
    priority: int
    """From -100 to 100. Among one caller's requests, higher goes first."""
    caller: str
    """Callers that wait for one model get equal shares of its time."""


class _ModelOptions(_RequestOptions, total=False):
    model: str | PathLike[str] | None
    """A name such as "parakeet" or "base", a hub name or a folder; by default the runtime's."""
    language: str | None
    """Such as "de", "zh-TW", or a choice: "en,de". By default it is detected."""


class _DecodingOptions(_ModelOptions, total=False):
    translate: bool | None
    """Into English. False writes the spoken language even if the model is set to translate."""
    prompt: str | None
    """Text that sets spelling and style."""
    keywords: Iterable[str] | PathLike[str] | None
    """Names and terms to favour, or a file with one to a line."""
    temperature: float
    seed: int
    guards: bool
    """False gives the model's first attempt: no retry, and no check for loops or non-speech."""


class TurnOptions(_RequestOptions, total=False):
    sample_rate: int | None
    """Of an array, which must have one."""
    speakers: int | tuple[int, int] | None
    """How many speak, or the least and the most. It implies `diarize`, as the next does."""
    known_speakers: Mapping[str, AudioFile] | None
    """A name for each voice of which you have a recording."""


class AlignOptions(_ModelOptions, TurnOptions, total=False):
    diarize: bool
    """Say who said what."""


class TranscribeOptions(AlignOptions, _DecodingOptions, total=False):
    split_channels: bool
    """Transcribe each channel alone, as for the two sides of a call."""


class ListenOptions(_DecodingOptions, total=False):
    encoding: Encoding
    """Of pushed bytes; by default "pcm16". All are little-endian."""
    channels: int
    follows_voice: bool
    """False makes all sound part of a turn, which only `commit` ends."""
    threshold: float
    prefix_padding_ms: int
    silence_duration_ms: int
    partial_text: bool
    """False holds a turn's text back until it has been spoken."""


class SpeakOptions(_RequestOptions, total=False):
    voice: str | PathLike[str] | None
    """A name or a file; by default the runtime's."""
    speaker: str | int | None
    """A name or a number, for a voice that has several."""
    format: SoundFormat
    sample_rate: int | None
    speed: float
    seed: int
    noise_scale: float | None
    duration_noise_scale: float | None
    phonemes: bool
    """The text is IPA, a sentence to a line."""
    words: bool
    """The result tells each word's time."""
    lexicon: Mapping[str, str] | str | PathLike[str] | None
    """What is said for each term, or a file of that. It goes before the runtime's own."""


class CueLimits(TypedDict, total=False):
    line_width: int
    cue_lines: int
    min_cue_duration: float
    max_cue_duration: float
    reading_speed: float


def given(options: Mapping[str, object], kind: type) -> dict[str, Any]:
    """Those that are not None. Refuses a name that `kind` lacks, as Python does for a function."""
    known = kind.__annotations__
    for name in options:
        if name not in known:
            close = difflib.get_close_matches(_THEIRS.get(name, name), known, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"there are {', '.join(known)}"
            raise TypeError(f"unexpected keyword argument {name!r}; {hint}")
    return {name: value for name, value in options.items() if value is not None}
