"""A worker that makes faster-whisper's model from the very files that Troupe reads."""

import json
import sys
from importlib.metadata import version
from pathlib import Path

from bench.compare.model_files import made_once


def convert(model: str) -> str:
    return str(made_once(model, "ctranslate2", version("ctranslate2"), _write_converted))


def _write_converted(source: Path, folder: Path) -> None:
    from ctranslate2.converters import TransformersConverter  # Slow: it brings in torch.

    wanted = ("tokenizer.json", "preprocessor_config.json")
    converter = TransformersConverter(
        str(source), copy_files=[name for name in wanted if (source / name).exists()]
    )
    converter.convert(str(folder), quantization="int8")


if __name__ == "__main__":
    json.dump(convert(**json.load(sys.stdin)), sys.stdout)
