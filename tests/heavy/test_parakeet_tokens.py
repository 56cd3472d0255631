"""In float32 and with no guards, Parakeet picks the tokens and frames that transformers picks."""

import shutil

import pytest
import torch
from huggingface_hub import hf_hub_download
from transformers import AutoFeatureExtractor, ParakeetForTDT, ParakeetTDTConfig

from heavy.reference import tokens_of
from support.sound import RATE, load, save

PARAKEET = "nvidia/parakeet-tdt-0.6b-v3"
EXACT = ("--precision", "float32", "--no-guards", "--words")


def emissions(model, extractor, path):
    """Each token that is no blank, with the frame that it starts at."""
    output = model.generate(**extractor(load(path), sampling_rate=RATE, return_tensors="pt"))
    starts = output.durations[0].cumsum(0) - output.durations[0]
    pairs = zip(output.sequences[0].tolist(), starts.tolist(), strict=True)
    return [(token, frame) for token, frame in pairs if token != model.config.blank_token_id]


def test_real_clips(troupe, librivox, cards, prompt, tmp_path):
    foreign = [prompt("agent-alreadyon", language) for language in ("es", "fr")]
    clips = [*librivox[:2], cards[0], *foreign]
    paths = [save(tmp_path / f"{n}.wav", load(clip.path)) for n, clip in enumerate(clips)]
    # Caching the float32 weights would take 2.5 GB, so the cache gets a path that is no folder.
    env = {"HF_ASSETS_CACHE": str(paths[0])}
    results = troupe.transcribe(*EXACT, *paths, model=PARAKEET, env=env)
    model = ParakeetForTDT.from_pretrained(PARAKEET, dtype=torch.float32)
    extractor = AutoFeatureExtractor.from_pretrained(PARAKEET)
    for path, result in zip(paths, results, strict=True):
        expected = emissions(model, extractor, path)
        assert len(expected) > 3
        assert tokens_of(result) == [token for token, _ in expected]
        assert {round(w["start"] / 0.08) for w in result["words"]} <= {f for _, f in expected}


@pytest.mark.parametrize(("factor", "taps", "bins"), [(4, 5, 80), (8, 3, 64)])
def test_every_size_comes_from_the_config(troupe, librivox, tmp_path, factor, taps, bins):
    encoder = {
        "hidden_size": 40,
        "num_attention_heads": 2,
        "num_hidden_layers": 2,
        "intermediate_size": 72,
        "conv_kernel_size": 7,
        "num_mel_bins": bins,
        "subsampling_factor": factor,
        "subsampling_conv_kernel_size": taps,
        "subsampling_conv_channels": 32,
        "scale_input": True,
        "attention_bias": True,
        "convolution_bias": True,
    }
    config = ParakeetTDTConfig(encoder_config=encoder, decoder_hidden_size=24, num_decoder_layers=3)
    torch.manual_seed(1)
    model = ParakeetForTDT(config).eval()
    with torch.no_grad():
        for name, values in model.state_dict().items():
            if values.is_floating_point():
                scale = 1.5 / values[0].numel() ** 0.5 if values.dim() > 1 else 0.2
                values.copy_(torch.randn(values.shape) * scale)
                if values.dim() == 1 and name.endswith(("weight", "running_var")):
                    values.abs_().add_(0.8)
        # As in a trained model, names such as <pad> never win, and neither does staying for ever.
        model.joint.head.bias[:274] = -50
        model.joint.head.bias[config.vocab_size] = -50
    model.generation_config.decoder_start_token_id = config.blank_token_id
    model.generation_config.suppress_tokens = [config.vocab_size + n for n in range(5)]
    model.save_pretrained(tmp_path)
    extractor = AutoFeatureExtractor.from_pretrained(PARAKEET, feature_size=bins)
    extractor.save_pretrained(tmp_path)
    shutil.copy(hf_hub_download(PARAKEET, "tokenizer.json"), tmp_path)

    expected = [token for token, _ in emissions(model, extractor, librivox[0].path)]
    assert len(set(expected)) > 5
    [result] = troupe.transcribe(*EXACT, librivox[0].path, model=tmp_path)
    assert tokens_of(result) == expected
