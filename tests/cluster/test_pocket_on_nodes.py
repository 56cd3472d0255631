"""A recording reaches a node with each sentence, and a node has the stored voices itself."""

from support.raw_client import form


def test_a_node_speaks_with_stored_and_cloned_voices(
    troupe, pocket, librivox, serve, join, tmp_path
):
    text, recording = "Hello there. How are you?", librivox[4].path
    config = {"server": {"own_voices": str(tmp_path / "voices")}}
    http = serve("--model", "none", "--voice", pocket, config=config)
    join(http, "--model", pocket)
    with http.begin(form(recording, name="me"), path="/v1/audio/voices") as connection:
        assert connection.reply().status == 200
    for name, own in ("me", recording), ("marius", "marius"):
        expected = troupe.speak(text, "--voice", f"{pocket}:{own}", "-f", "pcm")
        assert http.speak(text, voice=name, response_format="pcm").body == expected
