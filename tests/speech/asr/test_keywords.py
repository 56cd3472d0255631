"""Keywords change the words that they stand for and no others, by every way in."""

import unicodedata
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, pairwise, product

import pytest

from support.live import raw, realtime
from support.raw_client import RawClient
from support.server import Node, Server
from support.sound import noise, save

PARAKEET = "nvidia/parakeet-tdt-0.6b-v3"
NAME = "Dashwoode"  # No model writes it so by itself.
NEAR_MISSES = ["Dashford", "pleasure", "powder", "Prudence", "reconsider", "Johnson", "mighty"]
SYLLABLES = [first + vowel for first in "bdfgklmprstz" for vowel in "aeiou"]


def made_up(count: int) -> list[str]:
    return [
        "".join(parts) + "n" for parts in islice(product(SYLLABLES, repeat=3), 0, 20 * count, 20)
    ]


@pytest.fixture(scope="module")
def clip(librivox):
    """It says "and mister john dashwood had then leisure to consider..."."""
    return librivox[0].path


@pytest.fixture(scope="module")
def plain(troupe, clip) -> str:
    [result] = troupe.transcribe(clip)
    assert "Dashwood " in result["text"]
    return result["text"]


@pytest.fixture(scope="module")
def named(plain) -> str:
    return plain.replace("Dashwood", NAME)


@pytest.fixture(scope="module")
def server(troupe):
    with Server(troupe) as running:
        yield running


def test_the_default_model_stays_with_parakeet_and_changes_only_the_terms(troupe, clip):
    flags = [f"--keyword={term}" for term in ("Jon", NAME, *NEAR_MISSES)]
    [before] = troupe.transcribe("--words", clip, model="auto")
    [after] = troupe.transcribe("--words", *flags, clip, model="auto")
    assert after["text"] == before["text"].replace("John Dashwood", f"Jon {NAME}") != before["text"]
    assert {segment["model"] for segment in after["segments"]} == {PARAKEET}
    assert all(a["start"] < a["end"] <= b["start"] for a, b in pairwise(after["words"]))
    for old, new in zip(before["words"], after["words"], strict=True):
        assert new["start"] == pytest.approx(old["start"], abs=0.2)


@pytest.mark.parametrize("model", ["tiny", "parakeet"])
def test_unspoken_terms_change_nothing(troupe, librivox, tmp_path, model):
    paths = [librivox[0].path, librivox[4].path, save(tmp_path / "hiss.wav", noise(2, 0.01))]
    terms = "\n".join(NEAR_MISSES + made_up(1000)).encode()
    expected = troupe.transcribe(*paths, model=model)
    assert troupe.transcribe("--keywords", "-", *paths, model=model, stdin=terms) == expected


def test_a_list_in_a_prompt_is_keywords(troupe, clip, named):
    [result] = troupe.transcribe("--prompt", ", ".join([NAME, *made_up(99)]), clip)
    assert result["text"] == named


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_a_file_is_read_however_it_was_saved(troupe, clip, named, tmp_path, encoding, line_end):
    text = unicodedata.normalize("NFD", line_end.join([f"{NAME} ", "", "\tPrüdently"]))
    (file := tmp_path / "terms.txt").write_bytes(text.encode(encoding))
    [result] = troupe.transcribe("--keywords", file, clip)
    assert result["text"] == named.replace("prudently", "Prüdently")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n".join(made_up(10_001)), "10001 keywords, but the most is 10000"),
        (", ".join(made_up(50)), "longer than 200 bytes"),
        (None, "No such file"),
    ],
    ids=["many", "long", "missing"],
)
def test_a_wrong_file_is_refused(troupe, clip, tmp_path, content, cause):
    file = tmp_path / "terms.txt"
    if content:
        file.write_text(content)
    done = troupe.run("transcribe", "--keywords", file, clip)
    assert (done.returncode > 0, done.stdout) == (True, "")
    assert str(file) in done.stderr
    assert cause in done.stderr


@pytest.mark.parametrize("line", ["Ada, Grace, Edsger", "SLA: what we promise", "Ada\tchair"])
def test_a_line_that_seems_to_be_more_than_a_term_gets_a_warning(troupe, tmp_path, line):
    def warns(text):
        (file := tmp_path / "terms.txt").write_text(text)
        return "is taken as one term" in troupe.run("transcribe", "--keywords", file, "x").stderr

    assert (warns(f"- Wi-Fi,\n{line}\n"), warns("- Wi-Fi,\n")) == (True, False)


def test_each_request_of_a_batch_has_its_own_list(server, clip, plain, named):
    lists = [[NAME], [], ["DashWood"], [*made_up(9999), NAME], "\n".join([*made_up(9999), NAME])]
    http = RawClient(server)
    with ThreadPoolExecutor(len(lists)) as threads:
        replies = threads.map(lambda terms: http.transcribe(clip, keywords=terms), lists)
    expected = [named, plain, plain.replace("Dashwood", "DashWood"), named, named]
    assert [reply.json()["text"] for reply in replies] == expected


@pytest.mark.parametrize(
    "terms", [["a"] * 10_001, "a\n" * 10_001, "a" * 201], ids=["fields", "lines", "long"]
)
def test_the_server_refuses_a_list_beyond_the_limits(server, clip, terms):
    assert RawClient(server).transcribe(clip, keywords=terms).error(400)["param"] == "keywords"


def test_a_live_session_takes_a_full_list_and_can_change_it(server, clip):
    def update(terms):
        settings = {"transcription": {"keywords": terms}}
        client.connection.session.update(session={"audio": {"input": settings}})

    terms = [f"{term} of {term} and {term}" for term in made_up(9999)]
    transcription = {"language": "en", "keywords": [*terms, NAME]}
    with realtime(server, transcription=transcription, turn_detection=None) as client:
        client.say(raw(clip))
        assert NAME in client.commit()
        update(["DashWood"])
        client.say(raw(clip))
        assert "DashWood " in client.commit()
        update(made_up(10_001))
        assert client.until("error").error.param == "keywords"


def test_a_node_gets_the_list(troupe, clip, named):
    with (
        Server(troupe, "--cluster-port", "0", "--no-local-work", wait=False) as router,
        Node(troupe, router.cluster_address) as node,
    ):
        node.logged("^troupe: serves ")
        assert RawClient(router).transcribe(clip, keywords=NAME).json()["text"] == named
