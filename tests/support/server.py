"""Runs `troupe serve` on a free port, and other programs that go on until they are stopped."""

import json
import re
import ssl
import subprocess
import tempfile
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self, TypeVar

from support.program import MODEL, Troupe, environment

PATIENCE_SECONDS = 120
Result = TypeVar("Result")


def eventually(look: Callable[[], Result]) -> Result:
    """Gives the first result that is true."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := look()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.01)
    return result


class Service:
    """A context manager. On leaving, the program is stopped, and must exit with `status`."""

    def __init__(
        self,
        command: list[str | Path],
        config: dict[str, Any] | None = None,
        env: dict[str, str] | None = None,
        status: int = 0,
        **options: Any,
    ):
        """`config` is the whole configuration file, and `env` adds variables. `options` go to
        subprocess."""
        self.log: list[str] = []
        self.status = status
        self._command, self._config, self._options = command, config, options
        self._env = environment(env)

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            if self._config is not None:
                file = Path(cleanup.enter_context(tempfile.TemporaryDirectory())) / "troupe.yaml"
                file.write_text(json.dumps(self._config))
                self._command += ["--config", file]
            self.process = subprocess.Popen(
                self._command, stderr=subprocess.PIPE, env=self._env, **self._options
            )
            cleanup.enter_context(self.process)
            self._reader = threading.Thread(target=self._read_log)
            self._reader.start()
            cleanup.callback(self._reader.join)
            cleanup.callback(self.process.kill)
            self._await_start()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, error_type, *_) -> None:
        with self._cleanup:
            if error_type is None:
                self.process.terminate()
                status = self.process.wait(PATIENCE_SECONDS)
                self._reader.join()
                assert status == self.status, self._last_words()

    def _await_start(self) -> None:
        pass

    def logged(self, pattern: str) -> str:
        """Waits for a line of standard error that has the pattern."""

        def look() -> str | None:
            may_come = self._reader.is_alive()
            line = next((line for line in self.log if re.search(pattern, line)), None)
            assert line or may_come, self._last_words()
            return line

        return eventually(look)

    def _read_log(self) -> None:
        for line in self.process.stderr:
            self.log.append(line.decode(errors="surrogateescape").removesuffix("\n"))

    def _last_words(self) -> str:
        return "\n".join([f"its status is {self.process.poll()}", *self.log[-80:]])


class Server(Service):
    """It has the tiny model and any free port, unless told otherwise."""

    def __init__(self, troupe: Troupe, *flags: str | Path, wait: bool = True, **options: Any):
        """With `wait`, entering waits until it is ready."""
        super().__init__([troupe.binary, "serve", *flags], **options)
        self._wait = wait
        for section, key, value in ("whisper", "model", MODEL), ("server", "port", "0"):
            in_file = key in (self._config or {}).get(section, {})
            if not (in_file or f"--{key}" in flags or f"TROUPE_{key.upper()}" in self._env):
                self._command += [f"--{key}", value]

    @property
    def cluster_address(self) -> str:
        return self.logged("^troupe: taking nodes on ").split()[-1]

    def health(self) -> str:
        assert self.process.poll() is None, self._last_words()
        any_certificate = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        any_certificate.check_hostname, any_certificate.verify_mode = False, ssl.CERT_NONE
        direct = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=any_certificate)
        )
        try:
            reply = direct.open(f"{self.url}/health", timeout=PATIENCE_SECONDS)
        except urllib.error.HTTPError as not_ready:
            reply = not_ready
        with reply:
            return json.load(reply).get("status")

    def _await_start(self) -> None:
        self.url = self.logged("^troupe: listening on ").split()[-1]
        self.port = int(self.url.rpartition(":")[2])
        if self._wait:
            eventually(lambda: self.health() == "ready")


class Node(Service):
    """`troupe node` with one thread."""

    def __init__(self, troupe: Troupe, address: str, *flags: str | Path, **options: Any):
        command = [troupe.binary, "node", "--join", address, "--threads", "1", *flags]
        super().__init__(command, **options)
