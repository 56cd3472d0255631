"""Who spoke when, beside senko: errors, the count of speakers, and what it adds to the time."""

import json
import random
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench.compare import BenchError, sound
from bench.compare.engines import CORES
from bench.compare.manifest import Recording
from bench.compare.process import run_measured, run_worker
from bench.compare.report import Row
from bench.compare.settings import Setup
from fixtures.speaker_model import speaker_model

COLLAR_SECONDS = 0.5  # Half of it on each side of a reference's boundary is not scored.
MOST_SPEAKERS = 8
MIXES_OF_EACH_COUNT = 5
CLIPS_OF_EACH_SPEAKER = 3


class Turn(NamedTuple):
    start: float
    end: float
    speaker: str


@dataclass(frozen=True)
class Found:
    turns: list[list[Turn]]  # For each recording.
    work_seconds: float
    peak_megabytes: float


def diarization(setup: Setup) -> list[Row]:
    """On the recordings that have an .rttm file beside them."""
    recordings = _with_references(setup)
    references = [read_rttm(each.path.with_suffix(".rttm").read_text()) for each in recordings]
    sides = _find_turns(setup, [each.path for each in recordings])
    rows: list[Row] = []
    for corpus in [*sorted({each.corpus for each in recordings}), "all"]:
        chosen = [n for n, each in enumerate(recordings) if corpus in (each.corpus, "all")]
        row: Row = {"Corpus": corpus, "Recordings": len(chosen)}
        for name, found in sides.items():
            pairs = [(references[n], found.turns[n]) for n in chosen]
            row[f"Errors %, {name}"] = error_percent(pairs)
            row[f"Count right, {name}"] = sum(_count(a) == _count(b) for a, b in pairs)
            if corpus == "all":
                row[f"Seconds, {name}"] = found.work_seconds
                row[f"Peak MB, {name}"] = found.peak_megabytes
        rows.append(row)
    return rows


def speaker_counts(setup: Setup, as_calls: bool = False) -> list[Row]:
    """On mixes of the clips that are named as LibriSpeech's are, SPEAKER-CHAPTER-NUMBER."""
    clips: dict[str, dict[str, Path]] = defaultdict(dict)
    for each in setup.recordings:
        if named := re.fullmatch(r"(\d+)-\d+-\d+", each.path.stem):
            clips[named[1]][each.path.stem] = each.path
    if len(clips) < MOST_SPEAKERS:
        raise BenchError(f"it needs {MOST_SPEAKERS} LibriSpeech speakers, and has {len(clips)}")
    chance = random.Random(0)
    counts = [n for n in range(1, MOST_SPEAKERS + 1) for _ in range(MIXES_OF_EACH_COUNT)]
    mixes = [setup.scratch / f"mix-{number}.wav" for number in range(len(counts))]
    for count, mix in zip(counts, mixes, strict=True):
        parts: list[Path] = []
        for speaker in chance.sample(sorted(clips), count):
            own = sorted(clips[speaker].values())
            parts += chance.sample(own, min(len(own), CLIPS_OF_EACH_SPEAKER))
        chance.shuffle(parts)
        sound.concatenate(parts, sound.GAP_SECONDS, mix)

    sides = _find_turns(setup, [_as_call(mix) for mix in mixes] if as_calls else mixes)
    rows: list[Row] = []
    for wanted in [*sorted(set(counts)), "all"]:
        chosen = [n for n, count in enumerate(counts) if wanted in (count, "all")]
        row: Row = {"Speakers": str(wanted), "Mixes": len(chosen)}
        for name, found in sides.items():
            row[f"Right, {name}"] = sum(_count(found.turns[n]) == counts[n] for n in chosen)
        rows.append(row)
    return rows


def diarization_time(setup: Setup) -> list[Row]:
    """Transcribing with speakers and without, in turn."""
    paths = [each.path for each in _with_references(setup)]
    _run(setup, ["--diarize"], paths[:1])
    rounds = [
        [_run(setup, flags, paths)[1:] for flags in ([], ["--diarize"])]
        for _ in range(setup.rounds)
    ]
    return [
        {
            "Seconds alone": median(alone[0] for alone, _ in rounds),
            "Seconds with speakers": median(both[0] for _, both in rounds),
            "More %": median(100 * (both[0] / alone[0] - 1) for alone, both in rounds),
            "Peak MB alone": max(alone[1] for alone, _ in rounds),
            "Peak MB with speakers": max(both[1] for _, both in rounds),
        }
    ]


