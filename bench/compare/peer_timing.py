"""Times a peer inside its worker."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

Hear = Callable[[str, str | None], tuple[str, float]]  # Gives the text, and the sound's seconds.


def timed_run(hear: Hear, inputs: list[tuple[str, str | None]], workers: int) -> dict[str, Any]:
    """Takes pairs of a path and a language, and gives the fields of a `Run`."""

    def timed(each: tuple[str, str | None]) -> tuple[str, float, float]:
        began = time.perf_counter()
        return *hear(*each), time.perf_counter() - began

    start = time.perf_counter()
    with ThreadPoolExecutor(workers) as pool:
        texts, durations, latencies = zip(*pool.map(timed, inputs), strict=True)
    elapsed = time.perf_counter() - start
    return {
        "texts": texts,
        "audio_seconds": sum(durations),
        "work_seconds": elapsed,
        "latencies": latencies,
    }
