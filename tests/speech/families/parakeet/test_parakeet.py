"""Parakeet serves what Whisper serves, and has none of the faults that it is known for."""

import re
from itertools import pairwise

import numpy as np
import pytest

from support.scoring import word_error_rate, words
from support.sound import RATE, at_level, load, noise, save


def transcribe(troupe, *arguments, **options):
    return troupe.transcribe("--words", *arguments, model="parakeet", **options)


@pytest.fixture(scope="module")
def read_aloud(troupe, librivox):
    return transcribe(troupe, *(clip.path for clip in librivox))


def test_it_gives_text_with_times_and_probabilities(librivox, read_aloud):
    expected = " ".join(clip.text for clip in librivox)
    assert word_error_rate(expected, " ".join(result["text"] for result in read_aloud)) < 0.08
    for result in read_aloud:
        timed = result["words"]
        assert result["language"] == "english"
        assert all(a["start"] < a["end"] <= b["start"] for a, b in pairwise(timed))
        assert timed[0]["start"] < 0.5
        assert result["duration"] - 0.8 < timed[-1]["end"] <= result["duration"] + 0.001
        assert all(0 < word["probability"] <= 1 for word in timed)


@pytest.mark.parametrize("threads", ["1", "3"])
def test_company_changes_no_token_or_time(troupe, librivox, read_aloud, threads):
    assert transcribe(troupe, "--threads", threads, librivox[1].path) == [read_aloud[1]]


def test_pieces_that_are_encoded_together_give_the_same(troupe, librivox, read_aloud):
    # With eight threads, the encoder takes two pieces in a turn.
    assert transcribe(troupe, "--threads", "8", *(c.path for c in librivox)) == read_aloud


def test_silence_around_a_short_clip_changes_nothing(troupe, prompt, tmp_path):
    names = ["digits/7", "vm-goodbye", "digits/mon-11", "auth-thankyou"]
    paths = []
    for number, name in enumerate(names):
        speech = load(prompt(name).path)
        for before, after in [(0, 0), (0, 0.4), (0.73, 1.5), (6, 6)]:
            path = tmp_path / f"{number}-{before}-{after}.wav"
            paths.append(save(path, noise(before), speech, noise(after)))
    results = transcribe(troupe, *paths)
    for number, name in enumerate(names):
        bare, *padded = results[4 * number : 4 * number + 4]
        assert words(bare["text"]) in (words(prompt(name).text), ["7"])
        assert [result["text"] for result in padded] == [bare["text"]] * 3
        assert padded[1]["words"][0]["start"] == pytest.approx(bare["words"][0]["start"] + 0.73)


def test_no_span_vanishes_where_voices_and_languages_change(troupe, prompt, librivox, tmp_path):
    clips = []
    names = ["agent-alreadyon", "conf-onlyperson", "vm-sorry"]
    for book, name in zip(librivox, names, strict=False):
        clips += [prompt(name, "es"), book, prompt(name, "fr"), prompt(name)]
    parts = [at_level(load(clip.path), 0.06) for clip in clips]
    [result] = transcribe(troupe, save(tmp_path / "a.wav", *parts))
    ends = np.cumsum([len(part) / RATE for part in parts])
    assert ends[-1] > 40
    for clip, (start, end) in zip(clips, pairwise([0, *ends]), strict=True):
        heard = [w for w in result["words"] if start <= (w["start"] + w["end"]) / 2 < end]
        assert len(heard) >= 0.6 * len(clip.text.split()), (clip.text, heard)


def test_loud_steady_noise_is_not_cut_out_with_the_words_in_it(troupe, librivox, tmp_path):
    speech = at_level(load(librivox[0].path), 0.05)
    path = save(tmp_path / "a.wav", speech + noise(len(speech) / RATE, 0.05))
    [guarded], [bare] = transcribe(troupe, path), transcribe(troupe, "--no-guards", path)
    # In such noise the model guesses, and rounding changes its words. So their times count.
    assert min(len(guarded["words"]), len(bare["words"])) > 15
    for word in bare["words"]:
        assert any(abs(own["start"] - word["start"]) < 0.4 for own in guarded["words"]), word


def test_the_language_is_read_from_the_text(troupe, prompt):
    paths = [prompt("agent-alreadyon", language).path for language in ("es", "fr")]
    assert [result["language"] for result in transcribe(troupe, *paths)] == ["spanish", "french"]


def test_a_language_keeps_it_to_its_script(troupe, librivox):
    [result] = transcribe(troupe, "-l", "ru", "--no-guards", librivox[1].path)
    assert result["language"] == "russian"
    assert not re.search("[a-zA-Z]", result["text"])


def test_music_and_noise_give_no_text(troupe, music, tmp_path):
    paths = [
        save(tmp_path / "music.wav", load(music)[20 * RATE : 30 * RATE]),
        save(tmp_path / "noise.wav", noise(3, 0.1)),
        save(tmp_path / "click.wav", noise(0.005, 0.1)),
    ]
    assert [result["text"] for result in transcribe(troupe, *paths)] == ["", "", ""]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--translate"], "Parakeet does not translate"),
        (["--prompt", "Dashwood"], "Parakeet takes no prompt"),
        (["-l", "ja"], "Parakeet does not know japanese"),
    ],
)
def test_what_it_cannot_do_is_refused_by_name(troupe, librivox, flags, cause):
    done = troupe.run("transcribe", "--model", "parakeet", *flags, librivox[1].path)
    assert done.returncode != 0
    assert cause in done.stderr
    assert done.stdout == ""


def test_live_turns(troupe, librivox, tmp_path):
    clips = [librivox[1], librivox[4]]
    call = save(tmp_path / "a.wav", load(clips[0].path), noise(2, 1e-4), load(clips[1].path))
    done = troupe.run("transcribe", "--model", "parakeet", "--live", "-", stdin=call.read_bytes())
    turns = done.stdout.splitlines()
    assert len(turns) == 2, done.stderr
    assert word_error_rate(" ".join(clip.text for clip in clips), " ".join(turns)) < 0.15
