"""A server's lexicon reaches its nodes with each sentence."""

from support.program import VOICE


def test_a_node_needs_no_copy_of_the_lexicon(troupe, serve, join, tmp_path):
    (file := tmp_path / "names").write_text("SQL = sequel\nXq = /t'i:/\n")
    http = serve("--model", "none", "--voice", VOICE, "--lexicon", file)
    file.unlink()
    join(http, "--model", VOICE)
    reply = http.speak("SQL, Xq.", response_format="pcm")
    assert reply.body == troupe.speak("Sequel, tea.", "-f", "pcm")
