"""Flags, variables, exit statuses, and the smaller commands."""

import json
import re
from pathlib import Path

import pytest

from support.program import MODEL


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("", "transcribe"),
        ("transcribe", "FILE"),
        ("transcribe x --frobnicate", "--frobnicate"),
        ("transcribe x --format doc", "srt"),
        ("transcribe x --format text,srt", "--output-dir"),
        ("transcribe x y --format srt", "--output-dir"),
        ("transcribe x --overwrite", "--output-dir"),
        ("transcribe x --temperature nan", "--temperature"),
        ("transcribe x --max-batch 4097", "--max-batch"),
        ("transcribe x --seed -1", "--seed"),
        ("transcribe x -f srt --line-width 9", "--line-width must be from 10"),
        ("transcribe x -f vtt --min-cue-duration 8", "--min-cue-duration"),
        ("transcribe x --cue-lines 1", "srt or vtt"),
        ("transcribe - -", "once"),
        ("transcribe - --device abacus", "abacus"),
    ],
)
def test_wrong_usage_has_status_2(troupe, arguments, complaint):
    done = troupe.run(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr


def test_help_and_version_go_to_standard_output(troupe):
    assert re.fullmatch(r"troupe \d+\.\d+\.\d+\n", troupe.run("--version").stdout)
    done = troupe.run("transcribe", "--help")
    assert done.returncode == 0
    assert "--output" in done.stdout


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en-US", "english"),
        ("EN", "english"),
        ("english", "english"),
        ("", "spanish"),
        ("auto", "spanish"),
    ],
)
def test_a_language_is_given_in_any_form_or_detected(troupe, prompt, language, expected):
    [result] = troupe.transcribe("--language", language, prompt("agent-pass", "es").path)
    assert result["language"] == expected


def test_an_unknown_language_gets_the_allowed_ones(troupe, speech):
    done = troupe.run("transcribe", "--language", "xx", speech.path)
    assert done.returncode == 2
    assert {"xx", "de", "en", "zh"} <= set(re.findall(r"\w+", done.stderr))


def test_a_flag_beats_a_variable(troupe, silence):
    env = {"TROUPE_MODEL": "./missing", "TROUPE_FORMAT": "vtt"}

    by_variable = troupe.run("transcribe", "-", stdin=silence, env=env)
    by_flag = troupe.run("transcribe", "-", "--model", MODEL, stdin=silence, env=env)
    wrong = troupe.run("transcribe", "-", env={"TROUPE_THREADS": "many"})

    assert (by_variable.returncode, "missing" in by_variable.stderr) == (1, True)
    assert (by_flag.returncode, by_flag.stdout) == (0, "WEBVTT\n\n")
    assert (wrong.returncode, "many" in wrong.stderr) == (2, True)


def test_a_model_error_is_said_once(troupe, librivox):
    done = troupe.run("transcribe", "--model", "./missing", *(clip.path for clip in librivox))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)


def test_a_mistyped_file_needs_no_model(troupe):
    done = troupe.run("transcribe", "--model", "./missing", "tpyo.wav")
    assert done.returncode == 1
    assert done.stderr == "troupe: tpyo.wav: cannot be opened: No such file or directory\n"


def test_stats_are_the_last_line_of_standard_error(troupe, speech):
    done = troupe.run("transcribe", "-m", "tiny", "--stats", speech.path, speech.path, "missing")
    stats = json.loads(done.stderr.splitlines()[-1])
    assert list(stats) == ["load_seconds", "transcribe_seconds", "audio_seconds", "files"]
    assert (stats["audio_seconds"], stats["files"]) == (6.58, 2)


def test_pull_prints_each_folder_and_goes_on_after_a_failure(troupe):
    done = troupe.run("pull", "./missing", "tiny")
    assert done.returncode == 1
    assert (Path(done.stdout.strip()) / "model.safetensors").is_file()


def test_devices_marks_one_default(troupe):
    done = troupe.run("devices")
    assert done.returncode == 0
    assert done.stdout.count(": ok (default)\n") == 1
    assert re.search(r"^gpu +none: .*(driver|no GPU support)", done.stdout, re.MULTILINE)


def test_a_gpu_that_is_not_there_is_wrong_usage(troupe, librivox):
    done = troupe.run("transcribe", "--device", "cuda:0", librivox[0].path)
    assert done.returncode == 2
    assert re.search("cuda:0 cannot be used: .*(driver|no GPU support)", done.stderr)


def test_auto_says_what_it_chose(troupe, cards):
    done = troupe.run("transcribe", "--device", "auto", "-m", "tiny", cards[0].path)
    assert re.fullmatch(r"troupe: using cpu:\S+ \(\d+ cores, \d+ MiB\)\n", done.stderr)
