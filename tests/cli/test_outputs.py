"""Where results go, and what happens when they cannot."""

import json
import os
import random
import resource
from pathlib import Path

import pytest

from support.program import HANG_SECONDS


def files_under(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".rec")
    return sorted(str(path.relative_to(folder)) for path in files)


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
    no_models = {"HF_HUB_CACHE": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    finished = troupe.run(*command, "-m", "tiny", cwd=tmp_path, env=no_models)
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


def test_a_walk_passes_over_what_is_not_sound(troupe, silence, tmp_path):
    others = {
        "x.rttm": b"SPEAKER x 1 0.00 3.29 <NA> <NA> A <NA> <NA>\n",
        "x.words.tsv": b"start\tend\tword\n",
        "x.TextGrid": 'File type = "ooTextFile"\n'.encode("utf-16"),
        "x.lab": b"0 100 sil\n",
        "x.npy": b"\x93NUMPY" + random.Random(0).randbytes(50_000),
        "x.done": b"",
        "x": b"notes\n",
        "x.wav.part": silence,
    }
    for name, content in (others | {"x.wav": silence, "y.unusual": silence, "z": silence}).items():
        (tmp_path / name).write_bytes(content)

    done = troupe.run("transcribe", "-m", "tiny", ".", "-o", "out", cwd=tmp_path)

    assert (done.returncode, done.stderr) == (0, "")
    assert files_under(tmp_path / "out") == ["x.txt", "y.txt", "z.txt"]


def test_a_walk_reports_what_claims_to_be_sound_and_is_not(troupe, silence, tmp_path):
    damaged = {
        "a.FLAC": b"",
        "b.mp3": b"<!DOCTYPE html>",
        "c.m4a": bytes(5000),
        "d": silence[:20] + bytes(30),
        "e.bak": b"ID3\x04" + bytes(100),
    }
    for name, content in damaged.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "f").symlink_to("gone")

    results = troupe.transcribe(tmp_path, status=1)

    assert [Path(each["file"]).name for each in results if "error" in each] == [*damaged, "f"]


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.txt", "He might"), ("a.json", '{"file"'), ("new/a.SRT", "1\n00:00"), ("a.vtt", "WEBVTT")],
)
def test_an_output_with_the_extension_of_a_format_is_a_file(troupe, speech, tmp_path, name, start):
    env = {"TROUPE_FORMAT": "json"}
    done = troupe.run("transcribe", "-m", "tiny", speech.path, "-o", name, cwd=tmp_path, env=env)

    assert (done.returncode, done.stdout) == (0, "")
    assert (tmp_path / name).read_text().startswith(start)
    assert not list(tmp_path.rglob(".*"))


@pytest.mark.parametrize("flags", ["-o new.srt/", "-o old.srt", "--output-dir new.srt", "-o v1.2"])
def test_any_other_output_is_a_folder(troupe, silence, tmp_path, flags):
    (tmp_path / "old.srt").mkdir()
    troupe.run("transcribe", "-m", "tiny", "-", *flags.split(), stdin=silence, cwd=tmp_path)
    assert (tmp_path / flags.split()[1] / "stdin.txt").is_file()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("x -f vtt", "--format"),
        ("x -f srt,text", "--format"),
        ("x y", "only one file"),
        (".", "only one file"),
        ("x --live", "--live"),
        ("x --output-dir out", "excludes"),
    ],
)
def test_one_file_holds_one_result(troupe, tmp_path, arguments, complaint):
    done = troupe.run("transcribe", *arguments.split(), "-o", "a.srt", cwd=tmp_path)
    assert (done.returncode, complaint in done.stderr) == (2, True)
    assert list(tmp_path.iterdir()) == []


def test_a_document_s_name_does_not_become_a_folder_unasked(troupe, silence, tmp_path):
    def run(output):
        return troupe.run(
            "transcribe", "-m", "tiny", "-", "-o", output, stdin=silence, cwd=tmp_path
        )

    refused = run("minutes.md")
    assert (refused.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "no format has the ending .md" in refused.stderr
    assert (run("minutes.md/").returncode, run("minutes.md").returncode) == (0, 0)
    assert (tmp_path / "minutes.md/stdin.txt").exists()


def test_one_file_is_replaced_only_on_request(troupe, speech, tmp_path):
    file = tmp_path / "a.srt"
    file.write_text("mine")
    command = ("transcribe", "-m", "tiny", speech.path, "-o", file, "-f", "srt")

    refused = troupe.run(*command)
    assert (refused.returncode, file.read_text()) == (1, "mine")
    assert f"{file} exists" in refused.stderr

    assert troupe.run(*command, "--overwrite").returncode == 0
    assert "might even have" in file.read_text()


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
    recording, output = convert("x.wav"), tmp_path / "x.txt"
    output.write_text("old")

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    done = troupe.run(
        "transcribe", "-m", "tiny", recording, "-o", output, "--overwrite", preexec_fn=fill_disk
    )

    assert done.returncode == 1
    assert f"cannot write {output}" in done.stderr
    assert files_under(tmp_path) == ["x.txt", "x.wav"]
    assert output.read_text() == "old"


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
