"""Synthesis, of the manifest's texts."""

import json
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Any

from huggingface_hub import hf_hub_download

from bench.compare.engines import CORES
from bench.compare.process import run_measured, run_worker
from bench.compare.report import Row
from bench.compare.scoring import error_percent
from bench.compare.servers import Phase, Report, Server, troupe_server, without_errors
from bench.compare.settings import Setup

# The peer is faster with it than with the float32 file.
KOKORO_INT8 = "onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model_quantized.onnx"
LISTENING = "60s"
LEVEL_SENTENCES = 1000
LETTERS_IN_AN_HOUR = 56_000


@dataclass(frozen=True)
class Round:
    speed: float
    first_sound_ms: float
    word_errors: float
    peak_megabytes: float


def speaking(setup: Setup) -> list[Row]:
    """Each side with one caller, and with one for each core. Ratios are to the peer's best."""
    sides = {("Troupe", callers): partial(_ours, setup, callers) for callers in (1, CORES)}
    if setup.with_peer:
        name = "kokoro-onnx" if _kokoro_styles(setup) else "piper-tts"
        sides |= {(name, callers): partial(_peer, setup, callers) for callers in (1, CORES)}
    rounds: dict[tuple[str, int], list[Round]] = {side: [] for side in sides}
    for number in range(setup.rounds):
        for side, run in sides.items():
            rounds[side].append(run(number))
            print(f"round {number + 1}: {side}, {rounds[side][-1]}", file=sys.stderr)
    speeds = {side: median(each.speed for each in rounds[side]) for side in sides}
    waits = {side: median(each.first_sound_ms for each in rounds[side]) for side in sides}
    peers = [side for side in sides if side[0] != "Troupe"]
    return [
        {
            "Program": side[0],
            "Callers": side[1],
            "Speed": speeds[side],
            "Ratio": speeds[side] / max(speeds[peer] for peer in peers) if peers else None,
            "First sound (ms)": round(waits[side]),
            "Its ratio": waits[side] / min(waits[peer] for peer in peers) if peers else None,
            "Word errors (%)": mean(each.word_errors for each in rounds[side]),
            "Peak memory (MB)": round(max(each.peak_megabytes for each in rounds[side])),
        }
        for side in sides
    ]


