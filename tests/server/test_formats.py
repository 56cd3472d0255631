"""What OpenAI's SDK gets for each field and format."""

import itertools
import json
import re
import wave

import numpy as np
import pytest
from openai.types.audio import Transcription, TranscriptionVerbose, TranslationVerbose

from support import sound
from support.program import MODEL
from support.scoring import words

WORDS = "have been made"
# The SDK says so of translations.
pytestmark = pytest.mark.filterwarnings("ignore:deprecated")


@pytest.fixture(scope="module")
def spanish(prompt):
    """Asks for a password, and then the hash key."""
    return prompt("agent-pass", "es").path


@pytest.fixture(scope="module")
def call(folder, speech, cards):
    """The speech on the left, and from 4 seconds on a playing card on the right."""
    said, card = sound.load(speech), sound.load(cards[0].path)
    left, right = np.zeros((2, 7 * sound.RATE))
    left[: len(said)] = said
    right[4 * sound.RATE : 4 * sound.RATE + len(card)] = card
    with wave.open(str(path := folder / "call.wav"), "wb") as file:
        file.setparams((2, 2, sound.RATE, 0, "NONE", ""))
        file.writeframes((np.stack([left, right], 1) * 32767).astype("<i2").tobytes())
    return path


def test_json_has_the_text_of_the_command_line(transcribe, troupe, speech):
    result = Transcription.model_validate(transcribe(speech).to_dict(), strict=True)
    assert result.text == troupe.transcribe(speech)[0]["text"]
    assert WORDS in result.text
    assert (result.usage.type, result.usage.seconds) == ("duration", 4)
    assert [language.code for language in result.languages] == ["en"]
    assert result.logprobs is None


@pytest.mark.parametrize("route", ["transcriptions", "translations"])
@pytest.mark.parametrize(
    ("name", "kind", "pattern"),
    [
        ("text", "text/plain", rf"\w.*{WORDS}.*\n"),
        ("srt", "text/plain", rf"1\n00:00:00,\d{{3}} --> 00:00:0\d,\d{{3}}\n.*{WORDS}.*"),
        ("vtt", "text/vtt", rf"WEBVTT\n\n.*00:00\.\d{{3}} --> [\d:.]+\n.*{WORDS}.*"),
    ],
    ids=["text", "srt", "vtt"],
)
def test_a_text_format_is_the_bare_body(sdk, speech, route, name, kind, pattern):
    create = getattr(sdk.audio, route).with_raw_response.create
    reply = create(file=speech, model="whisper-1", response_format=name)
    assert reply.headers["content-type"] == f"{kind}; charset=utf-8"
    assert re.fullmatch(pattern.replace(" been ", r"\sbeen\s"), reply.parse(), re.DOTALL)


def test_verbose_json_has_segments_at_their_times(transcribe, two_pieces):
    reply = transcribe(two_pieces, response_format="verbose_json")
    result = TranscriptionVerbose.model_validate(reply.to_dict(), strict=True)
    assert (result.task, result.language, result.words) == ("transcribe", "english", None)
    assert result.duration == pytest.approx(34.4, abs=0.5)
    assert "".join(segment.text for segment in result.segments).strip() == result.text
    first, second = result.segments
    assert (first.id, second.id) == (0, 1)
    assert 0 <= first.start < first.end < 4
    assert 32 < second.start < second.end <= result.duration


@pytest.mark.parametrize("granularities", [["word"], ["word", "segment"]])
def test_words_come_in_order_at_the_top(transcribe, speech, granularities):
    result = transcribe(
        speech, response_format="verbose_json", timestamp_granularities=granularities
    )
    assert " ".join(word.word for word in result.words) == result.text
    times = list(itertools.chain.from_iterable((word.start, word.end) for word in result.words))
    assert times == sorted(times)
    assert 2 < times[-1] <= result.duration
    assert result.segments


def test_a_list_needs_no_brackets(http, speech):
    reply = http.transcribe(speech, response_format="verbose_json", timestamp_granularities="word")
    assert " ".join(word["word"] for word in reply.json()["words"]) == reply.text != ""


def test_logprobs_spell_the_text(transcribe, spanish):
    result = transcribe(spanish, language="es", include=["logprobs"])
    spelt = b"".join(bytes(map(int, token.bytes)) for token in result.logprobs)
    assert spelt.decode().strip() == result.text
    assert all(token.logprob <= 0 for token in result.logprobs)
    assert any(token.logprob < 0 for token in result.logprobs)


def test_json_can_include_the_subtitles(http, speech):
    result = http.transcribe(speech, include=["srt", "vtt"]).json()
    for name in "srt", "vtt":
        assert result[name] == http.transcribe(speech, response_format=name).body.decode()


@pytest.mark.parametrize(
    ("name", "expected"),
    [("text", ""), ("srt", ""), ("vtt", "WEBVTT"), ("json", None), ("verbose_json", None)],
)
def test_silence_is_an_empty_success(transcribe, silence, name, expected):
    result = transcribe(silence, response_format=name)
    assert result.text == "" if expected is None else result.strip() == expected


