"""A second run into a folder redoes what changed, skips the rest, and loses nothing."""

import fcntl
import json
import os
import resource
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.program import HANG_SECONDS, MODEL, Troupe

WORDS = "might even have"


@dataclass
class Folder:
    """It has the recording a.wav, whose results go to out."""

    troupe: Troupe
    path: Path
    speech: bytes

    def __truediv__(self, name: str) -> Path:
        return self.path / name

    def run(self, *flags, status=0, source="a.wav", env=None, **options) -> str:
        arguments = ("transcribe", source, "-o", "out", *flags)
        env = {"TROUPE_MODEL": MODEL} | (env or {})
        done = self.troupe.run(*arguments, cwd=self.path, env=env, **options)
        assert done.returncode == status, done.stderr
        return done.stderr

    def skips(self, *flags, **options) -> bool:
        return "skipping 1" in self.run(*flags, **options)

    def result(self, name="a.txt") -> str:
        return (self / "out" / name).read_text()

    @property
    def record(self) -> Path:
        return self / "out/.troupe-records/a.rec"

    @property
    def silence(self) -> bytes:
        return self.speech[:44].ljust(len(self.speech), b"\0")

    def record_speech(self) -> None:
        """Only the content tells it from the silence: size, inode and time stay the same."""
        before = (self / "a.wav").stat()
        (self / "a.wav").write_bytes(self.speech)
        os.utime(self / "a.wav", ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture
def folder(troupe, speech, tmp_path) -> Folder:
    folder = Folder(troupe, tmp_path, speech.path.read_bytes())
    (folder / "a.wav").write_bytes(folder.silence)
    return folder


def test_a_change_is_noticed_though_size_and_time_are_the_same(folder):
    folder.run()
    time.sleep(3)  # Only a file that has rested is trusted by its stamp.
    assert folder.skips()
    assert json.loads(folder.record.read_text())["stamp"]

    folder.record_speech()
    time.sleep(3)

    assert "redoing 1" in folder.run()
    assert WORDS in folder.result()
    assert folder.skips()


def test_touching_copying_and_moving_change_nothing(folder):
    folder.run()
    (folder / "a.wav").touch()
    assert folder.skips()

    shutil.copytree(folder.path, folder / "copy", ignore=shutil.ignore_patterns("copy"))
    folder.path /= "copy"
    (folder / "in").mkdir()
    (folder / "a.wav").rename(folder / "in/a.wav")
    assert folder.skips(source=folder / "in")


@pytest.mark.parametrize(
    "flags",
    [
        "--language de",
        "--language auto",
        "--translate",
        "--no-translate",
        "--prompt Troupe",
        "--keyword Troupe",
        "--no-guards",
        "--temperature 0.2",
        "--seed 1",
        "--channels split",
        "--precision float32",
        "--padding full",
        "--words",
    ],
)
def test_a_setting_that_changes_the_result_redoes_it_once(folder, flags):
    folder.run("-f", "json")
    assert "redoing 1" in folder.run("-f", "json", *flags.split())
    assert folder.skips("-f", "json", *flags.split())


def test_a_setting_counts_by_its_value_wherever_it_comes_from(folder):
    (folder / "full.yaml").write_text("whisper:\n  padding: full\n")
    folder.run("-l", "zh-TW", "--padding", "full")

    assert folder.skips("--config", "full.yaml", env={"TROUPE_LANGUAGE": "ZH-tw"})
    assert not folder.skips("--config", "full.yaml", env={"TROUPE_LANGUAGE": "zh-CN"})
    assert not folder.skips("-l", "zh-CN")
    assert folder.skips("-l", "zh-Hans")


def test_other_settings_redo_nothing(folder):
    folder.run()
    flags = "-m tiny --threads 1 --max-batch 2 --stats --device cpu --words -f text"
    assert folder.skips(*flags.split())


def test_a_model_folder_counts_by_its_content(folder, snapshot):
    shutil.copytree(snapshot, folder / "first")
    folder.run()
    assert not folder.skips("-m", "first")

    model = (folder / "first").rename(folder / "second")
    assert folder.skips("-m", model)

    with (model / "model.safetensors").open("r+b") as weights:
        weights.seek(-300_000, os.SEEK_END)
        tail = weights.read()
        weights.seek(-300_000, os.SEEK_END)
        weights.write(tail[4:] + tail[:4])
    assert not folder.skips("-m", model)


def test_a_record_holds_no_prompt_and_no_path(folder, snapshot):
    folder.run("--prompt", "Nightingale", "-m", snapshot, source=folder / "a.wav")
    assert [path.name for path in (folder / "out").glob("[!.]*")] == ["a.txt"]
    assert "Nightingale" not in folder.record.read_text()
    assert "/" not in folder.record.read_text()


def test_an_edited_file_is_kept_and_named_once_it_is_out_of_date(folder):
    folder.run("-f", "text,srt")
    (folder / "out/a.txt").write_text("corrected")
    assert folder.skips("-f", "text,srt")
    assert "out/a.txt: is out of date" in folder.run("--seed", "1", status=1)

    folder.record_speech()
    for flags in ("-f text,srt", "-f text,srt", "-f srt --overwrite"):
        assert "out/a.txt: is out of date" in folder.run(*flags.split(), status=1)
        assert folder.result() == "corrected"
        assert WORDS in folder.result("a.srt")

    folder.run("--overwrite")
    assert WORDS in folder.result()


def test_a_format_that_is_not_asked_for_follows_the_recording(folder):
    folder.run("-f", "text,json", "--words")
    folder.record_speech()

    folder.run("-f", "srt")

    assert all(WORDS in folder.result(name) for name in ("a.txt", "a.srt", "a.json"))
    assert json.loads(folder.result("a.json"))["words"]


def test_the_limits_of_cues_redo_only_subtitles(folder):
    folder.record_speech()
    folder.run("-f", "text,srt")
    text_file = (folder / "out/a.txt").stat().st_ino
    narrow = "-f", "text,srt", "--line-width", "12", "--cue-lines", "1"
    assert "redoing 1" in folder.run(*narrow)
    cues = [block.splitlines()[2:] for block in folder.result("a.srt").strip().split("\n\n")]
    assert " ".join(line for [line] in cues) == folder.result().strip()
    assert max(len(line) for [line] in cues) <= 12
    assert (folder / "out/a.txt").stat().st_ino == text_file
    assert folder.skips(*narrow)


def test_a_format_that_is_not_asked_for_keeps_its_own_settings(folder):
    folder.run()
    assert "out/a.txt: warning" in folder.run("-f", "srt", "--translate")
    assert folder.skips()

    subtitles = folder.result("a.srt")
    folder.record_speech()
    assert "out/a.srt: is out of date, and was made with other" in folder.run(status=1)
    assert (WORDS in folder.result(), folder.result("a.srt")) == (True, subtitles)
    folder.run("-f", "srt", "--translate")
    assert WORDS in folder.result("a.srt")


def test_a_folder_with_no_record_resumes_and_notices_later_changes(folder):
    (folder / "out").mkdir()
    (folder / "out/a.txt").write_text("old")
    assert folder.skips("-m", "./missing")
    folder.run("-f", "text,srt", "-l", "en")

    folder.record_speech()
    assert "out/a.txt: is out of date" in folder.run(status=1)

    folder.record.unlink()
    assert folder.skips()
    assert folder.result() == "old"


def test_a_pipe_is_always_read_again(folder):
    folder.run(source="-", stdin=folder.silence)
    folder.run(source="-", stdin=folder.speech)
    assert WORDS in folder.result("stdin.txt")

    (folder / "out/stdin.txt").write_text("corrected")
    assert "out/stdin.txt" in folder.run(source="-", stdin=folder.silence, status=1)
    assert folder.result("stdin.txt") == "corrected"


def test_a_run_that_ends_between_two_files_is_completed_by_the_next(folder):
    flags = ("-f", "text,json", "--words")
    folder.run(*flags)
    old = folder.result("a.json")
    folder.speech = folder.speech[:40] + b"\xff" * 4 + folder.speech[44:] * 4
    folder.record_speech()

    def leave_room_for_record_and_text():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1600, 1600))

    failed = folder.run(*flags, status=1, preexec_fn=leave_room_for_record_and_text)
    assert "cannot write out/a.json" in failed
    assert (WORDS in folder.result(), folder.result("a.json")) == (True, old)

    folder.run(*flags)
    assert WORDS in folder.result("a.json")
    assert folder.skips(*flags)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "damaged"),
        ('{"version":1,"inp', "damaged"),
        ('{"version":1,"results":7}', "damaged"),
        ('{"version":2}', "later version"),
    ],
)
def test_an_unreadable_record_fails_its_input_and_loses_nothing(folder, content, complaint):
    folder.record.parent.mkdir(parents=True)
    folder.record.write_text(content)
    (folder / "out/a.txt").write_text("old")
    shutil.copy(folder / "a.wav", folder / "b.wav")

    message = folder.run(source=".", status=1)

    assert "out/.troupe-records/a.rec" in message
    assert complaint in message
    assert (folder.record.read_text(), folder.result()) == (content, "old")
    assert folder.result("b.txt") == ""

    folder.run("--overwrite")
    assert folder.skips()


