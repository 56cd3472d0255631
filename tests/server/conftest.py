import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from openai import DefaultHttpxClient, OpenAI

from fixtures.speaker_model import speaker_model
from support import sound
from support.hub import Hub
from support.raw_client import RawClient
from support.server import PATIENCE_SECONDS, Server


@pytest.fixture(scope="session")
def folder(tmp_path_factory) -> Path:
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="session")
def speech(librivox) -> Path:
    """One sentence, which has the words "have been made", in 3.29 seconds."""
    return librivox[4].path


@pytest.fixture(scope="session")
def silence(folder) -> Path:
    """0.1 seconds, for tests that need a result and no words."""
    return sound.save(folder / "silence.wav", sound.noise(0.1))


@pytest.fixture(scope="session")
def two_pieces(folder, speech, cards) -> Path:
    """The speech, 30 seconds of silence, and a playing card."""
    parts = sound.load(speech), sound.noise(30), sound.load(cards[0].path)
    return sound.save(folder / "two-pieces.wav", *parts)


@pytest.fixture(scope="session")
def hours(folder, librivox) -> bytes:
    """Two hours of speech as MP3, for work that is still going on when a test looks."""
    once = sound.save(folder / "once.wav", *(sound.load(clip.path) for clip in librivox))
    command = ["ffmpeg", "-nostdin", "-v", "error", "-i", once, "-b:a", "16k", "-f", "mp3"]
    command += ["-write_xing", "0", "-id3v2_version", "0", "-"]
    return subprocess.run(command, capture_output=True, check=True).stdout * 300


@pytest.fixture(scope="session")
def second_model(folder, snapshot) -> Path:
    """The same weights, in a folder named "second"."""
    link = folder / "second"
    link.symlink_to(snapshot)
    return link


@pytest.fixture
def hub(snapshot, tmp_path) -> Iterator[Hub]:
    with Hub(snapshot, tmp_path / "cache") as running:
        yield running


@pytest.fixture(scope="session")
def server(troupe, second_model) -> Iterator[Server]:
    """Shared by the tests that leave it as they found it."""
    settings = {"models": [str(second_model)], "aliases": {"fast": "tiny"}, "log": "json"}
    config = {"server": settings, "speakers": {"model": str(speaker_model())}}
    with Server(troupe, config=config) as running:
        yield running


@pytest.fixture
def http(server) -> Iterator[RawClient]:
    client = RawClient(server)
    yield client
    client.await_idle()


@pytest.fixture
def start(troupe) -> Iterator[Callable[..., RawClient]]:
    """Starts a server for one test. `settings` are its section of the configuration file."""
    with ExitStack() as cleanup:

        def run(*flags, settings=None, config=None, **options) -> RawClient:
            config = (config or {}) | ({"server": settings} if settings else {})
            server = Server(troupe, *flags, config=config or None, **options)
            return RawClient(cleanup.enter_context(server))

        yield run


@pytest.fixture
def sdk_for() -> Iterator[Callable[..., OpenAI]]:
    """Makes OpenAI clients, which try once unless told otherwise."""
    with ExitStack() as cleanup:

        def make(server: Server, verify=False, **options) -> OpenAI:
            defaults = {"api_key": "unused", "max_retries": 0, "timeout": 3 * PATIENCE_SECONDS}
            client = OpenAI(
                base_url=f"{server.url}/v1",
                http_client=DefaultHttpxClient(verify=verify, trust_env=False),
                **defaults | options,
            )
            return cleanup.enter_context(client)

        yield make


@pytest.fixture
def sdk(sdk_for, server) -> OpenAI:
    return sdk_for(server)


@pytest.fixture
def transcribe(sdk) -> Callable:
    """The SDK's own call, with a model."""
    return lambda file, **fields: sdk.audio.transcriptions.create(
        file=file, **{"model": "whisper-1"} | fields
    )


@pytest.fixture
def in_background() -> Iterator[Callable[..., Future]]:
    with ThreadPoolExecutor(16) as threads:
        yield threads.submit
