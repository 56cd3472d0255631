"""Finds the files that Troupe reads, and keeps what is made from them for a peer."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "troupe"
# The default model is raced against its first, Parakeet.
SHORT_NAMES = dict.fromkeys(["auto", "parakeet"], "nvidia/parakeet-tdt-0.6b-v3")


@cache
def source_folder(model: str) -> Path:
    if Path(model).is_dir():
        return Path(model).resolve()
    patterns = ["*.json", "*.txt", "*.safetensors"]
    return Path(snapshot_download(SHORT_NAMES.get(model, model), allow_patterns=patterns))


def read_config(model: str) -> dict[str, Any]:
    config: dict[str, Any] = json.loads((source_folder(model) / "config.json").read_text())
    return config


def is_parakeet(model: str) -> bool:
    return read_config(model).get("model_type") == "parakeet_tdt"


def made_once(model: str, kind: str, recipe: str, write: Callable[[Path, Path], None]) -> Path:
    """Gives the folder that `write(source, folder)` makes, anew if source or recipe has changed."""
    source = source_folder(model)
    newest = max(file.stat().st_mtime_ns for file in source.iterdir())
    key = hashlib.sha256(f"{source} {newest} {recipe}".encode()).hexdigest()
    folder = CACHE / kind / key[:16]
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            write(source, Path(scratch, "model"))
            Path(scratch, "model").rename(folder)
    return folder
