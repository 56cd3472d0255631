"""Compares Troupe with faster-whisper and transformers on any manifest of recordings."""

SAMPLE_RATE = 16_000


class BenchError(Exception):
    """A fault that the user can mend; shown without a traceback."""
