"""Compares Troupe with other programs on any recordings."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
SAMPLE_RATE = 16_000
MEL_FRAMES_A_SECOND = 100


class BenchError(Exception):
    """A fault that the user can mend; shown without a traceback."""
