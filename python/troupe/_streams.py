"""Results as they come, for `for` and `async for`."""

import threading
from collections import deque
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any, Generic, Self, TypeVar

from . import _native
from ._errors import Stopped
from ._request import Request
from ._results import Segment, Sound, sound_fields, transcript_from

T = TypeVar("T")


class Stream(Generic[T]):
    """The work runs a little ahead of the reader. Closing or dropping the stream cancels it."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._unread: deque[T] = deque()
        self._taking = threading.RLock()
        self._is_closed = False

    def close(self) -> None:
        """Reading it then raises `Stopped`, unless all of it had been read."""
        self._is_closed = True
        self._request.job.cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    async def aclose(self) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        self.close()

    def __iter__(self) -> Self:
        return self

    def __aiter__(self) -> Self:
        return self

    def __next__(self) -> T:
        with self._waiting():
            items = self._request.bell.until(self._try_next)
        if not items:
            raise StopIteration
        return items[0]

    async def __anext__(self) -> T:
        with self._waiting():
            items = await self._request.bell.until_async(self._try_next)
        if not items:
            raise StopAsyncIteration
        return items[0]

    def _waiting(self) -> AbstractContextManager[None]:
        return self._request.waiting()

    def _unpack(self, part: dict[str, Any]) -> Iterable[T]:
        raise NotImplementedError

    def _try_next(self) -> list[T] | None:
        """One item, or none at the end; None if it must wait."""
        _native.refuse_if_forked()
        with self._taking:
            while self._unread or not self._request.job.has_ended():
                if self._is_closed:
                    raise Stopped("the stream was closed before its end")
                if self._unread:
                    return [self._unread.popleft()]
                if not self._take_part() and not self._request.job.has_ended():
                    return None
            return []

    def _take_part(self) -> bool:
        with self._taking:
            part = self._request.job.next_part()
            if part is not None:
                self._unread.extend(self._unpack(part))
            return part is not None


class SoundStream(Stream[Sound]):
    def _unpack(self, part: dict[str, Any]) -> Iterable[Sound]:
        return [Sound(**sound_fields(part))]


class SegmentStream(Stream[Segment]):
    """Its attributes are filled as its segments are read."""

    language = ""
    """The code of the one that is spoken for longest so far."""
    duration = 0.0
    """How far the recording has been transcribed."""
    expected_duration: float | None = None
    """The length that the recording claims, if any, for showing progress."""

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._request.warnings

    def _unpack(self, part: dict[str, Any]) -> Iterable[Segment]:
        self.expected_duration = part.pop("expected_duration") or self.expected_duration
        transcript = transcript_from(part)
        self.language = transcript.language or self.language
        self.duration = max(self.duration, transcript.duration)
        self._request.warn(transcript.warnings)
        return transcript.segments
