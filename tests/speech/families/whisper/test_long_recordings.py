"""Cuts lose nothing, and company changes nothing."""

from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np
import pytest

from support.scoring import word_error_rate, words
from support.sound import RATE, at_level, load, noise, save, without_pauses

BASE = "openai/whisper-base"
NAMES = """agent-alreadyon conf-onlyperson invalid agent-incorrect conf-kicked
    vm-newpassword conf-locked queue-youarenext vm-sorry conf-waitforleader
    vm-rec-name conf-nonextended ss-noservice vm-tempgreetactive conf-placeintoconf
    queue-thankyou conf-leaderhasleft cannot-complete-as-dialed"""


@pytest.fixture(scope="module")
def script(prompt):
    return [prompt(name) for name in NAMES.split()]


@pytest.mark.parametrize("kind", ["pauses", "no pause", "steady noise"])
def test_no_word_is_lost_or_doubled_at_a_cut(troupe, script, tmp_path, kind):
    parts = [at_level(load(clip.path), 0.08) for clip in script]
    if kind == "no pause":
        parts = [without_pauses(part) for part in parts]
    speech = np.concatenate(parts)
    if kind == "steady noise":
        speech = speech + noise(len(speech) / RATE, 0.01)
    [result] = troupe.transcribe("--words", save(tmp_path / "a.wav", speech), model=BASE)

    assert len({segment["seek"] for segment in result["segments"]}) >= 3
    expected = " ".join(clip.text for clip in script)
    # A count of words would take "log in" for "login" as a doubled word.
    alignment = SequenceMatcher(a=words(expected), b=words(result["text"]), autojunk=False)
    assert [edit for edit in alignment.get_opcodes() if edit[0] in ("insert", "delete")] == []
    # Far from any cut, base mishears a few words of this speech, in float32 too.
    assert word_error_rate(expected, result["text"]) < 0.06
    assert all(a["start"] <= a["end"] <= b["start"] for a, b in pairwise(result["words"]))


def test_a_window_that_is_not_thinned_is_filled_with_longer_pieces(
    troupe, librivox, script, tmp_path
):
    speech = np.concatenate([without_pauses(load(clip.path)) for clip in librivox])[: 13 * RATE]
    more = np.concatenate([without_pauses(load(clip.path)) for clip in script])
    parts = speech, noise(1), more[: 13 * RATE], noise(1 / 3), more[13 * RATE : 18 * RATE]
    path = save(tmp_path / "a.wav", *parts)

    def first_cut(padding):
        [result] = troupe.transcribe("--padding", padding, path)
        return sorted({segment["seek"] for segment in result["segments"]})[1] / 100

    assert 12 < first_cut("thin") < 21 < first_cut("full") < 30


def test_times_do_not_drift_over_three_hours(troupe, librivox, tmp_path):
    path = tmp_path / "a.wav"
    speech = load(librivox[1].path)
    save(path, noise(5), speech, np.zeros(3 * 3600 * RATE - len(speech), np.float32), speech)
    [result] = troupe.transcribe("--words", path)
    first, last = np.split(np.array([word["end"] for word in result["words"]]), 2)
    assert 5 < first[0] < 6
    assert np.median(last - first) == pytest.approx(3 * 3600, abs=0.05)


@pytest.mark.parametrize("settings", ["", "--precision float32", "--temperature 0.7 --seed 5"])
def test_a_file_gives_the_same_alone_and_among_others(troupe, script, librivox, tmp_path, settings):
    long = save(tmp_path / "a.wav", *(load(clip.path) for clip in script[:12]))
    paths = [librivox[0].path, long, *(clip.path for clip in script[:6])]
    flags = ["--words", "--padding", "thin", *settings.split()]
    together = troupe.transcribe(*flags, "--threads", "3", *paths)
    for path, expected in zip(paths[:3], together, strict=False):
        assert expected["words"]
        assert troupe.transcribe(*flags, "--threads", "1", "--max-batch", "1", path) == [expected]


def test_another_seed_gives_another_sample(troupe, librivox):
    def sample(seed):
        paths = [clip.path for clip in librivox[:2]]
        return [r["text"] for r in troupe.transcribe("--temperature", "1", "--seed", seed, *paths)]

    assert sample("1") != sample("2")
