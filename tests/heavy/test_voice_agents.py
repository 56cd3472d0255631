"""LiveKit's and Pipecat's own clients, with nothing changed but their address."""

import asyncio
import re
import socket
import sys
import types
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, suppress

import pytest
from livekit import rtc
from livekit.agents import APIConnectOptions, stt, utils
from livekit.plugins import openai

from fixtures import wheels
from support.building import ROOT
from support.live import pieces, raw
from support.program import VOICE
from support.server import PATIENCE_SECONDS, Server

# Pipecat is unpacked without its dependencies, since not every index has its resampler. All sound
# here is at the services' own rate, so nothing is resampled.
# ruff: noqa: E402
sys.path.append(str(wheels.unpacked("pipecat-ai", "1.19.0")))
sys.modules["pipecat_resampler"] = types.SimpleNamespace(Resampler=None, StreamResampler=None)

from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.services.openai.stt import OpenAIRealtimeSTTService, OpenAISTTService
from pipecat.services.openai.tts import OpenAIRealtimeTTSService, OpenAITTSService
from pipecat.workers.runner import WorkerRunner

RATE = 24000
SECOND = 2 * RATE
IDLE_SECONDS = 4
SPEECH = "It is a very long story, and nobody wants to hear the end of it. " * 400
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(scope="module")
def server(troupe) -> Iterator[Server]:
    settings = {"idle_timeout": f"{IDLE_SECONDS}s"}
    with Server(troupe, "--voice", VOICE, config={"server": settings}) as running:
        yield running


@pytest.fixture(scope="module")
def sentence(librivox) -> bytes:
    """It has the words "have been made", and a pause after them."""
    return raw(librivox[4].path) + bytes(SECOND * 3 // 2)


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """Fails the test if a client would connect or look up anywhere else."""
    connect, look_up = socket.socket.connect, socket.getaddrinfo

    def checked(host):
        if host != "127.0.0.1":
            pytest.fail(f"a client tried to reach {host}")
        return host

    monkeypatch.setattr(socket, "getaddrinfo", lambda h, *a, **k: look_up(checked(h), *a, **k))
    monkeypatch.setattr(
        socket.socket, "connect", lambda own, to: connect(own, (checked(to[0]), to[1]))
    )
    monkeypatch.setenv("no_proxy", "*")


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, 2 * PATIENCE_SECONDS))


async def until(holds: Callable[[], object]) -> None:
    while not holds():
        await asyncio.sleep(0.01)


class Line:
    """Carries connections to the server, and can drop them as a network does."""

    def __init__(self, server: Server):
        self.server = server
        self.sessions = 0  # Those whose settings the server has confirmed.
        self._ends: list[asyncio.StreamWriter] = []

    async def __aenter__(self):
        self._listener = await asyncio.start_server(self._carry, "127.0.0.1", 0)
        self.address = f"127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._listener.close()
        self.drop()

    def drop(self) -> None:
        for end in self._ends:
            end.transport.abort()

    async def _carry(self, from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self.server.port)
        self._ends += to_client, to_server
        with suppress(asyncio.CancelledError):
            await asyncio.gather(
                self._copy(from_client, to_server), self._copy(from_server, to_client)
            )

    async def _copy(self, reader, writer):
        with suppress(ConnectionError):
            while content := await reader.read(1 << 16):
                self.sessions += content.count(b'"session.updated"')
                writer.write(content)
                await writer.drain()
        writer.close()


def example(server: Server, heading: str) -> str:
    manual = (ROOT / "docs/live.md").read_text()
    code = re.search(rf"## {heading}\n.*?```python\n(.*?)```", manual, re.DOTALL)[1]
    return code.replace(":8000", f":{server.port}")


def text_of(troupe, sound: bytes) -> str:
    flags = "--model", "tiny", "--pcm", str(RATE), "--one-turn", "--language", "en"
    return troupe.run("transcribe", "--live", "-", *flags, stdin=sound).stdout.lower()


def test_the_manuals_livekit_example(server, capsys):
    exec(example(server, "LiveKit"), {})
    assert "book a table" in capsys.readouterr().out


