"""Pocket TTS beside its makers' package, on random weights of the English model's sizes."""

import math
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from statistics import median

import yaml

from bench.compare import BenchError
from bench.compare.engines import CORES
from bench.compare.process import run_worker
from bench.compare.report import Row
from bench.compare.servers import Phase
from bench.compare.settings import Setup
from bench.compare.speaking import speak_under_load
from fixtures import random_pocket

CALLERS = 8
WORDS = 20
FRAMES = 75
# Neither side looks for the end of a text before this frame.
FIRST_END = 6


@dataclass(frozen=True)
class Round:
    speed: float
    first_sound_ms: float
    seconds: float


Side = tuple[str, int]


def pocket(setup: Setup) -> list[Row]:
    """Every text has 20 words and takes 75 frames. Ratios are to the peer's best for so many
    callers. It has no batches, so eight callers queue for a process on each core."""
    words = re.findall(r"[a-z]+", " ".join(each.text for each in setup.recordings).lower())
    starts = range(0, len(words) - WORDS + 1, WORDS)
    texts = [" ".join(words[start : start + WORDS]).capitalize() + "." for start in starts]
    if not texts:
        raise BenchError(f"the manifest's texts must have at least {WORDS} words")
    texts = (texts * 2 * CALLERS)[: 2 * CALLERS]
    setup = replace(setup, voice=_random_model(setup, " ".join(texts)))

    sides: dict[Side, Callable[[], Round]] = {}
    for callers, own in (1, texts[:4]), (CALLERS, texts):
        sides["Troupe", callers] = partial(_ours, setup, own, callers)
        for quantize, threads in _peer_set_ups(callers) if setup.with_peer else []:
            name = f"pocket-tts, {'int8' if quantize else 'float32'}, threads: {threads}"
            sides[name, callers] = partial(_peer, setup, own, callers, quantize, threads)
    rounds: dict[Side, list[Round]] = {side: [] for side in sides}
    for number in range(setup.rounds):
        for side, run in sides.items():
            rounds[side].append(run())
            print(f"round {number + 1}: {side}, {rounds[side][-1]}", file=sys.stderr)
            ours = rounds["Troupe", side[1]][0]
            if not math.isclose(rounds[side][-1].seconds, ours.seconds, abs_tol=0.04):
                raise BenchError("the two sides did not make the same count of frames")
    return [_row(side, rounds) for side in sides]


def _peer_set_ups(callers: int) -> list[tuple[bool, int]]:
    """Whether its backbone is in int8, and torch's threads. Mimi has a thread of its own."""
    return [(True, 1), (True, CORES), (False, 1)] if callers == 1 else [(True, 1)]


def _random_model(setup: Setup, text: str) -> str:
    english = distribution("pocket-tts").locate_file("pocket_tts/config/english.yaml")
    config = yaml.safe_load(Path(str(english)).read_bytes())
    ending = {"default_eos_threshold": -1000}
    ending["model_recommended_frames_after_eos"] = FRAMES - FIRST_END
    words = re.findall(r"\w+", text)
    return str(random_pocket.write(setup.scratch / "pocket", config | ending, words))


def _row(side: Side, rounds: dict[Side, list[Round]]) -> Row:
    speeds = {each: median(one.speed for one in own) for each, own in rounds.items()}
    waits = {each: median(one.first_sound_ms for one in own) for each, own in rounds.items()}
    peers = [each for each in rounds if each[0] != "Troupe" and each[1] == side[1]]
    alone = side[1] == 1
    return {
        "Program": side[0],
        "Callers": side[1],
        "Speed": speeds[side],
        "Ratio": speeds[side] / max(speeds[peer] for peer in peers) if peers else None,
        "First sound (ms)": round(waits[side]) if alone else None,
        "Its ratio": waits[side] / min(waits[peer] for peer in peers) if peers and alone else None,
    }


def _ours(setup: Setup, texts: list[str], callers: int) -> Round:
    warm_up: Phase = {"clients": callers, "requests": callers, "warm_up": True}
    phase: Phase = {"clients": callers, "requests": len(texts)}
    report, _ = speak_under_load(setup, None, [{"texts": texts}], warm_up, phase)
    wait = report["first_text_ms"]["p50"]
    return Round(report["audio_seconds_per_second"], wait, report["audio_seconds"])


def _peer(setup: Setup, texts: list[str], callers: int, quantize: bool, threads: int) -> Round:
    job = {"config": setup.voice, "texts": texts, "quantize": quantize, "threads": threads}
    answer, _ = run_worker("pocket_peer", job | {"processes": min(callers, CORES)})
    return Round(answer["speed"], 1000 * median(answer["waits"]), answer["seconds"])
