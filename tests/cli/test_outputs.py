"""Where results go, and what happens when they cannot."""

import json
import os
import resource
from pathlib import Path

import pytest

from support.program import HANG_SECONDS


def files_under(folder: Path) -> list[str]:
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_text_is_bare_for_one_input_and_named_for_several(troupe, speech, silence, tmp_path):
    (tmp_path / "quiet.wav").write_bytes(silence)

    one = troupe.run("transcribe", "-m", "tiny", speech.path)
    several = troupe.run("transcribe", "-m", "tiny", speech.path, "quiet.wav", cwd=tmp_path)

    assert one.stdout.startswith("He might even")
    assert several.stdout == f"{speech.path}\t{one.stdout}quiet.wav\t\n"


def test_a_folder_keeps_its_shape_and_a_second_run_resumes(troupe, convert, tmp_path):
    convert("show/2024/one.mp3")
    convert("show/two.take.wav")
    for other in ("cover.JPG", ".hidden", "notes.txt"):
        (tmp_path / "show" / other).write_text("not a recording")
    (tmp_path / "show/loop").symlink_to(".")
    out = tmp_path / "out"
    command = ("transcribe", "-f", "text,srt", "-f", "vtt,json", "show", "--words", "-o", out)

    first = troupe.run(*command, "-m", "tiny", cwd=tmp_path)
    assert (first.returncode, first.stdout) == (0, "")
    assert files_under(out) == [
        f"{stem}.{kind}"
        for stem in ("2024/one", "two.take")
        for kind in ("json", "srt", "txt", "vtt")
    ]
    result = json.loads((out / "2024/one.json").read_text())
    assert result["file"] == "show/2024/one.mp3"
    assert " ".join(word["word"] for word in result["words"]) == result["text"]
    assert (out / "2024/one.txt").read_text() == result["text"] + "\n"
    assert (out / "2024/one.vtt").read_text().startswith("WEBVTT\n\n00:00:00.")
    subtitles = (out / "two.take.srt").read_text()
    assert subtitles.startswith("1\n00:00:00,")

    # With nothing to do, not even the model is looked at.
    finished = troupe.run(*command, "-m", "./missing", cwd=tmp_path)
    assert finished.returncode == 0
    assert "skipping 2" in finished.stderr

    (out / "two.take.srt").unlink()
    (out / "two.take.txt").write_text("corrected")
    assert "skipping 1" in troupe.run(*command, "-m", "tiny", cwd=tmp_path).stderr
    assert (out / "two.take.srt").read_text() == subtitles
    assert (out / "two.take.txt").read_text() == "corrected"

    troupe.run(*command, "-m", "tiny", "--overwrite", cwd=tmp_path)
    assert "have been made" in (out / "two.take.txt").read_text()


def test_a_folder_is_read_in_the_order_of_names(troupe, silence, tmp_path):
    names = ["in/a.wav", "in/b/a.wav", "in/b/z", "in/c.wav"]
    (tmp_path / "in/b").mkdir(parents=True)
    (tmp_path / "none").mkdir()
    for name in reversed(names):
        (tmp_path / name).write_bytes(silence)

    empty, *results = troupe.transcribe("none", "in", status=1, cwd=tmp_path)

    assert "no recordings" in empty["error"]
    assert [result["file"] for result in results] == names


def test_two_inputs_with_one_output_name_are_refused(troupe, convert, tmp_path):
    done = troupe.run("transcribe", convert("a/x.wav"), convert("b/x.mp3"), "-o", tmp_path / "out")

    assert done.returncode == 2
    assert all(name in done.stderr for name in ("a/x.wav", "b/x.mp3", "out/x.txt"))
    assert not (tmp_path / "out").exists()


def test_an_output_never_replaces_an_input(troupe, silence, tmp_path):
    (tmp_path / "x.txt").write_bytes(silence)

    done = troupe.run("transcribe", "x.txt", "-o", tmp_path, "--overwrite", cwd=tmp_path)

    assert done.returncode == 2
    assert "would replace the input" in done.stderr
    assert (tmp_path / "x.txt").read_bytes() == silence


def test_a_write_that_fails_halfway_leaves_the_old_file(troupe, convert, tmp_path):
    recording = convert("x.wav")
    (tmp_path / "x.txt").write_text("old")

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    done = troupe.run(
        "transcribe", "-m", "tiny", recording, "-o", tmp_path, "--overwrite", preexec_fn=fill_disk
    )

    assert done.returncode == 1
    assert f"cannot write {tmp_path}/x.txt" in done.stderr
    assert files_under(tmp_path) == ["x.txt", "x.wav"]
    assert (tmp_path / "x.txt").read_text() == "old"


@pytest.mark.parametrize("cause", ["No space left", "Broken pipe", "Bad file descriptor"])
def test_unwritable_standard_output_ends_the_run_despite_a_waiting_input(start, speech, cause):
    with open("/dev/full", "wb") as full:
        options = {
            "No space left": {"stdout": full},
            "Broken pipe": {},
            "Bad file descriptor": {"preexec_fn": lambda: os.close(1)},
        }
        process = start(speech.path, "-", **options[cause])
    if process.stdout:
        process.stdout.close()

    assert process.wait(HANG_SECONDS) == 1
    assert f"cannot write to standard output: {cause}" in process.stderr.read().decode()


def test_any_file_name_stays_harmless_text(troupe, silence, tmp_path):
    names = ['"ü"\n\x1b[2J\x9b\\.wav', os.fsdecode(b"caf\xe9.wav"), "[a,b]", "-dash.wav"]
    for name in names:
        (tmp_path / name).write_bytes(silence)

    results = troupe.transcribe("--", *names, cwd=tmp_path)
    text = troupe.run("transcribe", "-m", "tiny", names[0], "gone\x1b[2J", cwd=tmp_path)

    assert [result["file"] for result in results] == [names[0], r"caf\xE9.wav", "./[a,b]", names[3]]
    assert text.stdout == r'"ü"\x0A\x1B[2J\xC2\x9B\.wav' + "\t\n"
    assert r"gone\x1B[2J: cannot be opened" in text.stderr
