"""How near word times are to known ones, and how well a script is timed."""

import csv
import math
import random
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from bench.compare import BenchError, sound
from bench.compare.engines import Aligned
from bench.compare.manifest import Recording
from bench.compare.report import Row
from bench.compare.settings import Setup
from bench.compare.word_times import Shift, Word, percent_within_tolerance, shifts
from fixtures.assembled import assemble

NEAR_MS = 100
NOISE_LEVELS_DB = [None, -30, -20]
EDITED_SHARE = 10  # One sentence in so many is cut or added.


def word_edges(setup: Setup) -> list[Row]:
    """Of the recordings that have a .words.tsv beside them, and of assembled speech."""
    corpora: dict[str, dict[Recording, list[Word]]] = defaultdict(dict)
    for recording in setup.recordings:
        if (table := recording.path.with_suffix(".words.tsv")).exists():
            corpora[recording.corpus][recording] = _read_words(table)
    for seed, noise_db in enumerate(NOISE_LEVELS_DB * 2):
        path = setup.scratch / f"assembled-{seed}.wav"
        known = [Word(*word) for word in assemble(path, seed, noise_db=noise_db)]
        corpora["assembled"][Recording(path.name, path, "en", "")] = known

    unfitted = replace(setup.troupe, flags=[*setup.troupe.flags, "--no-guards"])
    rows: list[Row] = []
    for corpus, references in corpora.items():
        recordings = list(references)
        ways = {
            "the model's own": unfitted.transcribe(recordings, words=True).words,
            "transcribe": setup.troupe.transcribe(recordings, words=True).words,
            "align": [
                _align(setup, recording.path, [word.text for word in known]).words
                for recording, known in references.items()
            ],
        }
        for way, results in ways.items():
            pairs = zip(references.values(), results, strict=True)
            found = [shift for pair in pairs for shift in shifts(*pair)]
            rows.append({"Corpus": corpus, "Times": way} | _nearness(found))
    return rows


def script_edits(setup: Setup) -> list[Row]:
    """A tenth of the recordings are left out of one file of the rest, to be the added sentences."""
    if len(setup.recordings) < EDITED_SHARE:
        raise BenchError(f"this needs at least {EDITED_SHARE} recordings")
    choices = random.Random(1)
    left_out = choices.sample(setup.recordings, len(setup.recordings) // EDITED_SHARE)
    kept = [recording for recording in setup.recordings if recording not in left_out]
    path = sound.join(kept, setup.scratch / "joined.wav").path
    spoken = _sentences(kept)
    cut = set(choices.sample(range(len(spoken)), len(spoken) // EDITED_SHARE))
    whole = [_Line(text, number) for number, text in enumerate(spoken)]
    shorter = [line for line in whole if line.number not in cut]
    longer, both = list(whole), list(shorter)
    for text in _sentences(left_out):
        for script in longer, both:
            script.insert(choices.randint(0, len(script)), _Line(text, None))

    before = _by_line(whole, _align(setup, path, [line.text for line in whole]))
    rows: list[Row] = []
    for name, script in ("cut", shorter), ("added", longer), ("both", both):
        aligned = _align(setup, path, [line.text for line in script])
        after = _by_line(script, aligned)
        moves = [
            Shift(round(1000 * (new.start - old.start)), round(1000 * (new.end - old.end)))
            for number in before.keys() & after.keys()
            for (old, _), (new, _) in zip(before[number], after[number], strict=True)
        ]
        lacking = [word for number in before.keys() - after.keys() for word, _ in before[number]]
        rows.append(
            {
                "Sentences": name,
                "Other words": len(moves),
                "Within 200 ms of before (%)": percent_within_tolerance(moves),
                "Cut words marked (%)": _percent([aligned.is_unscripted(w) for w in lacking]),
                "Added words marked (%)": _percent([not heard for _, heard in after[None]]),
            }
        )
    return rows


def script_length(setup: Setup) -> list[Row]:
    """One file of the recordings and its script are repeated to --hours."""
    short = sound.join(setup.recordings, setup.scratch / "joined.wav").path
    period = sound.seconds(short)
    repeats = max(2, math.ceil(setup.long_hours * 3600 / period))
    sound.repeat(short, repeats, setup.scratch / "long.wav")
    lines = _sentences(setup.recordings)
    once = _align(setup, short, lines)
    long = _align(setup, setup.scratch / "long.wav", lines * repeats)
    offset = (repeats - 1) * period
    last = [Word(w.text, w.start - offset, w.end - offset) for w in long.words[-len(once.words) :]]
    drifts = shifts(once.words, last)
    return [
        {
            "Minutes": repeats * period / 60,
            "Words": len(long.words),
            "Not heard (%)": _percent([not heard for heard in long.spoken]),
            "Median drift (ms)": round(median(drift.start_ms for drift in drifts)),
            "Last repeat within 200 ms (%)": percent_within_tolerance(drifts),
            "Peak memory above one repeat's (MB)": round(long.peak_megabytes - once.peak_megabytes),
        }
    ]


@dataclass(frozen=True)
class _Line:
    text: str
    number: int | None  # Among the spoken sentences.


def _by_line(script: list[_Line], aligned: Aligned) -> dict[int | None, list[tuple[Word, bool]]]:
    """Each line's words, and whether they were heard."""
    numbers = [line.number for line in script for _ in line.text.split()]
    lines = defaultdict(list)
    for number, word, heard in zip(numbers, aligned.words, aligned.spoken, strict=True):
        lines[number].append((word, heard))
    return lines


def _align(setup: Setup, recording: Path, lines: list[str]) -> Aligned:
    script = setup.scratch / "script.txt"
    script.write_text("\n".join(lines), encoding="utf-8")
    return setup.troupe.align(recording, script)


def _sentences(recordings: list[Recording]) -> list[str]:
    return [text for each in recordings for text in re.split(r"(?<=[.?!])\s+", each.text)]


def _read_words(table: Path) -> list[Word]:
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [Word(row["word"], float(row["start"]), float(row["end"])) for row in rows]


def _nearness(found: list[Shift]) -> Row:
    return {
        "Words": len(found),
        "Starts within 100 ms (%)": _percent([abs(each.start_ms) <= NEAR_MS for each in found]),
        "Ends within 100 ms (%)": _percent([abs(each.end_ms) <= NEAR_MS for each in found]),
        "Median lag (ms)": round(median(each.start_ms for each in found)) if found else None,
    }


def _percent(truths: list[bool]) -> float | None:
    return 100 * sum(truths) / len(truths) if truths else None
