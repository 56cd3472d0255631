"""Runs libFuzzer on each parser of our own: briefly with a fixed seed, or for FUZZ_SECONDS."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fuzz.targets import SOURCE_FLAGS, TARGETS
from support.building import ROOT, run

SECONDS = os.environ.get("FUZZ_SECONDS")
# As in a release build, Beast's assertions are off: one fails for a valid, empty body in chunks.
COMPILE = ["ccache", "clang++-19", "-std=c++20", "-O1", "-g1", "-I.", "-Iinclude", "-DNDEBUG"]
SANITIZE = ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]
# Addresses differ from run to run, so they must not steer one that is to be repeated. They would
# through the depth of the stack, the cache of the vptr check, and the values that are compared.
SANITIZE += ["-fno-sanitize-coverage=stack-depth", "-fno-sanitize=vptr"]
REPEATABLE = ["-seed=1", "-use_cmp=0"]


def build(name: str, folder: Path) -> Path:
    def compiled(source: str) -> Path:
        output = folder / f"{source.replace('/', '-')}.o"
        if not output.exists():
            flags = SOURCE_FLAGS.get(source, "").split()
            run(*COMPILE, *SANITIZE, *flags, "-c", source, "-o", output, cwd=ROOT)
        return output

    target = TARGETS[name]
    sources = [f"tests/fuzz/{name}.cpp", "tests/fuzz/entry.cpp", *target.sources.split()]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
        objects = list(threads.map(compiled, sources))
    run("clang++-19", *SANITIZE, *objects, *target.libraries.split(), "-o", folder / name)
    return folder / name


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def test_every_target_is_run():
    assert {path.stem for path in ROOT.glob("tests/fuzz/*.cpp")} == {"entry", *TARGETS}


@pytest.mark.parametrize("name", TARGETS)
def test_a_parser_keeps_its_promises(name, programs, tmp_path):
    target = TARGETS[name]
    seeds = {f"seed-{number}": seed for number, seed in enumerate(target.seeds)}
    for file, seed in seeds.items():
        (tmp_path / file).write_bytes(seed)
    length = [f"-max_total_time={SECONDS}"] if SECONDS else [f"-runs={target.runs}", *REPEATABLE]
    command = [build(name, programs), *length, "-timeout=60", f"-seed_inputs={','.join(seeds)}"]
    # Linux counts a parent's memory in its child's peak, which libFuzzer limits. So a small program
    # stands between it and pytest, which has held whole models by now.
    command = ["/usr/bin/time", "--output", os.devnull, *command]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, f"{done.stderr[-6000:]}\nThe input is kept in {tmp_path}"
    print(name, re.search(r"#\d+\s+DONE.*", done.stderr)[0])