def diarization_length(setup: Setup) -> list[Row]:
    """Speakers alone, in a tenth of --hours and in all of them: the recordings, over and over."""
    once, long = setup.scratch / "once.wav", setup.scratch / "long.wav"
    sound.concatenate([each.path for each in _with_references(setup)], sound.GAP_SECONDS, once)
    rows: list[Row] = []
    for hours in setup.long_hours / 10, setup.long_hours:
        sound.repeat_until(once, 3600 * hours, long)
        rttm, seconds, peak = _run(setup, ["--format", "rttm"], [long])
        rows.append(
            {
                "Hours": hours,
                "Seconds": seconds,
                "Speed": 3600 * hours / seconds,
                "Peak MB": peak,
                "Speakers": _count(read_rttm(rttm)),
            }
        )
    return rows


def read_rttm(text: str) -> list[Turn]:
    lines = (line.split() for line in text.splitlines() if line.startswith("SPEAKER"))
    return [Turn(float(f[3]), float(f[3]) + float(f[4]), f[7]) for f in lines]


def error_percent(pairs: list[tuple[list[Turn], list[Turn]]]) -> float:
    """Missed, false and confused speech of all the pairs together, with overlap scored."""
    # Only these workloads' own environment has it.
    from pyannote.core import Annotation, Segment, Timeline
    from pyannote.metrics.diarization import DiarizationErrorRate

    metric = DiarizationErrorRate(collar=COLLAR_SECONDS, skip_overlap=False)
    for pair in pairs:
        annotations = Annotation(), Annotation()
        for annotation, turns in zip(annotations, pair, strict=True):
            for track, (start, end, speaker) in enumerate(turns):
                annotation[Segment(start, end), track] = speaker
        last = max((turn.end for turns in pair for turn in turns), default=0)
        metric(*annotations, uem=Timeline([Segment(0, last)]))
    return 100 * float(abs(metric))


def _with_references(setup: Setup) -> list[Recording]:
    recordings = [each for each in setup.recordings if each.path.with_suffix(".rttm").is_file()]
    if not recordings:
        raise BenchError("no recording has an .rttm file beside it")
    return recordings


def _as_call(path: Path) -> Path:
    call = path.with_stem(f"{path.stem}-call")
    band = "-af", "highpass=300,lowpass=3400", "-ar", "8000", "-c:a", "pcm_mulaw"
    run_measured(["ffmpeg", "-v", "error", "-y", "-i", str(path), *band, str(call)])
    return call


def _count(turns: list[Turn]) -> int:
    return len({turn.speaker for turn in turns})


def _run(setup: Setup, flags: list[str], paths: list[Path]) -> tuple[str, float, float]:
    """Gives the output, the seconds of work and the peak memory. The weights are the peer's."""
    troupe = setup.troupe
    command = ["env", f"TROUPE_SPEAKER_MODEL={speaker_model()}", str(troupe.binary), "transcribe"]
    command += ["--model", troupe.model, "--stats", *troupe.flags, *flags]
    done = run_measured([*command, *map(str, paths)])
    seconds = json.loads(done.stderr.splitlines()[-1])["transcribe_seconds"]
    return done.stdout.decode(), seconds, done.peak_megabytes


def _find_turns(setup: Setup, paths: list[Path]) -> dict[str, Found]:
    # RTTM names a recording by its stem, which two may share.
    links = [setup.scratch / f"recording-{n}{path.suffix}" for n, path in enumerate(paths)]
    for link, path in zip(links, paths, strict=True):
        link.unlink(missing_ok=True)
        link.symlink_to(path)
    rttm, seconds, peak = _run(setup, ["--format", "rttm"], links)
    lines: dict[str, str] = defaultdict(str)
    for line in rttm.splitlines(keepends=True):
        lines[line.split()[1]] += line
    sides = {"Troupe": Found([read_rttm(lines[link.stem]) for link in links], seconds, peak)}
    if setup.with_peer:
        answer, peak = run_worker("senko_peer", {"paths": list(map(str, paths)), "cores": CORES})
        turns = [[Turn(*turn) for turn in each] for each in answer["turns"]]
        sides["senko"] = Found(turns, answer["work_seconds"], peak)
    return sides
