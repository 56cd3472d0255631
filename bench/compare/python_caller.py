"""A program that uses the Python package, for `python_package`."""

import asyncio
import io
import json
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

import troupe

Inputs = list[tuple[str, str | None]]


def threads(runtime: troupe.Runtime, inputs: Inputs, callers: int) -> list[troupe.Transcript]:
    with ThreadPoolExecutor(callers) as pool:
        return list(pool.map(lambda each: runtime.transcribe(each[0], language=each[1]), inputs))


async def tasks(runtime: troupe.Runtime, inputs: Inputs, callers: int) -> list[troupe.Transcript]:
    places = asyncio.Semaphore(callers)

    async def one(path: str, language: str | None) -> troupe.Transcript:
        async with places:
            return await runtime.transcribe_async(path, language=language)

    return await asyncio.gather(*(one(*each) for each in inputs))


def timed(transcribe: Callable[[], list[troupe.Transcript]]) -> dict[str, Any]:
    start = time.perf_counter()
    transcripts = transcribe()
    return {
        "texts": [transcript.text for transcript in transcripts],
        "work_seconds": time.perf_counter() - start,
        "audio_seconds": sum(transcript.duration for transcript in transcripts),
    }


def mixed_calls(runtime: troupe.Runtime, path: str, calls: int, callers: int) -> list[list[int]]:
    """The resident bytes after each tenth of the calls."""
    data = Path(path).read_bytes()
    samples = np.frombuffer(data, "int16", offset=44)

    def refused() -> None:
        with suppress(troupe.InvalidInput):
            runtime.transcribe(b"no sound")

    def live() -> object:
        with runtime.listen(8000, language="en", follows_voice=False) as stream:
            stream.push(samples)
            stream.finish()
            return list(stream)

    kinds: list[Callable[[], object]] = [
        lambda: runtime.transcribe(path, language="en").to_srt(),
        lambda: runtime.transcribe(io.BytesIO(data), language="en").text,
        lambda: runtime.transcribe(samples, sample_rate=8000, language="en").to_json(),
        lambda: asyncio.run(runtime.transcribe_async(data, language="en")),
        lambda: list(runtime.transcribe_stream(path, language="en")),
        lambda: runtime.transcribe_stream(path, language="en"),  # Dropped at once.
        lambda: runtime.speak("Seven."),
        refused,
        live,
    ]

    def call(number: int) -> None:
        kinds[number % len(kinds)]()

    sizes = []
    with ThreadPoolExecutor(callers) as pool:
        for done in range(0, calls, calls // 10):
            list(pool.map(call, range(done, done + calls // 10)))
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            sizes.append([done + calls // 10, pages * os.sysconf("SC_PAGE_SIZE")])
    return sizes


def answer(model: str, way: str, **job: Any) -> object:
    with troupe.Runtime(model) as runtime:
        runtime.load()
        if way == "threads":
            return timed(lambda: threads(runtime, **job))
        if way == "tasks":
            return timed(lambda: asyncio.run(tasks(runtime, **job)))
        return mixed_calls(runtime, **job)


if __name__ == "__main__":
    json.dump(answer(**json.load(sys.stdin)), sys.stdout)
