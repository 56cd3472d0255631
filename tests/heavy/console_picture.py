"""Takes docs/console.png, while the server transcribes real recordings with whisper-base."""

import random
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from playwright.sync_api import Page, expect

from fixtures import recordings
from support import sound
from support.browser import chromium, pick, until_done
from support.program import Troupe
from support.server import Server

ROOT = Path(__file__).parents[2]
PICTURE = ROOT / "docs/console.png"
PAUSE = sound.noise(0.6)


def join(path: Path, clips: list[recordings.Clip], repeats: int = 1) -> Path:
    parts = [part for clip in clips for part in (sound.load(clip.path), PAUSE)]
    return sound.save(path, *parts * repeats)


def prompts(language: str, count: int) -> list[recordings.Clip]:
    """The first telephone prompts that are whole sentences."""
    texts = recordings.prompt_texts(language)
    names = [name for name, text in texts.items() if name.startswith("vm-") and len(text) > 60]
    return [recordings.prompt(name, language) for name in names[:count]]


def call_from_elsewhere(url: str) -> None:
    """Sends a short recording, as another client of the same server would."""
    clip = random.choice(recordings.cards() + recordings.librivox())
    command = ["curl", "--silent", "--fail", "--noproxy", "*", "--form", f"file=@{clip.path}"]
    subprocess.run([*command, f"{url}/v1/audio/transcriptions"], check=True, capture_output=True)


def stage(page: Page, folder: Path) -> None:
    """Leaves one file done and being played, above one that is still running."""
    chapter = join(folder / "Sense and Sensibility.wav", recordings.librivox()[2:4])
    voicemail = join(folder / "Messagerie vocale.wav", prompts("fr", 30), repeats=8)
    running, short = pick(page, voicemail, chapter)
    until_done(short)
    page.wait_for_timeout(30_000)  # Fills the timeline.
    short.get_by_text("amiable").click()
    page.mouse.move(0, 0)
    expect(running.get_by_role("status")).to_have_text("Transcribing")


def save_small(screenshot: bytes) -> None:
    palette = "split[a][b];[a]palettegen[colours];[b][colours]paletteuse=dither=none"
    command = ["ffmpeg", "-v", "error", "-y", "-i", "-", "-lavfi", palette, PICTURE]
    subprocess.run(command, input=screenshot, check=True)


def main() -> None:
    troupe = Troupe(ROOT / "build/bin/troupe")
    with (
        Server(troupe, "--model", "openai/whisper-base", "--allow-model", "small") as server,
        chromium() as browser,
        tempfile.TemporaryDirectory() as folder,
    ):
        page = browser.new_page(viewport={"width": 1280, "height": 880}, device_scale_factor=2)
        page.goto(server.url)
        others = ThreadPoolExecutor(3)
        others.map(call_from_elsewhere, [server.url] * 1000)
        try:
            stage(page, Path(folder))
            save_small(page.screenshot())
        finally:
            others.shutdown(cancel_futures=True)


if __name__ == "__main__":
    main()
