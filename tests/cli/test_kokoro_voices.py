"""Kokoro's voices on the command line: by name, by file and blended."""

import hashlib
import json

import numpy as np
import pytest

from support import sound
from support.hub import Hub
from support.kokoro import seeded_styles, seeded_voice


def test_a_file_is_a_voice_and_each_word_has_its_time(troupe, tmp_path):
    voice, words = seeded_voice(tmp_path / "my voice+1.bin", 1), tmp_path / "words.json"
    samples = sound.of_wav(troupe.speak("Call me at 5. Go.", "--voice", voice, "--words", words))
    said = json.loads(words.read_text())["words"]
    assert [word["word"] for word in said] == ["Call", "me", "at", "five", "Go"]
    times = [word[edge] for word in said for edge in ("start", "end")]
    assert times == sorted(times)
    assert len(samples) / 24000 - 0.7 < times[-1] <= len(samples) / 24000


def test_a_blend_is_the_weighted_mean_of_its_voices(troupe, kokoro, tmp_path):
    (np.float32(0.75) * seeded_styles(2) + np.float32(0.25) * seeded_styles(3)).tofile(
        mean := tmp_path / "mean.bin"
    )
    expected = sound.of_wav(troupe.speak("No.", "--voice", mean))
    files = f"{kokoro}/voices/af_bella.bin(3)+{kokoro}/voices/af_sky.bin"
    assert np.array_equal(sound.of_wav(troupe.speak("No.", "--voice", files)), expected)
    by_name = troupe.speak(
        "No.", "--voice", kokoro / "voices/af_heart.bin", "--speaker", "af_bella(3) + af_sky"
    )
    assert np.array_equal(sound.of_wav(by_name), expected)


@pytest.mark.parametrize(
    ("voice", "cause"),
    [
        ("af_hart", 'Kokoro has no voice "af_hart"; it has af_alloy, '),
        ("jf_alpha", "jf_alpha takes Japanese or Mandarin phonemes"),
        ("af_bella(x)+af_sky", "a weight in a blend must be"),
        ("af_bella+", 'Kokoro has no voice ""'),
        ("+".join(["af_sky"] * 9), "a blend may have 1 to 8 voices"),
        ("absent.bin", "absent.bin: "),
        ("short.bin", "short.bin: a voice of Kokoro's has 510 rows of 256 float32"),
    ],
)
def test_a_wrong_voice_is_refused_before_any_download(troupe, tmp_path, voice, cause):
    seeded_styles(1)[:10].tofile(tmp_path / "short.bin")
    env = {"HF_HUB_CACHE": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    done = troupe.run("speak", "No.", "--voice", voice, "-o", "a.wav", env=env, cwd=tmp_path)
    assert done.returncode != 0
    assert cause in done.stderr
    assert not (tmp_path / "a.wav").exists()


def test_a_file_of_the_right_size_with_other_values_is_refused(troupe, tmp_path):
    (seeded_styles(1) * np.float32("nan")).tofile(voice := tmp_path / "nan.bin")
    done = troupe.run("speak", "No.", "--voice", voice, "-o", tmp_path / "a.wav")
    assert "nan.bin: it holds values that no voice of Kokoro's has" in done.stderr
    assert done.returncode != 0


def test_pull_fetches_a_blends_voices_and_the_network_and_then_needs_no_hub(troupe, tmp_path):
    (snapshot := tmp_path / ("0" * 40)).mkdir()
    files = {"af_sky.bin": seeded_styles(1).tobytes(), "am_adam.bin": seeded_styles(2).tobytes()}
    for name, content in (files | {"model.onnx": b"weights", "tokenizer.json": b"{}"}).items():
        (blob := tmp_path / hashlib.sha256(content).hexdigest()).write_bytes(content)
        (snapshot / name).symlink_to(blob)
    with Hub(snapshot, tmp_path / "cache") as hub:
        hub.open.set()
        first = troupe.run("pull", "af_sky+am_adam", env=hub.env)
        assert first.stdout.endswith("/onnx/model.onnx\n"), first.stderr
        assert all(path.startswith("/onnx-community/Kokoro-82M-v1.0-ONNX/") for path in hub.asked)
        assert {path.split("/", 5)[5] for path in hub.asked} == {
            "voices/af_sky.bin",
            "voices/am_adam.bin",
            "onnx/model.onnx",
            "tokenizer.json",
        }
        assert "has no voices/af_bella.bin" in troupe.run("pull", "af_bella", env=hub.env).stderr
    assert (
        troupe.run("pull", "am_adam", env=hub.env | {"HF_HUB_OFFLINE": "1"}).stdout == first.stdout
    )
