"""What the server costs, how a short clip fares beside a long file, and overload."""

import math
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from statistics import median
from typing import NamedTuple

from bench.compare import SAMPLE_RATE, BenchError, servers, sound
from bench.compare.process import megabytes
from bench.compare.report import Cell, Row
from bench.compare.servers import Phase, Report, Server
from bench.compare.settings import Setup

CLIENTS = 16
SHORT_SECONDS = 3
OVERLOAD = 4
PROBE_INTERVAL = 0.1


class Probe(NamedTuple):
    at: float
    health_ms: float
    resident_megabytes: float


def serving(setup: Setup) -> list[Row]:
    with servers.troupe_server(setup.troupe, "--max-requests", str(setup.max_requests)) as server:
        # The model loads meanwhile.
        servers.load_without_errors(setup.troupe, server, setup.recordings, {"burst": 1})
        served, direct = _throughput(setup, server)
        speed = median(report["audio_seconds_per_second"] for report in served)
        rate = median(report["requests_per_second"] for report in served)
        # Each of the two overloads lasts as long as half of the requests take to complete.
        seconds = setup.overload_requests / 2 / rate
        return [
            _row(f"speed with {CLIENTS} clients, against the command line", speed, direct),
            *_short_beside_long(setup, server, speed),
            *_overload(setup, server, {"rate": OVERLOAD * rate}, seconds),
            *_overload(setup, server, {"clients": OVERLOAD * setup.max_requests}, seconds),
        ]


def _row(measure: str, figure: float, against: float | None = None) -> Row:
    ratio: Cell = figure / against if against else None
    return {"Measure": measure, "Figure": figure, "Against": against, "Ratio": ratio}


def _throughput(setup: Setup, server: Server) -> tuple[list[Report], float]:
    """The server's reports, and the command line's median speed between them."""
    by_language = sorted(setup.recordings, key=lambda recording: recording.language)
    each_once: Phase = {"clients": CLIENTS, "requests": len(by_language)}
    served, direct = [], []
    for _ in range(setup.rounds):
        served.append(servers.load_without_errors(setup.troupe, server, by_language, each_once))
        direct.append(setup.troupe.transcribe(by_language).speed)
    return served, median(direct)


def _short_beside_long(setup: Setup, server: Server, speed: float) -> list[Row]:
    lengths = {each: len(sound.decode(each.path)) / 2 / SAMPLE_RATE for each in setup.recordings}
    short = min(lengths, key=lambda each: abs(lengths[each] - SHORT_SECONDS))
    joined = sound.join(setup.recordings, setup.scratch / "joined.wav")
    long = replace(joined, path=setup.scratch / "long.wav", text="")
    long_seconds = 60 * setup.long_minutes
    sound.repeat_until(joined.path, long_seconds, long.path)
    least_work = long_seconds / speed

    def shorts() -> dict[str, float]:
        # With pauses between them, and for less time than the long file takes.
        phase: Phase = {"rate": 2, "even": True, "requests": math.ceil(least_work)}
        return dict(servers.load_without_errors(setup.troupe, server, [short], phase)["latency_ms"])

    idle, busy = [], []
    with ThreadPoolExecutor(1) as pool:
        for _ in range(setup.rounds):
            idle.append(shorts())
            run = pool.submit(
                servers.load_without_errors, setup.troupe, server, [long], {"burst": 1}
            )
            while not run.done() and not _is_transcribing(server):
                time.sleep(PROBE_INTERVAL)
            time.sleep(least_work / 10)
            busy.append(shorts())
            outlasted = not run.done()
            run.result()
            if not outlasted:
                raise BenchError("the long file ended before the clips did; raise --long-minutes")
    beside = f"a {lengths[short]:.1f} s clip beside {setup.long_minutes:g} min, against alone"
    return [
        _row(f"{beside}: {name} (ms)", median(r[name] for r in busy), median(r[name] for r in idle))
        for name in ("p50", "max")
    ]


def _overload(setup: Setup, server: Server, load: Phase, seconds: float) -> list[Row]:
    """The warm-up sends each recording alone, so a text that changes is one that load changed."""
    alone: Phase = {"clients": 1, "requests": len(setup.recordings), "warm_up": True}
    stop = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        probing = pool.submit(_probe, server, stop)
        try:
            overload = load | {"duration": f"{seconds:.3f}s"}
            report = servers.load(setup.troupe, server, setup.recordings, alone, overload)
            start = time.monotonic() - report["seconds"]
        finally:
            stop.set()
    probes = [probe for probe in probing.result() if 0 <= probe.at - start <= seconds]
    if len(probes) < 4:
        raise BenchError("the overload was too short to watch; raise --overload-requests")
    health = sorted(probe.health_ms for probe in probes)
    memory = [probe.resident_megabytes for probe in probes]
    quarter = len(memory) // 4
    refused = report["errors_by_kind"].get("http_429", 0)
    name = report["phases"][-1]["name"]
    return [
        _row(f"{name}: the text that it gets alone", report["completed"] - report["changed_texts"]),
        _row(f"{name}: 429", refused),
        _row(f"{name}: anything else", report["changed_texts"] + report["errors"] - refused),
        _row(f"{name}: /health, p50 (ms)", median(health)),
        _row(f"{name}: /health, longest (ms)", health[-1]),
        _row(
            f"{name}: resident MB, last quarter against second",
            median(memory[-quarter:]),
            median(memory[quarter : 2 * quarter]),
        ),
        _row(f"{name}: resident MB, most", max(memory)),
    ]


def _probe(server: Server, stop: threading.Event) -> list[Probe]:
    probes = []
    while not stop.wait(PROBE_INTERVAL):
        start = time.monotonic()
        servers.ask(server, "/health")
        took = time.monotonic() - start
        probes.append(Probe(start, 1000 * took, megabytes(server.pid, "VmRSS")))
    return probes


def _is_transcribing(server: Server) -> bool:
    return float(re.findall(r"(?m)^troupe_requests (\S+)", servers.ask(server, "/metrics"))[0]) > 0
