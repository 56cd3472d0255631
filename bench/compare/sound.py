"""Makes long recordings out of short ones."""

import wave
from collections.abc import Iterable
from pathlib import Path

from bench.compare import SAMPLE_RATE, BenchError
from bench.compare.manifest import Recording
from bench.compare.process import run_measured

GAP_SECONDS = 0.4


def join(recordings: list[Recording], path: Path) -> Recording:
    """Writes one WAV file that has a gap after each recording."""
    languages = sorted({recording.language for recording in recordings})
    if len(languages) > 1:
        raise BenchError(f"cannot join {', '.join(languages)} in one file; choose with --language")
    concatenate([recording.path for recording in recordings], GAP_SECONDS, path)
    text = " ".join(recording.text for recording in recordings)
    return Recording(path.name, path, languages[0], text)


def concatenate(sources: list[Path], gap_seconds: float, path: Path) -> None:
    gap = bytes(2 * round(gap_seconds * SAMPLE_RATE))
    _write(path, (decode(source) + gap for source in sources))


def repeat(source: Path, count: int, path: Path) -> None:
    samples = decode(source)
    _write(path, [samples] * count)


def repeat_until(source: Path, length_seconds: float, path: Path) -> None:
    samples = decode(source)
    whole, rest = divmod(2 * round(length_seconds * SAMPLE_RATE), len(samples))
    _write(path, [*[samples] * whole, samples[:rest]])


def seconds(path: Path) -> float:
    with wave.open(str(path)) as sound:
        return float(sound.getnframes() / sound.getframerate())


def decode(path: Path) -> bytes:
    """Gives 16-bit mono samples at Whisper's rate."""
    output = ["-ac", "1", "-ar", str(SAMPLE_RATE), "-f", "s16le", "-"]
    return run_measured(["ffmpeg", "-v", "error", "-i", str(path), *output]).stdout


def _write(path: Path, parts: Iterable[bytes]) -> None:
    with wave.open(str(path), "wb") as sound:
        sound.setnchannels(1)
        sound.setsampwidth(2)
        sound.setframerate(SAMPLE_RATE)
        for part in parts:
            sound.writeframes(part)
