"""The part of a server's device time that one key keeps while another is greedy."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.compare import BenchError, servers, sound
from bench.compare.process import run_measured
from bench.compare.report import Row
from bench.compare.servers import Phase, Report, Server
from bench.compare.settings import Setup

GREEDY_KEY, MODEST_KEY, ADMIN_KEY = "greedy", "modest", "admin"
MODEST_CALLER = "key 2"
CLIPS = "a short clip at a time"
SHORT_SECONDS = 3
GREEDY_FILE_SECONDS = 600
MODEST_FILE_SECONDS = 90
HEAD_START_SECONDS = 3


@dataclass(frozen=True)
class Habit:
    """Clients of `troupe load`, with one entry of its mix."""

    clients: int
    mix: dict[str, Any]


def shares(setup: Setup) -> list[Row]:
    greedy_habits, modest_habits = _habits(setup)
    first_clip = modest_habits[CLIPS].mix
    config = setup.scratch / "shares.yaml"
    config.write_text(json.dumps({"reports": {"recent_limit": 100_000}}))
    flags = ["--api-key", f"{GREEDY_KEY},{MODEST_KEY}", "--admin-key", ADMIN_KEY]
    flags += ["--voice", setup.voice, "--allow-model", str(_second_model(setup))]
    rows: list[Row] = []
    with servers.troupe_server(setup.troupe, *flags, "--config", str(config)) as server:
        for model in "whisper-1", "second", "tts-1":
            servers.ask(server, f"/v1/models/{model}/load", "POST", ADMIN_KEY)
        for name, modest in modest_habits.items():
            _, alone = _measure(setup, server, modest)
            for way, greedy in greedy_habits.items():
                with _meanwhile(setup, server, greedy):
                    first = _run(setup, server, Habit(1, first_clip), {"requests": 1})
                    share, speed = _measure(setup, server, modest)
                rows.append(
                    {
                        "One key sends": name,
                        "The other sends": way,
                        "The first's share of the time (%)": 100 * share,
                        "Its speed, against alone (%)": 100 * speed / alone,
                        "Its first clip (ms)": round(first["latency_ms"]["max"]),
                    }
                )
    return rows


def _habits(setup: Setup) -> tuple[dict[str, Habit], dict[str, Habit]]:
    """The greedy key's, and the modest key's."""
    joined = sound.join(setup.recordings, setup.scratch / "joined.wav")

    def file_of(seconds: int) -> dict[str, Any]:
        path = setup.scratch / f"{seconds}-seconds.wav"
        sound.repeat_until(joined.path, seconds, path)
        return {"files": [str(path)], "language": joined.language}

    clip, long = file_of(SHORT_SECONDS), file_of(GREEDY_FILE_SECONDS)
    texts = [recording.text for recording in setup.recordings]
    greedy = {
        "long files": Habit(4, long),
        "long files with a priority": Habit(4, long | {"priority": 1}),
        "long files with deadlines that they miss": Habit(4, long | {"deadline": "2s"}),
        "64 clips of 28 s at once": Habit(64, file_of(28) | {"priority": 100}),
        "64 short clips at once": Habit(64, clip | {"priority": 100}),
        "100 live streams": Habit(100, clip | {"live": True}),
        "64 streams of speech": Habit(64, {"texts": texts, "speak": True, "listen": True}),
        "64 texts that crash the phonemiser": Habit(64, {"texts": ["A." * 85], "speak": True}),
        "long files for another model": Habit(4, long | {"model": "second", "priority": 1}),
    }
    modest = {
        CLIPS: Habit(1, clip),
        "two long files at a time": Habit(2, file_of(MODEST_FILE_SECONDS)),
    }
    return greedy, modest


def _second_model(setup: Setup) -> Path:
    """The same weights, under the name "second"."""
    folder = Path(setup.troupe.model)
    if not folder.is_dir():
        pulled = run_measured([str(setup.troupe.binary), "pull", setup.troupe.model])
        folder = Path(pulled.stdout.decode().strip())
    link = setup.scratch / "second"
    link.symlink_to(folder.resolve())
    return link


def _command(setup: Setup, server: Server, key: str, habit: Habit, bound: Phase) -> list[str]:
    scenario = setup.scratch / f"{key}.yaml"
    phase = {"clients": habit.clients, **bound}
    scenario.write_text(json.dumps({"mix": [habit.mix], "phases": [phase]}))
    target = ["--url", server.url, "--api-key", key]
    return [str(setup.troupe.binary), "load", "--json", "--scenario", str(scenario), *target]


@contextmanager
def _meanwhile(setup: Setup, server: Server, greedy: Habit) -> Iterator[None]:
    """The greedy key has a head start, so that it holds all that it can."""
    command = _command(setup, server, GREEDY_KEY, greedy, {"duration": "1h"})
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as load:
        try:
            time.sleep(HEAD_START_SECONDS)
            yield
            if load.poll() is not None:
                raise BenchError(f"the greedy key gave up: {load.communicate()[1].decode()}")
        finally:
            load.kill()
    while not servers.state(server, ADMIN_KEY)["engine_drained"]:
        time.sleep(0.1)


def _run(setup: Setup, server: Server, modest: Habit, bound: Phase) -> Report:
    command = _command(setup, server, MODEST_KEY, modest, bound)
    return servers.without_errors(json.loads(run_measured(command).stdout))


def _measure(setup: Setup, server: Server, modest: Habit) -> tuple[float, float]:
    """The modest key's part of the device's busy time, and its speed."""
    before = servers.state(server, ADMIN_KEY)
    report = _run(setup, server, modest, {"duration": f"{setup.share_seconds}s"})
    after = servers.state(server, ADMIN_KEY)
    own = _modest_seconds(after) - _modest_seconds(before)
    return own / (_busy_seconds(after) - _busy_seconds(before)), report["audio_seconds_per_second"]


def _modest_seconds(state: dict[str, Any]) -> float:
    records = state["request_registry"]["recent_requests"]
    own = (each["profile"] for each in records if each["caller"] == MODEST_CALLER)
    return float(sum(profile["device_share_ms"] for profile in own) / 1000)


def _busy_seconds(state: dict[str, Any]) -> float:
    return float(sum(device["busy_seconds"] for device in state["devices"]))
