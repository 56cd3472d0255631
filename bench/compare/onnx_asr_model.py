"""A worker that makes onnx-asr's model from the very files that Troupe reads."""

import json
import re
import sys
from contextlib import redirect_stdout
from importlib.metadata import version
from pathlib import Path

from bench.compare.model_files import made_once


def convert(model: str) -> str:
    # The saved graphs hold weights packed for this processor, so its features are in the recipe.
    features = re.findall(r"^(?:flags|Features).*", Path("/proc/cpuinfo").read_text(), re.M)[:1]
    code = [Path(__file__).with_name(f"parakeet_{n}.py").read_text() for n in ("export", "graphs")]
    recipe = " ".join([version("onnxruntime"), *features, *code])
    return str(made_once(model, "onnx-asr", recipe, _write_converted))


def _write_converted(source: Path, folder: Path) -> None:
    from bench.compare.parakeet_export import export  # Slow: it brings in torch.

    with redirect_stdout(sys.stderr):
        export(source, folder)


if __name__ == "__main__":
    json.dump(convert(**json.load(sys.stdin)), sys.stdout)
