"""The accuracy workload notices each kind of fault, and keeps the corpora apart."""

from pathlib import Path

from bench.compare.accuracy import Hearing, by_corpus, worst_clips
from bench.compare.manifest import NO_SPEECH, Recording

SAID = "The cat sat on the mat, and the dog lay by the open door."


def hearing(name, heard, said=SAID, spoken="en", named="english", corpus="calls"):
    segments = [{"seek": 0, "text": heard, "language": named}] if heard else []
    result = {"text": heard, "language": named, "segments": segments}
    return Hearing(Recording(name, Path(name), spoken, said, corpus), result)


HEARINGS = [
    hearing("right", SAID),
    hearing("bare", SAID.replace(",", "").replace(".", "")),
    hearing("clipped", "The cat sat on the mat."),
    hearing("welsh", SAID, named="welsh"),
    hearing("empty", "", said="Hello there."),
    hearing("rain", "", said="", spoken=NO_SPEECH, corpus="noise"),
    hearing("bark", "Bah!", said="", spoken=NO_SPEECH, corpus="noise"),
]


def test_faults_are_counted_by_corpus():
    calls, noise, both = by_corpus(HEARINGS)
    assert calls == {
        "Corpus": "calls",
        "Clips": 5,
        "Word errors (%)": 100 * (8 + 2) / (4 * 14 + 2),
        "Empty": 1,
        "Wrong language": 1,
        "Longest dropped run": 8,
        "Pieces with no punctuation": 1,
        "Noises with text": 0,
        "Warned": 0,
    }
    assert (noise["Word errors (%)"], noise["Empty"], noise["Noises with text"]) == (None, 0, 1)
    assert (both["Clips"], both["Word errors (%)"]) == (7, calls["Word errors (%)"])


def test_what_is_lost_or_invented_whole_is_listed_first():
    assert [(row["Clip"], row["Faults"]) for row in worst_clips(HEARINGS)] == [
        ("calls/empty", "empty"),
        ("noise/bark", "invented"),
        ("calls/clipped", ""),
        ("calls/welsh", "heard as cy"),
    ]
