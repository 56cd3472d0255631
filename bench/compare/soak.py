"""One server for a long time, with every kind of model, several keys, callers that leave and a
node that dies. No ending may be lost or doubled, no answer may change, and memory must be level."""

import json
import random
import re
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from bench.compare import BenchError, process, report, servers, soak_checks, soak_mix
from bench.compare.cluster import Cluster, cluster_server, wait_until
from bench.compare.report import Row
from bench.compare.servers import Server
from bench.compare.settings import Setup
from bench.compare.soak_callers import Attempt, Order, Post, upload
from bench.compare.soak_checks import Answer, Logged, Seen

KEYS, ADMIN_KEY = ("ann", "bob", "cat"), "admin"
FIRST_BURST_COPIES = 3  # Of each request.
LARGEST_BURST = 24
BURST_SPREAD_SECONDS = 2
ENDED_EARLY = 0.25
KILLS = 30
SAMPLES = 400
DRAIN_SECONDS = 60

Pids = dict[str, int]
Samples = dict[tuple[str, str], list[float]]  # By process and measure.


@dataclass(frozen=True)
class Known:
    """A request, with what it gets alone."""

    kind: str
    order: Order
    answer: Answer
    seconds: float
    processor_seconds: float


def soak(setup: Setup) -> dict[str, list[Row]]:
    models = soak_mix.model_flags(setup)
    known = _alone(setup, models)
    with _server(setup, models, partial_text=True) as cluster:
        server = cluster.server
        steady = cluster.start(*cluster.node_command("steady"))
        cluster.await_nodes(1)
        pids = {"server": server.pid, "steady node": steady.pid}
        samples: Samples = defaultdict(list)
        seconds, stop = 60 * setup.soak_minutes, threading.Event()
        with ThreadPoolExecutor() as pool:
            killing = pool.submit(_kill_a_node, cluster, seconds / KILLS, stop)
            watching = pool.submit(_watch, pids, samples, seconds / SAMPLES, stop)
            try:
                seen = _call_in_bursts(setup, cluster, known)
            finally:
                stop.set()
            kills, _ = killing.result(), watching.result()
        faults = _left_behind(cluster) + soak_checks.answer_faults(seen)
        faults += soak_checks.ending_faults(seen, _logged_endings(server), _counted_endings(server))
        totals = cluster.state()["cluster"]
    for (name, measure), values in samples.items():
        faults += soak_checks.growth_faults(f"the {name}'s {measure}", values)
    if not totals["total_reruns"]:
        faults.append("no node was killed with work in hand; raise --soak-minutes")
    tables: dict[str, list[Row]] = {
        "soak": _rows_by_kind(seen),
        "soak, nodes": [
            {"Killed": kills, "Lost": totals["total_lost"], "Run again": totals["total_reruns"]}
        ],
        "soak, levels": [_level_row(*key, values) for key, values in samples.items()],
    }
    if faults:
        shown = "\n\n".join(map(report.markdown_table, tables.values()))
        raise BenchError("the soak failed:\n" + "\n".join(faults) + f"\n\n{shown}")
    return tables


@contextmanager
def _server(setup: Setup, models: list[str], partial_text: bool) -> Iterator[Cluster]:
    """Its large models are loaded, and each key has a cloned voice, "mine"."""
    voices = setup.scratch / f"voices-{partial_text}"
    config = voices.with_suffix(".yaml")
    own = {"partial_text": partial_text, "own_voices": str(voices), "interim_interval": 0}
    config.write_text(json.dumps({"server": own}))
    flags = ["--api-key", ",".join(KEYS), "--log", "json", "--config", str(config), *models]
    with cluster_server(
        replace(setup.troupe, model="auto"), *flags, admin_key=ADMIN_KEY
    ) as cluster:
        for model in "whisper-1", "small", "base", Path(setup.kokoro_voice).stem:
            servers.ask(cluster.server, f"/v1/models/{model}/load", "POST", ADMIN_KEY)
        clone = upload("voices", setup.recordings[0].path, name="mine")
        for key in KEYS:
            if (ending := clone.send(cluster.server, Attempt("clone", key))[0]) != "completed":
                raise BenchError(f"a voice could not be cloned: {ending}")
        yield cluster


def _alone(setup: Setup, models: list[str]) -> list[Known]:
    """From another server, which has no nodes and gives no early words."""
    known = []
    with _server(setup, models, partial_text=False) as cluster:
        server = cluster.server
        for kind, orders in soak_mix.orders(setup).items():
            for order in orders:
                began, used = time.monotonic(), process.processor_seconds(server.pid)
                ending, answer = order.send(server, Attempt("alone", KEYS[0]))
                if ending != "completed" or not answer:
                    raise BenchError(f"alone, a request of the kind '{kind}' gave {ending}")
                used = process.processor_seconds(server.pid) - used
                known.append(Known(kind, order, answer, time.monotonic() - began, used))
    return known


