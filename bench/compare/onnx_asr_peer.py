"""A worker that runs Parakeet with onnx-asr in the fastest set-ups found for it."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.metadata import distribution
from typing import Any

import numpy as np
import onnx_asr  # type: ignore[import-not-found]
import onnxruntime

from bench.compare import SAMPLE_RATE
from bench.compare.peer_sound import Sound, read_sound
from bench.compare.peer_timing import timed_run

# Longer recordings are cut at pauses, which is faster and loses fewer words than taking them whole.
LONGEST_WHOLE_SECONDS = 30
# Cutting at shorter pauses, or closer to the speech, saves little time and costs words.
CUTTING = {"min_silence_duration_ms": 2000, "speech_pad_ms": 400}


def transcribe(
    model: str, inputs: list[tuple[str, str | None]], cores: int, way: str
) -> dict[str, Any]:
    """The workers share one session, and with it one copy of the weights."""
    recogniser = onnx_asr.load_model(
        "nemo-conformer-tdt",
        model,
        quantization="int8",
        sess_options=_options(cores if way == "alone" else 1),
        resampler_config={"sess_options": _options(1)},
    )
    piece_workers = ThreadPoolExecutor(cores)
    for_each = piece_workers.map if way == "batched" else map

    def hear(path: str, _language: str | None) -> tuple[str, float]:
        sound = read_sound(path)
        return " ".join(for_each(recogniser.recognize, _pieces(sound))), len(sound) / SAMPLE_RATE

    with piece_workers:
        return timed_run(hear, inputs, cores if way == "side by side" else 1)


def _options(threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Encoder and decoder each have their own threads, which must not spin while the other works.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return options


def _pieces(sound: Sound) -> list[Sound]:
    if len(sound) <= LONGEST_WHOLE_SECONDS * SAMPLE_RATE:
        return [sound]
    (spans,) = _detector().segment_batch(
        sound[None], np.array([len(sound)]), SAMPLE_RATE, **CUTTING
    )
    return [sound[start:end] for start, end in spans]


@cache
def _detector() -> Any:
    folder = distribution("silero-vad").locate_file("silero_vad/data")
    return onnx_asr.load_vad("silero", folder, sess_options=_options(1))


if __name__ == "__main__":
    json.dump(transcribe(**json.load(sys.stdin)), sys.stdout)
