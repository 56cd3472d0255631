"""`troupe transcribe --diarize`, on real voices."""

import json
import re
import shutil

import numpy as np
import pytest

from fixtures.speaker_model import speaker_model
from support import conversation, sound
from support.program import MODEL

ALTERNATING = ["Speaker 1", "Speaker 2"] * 2


@pytest.fixture(scope="module")
def run(troupe):
    def transcribe(*arguments, status=0, **options):
        flags = "--model", MODEL, "--speaker-model", speaker_model()
        done = troupe.run("transcribe", *flags, *arguments, **options)
        assert done.returncode == status, done.stderr
        return done

    return transcribe


@pytest.fixture(scope="module")
def results(run, dialogue, tmp_path_factory):
    """Every format, by its extension."""
    folder = tmp_path_factory.mktemp("results")
    run(dialogue.path, "--diarize", "--words", "-f", "text,json,srt,vtt,rttm", "-o", folder)
    return {path.suffix: path.read_text() for path in folder.iterdir() if path.is_file()}


def turns_of(rttm: str) -> list[tuple[str, float, float]]:
    fields = [line.split() for line in rttm.splitlines()]
    return [(each[7], float(each[3]), float(each[3]) + float(each[4])) for each in fields]


def speakers_of(rttm: str) -> set[str]:
    return {speaker for speaker, _, _ in turns_of(rttm)}


def without_repeats(labels: list[str]) -> list[str]:
    return [label for n, label in enumerate(labels) if labels[n - 1 : n] != [label]]


def test_every_word_has_its_speaker(results, dialogue):
    result = json.loads(results[".json"])
    assert len(result["words"]) > 40
    for each in result["words"] + result["segments"] + result["turns"]:
        assert each["speaker"] == f"Speaker {dialogue.speaker_at(each['start'], each['end'])}"
    assert not any(each["overlap"] for each in result["words"] + result["segments"])


def test_the_words_are_those_of_a_plain_transcription(results, troupe, dialogue):
    [plain] = troupe.transcribe("--words", dialogue.path)
    result = json.loads(results[".json"])
    assert result["text"] == plain["text"]
    assert [{key: word[key] for key in plain["words"][0]} for word in result["words"]] == plain[
        "words"
    ]
    assert "speaker" not in plain["segments"][0]


def test_text_and_subtitles_name_the_speakers(results):
    assert re.findall(r"^(Speaker \d): \S", results[".txt"], re.MULTILINE) == ALTERNATING
    for extension, label in (".srt", r"(Speaker \d): "), (".vtt", r"<v (Speaker \d)>"):
        labels = re.findall(rf" --> .*\n{label}\S", results[extension])
        assert len(labels) == results[extension].count(" --> ")
        assert without_repeats(labels) == ALTERNATING


def test_rttm_needs_no_transcription_model(results, troupe, dialogue, tmp_path):
    flags = "--model", tmp_path / "missing", "--speaker-model", speaker_model(), "-f", "rttm"
    assert troupe.run("transcribe", *flags, dialogue.path).stdout == results[".rttm"]
    line = r"SPEAKER the_dialogue 1 \d+\.\d{3} \d+\.\d{3} <NA> <NA> Speaker_[12] <NA> <NA>\n"
    assert re.fullmatch(f"({line})+", results[".rttm"])
    spoken = sum(end - start for _, start, end in turns_of(results[".rttm"]))
    assert 0.8 < spoken / sum(end - start for _, start, end in dialogue.turns) < 1.05


def test_company_threads_and_a_pipe_change_nothing(results, run, dialogue, librivox):
    others = [clip.path for clip in librivox[:3]]
    rttm = run(
        "-f", "rttm", "--threads", "1", *others, "-", stdin=dialogue.path.read_bytes()
    ).stdout
    assert "".join(re.findall("SPEAKER stdin .*\n", rttm)) == results[".rttm"].replace(
        "the_dialogue", "stdin"
    )


