"""Runs a program and measures its memory and its processor time."""

import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.compare import BenchError


@dataclass(frozen=True)
class Finished:
    stdout: bytes
    stderr: str
    peak_megabytes: float


def run_measured(command: list[str], stdin: bytes = b"") -> Finished:
    # Linux counts a parent's memory in its child's peak, so the parent must be small: GNU time is.
    with tempfile.NamedTemporaryFile("r") as peak:
        measure = ["/usr/bin/time", "--format", "%M", "--output", peak.name]
        done = subprocess.run([*measure, *command], input=stdin, capture_output=True)
        stderr = done.stderr.decode(errors="replace")
        if done.returncode != 0:
            raise BenchError(
                f"{command[0]} ended with status {done.returncode}:\n{stderr.rstrip()}"
            )
        return Finished(done.stdout, stderr, int(peak.read()) * 1024 / 1e6)


def run_worker(
    module: str, job: dict[str, Any], *environment: str, python: str = sys.executable
) -> tuple[Any, float]:
    """Gives one of this package's modules a job in its own process. Returns its answer and peak."""
    command = [python, "-m", f"bench.compare.{module}"]
    done = run_measured(
        ["env", *environment, *command] if environment else command, json.dumps(job).encode()
    )
    return json.loads(done.stdout), done.peak_megabytes


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int, field: str) -> float:
    """A running program's memory now, by a name in its status such as VmRSS."""
    found = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    if not found:
        raise BenchError(f"the process {pid} has died")
    return int(found[1]) * 1024 / 1e6
