"""The measurements. Each gives the rows of one table, or several tables by name."""

import math
import sys
from collections.abc import Callable
from dataclasses import replace
from statistics import median

from bench.compare import (
    BenchError,
    accuracy,
    alignment,
    diarization,
    drills,
    engines,
    keywords,
    latency,
    live,
    live_turns,
    pocket,
    python_package,
    scaling,
    sound,
    speaking,
    subtitles,
    word_times,
)
from bench.compare.engines import PeerWay, Run
from bench.compare.manifest import Recording
from bench.compare.report import Row
from bench.compare.scoring import error_percent
from bench.compare.serving import serving
from bench.compare.settings import Setup
from bench.compare.shares import shares
from bench.compare.sizing import sizing
from bench.compare.stages import stages


def clips(setup: Setup) -> list[Row]:
    by_language = sorted(setup.recordings, key=lambda recording: recording.language)
    return _race(setup, by_language, "side by side")


def joined(setup: Setup) -> list[Row]:
    return _race(setup, [sound.join(setup.recordings, setup.scratch / "joined.wav")], "batched")


def memory(setup: Setup) -> list[Row]:
    short = sound.join(setup.recordings, setup.scratch / "joined.wav")
    period = sound.seconds(short.path)
    repeats = max(2, math.ceil(setup.long_hours * 3600 / period))
    long = replace(short, path=setup.scratch / "long.wav")
    sound.repeat(short.path, repeats, long.path)

    short_run = setup.troupe.transcribe([short], words=True)
    long_run = setup.troupe.transcribe([long], words=True)
    drifts = word_times.shifts(
        word_times.excerpt(long_run.words[0], 0, period),
        word_times.excerpt(long_run.words[0], (repeats - 1) * period, period),
    )
    if not drifts:
        raise BenchError("the first and the last repeat have no word in common")
    rows: list[Row] = [
        {
            "Input": name,
            "Minutes": run.audio_seconds / 60,
            "Speed": run.speed,
            "Peak memory (MB)": round(run.peak_megabytes),
            "Growth (%)": 100 * (run.peak_megabytes / short_run.peak_megabytes - 1),
        }
        for name, run in (("joined", short_run), (f"repeated {repeats} times", long_run))
    ]
    rows[1]["Median drift (ms)"] = round(median(drift.end_ms for drift in drifts))
    rows[1]["Words within 200 ms (%)"] = word_times.percent_within_tolerance(drifts)
    return rows


def word_agreement(setup: Setup) -> list[Row]:
    # Fitting the times to the sound would move them away from the model's own.
    troupe = replace(setup.troupe, flags=[*setup.troupe.flags, "--no-guards"])
    ours = troupe.transcribe(setup.recordings, words=True).words
    theirs = engines.transformers_words(troupe.model, setup.recordings, troupe.detect_language)
    found = [shift for pair in zip(theirs, ours, strict=True) for shift in word_times.shifts(*pair)]
    return [
        {
            "Transformers' words": sum(map(len, theirs)),
            "Also in Troupe's text": len(found),
            "Within 200 ms (%)": word_times.percent_within_tolerance(found),
        }
    ]


def _race(setup: Setup, recordings: list[Recording], way: PeerWay) -> list[Row]:
    """The sides take turns, so that a change in the machine's load falls on both."""
    sides: dict[str, Callable[[], Run]] = {"Troupe": lambda: setup.troupe.transcribe(recordings)}
    if setup.with_peer:
        peer = engines.peer_for(setup.troupe.model)
        sides[peer.name] = lambda: peer.transcribe(recordings, setup.troupe.detect_language, way)
    runs: dict[str, list[Run]] = {name: [] for name in sides}
    for number in range(1, setup.rounds + 1):
        for name, transcribe in sides.items():
            runs[name].append(transcribe())
            print(f"round {number}: {name}, speed {runs[name][-1].speed:.1f}", file=sys.stderr)
    speeds = {name: median(run.speed for run in runs[name]) for name in sides}
    baseline = speeds[peer.name] if setup.with_peer else None
    return [
        {
            "Program": name,
            "Speed": speeds[name],
            "Ratio": speeds[name] / baseline if baseline else None,
            "Word errors (%)": median(error_percent(recordings, run.texts) for run in runs[name]),
            "Peak memory (MB)": round(max(run.peak_megabytes for run in runs[name])),
        }
        for name in sides
    ]


WORKLOADS: dict[str, Callable[[Setup], list[Row] | dict[str, list[Row]]]] = {
    "accuracy": accuracy.accuracy,
    "language-changes": accuracy.language_changes,
    "keywords": keywords.keywords,
    "unspoken-keywords": keywords.unspoken_keywords,
    "clips": clips,
    "joined": joined,
    "one-at-a-time": latency.one_at_a_time,
    "commands": latency.commands,
    "start": latency.start,
    "stages": stages,
    "memory": memory,
    "word-times": word_agreement,
    "cues": subtitles.cues,
    "doubts": subtitles.doubts,
    "word-edges": alignment.word_edges,
    "script-edits": alignment.script_edits,
    "script-length": alignment.script_length,
    "diarization": diarization.diarization,
    "diarization-counts": diarization.speaker_counts,
    "diarization-call-counts": lambda setup: diarization.speaker_counts(setup, as_calls=True),
    "diarization-time": diarization.diarization_time,
    "diarization-length": diarization.diarization_length,
    "python": python_package.throughput,
    "python-memory": python_package.memory,
    "sizing": sizing,
    "serving": serving,
    "shares": shares,
    "live": live.live,
    "turns": live_turns.turns,
    "first-text": live.first_text,
    "silent-callers": live.silent_callers,
    "live-memory": live.live_memory,
    "speaking": speaking.speaking,
    "pocket": pocket.pocket,
    "listeners": speaking.listeners,
    "lone-listener": speaking.lone_listener,
    "speaking-memory": speaking.speaking_memory,
    "nodes": scaling.nodes,
    "waiting-nodes": scaling.waiting_nodes,
    "routing": scaling.routing,
    "kills": drills.kills,
    "partition": drills.partition,
}
