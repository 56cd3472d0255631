"""Words start and stop where their sound does."""

import pytest

from bench.compare.word_times import Word, shifts
from fixtures.assembled import assemble
from support.sound import RATE, load, save


def test_words_start_and_end_where_they_were_put(troupe, tmp_path):
    path = tmp_path / "a.wav"
    known = [Word(*word) for word in assemble(path, seed=7, noise_db=-30)]
    [result] = troupe.transcribe("--words", path, model="parakeet")
    found = shifts(known, [Word.from_json(word) for word in result["words"]])
    assert len(found) >= 20
    assert sum(abs(shift.start_ms) <= 100 for shift in found) >= 0.85 * len(found)
    assert sum(abs(shift.end_ms) <= 100 for shift in found) >= 0.75 * len(found)


@pytest.mark.parametrize("model", ["parakeet", "base"])
def test_the_first_word_after_music_starts_with_the_speech(troupe, music, prompt, tmp_path, model):
    clip = prompt("agent-alreadyon")
    path = save(tmp_path / "a.wav", load(music)[: 35 * RATE], load(clip.path))
    [result] = troupe.transcribe("--words", path, model=model)
    assert result["words"][0]["start"] == pytest.approx(35.05, abs=0.25)
    assert result["segments"][0]["text"].startswith(" That agent is already")
