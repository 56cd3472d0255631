"""The time of each stage, beside the least in which these cores could do its work."""

import json
from dataclasses import replace
from pathlib import Path

from bench.compare import SAMPLE_RATE, BenchError, model_files, sound
from bench.compare.engines import Troupe
from bench.compare.least_work import ParakeetWork, Rates, Turns, WhisperWork
from bench.compare.manifest import Recording
from bench.compare.process import run_measured
from bench.compare.report import Row
from bench.compare.settings import Setup


def stages(setup: Setup) -> list[Row]:
    """For all the recordings in one call. The round with the median time is shown."""
    if len({recording.language for recording in setup.recordings}) > 1:
        raise BenchError("the stages are timed in one language; choose with --language")
    troupe = setup.troupe
    rates: Rates = json.loads(run_measured([str(troupe.binary.with_name("hardware_bench"))]).stdout)
    lengths = [len(sound.decode(each.path)) / 2 / SAMPLE_RATE for each in setup.recordings]
    family = ParakeetWork if model_files.is_parakeet(troupe.model) else WhisperWork
    work = family(model_files.read_config(troupe.model), lengths, rates)
    rounds = [_traced(troupe, setup.recordings, setup.scratch) for _ in range(setup.rounds)]
    seconds, turns = sorted(rounds, key=lambda each: each[0])[len(rounds) // 2]

    least = work.least(turns)
    # A stage that the model needs no products for, such as Parakeet's word times, has no least.
    names = [*least, *sorted(turns.keys() - least.keys())]
    taken = {name: turns[name].seconds for name in names} | {"all": seconds}
    least["all"] = sum(least.values())
    rows: list[Row] = [
        {
            "Stage": name,
            "Turns": turns[name].count if name in turns else None,
            "Seconds": taken[name],
            "Least": least.get(name),
            "Ratio": taken[name] / least[name] if name in least else None,
        }
        for name in taken
    ]
    return rows + [{"Stage": name, "10^9 a second": rate / 1e9} for name, rate in rates.items()]


def _traced(
    troupe: Troupe, recordings: list[Recording], scratch: Path
) -> tuple[float, dict[str, Turns]]:
    trace = scratch / "turns.json"
    run = replace(troupe, flags=[*troupe.flags, "--trace", str(trace)]).transcribe(recordings)
    events = [each for each in json.loads(trace.read_text())["traceEvents"] if each["ph"] == "X"]
    turns = {}
    for name in {event["name"] for event in events}:
        own = [event for event in events if event["name"] == name]
        members = sum(event["args"]["members"] for event in own)
        turns[name] = Turns(len(own), members, sum(event["dur"] for event in own) / 1e6)
    return run.work_seconds, turns
