"""What keywords gain where they are spoken, and what they cost where they are not."""

import random
from collections import Counter
from dataclasses import dataclass, replace
from statistics import median

import jiwer

from bench.compare import BenchError
from bench.compare.engines import Run, Troupe
from bench.compare.manifest import Recording, read_table
from bench.compare.report import Row
from bench.compare.scoring import error_percent, scored_units
from bench.compare.settings import Setup

UNSPOKEN_TERMS = 1000


@dataclass(frozen=True)
class KeywordList:
    rare_words: list[str]  # Those of its recording.
    terms: list[str]  # The same among others.


def keywords(setup: Setup) -> list[Row]:
    """Each recording that has a list: without it, with it as keywords, and with it as a prompt."""
    lists = _read_lists(setup)
    recordings = [recording for recording in setup.recordings if recording.name in lists]
    if not recordings:
        raise BenchError("no chosen recording is in the keyword lists")
    counts: dict[str, Counter[str]] = {
        "none": Counter(),
        "keywords": Counter(),
        "prompt": Counter(),
    }
    for recording in recordings:
        own = lists[recording.name]
        ways = {
            "none": setup.troupe,
            "keywords": _with_keywords(setup, own.terms),
            "prompt": _with_flags(setup, "--prompt", ", ".join(own.terms)),
        }
        for way, troupe in ways.items():
            counts[way] += count_by_kind(recording, troupe.transcribe([recording]).texts[0], own)
    return [{"List": way} | {kind: count[kind] for kind in KINDS} for way, count in counts.items()]


def unspoken_keywords(setup: Setup) -> list[Row]:
    """All recordings in one call, with terms from the lists that none of their texts has."""
    recordings = sorted(setup.recordings, key=lambda recording: recording.language)
    spoken = {word for each in recordings for word in scored_units(each.text, each.language)}
    listed = {term for own in _read_lists(setup).values() for term in own.terms}
    unspoken = sorted(term for term in listed if not spoken.issuperset(scored_units(term, "en")))
    if len(unspoken) < UNSPOKEN_TERMS:
        raise BenchError(f"the lists have only {len(unspoken)} terms that are not spoken")
    terms = random.Random(0).sample(unspoken, UNSPOKEN_TERMS)
    sides = {0: setup.troupe, len(terms): _with_keywords(setup, terms)}
    runs: dict[int, list[Run]] = {size: [] for size in sides}
    for _ in range(setup.rounds):
        for size, troupe in sides.items():
            runs[size].append(troupe.transcribe(recordings))

    def written(run: Run) -> str:
        words = (word.strip('.,;:?!"') for word in " ".join(run.texts).lower().split())
        return " ".join(word for word in words if word in terms) or "none"

    return [
        {
            "Terms": size,
            "Speed": median(run.speed for run in own),
            "Word errors (%)": error_percent(recordings, own[0].texts),
            "Of those terms in the text": written(own[0]),
        }
        for size, own in runs.items()
    ]


KINDS = "Rare words", "Errors in them", "Other words", "Errors in those", "Unspoken terms written"


def count_by_kind(recording: Recording, heard: str, own: KeywordList) -> Counter[str]:
    """An added word counts with the rare words if it is in the list, and else with the others."""
    wanted, got, rare, terms = (
        scored_units(text, recording.language)
        for text in (recording.text, heard, " ".join(own.rare_words), " ".join(own.terms))
    )
    rare_words, rare_errors, other_words, other_errors, unspoken = KINDS
    counts = Counter(rare_words if word in rare else other_words for word in wanted)
    for edit in jiwer.process_words(" ".join(wanted), " ".join(got)).alignments[0]:
        if edit.type == "insert":
            added = got[edit.hyp_start_idx : edit.hyp_end_idx]
            counts.update(rare_errors if word in terms else other_errors for word in added)
        elif edit.type != "equal":
            lost = wanted[edit.ref_start_idx : edit.ref_end_idx]
            counts.update(rare_errors if word in rare else other_errors for word in lost)
    counts[unspoken] = sum(word in terms and word not in wanted for word in got)
    return counts


def _read_lists(setup: Setup) -> dict[str, KeywordList]:
    if setup.keyword_lists is None:
        raise BenchError("this workload needs --keyword-lists")
    rows = read_table(setup.keyword_lists, ("file", "rare_words", "biasing_list"))
    return {name: KeywordList(rare.split(), terms.split()) for _, (name, rare, terms) in rows}


def _with_flags(setup: Setup, *flags: str) -> Troupe:
    return replace(setup.troupe, flags=[*setup.troupe.flags, *flags])


def _with_keywords(setup: Setup, terms: list[str]) -> Troupe:
    file = setup.scratch / "keywords.txt"
    file.write_text("\n".join(terms), encoding="utf-8")
    return _with_flags(setup, "--keywords", str(file))
