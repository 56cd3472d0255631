"""Quantising and thinned padding leave the words where transformers puts them."""

from bench.compare import reference
from bench.compare.word_times import Word, percent_within_tolerance, shifts

MODEL = "openai/whisper-base"
PROMPTS = ["agent-alreadyon", "conf-onlyperson", "invalid", "vm-intro", "vm-review"]


def test_default_mode_is_within_200_ms(troupe, librivox, cards, prompt):
    paths = [clip.path for clip in librivox + cards + [prompt(name) for name in PROMPTS]]
    inputs = [(str(path), "en") for path in paths]
    expected = reference.word_times(MODEL, inputs)
    # With guards, the times would be fitted to the sound.
    results = troupe.transcribe("--words", "--no-guards", "--language", "en", *paths, model=MODEL)

    found = []
    for words, result in zip(expected, results, strict=True):
        found += shifts(words, [Word.from_json(word) for word in result["words"]])
    assert len(found) >= 0.9 * sum(map(len, expected))
    assert percent_within_tolerance(found) >= 95
