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
import tempfile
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
# The analyser's graphs are spread over much memory, and are quicker to walk in huge pages.
ALLOCATOR = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864"}
# Boost.Test wraps each assertion in `do ... while (dummy_cond())`. Unless that is a constant, the
# check for optionals takes each for a real loop, and can spend many seconds on one test case.
BOOST_TEST_WITHOUT_LOOPS = """#pragma once
#include_next <boost/test/unit_test.hpp>
namespace boost::test_tools::tt_detail { constexpr bool never = false; }
#define dummy_cond() never
"""


@dataclass(frozen=True)
class Unit:
    build: str
    source: Path
    flags: list[str]
    inputs: set[Path]


def output_of(command: list[str]) -> str:
    return subprocess.check_output(command, cwd=ROOT, text=True)


def read_units(entries: list[dict[str, str]], scratch: Path, jobs: int) -> list[Unit]:
    database = scratch / "compile_commands.json"
    keys = ("directory", "command", "file")
    database.write_text(json.dumps([{key: entry[key] for key in keys} for entry in entries]))
    rules = output_of(["clang-scan-deps-22", f"-compilation-database={database}", "-j", str(jobs)])
    inputs_of: dict[Path, set[Path]] = {}
    for rule in rules.replace("\\\n", " ").splitlines():
        _, *names = re.split(r"(?<!\\) +", rule.strip())
        inputs = [normal_path(name) for name in names]
        inputs_of.setdefault(inputs[0], set()).update(inputs)
    units = []
    for entry in entries:
        source, command = Path(entry["file"]), shlex.split(entry["command"])
        flags = [flag for flag in command[: command.index("-o")] if flag != "-Werror"]
        units.append(Unit(entry["build"], source, flags, inputs_of[source]))
    return units


@functools.cache
def normal_path(name: str) -> Path:
    return Path(os.path.normpath(name.replace("\\ ", " ")))


@functools.cache
def content_hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@functools.cache
def checks_in(folder: Path) -> str:
    settings = output_of([*TIDY, "--dump-config", str(folder / "any.cpp"), "--"])
    return output_of([*TIDY, "--version"]) + settings


def pass_record(unit: Unit) -> Path:
    inputs = sorted(f"{path} {content_hash(path)}".replace(str(ROOT), "") for path in unit.inputs)
    facts = [*TIDY, BOOST_TEST_WITHOUT_LOOPS, checks_in(unit.source.parent), *unit.flags, *inputs]
    in_any_checkout = "\n".join(facts).replace(str(ROOT), "")
    return PASSES / hashlib.sha256(in_any_checkout.encode()).hexdigest()


def passes(unit: Unit, headers: Path) -> bool:
    record = pass_record(unit)
    if record.exists():
        return True
    start = time.monotonic()
    command = [*TIDY, f"--extra-arg=-isystem{headers}", "-p", unit.build, str(unit.source)]
    variables = os.environ | ALLOCATOR
    done = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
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
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(jobs) as pool:
        scratch = Path(name)
        (scratch / "boost/test").mkdir(parents=True)
        (scratch / "boost/test/unit_test.hpp").write_text(BOOST_TEST_WITHOUT_LOOPS)
        units = [unit for unit in read_units(entries, scratch, jobs) if wanted & unit.inputs]
        results = list(pool.map(passes, units, [scratch] * len(units)))
    unreached = wanted.difference(*(unit.inputs for unit in units))
    for path in sorted(unreached):
        print(f"{path}: no target compiles or includes this file, so it cannot be checked")
    print(f"{sum(results)} of {len(results)} sources are clean")
    return 0 if all(results) and not unreached else 1


if __name__ == "__main__":
    sys.exit(main())
