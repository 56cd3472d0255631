"""Pocket TTS through the package, on small random weights."""

from fixtures import random_pocket

TEXT = "Hello there. How are you?"


def test_stored_and_cloned_voices_are_those_of_the_command_line(package, troupe, pocket, librivox):
    with package.Runtime() as runtime:
        for voice in f"{pocket}:marius", f"{pocket}:{librivox[4].path}":
            expected = troupe.speak(TEXT, "--voice", voice, "-f", "pcm")
            speech = runtime.speak(TEXT, voice=voice, format="pcm")
            assert (speech.data, speech.warnings) == (expected, ())
            assert (
                b"".join(part.data for part in runtime.speak_stream(TEXT, voice=voice)) == expected
            )


def test_a_sentence_that_is_stopped_has_a_warning(package, pocket, tmp_path):
    endless = random_pocket.edited(pocket, tmp_path / "endless.yaml", default_eos_threshold=1000)
    with package.Runtime() as runtime:
        warnings = runtime.speak(TEXT, voice=str(endless)).warnings
    assert [each.split('"')[1] for each in warnings] == ["Hello there.", "How are you?"]
