"""Real recordings with their texts, from Debian packages that `./run test` installs."""

import functools
import gzip
import re
from dataclasses import dataclass
from pathlib import Path

SPHINX = Path("/usr/share/pocketsphinx/test/data")
ASTERISK = Path("/usr/share/asterisk")
VOICES = {"en": "en_US_f_Allison", "es": "es_MX_f_Allison", "fr": "fr_CA_f_June"}


@dataclass(frozen=True)
class Clip:
    path: Path
    text: str
    language: str = "en"


def librivox() -> list[Clip]:
    """Five sentences of an audiobook, 3 to 7 seconds each, as 16 kHz WAV."""
    return _sphinx_clips(SPHINX / "librivox/transcription")


def cards() -> list[Clip]:
    """Five short lists of playing cards, as 16 kHz WAV."""
    return _sphinx_clips(SPHINX / "cards/cards.transcription")


def prompt(name: str, language: str = "en") -> Clip:
    """A telephone prompt such as "agent-pass" or "digits/7", as 8 kHz WAV, in en, es or fr."""
    path = ASTERISK / "sounds" / VOICES[language] / f"{name}.wav"
    _require(path, f"asterisk-core-sounds-{language}-wav")
    return Clip(path, prompt_texts(language)[name], language)


@functools.cache
def prompt_texts(language: str) -> dict[str, str]:
    """The script of each prompt, by name. The Spanish one leaves out most accents."""
    package = f"asterisk-core-sounds-{language}"
    script = _require(Path(f"/usr/share/doc/{package}/core-sounds-{language}.txt.gz"), package)
    text = gzip.decompress(script.read_bytes()).decode()
    return dict(re.findall(r"^([^\s:;]+): +(.*\S)", text, re.MULTILINE))


def music(name: str = "macroform-cold_day") -> Path:
    """Minutes of music with no voice, as 8 kHz WAV."""
    return _require(ASTERISK / "moh" / f"{name}.wav", "asterisk-moh-opsound-wav")


def _sphinx_clips(transcription: Path) -> list[Clip]:
    lines = _require(transcription, "pocketsphinx-testdata").read_text()
    return [
        Clip(transcription.with_name(f"{name}.wav"), text.strip())
        for text, name in re.findall(r"<s>(.*)</s> \((.*)\)", lines)
    ]


def _require(path: Path, package: str) -> Path:
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing; it comes with the package {package}")
    return path
