"""Parakeet on a node gives what it gives on the command line."""


def test_a_node_serves_parakeet(troupe, serve, join, librivox):
    path = librivox[1].path
    [expected] = troupe.transcribe("--words", path, model="parakeet")
    http = serve("--model", "parakeet")
    join(http, "--model", "parakeet")
    fields = {"response_format": "verbose_json", "timestamp_granularities": "word"}
    assert http.transcribe(path, **fields).json()["words"] == expected["words"] != []

    refused = http.transcribe(path, language="ja")
    assert refused.status == 400
    assert "Parakeet does not know japanese" in refused.json()["error"]["message"]
