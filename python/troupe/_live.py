"""Sound that is pushed as it is spoken."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, Literal

from . import _arrays, _native
from ._bells import log
from ._errors import Overloaded, Stopped
from ._inputs import Array
from ._request import Request
from ._results import LiveEvent
from ._streams import Stream

Samples = bytes | bytearray | memoryview | Array
Offer = Callable[[int], bool]

PUSH_BYTES = 1 << 16
"""A push is split into these, so that each fits the queue once that is half empty."""
MOST_UNREAD_EVENTS = 65_536


class LiveStream(Stream[LiveEvent]):
    """One thread or task may push while another reads. A push waits only while the queue is full,
    which holds 1 MiB."""

    def __init__(self, request: Request, line: _native.Line, encoding: str, channels: int) -> None:
        super().__init__(request)
        self._line = line
        self._format = encoding, channels
        self._is_finished = False

    def push(self, sound: Samples) -> None:
        """Bytes in the stream's encoding, which may be split anywhere, or an array at its rate."""
        for offer in self._offers(sound):
            self._request.bell.until(partial(self._try, offer))

    def commit(self) -> None:
        """Ends the turn here."""
        self._request.bell.until(partial(self._try, self._line.commit))

    def clear(self) -> None:
        """Drops the sound of the open turn."""
        self._request.bell.until(partial(self._try, self._line.clear))

    async def push_async(self, sound: Samples) -> None:
        for offer in self._offers(sound):
            await self._request.bell.until_async(partial(self._try, offer))

    async def commit_async(self) -> None:
        await self._request.bell.until_async(partial(self._try, self._line.commit))

    async def clear_async(self) -> None:
        await self._request.bell.until_async(partial(self._try, self._line.clear))

    def finish(self) -> None:
        """Ends the input. The events end after its last text."""
        self._is_finished = True
        self._line.close()

    def _offers(self, sound: Samples) -> Iterator[Offer]:
        if isinstance(sound, Array) or memoryview(sound).format != "B":
            data = _arrays.as_pcm(sound, *self._format)
        else:
            data = memoryview(sound).cast("B")
        for start in range(0, len(data), PUSH_BYTES):
            yield partial(self._line.push, data[start : start + PUSH_BYTES])

    def _try(self, offer: Offer) -> Literal[True] | None:
        if not self._is_closed and offer(self._request.bell.number):
            return True
        if self._is_closed or self._is_finished:
            raise Stopped("the stream's input has ended")
        # The runtime stops taking sound while its events lie unread, and the one who would read
        # them may be the one who waits here. This also raises the error of a stream that failed.
        while self._take_part():
            if len(self._unread) > MOST_UNREAD_EVENTS:
                raise Overloaded(f"more than {MOST_UNREAD_EVENTS} events wait to be read")
        if self._request.job.has_ended():
            raise Stopped("the stream has ended with its runtime")
        return None

    def _waiting(self) -> AbstractContextManager[None]:
        # Giving up on the next event, as `asyncio.wait_for` does, must not hang up on the caller.
        return nullcontext()

    def _unpack(self, part: dict[str, Any]) -> Iterable[LiveEvent]:
        for warning in part["warnings"]:
            log.warning("%s", warning)
        return [LiveEvent(**part)]
