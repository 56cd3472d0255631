"""Every family of Whisper loads from its config alone, and computes what transformers does."""

import pytest
import torch

from heavy.random_model import ENGLISH, LARGE_V3, Shape, save_random_model
from heavy.reference import EXACT, Reference, tokens_of

SHAPES = {
    "large-v3": Shape(LARGE_V3, mel_bins=128, dtype=torch.float16),
    "large-v3-sharded": Shape(LARGE_V3, mel_bins=128, sharded=True),
    "turbo": Shape(LARGE_V3, mel_bins=128, encoder_layers=4, dtype=torch.bfloat16),
    "distilled": Shape(
        encoder_layers=3, decoder_layers=1, alignment_heads=False, dtype=torch.float16, sharded=True
    ),
    "english": Shape(ENGLISH),
    "english-distilled": Shape(
        ENGLISH, encoder_layers=3, alignment_heads=False, dtype=torch.bfloat16, sharded=True
    ),
    "odd-head-sizes": Shape(width=66, encoder_heads=2, decoder_heads=6, feed_forward=101),
}


@pytest.fixture(scope="module", params=SHAPES)
def shape(request):
    return SHAPES[request.param]


@pytest.fixture(scope="module")
def reference(shape, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    save_random_model(shape, folder)
    assert (len(list(folder.glob("*.safetensors"))) > 1) == shape.sharded
    return Reference(folder)


@pytest.fixture(scope="module")
def paths(librivox):
    return [clip.path for clip in librivox[:3]]


def test_exact_tokens(troupe, shape, reference, paths):
    # Without a language, both sides detect one.
    options = {} if shape.vocabulary == ENGLISH else {"task": "transcribe"}
    expected = [reference.tokens(path, **options) for path in paths]
    assert len(set(map(tuple, expected))) == len(paths), "the tokens must depend on the audio"
    assert all(len(set(tokens)) >= 10 for tokens in expected), "the tokens must vary"

    results = troupe.transcribe(*EXACT, "--no-guards", *paths, model=reference.name)
    assert [tokens_of(result) for result in results] == expected


def test_default_mode_times_its_words(troupe, reference, paths):
    for result in troupe.transcribe("--no-guards", "--words", *paths, model=reference.name):
        times = [word[edge] for word in result["words"] for edge in ("start", "end")]
        assert times == sorted(times)
        assert 0 <= times[0] < times[-1] <= result["duration"]


def test_large_v3_has_one_more_language(troupe, paths, tmp_path):
    save_random_model(SHAPES["large-v3"], tmp_path)
    reference = Reference(tmp_path)
    expected = reference.tokens(paths[0], language="yue", task="translate")
    assert expected != reference.tokens(paths[0], language="su", task="translate")
    assert expected != reference.tokens(paths[0], language="yue", task="transcribe")

    flags = ["--no-guards", "--language", "yue", "--translate"]
    [result] = troupe.transcribe(*EXACT, *flags, paths[0], model=tmp_path)
    assert tokens_of(result) == expected
