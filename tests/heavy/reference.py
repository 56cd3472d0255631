"""Greedy decoding by transformers: what the exact mode must reproduce."""

import wave
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration, WhisperTokenizer

EXACT = ("--precision", "float32", "--padding", "full")


class Reference:
    def __init__(self, name: str | Path):
        self.name = name
        self.model = WhisperForConditionalGeneration.from_pretrained(name, dtype=torch.float32)
        self.extractor = WhisperFeatureExtractor.from_pretrained(name)

    def tokens(self, path: Path, prompt: str = "", **options: Any) -> list[int]:
        """The text tokens, decoded without timestamps. `options` go to `generate`."""
        if prompt:
            tokenizer = WhisperTokenizer.from_pretrained(self.name)
            options["prompt_ids"] = tokenizer.get_prompt_ids(prompt, return_tensors="pt")
        output = self.model.generate(self._features(path), return_timestamps=False, **options)
        return output[0].tolist()

    def language(self, path: Path) -> str:
        found = self.model.detect_language(self._features(path)).item()
        languages = self.model.generation_config.lang_to_id
        return next(token.strip("<|>") for token, number in languages.items() if number == found)

    def _features(self, path: Path) -> torch.Tensor:
        with wave.open(str(path)) as sound:
            samples = np.frombuffer(sound.readframes(sound.getnframes()), np.int16) / 32768
            rate = sound.getframerate()
        return self.extractor(samples, sampling_rate=rate, return_tensors="pt").input_features


def tokens_of(result: dict[str, Any]) -> list[int]:
    """The text tokens in one of Troupe's JSON results."""
    return [token for segment in result["segments"] for token in segment["tokens"]]
