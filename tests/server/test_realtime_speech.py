"""Speaking over /v1/realtime, with OpenAI's own client."""

import base64
import json

import pytest

from support.live import COMPLETED, raw, realtime
from support.program import VOICE

AUDIO = "response.output_audio.delta"
ENDLESS = "It is a very long story, and nobody wants to hear the end of it. " * 1000


def message(text: str) -> dict:
    return {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}


def ask(client, text: str, **fields) -> None:
    client.connection.response.create(response={"input": [message(text)], **fields})


def sound_of(client, response) -> bytes:
    own = (event for event in client.of(AUDIO) if event.response_id == response.id)
    return b"".join(base64.b64decode(event.delta) for event in own)


def test_responses_are_spoken_in_order_and_as_over_http(server, http):
    phone = {"format": {"type": "audio/pcmu"}, "voice": {"id": VOICE}}
    with realtime(server) as client:
        ask(client, "Good morning. How are you?", metadata={"n": "1"})
        ask(client, "Goodbye.", audio={"output": phone}, conversation="none")
        session = {"type": "realtime", "audio": {"output": {"speed": 1.5}}}
        client.connection.session.update(session=session)
        client.connection.conversation.item.create(item=message("Quickly now."))
        client.connection.response.create()
        first, second, third = (client.until("response.done").response for _ in range(3))
    assert [each.response.id for each in client.of("response.created")] == [
        each.id for each in (first, second, third)
    ]
    assert (first.status, first.metadata) == ("completed", {"n": "1"})
    assert third.output[0].content[0].transcript == "Quickly now."
    assert client.of("session.updated")[-1].session.audio.output.speed == 1.5
    for response, text, fields in [
        (first, "Good morning. How are you?", {"response_format": "pcm"}),
        (second, "Goodbye.", {"response_format": "ulaw"}),
        (third, "Quickly now.", {"response_format": "pcm", "speed": 1.5}),
    ]:
        assert sound_of(client, response) == http.speak(text, **fields).body


def test_a_cancel_ends_one_response_or_all_and_frees_the_voice(server, http):
    with realtime(server) as client:
        for _ in range(3):
            ask(client, ENDLESS)
        ids = [client.until("response.created").response.id for _ in range(3)]
        client.until(AUDIO)
        client.connection.response.cancel(response_id=ids[1])
        assert client.until("response.done").response.id == ids[1]
        client.connection.response.cancel()
        ended = [client.until("response.done").response for _ in range(2)]
        assert [(each.id, each.status) for each in ended] == [
            (ids[0], "cancelled"),
            (ids[2], "cancelled"),
        ]
        client.events.clear()
        client.connection.response.cancel()
        assert client.until("error").error.code == "response_cancel_not_active"
        ask(client, "Yes?")
        last = client.until("response.done").response
    assert {event.response_id for event in client.of(AUDIO)} == {last.id}


@pytest.mark.parametrize("interrupts", [True, False])
def test_speech_interrupts_a_response_unless_the_client_says_not(server, speech, interrupts):
    detection = {"type": "server_vad", "interrupt_response": interrupts}
    with realtime(server, turn_detection=detection) as client:
        ask(client, ENDLESS)
        client.until(AUDIO)
        client.say(raw(speech) + bytes(48000))
        assert "have been made" in client.until(COMPLETED).transcript
    reasons = [event.response.status_details.reason for event in client.of("response.done")]
    assert reasons == ["turn_detected"] * interrupts


def test_what_cannot_be_spoken_gets_an_error_and_the_session_goes_on(start):
    server = start("--model", "none", "--voice", VOICE, settings={"max_text": "1KiB"}).server
    hello = {"input": [message("Hello.")]}
    wrong = {
        "no language model": {},
        "must be audio": hello | {"output_modalities": ["text"]},
        "voice_not_found": hello | {"audio": {"output": {"voice": "nobody"}}},
        "input_text": {"input": [{"content": [{"type": "input_audio"}]}]},
        "list of objects": {"input": "Hello."},
        "max_text": {"input": [message("Hello. " * 200)]},
    }
    with realtime(server) as client:
        for word, response in wrong.items():
            client.connection.send({"type": "response.create", "response": response})
            error = client.until("error").error
            assert word in f"{error.code} {error.message}"
        client.say(bytes(4800))
        assert "does not transcribe" in client.until("error").error.message
        ask(client, "Hello.", audio={"output": {"voice": f"{VOICE}#9"}})
        assert "no speaker" in json.dumps(client.until("response.done").response.to_dict())
        ask(client, "Hello.")
        assert client.until("response.done").response.status == "completed"


def test_a_stop_lets_the_response_under_way_finish(start):
    server = start().server
    with realtime(server) as client:
        ask(client, "One more thing before I go. " * 5)
        client.until("response.output_item.added")
        server.process.terminate()
        assert client.until("response.done").response.status == "completed"
    server.process.wait()
