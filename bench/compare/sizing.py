"""Throughput and latency by the number of clients, beside faster-whisper's."""

import math
import sys
from contextlib import AbstractContextManager

from bench.compare import BenchError, engines, model_files, peers, servers
from bench.compare.report import Row
from bench.compare.servers import Server
from bench.compare.settings import Setup
from bench.compare.sizing_plot import Level, plot


def sizing(setup: Setup) -> list[Row]:
    """The sides take turns at each level, so that a change in the machine's load falls on both."""
    troupe = setup.troupe
    if setup.with_peer and model_files.is_parakeet(troupe.model):
        raise BenchError("sizing has a peer only for Whisper; add --troupe-only")
    peer_model = peers.converted(peers.FASTER_WHISPER, troupe.model) if setup.with_peer else None
    sides: dict[str, list[Level]] = {}
    for clients in setup.client_counts:
        starts = {"Troupe": servers.troupe_server(troupe)}
        if peer_model:
            # Fewer clients than cores would leave single-threaded workers idle.
            workers = min(clients, engines.CORES)
            threads = engines.CORES // workers
            starts["faster-whisper"] = servers.peer_server(peer_model, workers, threads)
        for name, start in starts.items():
            level = _measure(setup, start, clients)
            sides.setdefault(name, []).append(level)
            print(f"{clients} at once: {name}, speed {level.speed:.1f}", file=sys.stderr)
    if setup.plot:
        setup.plot.write_text(plot(sides))
    return [_row(*levels) for levels in zip(*sides.values(), strict=True)]


def _measure(setup: Setup, start: AbstractContextManager[Server], clients: int) -> Level:
    """Sends every recording equally often, and at least two for each client."""
    count = len(setup.recordings)
    with start as server:
        # A run of its own, so that the measured one starts with all of the recordings.
        warm_up: servers.Phase = {"burst": min(clients, engines.CORES)}
        servers.load_without_errors(setup.troupe, server, setup.recordings[:1], warm_up)
        report = servers.load_without_errors(
            setup.troupe,
            server,
            setup.recordings,
            {"clients": clients, "requests": count * math.ceil(2 * clients / count)},
        )
    latency = report["latency_ms"]
    return Level(clients, report["audio_seconds_per_second"], latency["p50"], latency["p95"])


def _row(ours: Level, peer: Level | None = None) -> Row:
    return {
        "Clients": ours.clients,
        "Speed": ours.speed,
        "p50 (ms)": round(ours.p50_ms),
        "p95 (ms)": round(ours.p95_ms),
        "Peer's speed": peer.speed if peer else None,
        "Peer's p50 (ms)": round(peer.p50_ms) if peer else None,
        "Peer's p95 (ms)": round(peer.p95_ms) if peer else None,
        "Ratio of speeds": ours.speed / peer.speed if peer else None,
    }
