"""How much repair a subtitler is left with, and how well doubtful words point to it."""

import json
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import jiwer

from bench.compare import BenchError
from bench.compare.cues import (
    SEGMENTERS,
    Cue,
    broken_words,
    columns,
    lone_last_words,
    read_srt,
    segmenter_for,
)
from bench.compare.manifest import Recording
from bench.compare.report import Row
from bench.compare.scoring import WRITTEN_WITHOUT_SPACES, scored_units
from bench.compare.settings import Setup

FLASH_SECONDS = 0.8
FAST_COLUMNS_A_SECOND = 20
NARROW_LINES = ["--line-width", "20"]  # Short clips have few breaks otherwise.
PROBABILITIES = 0.5, 0.75, 0.9


def cues(setup: Setup) -> list[Row]:
    groups: dict[str, list[Recording]] = defaultdict(list)
    for recording in setup.recordings:
        if recording.language in SEGMENTERS:
            groups[recording.language].append(recording)
        elif recording.language not in WRITTEN_WITHOUT_SPACES:
            groups[recording.corpus].append(recording)
    rows = []
    for name, recordings in groups.items():
        rows.append(_row(name, recordings, setup, []))
        if name in SEGMENTERS:
            rows.append(_row(f"{name}, {' '.join(NARROW_LINES)}", recordings, setup, NARROW_LINES))
    return rows


def doubts(setup: Setup) -> list[Row]:
    """Words that the model left out cannot be marked, and are not counted."""
    recordings = [
        r for r in setup.recordings if r.text and r.language not in WRITTEN_WITHOUT_SPACES
    ]
    judged = []
    for recording, (result, _) in zip(recordings, _heard(recordings, setup, []), strict=True):
        judged += _judged_words(recording, result["words"])
    errors = sum(is_wrong for _, is_wrong in judged)
    if errors == 0:
        raise BenchError("no word of the chosen recordings was wrong")
    rows: list[Row] = []
    for limit in PROBABILITIES:
        marked = [is_wrong for probability, is_wrong in judged if probability < limit]
        rows.append(
            {
                "Probability below": limit,
                "Words marked (%)": 100 * len(marked) / len(judged),
                "Marked words that are wrong (%)": 100 * sum(marked) / max(1, len(marked)),
                "Wrong words that are marked (%)": 100 * sum(marked) / errors,
            }
        )
    return rows


def _judged_words(recording: Recording, words: list[dict[str, Any]]) -> list[tuple[float, bool]]:
    """Each word's probability, and whether it is wrong. Both texts are normalised word by word."""
    language = recording.language
    said = [unit for word in recording.text.split() for unit in scored_units(word, language)]
    heard = [
        (u, word["probability"]) for word in words for u in scored_units(word["word"], language)
    ]
    if not said or not heard:
        return []
    [edits] = jiwer.process_words(" ".join(said), " ".join(unit for unit, _ in heard)).alignments
    return [
        (probability, edit.type != "equal")
        for edit in edits
        for _, probability in heard[edit.hyp_start_idx : edit.hyp_end_idx]
    ]


def _heard(
    recordings: list[Recording], setup: Setup, flags: list[str]
) -> list[tuple[dict[str, Any], list[Cue]]]:
    """The JSON and the cues of each. They are given numbers, since their names may clash."""
    folder = Path(tempfile.mkdtemp(dir=setup.scratch))
    links = [folder / f"{n}{recording.path.suffix}" for n, recording in enumerate(recordings)]
    for link, recording in zip(links, recordings, strict=True):
        link.symlink_to(recording.path)
    setup.troupe.results(links, "--words", "-f", "srt", "--output-dir", str(folder), *flags)
    return [
        (
            json.loads(link.with_suffix(".json").read_text()),
            read_srt(link.with_suffix(".srt").read_text()),
        )
        for link in links
    ]


def _row(name: str, recordings: list[Recording], setup: Setup, flags: list[str]) -> Row:
    every: list[Cue] = []
    broken: list[str] = []
    breaks = lone = 0
    for recording, (result, own) in zip(recordings, _heard(recordings, setup, flags), strict=True):
        split = segmenter_for(recording.language)
        every += own
        broken += broken_words(own, split(" ".join(result["text"].split())))
        breaks += max(0, sum(len(cue.spoken_lines) for cue in own) - 1)
        lone += lone_last_words(own, split)
    if not every:
        raise BenchError(f"{name} gave no subtitles")
    flashes = sum(cue.seconds < FLASH_SECONDS for cue in every)
    fast = sum(cue.columns_a_second > FAST_COLUMNS_A_SECOND for cue in every)
    return {
        "Recordings": name,
        "Cues": len(every),
        f"Under {FLASH_SECONDS} s (%)": 100 * flashes / len(every),
        f"Over {FAST_COLUMNS_A_SECOND} columns a second (%)": 100 * fast / len(every),
        "Widest line": max(columns(line) for cue in every for line in cue.lines),
        "Lone last words": lone,
        "Breaks": breaks,
        "Inside a word": len(broken),
        "Such as": ", ".join(broken[:5]) or None,
    }
