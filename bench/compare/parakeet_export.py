"""Writes Parakeet in int8, in the files and with the tensor names that onnx-asr reads."""

import json
import tempfile
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoTokenizer, ParakeetForTDT

from bench.compare import MEL_FRAMES_A_SECOND
from bench.compare.parakeet_graphs import DecoderAndJoint, Encoder

# The table of positions must cover the longest piece. Only the part in use takes memory.
LONGEST_SECONDS = 90


def export(source: Path, folder: Path) -> None:
    model = ParakeetForTDT.from_pretrained(source, dtype=torch.float32).eval().requires_grad_(False)
    folder.mkdir()
    _write_encoder(model, folder / "encoder-model.int8.onnx")
    _write_decoder(model, folder / "decoder_joint-model.int8.onnx")
    _write_vocabulary(source, model.config, folder / "vocab.txt")
    settings = {
        "features_size": model.config.encoder_config.num_mel_bins,
        "subsampling_factor": model.config.encoder_config.subsampling_factor,
        "max_tokens_per_step": model.config.max_symbols_per_step,
    }
    (folder / "config.json").write_text(json.dumps(settings))


def _write_encoder(model: Any, path: Path) -> None:
    config = model.config.encoder_config
    most_frames = LONGEST_SECONDS * MEL_FRAMES_A_SECOND // config.subsampling_factor + 1
    inputs = {
        "audio_signal": torch.zeros(1, config.num_mel_bins, MEL_FRAMES_A_SECOND + 1),
        "length": torch.tensor([MEL_FRAMES_A_SECOND]),
    }
    varying = {"audio_signal": {2: "mel_frames"}, "outputs": {2: "frames"}}
    _write_graph(Encoder(model, most_frames), inputs, ["outputs", "encoded_lengths"], varying, path)


def _write_decoder(model: Any, path: Path) -> None:
    layers, width = model.config.num_decoder_layers, model.config.decoder_hidden_size
    inputs = {
        "encoder_outputs": torch.zeros(1, width, 1),
        "targets": torch.zeros(1, 1, dtype=torch.int32),
        "target_length": torch.ones(1, dtype=torch.int32),
        "input_states_1": torch.zeros(layers, 1, width),
        "input_states_2": torch.zeros(layers, 1, width),
    }
    outputs = ["outputs", "prednet_lengths", "output_states_1", "output_states_2"]
    _write_graph(DecoderAndJoint(model), inputs, outputs, {}, path)


def _write_graph(
    graph: torch.nn.Module,
    inputs: dict[str, torch.Tensor],
    outputs: list[str],
    varying: dict[str, dict[int, str]],
    path: Path,
) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch, torch.no_grad():
        exported, quantised = f"{scratch}/float32.onnx", f"{scratch}/int8.onnx"
        torch.onnx.export(
            graph.eval(),
            tuple(inputs.values()),
            exported,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=varying,
            opset_version=17,
            dynamo=False,
        )
        # Without VNNI, sums of full 8-bit weights overflow; `reduce_range` keeps them to 7 bits.
        quantize_dynamic(
            exported,
            quantised,
            op_types_to_quantize=["MatMul", "LSTM"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
        _save_ready_to_run(quantised, path)


def _save_ready_to_run(source: str, path: Path) -> None:
    """Saves the optimised graph and its packed weights, so that a start only has to map them."""
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = str(path)
    entries = {
        "session.optimized_model_external_initializers_file_name": f"{path.name}.data",
        "session.save_external_prepacked_constant_initializers": "1",
    }
    for name, value in entries.items():
        options.add_session_config_entry(name, value)
    onnxruntime.InferenceSession(source, options, ["CPUExecutionProvider"])


def _write_vocabulary(source: Path, config: Any, path: Path) -> None:
    tokens = AutoTokenizer.from_pretrained(source).convert_ids_to_tokens(range(config.vocab_size))
    tokens[config.blank_token_id] = "<blk>"
    lines = (f"{token} {number}\n" for number, token in enumerate(tokens))
    path.write_text("".join(lines), encoding="utf-8")
