"""The first inputs of the targets that have several parsers. Nearly all are valid ones."""

import io
import json
import struct
import zipfile

from support.building import ROOT


def named(parser: str, *files: bytes | str | dict) -> bytes:
    """A dict is written as JSON, and a zero byte lies between two files."""
    texts = [json.dumps(file) if isinstance(file, dict) else file for file in files]
    parts = [text.encode() if isinstance(text, str) else text for text in texts]
    return f"{parser}\n".encode() + b"\0".join(parts)


def sound() -> list[bytes]:
    samples = struct.pack("<24f", *[0.5, -1, 2] * 8)
    return [
        *[named("pcm", bytes([kind, 1 + kind % 5, 1 + kind % 2]) + samples) for kind in range(6)],
        named("file", b"RIFF\x28\0\0\0WAVEfmt \0\0\0\0data\4\0\0\0abcd"),
        named("file", b"FORM\0\0\0\x28AIFFSSND\0\0\0\x0c" + bytes(12)),
        named("file", b"OggS" + bytes(22) + b"\2\1\2abc"),
        named("file", b"\x18\x53\x80\x67\x40\x09\x1f\x43\xb6\x75\xff\xa3\x82ab"),
    ]


def cluster() -> list[bytes]:
    # As `to_bytes` writes them. A count has eight bytes, and zeros are any value at its plainest.
    one, text = struct.pack("<Q", 1), struct.pack("<Q2s", 2, b"en")
    samples = struct.pack("<Q2f", 2, 0.5, -0.5)
    options = text + b"\0" + text + bytes(13) + one + text + b"\0"
    word = text + bytes(20) + one + bytes(4) + text + bytes(4)
    return [
        named("hello", b"\2\0\0\0" + text),
        named("welcome", text + b"\1"),
        named("to node", bytes(21) + text * 2 + bytes(4) + text * 2 + one + text * 2 + bytes(26)),
        named("to node", b"\1" + bytes(12)),
        named("to node", b"\3" + one + text * 3),
        named("to server", b"\0" + one + one + text + b"\1\1" + bytes(4) + text * 2 + bytes(168)),
        named("to server", b"\1" + one + b"\1" + text + bytes(12)),
        named("to server", b"\2" + one + text * 2 + bytes(16)),
        named("input", b"\0" + one + samples + b"\0" + options + b"\1"),
        named("input", b"\1" + one * 2 + samples * 2 + b"\0" + options + text),
        named("output", b"\0" + one + bytes(17) + text + one + word + bytes(17)),
        named("output", b"\1\0" + samples + text),
        named("greeting", "troupe tcp\nmore"),
        named("greeting", "troupe tls\n"),
        named("address", "[::1]:7000"),
    ]


def replies() -> list[bytes]:
    described = f'x-repo-commit:{"c" * 40}\nx-linked-etag:W/"{"0f" * 32}"\nx-linked-size:12'
    events = (
        'data: {"type":"transcript.text.delta","delta":"Hi"}\r\n\r\n: a comment\n'
        'data: {"type":"transcript.text.done",\ndata: "text":"Hi."}\n\n'
    )
    stream = "HTTP/1.1 200 OK\nContent-Type: text/event-stream\n\n"
    return [
        named("hub", f"302\nlocation:/a\n{described}"),
        named("hub", f'200\nx-repo-commit:{"c" * 40}\netag:"{"e" * 40}"\ncontent-length:9'),
        named("hub", "206\ncontent-range:bytes 5-9/10"),
        named("hub", '429\nratelimit:"a";r=0;t=55, "b";r=1;t=9\nx-error-message:Slow \x1b[2Jé'),
        named("repository", "openai/whisper-tiny.en"),
        named("text", 'HTTP/2 200\nServer-Timing: a;dur=1.5, b;x=y;dur=2\n\n{"text":"Hi."}'),
        named("text", stream + events),
        named("text", stream + 'data: {"error":{"message":"No."}}\n\n'),
        named("text", 'HTTP/1.1 100\nHTTP/1.1 429\nRetry-After: 2\n\n{"error":{"message":"No."}}'),
        named("sound", "HTTP/1.1 200 OK\n\nsamples"),
    ]


