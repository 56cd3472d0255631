"""bundle.py TROUPE BUNDLE PROGRAM...: packs all that scripts/gpu-check needs beside a card."""

import hashlib
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import wave
from pathlib import Path

from bench.gpu.stored_models import TIMED, TINY, store_real
from fixtures import recordings

ROOT = Path(__file__).resolve().parents[2]
MOST_BYTES = 64 << 20  # For the bundle and the source together.
# These belong with the machine's loader, and its driver needs its own.
PARTS_OF_GLIBC = re.compile(r"lib(c|m|dl|pthread|resolv|rt)\.so")
BUILT_INTO_THE_BUNDLE = re.compile(r"(?!tests/(?!gpu/)).*\.([ch]pp|cuh?|h|inc)|.*gpu.*\.(py|txt)")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def source_files() -> list[str]:
    listed = output_of("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return [name for name in listed.split("\0") if (ROOT / name).is_file()]


def add_program(program: Path, folder: Path) -> None:
    (folder / "libraries").mkdir(exist_ok=True)
    output_of("strip", "-o", folder / program.name, program)
    for name, path in re.findall(r"(\S+) => (/\S+)", output_of("ldd", program)):
        if not PARTS_OF_GLIBC.match(name):
            shutil.copyfile(path, folder / "libraries" / name)


def add_speech(folder: Path) -> None:
    """As 16-bit PCM at 16 kHz. The rehearsal takes only the first, which is the shortest."""
    folder.mkdir()
    shutil.copyfile(recordings.SPHINX / "goforward.raw", folder / "0.pcm")
    for number, clip in enumerate(recordings.librivox(), 1):
        with wave.open(str(clip.path)) as sound:
            (folder / f"{number}.pcm").write_bytes(sound.readframes(sound.getnframes()))


def add_models(troupe: Path, folder: Path) -> None:
    def pull(model: str) -> Path:
        return Path(output_of(troupe, "pull", model).strip())

    store_real(pull(TINY), folder / "tiny")
    for name, (model, write) in TIMED.items():
        source = pull(model)
        for size in "timed", "small":
            (folder / size / name).mkdir(parents=True)
            write(folder / size / name, source, size == "small")


def add_checksums(folder: Path) -> None:
    """By these the script refuses a bundle that was built from other code than it lies beside."""
    names = filter(BUILT_INTO_THE_BUNDLE.fullmatch, source_files())
    (folder / "sources.sha256").write_text(
        "".join(f"{hashlib.sha256((ROOT / n).read_bytes()).hexdigest()}  {n}\n" for n in names)
    )
    (folder / "commit").write_text(output_of("git", "describe", "--always", "--dirty"))


def main(troupe: Path, bundle: Path, *programs: Path) -> None:
    bundle.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=bundle.parent) as scratch:
        folder = Path(scratch, "content")
        folder.mkdir()
        for program in programs:
            add_program(program.absolute(), folder)
        add_speech(folder / "speech")
        add_models(troupe.absolute(), folder)
        add_checksums(folder)
        packed = Path(scratch, bundle.name)
        with tarfile.open(packed, "w:gz", compresslevel=6) as archive:
            archive.add(folder, ".")
        size = packed.stat().st_size
        total = size + sum((ROOT / name).stat().st_size for name in source_files())
        sizes = f"{size / 2**20:.1f} MiB, and {total / 2**20:.1f} MiB with the source"
        if total >= MOST_BYTES:
            sys.exit(f"gpu-check: the bundle is {sizes}, but must be under {MOST_BYTES >> 20} MiB")
        packed.replace(bundle)
    print(f"{bundle} is {sizes}.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
