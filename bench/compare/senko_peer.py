"""Finds speakers with senko. It reads a job on standard input, and answers on standard output."""

import functools
import json
import sys
import time
from pathlib import Path
from typing import Any

import kaldi_native_fbank
import numpy as np
import senko
import silero_vad

from bench.compare import SAMPLE_RATE, sound

BANDS = 80


class Diarizer(senko.Diarizer):  # type: ignore[misc]
    """Its own library for filter banks is built for the newest CPUs only, so Kaldi's stands in."""

    use_gpu_fbank = True  # This keeps it from loading that library.

    def _extract_fbank_features(self, samples: Any, stretches: list[tuple[float, float]]) -> Any:
        features = [
            filter_banks(samples[max(0, round(start * SAMPLE_RATE)) : round(end * SAMPLE_RATE)])
            for start, end in stretches
        ]
        frames = np.array([len(each) for each in features])
        return np.concatenate(features).ravel(), frames, (frames.cumsum() - frames) * BANDS, BANDS


def filter_banks(samples: Any) -> Any:
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins = BANDS
    banks = kaldi_native_fbank.OnlineFbank(options)
    banks.accept_waveform(SAMPLE_RATE, samples.tolist())
    banks.input_finished()
    frames = np.stack([banks.get_frame(index) for index in range(banks.num_frames_ready)])
    return frames - frames.mean(axis=0)


def turns_of(diarizer: Diarizer, path: str) -> list[tuple[float, float, str]]:
    samples = np.frombuffer(sound.decode(Path(path)), "<i2").astype(np.float32) / 32768
    result = diarizer.diarize_samples(samples)
    turns = result["raw_segments"] if result else []
    return [(float(turn["start"]), float(turn["end"]), turn["speaker"]) for turn in turns]


def main() -> None:
    job = json.load(sys.stdin)
    # Our PyTorch no longer loads TorchScript, so the same speech detector runs in ONNX Runtime.
    silero_vad.load_silero_vad = functools.partial(silero_vad.load_silero_vad, onnx=True)
    diarizer = Diarizer(device="cpu", warmup=False)
    diarizer.logical_cores = job["cores"]
    turns_of(diarizer, job["paths"][0])
    started = time.perf_counter()
    turns = [turns_of(diarizer, path) for path in job["paths"]]
    json.dump({"turns": turns, "work_seconds": time.perf_counter() - started}, sys.stdout)


if __name__ == "__main__":
    main()
