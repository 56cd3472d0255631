"""Callers that speak in real time, with turns that the server finds."""

import asyncio
import base64
import json
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import numpy as np
from websockets.asyncio.client import ClientConnection, connect

from bench.compare import SAMPLE_RATE, BenchError, sound
from bench.compare.manifest import Recording
from bench.compare.process import processor_seconds, run_measured
from bench.compare.report import Row
from bench.compare.scoring import error_percent
from bench.compare.servers import Server, troupe_server
from bench.compare.settings import Setup
from fixtures import random_lockstep

SECOND = 2 * SAMPLE_RATE  # In bytes.
MESSAGE_SECONDS = 0.05  # As LiveKit sends it.
PAUSE = bytes(SECOND)
SILENT_CALLERS = 100
SILENT_SECONDS = 10
LEVEL_HOURS = 2


@dataclass
class Heard:
    texts: dict[Recording, str] = field(default_factory=dict)
    first_text: list[float] = field(default_factory=list)
    last_text: list[float] = field(default_factory=list)


def live(setup: Setup) -> list[Row]:
    """Callers share the recordings out, and speak them in real time with a pause after each."""
    talk = setup.recordings
    sounds = {each: sound.decode(each.path) for each in talk}
    as_files = error_percent(talk, setup.troupe.transcribe(talk).texts)
    rows: list[Row] = []
    with troupe_server(setup.troupe) as server:

        async def call(own: list[Recording], delay: float, heard: Heard) -> None:
            await asyncio.sleep(delay)
            async with open_line(server, _language(setup, own[0])) as line:
                for recording in own:
                    await _say(line, recording, sounds[recording], heard)

        async def all_calls(count: int, heard: Heard) -> None:
            # Each says at least three, so that all of them are talking for most of the time.
            queue = [talk[n % len(talk)] for n in range(max(len(talk), 3 * count))]
            await asyncio.gather(
                *(call(queue[n::count], 5 * n / count, heard) for n in range(count))
            )

        asyncio.run(call(talk[:1], 0, Heard()))  # It waits for the models to load.
        for count in setup.client_counts:
            asyncio.run(all_calls(count, heard := Heard()))
            rows.append(
                {
                    "Callers": count,
                    "First text, median (s)": median(heard.first_text),
                    "Turn's end to its text, median (ms)": round(1000 * median(heard.last_text)),
                    "95th percentile": round(1000 * quantiles(heard.last_text, n=20)[-1]),
                    "Word errors (%)": error_percent(talk, [heard.texts[each] for each in talk]),
                    "As files": as_files,
                }
            )
    return rows


async def _say(line: ClientConnection, recording: Recording, samples: bytes, heard: Heard) -> None:
    began = time.monotonic()
    sending = asyncio.create_task(send_in_real_time(line, samples + PAUSE))
    stops: dict[str, float] = {}
    deltas, texts, open_turns = [], [], 0
    while not sending.done() or open_turns:
        kind, event = await next_event(line)
        now = time.monotonic()
        open_turns += (kind == "speech_started") - (kind == "completed")
        if kind == "speech_stopped":
            stops[event["item_id"]] = now
        elif kind == "delta":
            deltas.append(now)
        elif kind == "completed":
            texts.append(event["transcript"])
            heard.last_text.append(now - stops[event["item_id"]])
    heard.texts[recording] = " ".join(texts)
    heard.first_text += [first - began - _start_of_speech(samples) for first in deltas[:1]]


