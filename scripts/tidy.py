"""tidy.py FILE...: runs clang-tidy on the sources that are, or include, one of these files.

A pass is remembered under a hash of all that it depends on, and is not repeated.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILDS = ["build-lint", "build-arm"]  # A source is checked as the first of them compiles it.
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "troupe/clang-tidy"
# At its usual depth the analyser spends most of the whole run inside CAF, Asio and CLI11.
ANALYSER_DEPTH = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=50000"]
CLANG_FLAGS = ["-Wno-unknown-warning-option", "-fmacro-backtrace-limit=1", *ANALYSER_DEPTH]
# Earlier versions also match every system header, which takes several times as long.
TIDY = ["clang-tidy-22", "--quiet", *(f"--extra-arg={flag}" for flag in CLANG_FLAGS)]


@dataclass(frozen=True)
class Unit:
    build: str
    source: Path
    flags: list[str]
    inputs: list[Path]


def output_of(command: list[str]) -> str:
    return subprocess.check_output(command, cwd=ROOT, text=True)


def read_unit(entry: dict[str, str]) -> Unit:
    command = shlex.split(entry["command"])
    flags = [flag for flag in command[: command.index("-o")] if flag != "-Werror"]
    rule = output_of([*flags, "-M", entry["file"]]).replace("\\\n", " ")
    _, *names = re.split(r"(?<!\\) +", rule.strip())
    inputs = [Path(os.path.normpath(name.replace("\\ ", " "))) for name in names]
    return Unit(entry["build"], Path(entry["file"]), flags, inputs)


@functools.cache
def content_hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def pass_record(unit: Unit) -> Path:
    facts = [
        *TIDY,
        output_of([*TIDY, "--version"]),
        output_of([*TIDY, "--dump-config", "-p", unit.build, str(unit.source)]),
        *unit.flags,
        *(f"{path} {content_hash(path)}" for path in unit.inputs),
    ]
    in_any_checkout = "\n".join(facts).replace(str(ROOT), "")
    return PASSES / hashlib.sha256(in_any_checkout.encode()).hexdigest()


def passes(unit: Unit) -> bool:
    record = pass_record(unit)
    if record.exists():
        return True
    start = time.monotonic()
    command = [*TIDY, "-p", unit.build, str(unit.source)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    report = f"{unit.source.relative_to(ROOT)} ({time.monotonic() - start:.0f} s)"
    if done.returncode == 0:
        record.touch()
    else:
        report += f"\n{done.stdout}{done.stderr}"
    print(report, flush=True)
    return done.returncode == 0


def compile_commands() -> list[dict[str, str]]:
    entries: list[dict[str, str]] = []
    for build in BUILDS:
        known = {entry["file"] for entry in entries}
        listed = json.loads((ROOT / build / "compile_commands.json").read_text())
        entries += [entry | {"build": build} for entry in listed if entry["file"] not in known]
    return entries


def main() -> int:
    wanted = {Path(name).resolve() for name in sys.argv[1:]}
    entries = compile_commands()
    if all(path.suffix in (".cpp", ".cu") for path in wanted):
        entries = [entry for entry in entries if Path(entry["file"]) in wanted]
    PASSES.mkdir(parents=True, exist_ok=True)
    jobs = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or len(os.sched_getaffinity(0)))
    with ThreadPoolExecutor(jobs) as pool:
        units = [unit for unit in pool.map(read_unit, entries) if wanted.intersection(unit.inputs)]
        results = list(pool.map(passes, units))
    unreached = wanted.difference(*(unit.inputs for unit in units))
    for path in sorted(unreached):
        print(f"{path}: no target compiles or includes this file, so it cannot be checked")
    print(f"{sum(results)} of {len(results)} sources are clean")
    return 0 if all(results) and not unreached else 1


if __name__ == "__main__":
    sys.exit(main())
