"""Pocket TTS beside its makers' package, on random weights in the layout of the real files."""

import copy
import json
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import sentencepiece
import tokenizers
import torch
import yaml

from fixtures import random_pocket
from support import sound
from support.building import ROOT, run

# Importing the package leaves torch with one thread, and other tests share this process.
THREADS = torch.get_num_threads()
from pocket_tts import TTSModel, export_model_state  # noqa: E402
from pocket_tts.default_parameters import get_default_voice_for_language  # noqa: E402
from pocket_tts.models.text_chunking import prepare_text_prompt  # noqa: E402
from pocket_tts.utils.config import CONFIGS_DIR, load_config  # noqa: E402
from pocket_tts.utils.utils import get_predefined_voice  # noqa: E402

torch.set_num_threads(THREADS)

TEXT = "The quick brown fox jumps over the lazy dog."
# Enough English to train a tokenizer on, which every Debian system has.
PROSE = Path("/usr/share/common-licenses/GPL-3")
# After so many, Mimi's attention has left its window and gone round its pages.
FRAMES = 36
FADE = 120
NO_PACKED_FILE = {"HF_ASSETS_CACHE": "/dev/null"}
OTHER_LANGUAGES = "dutch", "french", "german", "italian", "portuguese", "spanish"
NAMES = {"english": "pocket"} | {language: f"pocket-{language}" for language in OTHER_LANGUAGES}


def published(name: str) -> dict:
    return yaml.safe_load((CONFIGS_DIR / f"{name}.yaml").read_text())


def ours(
    voice: str, device: str, frames: int, *texts: str, env=None
) -> list[dict[str, np.ndarray]]:
    command = [ROOT / "build/tests/models/pocket_latents", voice, device, str(frames), *texts]
    done = subprocess.run(command, capture_output=True, env=env or {})
    assert done.returncode == 0, done.stderr
    lines = map(json.loads, done.stdout.splitlines())
    return [{name: np.array(values) for name, values in line.items()} for line in lines]


def theirs(model: TTSModel, state: dict, noise: np.ndarray) -> dict[str, np.ndarray]:
    rows = iter(torch.tensor(noise).reshape(-1, model.flow_lm.ldim))
    latents, ends = [], []

    def draw(tensor: torch.Tensor, **_) -> None:
        # It also draws a frame after the text, and one after the last, and uses neither.
        tensor[:] = next(rows, 0) if len(ends) > 1 else 0

    hooks = [
        model.flow_lm.register_forward_hook(lambda *call: latents.append(call[2][0])),
        model.flow_lm.out_eos.register_forward_hook(lambda *call: ends.append(call[2])),
    ]
    with mock.patch("torch.nn.init.normal_", draw):
        made = model.generate_audio(state, TEXT)
    for hook in hooks:
        hook.remove()
    latents, ends = (torch.cat(each[1:-1]).numpy().ravel() for each in (latents, ends))
    return {"sound": made.numpy(), "latents": latents, "end_logits": ends}


def decibels(got: np.ndarray, expected: np.ndarray) -> float:
    assert got.shape == expected.shape
    return 10 * np.log10(np.sum(expected**2) / np.sum((got - expected) ** 2))


@pytest.fixture(scope="module", autouse=True)
def _set_up() -> Iterator[None]:
    run(ROOT / "scripts/build", "release", "pocket_latents")
    torch.set_num_threads(1)  # The package has two threads of its own.
    yield
    torch.set_num_threads(THREADS)


@pytest.fixture(scope="module")
def recording(librivox, tmp_path_factory) -> Path:
    """At the model's own rate, since the two programs resample differently."""
    path = tmp_path_factory.mktemp("pocket") / "me.wav"
    run("ffmpeg", "-nostdin", "-v", "error", "-i", librivox[4].path, "-ar", "24000", path)
    return path


