"""Conversations put together from clips of single speakers, so that who speaks when is known."""

from dataclasses import dataclass
from pathlib import Path

from fixtures import recordings
from support import sound

GAP_SECONDS = 0.5


@dataclass(frozen=True)
class Conversation:
    path: Path
    turns: list[tuple[int, float, float]]  # The speaker's number, and when the clip plays.

    def speaker_at(self, start: float, end: float) -> int:
        """Whose clip is nearest to the middle of that stretch."""
        middle = (start + end) / 2
        return min(self.turns, key=lambda turn: max(turn[1] - middle, middle - turn[2]))[0]


def of_clips(path: Path, clips: list[tuple[int, Path]]) -> Conversation:
    parts, turns, start = [], [], 0.0
    for speaker, clip in clips:
        samples = sound.at_level(sound.load(clip), 0.05)
        turns.append((speaker, start, start + len(samples) / sound.RATE))
        start = turns[-1][2] + GAP_SECONDS
        parts += [samples, sound.noise(GAP_SECONDS, 0.0003)]
    return Conversation(sound.save(path, *parts), turns)


def dialogue(path: Path) -> Conversation:
    """A man and a woman, twice each in turn, in about 20 seconds."""
    man = recordings.librivox()
    woman = [recordings.prompt(name) for name in ("agent-incorrect", "agent-alreadyon")]
    clips = [(1, man[1]), (2, woman[0]), (1, man[3]), (2, woman[1])]
    return of_clips(path, [(speaker, clip.path) for speaker, clip in clips])
