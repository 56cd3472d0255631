"""Nodes run the speaker networks, and give what the command line gives."""

from fixtures.speaker_model import speaker_model


def test_nodes_find_the_same_speakers(troupe, serve, join, dialogue):
    flags = "--speaker-model", speaker_model()
    [expected] = troupe.transcribe("--diarize", "--words", *flags, dialogue.path)
    http = serve(*flags)
    join(http)
    fields = {"response_format": "verbose_json", "timestamp_granularities": "word"}
    result = http.transcribe(dialogue.path, speakers="auto", **fields).json()
    assert {turn["speaker"] for turn in result["turns"]} == {"Speaker 1", "Speaker 2"}
    assert (result["turns"], result["words"]) == (expected["turns"], expected["words"])
