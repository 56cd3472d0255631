"""`troupe load --speak`."""

import json

import pytest

from support.server import Server


@pytest.mark.parametrize("over_http", [False, True])
def test_it_counts_the_sound_that_comes(troupe, tmp_path, over_http):
    (texts := tmp_path / "texts.txt").write_text('Say "one".\r\n\r\nAnd two.\r\n', "utf-16")
    sizes = [len(troupe.speak(text, "--format", "pcm")) for text in ('Say "one".', "And two.")]
    flags = "load", "--speak", "--listen", texts, "--requests", "2", "--json"
    with Server(troupe, "--model", "none") as server:
        done = troupe.run(*flags, *(["--url", server.url] if over_http else []))
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert (report["completed"], report["spoken"]) == (2, 2)
    assert report["audio_seconds"] == pytest.approx(sum(sizes) / 48000, abs=0.001)
    assert report["seconds"] > min(sizes) / 48000
    assert report["first_text_ms"]["max"] < report["latency_ms"]["max"]


def test_a_mix_speaks_and_transcribes(troupe, tmp_path, clip):
    mix = [{"texts": ["Hello."]}, {"files": str(clip), "model": "tiny"}]
    (scenario := tmp_path / "mix.yaml").write_text(json.dumps({"mix": mix}))
    done = troupe.run("load", "--scenario", scenario, "--requests", "12", "--json")
    report = json.loads(done.stdout)
    assert report["completed"] == 12
    assert 0 < report["spoken"] == report["mix"][0]["completed"] < 12
