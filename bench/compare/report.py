"""Writes results as Markdown, with what they were measured on."""

import platform
import re
from importlib.metadata import version
from pathlib import Path

from bench.compare.engines import CORES, Troupe
from bench.compare.process import run_measured

Cell = str | int | float | None
Row = dict[str, Cell]


def conditions(troupe: Troupe) -> dict[str, str]:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    ours = run_measured([str(troupe.binary), "--version"]).stdout.decode().strip()
    hearers = "faster-whisper", "ctranslate2", "onnx-asr", "transformers"
    speakers = "piper-tts", "kokoro-onnx", "pocket-tts"
    others = (f"{name} {version(name)}" for name in (*hearers, *speakers, "onnxruntime", "torch"))
    return {
        "CPU": f"{cpu[1] if cpu else platform.machine()}, {CORES} cores",
        "Versions": ", ".join([ours, *others]),
        "Model": troupe.model,
        "Language": "detected" if troupe.detect_language else "given, where speed is measured",
        "Troupe's flags": " ".join(troupe.flags) or "none",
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
