"""Runs a program and measures its peak memory."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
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


def run_worker(module: str, job: dict[str, Any], *environment: str) -> tuple[Any, float]:
    """Gives one of this package's modules a job in its own process. Returns its answer and peak."""
    command = [sys.executable, "-m", f"bench.compare.{module}"]
    done = run_measured(
        ["env", *environment, *command] if environment else command, json.dumps(job).encode()
    )
    return json.loads(done.stdout), done.peak_megabytes
