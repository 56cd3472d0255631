"""Recordings, scripts and keywords, from the forms in which callers have them."""

import os
import re
import stat
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, cast, runtime_checkable

from . import _arrays, _native
from ._errors import DeadlineExceeded, InvalidInput, Stopped

BLOCK_BYTES = 64 << 10
MOST_HELD_BYTES = 16 << 20
"""A file that has more is read from disk, so that memory does not grow with it."""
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
    warnings: tuple[str, ...] = ()


class Patience:
    """How long reading an input may go on, before the runtime is there to end the request."""

    def __init__(self, timeout: object = None) -> None:
        # The runtime refuses any other timeout.
        is_valid = isinstance(timeout, int | float) and timeout > 0
        self._deadline = time.monotonic() + cast(float, timeout) if is_valid else None
        self._is_given_up = False

    def give_up(self) -> None:
        self._is_given_up = True

    def seconds_left(self) -> float | None:
        """None if there is no deadline. Raises once it has run out."""
        if self._is_given_up:
            raise Stopped("the request was cancelled")
        if self._deadline is None:
            return None
        if (left := self._deadline - time.monotonic()) <= 0:
            raise DeadlineExceeded("the timeout passed while the input was read")
        return left


def is_slow_to_take(audio: Audio) -> bool:
    """Whether `input_of` may take so long that an event loop should not wait for it."""
    size = len(audio) if isinstance(audio, bytes | bytearray) else getattr(audio, "nbytes", 0)
    return isinstance(audio, Readable) or size > MOST_HELD_BYTES


def input_of(
    audio: Audio, sample_rate: int | None, patience: Patience, hold: bool = False
) -> Input:
    """With `hold`, the caller may delete a file, or write a short one anew, once this returns."""
    if isinstance(audio, Array):
        if sample_rate is None:
            raise InvalidInput("an array does not tell its rate; pass sample_rate too")
        frames = _arrays.frames_of(audio)
        recording = _native.Recording.from_bytes(_arrays.as_wav(frames, sample_rate))
        return Input(recording, "the array", _arrays.doubts_of_scale(frames))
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
        return Input(_file_at(os.fspath(audio), hold), os.fspath(audio))
    if isinstance(audio, Readable):
        return Input(_copy_of(audio, patience), "the file object")
    return Input(_native.Recording.from_bytes([memoryview(audio).cast("B")]), "the data")


def _file_at(path: str, hold: bool) -> _native.Recording:
    status = os.stat(path)
    if not hold or not stat.S_ISREG(status.st_mode):
        # It is opened in its turn, when the working directory may be another.
        return _native.Recording.from_file(Path(path).absolute())
    with open(path, "rb") as file:
        if status.st_size > MOST_HELD_BYTES:
            return _native.Recording.from_descriptor(file.fileno())
        return _native.Recording.from_bytes([memoryview(file.read())])


def _copy_of(file: Readable, patience: Patience) -> _native.Recording:
    """From its position on. Its descriptor cannot stand for it, as that of a gzip file shows."""
    blocks = _blocks_of(file, patience)
    start = bytearray()
    for block in blocks:
        start += block
        if len(start) > MOST_HELD_BYTES:
            break
    else:
        if not start:
            raise InvalidInput("the file object has nothing left to read; does it need seek(0)?")
        return _native.Recording.from_bytes([memoryview(start)])
    with tempfile.TemporaryFile(dir=os.environ.get("TMPDIR") or "/var/tmp") as copy:
        copy.write(start)
        for block in blocks:
            copy.write(block)
            if copy.tell() > MOST_COPIED_BYTES:
                raise InvalidInput("a file object is read only up to 4 GiB; pass a path")
        copy.seek(0)
        return _native.Recording.from_descriptor(copy.fileno())


def _blocks_of(file: Readable, patience: Patience) -> Iterator[bytes]:
    # A text file tells what it is when asked for nothing, and would fail to decode any more.
    block = file.read(0)
    while isinstance(block, bytes):
        yield block
        patience.seconds_left()
        if (block := file.read(BLOCK_BYTES)) == b"":
            return
    raise TypeError(
        f"a file object must be binary and blocking, but this one gave {type(block).__name__}"
    )


def script_bytes(script: Script) -> bytes:
    if isinstance(script, os.PathLike):
        return _text_file(script)
    if not isinstance(script, str):
        return script
    if re.fullmatch(r"[^\n]*\.(txt|srt|vtt)", script, re.IGNORECASE):
        raise InvalidInput(
            "this script looks like a file's name; pass pathlib.Path(name), "
            "or text.encode() if it is the text"
        )
    return script.encode()


def keyword_list(keywords: Iterable[str] | os.PathLike[str]) -> list[str]:
    if isinstance(keywords, os.PathLike):
        return _native.keywords_in_file(_text_file(keywords), ascii(os.fspath(keywords)))
    if isinstance(keywords, str | bytes):
        raise TypeError("keywords must be a list of terms, or the pathlib.Path of a file of them")
    return list(keywords)


def lexicon_entries(lexicon: Mapping[str, str] | str | os.PathLike[str]) -> dict[str, str]:
    if isinstance(lexicon, str | os.PathLike):
        return _native.lexicon_in_file(_text_file(lexicon), ascii(os.fspath(lexicon)))
    if not isinstance(lexicon, Mapping):
        raise TypeError("lexicon must be a dict from terms to what is said, or the path of a file")
    return dict(lexicon)


def _text_file(path: str | os.PathLike[str]) -> bytes:
    with open(path, "rb") as file:
        data = file.read(MOST_TEXT_BYTES + 1)
    if len(data) > MOST_TEXT_BYTES:
        raise InvalidInput(f"{os.fspath(path)}: the text is longer than 16 MiB")
    return data