@pytest.mark.parametrize("output", ["out", "out/stdin.txt"])
def test_a_file_that_appears_during_the_run_is_kept(folder, start, output):
    process = start("-", "-o", folder / output)
    # This is more than a pipe holds, so the program is reading once it has been written.
    process.stdin.write(folder.silence[:40] + b"\xff" * 4 + bytes(1 << 20))
    process.stdin.flush()
    (folder / "out/stdin.txt").write_text("mine")

    _, message = process.communicate(timeout=HANG_SECONDS)

    assert (process.returncode, folder.result("stdin.txt")) == (1, "mine")
    assert b"out/stdin.txt exists" in message


def test_two_runs_share_a_folder(folder, start):
    folder.record.parent.mkdir(parents=True)
    lock = os.open(folder.record.parent, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    runs = [start("a.wav", "-o", "out", "-f", kind, cwd=folder.path) for kind in ("text", "srt")]
    with pytest.raises(subprocess.TimeoutExpired):
        runs[0].wait(3)
    os.close(lock)

    assert [run.wait(HANG_SECONDS) for run in runs] == [0, 0]
    folder.record_speech()
    folder.run("-f", "text,srt")
    assert all(WORDS in folder.result(name) for name in ("a.txt", "a.srt"))


def test_one_change_leaves_the_records_of_other_inputs_alone(folder):
    longest = "b" * 251
    shutil.copy(folder / "a.wav", folder / f"{longest}.wav")
    folder.run(source=".")
    other = folder.record.with_stem(longest)
    before = other.stat().st_ino

    folder.record_speech()
    folder.run()

    assert other.stat().st_ino == before
