"""Waiting for the runtime. One thread reads its mail, and wakes the threads and tasks that wait."""

import asyncio
import itertools
import logging
import os
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from . import _native

T = TypeVar("T")

log = logging.getLogger("troupe")

_numbers = itertools.count()
_bells: "weakref.WeakValueDictionary[int, Bell]" = weakref.WeakValueDictionary()


class Bell:
    """The runtime rings it, by its number, whenever an attempt that failed may now succeed."""

    def __init__(self) -> None:
        self.number = next(_numbers)
        self._waiters: set[Callable[[], None]] = set()
        _bells[self.number] = self

    def ring(self) -> None:
        for wake in self._waiters.copy():
            wake()

    def until(self, attempt: Callable[[], T | None]) -> T:
        """Repeats `attempt` at each ring, until it gives something."""
        rung = threading.Event()
        self._waiters.add(rung.set)
        try:
            while (result := attempt()) is None:
                rung.wait()
                rung.clear()
            return result
        finally:
            self._waiters.remove(rung.set)

    async def until_async(self, attempt: Callable[[], T | None]) -> T:
        loop, rung = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            with suppress(RuntimeError):  # The loop is closed.
                loop.call_soon_threadsafe(rung.set)

        self._waiters.add(wake)
        try:
            while (result := attempt()) is None:
                await rung.wait()
                rung.clear()
            return result
        finally:
            self._waiters.remove(wake)


def start_reading_mail() -> None:
    with _starting:
        if _reader.ident is None:
            _reader.start()


def _read_mail() -> None:
    descriptor = _native.mail_descriptor()
    while os.eventfd_read(descriptor):
        _deliver(*_native.take_mail())


def _deliver(rung: set[int], notices: tuple[str, ...]) -> None:
    for notice in notices:
        # A log handler that fails must not leave every request waiting.
        with suppress(Exception):
            log.warning("%s", notice)
    for number in rung:
        if bell := _bells.get(number):
            bell.ring()


_starting = threading.Lock()
_reader = threading.Thread(target=_read_mail, name="troupe", daemon=True)
