"""The keywords workload tells errors in rare words from those in others."""

from pathlib import Path

from bench.compare.keywords import KINDS, KeywordList, count_by_kind
from bench.compare.manifest import Recording


def test_each_error_is_counted_with_its_kind():
    said = Recording("a", Path("a"), "en", "the vicar of helstone went home to margaret")
    own = KeywordList(["helstone", "margaret"], ["helstone", "margaret", "milton"])
    counts = count_by_kind(said, "A vicar of Hilston went home to Margaret Milton.", own)
    assert [counts[kind] for kind in KINDS] == [2, 2, 6, 1, 1]