def test_a_quiet_recording_has_the_same_speakers(run, dialogue, tmp_path):
    quiet = sound.save(tmp_path / "quiet.wav", sound.load(dialogue.path) / 30)
    labels = [speaker for speaker, _, _ in turns_of(run("-f", "rttm", quiet).stdout)]
    assert without_repeats(labels) == ["Speaker_1", "Speaker_2"] * 2


def test_the_count_is_found_or_followed(run, librivox, prompt, tmp_path):
    clips = librivox[0], prompt("agent-incorrect"), prompt("agent-incorrect", "fr"), librivox[3]
    three = conversation.of_clips(tmp_path / "three.wav", [(0, clip.path) for clip in clips])
    for count, found in ("auto", 3), ("1", 1), ("1-2", 2), ("2-9", 3), ("4", 4):
        rttm = run("--speakers", count, "-f", "rttm", three.path).stdout
        assert speakers_of(rttm) == {f"Speaker_{n + 1}" for n in range(found)}, count


def test_overlap_is_marked(run, librivox, prompt, tmp_path):
    man = sound.at_level(sound.load(librivox[0].path), 0.05)
    woman = sound.at_level(sound.load(prompt("agent-alreadyon").path), 0.05)
    silence = np.zeros(len(man) - 2 * sound.RATE)
    both = np.concatenate([silence, woman])
    both[: len(man)] += man
    result = json.loads(run("--diarize", "--words", sound.save(tmp_path / "a.wav", both)).stdout)
    start, end = len(silence) / sound.RATE, len(man) / sound.RATE
    middle = (start + end) / 2
    at_once = {turn["speaker"] for turn in result["turns"] if turn["start"] < middle < turn["end"]}
    assert at_once == {"Speaker 1", "Speaker 2"}
    marked = [word for word in result["words"] if word["overlap"]]
    assert marked
    assert all(start < word["end"] and word["start"] < end for word in marked)


def test_one_speaker_silence_and_short_clips(run, librivox, tmp_path):
    speech = [sound.load(clip.path) for clip in librivox]
    inputs = [
        sound.save(tmp_path / "one.wav", *speech),
        sound.save(tmp_path / "second.wav", speech[0][sound.RATE : 2 * sound.RATE]),
        sound.save(tmp_path / "silence.wav", sound.noise(12)),
        sound.save(tmp_path / "hiss.wav", sound.noise(12, 0.001)),
        sound.save(tmp_path / "instant.wav", speech[0][:100]),
    ]
    results = map(json.loads, run("--diarize", "-f", "json", *inputs).stdout.splitlines())
    assert [
        {each["speaker"] for each in result["segments"] + result.get("turns", [])}
        for result in results
    ] == [{"Speaker 1"}, {"Speaker 1"}, set(), set(), set()]

    too_many = run("--speakers", "5", "-f", "rttm", inputs[1])
    assert "only 1 of the 5 speakers could be found" in too_many.stderr


def test_an_output_folder_follows_the_setting(run, librivox, tmp_path):
    recording = shutil.copy(librivox[4].path, tmp_path / "a.wav")
    text = tmp_path / "out/a.txt"
    run(recording, "-o", text.parent)
    plain = text.read_text()
    assert "redoing 1" in run(recording, "-f", "text,rttm", "-o", text.parent).stderr
    assert text.read_text() == f"Speaker 1: {plain}"
    assert "skipping 1" in run(recording, "--diarize", "-o", text.parent).stderr

    shutil.copy(librivox[1].path, recording)
    run(recording, "-f", "rttm", "-o", text.parent)
    assert re.fullmatch("Speaker 1: .*young man.*\n", text.read_text())


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        *((["--speakers", count], "from 1 to 50") for count in ("0", "51", "3-2", "2-", "two")),
        (["--diarize", "--live"], "--live cannot tell speakers apart"),
        (["-f", "rttm", "--channels", "split"], "not by both"),
    ],
)
def test_wrong_usage(run, dialogue, flags, cause):
    assert cause in run(*flags, dialogue.path, status=2).stderr
