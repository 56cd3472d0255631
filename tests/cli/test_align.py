"""troupe align."""

import json
import re

import pytest

from support.program import MODEL
from support.sound import RATE, load, noise, save

LINES = [
    "He was NOT an ill-disposed young man,",
    "unless to be rather cold hearted and rather selfish is to be ill disposed.",
    "He might even have been made “amiable” himself!",
]
UNSPOKEN = "Nobody ever read this café's menu aloud."


@pytest.fixture(scope="module")
def parts(librivox):
    return [part for n in (1, 2, 4) for part in (load(librivox[n].path), noise(1, 1e-3))]


@pytest.fixture(scope="module")
def recording(parts, tmp_path_factory):
    return save(tmp_path_factory.mktemp("align") / "book.wav", *parts)


@pytest.fixture(scope="module")
def align(troupe, recording):
    def run(lines, *flags, encoding="utf-8", status=0):
        script = "\r\n".join(lines).encode(encoding)
        done = troupe.run("align", "-m", MODEL, recording, "-", *flags, stdin=script)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="module")
def whole(align):
    return json.loads(align(LINES).stdout)


def test_the_scripts_own_words_get_times(whole, parts):
    assert whole["text"] == " ".join(LINES)
    assert [word["word"] for word in whole["words"]] == whole["text"].split()
    third_clip = sum(map(len, parts[:4])) / RATE
    assert 0 < whole["words"][-len(LINES[2].split())]["start"] - third_clip < 0.4
    assert all(word["spoken"] for word in whole["words"])
    assert whole["unscripted"] == []


def test_cut_and_added_sentences_are_marked_and_move_nothing(align, whole):
    done = align([LINES[0], UNSPOKEN, LINES[2]], encoding="utf-16")
    result = json.loads(done.stdout)
    assert [w["word"] for w in result["words"] if not w["spoken"]] == UNSPOKEN.split()
    first, last = len(LINES[0].split()), len(LINES[2].split())
    kept = whole["words"][:first] + whole["words"][-last:]
    assert [word for word in result["words"] if word["spoken"]] == kept
    [speech] = result["unscripted"]
    assert speech["start"] == whole["words"][first]["start"]
    assert "selfish" in speech["text"]
    assert UNSPOKEN in done.stderr


@pytest.mark.parametrize("form", ["srt", "vtt"])
def test_its_subtitles_are_a_script_for_the_same_words(align, whole, form):
    subtitles = align(LINES, "-f", form).stdout
    assert json.loads(align(subtitles.split("\n")).stdout)["words"] == whole["words"]


def test_a_folder_is_brought_up_to_date_for_a_new_script(align, tmp_path):
    flags = ["--output-dir", tmp_path, "-f", "text"]
    align(LINES, *flags)
    assert "skipping 1" in align(LINES, *flags).stderr
    align(LINES[:2], *flags)
    assert (tmp_path / "book.txt").read_text() == " ".join(LINES[:2]) + "\n"


def test_a_script_for_another_recording_is_refused(align, librivox):
    done = align([librivox[0].text], "-f", "srt", status=1)
    assert re.search(r"book.wav: the script seems to be for another recording", done.stderr)
    assert done.stdout == ""


def test_wrong_arguments_are_named(troupe, align, recording, tmp_path):
    assert "line 2 is not text" in align(["He", UNSPOKEN], encoding="cp1252", status=1).stderr
    script = tmp_path / "book.srt"
    script.write_text(LINES[0])
    for arguments, cause in [
        ([recording], "SCRIPT is required"),
        ([recording, tmp_path / "none.txt"], "none.txt: No such file"),
        ([script, recording], "book.wav: line 1 is not text"),
        ([tmp_path, script], "is a folder"),
        (["-", "-"], "only once"),
        ([recording, script, "-o", script, "--overwrite"], "would replace the input"),
    ]:
        done = troupe.run("align", *arguments)
        assert done.returncode != 0
        assert cause in done.stderr