def first_text(setup: Setup) -> list[Row]:
    """A lone caller hangs up at the first text of each recording, which keeps the run short."""
    with troupe_server(setup.troupe) as server:

        async def wait_for(recording: Recording) -> float:
            samples = sound.decode(recording.path)
            async with open_line(server, _language(setup, recording)) as line:
                await _append(line, PAUSE)
                spoken_at = time.monotonic() + _start_of_speech(samples)
                sending = asyncio.create_task(send_in_real_time(line, samples + 5 * PAUSE))
                while not sending.done():
                    if (await next_event(line))[0] == "delta":
                        sending.cancel()
                        return time.monotonic() - spoken_at
            return math.inf

        asyncio.run(wait_for(setup.recordings[0]))  # The models load meanwhile.
        waits = sorted(asyncio.run(wait_for(each)) for each in setup.recordings)
    return [
        {
            "First text, median (s)": median(waits),
            "90th percentile": waits[len(waits) * 9 // 10],
            "No text": waits.count(math.inf),
        }
    ]


async def next_event(line: ClientConnection) -> tuple[str, dict[str, Any]]:
    """The last word of its type, and the event. Both are empty if none comes soon."""
    try:
        event = json.loads(await asyncio.wait_for(line.recv(), MESSAGE_SECONDS))
    except TimeoutError:
        return "", {}
    if event["type"] == "error":
        raise BenchError(event["error"]["message"])
    return event["type"].rpartition(".")[2], event


def _language(setup: Setup, recording: Recording) -> dict[str, str]:
    return {} if setup.troupe.detect_language else {"language": recording.language}


def _start_of_speech(samples: bytes) -> float:
    """The first 10 ms that are within 18 dB of the loudest."""
    values = np.frombuffer(samples, "<i2").astype(float)
    levels = values[: len(values) // 160 * 160].reshape(-1, 160).std(axis=1)
    return float(np.argmax(levels > levels.max() / 8) / 100)


def silent_callers(setup: Setup) -> list[Row]:
    hiss = np.random.default_rng(1).normal(0, 10, SILENT_SECONDS * SAMPLE_RATE).astype("<i2")
    with troupe_server(setup.troupe) as server:

        async def call(number: int) -> None:
            await asyncio.sleep(number / SILENT_CALLERS)
            async with open_line(server, {}) as line:
                await send_in_real_time(line, 2 * hiss.tobytes())

        async def measure() -> float:
            calls = asyncio.gather(*map(call, range(SILENT_CALLERS)))
            await asyncio.sleep(SILENT_SECONDS - 2)
            before, began = processor_seconds(server.pid), time.monotonic()
            await asyncio.sleep(SILENT_SECONDS)
            used = (processor_seconds(server.pid) - before) / (time.monotonic() - began)
            await calls
            return used

        return [{"Callers": SILENT_CALLERS, "Of one core (%)": 100 * asyncio.run(measure())}]


@asynccontextmanager
async def open_line(
    server: Server, transcription: dict[str, str], headers: dict[str, str] | None = None
) -> AsyncIterator[ClientConnection]:
    url = f"{server.url.replace('http', 'ws')}/v1/realtime"
    async with connect(url, additional_headers=headers, proxy=None) as line:
        settings = {"format": {"rate": SAMPLE_RATE}, "transcription": transcription}
        await line.send(
            json.dumps({"type": "session.update", "session": {"audio": {"input": settings}}})
        )
        yield line


async def send_in_real_time(line: ClientConnection, samples: bytes) -> None:
    """Each message goes when its last sample has been spoken."""
    began, size = time.monotonic(), round(MESSAGE_SECONDS * SECOND)
    for start in range(0, len(samples), size):
        await asyncio.sleep(began + (start + size) / SECOND - time.monotonic())
        await _append(line, samples[start : start + size])


async def _append(line: ClientConnection, samples: bytes) -> None:
    audio = base64.b64encode(samples).decode()
    await line.send(json.dumps({"type": "input_audio_buffer.append", "audio": audio}))


def live_memory(setup: Setup) -> list[Row]:
    """One stream, fed as fast as it is taken."""
    short = sound.join(setup.recordings, setup.scratch / "joined.wav").path
    long = setup.scratch / "long.wav"
    sound.repeat(short, math.ceil(LEVEL_HOURS * 3600 / sound.seconds(short)), long)
    rows: list[Row] = []
    voxtral = random_lockstep.write(setup.scratch / "small-voxtral", "voxtral")
    for model in setup.troupe.model, str(voxtral):
        command = [str(setup.troupe.binary), "transcribe", "--live", "--model", model]
        # Turns that only a commit ends make a lock-step model's stream as long as the sound.
        command += ["--one-turn"] if model == str(voxtral) else []
        peaks = [run_measured([*command, str(file)]).peak_megabytes for file in (short, long)]
        rows.append(
            {
                "Model": Path(model).name,
                f"Peak MB, {sound.seconds(short) / 60:.0f} minutes": round(peaks[0]),
                f"{sound.seconds(long) / 60:.0f} minutes": round(peaks[1]),
                "Growth (%)": 100 * (peaks[1] / peaks[0] - 1),
            }
        )
    return rows
