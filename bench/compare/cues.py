"""Measures of SRT files. Where words end is judged by other programs than the ones Troupe uses."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, pairwise

from bench.compare.process import run_measured

LABEL = re.compile(r"^(Speaker|Channel) \d+: ?")
SENTENCE_END = re.compile(r"[.!?。\uff01\uff1f]\W*$")
SEGMENTERS = {
    "ja": ["mecab", "-Owakati", "-b1000000", "-d/var/lib/mecab/dic/ipadic-utf8"],
    "zh": ["/usr/bin/python3", "-m", "jieba", "--quiet", "--delimiter"],
}


@dataclass(frozen=True)
class Cue:
    seconds: float
    lines: list[str]

    @property
    def spoken_lines(self) -> list[str]:
        return [line for line in (LABEL.sub("", self.lines[0]), *self.lines[1:]) if line]

    @property
    def columns_a_second(self) -> float:
        return sum(map(columns, self.lines)) / self.seconds


def read_srt(text: str) -> list[Cue]:
    cues = []
    for block in filter(None, text.split("\n\n")):
        _, times, *lines = block.split("\n")
        start, end = map(_milliseconds, times.split(" --> "))
        cues.append(Cue((end - start) / 1000, lines))
    return cues


def columns(line: str) -> int:
    shown = (letter for letter in line if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in shown)


def segmenter_for(language: str) -> Callable[[str], list[str]]:
    if language not in SEGMENTERS:
        return str.split
    return lambda text: run_measured(SEGMENTERS[language], text.encode()).stdout.decode().split()


def broken_words(cues: list[Cue], words: list[str]) -> list[str]:
    """The breaks that lie in one of the text's `words`, or between a number and its Han unit."""
    lines = ["".join(line.split()) for cue in cues for line in cue.spoken_lines]
    word_ends = set(accumulate(map(len, words)))
    return [
        f"{before[-4:]} / {after[:4]}"
        for (before, after), end in zip(pairwise(lines), accumulate(map(len, lines)), strict=False)
        if end not in word_ends or (before[-1].isdigit() and "\u4e00" <= after[0] <= "\u9fff")
    ]


def lone_last_words(cues: list[Cue], split: Callable[[str], list[str]]) -> int:
    """Lines and cues that hold only the last word of a longer sentence."""
    lines = [line for cue in cues for line in cue.spoken_lines]
    return sum(
        not SENTENCE_END.search(before) and sum(word[0].isalnum() for word in split(line)) == 1
        for before, line in pairwise(lines)
        if SENTENCE_END.search(line)
    )


def _milliseconds(clock: str) -> int:
    hours, minutes, seconds, milliseconds = map(int, re.split("[:,]", clock))
    return ((hours * 60 + minutes) * 60 + seconds) * 1000 + milliseconds
