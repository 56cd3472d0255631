"""Writes results as Markdown, with what they were measured on."""

import platform
import re
from importlib.metadata import version
from pathlib import Path

from bench.compare import ROOT
from bench.compare.engines import CORES, Troupe
from bench.compare.process import run_measured

Cell = str | int | float | None
Row = dict[str, Cell]


def conditions(troupe: Troupe) -> dict[str, str]:
    ours = run_measured([str(troupe.binary), "--version"]).stdout.decode().strip()
    hearers = "faster-whisper", "ctranslate2", "onnx-asr", "transformers"
    speakers = "piper-tts", "kokoro-onnx", "pocket-tts"
    others = (f"{name} {version(name)}" for name in (*hearers, *speakers, "onnxruntime", "torch"))
    return {
        "CPU": processor(),
        "Versions": ", ".join([ours, *others, *_pinned("openvino", "openvino-genai")]),
        "Model": troupe.model,
        "Language": "detected" if troupe.detect_language else "given, where speed is measured",
        "Troupe's flags": " ".join(troupe.flags) or "none",
    }


def processor() -> str:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{cpu[1] if cpu else platform.machine()}, {CORES} cores"


def _pinned(requirements: str, package: str) -> list[str]:
    """For a package in another environment than ours."""
    lines = (ROOT / f"requirements/{requirements}.txt").read_text().splitlines()
    return [line.replace("==", " ") for line in lines if line.startswith(f"{package}==")]


def against_fastest_peer(speeds: dict[str, float]) -> dict[str, Row]:
    """Cells for each program's row. Troupe's names the peer that the ratios are to."""
    fastest = max(speeds.keys() - {"Troupe"}, key=speeds.__getitem__, default=None)
    return {
        name: {
            "Ratio": speed / speeds[fastest] if fastest else None,
            "Fastest peer": fastest if name == "Troupe" else None,
        }
        for name, speed in speeds.items()
    }


def markdown_table(rows: list[Row]) -> str:
    columns = list({name: None for row in rows for name, cell in row.items() if cell is not None})
    lines = [columns, ["---"] * len(columns)]
    lines += [[_text(row.get(column)) for column in columns] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(cell: Cell) -> str:
    if cell is None:
        return ""
    return (
        f"{cell:.2f}"
        if isinstance(cell, float)
        else " ".join(str(cell).split()).replace("|", "\\|")
    )
