"""A worker that runs faster-whisper in the fastest set-ups known for it: int8 and greedy."""

import json
import sys
from typing import Any

from faster_whisper import BatchedInferencePipeline, WhisperModel
from faster_whisper.vad import get_vad_model

from bench.compare.peer_timing import timed_run

BATCH_SIZE = 8
# Retries and timestamp tokens would only slow it down.
FASTEST_OPTIONS = {"beam_size": 1, "temperature": 0, "without_timestamps": True}


def load_model(model: str, workers: int, threads: int) -> Any:
    return WhisperModel(
        model, device="cpu", compute_type="int8", cpu_threads=threads, num_workers=workers
    )


def transcribe(
    model: str, inputs: list[tuple[str, str | None]], cores: int, way: str
) -> dict[str, Any]:
    workers, threads = (cores, 1) if way == "side by side" else (1, cores)
    engine = load_model(model, workers, threads)
    options = dict(FASTEST_OPTIONS)
    if way == "batched":
        get_vad_model()  # Loading a model is not timed, and this one would load on first use.
        engine = BatchedInferencePipeline(engine)
        options["batch_size"] = BATCH_SIZE

    def hear(path: str, language: str | None) -> tuple[str, float]:
        segments, info = engine.transcribe(path, language=language, **options)
        return "".join(segment.text for segment in segments), info.duration

    return timed_run(hear, inputs, workers)


if __name__ == "__main__":
    json.dump(transcribe(**json.load(sys.stdin)), sys.stdout)
