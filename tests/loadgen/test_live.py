"""`troupe load --live`."""

import json

import pytest

from support.program import MODEL
from support.server import Server


@pytest.mark.parametrize("over_http", [False, True])
def test_sound_goes_in_real_time_and_latency_counts_from_the_commit(
    troupe, cards, tmp_path, over_http
):
    (manifest := tmp_path / "list.tsv").write_text(
        f"file\tlanguage\ttext\n{cards[0].path}\ten\t10 of clubs\n"
    )
    flags = "--live", "--manifest", manifest, "--requests", "2", "--model", MODEL, "--json"
    with Server(troupe, "--api-key", "k") as server:
        done = troupe.run("load", *flags, *(["--url", server.url, "--api-key", "k"] * over_http))
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report["completed"] == 2
    assert report["word_errors_percent"] == 0
    waited = 2 * report["latency_ms"]["mean"] / 1000
    assert report["audio_seconds"] < report["audio_seconds"] + waited <= report["seconds"] + 0.01
