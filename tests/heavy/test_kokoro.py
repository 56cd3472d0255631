"""Kokoro's network beside ONNX Runtime's, from the same phonemes, style and noise."""

# ruff: noqa: RUF001
import json
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from onnx import helper, numpy_helper

from support.kokoro import seeded_styles

SENTENCE = "pɹˈɪntɪŋ, ɪn ði ˈOnli sˈɛns ðæt kənsˈɜɹnz ˌʌs; dˈʌz ɪt dˈɪfəɹ fɹʌm mˈOst ˈɑɹts?"
GENERATOR = "/decoder/decoder/generator/"
# The export leaves out the division by the overlap of the windows, which PyTorch's inverse has.
EXPORTED_GAIN = 1.5


def insert_after(graph, value, operation, other):
    place, node = next((i, n) for i, n in enumerate(graph.node) if value in n.output)
    node.output[0] = f"{value} before {other}"
    graph.node.insert(place + 1, helper.make_node(operation, [node.output[0], other], [value]))


@pytest.fixture(scope="module")
def network(troupe) -> Path:
    return Path(troupe.run("pull", "kokoro").stdout.strip())


@pytest.fixture(scope="module")
def reference(network):
    """The export has lost the source's noise, which this puts back as an input. And the phases of
    the two real bins are π or -π there as rounding falls, and always π in training."""
    model = onnx.load(network)
    graph = model.graph
    source = f"{GENERATOR}m_source/"
    product = next(node for node in graph.node if node.name == f"{source}l_linear/MatMul")
    weights = next(each for each in graph.initializer if each.name == product.input[1])
    gain = np.linalg.norm(numpy_helper.to_array(weights))
    is_real = np.isin(np.arange(11), [0, 10])[:, None]
    constants = {"voiced": gain * (0.003 - 0.1 / 3), "unvoiced": gain * 0.1 / 3}
    constants |= {"keep": ~is_real, "tiny": is_real * 1e-30}
    for name, value in constants.items():
        graph.initializer.append(numpy_helper.from_array(np.array(value, np.float32), name))
    graph.initializer.extend(numpy_helper.from_array(np.array([i]), str(i)) for i in (0, 1))
    graph.input.append(helper.make_tensor_value_info("noise", 1, [1, None, 1]))
    place = list(graph.node).index(product)
    for node in reversed(
        [
            helper.make_node("Mul", [f"{source}l_sin_gen/Cast_output_0", "voiced"], ["change"]),
            helper.make_node("Add", ["change", "unvoiced"], ["level"]),
            helper.make_node("Shape", ["level"], ["length"], start=1, end=2),
            helper.make_node("Slice", ["noise", "0", "length", "1"], ["used"]),
            helper.make_node("Mul", ["level", "used"], ["added"]),
        ]
    ):
        graph.node.insert(place, node)
    insert_after(graph, product.output[0], "Add", "added")
    insert_after(graph, f"{GENERATOR}Gather_5_output_0", "Mul", "keep")
    insert_after(graph, f"{GENERATOR}Gather_5_output_0", "Add", "tiny")
    # A test can also give the source's spectra, with `own` as 0.
    for name, operation in ("own", "Mul"), ("given", "Add"):
        graph.input.append(helper.make_tensor_value_info(name, 1, None))
        insert_after(graph, f"{GENERATOR}Concat_3_output_0", operation, name)
    for name in "/encoder/Clip_output_0", "/encoder/F0_proj/Conv_output_0":
        graph.output.append(helper.make_tensor_value_info(name, 1, None))
    return onnxruntime.InferenceSession(model.SerializeToString())


def decibels(got, expected) -> float:
    assert got.shape == expected.shape
    return 20 * np.log10(np.linalg.norm(expected) / np.linalg.norm(got - expected))


def magnitudes(samples):
    window = torch.hann_window(1024)
    return torch.stft(torch.tensor(samples), 1024, 256, window=window, return_complex=True).abs()


def agreement(troupe, network, reference, phonemes, speed, device) -> dict[str, float]:
    """Checks the durations, and tells how far each other difference lies below its signal."""
    symbols = json.loads((network.parents[1] / "tokenizer.json").read_text())["model"]["vocab"]
    ids = [0, *(symbols[letter] for letter in phonemes), 0]
    style = seeded_styles(1)[0]
    noise = np.random.default_rng(2).standard_normal(600_000, np.float32)
    inputs = {"input_ids": [ids], "style": [style], "speed": [speed], "noise": noise[None, :, None]}
    expected, durations, pitch = reference.run(None, inputs | {"own": [1.0], "given": [0.0]})

    program = troupe.binary.parents[1] / "tests/models/kokoro_samples"
    command = [program, network, device, *map(str, [speed, *ids])]
    output = subprocess.check_output(command, input=style.tobytes() + noise.tobytes())
    ends = np.cumsum([len(ids), pitch.size, 22 * (expected.size // 5 + 1)])
    our_durations, our_pitch, source, samples = np.split(np.frombuffer(output, np.float32), ends)
    assert our_durations.tolist() == durations[0].tolist()
    given = {"own": [0.0], "given": source.reshape(1, -1, 22).transpose(0, 2, 1).copy()}
    from_our_source = reference.run(None, inputs | given)[0][0]
    samples = samples * EXPORTED_GAIN
    return {
        "pitch": decibels(our_pitch, pitch.ravel()),
        "spectrum": decibels(magnitudes(samples), magnitudes(expected[0])),
        # The export divides its first ten samples by a wrong sum of windows.
        "waveform from one source": decibels(samples[10:-10], from_our_source[10:-10]),
    }


@pytest.mark.parametrize(("phonemes", "speed"), [(SENTENCE, 1), ("nˈO.", 0.5)])
def test_it_has_the_durations_and_the_spectrum(troupe, network, reference, phonemes, speed):
    found = agreement(troupe, network, reference, phonemes, speed, "cpu")
    # The source's phases wrap round, so the least change in pitch is felt: ONNX Runtime agrees with
    # itself to only 27 dB when the style is changed by two parts in a million.
    assert found["spectrum"] > 22, found
    assert found["pitch"] > 90, found
    assert found["waveform from one source"] > 70, found


def test_the_kernels_for_a_card_agree_as_far_as_float16_allows(troupe, network, reference):
    found = agreement(troupe, network, reference, "nˈO.", 2, "cuda")
    assert found["pitch"] > 50, found
    assert found["waveform from one source"] > 30, found
