"""The Python package, beside the command line."""

from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

from bench.compare.engines import Run
from bench.compare.process import run_worker
from bench.compare.report import Row
from bench.compare.settings import Setup
from fixtures import recordings
from fixtures.wheels import install_own_wheel

CALLERS = 16
CALLS = 10_000


def throughput(setup: Setup) -> list[Row]:
    chosen = sorted(setup.recordings, key=lambda recording: recording.language)
    inputs = [(str(r.path), None if setup.troupe.detect_language else r.language) for r in chosen]
    runs: dict[str, list[Run]] = {"command line": [], "threads": [], "tasks": []}
    for _ in range(setup.rounds):
        runs["command line"].append(setup.troupe.transcribe(chosen))
        for way in "threads", "tasks":
            answer, peak = _in_python(setup, way=way, inputs=inputs, callers=CALLERS)
            runs[way].append(Run(**answer, peak_megabytes=peak))
    speeds = {way: median(run.speed for run in runs[way]) for way in runs}
    texts = runs["command line"][0].texts
    return [
        {
            "Way": way if way == "command line" else f"{CALLERS} {way}",
            "Speed": speeds[way],
            "Ratio": speeds[way] / speeds["command line"],
            "Texts that differ": sum(
                a != b for run in runs[way] for a, b in zip(texts, run.texts, strict=True)
            ),
            "Peak memory (MB)": round(max(run.peak_megabytes for run in runs[way])),
        }
        for way in runs
    ]


def memory(setup: Setup) -> list[Row]:
    digit = str(recordings.prompt("digits/7").path)
    sizes, _ = _in_python(setup, way="mixed calls", path=digit, calls=CALLS, callers=CALLERS)
    return [{"Calls": calls, "Resident memory (MB)": round(size / 1e6)} for calls, size in sizes]


def _in_python(setup: Setup, **job: object) -> tuple[Any, float]:
    paths = f"PYTHONPATH={_installed(setup.scratch)}:{Path(__file__).parents[2]}"
    return run_worker("python_caller", {"model": setup.troupe.model} | job, paths)


@cache
def _installed(scratch: Path) -> Path:
    install_own_wheel(scratch / "package")
    return scratch / "package"
