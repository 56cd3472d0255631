"""A server with nodes on this machine."""

import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from bench.compare import BenchError, servers
from bench.compare.engines import Troupe


class Cluster:
    def __init__(self, troupe: Troupe, server: servers.Server, admin_key: str | None):
        self.troupe, self.server, self.admin_key = troupe, server, admin_key
        self.address = server.cluster_address or ""
        self.processes: list[subprocess.Popen[bytes]] = []

    def start(self, *command: str) -> subprocess.Popen[bytes]:
        self.processes.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def node_command(self, name: str) -> list[str]:
        flags = "--join", self.address, "--name", name, "--threads", "1", *self.troupe.flags
        return [str(self.troupe.binary), "node", *flags]

    def state(self) -> dict[str, Any]:
        return servers.state(self.server, self.admin_key)

    def ready_nodes(self) -> dict[str, dict[str, Any]]:
        return {
            node["name"]: node
            for node in self.state()["cluster"]["nodes"]
            if any(model["phase"] == "ready" for model in node["models"])
        }

    def await_nodes(self, count: int) -> None:
        wait_until(lambda: len(self.ready_nodes()) == count, f"{count} nodes are ready")


def wait_until(holds: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + servers.START_SECONDS
    while not holds():
        if time.monotonic() > deadline:
            raise BenchError(f"gave up waiting until {what}")
        time.sleep(0.03)


def routing_server(troupe: Troupe, *flags: str) -> AbstractContextManager[Cluster]:
    own = "--no-local-work", "--log", "off", "--max-requests", "4096"
    return cluster_server(troupe, *own, *flags)


@contextmanager
def cluster_server(troupe: Troupe, *flags: str, admin_key: str | None = None) -> Iterator[Cluster]:
    own = ["--cluster-port", "0", *(["--admin-key", admin_key] if admin_key else [])]
    with servers.troupe_server(troupe, *own, *flags) as server:
        cluster = Cluster(troupe, server, admin_key)
        try:
            yield cluster
        finally:
            for process in cluster.processes:
                process.kill()
                process.wait()
