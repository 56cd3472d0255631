"""`troupe speak`."""

import hashlib
import json
import os
import pty
import re
import subprocess
import wave
from itertools import pairwise
from pathlib import Path

import pytest

from support import sound
from support.hub import Hub
from support.program import VOICE
from support.scoring import words


@pytest.fixture(scope="module")
def voice_file(troupe) -> Path:
    return Path(troupe.run("pull", VOICE).stdout.strip())


def test_a_price_and_a_time_are_heard_as_such(troupe):
    content = troupe.speak("3,497 items cost $5.30 at 9:30 PM")
    (heard,) = troupe.transcribe("-", stdin=content, model="base")
    assert words(heard["text"])[:9] == words("3,497 items cost $5.30 at 9:30")


def test_the_voices_region_decides_a_date(troupe):
    assert troupe.speak("3/4/2021") == troupe.speak("March fourth, twenty twenty-one")


def test_a_file_sounds_like_its_text_and_shows_progress(troupe, tmp_path):
    text = "---\ntitle: A\n---\n# Act Ⅳ\n<!-- No. -->\n\x1b[1mOne\x1b[0m re\u0301sume\u0301.[^1]"
    (file := tmp_path / "book.md").write_text(text, "utf-16")
    ours, terminal = pty.openpty()
    command = [troupe.binary, "speak", "--file", file, "-o", tmp_path / "a.wav"]
    subprocess.run(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True)
    os.close(terminal)
    with os.fdopen(ours, "rb", 0) as screen:
        assert re.search(rb"\d%.* s spoken", screen.read(4096))
    assert (tmp_path / "a.wav").read_bytes() == troupe.speak("Act four. One résumé.")


def test_words_are_written_with_their_times(troupe, tmp_path):
    content = troupe.speak("Pay $2. Then go.", "--words", tmp_path / "a.json")
    spoken = json.loads((tmp_path / "a.json").read_text())["words"]
    assert [word["word"] for word in spoken] == ["Pay", "two", "dollars", "Then", "go"]
    assert spoken[3]["start"] - spoken[2]["end"] > 0.3
    assert 0 < len(sound.of_wav(content)) / 22050 - spoken[-1]["end"] < 0.3
    troupe.speak("...", "--words", tmp_path / "a.json")
    assert json.loads((tmp_path / "a.json").read_text()) == {"words": []}


def test_a_lexicon_file(troupe, tmp_path):
    (file := tmp_path / "names").write_text("SQL = sequel\nXq = /t'i:/\n")
    assert troupe.speak("SQL, Xq.", "--lexicon", file) == troupe.speak("Sequel, tea.")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["notes"], 2, "--file notes"),
        (["chapter.md"], 2, "--file chapter.md"),
        (["Hi", "--file", "notes"], 2, "either"),
        ([], 2, "either"),
        (["--file", "none.md"], 1, "none.md: No such file"),
        (["--file", "notes", "--words", "./notes"], 2, "overwritten"),
        (["Hi", "--words", "a.wav"], 2, "both"),
        (["Hi", "--lexicon", "notes"], 1, "notes: line 1"),
        (["--file", "gbk.txt"], 1, "gbk.txt: line 1 is not text in a Unicode encoding"),
    ],
)
def test_a_wrong_use_of_files_changes_none(troupe, tmp_path, arguments, status, cause):
    (tmp_path / "notes").write_text("Mine.")
    (tmp_path / "gbk.txt").write_text("请打开", "gbk")
    done = troupe.run("speak", "-o", "a.wav", *arguments, cwd=tmp_path)
    assert (done.returncode, (tmp_path / "notes").read_text()) == (status, "Mine.")
    assert cause in done.stderr
    assert not (tmp_path / "a.wav").exists()


def test_markdown_sounds_like_its_words(troupe):
    reply = "## Yes\n\n- **Read** [this](https://a.example/b) 🎉"
    assert troupe.speak(reply) == troupe.speak("Yes.", "Read", "this")


def test_a_chapter_starts_after_a_longer_pause(troupe, tmp_path):
    troupe.speak("One.\n\nTwo.\n\n## Three\nFour.", "--words", file := tmp_path / "words.json")
    said = json.loads(file.read_text())["words"]
    pauses = [after["start"] - word["end"] for word, after in pairwise(said)]
    assert [pause > 1.1 for pause in pauses] == [False, True, False]


def test_brackets_are_text(troupe):
    (heard,) = troupe.transcribe("-", stdin=troupe.speak("[[Hello,world]]"))
    assert words(heard["text"]) == ["hello", "world"]


@pytest.mark.parametrize("text", ["  ", "...", "🎉"])
def test_nothing_to_say_gives_a_short_silence(troupe, text):
    samples = sound.of_wav(troupe.speak(text))
    assert 0 < len(samples) < 22050
    assert not samples.any()


