"""Live streams, paced in real time."""

import json
import math
from pathlib import Path

from bench.compare import sound
from bench.compare.process import run_measured
from bench.compare.report import Row
from bench.compare.servers import Phase, Report, load_command, troupe_server, without_errors
from bench.compare.settings import Setup
from fixtures import random_lockstep

LEVEL_HOURS = 2


def live(setup: Setup) -> list[Row]:
    """Latency is from a file's upload, or from a turn's commit. Ratios are to the row above."""
    count = len(setup.recordings)
    with troupe_server(setup.troupe) as server:

        def load(clients: int, requests: int, *flags: str) -> Report:
            phase: Phase = {"clients": clients, "requests": requests}
            with load_command(setup.troupe, server, setup.recordings, phase) as command:
                return without_errors(json.loads(run_measured([*command, *flags]).stdout))

        callers = round(load(16, 2 * count)["audio_seconds_per_second"] / 3)
        reports = {
            "files, one at a time": load(1, count),
            "a lone caller": load(1, count, "--live"),
            f"{callers} callers": load(callers, 4 * count, "--live"),
        }
    rows: list[Row] = []
    above = None
    for name, report in reports.items():
        latency = report["latency_ms"]
        rows.append(
            {
                "Work": name,
                "Median (ms)": round(latency["p50"]),
                "Its ratio": latency["p50"] / above["p50"] if above else None,
                "95th percentile": round(latency["p95"]),
                "Ratio": latency["p95"] / above["p95"] if above else None,
                "First text, median (ms)": round(report["first_text_ms"]["p50"]),
                "Word errors (%)": report["word_errors_percent"],
            }
        )
        above = latency
    return rows


def live_memory(setup: Setup) -> list[Row]:
    """One stream, fed as fast as it is taken."""
    short = sound.join(setup.recordings, setup.scratch / "joined.wav").path
    long = setup.scratch / "long.wav"
    sound.repeat(short, math.ceil(LEVEL_HOURS * 3600 / sound.seconds(short)), long)
    rows: list[Row] = []
    voxtral = random_lockstep.write(setup.scratch / "small-voxtral", "voxtral")
    for model in setup.troupe.model, str(voxtral):
        command = [str(setup.troupe.binary), "transcribe", "--live", "--model", model]
        # Turns that only a commit ends make a lock-step model's stream as long as the sound.
        command += ["--one-turn"] if model == str(voxtral) else []
        peaks = [run_measured([*command, str(file)]).peak_megabytes for file in (short, long)]
        rows.append(
            {
                "Model": Path(model).name,
                f"Peak MB, {sound.seconds(short) / 60:.0f} minutes": round(peaks[0]),
                f"{sound.seconds(long) / 60:.0f} minutes": round(peaks[1]),
                "Growth (%)": 100 * (peaks[1] / peaks[0] - 1),
            }
        )
    return rows
