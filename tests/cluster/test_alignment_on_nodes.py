"""A script gets the times that the command line gives it, when a node does the hearing."""

import json

from support.program import MODEL
from support.raw_client import form


def test_a_node_gives_the_same_times(troupe, serve, join, librivox):
    clip = librivox[0]
    done = troupe.run("align", "--model", MODEL, clip.path, "-", stdin=clip.text.encode())
    http = serve()
    join(http)
    with http.begin(form(clip.path, script=clip.text), path="/v1/audio/alignments") as connection:
        words = connection.reply().json()["words"]
    assert [word["word"] for word in words] == clip.text.split()
    assert words == json.loads(done.stdout)["words"]
