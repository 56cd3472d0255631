"""/v1/realtime, with OpenAI's own client."""

import base64
import json
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from support import sound
from support.live import COMPLETED, DELTA, Realtime, pieces, raw, realtime
from support.raw_client import head
from support.scoring import word_error_rate, words
from support.server import PATIENCE_SECONDS

MANUAL = {"turn_detection": None}


def plain(server, query="", **options):
    return connect(f"{server.url.replace('http', 'ws')}/v1/realtime{query}", proxy=None, **options)


def receive(socket) -> dict:
    return json.loads(socket.recv(PATIENCE_SECONDS))


@pytest.mark.parametrize(
    ("kind", "rate", "encoding"),
    [("pcm", 24000, "s16le"), ("pcmu", 8000, "mulaw"), ("pcma", 8000, "alaw")],
)
def test_a_commit_with_no_silence_has_the_last_word(server, speech, kind, rate, encoding):
    content = raw(speech, rate, encoding)
    with realtime(server, format={"type": f"audio/{kind}"}, **MANUAL) as client:
        for _ in range(2):
            client.say(content[: len(content) // 100 * 94])
            assert words(client.commit())[-1] == "himself"
        client.until("conversation.item.done")
    first, second = client.of("input_audio_buffer.committed")
    assert (first.previous_item_id, second.previous_item_id) == (None, first.item_id)
    assert [event.item.id for event in client.of("conversation.item.added")] == [
        first.item_id,
        second.item_id,
    ]
    assert not client.of("input_audio_buffer.speech_started")
    assert len({event.event_id for event in client.events}) == len(client.events)


def test_the_server_finds_turns_over_a_fan(server, speech, cards, tmp_path):
    parts = (
        sound.noise(2),
        sound.load(speech),
        sound.noise(2),
        sound.load(cards[0].path),
        sound.noise(2),
    )
    clean = sound.load(sound.save(tmp_path / "clean.wav", *parts))
    noisy = sound.save(tmp_path / "noisy.wav", clean + sound.noise(len(clean) / 16000, 0.004))
    with realtime(server, transcription={"language": "en"}) as client:
        client.say(raw(noisy))
        first, second = client.until(COMPLETED), client.until(COMPLETED)
    assert "have been made" in first.transcript
    assert "clubs" in second.transcript.lower()
    assert 1600 < client.of("input_audio_buffer.speech_started")[0].audio_start_ms < 2300
    assert 5000 < client.of("input_audio_buffer.speech_stopped")[0].audio_end_ms < 5900


def test_text_comes_while_the_speaker_talks_and_is_never_taken_back(server, librivox):
    # Drafts grow rare on a busy machine, so the line stays open; but not until the turn is cut.
    content = raw(librivox[0].path)
    silence = bytes(10 * 48000)
    heard = threading.Event()

    def talk(client):
        for piece in pieces(content, 4800):
            client.say(piece)
            time.sleep(0.1)
        for piece in pieces(silence, 4800):
            if heard.wait(0.3):
                return
            client.say(piece)

    with realtime(server, **MANUAL) as client, ThreadPoolExecutor() as pool:
        talking = pool.submit(talk, client)
        client.until(DELTA)
        heard.set()
        talking.result()
        text = client.commit()
    assert "".join(event.delta for event in client.of(DELTA)) == text
    assert word_error_rate(librivox[0].text, text) < 0.15


def test_speech_with_no_pause_is_cut_safely(server, http, librivox, tmp_path):
    dense = [sound.without_pauses(sound.load(clip.path)) for clip in librivox]
    file = sound.save(tmp_path / "dense.wav", *dense, *dense[::-1])
    expected = " ".join(clip.text for clip in [*librivox, *librivox[::-1]])
    with realtime(server, **MANUAL) as client:
        client.say(raw(file), 48000)
        text = client.commit()
    assert (
        word_error_rate(expected, text)
        < word_error_rate(expected, http.transcribe(file).text) + 0.07
    )


def test_a_wrong_event_gets_an_error_and_the_session_goes_on(server, speech):
    wrong = {
        "input_audio_buffer_commit_empty": {"type": "input_audio_buffer.commit"},
        "base64": {"type": "input_audio_buffer.append", "audio": "?"},
        "must be base64": {"type": "input_audio_buffer.append", "audio": "AAA=AAA="},
        "conversation.item.delete": {"type": "conversation.item.delete"},
        "model_not_found": {"session": {"audio": {"input": {"transcription": {"model": "x"}}}}},
        "threshold": {"session": {"turn_detection": {"threshold": 2}}},
        "audio/pcmu": {"session": {"audio": {"input": {"format": {"type": "mp3"}}}}},
    }
    with realtime(server, **MANUAL) as client:
        client.say(raw(speech))
        client.connection.input_audio_buffer.clear()
        client.until("input_audio_buffer.cleared")
        for word, event in wrong.items():
            client.connection.send({"type": "session.update", "event_id": word} | event)
            error = client.until("error").error
            assert error.event_id == word
            assert word in f"{error.code} {error.message}"
        client.say(raw(speech))
        assert words(client.commit()).count("made") == 1


def test_the_beta_client_is_served_over_tls(start, sdk_for, speech, tmp_path):
    files = tmp_path / "key.pem", tmp_path / "cert.pem"
    command = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=a"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", files[0], "-out", files[1]]
    subprocess.run(command, capture_output=True, check=True)
    server = start("--tls-key", files[0], "--tls-cert", files[1]).server
    options = {"ssl": ssl.create_default_context(cafile=files[1])}
    beta = sdk_for(server).beta.realtime
    with beta.connect(
        model="gpt-4o-transcribe", websocket_connection_options=options
    ) as connection:
        client = Realtime(connection)
        client.until("transcription_session.created")
        connection.transcription_session.update(
            session={"input_audio_format": "g711_ulaw", **MANUAL}
        )
        assert (
            client.until("transcription_session.updated").session.input_audio_format == "g711_ulaw"
        )
        client.say(raw(speech, 8000, "mulaw"))
        assert "have been made" in client.commit()
    assert client.of("conversation.item.created")


def test_who_may_connect(start, sdk_for):
    http = start("--api-key", "right")
    session = {"type": "transcription", "audio": {"input": MANUAL}}
    secret = sdk_for(http.server, api_key="right").realtime.client_secrets.create(session=session)
    for key, detects in ("right", True), (secret.value, False):
        with plain(
            http.server, subprotocols=["realtime", f"openai-insecure-api-key.{key}"]
        ) as socket:
            assert socket.subprotocol == "realtime"
            assert bool(receive(socket)["session"]["audio"]["input"]["turn_detection"]) == detects
    http.get("/v1/models", {"Authorization": f"Bearer {secret.value}"}).error(401)
    http.get("/v1/realtime", {"Authorization": "Bearer right"}).error(426)
    for options, status in ({}, "401"), ({"origin": "https://other.example"}, "403"):
        with pytest.raises(InvalidStatus, match=status):
            plain(http.server, **options)


def test_each_limit_is_kept(start):
    limits = {"max_message": "200KiB", "max_live_audio": "64KiB", "max_requests": 1}
    http = start(settings=limits)
    with realtime(http.server) as client:
        with pytest.raises(InvalidStatus, match="429"):
            plain(http.server)
        client.say(bytes(70_000), 70_000)
        assert client.until("error").error.code == "input_audio_buffer_full"
    http.await_idle()
    with plain(http.server) as socket:
        receive(socket)
        socket.send("x" * 210_000)
        with pytest.raises(ConnectionClosed, match="1009"):
            receive(socket)


def test_a_caller_on_hold_is_kept_while_it_answers_pings(start, speech):
    http = start(settings={"idle_timeout": "3s"}, config={"stall_limit": "3s"})
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade["Sec-WebSocket-Key"] = base64.b64encode(bytes(16)).decode()
    with realtime(http.server, **MANUAL) as client, http.connect() as deaf:
        client.say(raw(speech))
        client.commit()
        assert deaf.send(head("GET", "/v1/realtime", upgrade)).read_head().status == 101
        time.sleep(5)
        # The client that answers nothing gets a ping, and then the close code 1008 with no error.
        deaf.send(b"\x88\x80" + bytes(4))
        assert deaf.rest().endswith(b"}}\x89\x00\x88\x02\x03\xf0")
        client.say(raw(speech))
        assert "have been made" in client.commit()


@pytest.mark.parametrize("model", ["gpt-realtime-whisper", "gpt-live-transcribe"])
def test_clients_of_some_models_commit_unless_they_ask_for_detection(server, model):
    def detection():
        return receive(socket)["session"]["audio"]["input"]["turn_detection"]

    def update(**settings):
        socket.send(
            json.dumps({"type": "session.update", "session": {"audio": {"input": settings}}})
        )
        return detection()

    with plain(server, f"?model={model}") as socket:
        assert detection() is None
    with plain(server) as socket:
        assert detection()
        assert update(transcription={"model": model}) is None
        assert update(turn_detection={"type": "server_vad"})
        assert update(transcription={"model": model, "language": "de"})


def test_only_sound_may_fill_a_message(server):
    def append(**fields):
        socket.send(json.dumps({"type": "input_audio_buffer.append", **fields}))

    with plain(server) as socket:
        receive(socket)
        append(audio="", padding=[0] * 1_000_000)
        assert "more than 20000 keys and values" in receive(socket)["error"]["message"]
        session = {"input_audio_transcription": {"model": "gpt-4o-transcribe" + "x" * 300_000}}
        socket.send(json.dumps({"type": "session.update", "session": session}))
        assert "may have 16 KiB" in receive(socket)["error"]["message"]
        socket.send(json.dumps({"type": "session.update", "session": {"a": "x" * (4 << 20)}}))
        assert "update may have 4 MiB" in receive(socket)["error"]["message"]
        socket.send(json.dumps({"type": "response.create", "response": session}))
        assert "no audio may have 256 KiB" in receive(socket)["error"]["message"]
        append(audio=base64.b64encode(bytes(15 << 20)).decode())
        socket.send(json.dumps({"type": "input_audio_buffer.clear"}))
        assert receive(socket)["type"] == "input_audio_buffer.cleared"


def test_a_stream_outlives_a_reload_and_a_stop_flushes_it(start, speech):
    http = start()
    content = raw(speech)
    with realtime(http.server, **MANUAL) as client:
        client.say(content[:48000])
        http.await_status(None)
        assert http.post("/v1/models/whisper-1/reload").status == 200
        client.say(content[48000:])
        client.connection.session.update(session={"type": "transcription"})
        client.until("session.updated")
        http.server.process.terminate()
        assert "have been made" in client.until(COMPLETED).transcript
        client.until("conversation.item.done")
        with pytest.raises(ConnectionClosed, match="1001"):
            client.connection.recv()
    http.server.process.wait(PATIENCE_SECONDS)


def test_lockstep_streams_side_by_side_give_what_their_files_do(
    start, lockstep_model, librivox, in_background
):
    http = start("--model", lockstep_model)

    def as_stream(clip, size):
        with realtime(http.server, format={"type": "audio/pcm", "rate": 16000}, **MANUAL) as client:
            client.say(raw(clip.path, 16000), size)
            return client.commit()

    streams = [in_background(as_stream, clip, 999 + 3000 * n) for n, clip in enumerate(librivox)]
    texts = [http.transcribe(clip.path).text for clip in librivox]
    assert [stream.result() for stream in streams] == texts
    assert len(set(texts)) == len(texts)
