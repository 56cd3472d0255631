"""The requests of a soak, and callers that see them through or end them early."""

import asyncio
import http.client
import json
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from websockets.exceptions import WebSocketException

from bench.compare import BenchError, live, servers, sound
from bench.compare.servers import Server
from bench.compare.soak_checks import Answer, Plan, Turn

# A request that is silent for this long has lost its ending.
PATIENCE_SECONDS = 600
BOUNDARY = "soak-7f3a9c1e5b"


@dataclass(frozen=True)
class Attempt:
    id: str
    key: str
    plan: Plan = "completed"
    after_seconds: float = 0  # When it is ended early.

    def headers(self) -> dict[str, str]:
        headers = {"Authorization": f"Bearer {self.key}", "X-Request-Id": self.id}
        if self.plan == "deadline_exceeded":
            headers["X-Deadline-Ms"] = str(round(1000 * self.after_seconds))
        return headers


@dataclass(frozen=True)
class Post:
    path: str
    content_type: str
    body: bytes = field(repr=False)

    plans: ClassVar[tuple[Plan, ...]] = "hung_up", "cancelled", "deadline_exceeded"

    def send(self, server: Server, attempt: Attempt) -> tuple[str, Answer]:
        """Gives the ending that the caller saw, and as much of the answer as came."""
        address = server.url.removeprefix("http://")
        headers = attempt.headers() | {"Content-Type": self.content_type}
        try:
            with closing(http.client.HTTPConnection(address, timeout=PATIENCE_SECONDS)) as line:
                line.request("POST", self.path, self.body, headers)
                if attempt.plan in ("hung_up", "cancelled"):
                    time.sleep(attempt.after_seconds)
                if attempt.plan == "hung_up":
                    return "hung_up", b""
                if attempt.plan == "cancelled":
                    with suppress(BenchError):  # It has ended already.
                        servers.ask(
                            server, f"/v1/requests/{attempt.id}/cancel", "POST", attempt.key
                        )
                return _read(line.getresponse(), attempt.plan)
        except (OSError, http.client.HTTPException) as error:
            return repr(error), b""


def _read(reply: http.client.HTTPResponse, plan: Plan) -> tuple[str, bytes]:
    try:
        body = reply.read()
    except http.client.IncompleteRead as cut:
        # Sound that ends early has no place for the cause. The server's log must confirm this one.
        return "sound that was cut off" if plan == "completed" else plan, cut.partial
    if reply.status not in (200, 201):
        return _ending_in(json.loads(body)), b""
    if reply.getheader("Content-Type", "").startswith("text/event-stream"):
        events = [line for line in body.splitlines(keepends=True) if line.startswith(b"data: ")]
        if events and events[-1].startswith(b'data: {"error"'):
            return _ending_in(json.loads(events[-1].removeprefix(b"data: "))), b"".join(events[:-1])
        body = b"".join(events)  # Without the comments that a long wait brings.
    return "completed", body


def _ending_in(reply: dict[str, Any]) -> str:
    code, message = reply["error"]["code"], reply["error"]["message"]
    return str(code) if code in Post.plans else f"{code}: {message}"


def upload(route: str, file: Path, **fields: str) -> Post:
    parts = [(f'name="{name}"', value.encode()) for name, value in fields.items()]
    parts.append(('name="file"; filename="sound"', file.read_bytes()))
    body = b"".join(
        f"--{BOUNDARY}\r\nContent-Disposition: form-data; {names}\r\n\r\n".encode() + part + b"\r\n"
        for names, part in parts
    )
    kind = f"multipart/form-data; boundary={BOUNDARY}"
    return Post(f"/v1/audio/{route}", kind, body + f"--{BOUNDARY}--\r\n".encode())


def speech(text: str, voice: str, **fields: str) -> Post:
    body = {"input": text, "voice": voice, "response_format": "pcm"} | fields
    return Post("/v1/audio/speech", "application/json", json.dumps(body).encode())


@dataclass(frozen=True)
class Call:
    """Speaks in real time over Realtime, with turns that the server finds."""

    model: str
    samples: bytes = field(repr=False)

    plans: ClassVar[tuple[Plan, ...]] = ("hung_up",)

    @staticmethod
    def of(model: str, files: list[Path]) -> "Call":
        return Call(model, b"".join(sound.decode(file) + live.PAUSE for file in files))

    def send(self, server: Server, attempt: Attempt) -> tuple[str, Answer]:
        turns: list[Turn] = []
        try:
            return asyncio.run(self._talk(server, attempt, turns)), turns
        except (OSError, WebSocketException, BenchError) as error:
            return repr(error), turns

    async def _talk(self, server: Server, attempt: Attempt, turns: list[Turn]) -> str:
        async with live.open_line(server, {"model": self.model}, attempt.headers()) as line:

            async def speak() -> None:
                await live.send_in_real_time(line, self.samples)
                await line.send(json.dumps({"type": "input_audio_buffer.commit"}))

            speaking = asyncio.create_task(speak())
            hangs_up = attempt.plan == "hung_up"
            try:
                async with asyncio.timeout(attempt.after_seconds if hangs_up else PATIENCE_SECONDS):
                    await _hear_turns(line, turns)
            except TimeoutError:
                line.transport.abort()
                return "hung_up" if hangs_up else "no ending"
            finally:
                speaking.cancel()
        return "completed"


async def _hear_turns(line: Any, turns: list[Turn]) -> None:
    """Until the turn that the caller's own commit ended, and all before it, have their text."""
    early: dict[str, str] = {}
    rest: dict[str, str] = {}  # Only for turns that have been committed and are not complete.
    found_by_voice = set()
    has_own_commit = False
    while rest or not has_own_commit:
        kind, event = await live.next_event(line)
        item = event.get("item_id", "")
        if kind == "speech_stopped":
            found_by_voice.add(item)
        elif kind == "committed":
            rest[item] = ""
            has_own_commit |= item not in found_by_voice
        elif kind == "delta":
            texts = rest if item in rest else early
            texts[item] = texts.get(item, "") + event["delta"]
        elif kind == "completed":
            if item not in rest:
                raise BenchError("a turn was completed twice, or before it was committed")
            turns.append(Turn(early.pop(item, ""), rest.pop(item)))
            if "".join(turns[-1]) != event["transcript"]:
                raise BenchError("a turn's deltas do not add up to its transcript")


Order = Post | Call
