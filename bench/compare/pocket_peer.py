"""A worker that has the pocket-tts package speak, in so many processes side by side."""

import json
import multiprocessing
import sys
import time
from multiprocessing.synchronize import Barrier
from pathlib import Path
from typing import Any

import torch
from pocket_tts import TTSModel

_models: list[tuple[Any, Any]] = []


def _load(config: str, quantize: bool, threads: int, warm_up: str, ready: Barrier) -> None:
    torch.set_num_threads(threads)
    model = TTSModel.load_model(config=config, quantize=quantize)
    voice = Path(config).parent / "embeddings/alba.safetensors"
    _models.append((model, model.get_state_for_audio_prompt(voice)))
    _say(warm_up)
    ready.wait()


def _say(text: str) -> tuple[float, float]:
    """Gives the wait for the first sound, and the seconds of sound."""
    [(model, voice)] = _models
    start = time.perf_counter()
    chunks = [
        (time.perf_counter() - start, len(chunk))
        for chunk in model.generate_audio_stream(voice, text)
    ]
    return chunks[0][0], sum(size for _, size in chunks) / model.sample_rate


def speak(
    config: str, texts: list[str], quantize: bool, processes: int, threads: int
) -> dict[str, Any]:
    ready = multiprocessing.Barrier(processes + 1)
    with multiprocessing.Pool(
        processes, _load, (config, quantize, threads, texts[0], ready)
    ) as pool:
        ready.wait(600)
        start = time.perf_counter()
        waits, lengths = zip(*pool.map(_say, texts, chunksize=1), strict=True)
        elapsed = time.perf_counter() - start
    return {"speed": sum(lengths) / elapsed, "seconds": sum(lengths), "waits": waits}


if __name__ == "__main__":
    json.dump(speak(**json.load(sys.stdin)), sys.stdout)
