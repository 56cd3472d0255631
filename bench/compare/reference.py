"""A worker that gives the word times of transformers, in float32 and greedy."""

import json
import sys
from pathlib import Path

import numpy as np
import torch
from transformers import pipeline

from bench.compare.sound import decode
from bench.compare.word_times import Word


def word_times(model: str, inputs: list[tuple[str, str | None]]) -> list[list[Word]]:
    """Takes pairs of a path and a language.

    The pipeline decodes with timestamp tokens. Without them, transformers would leave the first
    word out of the alignment and give it no length.
    """
    recogniser = pipeline("automatic-speech-recognition", model, dtype=torch.float32, device="cpu")
    multilingual = getattr(recogniser.model.generation_config, "is_multilingual", False)
    results = []
    for path, language in inputs:
        samples = np.frombuffer(decode(Path(path)), np.int16).astype(np.float32) / 32768
        task = {"language": language, "task": "transcribe"} if multilingual else {}
        found = recogniser(
            samples, return_timestamps="word", generate_kwargs={"num_beams": 1} | task
        )
        results.append([Word(chunk["text"], *chunk["timestamp"]) for chunk in found["chunks"]])
    return results


if __name__ == "__main__":
    json.dump(word_times(**json.load(sys.stdin)), sys.stdout)