def test_a_translation_is_english(sdk, transcribe, prompt):
    clip = prompt("conf-locked", "es")
    create = sdk.audio.translations.create
    reply = create(file=clip.path, model="whisper-1", response_format="verbose_json")
    result = TranslationVerbose.model_validate(reply.to_dict(), strict=True)
    assert (result.task, result.language) == ("translate", "english")
    assert "conference" in words(result.text)
    assert create(file=clip.path, model="whisper-1").text == result.text
    assert words(transcribe(clip.path).text) == words(clip.text)


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({}, "es"),
        ({"language": "auto"}, "es"),
        ({"language": "pt-BR"}, "pt"),
        ({"languages": ["de", "es"]}, "es"),
        ({"languages": ["de", "ja"]}, "de|ja"),
        ({"languages": ["it"]}, "it"),
        ({"language": "en-US, es"}, "es"),
        ({"languages": ["auto", "de"]}, "es"),
    ],
)
def test_the_language_is_given_or_detected(transcribe, prompt, fields, code):
    [language] = transcribe(prompt("vm-sorry", "es").path, **fields).languages
    assert re.fullmatch(code, language.code)


def test_a_prompt_and_keywords_set_the_spelling(transcribe, librivox):
    path = librivox[0].path
    assert "Dashwoode" not in transcribe(path).text
    assert "Dashwoode" in transcribe(path, prompt="This is about Mr. John Dashwoode.").text
    assert "Dashwoode" in transcribe(path, keywords=["Norland", "John Dashwoode"]).text


def test_a_long_prompt_is_cut_and_stays_text(transcribe, speech):
    prompt = "It was a truth, and all of them knew it. " * 250 + "<|endoftext|>"
    assert WORDS in transcribe(speech, prompt=prompt).text


def test_a_seed_repeats_a_sample(http, speech):
    def sample(seed):
        return http.transcribe(speech, temperature=1, seed=seed, include="logprobs").json()

    assert sample(1) == sample(1) != sample(2)


def test_unknown_and_empty_fields_are_ignored(http, speech):
    empty = dict.fromkeys(["model", "language", "temperature", "response_format", "stream"], "")
    assert WORDS in http.transcribe(speech, chunking_strategy="auto", hotwords="x", **empty).text


def test_a_file_that_is_cut_off_has_a_warning(http, speech):
    result = http.transcribe(speech.read_bytes()[:70_000], model=MODEL).json()
    assert WORDS in result["text"]
    assert len(result["warnings"]) == 1


def test_warnings_reach_the_caller_in_every_format(http, silence):
    # Each of the 12 files lacks its last 1,000 bytes.
    cut = silence.read_bytes()[:-1000] * 12
    warnings = http.transcribe(cut).json()["warnings"]
    assert len(warnings) == 11
    assert http.transcribe(cut, response_format="verbose_json").json()["warnings"] == warnings
    for name in "text", "srt", "vtt":
        reply = http.transcribe(cut, response_format=name)
        assert json.loads(reply.headers["x-warnings"]) == warnings
        assert "x-warnings" not in http.transcribe(silence, response_format=name).headers
    for name in "json", "text", "verbose_json":
        done = http.transcribe(cut, response_format=name, stream="true").events[-1]
        assert done["warnings"] == warnings


def test_joined_files_are_transcribed_whole(http, speech, call):
    joined = speech.read_bytes() + call.read_bytes()
    result = http.transcribe(joined, response_format="verbose_json").json()
    assert result["duration"] == pytest.approx(10.29)
    assert "clubs" in result["text"].lower()
    assert "warnings" not in result


LABELLED = r"(?is).*Channel 1: he might.*\nChannel 2: [^\n]*clubs.*"


@pytest.mark.parametrize("name", ["text", "srt", "vtt"])
def test_split_channels_are_labelled_in_the_text_formats(http, call, name):
    reply = http.transcribe(call, channels="split", response_format=name)
    assert re.fullmatch(LABELLED, reply.body.decode())


def test_split_channels_are_labelled_in_json_and_streams(http, call):
    result = http.transcribe(call, channels="split", response_format="verbose_json").json()
    assert [segment["channel"] for segment in result["segments"]] == [1, 2]
    assert (result["duration"], result["usage"]["seconds"]) == (7, 7)
    assert re.fullmatch(LABELLED, result["text"])
    assert http.transcribe(call, channels="split").text == result["text"]
    delta, done = http.transcribe(call, channels="split", stream="true").events
    assert delta["delta"] == done["text"] == result["text"]
    assert "Channel" not in http.transcribe(call, channels="mix").text


def test_one_channel_is_not_split_and_the_caller_is_told(http, speech):
    result = http.transcribe(speech, channels="split", response_format="verbose_json").json()
    assert result["text"] == http.transcribe(speech).text
    assert "channel" not in result["segments"][0]
    assert ["only one channel" in warning for warning in result["warnings"]] == [True]


def test_what_cannot_be_split_is_refused_by_name(http, start, call):
    error = http.transcribe(call, channels="2").error(400)
    assert (error["param"], "one of mix, split" in error["message"]) == ("channels", True)
    assert "file: is a PDF" in http.transcribe(b"%PDF-1.7", channels="split").error(400)["message"]
    limited = start(settings={"max_audio": "5s"})
    assert limited.transcribe(call, channels="split").error(413)["code"] == "too_long"
