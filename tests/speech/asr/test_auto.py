"""The default model, which is Parakeet with whisper-small behind it."""

import json
import re
from itertools import groupby
from pathlib import Path

import pytest

from fixtures.recordings import mandarin_syllables
from support.raw_client import RawClient
from support.scoring import word_error_rate
from support.server import Node, Server
from support.sound import at_level, load, noise, save

PARAKEET, SMALL = "nvidia/parakeet-tdt-0.6b-v3", "openai/whisper-small"
IN_TURN = [("english", PARAKEET), ("chinese", SMALL), ("spanish", PARAKEET)]
HAN = "[\u4e00-\u9fff]"


def heard(result):
    pairs = ((segment["language"], segment["model"]) for segment in result["segments"])
    return [pair for pair, _ in groupby(pairs)]


@pytest.fixture(scope="module")
def english(librivox):
    return librivox[1]


@pytest.fixture(scope="module")
def three_languages(english, prompt, tmp_path_factory) -> Path:
    syllables = mandarin_syllables(
        "ㄨㄛ3 ㄇㄧㄥ2 ㄊㄧㄢ ㄧㄠ4 ㄑㄩ4 ㄅㄟ3 ㄐㄧㄥ ㄎㄢ4 ㄆㄥ2 ㄧㄡ3"
    )
    parts = [load(english.path), noise(2), *(at_level(load(each), 0.06) for each in syllables)]
    parts += [noise(2), load(prompt("agent-alreadyon", "es").path)]
    return save(tmp_path_factory.mktemp("auto") / "three.wav", *parts)


@pytest.fixture(scope="module")
def alone(troupe, three_languages):
    done = troupe.run("transcribe", "-f", "json", three_languages)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def without_whisper(troupe, tmp_path_factory) -> dict[str, str]:
    """The variables for a cache that has only Parakeet, and no network."""
    parakeet, small = (Path(line).parents[1] for line in troupe.run("pull").stdout.splitlines())
    assert small.name == "models--openai--whisper-small"
    cache = tmp_path_factory.mktemp("cache")
    (cache / parakeet.name).symlink_to(parakeet)
    return {"HF_HUB_CACHE": str(cache), "HF_HUB_OFFLINE": "1"}


def test_each_language_goes_to_the_model_for_it(alone, english):
    assert heard(alone) == IN_TURN
    assert word_error_rate(english.text, alone["segments"][0]["text"]) < 0.15
    assert len(re.findall(HAN, alone["text"])) >= 8


def test_company_changes_nothing(troupe, alone, three_languages, english):
    results = troupe.transcribe("--threads", "3", english.path, three_languages, model="auto")
    assert results[1] == alone


def test_a_translation_goes_straight_to_whisper(troupe, prompt):
    spanish = prompt("agent-alreadyon", "es").path
    [result] = troupe.transcribe("--translate", spanish, model="auto")
    assert heard(result) == [("spanish", SMALL)]
    assert "agent" in result["text"].split()


def test_without_whisper_only_a_recording_in_doubt_fails(
    troupe, english, three_languages, without_whisper
):
    sure, doubtful = troupe.transcribe(
        english.path, three_languages, model="auto", env=without_whisper, status=1
    )
    assert heard(sure) == IN_TURN[:1]
    assert f"is in doubt, and needs {SMALL}, which cannot be loaded" in doubtful["error"]


def test_live_turns_use_both_models(troupe, three_languages):
    done = troupe.run("transcribe", "--live", three_languages)
    first, second, third = done.stdout.splitlines()
    assert "young man" in first
    assert re.fullmatch(rf"(\W|{HAN})+", second)
    assert "agente" in third


def test_without_whisper_a_stream_goes_on_with_a_warning(troupe, three_languages, without_whisper):
    done = troupe.run("transcribe", "--live", three_languages, env=without_whisper)
    first, third = filter(None, done.stdout.splitlines())
    assert "young man" in first
    assert "agente" in third
    assert f"needs {SMALL}" in done.stderr


def test_a_server_loads_whisper_when_it_is_needed(troupe, english, three_languages, alone):
    with Server(troupe, "--model", "auto") as server:
        http = RawClient(server)

        def loaded():
            models = http.get("/v1/models").json()["data"]
            return {model["id"] for model in models if model["status"] == "ready"}

        assert http.transcribe(english.path, model="whisper-1").status == 200
        assert loaded() == {"auto", PARAKEET}

        reply = http.transcribe(three_languages, model="whisper-1", response_format="verbose_json")
        assert reply.json()["segments"] == alone["segments"]
        assert loaded() == {"auto", PARAKEET, SMALL}
        record = http.state()["request_registry"]["recent_requests"][0]
        assert {child["model_name"] for child in record["children"]} == {PARAKEET, SMALL}

        assert http.post("/v1/models/auto/reload").status == 200
        assert loaded() == {"auto", PARAKEET}
        assert http.post("/v1/models/auto/unload").status == 200
        assert loaded() == set()


def test_each_model_may_be_on_a_node_of_its_own(troupe, three_languages, alone):
    flags = "--model", "auto", "--cluster-port", "0", "--no-local-work"
    with (
        Server(troupe, *flags, wait=False) as server,
        Node(troupe, server.cluster_address, "--model", "parakeet"),
        Node(troupe, server.cluster_address, "--model", "small"),
    ):
        reply = RawClient(server).transcribe(three_languages, response_format="verbose_json")
        assert reply.json()["segments"] == alone["segments"]


def test_whisper_smalls_results_are_kept_unless_a_model_is_named(troupe, cards, tmp_path):
    def run(*flags):
        return troupe.run("transcribe", cards[0].path, "-o", tmp_path, *flags)

    assert run("--model", "small").returncode == 0
    assert "skipping 1" in run().stderr
    assert "skipping 1" not in run("--model", "auto").stderr
