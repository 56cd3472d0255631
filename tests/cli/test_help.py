"""Help, suggestions for what was mistyped, and what the shells' completion is told."""

import re
import shlex

import pytest

from support.program import Troupe


def commands_of(troupe: Troupe) -> list[list[str]]:
    paths = re.findall(r"^Usage: troupe((?: [a-z-]+)*)", troupe.run("--help-all").stdout, re.M)
    assert {"", " transcribe", " models rm"} <= set(paths)
    return [path.split() for path in paths]


def test_each_help_fits_a_screen_and_starts_with_examples(troupe):
    for command in commands_of(troupe):
        lines = troupe.run(*command, "--help").stdout.splitlines()
        assert lines[0] == "Examples:"
        assert " ".join(["troupe", *command]) in lines[1]
        assert len(lines) <= 24, command
        assert max(map(len, lines)) <= 80, command
    assert max(map(len, troupe.run("--help-all").stdout.splitlines())) <= 80


def test_every_example_is_understood(troupe):
    examples = re.findall(
        r"^  (?:\S.* )?troupe (.*?)(?: \|.*)?$", troupe.run("--help-all").stdout, re.M
    )
    assert len(examples) > 20
    for example in examples:
        # The first word that is not understood is the one that is named.
        done = troupe.run(*shlex.split(example), "--stop-here")
        assert done.stderr.startswith("troupe: unknown flag --stop-here"), example


def test_the_rest_of_the_flags_are_one_step_away(troupe):
    assert "troupe transcribe --help-all" in troupe.run("transcribe", "--help").stdout
    full = " ".join(troupe.run("transcribe", "--help-all").stdout.split())
    assert re.search(r"--pcm RATE [^-]*-bit [^-]* Needs --live\.", full)
    assert re.search(r"--model MODEL [^-]*; default auto\. Variable: TROUPE_MODEL\.", full)


@pytest.mark.parametrize(
    ("arguments", "status", "meant"),
    [
        ("transcibe x", 2, "transcribe"),
        ("models rmm base", 2, "rm"),
        ("transcribe --hlep", 2, "--help"),
        ("transcribe x --diarise", 2, "--diarize"),
        ("transcribe x --lang=de", 2, "--language"),
        ("speak Hi -voice af_sky", 2, "--voice"),
        ("transcribe x --format text,str", 2, "srt"),
        ("speak Hi --format MP3", 2, "mp3"),
        ("transcribe x --precision int", 2, "int8"),
        ("transcribe x --language germn", 2, "german"),
        ("transcribe - --device cup", 2, "cpu"),
        ("transcribe - --model parakete", 1, "parakeet"),
        ("transcribe - --model openai/whisper-smal", 1, "openai/whisper-small"),
        ("transcribe - --diarize --speaker-model camplus", 1, "campplus"),
        ("transcribe - --live --vad-model silerro", 1, "silero"),
        ("serve --port 0 --model trubo", 1, "turbo"),
        ("speak Hi -o a.wav --voice af_hart", 1, "af_heart"),
        ("speak Hi -o a.wav --voice heart", 1, "af_heart"),
        ("speak Hi -o a.wav --voice en-US-ljspeech-medium", 1, "en_US-ljspeech-medium"),
        ("pull af-bella", 1, "af_bella"),
        ("transcribe x --frobnicate", 2, None),
        ("transcribe - --model acme/whisper-small", 1, None),
        ("transcribe - --model small", 1, None),
        ("transcribe - --model smal", 1, None),  # It is a folder here.
    ],
)
def test_a_slip_gets_a_suggestion_and_nothing_else_does(troupe, tmp_path, arguments, status, meant):
    (tmp_path / "smal").mkdir()
    env = {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = troupe.run(*arguments.split(), env=env, cwd=tmp_path)
    assert done.returncode == status, done.stderr
    assert re.findall(r"did you mean (.*?)\?", done.stderr) == ([meant] if meant else [])


def test_the_value_of_an_unknown_flag_is_not_repeated(troupe):
    done = troupe.run("serve", "--api-kye=secret")
    assert "did you mean --api-key?" in done.stderr
    assert "secret" not in done.stderr


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("tr", ["transcribe"]),
        ("models ", ["rm"]),
        ("models rm ", ["packed"]),
        ("transcribe a.wav --key", ["--keyword", "--keywords"]),
        ("transcribe -f text,s", ["text,srt"]),
        ("transcribe --padding=t", ["--padding=thin"]),
        ("transcribe --model par", ["parakeet"]),
        ("speak --voice bm_g", ["bm_george"]),
        ("pull base sil", ["silero"]),
        ("transcribe --live ", []),
        ("transcribe --keywords ", []),
        ("transcribe --model ./", []),
    ],
)
def test_completion_offers_what_fits_and_leaves_files_to_the_shell(
    troupe, tmp_path, line, expected
):
    done = troupe.run("--complete", *line.split(" "), env={"HF_HUB_CACHE": str(tmp_path)})
    assert [offer.split("\t")[0] for offer in done.stdout.splitlines()] == expected
