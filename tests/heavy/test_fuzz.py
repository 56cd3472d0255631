"""Runs libFuzzer on each parser of our own. FUZZ_SECONDS sets for how long."""

import os
import re
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.building import ROOT, run

SECONDS = int(os.environ.get("FUZZ_SECONDS", "4"))
# As in a release build, Beast's assertions are off: one fails for a valid, empty body in chunks.
COMPILE = ["ccache", "clang++-19", "-std=c++20", "-O1", "-g1", "-I.", "-Iinclude", "-DNDEBUG"]
SANITIZE = ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]


@dataclass(frozen=True)
class Target:
    sources: str
    seeds: list[bytes]
    libraries: str = ""


SYNTAX = "server/http/syntax.cpp format/printable.cpp"
JSON = "format/parse/bounded_json.cpp"
TARGETS = {
    "multipart": Target(
        f"server/http/multipart.cpp {SYNTAX}",
        [
            b'multipart/form-data; boundary="b"\nhi\r\n--b \r\nContent-Type: a/b\r\n'
            b'Content-Disposition: form-data; name="file"; filename="a\\"%22.wav"\r\n\r\n'
            b"RIFF\r\n-\r\n--\r\n--b\r\ncontent-disposition:form-data;name=model\r\n\r\n--b--\r\n"
        ],
    ),
    "syntax": Target(SYNTAX, [b'a/b; c="d\\"e"; f=g; h', b"b=%2&a=%41", b"[::1]:80", b" -0.5e0"]),
    "wire": Target(
        f"server/http/wire.cpp {SYNTAX}",
        [
            b"GET http://a/b%20?c HTTP/1.0\r\nA: b\r\n c\r\nConnection: close\r\n\r\nGET",
            b"POST / HTTP/1.1\r\nContent-Length: 3\r\n\r\nabcd",
            b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
            b'2;a="b"\r\nab\r\n1\r\nc\r\n0\r\nA: b\r\n\r\nd',
        ],
    ),
    "order": Target(
        "server/transcription_order.cpp server/form.cpp server/upload.cpp config/units.cpp"
        f" speech/text/languages.cpp speech/text/utf8.cpp {SYNTAX}",
        [
            b"file\nRIFF\nmodel\ntiny\nlanguage\nen-US\ntemperature\n0.5\nseed\n1",
            b"response_format\nsrt\nstream\n0\ninclude[]\nvtt\ntimestamp_granularities\nword",
            b"prompt\nHi.\nkeywords[]\nA\nlanguages[]\nde\nknown_speaker_references[]\n",
        ],
    ),
    "wyoming": Target(
        f"server/wyoming/framing.cpp server/json_fields.cpp format/json.cpp {JSON} {SYNTAX}",
        [
            b'{"type":"a","data":{"b":1},"data_length":7,"payload_length":3}\n{"b":2}xyz'
            b'{"type":"describe","data":null,"payload_length":null}\n'
        ],
        "-lboost_json",
    ),
    "text": Target(
        "format/json.cpp format/printable.cpp",
        ['a"\\\n\x9bé\u202e\U0001f399'.encode(), b"\xed\xa0\x80\xc0\xaf"],
        "-lboost_json",
    ),
    "units": Target("config/units.cpp", [b"1.5 min", b"512MiB", b"100_000", b"0"]),
    "safetensors": Target(
        "speech/files/safetensors.cpp speech/files/json_file.cpp speech/files/model_file.cpp"
        f" {JSON}",
        [
            b'{"__metadata__":{},"a":{"dtype":"F32","shape":[2,3],"data_offsets":[0,24]},'
            b'"b":{"dtype":"BF16","shape":[4],"data_offsets":[24,32]}}'
        ],
        "-lboost_json",
    ),
    "token_table": Target(
        "speech/text/token_table_file.cpp speech/text/token_decoder.cpp speech/text/utf8.cpp"
        " speech/files/model_file.cpp digest/digest.cpp",
        [
            struct.pack("<8s8I128x8I", b"A8TOK001", 7, 9, 9, *range(5), *range(6), 7, 9)
            + b"\1\1\1\1\1\0\0abcde\xe4\xbd\xa0!"
        ],
        "-lcrypto",
    ),
    "audio_format": Target(
        "audio/file/recognise_format.cpp audio/file/byte_input.cpp",
        [
            b"ID3\4\0\0\0\0\0\2..RIFF\xff\xff\xff\xffWAVEfmt " + bytes(32),
            b"ID3\4\0\x10\0\0\0\0" + bytes(10) + b"ffconcat version 1.0\nfile a.wav\n",
            b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n",
        ],
        "-lavformat -lavutil",
    ),
}


def build(name: str, folder: Path) -> Path:
    def compiled(source: str) -> Path:
        output = folder / f"{source.replace('/', '-')}.o"
        if not output.exists():
            run(*COMPILE, *SANITIZE, "-c", source, "-o", output, cwd=ROOT)
        return output

    target = TARGETS[name]
    sources = [f"tests/fuzz/{name}.cpp", "tests/fuzz/entry.cpp", *target.sources.split()]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
        objects = list(threads.map(compiled, sources))
    run("clang++-19", *SANITIZE, *objects, *target.libraries.split(), "-o", folder / name)
    return folder / name


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def test_every_target_is_run():
    assert {path.stem for path in ROOT.glob("tests/fuzz/*.cpp")} == {"entry", *TARGETS}


@pytest.mark.parametrize("name", TARGETS)
def test_a_parser_keeps_its_promises(name, programs, tmp_path):
    for number, seed in enumerate(TARGETS[name].seeds):
        (tmp_path / f"seed-{number}").write_bytes(seed)
    command = [build(name, programs), f"-max_total_time={SECONDS}", "-timeout=60", tmp_path]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, f"{done.stderr[-6000:]}\nThe input is kept in {tmp_path}"
    print(name, re.search(r"#\d+\s+DONE.*", done.stderr)[0])
