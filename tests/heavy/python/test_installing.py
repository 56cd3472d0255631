"""The package as users get it, and the examples that they start from."""

import os
import re
import shutil
import subprocess
import sys

import pyarrow.parquet
import pytest

from fixtures.speaker_model import speaker_model
from fixtures.wheels import speech_detector
from support.building import ROOT, copy_of_the_checkout, run
from support.program import MODEL, Troupe

ROUND_TRIP = """
import troupe
print(troupe.transcribe(troupe.speak("The quick brown fox jumps.").data, model="base").text)
"""


def git_url(folder):
    """Of the checkout as it is, with what has not been committed."""
    copy_of_the_checkout(folder)
    identity = "-c", "user.name=Troupe", "-c", "user.email=troupe@localhost"
    for command in ["init"], ["add", "."], [*identity, "commit", "--message", "All"]:
        run("git", *command, cwd=folder)
    return f"git+file://{folder}"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_hears_what_it_says_in_a_fresh_environment(source, wheel, tmp_path, monkeypatch):
    run(sys.executable, "-m", "venv", tmp_path / "fresh")
    tools = tmp_path / "fresh/bin"
    # With these, the build in pip's clone finds its objects in the compiler's cache.
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("CMAKE_ARGS", f"-DTROUPE_WERROR={'ON' if os.environ.get('CI') else 'OFF'}")
    wanted = wheel if source == "wheel" else git_url(tmp_path / "clone")
    run(tools / "pip", "install", wanted, cwd=tmp_path)
    shutil.rmtree(tmp_path / "clone", ignore_errors=True)
    assert "brown fox" in run(tools / "python", "-I", "-c", ROUND_TRIP, cwd=tmp_path)
    command = Troupe(tools / "troupe")
    assert (
        "hold" in command.transcribe("-", stdin=command.speak("Please hold the line."))[0]["text"]
    )


@pytest.mark.parametrize("imports", ["troupe, torch, av, onnx", "onnx, av, torch, troupe"])
def test_it_shares_a_process_with_torch_and_pyav(python, librivox, imports):
    program = f"""
        import sys, {imports}
        for _ in range(2):
            with av.open(sys.argv[1]) as file:
                frames = [torch.from_numpy(frame.to_ndarray()) for frame in file.decode(audio=0)]
            samples = torch.cat(frames, dim=1) / 32768
            assert (samples @ samples.T).item() > 0 and troupe.speak("Yes.", format="mp3").data
            assert onnx.helper.make_node("Relu", ["x"], ["y"]).SerializeToString()
            for audio, rate in (samples, 16000), (sys.argv[1], None):
                print("leisure" in troupe.transcribe(audio, model="{MODEL}", sample_rate=rate).text)
    """
    assert python(program, librivox[0].path) == 4 * "True\n"


def examples():
    pages = (ROOT / name for name in ("README.md", "docs/python.md"))
    return [
        code
        for page in pages
        for code in re.findall(r"```python\n(.*?)```", page.read_text(), re.S)
    ]


def test_the_manuals_examples_run(python, dialogue, librivox, tmp_path):
    for name, source in ("talk.mp3", librivox[0].path), ("meeting.mp4", dialogue.path):
        run("ffmpeg", "-i", source, tmp_path / name)
    shutil.copy(librivox[1].path, tmp_path / "reply.wav")
    (tmp_path / "script.txt").write_text(librivox[0].text)
    # The hubs' copies of these two networks are not needed, and the default model is a large one.
    start = f"""import functools, troupe
troupe.Runtime = functools.partial(
    troupe.Runtime, vad_model="{speech_detector()}", speaker_model="{speaker_model()}")
"""
    printed = python(start + "\n".join(examples()))
    assert printed.count("leisure") >= 5
    assert "Speaker 2" in printed
    assert "-->" in (tmp_path / "talk.srt").read_text()
    assert (tmp_path / "hello.mp3").stat().st_size > 1000


def test_the_installed_types_pass_the_examples_and_catch_a_mistake(importing, tmp_path):
    mypy = (
        subprocess.check_output([ROOT / "scripts/python-env", "lint"], text=True).strip() + "/mypy"
    )
    wrong = "troupe.transcribe('talk.mp3', language=7).txet\n"
    (tmp_path / "examples.py").write_text("\n".join([*examples(), wrong]))
    command = [mypy, "--strict", "--no-error-summary", "examples.py"]
    done = subprocess.run(command, cwd=tmp_path, env=importing, capture_output=True, text=True)
    assert sorted(re.findall(r"error: .*\[(.*)\]", done.stdout)) == ["arg-type", "attr-defined"], (
        done
    )


def test_the_stub_has_every_name_of_the_native_module(package, site):
    native = package._native
    stub = (site / "troupe/_native.pyi").read_text()
    classes = [value for value in vars(native).values() if isinstance(value, type)]
    names = [name for owner in (native, *classes) for name in vars(owner) if name[0] != "_"]
    assert sorted(re.findall(r"^(?: *def |class |)([A-Za-z]\w*)[(:]", stub, re.M)) == sorted(names)


def test_a_folder_becomes_parquet_on_a_local_ray(importing, runtime, librivox, tmp_path):
    folder = tmp_path / "archive"
    (folder / "old").mkdir(parents=True)
    good = [shutil.copy(clip.path, folder / "old") for clip in librivox]
    (folder / "notes.wav").write_text("This is no sound.")
    texts = {path: runtime.transcribe(path).text for path in good}
    # Ray asks the network which cloud it is in, so it gets a network with nothing else in it.
    alone = "unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"
    example = sys.executable, ROOT / "examples/ray_data/transcribe_folder.py"
    flags = "--model", MODEL, "--workers", "2", "--cores", "1"
    done = subprocess.run(
        [*alone, *example, folder, tmp_path / "rows", *flags],
        env=importing | {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    rows = {row["path"]: row for row in pyarrow.parquet.read_table(tmp_path / "rows").to_pylist()}
    bad = rows.pop(str(folder / "notes.wav"))
    assert bad["text"] is None
    assert "notes.wav: " in bad["error"]
    assert {path: row["text"] for path, row in rows.items()} == texts
    assert all(row["words"] and row["error"] is None for row in rows.values())
