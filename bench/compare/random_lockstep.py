"""Writes a small lock-step model with random weights, in the files that the published ones have."""

import base64
import json
import math
import struct
from pathlib import Path
from typing import Any

import numpy as np

WORDS = [f" w{number}" for number in range(200)]
ENCODER = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4, "head_dim": 16}
DECODER = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 4, "head_dim": 16}
BOTH = {"num_hidden_layers": 2, "rope_parameters": {"rope_type": "default", "rope_theta": 1e6}}
AUDIO8_SPECIALS = {
    151643: "<|endoftext|>",
    151644: "<|im_start|>",
    151645: "<|im_end|>",
    151665: "[STREAMING_PAD]",
    151666: "[STREAMING_WORD]",
    151667: "[LANGUAGE_ZH]",
    151668: "[LANGUAGE_EN]",
}


def config_of(family: str) -> dict[str, Any]:
    audio = ENCODER | BOTH | {"num_mel_bins": 128, "sliding_window": 10, "rms_norm_eps": 1e-5}
    text = DECODER | BOTH | {"num_key_value_heads": 2}
    if family == "voxtral":
        text |= {"vocab_size": 1200, "sliding_window": 48, "rms_norm_eps": 1e-5}
        own = {"model_type": "voxtral_realtime", "default_num_delay_tokens": 6}
    else:
        text |= {"vocab_size": 151936, "sliding_window": None, "rms_norm_eps": 1e-6}
        own = {"model_type": "audio8_asr_infinite", "projection_size": 256}
    return own | {"audio_config": audio, "text_config": text}


def shapes_of(family: str) -> dict[str, tuple[int, ...]]:
    config = config_of(family)
    shapes: dict[str, tuple[int, ...]] = {
        "audio_tower.embedder.conv1": (32, 128, 3),
        "audio_tower.embedder.conv2": (32, 32, 3),
        "audio_tower.norm": (32,),
        "multi_modal_projector.linear_1": (64, config.get("projection_size", 128)),
        "multi_modal_projector.linear_2": (64, 64),
        "language_model.model.embed_tokens": (config["text_config"]["vocab_size"], 64),
        "language_model.model.norm": (64,),
    }
    biased = ["audio_tower.embedder.conv1", "audio_tower.embedder.conv2"]
    for layer in range(2):
        ear, mind = f"audio_tower.layers.{layer}.", f"language_model.model.layers.{layer}."
        for name, width, keys in (ear, 32, 64), (mind, 64, 32):
            attention = {"q": (64, width), "k": (keys, width), "v": (keys, width), "o": (width, 64)}
            mlp = {"gate": (2 * width, width), "up": (2 * width, width), "down": (width, 2 * width)}
            shapes |= {f"{name}self_attn.{own}_proj": shape for own, shape in attention.items()}
            shapes |= {f"{name}mlp.{own}_proj": shape for own, shape in mlp.items()}
        shapes |= {f"{ear}self_attn_layer_norm": (32,), f"{ear}final_layer_norm": (32,)}
        shapes |= {f"{mind}input_layernorm": (64,), f"{mind}post_attention_layernorm": (64,)}
        shapes |= {f"{mind}ada_rms_norm.linear1": (32, 64), f"{mind}ada_rms_norm.linear2": (64, 32)}
        biased += [f"{ear}self_attn.{own}_proj" for own in "qvo"] + [f"{ear}mlp.down_proj"]
        if family == "audio8":
            biased += [f"{mind}self_attn.{own}_proj" for own in "qkv"]
            shapes["frame_len_embedding"] = (3, 64)
    weights = {f"{name}.weight": shape for name, shape in shapes.items()}
    return weights | {f"{name}.bias": shapes[name][:1] for name in biased}


def write(folder: Path, family: str, words: list[str] = WORDS) -> Path:
    """`family` is audio8 or voxtral. Its text is made of `words`, which are 200."""
    folder.mkdir(parents=True)
    (folder / "config.json").write_text(json.dumps(config_of(family)))
    random = np.random.default_rng(1)
    header, content = {}, bytearray()
    for name, shape in shapes_of(family).items():
        if len(shape) > 1:
            values = random.normal(0, 1 / math.sqrt(math.prod(shape[1:])), shape)
        else:
            values = random.normal(name.endswith(".weight"), 0.1, shape)
        if "embed_tokens" in name:
            # The ids of no word and no prompt must never be the likeliest.
            values[slice(33, 1000) if family == "voxtral" else slice(len(WORDS), 151643)] = 0
        start = len(content)
        content += values.astype("<f4").tobytes()
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": (start, len(content))}
    text = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + content)
    name, tokenizer = (
        ("tekken", _tekken(words)) if family == "voxtral" else ("tokenizer", _qwen(words))
    )
    (folder / f"{name}.json").write_text(json.dumps(tokenizer))
    return folder


def _tekken(words: list[str]) -> dict[str, Any]:
    specials = {0: "<unk>", 1: "<s>", 2: "</s>", 11: "<pad>", 32: "[STREAMING_PAD]"}
    pieces = [base64.b64encode(word.encode()).decode() for word in words]
    return {
        "config": {"default_vocab_size": 1200, "default_num_special_tokens": 1000},
        "vocab": [{"rank": rank, "token_bytes": piece} for rank, piece in enumerate(pieces)],
        "special_tokens": [{"rank": rank, "token_str": name} for rank, name in specials.items()],
    }


def _qwen(words: list[str]) -> dict[str, Any]:
    vocabulary = {word.replace(" ", "\u0120"): number for number, word in enumerate(words)}
    return {
        "model": {"type": "BPE", "vocab": vocabulary, "merges": []},
        "decoder": {"type": "ByteLevel"},
        "added_tokens": [{"id": own, "content": name} for own, name in AUDIO8_SPECIALS.items()],
    }