def listeners(setup: Setup) -> list[Row]:
    """Clients that play what they get, and fill half of the server's throughput."""
    texts = _texts(setup)
    paragraphs = [" ".join(texts[first : first + 4]) for first in range(0, len(texts), 4)]
    files = [str(recording.path) for recording in setup.recordings]
    with troupe_server(setup.troupe, "--voice", setup.voice) as server:
        report, _ = speak_under_load(
            setup, server, [{"texts": texts}], {"clients": CORES, "duration": "10s"}
        )
        count = round(report["audio_seconds_per_second"] / 2)
        phase: Phase = {"clients": count, "duration": LISTENING}
        rows = [
            _listening(
                name,
                count,
                speak_under_load(setup, server, [{"texts": own, "listen": True}], phase)[0],
            )
            for name, own in (("sentences", texts), ("paragraphs", paragraphs))
        ]
        # Transcription that never lets up is owed half of the device.
        fewer: Phase = phase | {"clients": max(1, count // 2)}
        with ThreadPoolExecutor(1) as other:
            busy = other.submit(
                speak_under_load, setup, server, [{"files": files}], phase | {"clients": 8}
            )
            report, _ = speak_under_load(
                setup, server, [{"texts": paragraphs, "listen": True}], fewer
            )
        rows.append(_listening("paragraphs, beside 8 transcribing", int(fewer["clients"]), report))
        rows[-1]["Transcription's speed"] = busy.result()[0]["audio_seconds_per_second"]
    return rows


def lone_listener(setup: Setup) -> list[Row]:
    """A short opening leaves the least time to make what follows it."""
    texts = [f"{opening}{text}" for text in _texts(setup) for opening in ("", "Hi. ")]
    warm_up: Phase = {"clients": 1, "requests": 1, "warm_up": True}
    phase: Phase = {"clients": 1, "duration": LISTENING}
    report, _ = speak_under_load(setup, None, [{"texts": texts, "listen": True}], warm_up, phase)
    return [_listening('sentences, half of them after "Hi."', 1, report)]


def speaking_memory(setup: Setup) -> list[Row]:
    rows: list[Row] = []
    with troupe_server(replace(setup.troupe, model="none"), "--voice", setup.voice) as server:
        for sent, total in (0, 100), (100, LEVEL_SENTENCES):
            phase: Phase = {"clients": 4, "requests": total - sent}
            speak_under_load(setup, server, [{"texts": _texts(setup)}], phase)
            status = Path(f"/proc/{server.pid}/status").read_text()
            megabytes = round(int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) * 1024 / 1e6)
            rows.append({"Work": f"a server, after {total} sentences", "Memory (MB)": megabytes})
    page = " ".join(_texts(setup)) + "\n\n"
    for repeats in 1, round(setup.long_hours * LETTERS_IN_AN_HOUR / len(page)):
        command = _command(setup, "speak", "-", "-o", "/dev/null", "--stats")
        done = run_measured(command, (page * repeats).encode())
        minutes = json.loads(done.stderr.splitlines()[-1])["audio_seconds"] / 60
        work = (
            f"the command's peak, for {len(page.split()) * repeats} words in {minutes:.0f} minutes"
        )
        rows.append({"Work": work, "Memory (MB)": round(done.peak_megabytes)})
    return rows


def _texts(setup: Setup) -> list[str]:
    return [recording.text for recording in setup.recordings]


def _command(setup: Setup, *arguments: str) -> list[str]:
    return [str(setup.troupe.binary), *arguments, "--voice", setup.voice, *setup.troupe.flags]


def speak_under_load(
    setup: Setup, server: Server | None, mix: list[dict[str, Any]], *phases: Phase
) -> tuple[Report, float]:
    """Gives the report and the peak memory. With no server, the harness has its own runtime."""
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as scenario:
        json.dump({"mix": mix, "phases": phases}, scenario, ensure_ascii=False)
        scenario.flush()
        target = ["--url", server.url] if server else []
        done = run_measured(_command(setup, "load", "--json", "--scenario", scenario.name, *target))
    return without_errors(json.loads(done.stdout)), done.peak_megabytes


def _listening(name: str, count: int, report: Report) -> Row:
    return {
        "Texts": name,
        "Listeners": count,
        "Spoken": report["spoken"],
        "Ran dry": report["ran_dry"],
        "First sound, median (ms)": round(report["first_text_ms"]["p50"]),
        "95th percentile": round(report["first_text_ms"]["p95"]),
    }


def _word_errors(setup: Setup) -> float:
    spoken = [
        replace(recording, path=setup.scratch / f"{number}.wav")
        for number, recording in enumerate(setup.recordings)
    ]
    return error_percent(spoken, setup.troupe.transcribe(spoken).texts)


def _ours(setup: Setup, callers: int, number: int) -> Round:
    texts = _texts(setup)
    warm_up: Phase = {"clients": callers, "requests": 2 * callers, "warm_up": True}
    phase: Phase = {"clients": callers, "requests": len(texts)}
    report, peak = speak_under_load(setup, None, [{"texts": texts}], warm_up, phase)
    # The peer draws new noise each time, so each round here has its own seed.
    seed = str(number * CORES + callers)
    for index, text in enumerate(texts):
        file = str(setup.scratch / f"{index}.wav")
        run_measured(_command(setup, "speak", "-", "--seed", seed, "-o", file), text.encode())
    speed, wait = report["audio_seconds_per_second"], report["first_text_ms"]["p50"]
    return Round(speed, wait, _word_errors(setup), peak)


def _network_file(setup: Setup) -> str:
    return run_measured([str(setup.troupe.binary), "pull", setup.voice]).stdout.decode().strip()


def _kokoro_styles(setup: Setup) -> str | None:
    """The voice's file, if it is one of Kokoro's."""
    if setup.voice.endswith(".bin"):
        return setup.voice
    cached = Path(_network_file(setup)).parent.parent / f"voices/{setup.voice}.bin"
    return str(cached) if cached.is_file() else None


def _peer(setup: Setup, callers: int, _number: int) -> Round:
    styles = _kokoro_styles(setup)
    file = hf_hub_download(*KOKORO_INT8) if styles else _network_file(setup)
    job: dict[str, Any] = {"file": file, "styles": styles}
    job |= {"texts": _texts(setup), "folder": str(setup.scratch)}
    answer, peak = run_worker("peer_voice", job | {"workers": callers, "threads": CORES // callers})
    return Round(answer["speed"], 1000 * median(answer["waits"]), _word_errors(setup), peak)
