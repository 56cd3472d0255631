"""A worker that has piper-tts or kokoro-onnx speak, with so many sentences side by side."""

import json
import sys
import time
import wave
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from kokoro_onnx import Kokoro
from piper import PiperConfig, PiperVoice

# Gives a text's 16-bit sound, part by part as soon as the peer has it.
Speaker = Callable[[str], Iterator[bytes]]


def piper(session: onnxruntime.InferenceSession, file: Path) -> tuple[Speaker, int]:
    config = PiperConfig.from_dict(json.loads(Path(f"{file}.json").read_text()))
    voice = PiperVoice(session=session, config=config)
    return lambda text: (c.audio_int16_bytes for c in voice.synthesize(text)), config.sample_rate


def kokoro(session: onnxruntime.InferenceSession, styles: Path, folder: str) -> tuple[Speaker, int]:
    np.savez(voices := f"{folder}/voices.npz", own=np.fromfile(styles, "<f4").reshape(-1, 1, 256))
    model = Kokoro.from_session(session, voices)
    language = "en-gb" if styles.name[:3] in ("bf_", "bm_") else "en-us"

    def say(text: str) -> Iterator[bytes]:
        # Its streams also give up to 510 phonemes at once, so a sentence comes no sooner there.
        samples, _ = model.create(text, "own", lang=language)
        yield (samples.clip(-1, 1) * 32767).astype("<i2").tobytes()

    return say, 24000


def speak(
    file: str, styles: str | None, texts: list[str], workers: int, threads: int, folder: str
) -> dict[str, Any]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
    speaker, rate = kokoro(session, Path(styles), folder) if styles else piper(session, Path(file))

    def say(text: str) -> tuple[float, bytes]:
        start = time.perf_counter()
        chunks = [(time.perf_counter() - start, samples) for samples in speaker(text)]
        return chunks[0][0], b"".join(samples for _, samples in chunks)

    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(say, texts[: 2 * workers]))  # A warm-up, as Troupe gets.
        start = time.perf_counter()
        waits, sounds = zip(*pool.map(say, texts), strict=True)
        elapsed = time.perf_counter() - start
    for number, samples in enumerate(sounds):
        with wave.open(f"{folder}/{number}.wav", "wb") as output:
            output.setparams((1, 2, rate, 0, "NONE", ""))
            output.writeframes(samples)
    seconds = sum(map(len, sounds)) / 2 / rate
    return {"speed": seconds / elapsed, "waits": waits}


if __name__ == "__main__":
    json.dump(speak(**json.load(sys.stdin)), sys.stdout)
