"""The benchmark reads manifests as people save them, and says where one is wrong."""

import pytest

from bench.compare import BenchError
from bench.compare.manifest import Recording, read_manifest, select

HEADER = b"file\tseconds\tlanguage\ttext\n"


@pytest.fixture
def read(tmp_path):
    for name in ("a.wav", "b.wav"):
        (tmp_path / name).touch()

    def read_bytes(content):
        (tmp_path / "list.tsv").write_bytes(content)
        return read_manifest(tmp_path / "list.tsv")

    return read_bytes


def test_windows_file_with_columns_in_another_order(read, tmp_path):
    content = '\ufeffText\tLanguage\tFile\r\n\r\n"Ça va\tFR\ta.wav\t\r\n\t\t\r\n'.encode()
    assert read(content) == [Recording("a.wav", tmp_path / "a.wav", "fr", '"Ça va', tmp_path.name)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER, "at least one recording"),
        (b"file,language,text\na.wav,en,one\n", "list.tsv:1: the header"),
        (HEADER + b"\na.wav\ten\tone\n", "list.tsv:3: 3 tab-separated fields"),
        (HEADER + b"a.wav\t1\ten\tone\ttwo\n", "list.tsv:2: 5 tab-separated fields"),
        (HEADER + b"c.wav\t1\ten\tone\n", "list.tsv:2: there is no file"),
        (HEADER + b"a.wav\t1\tEnglish\tone\n", "list.tsv:2: 'English' is not a language code"),
        (HEADER + b"a.wav\t1\tfr\t\xe9t\xe9\n", "list.tsv:2: not UTF-8"),
    ],
)
def test_faults_are_located(read, content, message):
    with pytest.raises(BenchError, match=message):
        read(content)


def test_filters_narrow_and_must_match(read):
    english, german = both = read(HEADER + b"a.wav\t1\ten\tone\nb.wav\t1\tde\teins\n")
    assert select(both, ["a"], []) == [english]
    assert select(both, ["a", "b"], ["de"]) == [german]
    with pytest.raises(BenchError, match="starts with 'c'"):
        select(both, ["a", "c"], [])
    with pytest.raises(BenchError, match="in 'de', only en"):
        select(both, ["a"], ["de"])
