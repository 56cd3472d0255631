"""The measure behind the claims on word times notices words that are out of place."""

from bench.compare.word_times import Shift, Word, excerpt, percent_within_tolerance, shifts


def test_only_shared_words_are_paired():
    reference = [Word(" One,", 0, 1), Word(" two", 1, 2), Word(" three", 2, 3)]
    other = [Word("well", 0, 0.2), Word("one", 0.2, 1), Word("too", 1, 2), Word("three.", 2, 2.7)]
    assert shifts(reference, other) == [Shift(200, 0), Shift(0, -300)]


def test_both_edges_must_be_near():
    found = [Shift(200, -200), Shift(-201, 0), Shift(0, 201), Shift(0, 0)]
    assert percent_within_tolerance(found) == 50
    assert percent_within_tolerance([]) == 0


def test_a_late_repeat_shows_as_drift():
    words = [Word("a", 1, 2), Word("a", 11, 12), Word("a", 21.5, 22.5)]
    assert shifts(excerpt(words, 0, 10), excerpt(words, 20, 10)) == [Shift(500, 500)]
