"""A client for Wyoming, with the `wyoming` package's own events."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

from wyoming.asr import Transcribe
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.event import Event, read_event, write_event

from support.live import pieces, raw
from support.server import PATIENCE_SECONDS, Server


class Client:
    def __init__(self, file):
        self.file = file

    def send(self, *things) -> None:
        for thing in things:
            write_event(thing if isinstance(thing, Event) else thing.event(), self.file)

    def until(self, kind: str) -> list[Event]:
        events = [read_event(self.file)]
        while events[-1].type != kind:
            assert events[-1].type != "error", events[-1]
            events.append(read_event(self.file))
        return events

    def hear(self, path, rate=16000, width=2, channels=1, size=2048) -> list[Event]:
        content = raw(path, rate, f"s{8 * width}le", channels)
        self.send(Transcribe(language="en"), AudioStart(rate, width, channels))
        self.send(
            *(AudioChunk(rate, width, channels, piece) for piece in pieces(content, size)),
            AudioStop(),
        )
        return self.until("transcript")


@contextmanager
def connected(server: Server) -> Iterator[Client]:
    port = int(server.logged("^troupe: serving Wyoming on 127.0.0.1:").rpartition(":")[2])
    with (
        socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS) as line,
        line.makefile("rwb") as file,
    ):
        yield Client(file)
