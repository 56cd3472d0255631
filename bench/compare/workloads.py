"""The measurements. Each gives the rows of one table, or several tables by name."""

import math
from collections.abc import Callable
from dataclasses import replace
from statistics import median

from bench.compare import (
    BenchError,
    accuracy,
    alignment,
    diarization,
    drills,
    keywords,
    latency,
    live,
    live_turns,
    padding,
    peers,
    pocket,
    python_package,
    races,
    scaling,
    sound,
    speaking,
    subtitles,
    word_times,
)
from bench.compare.report import Row
from bench.compare.serving import serving
from bench.compare.settings import Setup
from bench.compare.shares import shares
from bench.compare.sizing import sizing
from bench.compare.soak import soak
from bench.compare.stages import stages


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
    theirs = peers.transformers_words(troupe.model, setup.recordings, troupe.detect_language)
    found = [shift for pair in zip(theirs, ours, strict=True) for shift in word_times.shifts(*pair)]
    return [
        {
            "Transformers' words": sum(map(len, theirs)),
            "Also in Troupe's text": len(found),
            "Within 200 ms (%)": word_times.percent_within_tolerance(found),
        }
    ]


WORKLOADS: dict[str, Callable[[Setup], list[Row] | dict[str, list[Row]]]] = {
    "accuracy": accuracy.accuracy,
    "language-changes": accuracy.language_changes,
    "keywords": keywords.keywords,
    "unspoken-keywords": keywords.unspoken_keywords,
    "clips": races.clips,
    "joined": races.joined,
    "chart": races.chart,
    "padding": padding.padding,
    "joined-padding": padding.joined_padding,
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
    "soak": soak,
}
