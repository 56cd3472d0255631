"""The models that a soak's server has, and the requests that it is sent."""

import random
import re
from pathlib import Path

from bench.compare import SAMPLE_RATE, BenchError, sound
from bench.compare.manifest import Recording
from bench.compare.settings import Setup
from bench.compare.soak_callers import Call, Order, speech, upload
from fixtures import random_lockstep, random_pocket
from fixtures.speaker_model import speaker_model
from fixtures.wheels import speech_detector

CLIPS = 6
CLIP_SECONDS = 2, 8
LONG_SECONDS = 32  # More than one piece.


def model_flags(setup: Setup) -> list[str]:
    """Pocket TTS and the lock-step model are small, and have random weights."""
    lock_step = random_lockstep.write(setup.scratch / "lock-step", "voxtral")
    pocket = random_pocket.write(setup.scratch / "pocket")
    return [
        *("--allow-model", f"base,{lock_step}", "--speaker-model", str(speaker_model())),
        *("--voice", setup.voice, "--allow-voice", f"{setup.kokoro_voice},{pocket}"),
        *("--vad-model", str(speech_detector())),
    ]


def orders(setup: Setup) -> dict[str, list[Order]]:
    """By kind. Other languages are among them so that `auto` also needs its Whisper."""
    seeded = random.Random(0)
    lengths: dict[Recording, float] = {}
    for each in seeded.sample(setup.recordings, len(setup.recordings)):
        if each.language not in {own.language for own in lengths} or each.language == "en":
            lengths[each] = len(sound.decode(each.path)) / 2 / SAMPLE_RATE
    foreign = [each.path for each in lengths if each.language != "en"][:CLIPS]
    english = [each for each in lengths if each.language == "en"]
    clips = [each for each in english if CLIP_SECONDS[0] <= lengths[each] <= CLIP_SECONDS[1]]
    if len(clips) < CLIPS or not foreign:
        raise BenchError(
            f"it needs {CLIPS} English recordings of {CLIP_SECONDS[0]} to {CLIP_SECONDS[1]} s,"
            " and one in another language"
        )
    clips, few = clips[:CLIPS], clips[: CLIPS // 2]
    long = setup.scratch / "long.wav"
    sound.repeat_until(sound.join(clips, setup.scratch / "joined.wav").path, LONG_SECONDS, long)
    paths = [each.path for each in clips]
    words = {"response_format": "verbose_json", "timestamp_granularities": "word"}
    kokoro = Path(setup.kokoro_voice).stem

    def heard(files: list[Path], **fields: str) -> list[Order]:
        return [upload("transcriptions", file, **fields) for file in files]

    def terms(text: str) -> str:
        return "\n".join(sorted(re.findall(r"\w+", text), key=len)[-3:])

    return {
        "auto": [*heard(paths, **words), *heard([long], stream="true")],
        "auto, other languages": heard(foreign, **words),
        "whisper-base": [
            *heard(paths, model="base", **words),
            *heard([long], model="base", response_format="srt"),
            upload("translations", foreign[0], model="base"),
        ],
        "speakers": heard([long], model="base", response_format="diarized_json"),
        "keywords": [
            upload("transcriptions", each.path, model=model, keywords=terms(each.text), **words)
            for each, model in zip(few, ("auto", "base", "auto"), strict=True)
        ],
        "alignment": [upload("alignments", each.path, script=each.text) for each in few[:2]],
        "lock-step": heard([*paths, long], model="lock-step", **words),
        "Piper": [
            *(speech(each.text, "alloy") for each in clips),
            speech(". ".join(each.text for each in few), "alloy", response_format="mp3"),
        ],
        "Kokoro": [speech(each.text, kokoro) for each in few],
        "Pocket TTS": [speech(each.text, voice) for each in few for voice in ("alba", "mine")],
        "live, auto": [Call.of("auto", paths[:2]), Call.of("auto", paths[2:3])],
        "live, whisper-base": [Call.of("base", paths[3:5])],
        "live, lock-step": [Call.of("lock-step", paths[5:])],
    }
