"""The least time in which cores of known rates could do each stage of a model's work."""

import math
from dataclasses import dataclass
from typing import Any

from bench.compare import MEL_FRAMES_A_SECOND

FRAMES_A_SECOND = 50
THINNED_PADDING_FRAMES = 50 + 128
PROMPT_TOKENS = 4

Rates = dict[str, float]


@dataclass(frozen=True)
class Turns:
    count: int
    members: int
    seconds: float


class WhisperWork:
    """What Whisper must do for some recordings, if each is one thinned piece with no retry."""

    def __init__(self, config: dict[str, int], lengths: list[float], rates: Rates):
        width, layers = config["d_model"], config["decoder_layers"]
        encoder_layer = 4 * width**2 + 2 * width * config["encoder_ffn_dim"]
        convolutions = 3 * width * (2 * config["num_mel_bins"] + width)
        self.rates = rates
        self.frames = [
            min(
                config["max_source_positions"],
                math.ceil(FRAMES_A_SECOND * seconds) + THINNED_PADDING_FRAMES,
            )
            for seconds in lengths
        ]
        self.encoder_weights = (
            convolutions + config["encoder_layers"] * encoder_layer + 2 * layers * width**2
        )
        self.attention_per_pair = 4 * width * config["encoder_layers"]
        self.decoder_weights = layers * (6 * width**2 + 2 * width * config["decoder_ffn_dim"])
        self.output_weights = width * config["vocab_size"]
        self.sound_bytes = 4 * layers * width * sum(self.frames) / len(self.frames)

    def least(self, turns: dict[str, Turns]) -> dict[str, float]:
        tokens, prompts = turns["decode"].members, PROMPT_TOKENS * turns["dispatch"].members
        return {
            "prepare": self._least_to_encode(),
            "dispatch": self._least_to_decode(turns["dispatch"], prompts, with_logits=True),
            "decode": self._least_to_decode(turns["decode"], tokens, with_logits=True),
            "finalize": self._least_to_decode(turns["finalize"], tokens, with_logits=False),
        }

    def _least_to_encode(self) -> float:
        products = 2 * self.encoder_weights * sum(self.frames)
        attention = self.attention_per_pair * sum(frames**2 for frames in self.frames)
        return products / self.rates["int8"] + attention / self.rates["attention"]

    def _least_to_decode(self, turns: Turns, tokens: int, with_logits: bool) -> float:
        """A turn reads the weights once, and each member's keys and values of the sound."""
        weights = self.decoder_weights + (self.output_weights if with_logits else 0)
        read = turns.count * weights + turns.members * self.sound_bytes
        computed = 2 * weights / self.rates["int8"] + self.sound_bytes / self.rates["float32"]
        return max(read / self.rates["memory"], tokens * computed)


class ParakeetWork:
    """What Parakeet must do for some recordings, if each is one piece.

    The projection of relative positions does not depend on the sound, and counts as free.
    """

    def __init__(self, config: dict[str, Any], lengths: list[float], rates: Rates):
        self.config = config
        self.lengths = lengths
        self.rates = rates

    def least(self, turns: dict[str, Turns]) -> dict[str, float]:
        return {
            "prepare": sum(map(self._least_to_encode, self.lengths)),
            "decode": self._least_to_decode(turns["decode"]),
        }

    def _least_to_encode(self, seconds: float) -> float:
        encoder = self.config["encoder_config"]
        width, layers = encoder["hidden_size"], encoder["num_hidden_layers"]
        channels = encoder["subsampling_conv_channels"]
        stride = encoder["subsampling_conv_stride"]
        frames, bands = int(MEL_FRAMES_A_SECOND * seconds), encoder["num_mel_bins"]
        # These count multiply-adds. A filter of one channel is no matrix product: it is in float32.
        products = filters = 0
        for step in range(round(math.log2(encoder["subsampling_factor"]))):
            frames, bands = math.ceil(frames / stride), math.ceil(bands / stride)
            filters += frames * bands * channels * encoder["subsampling_conv_kernel_size"] ** 2
            products += frames * bands * channels**2 if step > 0 else 0
        # Two feed-forward blocks, attention's four projections and the pointwise convolutions.
        layer = 4 * encoder["intermediate_size"] + 4 * width + 3 * width
        products += (
            frames
            * width
            * (bands * channels + layers * layer + self.config["decoder_hidden_size"])
        )
        filters += frames * layers * width * encoder["conv_kernel_size"]
        # A pair of frames has a score for content, a score for distance and a weighted value.
        attention = 3 * layers * width * frames**2
        counts: dict[str, int] = {"int8": products, "float32": filters, "attention": attention}
        return sum(2 * count / self.rates[kind] for kind, count in counts.items())

    def _least_to_decode(self, turns: Turns) -> float:
        """A turn reads the weights once, and takes each member through the LSTM and the joint."""
        config = self.config
        width = config["decoder_hidden_size"]
        lstm = config["num_decoder_layers"] * 8 * width**2
        weights: int = lstm + width**2 + width * (config["vocab_size"] + len(config["durations"]))
        read, computed = turns.count / self.rates["memory"], 2 * turns.members / self.rates["int8"]
        return weights * max(read, computed)
