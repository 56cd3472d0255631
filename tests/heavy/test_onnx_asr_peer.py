"""The graphs that the benchmark gives onnx-asr compute what transformers' Parakeet does."""

import onnx
import onnx_asr
import pytest
import torch
from tokenizers import Tokenizer, models
from transformers import ParakeetForTDT, ParakeetTDTConfig, PreTrainedTokenizerFast

from bench.compare.parakeet_export import export
from bench.compare.parakeet_graphs import Encoder

MEL_BANDS = 128
TOKENS = 33
MOST_FRAMES = 40


@pytest.fixture(scope="module")
def model():
    torch.manual_seed(0)
    encoder = {
        "hidden_size": 64,
        "intermediate_size": 128,
        "num_attention_heads": 2,
        "num_hidden_layers": 2,
        "num_mel_bins": MEL_BANDS,
        "subsampling_conv_channels": 16,
        "initializer_range": 0.15,
    }
    config = ParakeetTDTConfig(
        encoder_config=encoder, vocab_size=TOKENS, blank_token_id=TOKENS - 1, decoder_hidden_size=32
    )
    made = ParakeetForTDT(config).eval().requires_grad_(False)
    for layer in made.encoder.layers:
        layer.conv.norm.running_mean.normal_()
        layer.conv.norm.running_var.uniform_(0.5, 2)
    return made


@pytest.fixture(scope="module")
def folder(model, tmp_path_factory):
    source = tmp_path_factory.mktemp("parakeet")
    model.save_pretrained(source)
    vocabulary = models.WordLevel({f"\u2581w{n}": n for n in range(TOKENS)}, "\u2581w0")
    PreTrainedTokenizerFast(tokenizer_object=Tokenizer(vocabulary)).save_pretrained(source)
    export(source, source / "onnx")
    return source / "onnx"


def features_and_encoding(model, length):
    """As onnx-asr gives them, the features have one frame more than their length."""
    features = torch.randn(1, MEL_BANDS, length + 1)
    features[:, :, length] = 0
    mask = torch.arange(length + 1)[None] < length
    encoded = model.get_audio_features(features.transpose(1, 2), mask)
    return features, encoded.pooler_output[:, : encoded.attention_mask.sum()]


@pytest.mark.parametrize("length", [5, 64, 203, 8 * MOST_FRAMES])
def test_the_rearranged_encoder_is_the_same_in_float32(model, length):
    features, wanted = features_and_encoding(model, length)
    got, frames = Encoder(model, MOST_FRAMES)(features, torch.tensor([length]))
    assert frames.tolist() == [wanted.shape[1]]
    torch.testing.assert_close(got.transpose(1, 2), wanted, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("length", [5, 64, 203])
def test_onnx_asr_gets_nearly_the_same_logits_in_int8(model, folder, length):
    peer = onnx_asr.load_model("nemo-conformer-tdt", folder, quantization="int8").asr
    features, wanted = features_and_encoding(model, length)
    encoded, frames = peer._encode(features.numpy(), torch.tensor([length]).numpy())
    assert frames.tolist() == [wanted.shape[1]]
    assert (torch.tensor(encoded) - wanted).norm() < 0.15 * wanted.norm()

    _, _, state = peer._decode([], peer._create_state(), encoded[0, 0])
    logits, _, _ = peer._decode([7], state, encoded[0, -1])
    predicted = model.decoder(torch.tensor([[TOKENS - 1, 7]]))[0, -1]
    wanted_logits = model.joint(predicted, torch.tensor(encoded[0, -1]))[:TOKENS]
    assert (torch.tensor(logits) - wanted_logits).norm() < 0.05 * wanted_logits.norm()


@pytest.mark.parametrize("name", ["encoder", "decoder_joint"])
def test_no_product_with_weights_is_left_in_float32(folder, name):
    graph = onnx.load(folder / f"{name}-model.int8.onnx", load_external_data=False).graph
    weights = {tensor.name for tensor in graph.initializer}
    products = {"MatMul", "FusedMatMul", "Gemm", "LSTM"}
    assert not [n.name for n in graph.node if n.op_type in products and weights & set(n.input)]
