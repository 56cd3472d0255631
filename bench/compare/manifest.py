"""Reads a list of recordings with their texts."""

import re
from dataclasses import dataclass
from pathlib import Path

from bench.compare import BenchError

COLUMNS = ("file", "language", "text")
NO_SPEECH = "zxx"  # The language code for sound in which nothing is said.


@dataclass(frozen=True)
class Recording:
    name: str
    path: Path
    language: str
    text: str
    corpus: str = ""  # The manifest's folder, and the folder under it that holds the file.


def read_manifest(manifest: Path) -> list[Recording]:
    """Paths are relative to the manifest."""
    rows = read_table(manifest, COLUMNS)
    return [_recording(place, fields, manifest.parent) for place, fields in rows]


def read_table(manifest: Path, columns: tuple[str, ...]) -> list[tuple[str, list[str]]]:
    """Reads UTF-8 rows split on tabs, with no quoting. Gives each one's place and columns."""
    rows = [
        (f"{manifest}:{number}", [field.strip() for field in line.split("\t")])
        for number, line in enumerate(_read_lines(manifest), 1)
        if line.strip()
    ]
    if len(rows) < 2:
        raise BenchError(f"{manifest}: expected a header and at least one recording")
    place, header = rows[0][0], [name.lower() for name in rows[0][1]]
    for column in columns:
        if header.count(column) != 1:
            raise BenchError(
                f"{place}: the header must name the column '{column}' once, with tabs between"
                f" columns and no quotes; found {header}"
            )
    for place, fields in rows[1:]:
        if len(fields) < len(header) or any(fields[len(header) :]):
            raise BenchError(f"{place}: {len(fields)} tab-separated fields, expected {len(header)}")
    return [(place, [fields[header.index(name)] for name in columns]) for place, fields in rows[1:]]


def select(
    recordings: list[Recording], prefixes: list[str], languages: list[str]
) -> list[Recording]:
    """Keeps those with one of the prefixes and one of the languages; an empty list allows any."""
    for prefix in prefixes:
        if not any(recording.name.startswith(prefix) for recording in recordings):
            raise BenchError(f"no file in the manifest starts with '{prefix}'")
    chosen = [r for r in recordings if not prefixes or r.name.startswith(tuple(prefixes))]
    present = sorted({recording.language for recording in chosen})
    for language in languages:
        if language not in present:
            raise BenchError(f"no chosen recording is in '{language}', only {', '.join(present)}")
    return [r for r in chosen if not languages or r.language in languages]


def _read_lines(manifest: Path) -> list[str]:
    try:
        return manifest.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise BenchError(f"{manifest}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise BenchError(f"{manifest}:{line}: not UTF-8; save the file as UTF-8") from error


def _recording(place: str, fields: list[str], folder: Path) -> Recording:
    name, language, text = fields
    path = (folder / name).absolute()
    if not path.is_file():
        raise BenchError(f"{place}: there is no file {path}")
    if not re.fullmatch("[a-z]{2,3}", language.lower()):
        raise BenchError(f"{place}: '{language}' is not a language code such as en or de")
    corpus = "/".join([folder.resolve().name, *Path(name).parent.parts])
    return Recording(name, path, language.lower(), text, corpus)
