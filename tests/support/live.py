"""Clients for live streams: OpenAI's Realtime, and Wyoming."""

import base64
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from openai import OpenAI

from support.server import Server

COMPLETED = "conversation.item.input_audio_transcription.completed"
DELTA = "conversation.item.input_audio_transcription.delta"


def raw(path: Path, rate: int = 24000, encoding: str = "s16le", channels: int = 1) -> bytes:
    command = ["ffmpeg", "-nostdin", "-v", "error", "-i", path, "-ac", str(channels)]
    command += ["-ar", str(rate), "-f", encoding, "-"]
    return subprocess.run(command, capture_output=True, check=True).stdout


def pieces(content: bytes, size: int) -> list[bytes]:
    return [content[start : start + size] for start in range(0, len(content), size)]


class Realtime:
    """The SDK's connection, and every event that it has had."""

    def __init__(self, connection: Any):
        self.connection = connection
        self.events: list[Any] = []

    def say(self, content: bytes, size: int = 4801) -> None:
        for piece in pieces(content, size):
            self.connection.input_audio_buffer.append(audio=base64.b64encode(piece).decode())

    def ask_to_speak(self, text: str, voice: str) -> None:
        item = {
            "type": "message",
            "role": "user",
            "content": [{"type": "input_text", "text": text}],
        }
        output = {"output": {"voice": {"id": voice}}}
        self.connection.response.create(response={"input": [item], "audio": output})

    def until(self, kind: str) -> Any:
        while True:
            self.events.append(event := self.connection.recv())
            if event.type == kind:
                return event
            assert event.type != "error", event

    def commit(self) -> str:
        self.connection.input_audio_buffer.commit()
        return self.until(COMPLETED).transcript

    def of(self, kind: str) -> list[Any]:
        return [event for event in self.events if event.type == kind]


@contextmanager
def realtime(server: Server, key: str = "unused", **settings: Any) -> Iterator[Realtime]:
    """`settings` are those under audio.input."""
    with (
        OpenAI(base_url=f"{server.url}/v1", api_key=key) as sdk,
        sdk.realtime.connect(extra_query={"intent": "transcription"}) as connection,
    ):
        client = Realtime(connection)
        connection.session.update(session={"type": "transcription", "audio": {"input": settings}})
        client.until("session.updated")
        yield client
