"""Fixtures for the tests that run the program. Plain helpers are in the `support` package."""

import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from fixtures import random_lockstep, random_pocket, recordings
from fixtures.recordings import Clip
from support import conversation
from support.conversation import Conversation
from support.edited_model import EditedModel
from support.kokoro import folder_with_voices
from support.program import MODEL, Troupe

# The expected results are a CPU's, also on a machine with a GPU.
os.environ["CUDA_VISIBLE_DEVICES"] = ""


@pytest.fixture(scope="session")
def troupe() -> Troupe:
    default = Path(__file__).parent.parent / "build/bin/troupe"
    binary = Path(os.environ.get("TROUPE_BINARY", default)).absolute()
    if not binary.is_file():
        pytest.fail(f"{binary} is missing: use ./run test, or set TROUPE_BINARY", pytrace=False)
    return Troupe(binary)


@pytest.fixture(scope="session")
def librivox() -> list[Clip]:
    return recordings.librivox()


@pytest.fixture(scope="session")
def cards() -> list[Clip]:
    return recordings.cards()


@pytest.fixture(scope="session")
def prompt() -> Callable[..., Clip]:
    return recordings.prompt


@pytest.fixture(scope="session")
def music() -> Path:
    return recordings.music()


@pytest.fixture(scope="session")
def dialogue(tmp_path_factory) -> Conversation:
    return conversation.dialogue(tmp_path_factory.mktemp("dialogue") / "the dialogue.wav")


@pytest.fixture(scope="session", params=["audio8", "voxtral"])
def lockstep_model(request, tmp_path_factory) -> Path:
    return random_lockstep.write(tmp_path_factory.mktemp("lockstep") / request.param, request.param)


@pytest.fixture(scope="session")
def pocket(tmp_path_factory) -> Path:
    """The config of a small Pocket TTS, named "random"."""
    return random_pocket.write(tmp_path_factory.mktemp("pocket") / "model")


@pytest.fixture(scope="session")
def snapshot(troupe) -> Path:
    """The tiny model's folder in the cache."""
    return Path(troupe.run("pull", MODEL).stdout.strip())


@pytest.fixture
def edited(snapshot, tmp_path) -> Iterator[EditedModel]:
    """The tiny model, for a test to change."""
    model = EditedModel(snapshot, tmp_path / "edited")
    yield model
    shutil.rmtree(model.folder)


@pytest.fixture(scope="session")
def kokoro(troupe, tmp_path_factory) -> Path:
    return folder_with_voices(troupe, tmp_path_factory.mktemp("kokoro", numbered=False))
