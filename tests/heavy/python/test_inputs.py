"""Each form of input gives the same transcript, or an error that names what is wrong."""

import asyncio
import gzip
import io
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch

from support import sound
from support.program import MODEL


@pytest.fixture(scope="module")
def path(librivox):
    return librivox[1].path


@pytest.fixture(scope="module")
def expected(runtime, path):
    transcript = runtime.transcribe(path)
    assert "young man" in transcript.text
    return transcript


def after_junk(data):
    file = io.BytesIO(b"junk" + data)
    file.read(4)
    return file


@pytest.mark.parametrize("form", [bytes, bytearray, memoryview, io.BytesIO, after_junk])
def test_the_bytes_of_a_file(runtime, path, expected, form):
    assert runtime.transcribe(form(path.read_bytes())) == expected


def test_file_objects_whose_descriptors_mislead_or_cannot_seek(runtime, path, expected, tmp_path):
    (tmp_path / "packed").write_bytes(gzip.compress(path.read_bytes()))
    with gzip.open(tmp_path / "packed") as file:
        assert asyncio.run(runtime.transcribe_async(file)) == expected
    with subprocess.Popen(["cat", path], stdout=subprocess.PIPE, bufsize=0) as cat:
        assert runtime.transcribe(cat.stdout) == expected


def test_a_large_file_object_may_be_closed_once_the_call_returns(runtime, long_recording):
    assert long_recording.stat().st_size > 16 << 20
    with long_recording.open("rb") as file:
        stream = runtime.transcribe_stream(file)
    with stream, runtime.transcribe_stream(long_recording) as from_path:
        assert next(stream) == next(from_path)
        assert stream.expected_duration == from_path.expected_duration


def test_a_name_that_is_not_utf8(runtime, package, path, expected, tmp_path):
    odd = tmp_path / os.fsdecode(b"caf\xe9.wav")
    odd.write_bytes(path.read_bytes())
    assert runtime.transcribe(str(odd)) == expected
    odd.write_bytes(b"no sound")
    with pytest.raises(package.InvalidInput, match=r"caf\\udce9.wav"):
        runtime.transcribe(odd)


ARRAYS = {
    "int16": lambda pcm: pcm,
    "big-endian": lambda pcm: pcm.astype(">i2"),
    "float32": lambda pcm: pcm / np.float32(32768),
    "float64": lambda pcm: pcm / 32768,
    "a column": lambda pcm: pcm[:, None],
    "a row": lambda pcm: pcm[None, :],
    "channels last": lambda pcm: np.stack([pcm, pcm], axis=1),
    "channels first": lambda pcm: np.stack([pcm, pcm]),
    "strided": lambda pcm: np.repeat(pcm, 3)[::3],
    "a tensor": lambda pcm: torch.from_numpy(pcm / 32768),
}


@pytest.mark.parametrize("form", ARRAYS)
def test_an_array(runtime, path, expected, form):
    pcm, rate = soundfile.read(path, dtype="int16")
    assert runtime.transcribe(ARRAYS[form](pcm), sample_rate=rate) == expected


def test_an_array_is_resampled_and_split_as_its_file_is(runtime, prompt, tmp_path):
    sides = [soundfile.read(prompt(name).path)[0][:16000] for name in ("agent-pass", "agent-user")]
    soundfile.write(tmp_path / "call.wav", np.stack(sides, axis=1), 8000)
    split = runtime.transcribe(np.stack(sides), sample_rate=8000, split_channels=True)
    assert {segment.channel for segment in split.segments} == {1, 2}
    assert split == runtime.transcribe(tmp_path / "call.wav", split_channels=True)


