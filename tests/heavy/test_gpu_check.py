"""scripts/gpu-check must fail when it should. CI runs its passing rehearsal as a step apart."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from support.building import ROOT, run


def gpu_check(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = [ROOT / "scripts/gpu-check", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_fault_in_a_kernel_fails_the_rehearsal_which_goes_on(tmp_path: Path) -> None:
    run(ROOT / "scripts/build", "release", "gpu_check_with_fault")
    program, path = ROOT / "build/bin/gpu_check_with_fault", tmp_path / "report.md"
    parts = "conformance", "memcheck", "kernels"
    done = gpu_check("--rehearse", "--program", program, "--report", path, *parts)
    assert done.returncode == 1, done.stderr
    report = path.read_text()
    assert "| conformance | FAILED: exit status 1 |" in report
    assert len(set(re.findall(r"Trial (\d+): attend gave", report))) > 1
    assert "| memcheck | FAILED: ended by SIGSEGV |" in report
    assert "| kernels | passed |" in report


@pytest.fixture(scope="module")
def _bundle() -> None:
    run(ROOT / "scripts/gpu-check", "--bundle")


@pytest.mark.usefixtures("_bundle")
def test_a_finding_of_the_sanitizer_fails_its_part(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    # Like the real one, it exits with 0 after a finding unless it is told otherwise.
    mock = tmp_path / "compute-sanitizer"
    mock.write_text(
        '#!/bin/sh\ncase "$*" in *racecheck*"--error-exitcode 1"*without-pool) exit 1 ;; esac\n'
    )
    mock.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    program, path = ROOT / "build/bin/gpu_check_on_host", tmp_path / "report.md"
    done = gpu_check("--program", program, "--report", path, "memcheck", "racecheck")
    assert done.returncode == 1, done.stderr
    assert re.findall(r"check \| (passed|FAILED)", path.read_text()) == ["passed", "FAILED"]


@pytest.mark.usefixtures("_bundle")
def test_without_a_card_it_fails_and_says_why(tmp_path: Path) -> None:
    path = tmp_path / "report.md"
    path.write_text("An earlier run passed.")
    done = gpu_check("--report", path)
    assert done.returncode == 1
    assert "there is no GPU" in done.stderr
    assert path.read_text() == ""


def test_an_unknown_part_is_refused() -> None:
    done = gpu_check("sped")
    assert (done.returncode, "no part or option 'sped'" in done.stderr) == (2, True)
