"""What requests give: plain values that can be compared and pickled. Times are in seconds."""

import io
import os
import wave
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Unpack, get_args

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import INT16_SCALE
from ._errors import InvalidInput
from ._options import CueLimits, SoundFormat, given


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    """With its punctuation, and the space before it if the language has one."""
    start: float
    end: float
    probability: float = 0
    is_overlapped: bool = False
    """Two speak at once. It is known only if speakers are."""
    is_unspoken: bool = False
    """A script's word that was not heard. It takes no time."""


@dataclass(frozen=True, slots=True)
class Token:
    id: int
    data: bytes
    """It may be only a part of a character."""
    logprob: float


@dataclass(frozen=True, slots=True)
class Segment:
    """A sentence, or a stretch of speech between pauses."""

    text: str
    """Its words, joined as they are."""
    start: float
    end: float
    words: tuple[Word, ...] = field(repr=False)
    speaker: str = ""
    channel: int = 0
    """From 1, if the channels were split."""
    language: str = ""
    model: str = field(default="", repr=False)
    is_unspoken: bool = field(default=False, repr=False)
    tokens: tuple[Token, ...] = field(default=(), repr=False)
    # These describe the piece of audio that it was decoded from.
    piece_start: float = field(default=0, repr=False)
    temperature: float = field(default=0, repr=False)
    avg_logprob: float = field(default=0, repr=False)
    compression_ratio: float = field(default=0, repr=False)
    no_speech_prob: float = field(default=0, repr=False)


@dataclass(frozen=True, slots=True)
class SpeakerTurn:
    """A stretch in which one person speaks. Those of different speakers may overlap."""

    speaker: str
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class UnscriptedSpeech:
    """Words in a row that were heard, and that the script lacks."""

    text: str
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Transcript:
    language: str
    """The code of the one that is spoken for longest; empty if there was no speech."""
    duration: float
    segments: tuple[Segment, ...]
    warnings: tuple[str, ...] = ()
    turns: tuple[SpeakerTurn, ...] = ()
    unscripted: tuple[UnscriptedSpeech, ...] = ()
    translated: bool = False
    is_aligned: bool = False

    @property
    def text(self) -> str:
        """A change of speaker or channel starts a line with its label."""
        return _native.text_of(self)

    @property
    def words(self) -> list[Word]:
        return [word for segment in self.segments for word in segment.words]

    def to_srt(self, **limits: Unpack[CueLimits]) -> str:
        return _native.format_srt(self, given(limits, CueLimits))

    def to_vtt(self, **limits: Unpack[CueLimits]) -> str:
        return _native.format_vtt(self, given(limits, CueLimits))

    def to_json(self, *, words: bool = True) -> str:
        """In the shape of OpenAI's `verbose_json`."""
        return _native.format_json(self, words)

    def to_rttm(self, recording: str) -> str:
        """Its speakers' turns, in NIST's format, under that name for the recording."""
        return _native.format_rttm(self, recording)


@dataclass(frozen=True, slots=True)
class SpokenWord:
    """As it is spoken, so "5" is "five". Times are seconds from the start of the whole sound."""

    text: str
    start: float
    end: float


@dataclass(frozen=True, slots=True)
class Sound:
    """The next part of one stream of speech."""

    data: bytes = field(repr=False)
    seconds: float
    warnings: tuple[str, ...] = ()
    words: tuple[SpokenWord, ...] = field(default=(), repr=False)


@dataclass(frozen=True, slots=True)
class Speech:
    """A whole file of speech."""

    data: bytes = field(repr=False)
    seconds: float
    format: SoundFormat
    warnings: tuple[str, ...] = ()
    """Such as that a sentence did not end, and was stopped."""
    words: tuple[SpokenWord, ...] = field(default=(), repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        ending = Path(path).suffix.lower().removeprefix(".")
        named = {"ogg": "opus", "raw": "pcm"}.get(ending, ending)
        if named not in (self.format, ""):
            is_ours = named in get_args(SoundFormat)
            way = f"speak with format={named!r}" if is_ours else "write its `data` if you mean that"
            raise InvalidInput(f"this is {self.format}, which {path} does not say; {way}")
        Path(path).write_bytes(self.data)

    def samples(self) -> tuple[NDArray[np.float32], int]:
        """From -1 to 1, and their rate."""
        if self.format != "wav":
            raise InvalidInput(f"this is {self.format}; for samples, speak with format='wav'")
        with wave.open(io.BytesIO(self.data)) as file:
            pcm = np.frombuffer(file.readframes(file.getnframes()), "<i2")
            return pcm.astype(np.float32) / np.float32(INT16_SCALE), file.getframerate()


@dataclass(frozen=True, slots=True)
class LiveEvent:
    """A turn is started, and then stopped and done, or else cleared. Its text may come at any time
    between, and is never taken back."""

    kind: Literal["started", "text", "stopped", "done", "cleared"]
    turn: int
    time: float
    """From the stream's start: where the turn starts, or stops, or this text ends."""
    text: str
    """It follows the turn's text so far, with its own space before it."""
    language: str
    warnings: tuple[str, ...]


def transcript_from(fields: dict[str, Any]) -> Transcript:
    lists: dict[str, Any] = {
        "segments": tuple(map(_segment_from, fields["segments"])),
        "turns": tuple(SpeakerTurn(**turn) for turn in fields["turns"]),
        "unscripted": tuple(UnscriptedSpeech(**speech) for speech in fields["unscripted"]),
    }
    return Transcript(**fields | lists)


def _segment_from(fields: dict[str, Any]) -> Segment:
    lists: dict[str, Any] = {
        "words": tuple(Word(**word) for word in fields["words"]),
        "tokens": tuple(Token(**token) for token in fields["tokens"]),
    }
    return Segment(**fields | lists)


def sound_fields(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"words": tuple(SpokenWord(**word) for word in fields["words"])}
