"""Measures how well two lists of timed words agree."""

from difflib import SequenceMatcher
from typing import Any, NamedTuple

TOLERANCE_MS = 200


class Word(NamedTuple):
    text: str
    start: float
    end: float

    @classmethod
    def from_json(cls, word: dict[str, Any]) -> "Word":
        return cls(word["word"], word["start"], word["end"])


class Shift(NamedTuple):
    """How much later a word is than its counterpart."""

    start_ms: int
    end_ms: int


def shifts(reference: list[Word], other: list[Word]) -> list[Shift]:
    """Pairs the words that both lists have, without regard to case or punctuation."""
    matcher = SequenceMatcher(None, _spellings(reference), _spellings(other), autojunk=False)
    return [
        Shift(round(1000 * (b.start - a.start)), round(1000 * (b.end - a.end)))
        for i, j, size in matcher.get_matching_blocks()
        for a, b in zip(reference[i : i + size], other[j : j + size], strict=True)
    ]


def percent_within_tolerance(found: list[Shift]) -> float:
    """A word counts when both its start and its end are near."""
    near = sum(max(abs(shift.start_ms), abs(shift.end_ms)) <= TOLERANCE_MS for shift in found)
    return 100 * near / max(len(found), 1)


def excerpt(words: list[Word], start: float, seconds: float) -> list[Word]:
    """The words that end in a stretch of time, with times counted from its start."""
    inside = (word for word in words if start < word.end <= start + seconds)
    return [Word(word.text, word.start - start, word.end - start) for word in inside]


def _spellings(words: list[Word]) -> list[str]:
    return ["".join(filter(str.isalnum, word.text.casefold())) for word in words]
