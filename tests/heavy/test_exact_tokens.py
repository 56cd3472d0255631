"""In its exact mode, Troupe picks the tokens that transformers picks."""

import subprocess

import pytest
from transformers.models.whisper.tokenization_whisper import LANGUAGES

from heavy.reference import EXACT, Reference, tokens_of


@pytest.fixture(scope="module", params=["openai/whisper-tiny", "openai/whisper-base"])
def reference(request):
    return Reference(request.param)


@pytest.fixture(scope="module")
def foreign(prompt, tmp_path_factory):
    """A Spanish and a French clip, resampled here so that both sides get the same samples."""
    folder = tmp_path_factory.mktemp("foreign")
    paths = {language: folder / f"{language}.wav" for language in ("es", "fr")}
    for language, path in paths.items():
        source = prompt("agent-alreadyon", language).path
        subprocess.run(["ffmpeg", "-v", "error", "-i", source, "-ar", "16000", path], check=True)
    return paths


def exact_tokens(troupe, reference, *arguments):
    return [tokens_of(each) for each in troupe.transcribe(*EXACT, *arguments, model=reference.name)]


def test_english(troupe, reference, librivox, cards):
    paths = [clip.path for clip in librivox + cards]
    expected = [reference.tokens(path, language="en", task="transcribe") for path in paths]
    assert all(expected)
    assert exact_tokens(troupe, reference, "--language", "en", *paths) == expected


def test_prompt(troupe, reference, librivox):
    prompt = "and mister john dashwood, of norland park, was not ill-disposed"
    paths = [clip.path for clip in librivox[:2]]
    expected = [reference.tokens(path, prompt, language="en") for path in paths]
    assert expected != [reference.tokens(path, language="en") for path in paths]
    # With this prompt the tiny model skips words, which the guards would find again.
    flags = ["--no-guards", "--language=en", "--prompt", prompt]
    assert exact_tokens(troupe, reference, *flags, *paths) == expected


@pytest.mark.parametrize("language", ["es", "fr"])
def test_translation(troupe, reference, foreign, language):
    path = foreign[language]
    expected = reference.tokens(path, language=language, task="translate")
    assert expected != reference.tokens(path, language=language, task="transcribe")
    # These models translate with so little confidence that the guards would retry by sampling.
    flags = ["--no-guards", "--language", language, "--translate"]
    assert exact_tokens(troupe, reference, *flags, path) == [expected]


def test_language_detection(troupe, reference, foreign, librivox):
    paths = foreign | {"en": librivox[1].path}
    results = troupe.transcribe(*EXACT, *paths.values(), model=reference.name)
    for (language, path), result in zip(paths.items(), results, strict=True):
        assert reference.language(path) == language
        assert result["language"] == LANGUAGES[language]
        assert tokens_of(result) == reference.tokens(path, task="transcribe")
