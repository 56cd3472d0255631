"""eSpeak NG's processes crash, die and freeze, and nobody loses a word."""

import os
import signal

import pytest

from support.children import children_of, has_ended
from support.program import CRASHES_ESPEAK
from support.server import eventually

# More sentences than a request has under way, so that most are still to be read when it starts.
STORY = "One. Two. Three. Four. Five. Six. Seven. Eight."


def test_a_text_that_crashes_it_is_spoken_and_so_are_the_others(http, troupe, in_background):
    texts = [STORY, CRASHES_ESPEAK, STORY]
    replies = [in_background(http.speak, text, response_format="pcm") for text in texts]
    alone = {text: troupe.speak(text, "--format", "pcm") for text in set(texts)}
    assert [
        reply.result().body == alone[text] for reply, text in zip(replies, texts, strict=True)
    ] == [True] * 3


@pytest.mark.parametrize("harm", [signal.SIGKILL, signal.SIGSTOP])
def test_it_is_replaced_while_others_are_speaking(start, harm):
    http = start("--model", "none")
    expected = http.speak(STORY, response_format="pcm").body
    victims = children_of(http.server.process.pid)
    assert victims

    callers = [http.begin_speech(STORY, response_format="pcm") for _ in range(3)]
    first = callers[0].read_head()
    for victim in victims:
        os.kill(victim, harm)
    late = http.speak(STORY, response_format="pcm")
    replies = [callers[0].read_body(first), *(caller.reply() for caller in callers[1:]), late]
    for caller in callers:
        caller.close()
    assert [reply.body == expected for reply in replies] == [True] * 4
    # The first is asked whenever it is free, so it has surely been found out.
    assert any(map(has_ended, victims))


def test_it_does_not_outlive_a_killed_server_even_if_frozen(start):
    http = start("--model", "none", status=-9)
    assert http.speak("Hello.").status == 200
    (child,) = children_of(http.server.process.pid)
    os.kill(child, signal.SIGSTOP)
    http.server.process.kill()
    eventually(lambda: has_ended(child))
