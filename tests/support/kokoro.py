"""Seeded voices for Kokoro's real network. They make sound, though not clear words."""

from pathlib import Path

import numpy as np


def seeded_styles(seed: int) -> np.ndarray:
    """One style, of the spread that published ones have, for every length of line."""
    style = np.random.default_rng(seed).normal(0, 0.15, 256).astype(np.float32)
    return np.tile(style, (510, 1))


def seeded_voice(file: Path, seed: int) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    seeded_styles(seed).tofile(file)
    return file


def folder_with_voices(troupe, folder: Path) -> Path:
    """The hub's network, with seeded voices under three of the published names."""
    done = troupe.run("pull", "kokoro")
    assert done.returncode == 0, done.stderr
    for seed, name in enumerate(["af_heart", "af_bella", "af_sky"], 1):
        seeded_voice(folder / f"voices/{name}.bin", seed)
    for name in "onnx", "tokenizer.json":
        (folder / name).symlink_to(Path(done.stdout.strip()).parents[1] / name)
    return folder
