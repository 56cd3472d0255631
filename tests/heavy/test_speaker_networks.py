"""The speaker networks beside ONNX Runtime, and beside PyTorch on kaldi-native-fbank's features."""

import runpy

import kaldi_native_fbank as knf
import numpy as np
import onnxruntime
import pytest
import torch
from huggingface_hub import hf_hub_download

from fixtures.speaker_model import speaker_model, speaker_model_source
from support import sound
from support.speaker_networks import SEGMENTATION, activity, outputs


@pytest.fixture(scope="module")
def talk(librivox, cards) -> np.ndarray:
    """Two speakers in turn, and for a while at once."""
    first, second = (
        np.concatenate([sound.load(clip.path) for clip in clips]) for clips in (librivox, cards)
    )
    return np.concatenate(
        [first[:64000], first[64000:96000] + second[:32000], second[32000:], first]
    )


def segmented_by_onnx_runtime(window: np.ndarray) -> np.ndarray:
    session = onnxruntime.InferenceSession(hf_hub_download(SEGMENTATION, "onnx/model.onnx"))
    padded = np.pad(window, (0, 160000 - len(window))).astype(np.float32)
    return session.run(None, {"input_values": padded[None, None]})[0][0]


def embedded_by_pytorch(clips: list[np.ndarray]) -> np.ndarray:
    network = runpy.run_path(str(speaker_model_source()))["CAMPPlus"](embedding_size=192).eval()
    network.load_state_dict(torch.load(speaker_model(), weights_only=True))
    # This copy of the network ends in a ReLU, which its makers' does not have.
    del network.xvector.dense.nonlinear.relu
    options = knf.FbankOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins = 80
    embeddings = []
    for clip in clips:
        kaldi = knf.OnlineFbank(options)
        kaldi.accept_waveform(16000, clip.tolist())
        kaldi.input_finished()
        banks = np.stack([kaldi.get_frame(frame) for frame in range(kaldi.num_frames_ready)])
        with torch.no_grad():
            embedding = network(torch.from_numpy(banks - banks.mean(axis=0))[None])[0].numpy()
        embeddings.append(embedding / np.linalg.norm(embedding))
    return np.stack(embeddings)


def test_segmentation_in_float32(talk, music):
    windows = [talk[:160000], talk[100000:260000] / 100, sound.load(music)[:160000]]
    expected = [segmented_by_onnx_runtime(window) for window in windows]
    np.testing.assert_allclose(activity(windows, precision="float32"), expected, atol=1e-3)


def test_segmentation_of_a_short_window(talk):
    """As probabilities, since rounding builds up in the instance norms' sums over the silence."""
    got = activity([talk[:16000]], precision="float32")[0]
    np.testing.assert_allclose(
        np.exp(got), np.exp(segmented_by_onnx_runtime(talk[:16000])), atol=1e-3
    )


def test_segmentation_on_the_cuda_backend(talk):
    """As probabilities, and in float16."""
    got = activity([talk[:160000]], device="cuda")[0]
    errors = np.abs(np.exp(got) - np.exp(segmented_by_onnx_runtime(talk[:160000])))
    assert errors.max() < 0.05
    assert errors.mean() < 1e-3


def test_embeddings_in_float32(talk):
    """The shortest and longest, and at the edges of a frame, a stretch and a mask's segment."""
    clips = [talk[8000 : 8000 + count] for count in (1600, 16079, 32240, 32400, 80400, 480000)]
    clips.append(np.concatenate([talk[:20000], np.zeros(8000, np.float32)]))
    got = outputs(speaker_model(), clips, precision="float32")
    np.testing.assert_allclose(got, embedded_by_pytorch(clips), atol=1e-4)


def test_embeddings_on_the_cuda_backend(talk):
    clips = [talk[8000:42000], talk[100000:108000]]
    got = outputs(speaker_model(), clips, device="cuda")
    np.testing.assert_allclose(got, embedded_by_pytorch(clips), atol=3e-3)
