"""What a Whisper's default padding gains and loses, beside the full window."""

from dataclasses import replace

from bench.compare import sound
from bench.compare.manifest import Recording
from bench.compare.report import Row
from bench.compare.scoring import error_percent, lacks_punctuation
from bench.compare.settings import Setup


def padding(setup: Setup) -> list[Row]:
    return _beside_full(setup, setup.recordings)


def joined_padding(setup: Setup) -> list[Row]:
    return _beside_full(setup, [sound.join(setup.recordings, setup.scratch / "joined.wav")])


def _beside_full(setup: Setup, recordings: list[Recording]) -> list[Row]:
    """One round of each. The normaliser hides lost punctuation, so that is counted apart."""
    full = replace(setup.troupe, flags=[*setup.troupe.flags, "--padding", "full"])
    runs = {"auto": setup.troupe.transcribe(recordings), "full": full.transcribe(recordings)}
    return [
        {
            "Padding": name,
            "Speed": run.speed,
            "Ratio": run.speed / runs["full"].speed,
            "Word errors (%)": error_percent(recordings, run.texts),
            "Texts with no punctuation": sum(map(lacks_punctuation, run.texts)),
            "Marks": sum(text.count(mark) for text in run.texts for mark in ".,;:?!"),
        }
        for name, run in runs.items()
    ]