def yaml() -> list[bytes]:
    lines = (ROOT / "config/troupe.yaml").read_text().splitlines()
    section, every_key = "", []
    for line in filter(None, [line.partition("#")[0].rstrip() for line in lines]):
        if line.startswith(" "):
            every_key.append(f"{section}\n{line}\n")
        elif line.endswith(":"):
            section = line
        else:
            every_key.append(line)
    return [
        *[named("config", key) for key in every_key],
        named("config", "server:\n  api_keys: &a [x, 'y']\n  models: *a\n  aliases: {b: c}\n---\n"),
        named("scenario", (ROOT / "examples/load/scripted.yaml").read_text()),
        named(
            "scenario",
            "seed: 1\ntimeout: 1min\nmix:\n"
            "- {files: &f [a.wav], cancels: 5%, deadline: 2s, objectives: {p95: 1s}}\n"
            "- {files: *f, manifest: list.tsv, prefix: a, live: true, hang_ups: 1%}\n"
            "- {texts: [Hi.], listen: yes, model: m, priority: -1}\n"
            "phases:\n- {clients: 2, requests: 9, warm_up: true}\n"
            "- {rate: 1, ramp_to: 6, burst: 2, burst_every: 1s, duration: 3s}\n",
        ),
        named("manifest", "\ufeffFile\tlanguage\ttext\tmore\n\na.wav\tZH\t你好, Café!\t\t\n"),
    ]


def transcripts() -> list[bytes]:
    segment = {"start": 0, "end": 2, "text": " Oh, no.", "language": "english", "speaker": "A"}
    words = [{"word": "Oh,", "start": 0, "end": 1}, {"word": "no.", "start": 1.5, "end": 2}]
    turns = [{"speaker": "A", "start": 0, "end": 2}]
    return [
        named("json", {"duration": 3, "segments": [segment], "words": words, "turns": turns}),
        named("text", "« Dr. No » - is so-so. 第3回の復興計画は、2011年8月。สมองของฉัน e\u0301"),
    ]


def json_requests() -> list[bytes]:
    order = {"model": "tts-1", "voice": {"id": "a"}, "input": "Hi.", "speed": 1.5, "seed": "7"}
    sound = {"response_format": "wav", "sample_rate": 8000, "stream_format": "sse"}
    noise = {"speaker": 1, "noise_scale": 0.5, "duration_noise_scale": 2}
    turns = {"threshold": 0.4, "prefix_padding_ms": 100, "silence_duration_ms": 200}
    heard = {"model": "tiny", "language": "en-US", "prompt": "Hi.", "keywords": ["A"]}
    current = {
        "format": {"type": "audio/pcm", "rate": 16000},
        "transcription": heard,
        "turn_detection": {"type": "semantic_vad", "eagerness": "low"},
    }
    beta = {
        "input_audio_format": "g711_ulaw",
        "input_audio_transcription": {"languages": ["de", "fr"]},
        "turn_detection": {"type": "server_vad", **turns},
    }
    return [
        named("speech", order | sound | noise),
        named("session", {"audio": {"input": current}}),
        named("session", json.dumps(beta) + '\n{"turn_detection": null}'),
        named("base64", "UklGRg+/AA=="),
    ]


def _field(number: int, value: int | bytes) -> bytes:
    """One field of a protocol buffer, whose number, value or length must be below 128."""
    if isinstance(value, int):
        return bytes([number << 3, value])
    return bytes([number << 3 | 2, len(value)]) + value


def _onnx() -> list[bytes]:
    def graph(kind: bytes, *inputs: bytes, values_field: int = 9) -> bytes:
        strides = _field(5, _field(1, b"strides") + _field(8, 2))
        node = b"".join(_field(1, name) for name in inputs) + _field(2, b"out") + _field(4, kind)
        values = _field(values_field, struct.pack("<2f", 1, -0.5))
        tensor = _field(1, 1) + _field(1, 2) + _field(2, 1) + _field(8, b"w") + values
        return _field(7, _field(1, node + strides) + _field(5, tensor))

    convolution = graph(b"Conv", b"x", b"w", b"a.bias", values_field=4)
    minus_one = b"\xff" * 9 + b"\1"
    return [
        convolution + graph(b"Identity", b"w"),
        graph(b"Gather", b"w"),
        graph(b"Exp", b"w"),
        _field(
            7, _field(5, _field(1, minus_one) + _field(2, 1))
        ),  # A negative size, to be refused.
    ]


def _whisper(tokens: dict) -> list[bytes]:
    sizes = {"d_model": 8, "num_mel_bins": 80, "vocab_size": 12}
    sizes |= {"max_source_positions": 50, "max_target_positions": 12}
    for stack in "encoder", "decoder":
        sizes |= {f"{stack}_layers": 2, f"{stack}_attention_heads": 2, f"{stack}_ffn_dim": 8}
    generation = {
        "is_multilingual": True,
        "eos_token_id": [3],
        "lang_to_id": {"<|en|>": 5},
        "task_to_id": {"transcribe": 7},
        "forced_decoder_ids": [[1, 5], [2, 6], [3, None]],
        "suppress_tokens": [1],
        "begin_suppress_tokens": [3],
        "alignment_heads": [[1, 0]],
    }
    return [
        named("whisper", sizes, tokens),
        named("whisper", sizes, tokens, generation),
        named("whisper", sizes, tokens, generation | {"language": "English", "task": "translate"}),
    ]


