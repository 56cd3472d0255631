"""How long one caller waits."""

import json
import re
import time
from collections.abc import Callable
from functools import partial
from statistics import median

from bench.compare import peers, report, sound
from bench.compare.engines import Run
from bench.compare.manifest import Recording
from bench.compare.process import run_measured
from bench.compare.report import Row
from bench.compare.scoring import error_percent
from bench.compare.servers import Phase, load_command
from bench.compare.settings import Setup
from fixtures import recordings as packaged

COMMANDS = 40
STARTS_IN_A_ROUND = 3

Side = Callable[[], tuple[float, Run]]  # Gives milliseconds, and the texts and memory.


def one_at_a_time(setup: Setup) -> list[Row]:
    return _one_at_a_time(setup, setup.recordings)


def commands(setup: Setup) -> list[Row]:
    return _one_at_a_time(setup, _spoken_commands())


def start(setup: Setup) -> list[Row]:
    """From starting a program to its exit, with one command's text written."""
    command = _spoken_commands()[:1]

    def timed(transcribe: Callable[[], Run]) -> tuple[float, Run]:
        began = time.perf_counter()
        run = transcribe()
        return 1000 * (time.perf_counter() - began), run

    sides: dict[str, Side] = {"Troupe": lambda: timed(lambda: setup.troupe.transcribe(command))}
    sides |= {name: partial(timed, peer) for name, peer in _peers(setup, command).items()}
    return _race(sides, command, STARTS_IN_A_ROUND * setup.rounds)


def _one_at_a_time(setup: Setup, recordings: list[Recording]) -> list[Row]:
    # Company changes no answer, so one run gives the texts of all rounds.
    texts = setup.troupe.transcribe(recordings).texts

    def ours() -> tuple[float, Run]:
        phase: Phase = {"clients": 1, "requests": len(recordings)}
        with load_command(setup.troupe, None, recordings, phase) as command:
            done = run_measured(command)
        run = Run(texts, peak_megabytes=done.peak_megabytes)
        return json.loads(done.stdout)["latency_ms"]["p50"], run

    def theirs(transcribe: Callable[[], Run]) -> tuple[float, Run]:
        run = transcribe()
        return 1000 * median(run.latencies), run

    sides: dict[str, Side] = {"Troupe": ours}
    sides |= {name: partial(theirs, peer) for name, peer in _peers(setup, recordings).items()}
    return _race(sides, recordings, setup.rounds)


def _peers(setup: Setup, recordings: list[Recording]) -> dict[str, Callable[[], Run]]:
    model, detect_language = setup.troupe.model, setup.troupe.detect_language
    return {
        peer.name: partial(peer.transcribe, model, recordings, detect_language, "alone")
        for peer in peers.ready_for(model, setup.peers)
    }


def _race(sides: dict[str, Side], recordings: list[Recording], rounds: int) -> list[Row]:
    results = [{name: side() for name, side in sides.items()} for _ in range(rounds)]
    waits = {name: median(each[name][0] for each in results) for name in sides}
    ratios = report.against_fastest_peer({name: 1 / wait for name, wait in waits.items()})
    return [
        {
            "Program": name,
            "Median (ms)": round(waits[name]),
            **ratios[name],
            "Word errors (%)": error_percent(recordings, results[0][name][1].texts),
            "Peak memory (MB)": round(max(each[name][1].peak_megabytes for each in results)),
        }
        for name in sides
    ]


def _spoken_commands() -> list[Recording]:
    """Telephone prompts of 2 to 8 words and 1.5 to 2.5 seconds, spread evenly over their names."""
    fitting = [
        Recording(name, clip.path, "en", text)
        for name, text in sorted(packaged.prompt_texts("en").items())
        if re.fullmatch(r"[A-Za-z'.,]+( [A-Za-z'.,]+){1,7}", text)
        and (packaged.ASTERISK / "sounds" / packaged.VOICES["en"] / f"{name}.wav").exists()
        and 1.5 <= sound.seconds((clip := packaged.prompt(name)).path) <= 2.5
    ]
    return [fitting[number * len(fitting) // COMMANDS] for number in range(COMMANDS)]