def _call_in_bursts(setup: Setup, cluster: Cluster, known: list[Known]) -> list[Seen]:
    """Requests come together, so that they share batches even if the average load is low. Cheap
    ones come more often. The first burst is the largest by far: working memory and the KV cache
    keep the size of their busiest moment, and a record that came late would look like a leak."""
    seeded, numbers = random.Random(0), count()
    weights = [max(each.processor_seconds, 0.1) ** -0.5 for each in known]

    def call(own: Known, attempt: Attempt, delay: float) -> Seen:
        time.sleep(delay)
        ending, answer = own.order.send(cluster.server, attempt)
        is_same = soak_checks.is_as_alone(answer, own.answer, ending == "completed")
        seen = Seen(attempt.id, own.kind, attempt.plan, ending, is_same)
        for fault in soak_checks.answer_faults([seen]):
            both = f"  got:   {answer!r:.2000}\n  alone: {own.answer!r:.2000}"
            print(fault, both, sep="\n", file=sys.stderr)
        return seen

    def planned(own: Known) -> tuple[Known, Attempt, float]:
        attempt = Attempt(f"soak-{next(numbers)}", seeded.choice(KEYS))
        if seeded.random() < ENDED_EARLY:
            after = 0.1 + seeded.uniform(0, own.seconds)
            attempt = replace(attempt, plan=seeded.choice(own.order.plans), after_seconds=after)
        return own, attempt, seeded.uniform(0, BURST_SPREAD_SECONDS)

    seen: list[Seen] = []
    began, used = time.monotonic(), _processor_seconds(cluster)
    burst = FIRST_BURST_COPIES * known
    with ThreadPoolExecutor(len(burst)) as pool:
        while (elapsed := time.monotonic() - began) < 60 * setup.soak_minutes:
            if setup.soak_cores and _processor_seconds(cluster) - used > setup.soak_cores * elapsed:
                time.sleep(0.5)
                continue
            seen += pool.map(call, *zip(*map(planned, burst), strict=True))
            burst = seeded.choices(known, weights, k=seeded.randint(2, LARGEST_BURST))
            print(f"{elapsed / 60:.1f} min: {len(seen)} requests", file=sys.stderr)
    return seen


def _processor_seconds(cluster: Cluster) -> float:
    """A killed node keeps its figure, since it is not waited for until the end."""
    pids = cluster.server.pid, *(node.pid for node in cluster.processes)
    return sum(map(process.processor_seconds, pids))


def _kill_a_node(cluster: Cluster, interval: float, stop: threading.Event) -> int:
    """Each time while it holds work. Gives the count of kills."""
    kills = 0
    while True:
        node = cluster.start(*cluster.node_command(name := f"doomed-{kills}"))
        stop.wait(interval)
        while not stop.is_set() and not cluster.ready_nodes().get(name, {}).get("segments"):
            stop.wait(0.5)
        if stop.is_set():
            return kills
        node.kill()
        kills += 1


def _watch(pids: Pids, samples: Samples, interval: float, stop: threading.Event) -> None:
    """Mapped weights come and go with the page cache, which could hide a leak. So the memory that
    no file backs is watched too."""
    while not stop.wait(interval):
        for name, pid in pids.items():
            samples[name, "resident MB"].append(process.megabytes(pid, "VmRSS"))
            samples[name, "MB in no file"].append(process.megabytes(pid, "RssAnon"))


def _left_behind(cluster: Cluster) -> list[str]:
    deadline = time.monotonic() + DRAIN_SECONDS
    while True:
        state = cluster.state()
        held = {
            "requests in the runtime": not state["engine_drained"],
            "requests": state["server"]["requests"],
            "uploads": state["server"]["upload_bytes"],
            "connections": state["server"]["connections"] - 1,
            "places in the KV cache": state["engine_job_registry"]["reserved_cache_bytes"],
            "segments on nodes": any(node["segments"] for node in state["cluster"]["nodes"]),
        }
        if not any(held.values()) or time.monotonic() > deadline:
            return [f"the idle server still has {what}" for what in held if held[what]]
        time.sleep(1)


def _logged_endings(server: Server) -> list[Logged]:
    # The log is written in order, so once this request is in it, all earlier ones are.
    servers.ask(server, "/openapi.json", key=ADMIN_KEY)
    wait_until(lambda: b"/openapi.json" in server.log.read_bytes(), "the log is written")
    whole = server.log.read_bytes().split(b"\n")[:-1]
    lines = [json.loads(line) for line in whole if line.startswith(b"{")]
    return [Logged(line["id"], line["status"], line.get("ending")) for line in lines]


def _counted_endings(server: Server) -> Counter[str]:
    metrics = servers.ask(server, "/metrics", key=ADMIN_KEY)
    counted: Counter[str] = Counter()
    for ending, number in re.findall(r'troupe_endings_total.*ending="(\w+)".* (\d+)', metrics):
        counted[ending] += int(number)
    return counted


def _rows_by_kind(seen: list[Seen]) -> list[Row]:
    rows: list[Row] = []
    for kind in [*sorted({each.kind for each in seen}, key=str.lower), "all"]:
        own = [each for each in seen if kind in (each.kind, "all")]
        endings = Counter(each.ending for each in own)
        row: Row = {"Kind": kind, "Requests": len(own)}
        row |= {ending: endings[ending] for ending in ("completed", *Post.plans)}
        rows.append(row | {"Answers that changed": sum(not each.is_as_alone for each in own)})
    return rows


def _level_row(name: str, measure: str, values: list[float]) -> Row:
    second, last = soak_checks.second_and_last_quarter(values)
    return {
        "Process": name,
        "Measure": measure,
        "Second quarter": round(second),
        "Last quarter": round(last),
        "Growth (%)": 100 * (last / second - 1),
        "Most": round(max(values)),
    }
