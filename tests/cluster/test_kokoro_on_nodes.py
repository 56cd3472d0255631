"""A voice reaches a node with each sentence, so the node needs only the network."""

from support.kokoro import seeded_voice


def test_a_node_speaks_with_a_voice_that_only_the_server_has(troupe, serve, join, tmp_path):
    voice = seeded_voice(tmp_path / "bm_own.bin", 4)
    http = serve("--model", "none", "--voice", voice)
    join(http, "--model", "kokoro")
    expected = troupe.speak("Yes. Go.", "--voice", voice, "-f", "pcm")
    assert (
        http.speak("Yes. Go.", model="kokoro", voice="bm_own", response_format="pcm").body
        == expected
    )
