"""Recordings, scripts and keywords, from the forms in which callers have them."""

import os
import re
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from . import _arrays, _native
from ._errors import InvalidInput

BLOCK_BYTES = 16 << 20
"""A file object that has more is copied to disk, so that memory does not grow with it."""
MOST_COPIED_BYTES = 4 << 30
MOST_TEXT_BYTES = 16 << 20


@runtime_checkable
class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


@runtime_checkable
class Array(Protocol):
    def __array__(self) -> Any: ...


AudioFile = str | os.PathLike[str] | bytes | bytearray | memoryview | Readable
Audio = AudioFile | Array
"""A path, the bytes of a file of any format, a binary file object, or an array of samples."""
Script = str | os.PathLike[str] | bytes


@dataclass(frozen=True)
class Input:
    recording: _native.Recording
    name: str  # For messages.


def input_of(audio: Audio, sample_rate: int | None = None) -> Input:
    if isinstance(audio, Array):
        if sample_rate is None:
            raise InvalidInput("an array does not tell its rate; pass sample_rate too")
        return Input(_native.Recording.from_bytes(_arrays.as_wav(audio, sample_rate)), "the array")
    if not isinstance(audio, str | os.PathLike | bytes | bytearray | memoryview | Readable):
        raise TypeError(
            f"audio must be a path, bytes, a file object or an array, not {type(audio).__name__}"
        )
    if sample_rate is not None:
        raise InvalidInput(
            "sample_rate is for arrays, since a file tells its own; "
            'for bytes with no header, pass numpy.frombuffer(data, "int16")'
        )
    if isinstance(audio, str | os.PathLike):
        os.stat(audio)  # For Python's own FileNotFoundError.
        # It is opened later, when the working directory may be another.
        return Input(_native.Recording.from_file(Path(audio).absolute()), os.fspath(audio))
    if isinstance(audio, Readable):
        return Input(_copy_of(audio), "the file object")
    return Input(_native.Recording.from_bytes([memoryview(audio).cast("B")]), "the bytes")


def _copy_of(file: Readable) -> _native.Recording:
    """From its position on. Its descriptor cannot stand for it, as that of a gzip file shows."""
    start = bytearray()
    while len(start) < BLOCK_BYTES:
        if not (block := _read_block(file)):
            return _native.Recording.from_bytes([memoryview(start)])
        start += block
    with tempfile.TemporaryFile(dir=os.environ.get("TMPDIR") or "/var/tmp") as copy:
        copy.write(start)
        while block := _read_block(file):
            copy.write(block)
            if copy.tell() > MOST_COPIED_BYTES:
                raise InvalidInput("a file object is read only up to 4 GiB; pass a path")
        copy.seek(0)
        return _native.Recording.from_descriptor(copy.fileno())


def _read_block(file: Readable) -> bytes:
    block = file.read(0)
    if isinstance(block, bytes):
        block = file.read(BLOCK_BYTES)
    if not isinstance(block, bytes):
        raise TypeError(
            f"a file object must be binary and blocking, but this one gave {type(block).__name__}"
        )
    return block


def script_bytes(script: Script) -> bytes:
    if isinstance(script, os.PathLike):
        return _text_file(script)
    if not isinstance(script, str):
        return script
    if re.fullmatch(r"[^\n]*\.(txt|srt|vtt)", script, re.IGNORECASE):
        raise InvalidInput("a str is the script's own text; for a file, pass pathlib.Path(name)")
    return script.encode()


def keyword_list(keywords: Iterable[str] | os.PathLike[str]) -> list[str]:
    if isinstance(keywords, os.PathLike):
        return _native.keywords_in_file(_text_file(keywords), ascii(os.fspath(keywords)))
    if isinstance(keywords, str | bytes):
        raise TypeError("keywords must be a list of terms, or the pathlib.Path of a file of them")
    return list(keywords)


def _text_file(path: os.PathLike[str]) -> bytes:
    with open(path, "rb") as file:
        data = file.read(MOST_TEXT_BYTES + 1)
    if len(data) > MOST_TEXT_BYTES:
        raise InvalidInput(f"{os.fspath(path)}: the text is longer than 16 MiB")
    return data