def made_with(config: dict, folder: Path, recording: Path, frames: int) -> TTSModel:
    """It has a stored voice, "saved", which the package has exported."""
    ending = {"default_eos_threshold": -1000, "model_recommended_frames_after_eos": frames - 6}
    model = TTSModel.load_model(config=random_pocket.write(folder, config, **ending))
    state = model.get_state_for_audio_prompt(recording)
    export_model_state(state, folder / "embeddings/saved.safetensors")
    return model


@pytest.fixture(scope="module", params=["english", "english_2m_2026-10"])
def model(request, recording, tmp_path_factory) -> Iterator[TTSModel]:
    """The small one has another flow, shared heads, and channels that need padding."""
    folder = tmp_path_factory.mktemp("pocket") / "model"
    yield made_with(published(request.param), folder, recording, FRAMES)
    shutil.rmtree(folder)


@pytest.mark.parametrize("kind", ["stored", "cloned"])
def test_in_float32_it_is_the_package(troupe, model, recording, kind):
    voice = f"{model.origin}:{'saved' if kind == 'stored' else recording}"
    [got] = ours(voice, "cpu", FRAMES, TEXT)
    state = model.get_state_for_audio_prompt(model.origin.parent / "embeddings/saved.safetensors")
    expected = theirs(model, state, got["noise"])
    for name in "latents", "end_logits":
        np.testing.assert_allclose(got[name], expected[name], atol=1e-4, rtol=0)
    assert 0.01 < np.abs(expected["sound"]).max() < 1
    assert decibels(got["sound"][FADE:], expected["sound"][FADE:]) > 80

    # The program also fades the end out, and rounds to 16 bits.
    expected["sound"][-FADE:] *= np.linspace(1, 0, FADE)
    flags = "--voice", voice, "--precision", "float32"
    spoken = troupe.speak(TEXT, *flags, env=NO_PACKED_FILE)
    assert decibels(sound.of_wav(spoken), expected["sound"]) > 60


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")
@pytest.mark.parametrize("model", ["english"], indirect=True)
def test_eight_bits_cost_no_more_than_in_the_package(troupe, model):
    voice = f"{model.origin}:alba"
    noise = ours(voice, "cpu", FRAMES, TEXT)[0]["noise"]
    state = model.get_state_for_audio_prompt(model.origin.parent / "embeddings/alba.safetensors")
    exact = theirs(model, state, noise)["sound"][:-FADE]
    quantised = TTSModel.load_model(config=model.origin, quantize=True)
    bound = decibels(theirs(quantised, state, noise)["sound"][:-FADE], exact)
    spoken = sound.of_wav(troupe.speak(TEXT, "--voice", voice, env=NO_PACKED_FILE))
    assert decibels(spoken[:-FADE], exact) > bound


def test_the_gpu_kernels_give_the_same(recording, tmp_path):
    """With the third kind of flow."""
    config = copy.deepcopy(random_pocket.SMALL)
    config["flow_lm"]["flow"]["type"] = "drifting"
    model = made_with(config, tmp_path / "model", recording, 8)
    [got] = ours(f"{model.origin}:{recording}", "cuda", 8, TEXT)
    expected = theirs(model, model.get_state_for_audio_prompt(recording), got["noise"])
    assert decibels(got["latents"], expected["latents"]) > 40
    assert decibels(got["sound"][FADE:], expected["sound"][FADE:]) > 40


@pytest.fixture(scope="module")
def trained(tmp_path_factory) -> Path:
    """A real unigram model in both kinds of file, with no ending."""
    prefix = tmp_path_factory.mktemp("pocket") / "tokenizer"
    settings = {"vocab_size": 1000, "byte_fallback": True, "normalization_rule_name": "identity"}
    settings |= {"remove_extra_whitespaces": False, "minloglevel": 2}
    sentencepiece.SentencePieceTrainer.train(input=str(PROSE), model_prefix=str(prefix), **settings)
    pieces = sentencepiece.SentencePieceProcessor(f"{prefix}.model")
    vocabulary = [(pieces.id_to_piece(own), pieces.get_score(own)) for own in range(1000)]
    converted = tokenizers.Tokenizer(tokenizers.models.Unigram(vocabulary, 0, True))
    steps = tokenizers.normalizers
    converted.normalizer = steps.Sequence([steps.Prepend("▁"), steps.Replace(" ", "▁")])
    converted.save(f"{prefix}.json")
    return prefix


