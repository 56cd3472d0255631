"""The measures behind the claims on subtitles notice bad cues."""

from bench.compare.cues import Cue, broken_words, columns, lone_last_words, read_srt


def test_srt_is_read_with_its_labels():
    [cue] = read_srt("1\n00:59:59,500 --> 01:00:00,250\nSpeaker 1: One\ntwo\n\n")
    assert cue == Cue(0.75, ["Speaker 1: One", "two"])
    assert cue.spoken_lines == ["One", "two"]


def test_wide_characters_take_two_columns_and_accents_none():
    assert columns("復興 e\u0301") == 6


def test_breaks_in_words_and_before_units_are_found():
    cues = [Cue(1, ["復", "興努力"]), Cue(1, ["は 8", "月"])]
    assert broken_words(cues, ["復興", "努力", "は", "8", "月"]) == ["復 / 興努力", "は8 / 月"]


def test_a_sentence_of_one_word_is_no_lone_word():
    assert lone_last_words([Cue(1, ["Send me a new", "one."]), Cue(1, ["Thanks."])], str.split) == 1
