"""The soak notices each kind of fault, and lets pass only what depends on timing."""

from collections import Counter

import pytest

from bench.compare.soak_checks import (
    Logged,
    Seen,
    Turn,
    answer_faults,
    ending_faults,
    growth_faults,
    is_as_alone,
)

ALONE = [Turn("", "Please call me at home."), Turn("", "Thank you.")]


def seen(ending, plan="completed", is_same=True):
    return Seen("a", "auto", plan, ending, is_same)


@pytest.mark.parametrize(
    ("ending", "logged", "is_right"),
    [
        ("completed", [("a", "completed")], True),
        ("hung_up", [("a", "hung_up")], True),
        ("hung_up", [("a", "completed")], True),
        ("cancelled", [("a", None)], True),
        ("completed", [("a", "completed"), ("another route", None)], True),
        ("completed", [("a", None)], False),
        ("deadline_exceeded", [("a", None)], False),
        ("cancelled", [("a", None), ("a", "cancelled")], False),
        ("completed", [], False),
        ("hung_up", [], False),
        ("completed", [("a", "completed"), ("a", "completed")], False),
        ("hung_up", [("a", "completed"), ("a", "hung_up")], False),
        ("completed", [("a", "hung_up")], False),
        ("cancelled", [("a", "internal")], False),
        ("completed", [("a", "completed"), ("b", "completed")], False),
    ],
)
def test_each_request_has_the_one_ending_that_its_caller_saw(ending, logged, is_right):
    lines = [Logged(name, 200 if own == "completed" else 499, own) for name, own in logged]
    counted = Counter(own for _, own in logged if own)
    assert len(ending_faults([seen(ending)], lines, counted)) == (0 if is_right else 1)


def test_the_metrics_must_agree_with_the_log():
    arguments = [seen("completed")], [Logged("a", 200, "completed")]
    assert ending_faults(*arguments, Counter(completed=1, cancelled=0)) == []
    assert "the metrics count" in ending_faults(*arguments, Counter(completed=2))[0]


def test_an_early_ending_must_be_the_one_that_was_asked_for():
    assert answer_faults([seen("cancelled", "cancelled"), seen("completed", "cancelled")]) == []
    assert answer_faults([seen("cancelled"), seen("completed", is_same=False)]) == [
        "a (auto) got another answer than alone",
        "a (auto) ended with: cancelled",
    ]


@pytest.mark.parametrize(
    ("answer", "alone", "as_whole", "as_start"),
    [
        (b"abc", b"abc", True, True),
        (b"ab", b"abc", False, True),
        (b"abx", b"abc", False, False),
        (b"abcc", b"abc", False, False),
        (ALONE, ALONE, True, True),
        (ALONE[:1], ALONE, False, True),
        (ALONE + ALONE[1:], ALONE, False, False),
        ([Turn("Police", " call me at home."), ALONE[1]], ALONE, True, True),
        ([Turn("", "Police call me at home."), ALONE[1]], ALONE, False, False),
        ([Turn("Please", " call me at Rome."), ALONE[1]], ALONE, False, False),
        ([Turn("The train is late at", " home."), ALONE[1]], ALONE, False, False),
    ],
)
def test_only_early_words_may_differ_from_the_answer_alone(answer, alone, as_whole, as_start):
    assert is_as_alone(answer, alone, is_whole=True) == as_whole
    assert is_as_alone(answer, alone, is_whole=False) == as_start


def test_a_leak_is_told_from_a_slow_start_and_from_a_burst():
    assert growth_faults("memory", [*range(0, 100, 4), *[100] * 70, *[300] * 5]) == []
    assert growth_faults("memory", list(range(500, 600))) == ["memory grew from 537 to 587"]
