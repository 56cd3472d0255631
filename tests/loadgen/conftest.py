import json
import subprocess
from contextlib import ExitStack

import pytest

from support import sound
from support.scripted_server import ScriptedServer


@pytest.fixture
def clip(tmp_path):
    """A quarter of a second."""
    return sound.save(tmp_path / "clip.wav", sound.noise(0.25, 0.1))


@pytest.fixture
def serve():
    """Starts a scripted server, which by default answers at once."""

    async def at_once(request):
        request.reply()

    with ExitStack() as cleanup:

        def start(answer=at_once, tls=None):
            server = ScriptedServer(answer, tls)
            cleanup.callback(server.close)
            return server

        yield start


@pytest.fixture
def load(troupe):
    """Runs `troupe load`, checks its status and gives its JSON. Text is split into words."""

    def run(*arguments, status=0, **options):
        words = [w for each in arguments for w in (each.split() if type(each) is str else [each])]
        done = troupe.run("load", "--json", *words, **options)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture
def start(troupe, clip):
    """Starts `troupe load` against a server, and kills it if the test leaves it running."""
    with ExitStack() as cleanup:

        def run(server, flags, **options):
            command = [troupe.binary, "load", clip, "--url", server.url, "--json", *flags.split()]
            pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
            process = cleanup.enter_context(subprocess.Popen(command, **pipes | options))
            cleanup.callback(process.kill)
            return process

        yield run


@pytest.fixture
def write(tmp_path):
    def file(text, name="scenario.yaml"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return file
