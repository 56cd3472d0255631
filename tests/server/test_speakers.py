"""Speakers over HTTP, with OpenAI's own client."""

import base64

import openai
import pytest
from openai.types.audio import TranscriptionDiarized

from support import sound

DIARIZED = {"model": "gpt-4o-transcribe-diarize", "response_format": "diarized_json"}


def data_url(path) -> str:
    return "data:audio/wav;base64," + base64.b64encode(path.read_bytes()).decode()


def labels_by_voice(segments, dialogue) -> list[tuple[int, str]]:
    return sorted({(dialogue.speaker_at(each.start, each.end), each.speaker) for each in segments})


def test_diarized_json_whole_and_streamed(transcribe, dialogue):
    whole = transcribe(dialogue.path, chunking_strategy="auto", **DIARIZED)
    TranscriptionDiarized.model_validate(whole.to_dict(), strict=True)
    assert labels_by_voice(whole.segments, dialogue) == [(1, "A"), (2, "B")]
    assert whole.text == " ".join(segment.text for segment in whole.segments)
    assert whole.text == transcribe(dialogue.path).text

    *events, done = transcribe(dialogue.path, stream=True, **DIARIZED)
    deltas, segments = events[::2], events[1::2]
    assert [each.to_dict() for each in segments] == [each.to_dict() for each in whole.segments]
    assert [each.segment_id for each in deltas] == [each.id for each in segments]
    assert "".join(each.delta for each in deltas) == done.text == whole.text


def test_known_speakers_get_their_names(transcribe, dialogue, prompt):
    known = {"A": prompt("vm-intro").path, "Absent": prompt("vm-intro", "fr").path}
    result = transcribe(
        dialogue.path,
        known_speaker_names=list(known),
        known_speaker_references=[data_url(path) for path in known.values()],
        **DIARIZED,
    )
    assert labels_by_voice(result.segments, dialogue) == [(1, "B"), (2, "A")]


def test_any_format_can_have_speakers(http, dialogue, librivox):
    assert http.transcribe(dialogue.path, speakers="1").json()["text"].count("Speaker") == 1
    known = {
        "known_speaker_names": "<Jo> & Co",
        "known_speaker_references": data_url(librivox[0].path),
    }
    vtt = http.transcribe(dialogue.path, response_format="vtt", **known).body.decode()
    assert 0 < vtt.find("<v &lt;Jo&gt; &amp; Co>") < vtt.find("<v Speaker 1>")


def test_silence_has_no_speakers(transcribe, silence):
    assert transcribe(silence, **DIARIZED).segments == []


def test_wrong_fields_are_named(transcribe, http, silence, speech, tmp_path):
    voice = data_url(speech)
    quiet = data_url(sound.save(tmp_path / "quiet.wav", sound.noise(2)))
    for names, references, cause in [
        (["Jo"], [], "equally many"),
        ([], [voice], "equally many"),
        (["Jo"], ["data:audio/wav,RIFF"], "must be a file, or a URL"),
        (["Jo"], ["data:audio/wav;base64,%%%%"], "must be a file, or a URL"),
        (["Jo"], [voice[:-1]], "must be a file, or a URL"),
        (["Jo"], ["this is no recording"], 'the sample of .?"Jo'),
        (["Jo"], [quiet], "holds no speech"),
        (["Jo", "Jo"], [voice] * 2, "two known speakers"),
        (["J\no"], [voice], "printable"),
        (["o" * 65], [voice], "1 to 64 bytes"),
        (list("abcdefghijklmnopq"), [quiet] * 17, "at most 16"),
    ]:
        with pytest.raises(openai.BadRequestError, match=cause):
            transcribe(
                silence, known_speaker_names=names, known_speaker_references=references, **DIARIZED
            )
    assert http.transcribe(silence, speakers="0").error(400)["param"] == "speakers"
    assert (
        http.transcribe(silence, speakers="2", channels="split").error(400)["param"] == "channels"
    )
