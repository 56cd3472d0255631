"""`transcribe --live`, `--channels split` and `token-table`."""

import hashlib
import json
import signal
import struct
import subprocess
import wave

import numpy as np
import pytest

from support import sound
from support.live import raw
from support.program import MODEL, environment


@pytest.mark.parametrize("headerless", [False, True])
def test_captions_come_while_the_pipe_is_open_and_an_interrupt_flushes(
    troupe, librivox, headerless
):
    speech = raw(librivox[4].path, 8000)
    # As arecord writes it to a pipe.
    header = struct.pack(
        "<4sI8sIHHIIHH4sI",
        b"RIFF",
        2**31 + 36,
        b"WAVEfmt ",
        16,
        1,
        1,
        8000,
        16000,
        2,
        16,
        b"data",
        2**31,
    )
    command = [troupe.binary, "transcribe", "--live", "-", "--model", MODEL, "--language", "en"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        command + ["--pcm", "8000"] * headerless, bufsize=0, env=environment(), **pipes
    ) as process:
        process.stdin.write(header * (not headerless) + speech + bytes(16000) + speech[:40000])
        assert b"have been made" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert b"might even" in process.stdout.read()
        assert process.wait() == 0


def test_events_as_json(troupe, librivox):
    events = troupe.transcribe("--live", librivox[4].path)
    assert [event["event"] for event in events if event["event"] != "text"] == [
        "started",
        "stopped",
        "done",
    ]
    assert "have been made" in "".join(event.get("text", "") for event in events)


def test_a_pipe_with_no_sound_is_an_error(troupe):
    done = troupe.run("transcribe", "--live", "-", "--model", MODEL, stdin=b"%PDF-1.4")
    assert (done.returncode, done.stderr) == (1, "troupe: -: is a PDF document, not audio\n")


def test_each_channel_has_its_own_labelled_text(troupe, librivox, cards, tmp_path):
    speech, card = sound.load(librivox[4].path), sound.load(cards[0].path)
    left, right = np.zeros((2, 10 * sound.RATE))
    left[: len(speech)] = speech
    right[sound.RATE : sound.RATE + len(card)] = card
    left[8 * sound.RATE : 8 * sound.RATE + len(card)] = card
    with wave.open(str(call := tmp_path / "call.wav"), "wb") as file:
        file.setparams((2, 2, sound.RATE, 0, "NONE", ""))
        file.writeframes((np.stack([left, right], 1) * 32767).astype("<i2").tobytes())

    def split(*flags, **options):
        return troupe.run("transcribe", "--channels", "split", "--model", MODEL, *flags, **options)

    first, second, third = split(call).stdout.lower().splitlines()
    assert first.startswith("channel 1: he might even have been made")
    assert [(line[:11], "clubs" in line) for line in (second, third)] == [
        ("channel 2: ", True),
        ("channel 1: ", True),
    ]
    assert [
        each["channel"] for each in json.loads(split(call, "-f", "json").stdout)["segments"]
    ] == [1, 2, 1]
    assert "\nChannel 2: " in split(call, "-f", "srt").stdout
    assert split(call, call).stdout.count("\n") == 2
    assert "only if it is a file" in split("-", stdin=call.read_bytes()).stderr


def test_a_token_table_is_written(troupe, lockstep_model, tmp_path):
    done = troupe.run("token-table", lockstep_model, "-o", tmp_path / "table")
    content = (tmp_path / "table").read_bytes()
    magic, count, model_count, byte_count = struct.unpack_from("<8s3I", content)
    assert (magic, len(content)) == (b"A8TOK001", 172 + 5 * count + byte_count)
    assert (
        model_count
        == json.loads((lockstep_model / "config.json").read_text())["text_config"]["vocab_size"]
    )
    assert done.stdout == f"{count} tokens, SHA-256 {hashlib.sha256(content).hexdigest()}\n"