@pytest.mark.parametrize("ending", [".model", ".json"])
@pytest.mark.parametrize("name", ["english_2026-01", "french", "spanish"])
def test_text_becomes_the_packages_tokens(trained, ending, name, tmp_path):
    config, file = published(name), trained.with_suffix(ending)
    config["flow_lm"]["lookup_table"]["tokenizer_path"] = str(file)
    texts = ["hi", "¿qué tal?", 'she said "no",', "a list: one; two (or three) —", "Wait..."]
    texts += ['"Why?", he asked', "élan \u2019n\u2019 日本 😀 x", "It costs 3.5, they say:"]
    texts += PROSE.read_text().split()[:600:10]
    texts = [text for text in texts if any(map(str.isalnum, text))]
    path = random_pocket.write_config(tmp_path / "own.yaml", config)
    pieces = sentencepiece.SentencePieceProcessor(str(trained.with_suffix(".model")))
    for text, got in zip(texts, ours(str(path), "cpu", 0, *texts), strict=True):
        written, _ = prepare_text_prompt(
            text,
            config.get("pad_with_spaces_for_short_inputs", False),
            config.get("remove_semicolons", False),
            replace_characters=config.get("replace_characters"),
        )
        assert list(got["tokens"]) == pieces.encode(written), text


def put_in_cache(cache: Path, place: str, file: Path) -> Path:
    whole, commit = place.removeprefix("hf://").split("@")
    owner, repository, name = whole.split("/", 2)
    link = cache / f"models--{owner}--{repository}/snapshots/{commit}/{name}"
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(file)
    return link


def sizes_of(language: str) -> tuple:
    config = load_config(CONFIGS_DIR / f"{language}.yaml")
    config.flow_lm.lookup_table.tokenizer_path = ""
    return config.flow_lm, config.mimi, config.default_temperature, config.default_eos_threshold


@pytest.mark.parametrize("model", ["english"], indirect=True)
def test_the_named_models_are_those_of_the_packages_configs(troupe, model, recording, tmp_path):
    """A cache has one set of random files, at the places that the package's configs give."""
    folder = model.origin.parent
    variables = {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"} | NO_PACKED_FILE
    marks = {mark for name in NAMES for mark in published(name)["replace_characters"]} | {";"}
    for language, name in NAMES.items():
        config = published(language)
        voice = get_predefined_voice(language, get_default_voice_for_language(language))
        places = {config["weights_path_without_voice_cloning"]: "model.safetensors"}
        places[config["flow_lm"]["lookup_table"]["tokenizer_path"]] = "tokenizer.json"
        places[voice] = "embeddings/alba.safetensors"
        for place, own in places.items():
            put_in_cache(tmp_path / "hub", place, folder / own)
        assert "without-voice-cloning" in troupe.run("pull", name, env=variables).stdout
        gated = put_in_cache(tmp_path / "hub", config["weights_path"], folder / "model.safetensors")
        assert troupe.run("pull", name, env=variables).stdout == f"{gated}\n"

        pair = name, str(CONFIGS_DIR / f"{language}.yaml")
        texts = [f"a{mark}b" for mark in sorted(marks)]
        named, given = (ours(each, "cpu", 0, *texts, env=variables) for each in pair)
        assert [list(each["tokens"]) for each in named] == [list(each["tokens"]) for each in given]
        assert sizes_of(language) == sizes_of("english")
    named, given = (
        troupe.speak("Hi.", "--voice", f"{each}:{recording}", env=variables) for each in pair
    )
    assert named == given