@pytest.mark.parametrize("model", ["gpt-4o-mini-transcribe", "gpt-realtime-whisper"])
def test_livekit_listens_through_a_hold_and_a_lost_connection(server, sentence, model):
    async def hear(call) -> str:
        for piece in pieces(sentence, SECOND // 50):
            call.push_frame(rtc.AudioFrame(piece, RATE, 1, len(piece) // 2))
        async for event in call:
            if event.type == stt.SpeechEventType.FINAL_TRANSCRIPT:
                return event.alternatives[0].text

    async def main():
        async with utils.http_context.open(), Line(server) as line:
            address = {"base_url": f"http://{line.address}/v1", "api_key": "unused"}
            async with (
                openai.STT(model=model, use_realtime=True, **address) as ears,
                ears.stream(conn_options=APIConnectOptions(retry_interval=0.1)) as call,
            ):
                assert "have been made" in await hear(call)
                if model == "gpt-4o-mini-transcribe":
                    await asyncio.sleep(IDLE_SECONDS + 1)
                    assert "have been made" in await hear(call)
                assert line.sessions == 1
                line.drop()
                await until(lambda: line.sessions == 2)
                assert "have been made" in await hear(call)

    run(main())


def test_livekit_speaks_after_an_interruption_and_hears_it_as_a_file(server):
    async def main():
        address = {"base_url": f"{server.url}/v1", "api_key": "unused"}
        async with openai.TTS(**address) as voice, openai.STT(**address) as ears:
            async with voice.synthesize(SPEECH) as speech:
                await anext(speech)
            await asyncio.to_thread(server.logged, "/v1/audio/speech .*hung_up")
            heard = await ears.recognize(await voice.synthesize("Please go ahead.").collect())
        assert "please go ahead" in heard.alternatives[0].text.lower()

    run(main())


class Call:
    """A running pipeline, and the frames that have come out of it."""

    def __init__(self, *services):
        params = PipelineParams(audio_in_sample_rate=RATE, audio_out_sample_rate=RATE)
        self.worker = PipelineWorker(Pipeline(list(services)), params=params, enable_rtvi=False)
        self.frames: list[frames.Frame] = []
        self.worker.set_reached_downstream_filter((frames.Frame,))
        self.worker.set_reached_upstream_filter((frames.ErrorFrame,))
        for way in "downstream", "upstream":
            self.worker.add_event_handler(f"on_frame_reached_{way}", self._note)

    async def _note(self, _, frame):
        self.frames.append(frame)

    def of(self, kind: type) -> list:
        return [frame for frame in self.frames if isinstance(frame, kind)]

    async def send(self, *sent: frames.Frame, then: type):
        """Gives the first frame of that kind that comes after these."""
        before = len(self.of(then))
        await self.worker.queue_frames(sent)
        await until(lambda: len(self.of(then)) > before or self.of(frames.ErrorFrame))
        assert not self.of(frames.ErrorFrame)
        return self.of(then)[before]

    async def hear(self, sound: bytes) -> str:
        """The pipeline's own detector would send the two frames around the sound."""
        await self.send(frames.VADUserStartedSpeakingFrame(), then=frames.Frame)
        heard = await self.send(
            *(frames.InputAudioRawFrame(piece, RATE, 1) for piece in pieces(sound, SECOND // 5)),
            frames.VADUserStoppedSpeakingFrame(),
            then=frames.TranscriptionFrame,
        )
        return heard.text

    async def speak(self, text: str) -> bytes:
        last = await self.send(frames.TTSSpeakFrame(text), then=frames.TTSStoppedFrame)
        sound = self.of(frames.TTSAudioRawFrame)
        return b"".join(frame.audio for frame in sound if frame.context_id == last.context_id)


@asynccontextmanager
async def pipecat_call(*services) -> AsyncIterator[Call]:
    call, runner = Call(*services), WorkerRunner(handle_sigint=False)
    await runner.add_workers(call.worker)
    running = asyncio.create_task(runner.run())
    try:
        await until(lambda: call.of(frames.StartFrame))
        yield call
    finally:
        await runner.cancel()
        await running


def test_the_manuals_pipecat_example(server, troupe, sentence, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "question.pcm").write_bytes(sentence)
    exec(example(server, "Pipecat"), {})
    assert re.match(
        "you said.* might even", text_of(troupe, (tmp_path / "answer.pcm").read_bytes())
    )


def test_pipecat_through_a_hold_an_interruption_and_a_lost_connection(server, troupe, sentence):
    async def main() -> list[bytes]:
        async with Line(server) as line:
            address = {"base_url": f"ws://{line.address}/v1/realtime", "api_key": "unused"}
            voice = OpenAIRealtimeTTSService(stop_frame_timeout_s=PATIENCE_SECONDS, **address)
            async with pipecat_call(OpenAIRealtimeSTTService(**address), voice) as call:
                assert "have been made" in await call.hear(sentence)
                await asyncio.sleep(IDLE_SECONDS + 1)
                await call.send(frames.TTSSpeakFrame(SPEECH), then=frames.TTSAudioRawFrame)
                await call.send(frames.InterruptionFrame(), then=frames.InterruptionFrame)
                await asyncio.to_thread(server.logged, "response.create .*cancelled")
                assert "have been made" in await call.hear(sentence)
                spoken = [await call.speak("Please go ahead.")]

                assert line.sessions == 2
                line.drop()
                await until(lambda: line.sessions == 4)
                assert "have been made" in await call.hear(sentence)
                return [*spoken, await call.speak("Please go ahead.")]

    before, after = run(main())
    assert before == after
    assert "please go ahead" in text_of(troupe, after)


def test_pipecats_http_services_hear_each_other(server):
    async def main() -> str:
        address = {"base_url": f"{server.url}/v1", "api_key": "unused"}
        voice = OpenAITTSService(stop_frame_timeout_s=PATIENCE_SECONDS, **address)
        async with pipecat_call(OpenAISTTService(**address), voice) as call:
            return await call.hear(await call.speak("Please go ahead."))

    assert "please go ahead" in run(main()).lower()
