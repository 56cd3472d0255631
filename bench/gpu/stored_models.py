"""The bundle's models, stored small. stored_model.cpp makes them loadable beside the card.

A folder has the model's usual JSON files, and in place of its weights:

- weights.json, with a `version` and a list of `tensors`, each with its `name` and `shape`. A real
  tensor has an `offset` into weights.bin, and a random one has a `mean` and a `deviation`.
- weights.bin, where a real tensor is a float32 scale for each row, and then 8 bits for each value.
"""

import json
import math
import re
import shutil
import struct
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

VERSION = 1
TINY = "openai/whisper-tiny"
# Read English has about 3.5 tokens a second, and the bundle's speech is cut every 21 seconds or so.
TOKENS_IN_A_PIECE = 75

Shapes = dict[str, tuple[int, ...]]
Values = dict[str, NDArray[np.float32]]


def store_real(model: Path, folder: Path) -> None:
    """`model` has its weights in float32, in one file."""
    _copy_settings(model, folder)
    entries, start = _read_header(model)
    data = np.memmap(model / "model.safetensors", np.uint8, "r", start)
    values: Values = {}
    for name, entry in entries.items():
        if entry["dtype"] != "F32":
            raise ValueError(f"{name} in {model} is {entry['dtype']}, and not F32")
        values[name] = data[slice(*entry["data_offsets"])].view("<f4").reshape(entry["shape"])
    _store(folder, values, {})


def large_whisper(
    folder: Path, tiny: Path, small: bool, *, decoder_layers: int, alignment_heads: int
) -> None:
    """Tiny, resized to large-v3. It cannot end a text, so it fills its positions."""
    width, encoder_layers, tokens = (64, 2, 8) if small else (1280, 32, TOKENS_IN_A_PIECE)
    layers = {"encoder": encoder_layers, "decoder": 2 if small else decoder_layers}
    config = json.loads((tiny / "config.json").read_text())
    sizes = {"d_model": width, "num_mel_bins": 128, "vocab_size": 51866}
    sizes["max_target_positions"] = 4 + tokens
    sizes |= {f"{stack}_ffn_dim": 4 * width for stack in layers}
    resized = {config[key]: size for key, size in sizes.items()}
    shapes: Shapes = {}
    for name, entry in _read_header(tiny)[0].items():
        shape = tuple(resized.get(size, size) for size in entry["shape"])
        stack = re.match(r"model\.(\w+)\.layers\.", name)
        for layer in range(layers[stack[1]] if stack else 1):
            shapes[re.sub(r"layers\.\d+", f"layers.{layer}", name)] = shape
    for name, count in layers.items():
        sizes |= {f"{name}_layers": count, f"{name}_attention_heads": width // 64}
    (folder / "config.json").write_text(json.dumps(config | sizes))

    generation = json.loads((tiny / "generation_config.json").read_text())
    generation["suppress_tokens"].append(generation["eos_token_id"])
    generation["alignment_heads"] = [[layers["decoder"] - 1, n] for n in range(alignment_heads)]
    (folder / "generation_config.json").write_text(json.dumps(generation))
    (folder / "tokenizer.json").symlink_to("../../tiny/tokenizer.json")
    _store(folder, {}, shapes)


def parakeet(folder: Path, real: Path, small: bool) -> None:
    """Its last bias makes it write a word at every other frame, and so 6.25 tokens a second."""
    _copy_settings(real, folder)
    config = json.loads((real / "config.json").read_text())
    if small:
        config["encoder_config"]["num_hidden_layers"] = 1
        (folder / "config.json").write_text(json.dumps(config))
    shapes = {
        name: tuple(entry["shape"])
        for name, entry in _read_header(real)[0].items()
        if entry["shape"] and not (small and re.match(r"encoder\.layers\.[1-9]", name))
    }
    word = json.loads((real / "tokenizer.json").read_bytes())["model"]["vocab"]["\u2581the"]
    bias = np.zeros(shapes.pop("joint.head.bias"), np.float32)
    bias[[word, config["vocab_size"] + config["durations"].index(2)]] = 30
    _store(folder, {"joint.head.bias": bias}, shapes)


# The models that are timed, each with the hub's model that it is made from, and a function. That
# gets an empty folder, that model's folder, and whether it is for the rehearsal and must be small.
TIMED: dict[str, tuple[str, Callable[[Path, Path, bool], None]]] = {
    "whisper-large-v3-turbo": (TINY, partial(large_whisper, decoder_layers=4, alignment_heads=6)),
    "whisper-large-v3": (TINY, partial(large_whisper, decoder_layers=32, alignment_heads=10)),
    "parakeet": ("nvidia/parakeet-tdt-0.6b-v3", parakeet),
}


def _copy_settings(model: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for file in model.glob("*.json"):
        shutil.copyfile(file, folder / file.name)


def _read_header(model: Path) -> tuple[dict[str, Any], int]:
    """The tensors' entries, and where their data start."""
    with (model / "model.safetensors").open("rb") as file:
        (length,) = struct.unpack("<Q", file.read(8))
        entries = json.loads(file.read(length))
    entries.pop("__metadata__", None)
    return entries, 8 + length


def _store(folder: Path, real: Values, random: Shapes) -> None:
    tensors: list[dict[str, Any]] = []
    content = bytearray()
    for name, values in real.items():
        rows = values.reshape(len(values), -1)
        scales = np.abs(rows).max(axis=1, keepdims=True) / 127
        tensors.append({"name": name, "shape": values.shape, "offset": len(content)})
        content += scales.astype("<f4").tobytes()
        content += np.rint(rows / np.where(scales > 0, scales, 1)).astype(np.int8).tobytes()
    # These scales keep a deep network's values within float16.
    for name, shape in random.items():
        is_matrix = len(shape) > 1
        mean = 1 if not is_matrix and name.endswith(("weight", "running_var")) else 0
        deviation = 1 / math.sqrt(math.prod(shape[1:])) if is_matrix else 0.1
        tensors.append({"name": name, "shape": shape, "mean": mean, "deviation": deviation})
    (folder / "weights.json").write_text(json.dumps({"version": VERSION, "tensors": tensors}))
    (folder / "weights.bin").write_bytes(content)
