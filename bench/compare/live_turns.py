"""What starts and ends a live turn. Turns follow the sound alone, so nothing is paced."""

import json
from dataclasses import dataclass

import numpy as np

from bench.compare import SAMPLE_RATE, sound
from bench.compare.live import PAUSE, SECOND
from bench.compare.manifest import NO_SPEECH
from bench.compare.process import run_measured
from bench.compare.report import Row
from bench.compare.settings import Setup
from fixtures import recordings as debian


@dataclass
class Turn:
    start: float
    end: float = 0


def turns(setup: Setup) -> list[Row]:
    noises = [each for each in setup.recordings if each.language == NO_SPEECH]
    talk = [each for each in setup.recordings if each.language != NO_SPEECH]
    songs = [sound.decode(debian.music(name))[: 90 * SECOND] for name in debian.MUSIC]
    found: dict[str, list[int]] = {
        "turns in 90 s of each piece of music": [len(_turns_in(setup, song)) for song in songs],
        "noises that start a turn": [
            bool(_turns_in(setup, PAUSE + sound.decode(each.path) + PAUSE)) for each in noises
        ],
    }
    pairs = zip(debian.librivox(), songs, strict=True)
    over_music = [_over_music(setup, sound.decode(clip.path), song) for clip, song in pairs]
    found["sentences over music that are one turn, which ends within a second"] = [*over_music]
    words = setup.troupe.transcribe(talk, words=True).words if talk else []
    cut = []
    for recording, own in zip(talk, words, strict=True):
        heard = _turns_in(setup, PAUSE + sound.decode(recording.path) + PAUSE)
        middles = [1 + (word.start + word.end) / 2 for word in own[:1] + own[-1:]]
        cut += [not any(turn.start <= at <= turn.end for turn in heard) for at in middles]
    found["first and last words of the files' texts that lie outside every turn"] = [*cut]
    return [{"What": name, "Count": sum(each), "Of": len(each)} for name, each in found.items()]


def _over_music(setup: Setup, speech: bytes, song: bytes) -> bool:
    """The music is 12 dB below the speech, and goes on for 10 seconds before and after it."""
    voice = np.frombuffer(speech, "<i2").astype(float)
    lead = 10 * SAMPLE_RATE
    mixed = np.frombuffer(song, "<i2")[lead : 3 * lead + len(voice)].astype(float)
    mixed *= voice.std() / mixed.std() / 4
    mixed[lead:-lead] += voice
    heard = _turns_in(setup, mixed.clip(-32768, 32767).astype("<i2").tobytes())
    return len(heard) == 1 and abs(heard[0].end - 10 - len(speech) / SECOND) <= 1


def _turns_in(setup: Setup, samples: bytes) -> list[Turn]:
    troupe = setup.troupe
    command = [str(troupe.binary), "transcribe", "--live", "-", "--pcm", str(SAMPLE_RATE)]
    done = run_measured([*command, "-m", troupe.model, "-f", "json", *troupe.flags], samples)
    found: dict[int, Turn] = {}
    for event in map(json.loads, done.stdout.splitlines()):
        turn = found.setdefault(event["turn"], Turn(event["time"]))
        turn.end = max(turn.end, event["time"])
    return list(found.values())
