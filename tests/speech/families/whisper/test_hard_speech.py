"""What Whisper gets wrong unaided."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from fixtures.recordings import ASTERISK, VOICES
from support.scoring import word_error_rate, words
from support.sound import RATE, at_level, load, noise, save

# One runs with the full window and one with thinned padding.
MODELS = ["openai/whisper-tiny", "openai/whisper-base"]
LONG_PROMPT = " ".join(f"Meeting number {n} began." for n in range(500))
both_models = pytest.mark.parametrize("model", MODELS)


@pytest.fixture(scope="module")
def sentence(prompt):
    return prompt("conf-onlyperson")


@both_models
def test_one_short_word(troupe, prompt, tmp_path, model):
    word = load(prompt("auth-thankyou").path, "silenceremove=1:0:-45dB")[: int(0.6 * RATE)]
    goodbye = load(prompt("goodbye").path, "silenceremove=1:0:-45dB")[: int(0.6 * RATE)]
    results = troupe.transcribe(
        save(tmp_path / "a.wav", word), save(tmp_path / "b.wav", goodbye), model=model
    )
    assert ["".join(words(result["text"])) for result in results] == ["thankyou", "goodbye"]


@both_models
def test_speech_35_db_too_quiet(troupe, sentence, tmp_path, model):
    quiet = load(sentence.path) * 10 ** (-35 / 20)
    after_loud = save(tmp_path / "b.wav", load(sentence.path), noise(5), quiet)
    results = troupe.transcribe(save(tmp_path / "a.wav", quiet), after_loud, model=model)
    assert words(results[0]["text"]) == words(sentence.text)
    assert words(results[1]["text"]) == 2 * words(sentence.text)


def test_a_text_without_punctuation_gains_no_word_from_the_try_for_it(troupe, librivox, tmp_path):
    """Made to begin these with a capital, base would write "And leisure" and "A mable"."""
    excerpts = [(librivox[0], 2), (librivox[3], 1.5)]
    paths = [
        save(tmp_path / f"{start}.wav", load(clip.path)[int(start * RATE) :][: 3 * RATE // 2])
        for clip, start in excerpts
    ]
    results = troupe.transcribe("-l", "en", *paths, model=MODELS[1])
    assert [words(result["text"])[0] for result in results] == ["leisure", "amiable"]


def test_no_speech_is_an_empty_success_in_every_format(troupe, tmp_path):
    lengths = [(seconds, level) for seconds in (0, 0.1, 5, 45) for level in (0, 0.002)]
    paths = [save(tmp_path / f"{i}.wav", noise(*length)) for i, length in enumerate(lengths)]
    for result, (seconds, _) in zip(troupe.transcribe(*paths), lengths, strict=True):
        assert (result["text"], result["segments"], result["duration"]) == ("", [], seconds)

    out = tmp_path / "out"
    formats = ["--format", "text,srt,vtt", "--output-dir", out]
    assert troupe.run("transcribe", "--model", MODELS[0], *formats, *paths).returncode == 0
    for suffix, empty in {"txt": "", "srt": "", "vtt": "WEBVTT"}.items():
        assert [path.read_text().strip() for path in out.glob(f"*.{suffix}")] == [empty] * 8


@both_models
@pytest.mark.parametrize("level", [0, 0.003])
def test_speech_and_then_silence(troupe, sentence, tmp_path, model, level):
    speech = load(sentence.path)
    path = save(tmp_path / "a.wav", speech, noise(10, level))
    [result] = troupe.transcribe(path, model=model)
    assert words(result["text"]) == words(sentence.text)
    assert result["segments"][-1]["end"] < len(speech) / RATE + 0.5


@both_models
def test_music_alone_before_between_and_under(troupe, sentence, music, tmp_path, model):
    speech = load(sentence.path)
    tune = at_level(load(music)[20 * RATE : 60 * RATE], 0.07)
    under = 0.3 * tune[: 15 * RATE]
    under[6 * RATE : 6 * RATE + len(speech)] += speech
    cases = {
        save(tmp_path / "alone.wav", tune): 0,
        save(tmp_path / "before.wav", tune[: 12 * RATE], speech): 1,
        save(tmp_path / "between.wav", speech, tune, speech): 2,
        save(tmp_path / "under.wav", under): 1,
    }
    for result, times in zip(troupe.transcribe(*cases, model=model), cases.values(), strict=True):
        assert words(result["text"]) == times * words(sentence.text), result["file"]


@pytest.mark.parametrize("hertz", [[1000], [262, 330, 392], range(150, 1300, 150)], ids=str)
def test_speech_under_a_louder_tone_chord_or_buzz(troupe, sentence, tmp_path, hertz):
    speech = np.concatenate([noise(3), at_level(load(sentence.path), 0.05), noise(3)])
    tone = at_level(
        sum(np.sin(2 * np.pi * f * np.arange(len(speech)) / RATE + f * f) for f in hertz), 0.08
    )
    paths = save(tmp_path / "a.wav", speech + tone), save(tmp_path / "b.wav", tone)
    under, alone = troupe.transcribe(*paths, model=MODELS[1])
    assert word_error_rate(sentence.text, under["text"]) < 0.15
    assert alone["text"] == ""


def test_a_much_quieter_second_speaker(troupe, sentence, librivox, tmp_path):
    loud, quiet = at_level(load(sentence.path), 0.1), at_level(load(librivox[3].path), 0.002)
    [result] = troupe.transcribe(save(tmp_path / "a.wav", loud, quiet), model=MODELS[1])
    assert word_error_rate(f"{sentence.text} {librivox[3].text}", result["text"]) < 0.25


@both_models
@pytest.mark.parametrize("line", ["conf-kicked", "vm-tooshort"])
def test_a_faint_telephone_line_between_loud_ones(troupe, librivox, prompt, tmp_path, model, line):
    faint = at_level(load(prompt(line).path, "highpass=300,lowpass=3400"), 0.1 * 10 ** (-15 / 20))
    first, last = (at_level(load(librivox[i].path), 0.1) for i in (3, 4))
    [result] = troupe.transcribe(save(tmp_path / "a.wav", first, faint, last), model=model)
    heard = " ".join(words(result["text"])).replace("to short", "too short")  # They sound the same.
    assert heard.count(" ".join(words(prompt(line).text))) == 1


@both_models
@pytest.mark.parametrize("flags", [[], ["-l", "de"], ["--prompt", "Hello."]], ids=str)
def test_beeps_and_monkeys_give_no_text_whatever_is_asked(troupe, model, flags):
    sounds = ASTERISK / "sounds" / VOICES["en"]
    paths = [sounds / f"{name}.wav" for name in ("beep", "ascending-2tone", "tt-monkeys")]
    assert [result["text"] for result in troupe.transcribe(*flags, *paths, model=model)] == [""] * 3


def test_speech_that_gives_no_text_is_reported_with_its_times(troupe, sentence, tmp_path):
    """A model that may write nothing but a full stop hears the speech and finds no word for it."""
    tiny = Path(troupe.run("pull", MODELS[0]).stdout.strip())
    for name in "config.json", "tokenizer.json", "model.safetensors":
        (tmp_path / name).symlink_to(tiny / name)
    settings = json.loads((tiny / "generation_config.json").read_text())
    full_stop, end = 13, 50257
    settings["suppress_tokens"] = [token for token in range(end) if token != full_stop]
    (tmp_path / "generation_config.json").write_text(json.dumps(settings))
    path = save(tmp_path / "a.wav", noise(10), load(sentence.path), noise(1))

    [result] = troupe.transcribe(path, model=tmp_path)
    [done] = [e for e in troupe.transcribe("--live", path, model=tmp_path) if e["event"] == "done"]
    assert result["text"] == ""
    for [warning] in result["warnings"], done["warnings"]:
        times = re.fullmatch(r"the sound from (.*) s to (.*) s seems to be speech, but .*", warning)
        assert 9 < float(times[1]) < 10.5
        assert 12.5 < float(times[2]) < 14.5


def copy_with_fewer_positions(model, folder, positions):
    """A model whose token limit ordinary speech can reach."""
    (folder / "tokenizer.json").symlink_to(model / "tokenizer.json")
    (folder / "generation_config.json").symlink_to(model / "generation_config.json")
    config = json.loads((model / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"max_target_positions": positions}))

    stored = (model / "model.safetensors").read_bytes()
    start = 8 + int.from_bytes(stored[:8], "little")
    header, data = json.loads(stored[8:start]), bytearray()
    del header["__metadata__"]
    for name, tensor in header.items():
        begin, end = tensor["data_offsets"]
        if name == "model.decoder.embed_positions.weight":
            end = begin + (end - begin) // tensor["shape"][0] * positions
            tensor["shape"][0] = positions
        tensor["data_offsets"] = [len(data), len(data) + end - begin]
        data += stored[start + begin : start + end]
    text = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + data)
    return folder


def test_dense_speech_after_a_long_prompt_is_split_and_not_cut_short(troupe, prompt, tmp_path):
    tiny = Path(troupe.run("pull", MODELS[0]).stdout.strip())
    model = copy_with_fewer_positions(tiny, tmp_path, 80)
    names = ["agent-alreadyon", "conf-onlyperson", "invalid", "conf-kicked", "vm-sorry"]
    clips = [prompt(name) for name in names]
    path = save(tmp_path / "a.wav", *(load(clip.path) for clip in clips))
    expected = " ".join(clip.text for clip in clips)
    arguments = ["--prompt", LONG_PROMPT, path]

    [unaided] = troupe.transcribe("--no-guards", *arguments, model=model)
    [guarded] = troupe.transcribe(*arguments, model=model)
    assert word_error_rate(expected, unaided["text"]) > 0.3
    assert word_error_rate(expected, guarded["text"]) < 0.1
    assert words(guarded["text"])[-3:] == words(expected)[-3:]


def test_a_long_prompt_is_cut_to_its_end(troupe, sentence):
    def heard(prompt):
        return troupe.transcribe("--no-guards", "--prompt", prompt, sentence.path)

    assert heard(LONG_PROMPT) == heard("Another start. " + LONG_PROMPT)
    assert heard(LONG_PROMPT) != heard(LONG_PROMPT + " Another end.")


@both_models
@pytest.mark.parametrize("text", [LONG_PROMPT, "Hi <|endoftext|> <|fr|>"], ids=["long", "marks"])
def test_a_prompt_never_replaces_the_speech(troupe, sentence, prompt, model, text):
    clips = [sentence, prompt("conf-kicked")]
    results = troupe.transcribe("--prompt", text, *(clip.path for clip in clips), model=model)
    assert [words(result["text"]) for result in results] == [words(clip.text) for clip in clips]


def test_a_prompt_that_is_what_was_said_sets_its_spelling(troupe, sentence):
    text = "you are currently the only person in this Conference"
    [result] = troupe.transcribe("--prompt", f"{text} {text}", sentence.path)
    assert result["text"] == text


@pytest.mark.parametrize("language", ["ja", "zh"])
def test_japanese_and_chinese_words_and_segments_add_up(troupe, librivox, language):
    """Told the language, the model writes its script, and with heat also its rarer characters."""
    arguments = ["--words", "--language", language, "--temperature", "0.8"]
    results = troupe.transcribe(*arguments, *(clip.path for clip in librivox), model=MODELS[1])
    assert any(letter >= "\u3040" for result in results for letter in result["text"])
    for result in results:
        assert "".join(segment["text"] for segment in result["segments"]).strip() == result["text"]
        joined = "".join(word["word"] for word in result["words"])
        assert "".join(joined.split()) == "".join(result["text"].split())
