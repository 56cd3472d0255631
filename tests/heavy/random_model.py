"""Small Whisper models with random weights, laid out like those too large to test with."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from transformers import (
    GenerationConfig,
    WhisperConfig,
    WhisperFeatureExtractor,
    WhisperForConditionalGeneration,
)

ENGLISH, MULTILINGUAL, LARGE_V3 = 51864, 51865, 51866
TARGET_POSITIONS = 24
END = "<|endoftext|>"


@dataclass(frozen=True)
class Shape:
    vocabulary: int = MULTILINGUAL
    mel_bins: int = 80
    width: int = 64
    encoder_heads: int = 2
    decoder_heads: int = 2
    encoder_layers: int = 2
    decoder_layers: int = 2
    feed_forward: int = 256
    alignment_heads: bool = True
    dtype: torch.dtype = torch.float32
    sharded: bool = False


def save_random_model(shape: Shape, folder: Path) -> None:
    tokenizer = _tokenizer(shape.vocabulary)
    ids = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    markers = {
        "decoder_start_token_id": ids["<|startoftranscript|>"],
        **dict.fromkeys(["bos_token_id", "eos_token_id", "pad_token_id"], ids[END]),
    }
    config = WhisperConfig(
        vocab_size=shape.vocabulary,
        num_mel_bins=shape.mel_bins,
        d_model=shape.width,
        encoder_attention_heads=shape.encoder_heads,
        decoder_attention_heads=shape.decoder_heads,
        encoder_layers=shape.encoder_layers,
        decoder_layers=shape.decoder_layers,
        encoder_ffn_dim=shape.feed_forward,
        decoder_ffn_dim=shape.feed_forward,
        max_target_positions=TARGET_POSITIONS,
        **markers,
    )
    model = WhisperForConditionalGeneration(config)
    _randomise(model, first_special=ids[END])
    model.generation_config = GenerationConfig(**markers, **_generation_settings(shape, ids))
    model.to(shape.dtype).save_pretrained(
        folder, max_shard_size="400KB" if shape.sharded else "1GB"
    )
    WhisperFeatureExtractor(feature_size=shape.mel_bins).save_pretrained(folder)
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))


def _tokenizer(vocabulary: int) -> dict[str, Any]:
    """Tiny's tokenizer, with its special tokens moved to where the other families have them."""
    path = Path(hf_hub_download("openai/whisper-tiny", "tokenizer.json"))
    tokenizer = json.loads(path.read_bytes())
    template = tokenizer["added_tokens"][0]
    names = [token["content"] for token in tokenizer["added_tokens"]]
    if vocabulary == LARGE_V3:
        names.insert(names.index("<|translate|>"), "<|yue|>")
        names[names.index("<|nocaptions|>")] = "<|nospeech|>"
    first = vocabulary - len(names)
    last_special = first + names.index("<|notimestamps|>")
    plain = {text: number for text, number in tokenizer["model"]["vocab"].items() if number < first}
    tokenizer["model"]["vocab"] = plain | {END: first}
    tokenizer["added_tokens"] = [
        template | {"id": number, "content": name, "special": number <= last_special}
        for number, name in enumerate(names, first)
    ]
    tokenizer["post_processor"] = None
    return tokenizer


def _generation_settings(shape: Shape, ids: dict[str, int]) -> dict[str, Any]:
    settings = {
        "max_length": TARGET_POSITIONS,
        "no_timestamps_token_id": ids["<|notimestamps|>"],
        "prev_sot_token_id": ids["<|startofprev|>"],
        # So many that ignoring either list changes the result.
        "suppress_tokens": list(range(1, ids[END], 5)),
        "begin_suppress_tokens": [*range(0, ids[END], 2), ids[END]],
        "is_multilingual": shape.vocabulary != ENGLISH,
    }
    if shape.vocabulary != ENGLISH:
        languages = range(ids["<|en|>"], ids["<|translate|>"])
        settings["lang_to_id"] = {name: ids[name] for name in ids if ids[name] in languages}
        settings["task_to_id"] = {task: ids[f"<|{task}|>"] for task in ("transcribe", "translate")}
    if shape.alignment_heads:
        settings["alignment_heads"] = [[shape.decoder_layers - 1, shape.decoder_heads - 1]]
    return settings


@torch.no_grad()
def _randomise(model: WhisperForConditionalGeneration, first_special: int) -> None:
    """The usual small initial weights give one token over and over, whatever the audio."""
    random = np.random.default_rng(0)
    for name, weights in model.named_parameters():
        noise = torch.from_numpy(random.standard_normal(weights.shape, np.float32))
        if name == "model.decoder.layer_norm.weight":
            # Mixed signs keep a token from predicting itself through the tied embedding.
            weights.copy_(noise.sign())
        elif name.endswith("layer_norm.weight"):
            weights.copy_(1 + 0.1 * noise)
        elif name.endswith("bias"):
            weights.copy_(0.1 * noise)
        elif "decoder.embed" in name:
            weights.copy_(noise)
        elif "embed_positions" not in name:
            # Sharp attention picks out frames; blunt attention would hear only the padding.
            gain = 2 if "q_proj" in name or "k_proj" in name or "conv" in name else 1
            weights.copy_(gain * noise / weights[0].numel() ** 0.5)
    # Special tokens still steer the decoder, but never win, as in a trained model.
    model.get_input_embeddings().weight[first_special:] *= 0.5
