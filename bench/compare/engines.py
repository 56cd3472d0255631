"""Runs the `troupe` program. Every run is a new process."""

import json
import os
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from bench.compare.manifest import Recording
from bench.compare.process import run_measured
from bench.compare.word_times import Word

CORES = len(os.sched_getaffinity(0))


@dataclass
class Run:
    """Results in the order of the recordings. Time covers decoding audio, not loading a model."""

    texts: list[str] = field(default_factory=list)
    words: list[list[Word]] = field(default_factory=list)
    audio_seconds: float = 0
    work_seconds: float = 0
    peak_megabytes: float = 0
    latencies: list[float] = field(default_factory=list)

    @property
    def speed(self) -> float:
        return self.audio_seconds / self.work_seconds


@dataclass(frozen=True)
class Aligned:
    words: list[Word]
    spoken: list[bool]  # For each of them.
    unscripted: list[Word]  # Each may be many words.
    peak_megabytes: float

    def is_unscripted(self, word: Word) -> bool:
        middle = (word.start + word.end) / 2
        return any(speech.start <= middle <= speech.end for speech in self.unscripted)


@dataclass(frozen=True)
class Troupe:
    binary: Path
    model: str
    detect_language: bool
    flags: list[str]

    def results(self, paths: list[Path], *flags: str) -> list[dict[str, Any]]:
        """The JSON object for each file, when no language is given."""
        done = run_measured([*self._command(), *flags, *map(str, paths)])
        return [json.loads(line) for line in done.stdout.splitlines()]

    def transcribe(self, recordings: list[Recording], words: bool = False) -> Run:
        """The command takes one language, so each stretch of one language is its own process."""
        run = Run()
        for language, group in groupby(
            recordings, lambda recording: "auto" if self.detect_language else recording.language
        ):
            flags = ["--stats", "--language", language, *(["--words"] if words else [])]
            done = run_measured([*self._command(), *flags, *(str(r.path) for r in group)])
            for result in map(json.loads, done.stdout.splitlines()):
                run.texts.append(result["text"])
                run.words.append([Word.from_json(word) for word in result.get("words", [])])
            stats = json.loads(done.stderr.splitlines()[-1])
            run.audio_seconds += stats["audio_seconds"]
            run.work_seconds += stats["transcribe_seconds"]
            run.peak_megabytes = max(run.peak_megabytes, done.peak_megabytes)
        return run

    def align(self, recording: Path, script: Path) -> Aligned:
        done = run_measured([*self._command("align"), str(recording), str(script)])
        result = json.loads(done.stdout)
        return Aligned(
            [Word.from_json(word) for word in result["words"]],
            [word["spoken"] for word in result["words"]],
            [Word(each["text"], each["start"], each["end"]) for each in result["unscripted"]],
            done.peak_megabytes,
        )

    def warm_up(self, recordings: list[Recording]) -> None:
        """The first run with a model packs its weights into a cache, and must not be timed."""
        self.results([min((each.path for each in recordings), key=os.path.getsize)])

    def _command(self, name: str = "transcribe") -> list[str]:
        return [str(self.binary), name, "-m", self.model, "-f", "json", *self.flags]
