"""The lock-step models' logits beside transformers', with small random weights."""

import subprocess

import numpy as np
import pytest
import torch
import transformers as tf
from safetensors.torch import load_file
from transformers.models.qwen2.modeling_qwen2 import rotate_half
from transformers.models.voxtral_realtime import modeling_voxtral_realtime as voxtral

from fixtures import random_lockstep
from support import sound
from support.building import ROOT, run

PERIOD = 1280
TOLERANCES = {"cpu": 1e-4, "cuda": 0.03}


@pytest.fixture(scope="module")
def speech(librivox) -> np.ndarray:
    """Long enough for Audio8's window to roll three times."""
    return np.tile(np.concatenate([sound.load(clip.path) for clip in librivox]), 2)[
        : 35 * 16000 + 99
    ]


def our_logits(folder, samples: np.ndarray, device: str) -> np.ndarray:
    run(ROOT / "scripts/build", "release", "lockstep_logits")
    command = [ROOT / "build/tests/models/lockstep_logits", folder, device]
    done = subprocess.run(command, input=samples.tobytes(), capture_output=True, env={})
    assert done.returncode == 0, done.stderr
    return np.frombuffer(done.stdout, "<f4").reshape(-1, 1200)


def fed_back(windows: int) -> list[int]:
    return [window * 7 % 33 for window in range(windows - 1)]


def mel_of(samples: np.ndarray) -> torch.Tensor:
    extractor = tf.VoxtralRealtimeFeatureExtractor()
    return extractor(samples, sampling_rate=16000, return_tensors="pt").input_features


def part_of(weights: dict, prefix: str) -> dict:
    return {
        name.removeprefix(prefix): own for name, own in weights.items() if name.startswith(prefix)
    }


@pytest.mark.parametrize(("device", "seconds"), [("cpu", 12), ("cuda", 2)])
@torch.no_grad()
def test_voxtral_equals_one_offline_pass(tmp_path, speech, device, seconds):
    drawn = random_lockstep.write(tmp_path / "drawn", "voxtral")
    model = tf.VoxtralRealtimeForConditionalGeneration.from_pretrained(drawn, dtype=torch.float32)
    # So that the names and the config are transformers' own.
    model.save_pretrained(tmp_path / "saved")
    samples = speech[: seconds * 16000 + 99]
    got = our_logits(tmp_path / "saved", samples, device)

    periods = -(-len(samples) // PERIOD)
    assert len(got) == periods + 10
    timeline = np.pad(samples, (32 * PERIOD, (periods + 17) * PERIOD - len(samples)))
    ids = torch.tensor([[1] + [32] * 38 + fed_back(len(got))])
    features = mel_of(timeline)[:, :, : 8 * ids.shape[1]]
    expected = model(input_ids=ids, input_features=features, num_delay_tokens=6).logits[0, 38:]
    assert np.abs(got - expected.numpy()).max() < TOLERANCES[device]


def audio8_sound(weights: dict, samples: np.ndarray, windows: int) -> torch.Tensor:
    """A vector for each position, from convolutions that see one window at a time."""
    config = tf.VoxtralRealtimeEncoderConfig(**random_lockstep.config_of("audio8")["audio_config"])
    encoder = voxtral.VoxtralRealtimeEncoder(config).eval()
    encoder.load_state_dict(part_of(weights, "audio_tower."))
    timeline = np.pad(samples, (18 * PERIOD, 15 * PERIOD))
    frames = [encoder.embedder(mel_of(timeline[: 18 * PERIOD + 40]))[:, -72:]]
    for end in range(19 * PERIOD + 40, (18 + windows) * PERIOD, PERIOD):
        frames.append(encoder.embedder(mel_of(timeline[end - 2160 : end]))[:, -4:])
    joined = encoder(inputs_embeds=torch.cat(frames, 1)).last_hidden_state.reshape(-1, 128)
    first, second = (weights[f"multi_modal_projector.linear_{own}.weight"] for own in "12")
    return torch.nn.functional.gelu(torch.cat([joined, 0 * joined], 1) @ first.T) @ second.T


def audio8_decoder(weights: dict) -> tf.Qwen2Model:
    config = tf.Qwen2Config(**random_lockstep.config_of("audio8")["text_config"])
    delay = voxtral.VoxtralRealtimeTimeEmbedding(64)(torch.tensor([3.0]))
    delay += weights["frame_len_embedding.weight"][0]
    own = part_of(weights, "language_model.model.")
    for layer in range(2):
        scale = voxtral.VoxtralRealtimeTextAdaRmsNorm(config)
        scale.load_state_dict(part_of(own, f"layers.{layer}.ada_rms_norm."))
        own[f"layers.{layer}.post_attention_layernorm.weight"] *= 1 + scale(delay)
    decoder = tf.Qwen2Model(config).eval()
    decoder.load_state_dict({name: each for name, each in own.items() if "ada_" not in name})
    return decoder


def roll(decoder: tf.Qwen2Model, cache: tf.DynamicCache) -> None:
    """Keeps 16 entries, deletes the next 36, and turns the later keys back by as many."""
    cosines, sines = decoder.rotary_emb(torch.zeros(1), torch.tensor([[-36]]))
    for layer in cache.layers:
        later = layer.keys[:, :, 52:]
        layer.keys = torch.cat(
            [layer.keys[:, :, :16], later * cosines + rotate_half(later) * sines], 2
        )
        layer.values = torch.cat([layer.values[:, :, :16], layer.values[:, :, 52:]], 2)


@pytest.mark.parametrize(("device", "seconds"), [("cpu", 35), ("cuda", 29)])
@torch.no_grad()
def test_audio8_equals_its_parts_with_a_cache_that_is_cut_and_turned(
    tmp_path, speech, device, seconds
):
    folder = random_lockstep.write(tmp_path / "model", "audio8")
    samples = speech[: seconds * 16000 + 99]
    got = our_logits(folder, samples, device)
    assert len(got) == (len(samples) + 14 * PERIOD - 40) // PERIOD + 1

    weights = load_file(folder / "model.safetensors")
    decoder, cache = audio8_decoder(weights), tf.DynamicCache()
    ids = torch.tensor([151644, 151668] + [151665] * 16 + fed_back(len(got)))
    inputs = audio8_sound(weights, samples, len(got)) + decoder.embed_tokens(ids)
    expected = []
    for rows in inputs[:18], *inputs[18:, None]:
        if cache.get_seq_length() == 375:
            roll(decoder, cache)
        hidden = decoder(inputs_embeds=rows[None], cache=cache, use_cache=True).last_hidden_state
        expected.append(decoder.embed_tokens.weight[:1200] @ hidden[0, -1])
    assert cache.get_seq_length() < len(inputs)
    assert np.abs(got - torch.stack(expected).numpy()).max() < TOLERANCES[device]
