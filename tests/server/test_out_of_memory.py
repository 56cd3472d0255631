"""A server that runs out of address space refuses what needs more, and goes on."""

import re
import resource
from contextlib import contextmanager
from pathlib import Path

from support.program import VOICE, limited_to


@contextmanager
def no_more_room(process: int):
    """Leaves 4 MiB: enough for small things, but not for a thread or a model."""
    status = Path(f"/proc/{process}/status").read_text()
    size = int(re.findall(r"VmSize:\s*(\d+)", status)[0]) * 1024 + (4 << 20)
    before = resource.prlimit(process, resource.RLIMIT_AS)
    resource.prlimit(process, resource.RLIMIT_AS, (size, before[1]))
    yield
    resource.prlimit(process, resource.RLIMIT_AS, before)


def test_a_load_that_does_not_fit_fails_alone_and_works_later(start, speech, second_model):
    http = start(settings={"models": [str(second_model)]}, preexec_fn=limited_to(16_000))
    expected = http.transcribe(speech).text
    with no_more_room(http.server.process.pid):
        for reply in http.transcribe(speech, model="second"), http.speak("Hello.", voice=VOICE):
            assert reply.status >= 429
            assert "out of memory" in reply.json()["error"]["message"]
        assert http.get("/health").status == 200
    assert http.transcribe(speech, model="second").text == expected
    assert http.speak("Hello.").status == 200
