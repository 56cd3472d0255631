"""A worker that runs Whisper with OpenVINO GenAI in the fastest set-ups found for it."""

import json
import sys
from queue import SimpleQueue
from typing import Any

from openvino_genai import WhisperPipeline  # type: ignore[import-not-found]

from bench.compare import SAMPLE_RATE
from bench.compare.peer_sound import read_sound
from bench.compare.peer_timing import timed_run


def transcribe(
    model: str, inputs: list[tuple[str, str | None]], cores: int, way: str
) -> dict[str, Any]:
    """A pipeline takes one recording at a time, and has no batches. It decodes greedily."""
    workers, threads = (cores, 1) if way == "side by side" else (1, cores)
    # Pipelines do not know of each other, so all would pin their thread to the first core.
    options = {"INFERENCE_NUM_THREADS": threads, "ENABLE_CPU_PINNING": workers == 1}
    idle: SimpleQueue[Any] = SimpleQueue()
    for _ in range(workers):
        idle.put(WhisperPipeline(model, "CPU", **options))

    def hear(path: str, language: str | None) -> tuple[str, float]:
        sound, pipeline = read_sound(path), idle.get()
        named = {"language": f"<|{language}|>"} if language else {}
        try:
            # It copies the samples one by one, which is quicker from a list.
            result = pipeline.generate(sound.tolist(), task="transcribe", **named)
        finally:
            idle.put(pipeline)
        return result.texts[0], len(sound) / SAMPLE_RATE

    return timed_run(hear, inputs, workers)


if __name__ == "__main__":
    json.dump(transcribe(**json.load(sys.stdin)), sys.stdout)
