"""Parakeet's least time, against counts worked out by hand for a very small model."""

import math

import pytest

from bench.compare.least_work import ParakeetWork, Turns

CONFIG = {
    "decoder_hidden_size": 3,
    "num_decoder_layers": 2,
    "vocab_size": 7,
    "durations": [0, 1],
    "encoder_config": {
        "hidden_size": 4,
        "intermediate_size": 16,
        "num_hidden_layers": 2,
        "num_mel_bins": 8,
        "conv_kernel_size": 5,
        "subsampling_factor": 4,
        "subsampling_conv_stride": 2,
        "subsampling_conv_channels": 6,
        "subsampling_conv_kernel_size": 3,
    },
}
DECODER_WEIGHTS = 144 + 9 + 27


def least(only_limit, turns=1, members=1):
    """For one second, which is 50 frames of 4 bands and then 25 of 2."""
    rates = dict.fromkeys(["int8", "float32", "attention", "memory"], math.inf) | {only_limit: 1}
    return ParakeetWork(CONFIG, [1.0], rates).least({"decode": Turns(turns, members, 0)})


@pytest.mark.parametrize(
    ("rate", "multiply_adds"),
    [
        ("int8", 25 * (2 * 36 + 12 * 4 + 2 * (4 * 64 + 7 * 16) + 12)),
        ("float32", (200 + 50) * 6 * 9 + 25 * 2 * 4 * 5),
        ("attention", 625 * 2 * 3 * 4),
    ],
)
def test_each_part_of_the_encoder_is_counted_at_its_own_rate(rate, multiply_adds):
    assert least(rate)["prepare"] == 2 * multiply_adds


def test_the_decoder_reads_once_a_turn_and_computes_once_a_member():
    assert least("memory", turns=10, members=40)["decode"] == 10 * DECODER_WEIGHTS
    assert least("int8", turns=10, members=40)["decode"] == 40 * 2 * DECODER_WEIGHTS
