"""Starts either side's server on loopback, and puts it under `troupe load`."""

import http.client
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.compare import BenchError
from bench.compare.engines import Troupe
from bench.compare.manifest import Recording
from bench.compare.process import run_measured

START_SECONDS = 300

Phase = dict[str, int | float | str | bool]
Report = dict[str, Any]


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    cluster_address: str | None
    log: Path


def troupe_server(troupe: Troupe, *flags: str) -> AbstractContextManager[Server]:
    command = [str(troupe.binary), "serve", "--model", troupe.model, "--host", "127.0.0.1"]
    return _serving([*command, "--port", "0", *flags, *troupe.flags])


def peer_server(model: str, workers: int, threads: int) -> AbstractContextManager[Server]:
    arguments = model, str(workers), str(threads)
    return _serving([sys.executable, "-m", "bench.compare.peer_server", *arguments])


@contextmanager
def load_command(
    troupe: Troupe, server: Server | None, recordings: list[Recording], *phases: Phase
) -> Iterator[list[str]]:
    """With no server, the harness has a runtime of its own."""
    with tempfile.TemporaryDirectory() as folder:
        manifest, scenario = Path(folder, "list.tsv"), Path(folder, "scenario.yaml")
        rows = (f"{each.path}\t{each.language}\t{each.text}\n" for each in recordings)
        manifest.write_text("file\tlanguage\ttext\n" + "".join(rows), encoding="utf-8")
        scenario.write_text(json.dumps({"phases": phases}))
        command = [str(troupe.binary), "load", "--json"]
        command += ["--url", server.url] if server else ["--model", troupe.model, *troupe.flags]
        command += ["--manifest", str(manifest), "--scenario", str(scenario)]
        yield command + (["--language", "auto"] if troupe.detect_language else [])


def load(troupe: Troupe, server: Server, recordings: list[Recording], *phases: Phase) -> Report:
    """Gives the JSON of `troupe load`. A request with no ending, or with two, is an error."""
    with load_command(troupe, server, recordings, *phases) as command:
        done = run_measured(command)
    sys.stderr.write(done.stderr)  # Such as that the harness was the bottleneck.
    report: Report = json.loads(done.stdout)
    return report


def load_without_errors(
    troupe: Troupe, server: Server, recordings: list[Recording], *phases: Phase
) -> Report:
    return without_errors(load(troupe, server, recordings, *phases))


def without_errors(report: Report) -> Report:
    if report["errors"]:
        raise BenchError(f"{report['errors']} requests failed: {report['error_examples']}")
    return report


def ask(server: Server, path: str, method: str = "GET", key: str | None = None) -> str:
    """On a new connection, as a monitor would."""
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=60)
    try:
        connection.request(method, path, headers={"Authorization": f"Bearer {key}"} if key else {})
        reply = connection.getresponse()
        if reply.status != 200:
            raise BenchError(f"{path} answered {reply.status}")
        return reply.read().decode()
    finally:
        connection.close()


def state(server: Server, key: str | None) -> dict[str, Any]:
    report: dict[str, Any] = json.loads(ask(server, "/v1/state", key=key))
    return report


@contextmanager
def _serving(command: list[str]) -> Iterator[Server]:
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as process,
    ):
        try:
            url = _await_address(process, Path(log.name))
            door = re.search(r"taking nodes on (\S+)", Path(log.name).read_text(errors="replace"))
            yield Server(url, process.pid, door[1] if door else None, Path(log.name))
        finally:
            process.kill()


def _await_address(process: subprocess.Popen[bytes], log: Path) -> str:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if found := re.search(rb"listening on (http\S+)\s", log.read_bytes()):
            return found[1].decode()
        time.sleep(0.1)
    raise BenchError(f"the server did not start:\n{log.read_text(errors='replace').rstrip()}")
