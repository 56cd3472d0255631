"""Word errors after Whisper's normalisers."""

import re
import unicodedata
from dataclasses import dataclass

import jiwer
from whisper_normalizer.basic import BasicTextNormalizer
from whisper_normalizer.english import EnglishTextNormalizer

from bench.compare import BenchError
from bench.compare.manifest import Recording

WRITTEN_WITHOUT_SPACES = {"ja", "zh", "yue", "th", "lo", "my"}
# Thai and Lao, Myanmar, kana, and Chinese characters.
SCRIPTS_WITHOUT_SPACES = "\u0e00-\u0eff\u1000-\u109f\u3040-\u30ff\u3400-\u9fff"
WORDS_THAT_NEED_PUNCTUATION = 12
_english = EnglishTextNormalizer()
_basic = BasicTextNormalizer()


def scored_units(text: str, language: str) -> list[str]:
    """Words, or characters where a language does not mark its words."""
    # Arabic's vowel marks are optional, and the normaliser would part a word at each.
    text = re.sub("[\u064b-\u0652]", "", text)
    words: list[str] = (_english if language == "en" else _basic)(text).split()
    return list("".join(words)) if language in WRITTEN_WITHOUT_SPACES else words


def mixed_units(text: str) -> list[str]:
    """For text in several languages: words, or characters in the scripts that have no spaces."""
    return re.findall(f"[{SCRIPTS_WITHOUT_SPACES}]|[^\\s{SCRIPTS_WITHOUT_SPACES}]+", _basic(text))


def lacks_punctuation(text: str) -> bool:
    has_mark = any(unicodedata.category(letter) == "Po" and letter != "'" for letter in text)
    return len(mixed_units(text)) >= WORDS_THAT_NEED_PUNCTUATION and not has_mark


@dataclass(frozen=True)
class Errors:
    words: int = 0
    wrong: int = 0
    longest_dropped_run: int = 0

    @property
    def percent(self) -> float:
        if self.words == 0:
            raise BenchError("the manifest has no text for any chosen recording")
        return 100 * self.wrong / self.words

    def __add__(self, other: "Errors") -> "Errors":
        longest = max(self.longest_dropped_run, other.longest_dropped_run)
        return Errors(self.words + other.words, self.wrong + other.wrong, longest)


def count_errors(wanted: list[str], got: list[str]) -> Errors:
    if not wanted:
        return Errors(wrong=len(got))
    edits = jiwer.process_words(" ".join(wanted), " ".join(got))
    runs = (c.ref_end_idx - c.ref_start_idx for c in edits.alignments[0] if c.type == "delete")
    wrong = edits.substitutions + edits.deletions + edits.insertions
    return Errors(len(wanted), wrong, max(runs, default=0))


def error_percent(recordings: list[Recording], heard: list[str]) -> float:
    """Errors over all recordings together, so that each word weighs the same."""
    errors = Errors()
    for recording, text in zip(recordings, heard, strict=True):
        language = recording.language
        errors += count_errors(scored_units(recording.text, language), scored_units(text, language))
    return errors.percent