@pytest.mark.parametrize(
    ("array", "rate", "cause"),
    [
        (np.zeros(16000), None, "pass sample_rate"),
        (np.zeros(16000), 16, "in Hz; it is 16"),
        (np.zeros((8, 16000)), 16000, r"shape \(8, 16000\)"),
        (np.zeros((1, 1, 16000)), 16000, "neither mono nor stereo"),
        (np.full(16000, -3000.0), 16000, "reaches 3000.*divide it by 32768"),
        (np.zeros(16000, "int32"), 16000, "int32 does not tell its full scale"),
        (np.zeros(16000, "uint8"), 16000, "uint8"),
        (np.zeros(16000, "complex64"), 16000, "complex64"),
        (np.array([0, np.nan]), 16000, "NaN"),
        (bytes(32000), 16000, "numpy.frombuffer"),
        (b"no sound", None, "^the data: "),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_samples_that_could_be_misread_are_refused(runtime, package, array, rate, cause):
    with pytest.raises(package.InvalidInput, match=cause):
        runtime.transcribe(array, sample_rate=rate)


@pytest.mark.parametrize("spoil", [lambda x: x / 32768, lambda x: x.astype("int16")])
def test_an_array_that_has_lost_its_scale_is_told_of(runtime, path, spoil):
    transcript = runtime.transcribe(spoil(sound.load(path)), sample_rate=sound.RATE)
    assert "scaled twice" in transcript.warnings[0]


def test_a_streams_file_may_be_reused_or_deleted(package, path, expected, long_recording, tmp_path):
    short, long = tmp_path / "short.wav", tmp_path / "long.wav"
    short.write_bytes(path.read_bytes())
    long.hardlink_to(long_recording)
    with package.Runtime(MODEL) as fresh:  # Its model has yet to load.
        streams = fresh.transcribe_stream(short), fresh.transcribe_stream(long)
        short.write_bytes(b"another")
        long.unlink()
        assert tuple(streams[0]) == expected.segments
        assert "leisure" in next(streams[1]).text


def test_damage_is_logged_and_kept_in_the_result(runtime, path, caplog):
    [warning] = runtime.transcribe(path.read_bytes()[:60000]).warnings
    assert caplog.messages == [f"the data: {warning}"]


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"langauge": "en"}, TypeError, "did you mean 'language'"),
        ({"beam_size": 5}, TypeError, "unexpected keyword argument 'beam_size'"),
        ({"hotwords": "Dashwood"}, TypeError, "did you mean 'keywords'"),
        ({"prompt": Path("prompt.txt")}, TypeError, "prompt must be a str"),
        ({"keywords": "Dashwood"}, TypeError, "list of terms"),
        ({"keywords": [1]}, TypeError, "keywords must be a str"),
        ({"seed": -1}, TypeError, "seed must be a whole number"),
        ({"guards": "no"}, TypeError, "guards must be True or False"),
        ({"diarize": "no"}, TypeError, "diarize must be True or False"),
        ({"language": "klingon"}, ValueError, "klingon"),
        ({"temperature": 2}, ValueError, "temperature"),
        ({"speakers": 0}, ValueError, "speakers"),
        ({"speakers": 2, "diarize": False}, ValueError, "diarize=False"),
        ({"speakers": 2, "split_channels": True}, ValueError, "not by both"),
        ({"timeout": float("nan")}, ValueError, "timeout must be"),
        ({"priority": 101}, ValueError, "priority"),
    ],
)
def test_a_wrong_option_is_named(runtime, path, options, error, cause):
    with pytest.raises(error, match=cause):
        runtime.transcribe(path, **options)


def test_other_mistakes_are_named(runtime, package, path, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"missing.wav"):
        runtime.transcribe(tmp_path / "missing.wav")
    with pytest.raises(TypeError, match="not list"):
        runtime.transcribe([0.0] * 16000)
    with path.open() as text_file, pytest.raises(TypeError, match="must be binary"):
        runtime.transcribe(text_file)
    with pytest.raises(package.InvalidInput, match=r"pass pathlib.Path"):
        runtime.align(path, "my script.srt")
    with pytest.raises(package.InvalidInput, match="format must be one of wav"):
        runtime.speak("Yes.", format="ogg")
    with pytest.raises(TypeError, match="text must be a str"):
        runtime.speak(None)
    with pytest.raises(package.ModelUnavailable, match="/tiny"):
        runtime.load(Path("./tiny"))
    with pytest.raises(package.InvalidInput, match=r"precision must be .*int8"):
        package.Runtime(precision="float16")
    with runtime.listen(8000, encoding="ulaw") as stream, pytest.raises(ValueError, match="bytes"):
        stream.push(np.zeros(160))
