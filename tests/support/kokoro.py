"""Voices for Kokoro's real network. The published ones are not needed: a seeded style speaks too."""

import numpy as np


def seeded_styles(seed: int) -> np.ndarray:
    """One style, of the spread that published ones have, for every length of line."""
    style = np.random.default_rng(seed).normal(0, 0.15, 256).astype(np.float32)
    return np.tile(style, (510, 1))