def test_speed_and_seed(troupe):
    text = "A quick brown fox jumps over the dog."
    usual = troupe.speak(text)
    assert troupe.speak(text, "--threads", "1") == usual != troupe.speak(text, "--seed", "1")
    assert 1.6 < len(troupe.speak(text, "--speed", "0.5")) / len(usual) < 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_standard_input_however_it_was_saved(troupe, encoding):
    assert troupe.speak("-", stdin="# Café\r\n£2\r\n".encode(encoding)) == troupe.speak(
        "# Café\n£2"
    )


def test_a_file_has_its_length_and_a_pipe_the_same_samples(troupe, tmp_path):
    assert troupe.run("speak", "Hello.", "-o", tmp_path / "a.WAV").returncode == 0
    piped = subprocess.run([troupe.binary, "speak", "Hello."], capture_output=True, check=True)
    with wave.open(str(tmp_path / "a.WAV")) as file:
        assert 2 * file.getnframes() == len(piped.stdout) - 44
        assert file.readframes(file.getnframes()) == piped.stdout[44:]


def test_the_ending_chooses_the_format(troupe, tmp_path):
    assert troupe.run("speak", "Hello.", "-o", tmp_path / "a.ogg").returncode == 0
    assert (tmp_path / "a.ogg").read_bytes() == troupe.speak("Hello.", "-f", "opus")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([""], 2, "empty"),
        (["-"], 1, "not text"),
        (["Hi", "--speed", "9"], 2, "speed"),
        (["Hi", "--speaker", "Ann"], 2, "Ann"),
        (["Hi", "--voice", "amy"], 1, "unknown voice"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_the_file(troupe, tmp_path, arguments, status, cause):
    (file := tmp_path / "a.wav").write_text("earlier")
    done = troupe.run("speak", "-o", file, *arguments, stdin=b"RIFF\0\0")
    assert (done.returncode, file.read_text()) == (status, "earlier")
    assert cause in done.stderr


def test_a_failed_write_is_reported(troupe):
    done = troupe.run("speak", "Hi", "-o", "/dev/full")
    assert done.returncode == 1
    assert "No space left" in done.stderr


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda model, _: model[: len(model) // 2], "cut short"),
        (lambda model, _: model.replace(b"dec.conv_pre", b"dec.conv_xxx"), "no dec.conv_pre"),
        (lambda model, _: model[:-9999] + b"\xff" * 8 + model[-9991:], "not numbers"),
        (lambda model, settings: settings.update(num_speakers=2) or model, "num_speakers is 2"),
        (lambda model, settings: settings["phoneme_id_map"].update(a=[999]) or model, "phonemes"),
        (lambda model, settings: settings["espeak"].update(voice="xx-none") or model, "xx-none"),
    ],
)
def test_a_damaged_voice_is_refused(troupe, voice_file, tmp_path, damage, cause):
    settings = json.loads(Path(f"{voice_file}.json").read_text())
    (tmp_path / "v.onnx").write_bytes(damage(voice_file.read_bytes(), settings))
    (tmp_path / "v.onnx.json").write_text(json.dumps(settings))
    done = troupe.run("speak", "Hi", "--voice", tmp_path / "v.onnx", "-o", tmp_path / "a.wav")
    assert done.returncode == 1
    assert cause in done.stderr


def espeak_version() -> str:
    asked = ["pkg-config", "--modversion", "espeak-ng"]
    return subprocess.run(asked, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    ("command", "changes", "cause"),
    [
        (["speak", "Hi", "--voice"], {"espeak": {"voice": "ar"}}, "Arabic"),
        (["speak", "Hi", "--voice"], {"espeak": {"voice": "cmn"}}, "Mandarin"),
        (["pull"], {"espeak": {"voice": "uk"}}, "Ukrainian"),
        (["pull"], {"espeak": {"voice": "xx-none"}}, "xx-none"),
        (["pull"], {"phoneme_type": "pinyin"}, "pinyin"),
        (["pull"], {"vowel_clusters": [["a", "i", "x"]]}, "vowel cluster"),
    ],
)
def test_a_voice_without_phonemes_is_refused_before_its_download(
    troupe, voice_file, tmp_path, command, changes, cause
):
    settings = json.loads(Path(f"{voice_file}.json").read_text()) | changes
    (snapshot := tmp_path / ("0" * 40)).mkdir()
    content = json.dumps(settings).encode()
    blob = tmp_path / hashlib.sha256(content).hexdigest()
    blob.write_bytes(content)
    (snapshot / f"{VOICE}.onnx.json").symlink_to(blob)
    with Hub(snapshot, tmp_path / "cache") as hub:
        hub.open.set()
        done = troupe.run(*command, VOICE, env=hub.env)
    is_usable = cause in ("Mandarin", "Ukrainian") and espeak_version() >= "1.52"
    assert any(path.endswith(".onnx") for path in hub.asked) == is_usable
    assert (cause in done.stderr) != is_usable
