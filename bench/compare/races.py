"""Speed and word errors beside the peers, with all the work there at the start."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import median
from typing import NamedTuple

from bench.compare import chart_plot, peers, report, sound
from bench.compare.engines import Run
from bench.compare.manifest import Recording
from bench.compare.peers import PeerWay
from bench.compare.report import Row
from bench.compare.scoring import error_percent
from bench.compare.settings import Setup

DEFAULT_MODEL = "auto"
CHARTED = {
    DEFAULT_MODEL: "the default",
    "parakeet": "Parakeet",
    "openai/whisper-base": "whisper-base",
    "openai/whisper-small": "whisper-small",
}


class Result(NamedTuple):
    speed: float
    error_percent: float
    peak_megabytes: float
    audio_seconds: float


def clips(setup: Setup) -> list[Row]:
    return _rows(_race_on_clips(setup))


def joined(setup: Setup) -> list[Row]:
    whole = sound.join(setup.recordings, setup.scratch / "joined.wav")
    return _rows(_race(setup, [whole], "batched"))


def chart(setup: Setup) -> list[Row]:
    """`clips` for several models. The default is never told the language, as it runs with no flags;
    its peers are Parakeet's."""
    rows: list[Row] = []
    points = []
    for model, name in CHARTED.items():
        own = replace(setup, troupe=replace(setup.troupe, model=model))
        if model == DEFAULT_MODEL:
            own = replace(own, troupe=replace(own.troupe, detect_language=True), peers=[])
            replace(own.troupe, model="small").warm_up(setup.recordings)
        own.troupe.warm_up(setup.recordings)
        results = _race_on_clips(own)
        rows += [{"Model": name} | row for row in _rows(results)]
        points += [chart_plot.Point(program, name, *results[program][:2]) for program in results]
    if setup.plot:
        minutes = results["Troupe"].audio_seconds / 60
        work = f"{len(setup.recordings)} recordings, {minutes:.0f} minutes"
        note = f"{work}; {report.processor()}. A dashed line joins Troupe to its fastest peer."
        setup.plot.write_text(chart_plot.plot(points, note))
    return rows


def _race_on_clips(setup: Setup) -> dict[str, Result]:
    by_language = sorted(setup.recordings, key=lambda recording: recording.language)
    return _race(setup, by_language, "side by side")


def _race(setup: Setup, recordings: list[Recording], way: PeerWay) -> dict[str, Result]:
    """The sides take turns, so that a change in the machine's load falls on all."""
    troupe = setup.troupe
    sides: dict[str, Callable[[], Run]] = {"Troupe": partial(troupe.transcribe, recordings)}
    for peer in peers.ready_for(troupe.model, setup.peers):
        job = troupe.model, recordings, troupe.detect_language, way
        sides[peer.name] = partial(peer.transcribe, *job)
    runs: dict[str, list[Run]] = {name: [] for name in sides}
    for number in range(1, setup.rounds + 1):
        for name, transcribe in sides.items():
            runs[name].append(transcribe())
            print(f"round {number}: {name}, speed {runs[name][-1].speed:.1f}", file=sys.stderr)
    return {
        name: Result(
            median(run.speed for run in own),
            median(error_percent(recordings, run.texts) for run in own),
            max(run.peak_megabytes for run in own),
            own[0].audio_seconds,
        )
        for name, own in runs.items()
    }


def _rows(results: dict[str, Result]) -> list[Row]:
    ratios = report.against_fastest_peer({name: each.speed for name, each in results.items()})
    return [
        {
            "Program": name,
            "Speed": result.speed,
            **ratios[name],
            "Word errors (%)": result.error_percent,
            "Peak memory (MB)": round(result.peak_megabytes),
        }
        for name, result in results.items()
    ]
