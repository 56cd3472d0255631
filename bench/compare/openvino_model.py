"""A worker that makes OpenVINO GenAI's Whisper from the very files that Troupe reads."""

import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from bench.compare.model_files import made_once

# Only the weights are in int8. With AVX2, calibrating the activations too was no faster.
OPTIONS = "--task", "automatic-speech-recognition-with-past", "--weight-format", "int8"


def convert(model: str) -> str:
    recipe = " ".join([*map(version, ("openvino", "optimum-intel", "nncf")), *OPTIONS])
    return str(made_once(model, "openvino", recipe, _write_converted))


def _write_converted(source: Path, folder: Path) -> None:
    export = Path(sys.executable).with_name("optimum-cli"), "export", "openvino"
    subprocess.run([*export, "--model", source, *OPTIONS, folder], stdout=sys.stderr, check=True)


if __name__ == "__main__":
    json.dump(convert(**json.load(sys.stdin)), sys.stdout)
