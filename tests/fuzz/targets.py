"""What each fuzz target is built from, and the inputs that it starts with."""

import struct
from dataclasses import dataclass

from fuzz import seeds
from support.building import ROOT


@dataclass(frozen=True)
class Target:
    sources: str
    seeds: list[bytes]
    libraries: str = ""
    runs: int = 20_000
    """The length of the quick run, which should take a few seconds."""


# What these sources get from CMake, for the sake of their libraries.
SOURCE_FLAGS = {
    "audio/power_spectrum.cpp": "-I/usr/include/kissfft -Dkiss_fft_scalar=float",
    "hub/files/onnx_file.cpp": "-DONNX_NAMESPACE=onnx -DONNX_ML=1",
    "text/chinese_script.cpp": '-I/usr/include/opencc -DTROUPE_OPENCC_DATA="/usr/share/opencc"',
}

SYNTAX = "server/http/syntax.cpp base/printable.cpp"
ORDER = (
    "server/transcription_order.cpp server/form.cpp server/upload.cpp config/units.cpp"
    f" server/allowance.cpp text/languages.cpp text/utf8.cpp {SYNTAX}"
    " server/speaker_sample.cpp speech/speakers/speaker_count.cpp"
    " speech/asr/keywords/list.cpp text/normal_forms.cpp text/word_breaks.cpp"
)
JSON = "base/parse/bounded_json.cpp"
SAFETENSORS = f"hub/files/safetensors.cpp hub/files/json_file.cpp hub/files/model_file.cpp {JSON}"
TOKEN_TABLE = "text/token_table_file.cpp text/utf8.cpp base/digest/digest.cpp"
ALOUD = " ".join(sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("text/aloud/**/*.cpp")))
TARGETS = {
    "multipart": Target(
        f"server/http/multipart.cpp {SYNTAX}",
        [
            b'multipart/form-data; boundary="b"\nhi\r\n--b \r\nContent-Type: a/b\r\n'
            b'Content-Disposition: form-data; name="file"; filename="a\\"%22.wav"\r\n\r\n'
            b"RIFF\r\n-\r\n--\r\n--b\r\ncontent-disposition:form-data;name=model\r\n\r\n--b--\r\n"
        ],
        "-lcurl",
        runs=10_000,
    ),
    "syntax": Target(
        SYNTAX, [b'a/b; c="d\\"e"; f=g; h', b"b=%2&a=%41", b"[::1]:80", b" -0.5e0"], "-lcurl"
    ),
    "wire": Target(
        f"server/http/wire.cpp {SYNTAX}",
        [
            b"GET http://a/b%20?c HTTP/1.0\r\nA: b\r\n c\r\nConnection: close\r\n\r\nGET",
            b"POST / HTTP/1.1\r\nContent-Length: 3\r\n\r\nabcd",
            b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
            b'2;a="b"\r\nab\r\n1\r\nc\r\n0\r\nA: b\r\n\r\nd',
        ],
        "-lcurl",
    ),
    "order": Target(
        ORDER,
        [
            b"file\nRIFF\nmodel\ntiny\nlanguage\nen-US\ntemperature\n0.5\nseed\n1",
            b"response_format\nsrt\nstream\n0\ninclude[]\nvtt\ntimestamp_granularities\nword",
            b"prompt\nHi.\nkeywords[]\nA\nlanguages[]\nde\nspeakers\n2-3",
            b"known_speaker_names[]\nA\nknown_speaker_references[]\ndata:audio/wav;base64,UklGRg==",
        ],
        "-lcrypto -lcurl -lutf8proc",
    ),
    "wyoming": Target(
        f"server/wyoming/framing.cpp server/json_fields.cpp base/json.cpp {JSON} {SYNTAX}",
        [
            b'{"type":"a","data":{"b":1},"data_length":7,"payload_length":3}\n{"b":2}xyz'
            b'{"type":"describe","data":null,"payload_length":null}\n'
        ],
        "-lboost_json -lcurl",
    ),
    "text": Target(
        "base/json.cpp base/printable.cpp",
        ['a"\\\n\x9bé\u202e\U0001f399'.encode(), b"\xed\xa0\x80\xc0\xaf"],
        "-lboost_json",
    ),
    "units": Target("config/units.cpp", [b"1.5 min", b"512MiB", b"100_000", b"0"]),
    "safetensors": Target(
        SAFETENSORS,
        [
            b'{"__metadata__":{},"a":{"dtype":"F32","shape":[2,3],"data_offsets":[0,24]},'
            b'"b":{"dtype":"BF16","shape":[4],"data_offsets":[24,32]}}'
        ],
        "-lboost_json",
    ),
    "token_table": Target(
        f"text/token_decoder.cpp hub/files/model_file.cpp {TOKEN_TABLE}",
        [
            struct.pack("<8s8I128x8I", b"A8TOK001", 7, 9, 9, *range(5), *range(6), 7, 9)
            + b"\1\1\1\1\1\0\0abcde\xe4\xbd\xa0!"
        ],
        "-lcrypto",
    ),
    "audio_format": Target(
        "audio/file/recognise_format.cpp audio/file/byte_input.cpp"
        " audio/file/byte_source.cpp audio/file/signatures.cpp",
        [
            b"ID3\4\0\0\0\0\0\2..RIFF\xff\xff\xff\xffWAVEfmt " + bytes(32),
            b"ID3\4\0\x10\0\0\0\0" + bytes(10) + b"ffconcat version 1.0\nfile a.wav\n",
            b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n",
        ],
        "-lavformat -lavutil",
    ),
    "sound": Target(
        "audio/file/truncation.cpp audio/live/pcm_decoder.cpp audio/live/live_resampler.cpp",
        seeds.sound(),
    ),
    "cluster": Target(
        "actors/cluster/handshake.cpp actors/cluster/sockets.cpp speech/asr/piece_codec.cpp"
        " base/digest/digest.cpp",
        seeds.cluster(),
        "-lcaf_openssl -lcaf_core -lssl -lcrypto",
    ),
    "replies": Target(
        "hub/hub_answer.cpp hub/content_hash.cpp hub/repository_cache.cpp"
        " hub/files/model_file.cpp base/digest/digest.cpp base/printable.cpp"
        f" loadgen/reply.cpp loadgen/texts.cpp {JSON}",
        seeds.replies(),
        "-lboost_json -lcrypto -lutf8proc",
    ),
    "yaml": Target(
        "config/config_file.cpp config/schema.cpp config/units.cpp config/validate.cpp"
        " loadgen/scenario_file.cpp loadgen/scenario.cpp loadgen/input_files.cpp"
        " loadgen/objectives.cpp loadgen/texts.cpp config/yaml_document.cpp"
        " base/printable.cpp",
        seeds.yaml(),
        "-lyaml-cpp -lcurl -lutf8proc",
        runs=3000,
    ),
    "json_requests": Target(
        "server/speech_order.cpp server/realtime/session.cpp server/json_fields.cpp base/json.cpp"
        " speech/asr/options.cpp audio/live/turn_detector.cpp audio/live/voice_detector.cpp"
        " audio/power_spectrum.cpp audio/cutter.cpp audio/loudness.cpp audio/whitened_energy.cpp"
        f" text/chinese_script.cpp {JSON} {ORDER}",
        seeds.json_requests(),
        "-lboost_json -lcrypto -lcurl -lkissfft-float -lopencc -lutf8proc",
        runs=10_000,
    ),
    "transcript": Target(
        "server/transcript_json.cpp server/json_fields.cpp base/json.cpp text/languages.cpp"
        " text/utf8.cpp text/word_breaks.cpp text/lines/breaks.cpp text/lines/width.cpp"
        " speech/asr/transcript/cues.cpp speech/asr/transcript/cue_layout.cpp"
        " speech/asr/transcript/cue_times.cpp speech/asr/transcript/timed_words.cpp"
        f" {JSON} {SYNTAX}",
        seeds.transcripts(),
        "-lboost_json -lcurl -licuuc -lutf8proc",
        runs=3000,
    ),
    "model_files": Target(
        "speech/families/whisper/model_config.cpp speech/families/whisper/default_task.cpp"
        " speech/families/lockstep/config.cpp speech/families/lockstep/stream_profile.cpp"
        " speech/families/parakeet/config.cpp"
        " speech/families/piper/voice_config.cpp speech/families/piper/phoneme_ids.cpp"
        " speech/families/piper/voice_weights.cpp hub/files/onnx_file.cpp"
        " text/normal_forms.cpp text/tokenizer.cpp text/vocabulary.cpp"
        " text/tekken.cpp text/word_splitter.cpp text/pattern.cpp text/languages.cpp"
        " text/token_table.cpp text/token_table_maker.cpp base/printable.cpp"
        f" hub/files/weight_checks.cpp hub/files/json_settings.cpp {SAFETENSORS} {TOKEN_TABLE}",
        seeds.model_files(),
        "-lboost_json -lcrypto -lpcre2-8 -lutf8proc -lonnx_proto -lprotobuf",
        runs=10_000,
    ),
    "torch_checkpoint": Target(
        "hub/files/torch_checkpoint.cpp hub/files/pickled_state_dict.cpp hub/files/model_file.cpp"
        " hub/files/weight_checks.cpp base/printable.cpp",
        seeds.torch_checkpoint(),
        "-lzip",
        runs=10_000,
    ),
    "spoken_text": Target(
        f"{ALOUD} text/sentences.cpp text/normal_forms.cpp text/pattern.cpp text/text_file.cpp"
        " text/utf8.cpp text/word_breaks.cpp speech/families/piper/phoneme_ids.cpp"
        " base/printable.cpp",
        [
            b"# A\n\n9. **q** [b][c] ![d](e 'f')\n   - [x] `g` &#xe9; &amp;\n\n[c]: http://a.example/b",
            b"| a | b |\n|---|---|\n| 1 |\n\n```\nq\n```\n> ~~h~~ https://www.a.example/b?c.",
            "$1,200.50, £5-£10, €2.5 million, ¥3bn at 9:05:01 p.m., 10-20 in 1984".encode(),
            "Henry VIII, Ⅳ, 1½ cups, -3 km/h, x², No. 7, (415) 555-0123, v1.2.3, 0x1F".encode(),
            b"---\na: b\n---\n<p>c[^1] &eacute;</p><!-- d -->\x1b[1m\n\n[^1]: e",
            b"# version 1\nq = /k/\r\na\tb",
            b"2026-12-25, 3/4/21, the 3rd of May, 1999, Jan. 2nd 2001, 1914-1918",
            "Dr. Q. quit… “qé?” [[q]]\x01 qqq,qqq 👍🏽 語。qqqqqqqqqqqqqqqq".encode(),
        ],
        "-lmd4c -licui18n -licuuc -lpcre2-8 -lutf8proc",
        runs=1500,
    ),
}