def _parakeet() -> bytes:
    encoder = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1}
    encoder |= {"num_attention_heads": 2, "conv_kernel_size": 9, "num_mel_bins": 16}
    encoder |= {"subsampling_factor": 8, "subsampling_conv_channels": 16}
    encoder |= {"subsampling_conv_kernel_size": 3}
    config = {"encoder_config": encoder, "vocab_size": 3, "blank_token_id": 2, "durations": [0, 1]}
    config |= {"num_decoder_layers": 1, "decoder_hidden_size": 8, "max_symbols_per_step": 10}
    processor = {"feature_extractor": {"n_fft": 512, "hop_length": 160, "win_length": 400}}
    tokens = {"model": {"vocab": {"<unk>": 0, "▁a": 1}}, "decoder": {"type": "Metaspace"}}
    return named("parakeet", config, processor, tokens)


def model_files() -> list[bytes]:
    vocabulary = {"a": 0, "Ġ": 1, "Ġa": 2}
    specials = "endoftext startoftranscript en translate transcribe startofprev - notimestamps"
    added = [{"id": 3 + n, "content": f"<|{name}|>"} for n, name in enumerate(specials.split())]
    added.append({"id": 11, "content": "[laughs]", "special": False})
    added_files = {"<|en|>": 3, "[laughs]": 4}, {"added_tokens_decoder": {"4": {"special": False}}}
    tokens = {"model": {"vocab": vocabulary, "merges": [["Ġ", "a"]]}, "added_tokens": added}
    tekken = {
        "config": {"default_vocab_size": 7, "default_num_special_tokens": 5},
        "vocab": [{"rank": 0, "token_bytes": "YQ=="}, {"rank": 1, "token_bytes": "IGE="}],
        "special_tokens": [{"rank": 2, "token_str": "</s>"}],
    }
    stack = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1}
    stack |= {"num_attention_heads": 2, "num_key_value_heads": 1, "sliding_window": 8}
    stacks = {
        "audio_config": stack | {"num_mel_bins": 128, "head_dim": 16},
        "text_config": stack | {"vocab_size": 40, "rope_theta": 1e4},
    }
    voice = {
        "audio": {"sample_rate": 16000, "quality": "low"},
        "espeak": {"voice": "en"},
        "language": {"code": "en_US"},
        "inference": {"noise_scale": 0.6, "length_scale": 1, "noise_w": 0.8},
        "phoneme_id_map": {name: [number] for number, name in enumerate("_^$ aeiouəʊbdklmnpst")},
        "phoneme_map": {"c": ["k"]},
        "num_speakers": 2,
        "speaker_id_map": {"p1": 1},
    }
    return [
        *_whisper(tokens),
        named("lockstep", {"model_type": "voxtral_realtime", **stacks}),
        named("lockstep", {"model_type": "audio8_asr_infinite", "projection_size": 128, **stacks}),
        _parakeet(),
        named("shards", {"weight_map": {"a": "one.safetensors", "b": "two.safetensors"}}),
        named("tokenizer", "a a's é\n" + json.dumps(tokens | {"decoder": {"type": "ByteLevel"}})),
        named("vocabulary", "a a\n" + json.dumps(vocabulary), "#version\nĠ a\n", *added_files),
        named("table", tekken, {"text_config": {"vocab_size": 9}}),
        named("table", tokens),
        named("voice", voice),
        *[named("onnx", model) for model in _onnx()],
    ]


def torch_checkpoint() -> list[bytes]:
    rebuild = b"ctorch._utils\n_rebuild_tensor_v2\n"
    storage = b"(X\7\0\0\0storagectorch\nFloatStorage\nX\1\0\0\0000X\3\0\0\0cpuM\x10\0tr\3\0\0\0Q"
    matrix = b"X\1\0\0\0w%sq\2(%sK\0K\2K\3\x86K\3K\1\x86\x89h\1)RtR" % (rebuild, storage)
    vector = b"X\1\0\0\0bh\2(j\3\0\0\0QJ\6\0\0\0K\4\x85K\1\x85\x88tR"
    count = b"X\1\0\0\0nh\2(h\1ctorch\nLongStorage\nh\1\x87QK\0))tR"
    pickle = b"\x80\2ccollections\nOrderedDict\nq\1)R(%s%su%ss}b." % (matrix, vector, count)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("model/data.pkl"), pickle)
        archive.writestr(zipfile.ZipInfo("model/data/0"), b"?" * 64, zipfile.ZIP_DEFLATED)
    return [named("pickle", pickle), named("zip", file.getvalue())]
