"""Builds with CMake, as a host's project would."""

import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent


def run(*command: str | Path, cwd: Path | None = None) -> str:
    """Gives both outputs, after checking that the command succeeded."""
    cache = {"CCACHE_BASEDIR": str(cwd or ""), "CCACHE_NOHASHDIR": "1"}
    done = subprocess.run(command, cwd=cwd, env=os.environ | cache, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stdout[-4000:]}{done.stderr[-4000:]}"
    return done.stdout + done.stderr


def build(source: Path, *options: str, target: str = "all") -> Path:
    """Gives the build folder. Paths within `source` are relative, so the compiler's cache works."""
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    launcher = "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"
    run("cmake", "-S", ".", "-B", "build", "-G", "Ninja", launcher, *options, cwd=source)
    run("cmake", "--build", "build", "--target", target, "--parallel", jobs, cwd=source)
    return source / "build"


def copy_of_the_checkout(folder: Path) -> Path:
    ignored = shutil.ignore_patterns(".*", "build", "build-*", "__pycache__")
    return Path(shutil.copytree(ROOT, folder, ignore=ignored))
