"""What is lost and what is invented, when Troupe is told nothing about the recordings."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

from bench.compare import BenchError, sound
from bench.compare.manifest import NO_SPEECH, Recording
from bench.compare.report import Row
from bench.compare.scoring import Errors, count_errors, lacks_punctuation, mixed_units, scored_units
from bench.compare.settings import Setup

WORST_CLIPS = 15
QUOTED_CHARACTERS = 160
WRITTEN_WITHOUT_PUNCTUATION = {"th", "lo"}


@dataclass(frozen=True)
class Hearing:
    """One recording, and the JSON object that Troupe gave for it."""

    recording: Recording
    result: dict[str, Any]

    @property
    def is_noise(self) -> bool:
        return self.recording.language == NO_SPEECH

    @property
    def is_empty(self) -> bool:
        return not self.is_noise and not self.result["text"]

    @property
    def is_invented(self) -> bool:
        return self.is_noise and bool(self.result["text"])

    @property
    def languages(self) -> list[str]:
        names = (part.get("language", self.result["language"]) for part in self.result["segments"])
        return sorted({TO_LANGUAGE_CODE[name] for name in names})

    @property
    def has_wrong_language(self) -> bool:
        """One segment in another language is enough."""
        return not self.is_noise and any(code != self.recording.language for code in self.languages)

    @property
    def errors(self) -> Errors:
        """None are counted where the manifest has no text."""
        language = self.recording.language
        wanted = scored_units(self.recording.text, language)
        return count_errors(wanted, scored_units(self.result["text"], language) if wanted else [])

    @property
    def unpunctuated_pieces(self) -> int:
        if self.recording.language in WRITTEN_WITHOUT_PUNCTUATION:
            return 0
        pieces: dict[int, str] = defaultdict(str)
        for segment in self.result["segments"]:
            pieces[segment["seek"]] += segment["text"]
        return sum(lacks_punctuation(text) for text in pieces.values())

    @property
    def faults(self) -> list[str]:
        found = {
            "empty": self.is_empty,
            "invented": self.is_invented,
            f"heard as {' '.join(self.languages)}": self.has_wrong_language,
        }
        return [name for name, holds in found.items() if holds]


def accuracy(setup: Setup) -> dict[str, list[Row]]:
    results = setup.troupe.results([recording.path for recording in setup.recordings])
    hearings = [Hearing(*pair) for pair in zip(setup.recordings, results, strict=True)]
    return {"accuracy": by_corpus(hearings), "worst clips": worst_clips(hearings)}


def by_corpus(hearings: list[Hearing]) -> list[Row]:
    corpora: dict[str, list[Hearing]] = defaultdict(list)
    for hearing in hearings:
        corpora[hearing.recording.corpus].append(hearing)
    return [_summary(*corpus) for corpus in [*corpora.items(), ("all", hearings)]]


def worst_clips(hearings: list[Hearing]) -> list[Row]:
    """Those that are empty or invented come first, and then those with most words lost or wrong."""

    def badness(hearing: Hearing) -> tuple[bool, int, int]:
        errors = hearing.errors
        lost_whole = hearing.is_empty or hearing.is_invented
        return lost_whole, errors.wrong + errors.longest_dropped_run, len(hearing.faults)

    faulty = [hearing for hearing in hearings if any(badness(hearing))]
    return [
        {
            "Clip": f"{hearing.recording.corpus}/{hearing.recording.path.name}",
            "Faults": ", ".join(hearing.faults),
            "Word errors": hearing.errors.wrong,
            "Longest dropped run": hearing.errors.longest_dropped_run,
            "Said": hearing.recording.text[:QUOTED_CHARACTERS],
            "Heard": hearing.result["text"][:QUOTED_CHARACTERS],
        }
        for hearing in sorted(faulty, key=badness, reverse=True)[:WORST_CLIPS]
    ]


def language_changes(setup: Setup) -> list[Row]:
    """One file in which the languages take turns, against the same recordings heard one by one."""
    spoken: dict[str, list[Recording]] = defaultdict(list)
    for recording in setup.recordings:
        spoken[recording.language].append(recording)
    if len(spoken) < 2:
        raise BenchError("the chosen recordings are all in one language")
    turns = sorted(map(len, spoken.values()))[-2]  # After that, one language would go on alone.
    rounds = zip_longest(*(recordings[:turns] for recordings in spoken.values()))
    parts = [part for part in chain.from_iterable(rounds) if part is not None]
    wanted = mixed_units(" ".join(part.text for part in parts))

    def row(name: str, results: list[dict[str, Any]]) -> Row:
        errors = count_errors(wanted, mixed_units(" ".join(result["text"] for result in results)))
        return {
            "Input": name,
            "Word errors (%)": errors.percent,
            "Longest dropped run": errors.longest_dropped_run,
        }

    rows = [row(f"{len(parts)} parts alone", setup.troupe.results([part.path for part in parts]))]
    for gap in sound.GAP_SECONDS, 1.5, 5:
        path = setup.scratch / "changes.wav"
        sound.concatenate([part.path for part in parts], gap, path)
        rows.append(row(f"joined, with pauses of {gap} s", setup.troupe.results([path])))
    return rows


def _summary(corpus: str, hearings: list[Hearing]) -> Row:
    errors = sum((hearing.errors for hearing in hearings), Errors())
    return {
        "Corpus": corpus,
        "Clips": len(hearings),
        "Word errors (%)": errors.percent if errors.words else None,
        "Empty": sum(hearing.is_empty for hearing in hearings),
        "Wrong language": sum(hearing.has_wrong_language for hearing in hearings),
        "Longest dropped run": errors.longest_dropped_run,
        "Pieces with no punctuation": sum(hearing.unpunctuated_pieces for hearing in hearings),
        "Noises with text": sum(hearing.is_invented for hearing in hearings),
        "Warned": sum("warnings" in hearing.result for hearing in hearings),
    }
