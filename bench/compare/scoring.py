"""Word errors after Whisper's normalisers."""

import jiwer
from whisper_normalizer.basic import BasicTextNormalizer
from whisper_normalizer.english import EnglishTextNormalizer

from bench.compare import BenchError
from bench.compare.manifest import Recording

WRITTEN_WITHOUT_SPACES = {"ja", "zh", "yue", "th", "lo", "my"}
_english = EnglishTextNormalizer()
_basic = BasicTextNormalizer()


def scored_units(text: str, language: str) -> list[str]:
    """Words, or characters where a language does not mark its words."""
    words: list[str] = (_english if language == "en" else _basic)(text).split()
    return list("".join(words)) if language in WRITTEN_WITHOUT_SPACES else words


def error_percent(recordings: list[Recording], heard: list[str]) -> float:
    """Errors over all recordings together, so that each word weighs the same."""
    errors = total = 0
    for recording, text in zip(recordings, heard, strict=True):
        wanted = scored_units(recording.text, recording.language)
        got = scored_units(text, recording.language)
        edits = jiwer.process_words(" ".join(wanted), " ".join(got))
        errors += edits.substitutions + edits.deletions + edits.insertions
        total += len(wanted)
    if total == 0:
        raise BenchError("the manifest has no text for any chosen recording")
    return 100 * errors / total
