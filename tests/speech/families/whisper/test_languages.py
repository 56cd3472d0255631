"""A language for each piece of a recording, and one script for its Chinese."""

from itertools import groupby

import pytest

from support.scoring import word_errors, words
from support.sound import RATE, load, noise, save

MODEL = "openai/whisper-base"
CODES = {"english": "en", "french": "fr", "spanish": "es"}


def languages_in(result):
    return [name for name, _ in groupby(segment["language"] for segment in result["segments"])]


@pytest.fixture(scope="module")
def turns(prompt, librivox):
    return [librivox[3], prompt("agent-alreadyon", "es"), prompt("vm-intro", "fr"), librivox[4]]


def joined(path, clips, pause):
    return save(path, *(part for clip in clips for part in (load(clip.path), noise(pause))))


@pytest.mark.parametrize("pause", [0.4, 5])
def test_each_part_is_heard_as_well_as_alone(troupe, turns, tmp_path, pause):
    path = joined(tmp_path / "a.wav", turns, pause)
    together, *alone = troupe.transcribe(path, *(clip.path for clip in turns), model=MODEL)
    assert languages_in(together) == ["english", "spanish", "french", "english"]
    said = " ".join(clip.text for clip in turns)
    apart = word_errors(said, " ".join(result["text"] for result in alone))
    assert word_errors(said, together["text"]) <= apart + 3
    assert troupe.transcribe("--max-batch", "1", path, model=MODEL) == [together]


def test_each_live_turn_has_its_own_language(troupe, turns, tmp_path):
    events = troupe.transcribe("--live", joined(tmp_path / "a.wav", turns, 1.5), model=MODEL)
    heard = (event["language"] for event in events if "language" in event)
    assert [code for code, _ in groupby(heard)] == ["en", "es", "fr", "en"]


@pytest.mark.parametrize("asked", ["fr", "en,fr", "Spanish, en-GB"])
def test_one_language_is_forced_and_a_list_narrows_the_choice(troupe, turns, tmp_path, asked):
    [result] = troupe.transcribe("-l", asked, joined(tmp_path / "a.wav", turns, 5), model=MODEL)
    expected = {"fr": {"fr"}, "en,fr": {"en", "fr"}, "Spanish, en-GB": {"en", "es"}}[asked]
    assert {CODES[name] for name in languages_in(result)} == expected


def test_an_unknown_language_in_a_list_is_named(troupe, librivox):
    done = troupe.run("transcribe", "-l", "en,klingon", librivox[0].path)
    assert done.returncode == 2
    assert '"klingon"' in done.stderr


def test_short_pieces_follow_their_neighbours(troupe, prompt, tmp_path):
    short = [prompt(name, "es") for name in ("digits/3", "vm-Work", "letters/equals")]
    alone = troupe.transcribe(*(clip.path for clip in short), model=MODEL)
    assert any(result["language"] != "spanish" for result in alone)

    path = joined(tmp_path / "a.wav", [short[0], prompt("vm-intro", "es"), *short[1:]], 5)
    [result] = troupe.transcribe(path, model=MODEL)
    assert languages_in(result) == ["spanish"]
    assert len({segment["seek"] for segment in result["segments"]}) == 4


def test_the_recording_has_the_language_that_is_spoken_longest(troupe, prompt, music, tmp_path):
    english, french = load(prompt("conf-kicked").path), load(prompt("vm-intro", "fr").path)
    path = save(tmp_path / "a.wav", load(music)[: 40 * RATE], english, noise(5), french)
    [result] = troupe.transcribe(path, model=MODEL)
    assert (result["language"], languages_in(result)) == ("french", ["english", "french"])
    assert "message" in words(result["text"])


def test_chinese_comes_in_one_script_or_the_one_asked_for(troupe, librivox, tmp_path):
    """Told that English is Chinese, the model translates it, in either script."""
    path = joined(tmp_path / "a.wav", librivox, 5)

    def scripts(language):
        [result] = troupe.transcribe("--words", "-l", language, path, model=MODEL)
        spoken = "".join(word["word"] for word in result["words"])
        assert "".join(spoken.split()) == "".join(result["text"].split())
        forms = {"simplified": "们这个为说会还没时对", "traditional": "們這個為說會還沒時對"}
        return [name for name, letters in forms.items() if set(letters) & set(spoken)]

    assert scripts("zh-CN") == ["simplified"]
    assert scripts("zh-TW") == ["traditional"]
    assert len(scripts("zh")) == 1
