"""Compares Troupe with faster-whisper, onnx-asr and transformers on any recordings."""

SAMPLE_RATE = 16_000
MEL_FRAMES_A_SECOND = 100


class BenchError(Exception):
    """A fault that the user can mend; shown without a traceback."""
