"""The console in a real browser, against the real server and model."""

import json
import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urldefrag

import pytest
from playwright.sync_api import Locator, Page, Route, expect

from fixtures.speaker_model import speaker_model
from support import sound
from support.browser import chromium, pick, until_done
from support.scoring import word_error_rate, words
from support.server import Node, Server

MARKUP = "<img src=x onerror=alert(1)>"
KEY = "a-key-for-the-console"
# Chromium logs every reply that is not a success, also those that a test asks for.
FAILED_REQUEST = "Failed to load resource"


@pytest.fixture(scope="module")
def server(troupe) -> Iterator[Server]:
    with Server(troupe, "--speaker-model", speaker_model()) as running:
        yield running


@pytest.fixture(scope="module")
def speech(librivox):
    """Six seconds: "had he married a more amiable woman..."."""
    return librivox[3]


@pytest.fixture(scope="module")
def long_recording(librivox, tmp_path_factory) -> Path:
    sentences = [sound.load(clip.path) for clip in librivox]
    return sound.save(tmp_path_factory.mktemp("console") / "long.wav", *sentences * 50)


@pytest.fixture(scope="module")
def browser(speech):
    with chromium(
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={speech.path}%noloop",
    ) as running:
        yield running


@pytest.fixture
def allowed_errors() -> list[str]:
    """A test adds the start of any message that it expects in the browser's log."""
    return []


@pytest.fixture
def tab(browser, allowed_errors) -> Iterator[Page]:
    """A blank page, which fails the test if it logs a fault or asks another origin."""
    faults, urls = [], []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: urls.append(request.url.removeprefix("blob:")))
        yield page
        assert [url for url in urls if not url.startswith(urldefrag(page.url).url)] == []
    assert [fault for fault in faults if not fault.startswith(tuple(allowed_errors))] == []


@pytest.fixture
def page(tab, server) -> Page:
    tab.goto(server.url)
    expect(condition(tab)).to_have_text("Ready")
    return tab


def condition(page: Page) -> Locator:
    return page.get_by_role("banner").get_by_role("status")


def button(within: Page | Locator, name: str) -> Locator:
    return within.get_by_role("button", name=name, exact=True)


def transcribe(page: Page, path: Path) -> Locator:
    return until_done(*pick(page, path))


def text_of(card: Locator) -> str:
    return " ".join(card.locator(".line p").all_text_contents())


def download(card: Locator, kind: str) -> tuple[str, str]:
    with card.page.expect_download() as started:
        button(card, f"Download {kind}").click()
    return started.value.suggested_filename, started.value.path().read_text()


def correct(word: Locator, text: str) -> None:
    """Replaces the text of the word's line."""
    word.dblclick()
    word.page.get_by_role("textbox", name="Text at").fill(text)
    word.page.keyboard.press("Enter")


def timed_words(card: Locator) -> list[tuple[str, float, float]]:
    saved = json.loads(download(card, "JSON")[1])
    return [(w["word"], round(w["start"], 2), round(w["end"], 2)) for w in saved["words"]]


def until_heard(card: Locator) -> list[str]:
    """The words that are lit, in turn, until the recording ends."""
    return card.evaluate("""card => new Promise((resolve) => {
        const lit = new Set();
        const note = () => card.querySelectorAll(".heard").forEach((word) => lit.add(word));
        new MutationObserver(note).observe(card, { subtree: true, attributeFilter: ["class"] });
        card.querySelector("audio").onended = () => resolve([...lit].map((w) => w.textContent));
        note();
    })""")


def answer_with(page: Page, *events: dict) -> None:
    """Stands in for the server, for streams that no short recording gives."""
    body = "".join(f": comment\n\ndata: {json.dumps(event)}\n\n" for event in events)
    page.route("**/v1/audio/transcriptions", lambda route: route.fulfill(body=body))


def delta(lines: list[list[str]], start: float = 0, space: str = " ") -> dict:
    """A piece with these words, three to the second. Those that end in "?" are doubtful."""
    segments, timed = [], []
    for line in lines:
        segments.append(
            {"start": start, "end": start + len(line) / 3, "text": space + space.join(line)}
        )
        for word in line:
            probability = 0.3 if word.endswith("?") else 0.99
            timed.append(
                {"word": word, "start": start, "end": start + 1 / 3, "probability": probability}
            )
            start += 1 / 3
    part = {"language": "english", "duration": start, "segments": segments, "words": timed}
    return {"type": "transcript.text.delta", "part": part}


DONE = {"type": "transcript.text.done", "text": "text"}


def test_more_files_than_connections_each_get_their_text(page, librivox, cards):
    clips = librivox + cards[:2]
    finished = [until_done(card) for card in pick(page, *(clip.path for clip in clips))]
    heard = " ".join(map(text_of, finished))
    assert word_error_rate(" ".join(clip.text for clip in clips), heard) < 0.15
    assert all(text_of(card) for card in finished)


def test_a_dropped_file_is_transcribed(page, speech):
    devtools = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(speech.path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 200, "y": 200, "data": data})
    card = until_done(page.get_by_role("article", name=speech.path.name))
    assert word_error_rate(speech.text, text_of(card)) < 0.2


def test_a_recording_is_transcribed_and_can_be_heard(page, speech):
    button(page, "Record").click()
    expect(button(page, "Stop")).to_contain_text("0:07")
    button(page, "Stop").click()
    card = until_done(page.get_by_role("article", name="Recording"))
    assert word_error_rate(speech.text, text_of(card)) < 0.2
    expect(button(page, "Record")).to_be_visible()

    # A browser's own recording has no index, and must be sought in all the same.
    card.locator(".word").nth(-5).click()
    heard = until_heard(card)
    assert 2 <= len(heard) <= 5
    assert set(heard) <= set(card.locator(".word").all_text_contents()[-5:])


def test_language_and_translation_reach_the_model(page, prompt):
    path = prompt("agent-pass", "es").path
    page.get_by_label("Language", exact=True).select_option(label="Spanish")
    card = transcribe(page, path)
    expect(card.locator(".facts")).to_contain_text("Spanish")
    assert "tecla" in words(text_of(card))

    button(card, "Remove").click()
    page.get_by_role("switch", name="Translate to English").check()
    assert "the" in words(text_of(transcribe(page, path)))


def test_a_click_plays_from_that_word(page, speech):
    card = transcribe(page, speech.path)
    last_words = card.locator(".word").all_text_contents()[-7:]
    card.locator(".word").nth(-7).click()
    heard = until_heard(card)
    # A busy machine may draw no frame during a short word.
    assert len(heard) >= 3
    assert heard == sorted(heard, key=last_words.index)
    expect(card.locator(".heard")).to_have_count(0)
    expect(button(card, "Play")).to_be_visible()


def test_the_keyboard_reaches_and_plays_a_word(page, speech):
    card = transcribe(page, speech.path)
    button(card, "Remove").focus()
    page.keyboard.press("Tab")
    expect(card.locator(".word").first).to_be_focused()
    for key in ("End", "ArrowLeft", "ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
    expect(card.locator(".word").nth(-4)).to_be_focused()
    page.keyboard.press("Enter")
    heard = until_heard(card)
    assert heard
    assert set(heard) <= set(card.locator(".word").all_text_contents()[-4:])
    page.keyboard.press("Tab")
    expect(card.get_by_role("slider")).to_be_focused()


def test_exports_match_the_command_line(page, troupe, speech, tmp_path):
    formats = ["--format", "text,srt,vtt", "--output-dir", tmp_path]
    troupe.run("transcribe", "--model", "tiny", *formats, speech.path).check_returncode()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    card = transcribe(page, speech.path)
    downloads = dict(download(card, kind) for kind in ("TXT", "SRT", "VTT"))
    assert downloads == {path.name: path.read_text() for path in tmp_path.glob("[!.]*")}

    button(card, "Copy").click()
    expect(button(card, "Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == text_of(card)


def test_a_correction_is_in_every_format(page, troupe, speech):
    [heard] = troupe.transcribe("--words", speech.path)
    card = transcribe(page, speech.path)
    del heard["file"], heard["usage"]
    assert json.loads(download(card, "JSON")[1]) == heard
    expect(button(card, "Download RTTM")).to_be_hidden()

    # The word is selected, so typing replaces only that.
    card.get_by_text("married", exact=True).dblclick()
    page.keyboard.type("wed <b>Zoë")
    name, subtitles = download(card, "VTT")
    assert (name, subtitles.count("wed &lt;b&gt;Zoë")) == (f"{speech.path.stem}.vtt", 1)
    wanted = heard["text"].replace("married", "wed <b>Zoë")
    assert download(card, "TXT")[1] == f"{wanted}\n" == f"{text_of(card)}\n"
    assert "wed \u2039b>Zoë" in download(card, "SRT")[1]
    saved = json.loads(download(card, "JSON")[1])
    at = [word["word"] for word in heard["words"]].index("married")
    assert saved["text"] == wanted
    assert saved["words"][at + 2 :] == heard["words"][at + 1 :]
    assert saved["words"][at]["start"] == heard["words"][at]["start"]
    assert saved["words"][at + 1]["end"] == heard["words"][at]["end"]


def test_corrections_keep_the_times_of_other_words(page, speech):
    english = delta([["one", "too", "free", "four"], ["um"]])
    answer_with(page, english, delta([["今日", "は", "腫れ。"]], start=3, space=""), DONE)
    card = transcribe(page, speech.path)
    correct(card.get_by_text("one", exact=True), "  One,\nsix four five")
    correct(card.get_by_text("um", exact=True), "")
    correct(card.get_by_text("腫れ。"), "今日は晴れ。")
    assert timed_words(card) == [
        *[("One,", 0, 0.33), ("six", 0.33, 1), ("four", 1, 1.33), ("five", 1.33, 1.33)],
        *[("今", 3, 3.17), ("日", 3.17, 3.33), ("は", 3.33, 3.67)],
        *[("晴", 3.67, 3.78), ("れ。", 3.78, 4)],
    ]
    assert download(card, "TXT")[1] == "One, six four five今日は晴れ。\n"

    correct(card.get_by_text("Removed"), "um")
    assert ("um", 1.33, 1.67) in timed_words(card)


def test_the_keyboard_goes_through_doubtful_words_and_corrects_them(page, speech):
    answer_with(page, delta([["won?", "two"], ["three", "four", "five", "sicks?"]]), DONE)
    card = transcribe(page, speech.path)
    expect(card.locator(".doubtful")).to_have_text(["won?", "sicks?"])
    expect(card.get_by_text("won?")).to_have_attribute("title", "The model is 30% sure")
    for word in "won?", "sicks?", "won?":
        button(card, "2 doubtful").click()
        expect(card.get_by_text(word)).to_be_focused()
    expect(button(card, "Pause")).to_be_visible()

    for ending in "Escape", "Enter":
        expect(button(card, "won?")).to_be_focused()
        page.keyboard.press("F2")
        page.keyboard.type("one")
        page.keyboard.press(ending)
    expect(button(card, "one")).to_be_focused()
    button(card, "1 doubtful").click()
    button(card, "Correct").click()
    page.keyboard.type("six\n")
    assert text_of(card) == "one two three four five six"
    expect(card.get_by_text("doubtful")).to_be_hidden()


def test_corrections_are_not_lost_without_a_question(page, speech, allowed_errors):
    allowed_errors.append(FAILED_REQUEST)
    answer_with(page, delta([["won"]]), DONE)
    card = transcribe(page, speech.path)
    correct(card.get_by_text("won"), "one")
    page.route("**/v1/transcripts/format", lambda route: route.abort(), times=1)
    button(card, "Download SRT").click()
    expect(card.get_by_text("The server does not answer.")).to_be_visible()

    questions = []
    page.on("dialog", lambda dialog: (questions.append(dialog.type), dialog.dismiss()))
    button(card, "Remove").click()
    page.evaluate("location.reload()")
    assert download(card, "SRT")[1].endswith("\none\n\n")
    expect(card.get_by_text("The server does not answer.")).to_be_hidden()
    button(card, "Remove").click()
    expect(card).to_have_count(0)
    assert questions == ["confirm", "beforeunload"]


def test_text_and_the_live_picture_move_until_the_work_is_cancelled(page, long_recording):
    (card,) = pick(page, long_recording)
    expect(card.locator(".word").first).to_be_attached()
    expect(card.locator("header")).to_contain_text(re.compile(r"Transcribing · \d:\d\d of 20:"))
    expect(button(card, "Download SRT")).to_be_disabled()
    expect(page.locator("#requests b")).to_have_text("1")
    expect(page.locator("#queues")).to_contain_text("running")
    expect(page.locator("#speed b")).to_have_text(re.compile(r"^[1-9]"))

    button(card, "Cancel").click()
    expect(card.get_by_role("status")).to_have_text("Cancelled")
    expect(page.locator("#requests b")).to_have_text("0")
    expect(page.locator("#latency i").first).to_have_attribute("title", re.compile("cancelled"))
    assert text_of(card)


def test_the_live_picture_shows_turns_latency_and_models(page, speech):
    transcribe(page, speech.path)
    expect(page.locator("#latency")).to_contain_text(re.compile(r"median [1-9]"))
    model = page.locator("#models li").first
    expect(model).to_have_text(re.compile("whisper-tiny.*default.*MB.*Ready"))
    expect(page.locator("#batch")).to_contain_text(re.compile(r"0 of [1-9]"))
    page.wait_for_function("""() => {
        const canvas = document.querySelector(".device canvas");
        const row = canvas.getContext("2d").getImageData(0, canvas.height - 2, canvas.width, 1);
        const painted = new Set(new Uint32Array(row.data.buffer));
        return ["--prepare", "--decode"].every((activity) => {
            const colour = getComputedStyle(canvas).getPropertyValue(activity);
            return painted.has(parseInt(`ff${colour.match(/\\w\\w/g).reverse().join("")}`, 16));
        });
    }""")


def test_a_hidden_page_does_not_poll(page):
    def set_hidden(hidden: bool) -> None:
        page.evaluate(
            """value => {
                Object.defineProperty(document, "hidden", { value, configurable: true });
                document.dispatchEvent(new Event("visibilitychange"));
            }""",
            hidden,
        )

    # The timeline is the last request of a round.
    with page.expect_response("**/v1/timeline*"):
        pass
    set_hidden(True)
    polls = []
    page.on("request", lambda request: polls.append(request.url))
    page.wait_for_timeout(2000)
    assert polls == []
    with page.expect_request("**/v1/state"):
        set_hidden(False)


def test_a_refused_file_says_why_and_its_name_stays_text(page, tmp_path, allowed_errors):
    allowed_errors.append(FAILED_REQUEST)
    path = tmp_path / f"{MARKUP}.wav"
    path.write_text("This is not sound.")
    with page.expect_response("**/v1/audio/transcriptions") as reply:
        (card,) = pick(page, path)
    expect(card.get_by_role("status")).to_have_text("Failed")
    expect(card.get_by_role("alert")).to_have_text(reply.value.json()["error"]["message"])
    button(card, "Play").click()
    expect(card.get_by_role("alert")).to_contain_text("cannot play this file")
    expect(card.get_by_role("heading")).to_have_text(path.name)
    expect(card.locator("img")).to_have_count(0)


def test_a_stream_that_fails_keeps_its_text_and_can_be_tried_again(page, speech):
    answer_with(page, delta([[MARKUP, "&amp;"]]), {"error": {"message": MARKUP}})
    (card,) = pick(page, speech.path)
    expect(card.get_by_role("alert")).to_have_text(MARKUP)
    assert text_of(card) == f"{MARKUP} &amp;"
    expect(card.locator("img")).to_have_count(0)

    answer_with(page, delta([["cut", "short"]]))
    button(card, "Try again").click()
    expect(card.get_by_role("alert")).to_contain_text("connection to the server was lost")

    page.unroute_all()
    button(card, "Try again").click()
    assert word_error_rate(speech.text, text_of(until_done(card))) < 0.2
    expect(card.get_by_role("alert")).to_be_empty()


def test_scripts_keep_their_direction_and_spacing(page, speech):
    arabic, japanese = ["مرحبا", "بكم"], ["今日", "は", "晴れ。"]
    answer_with(page, delta([arabic]), delta([japanese], start=1, space=""), DONE)
    card = transcribe(page, speech.path)
    assert text_of(card) == f"{' '.join(arabic)} {''.join(japanese)}"
    first, second, *_ = card.locator(".word").all()
    assert first.bounding_box()["x"] > second.bounding_box()["x"]
    first.press("ArrowLeft")
    expect(second).to_be_focused()


def test_three_hours_of_text_stay_quick(page, speech):
    lines = [[f"word{index}" for index in range(15)]] * 6
    answer_with(page, *(delta(lines, start) for start in range(0, 3 * 3600, 30)), DONE)
    card = transcribe(page, speech.path)
    assert card.evaluate("card => card.querySelectorAll('.word').length") == 32_400

    laid_out = card.evaluate("""card => [...card.querySelectorAll(".line")]
        .filter((line) => line.checkVisibility({ contentVisibilityAuto: true })).length""")
    assert laid_out < 200
    card.evaluate("card => card.querySelector('.word').focus()")
    started = time.monotonic()
    for key in ["End", "Home"] * 5 + ["End"]:
        page.keyboard.press(key)
    assert time.monotonic() - started < 5
    expect(card.locator("time").last).to_have_text("2:59:55")
    expect(card.locator("time").last).to_be_in_viewport()
    for key in "F2", "Z", "Enter":
        page.keyboard.press(key)
    assert download(card, "SRT")[1].endswith(" Z\n\n")


@pytest.mark.parametrize("width", [320, 390])
def test_a_phone_needs_no_sideways_scrolling(page, speech, tmp_path, width):
    page.set_viewport_size({"width": width, "height": 700})
    transcribe(page, Path(shutil.copy(speech.path, tmp_path / f"{'long' * 50}.wav")))
    expect(page.locator("#latency")).to_contain_text("median")
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_it_works_under_a_path_prefix(tab, server, speech):
    def without_prefix(route: Route) -> None:
        route.continue_(url=route.request.url.replace("/prefix/", "/"))

    tab.route("**/prefix/**", without_prefix)
    tab.goto(f"{server.url}/prefix/")
    assert word_error_rate(speech.text, text_of(transcribe(tab, speech.path))) < 0.2
    expect(condition(tab)).to_have_text("Ready")


def test_it_says_when_the_server_is_loading_or_stopping(page, allowed_errors):
    allowed_errors.append(FAILED_REQUEST)
    health = {}
    page.route("**/health", lambda route: route.fulfill(status=503, json=health))
    for status in ("loading", "stopping"):
        health["status"] = status
        expect(condition(page)).to_have_text(status.capitalize())


def test_a_key_is_asked_for_and_kept_in_the_tab(tab, troupe, speech, allowed_errors):
    allowed_errors.append(FAILED_REQUEST)
    dialog = tab.get_by_role("dialog")

    def enter(key: str) -> None:
        dialog.get_by_label("API key").fill(key)
        button(dialog, "Continue").click()

    with Server(troupe, "--api-key", KEY) as locked:
        tab.goto(locked.url)
        button(dialog, "Not now").click()
        expect(condition(tab)).to_have_text("Locked")

        tab.locator("#picker").set_input_files(speech.path)
        enter("wrong")
        expect(dialog.get_by_role("alert")).to_contain_text("does not accept")
        enter(KEY)
        assert text_of(until_done(tab.get_by_role("article")))
        expect(condition(tab)).to_have_text("Ready")

        tab.reload()
        expect(condition(tab)).to_have_text("Ready")
        assert tab.evaluate("Object.values(sessionStorage)") == [KEY]
        assert tab.context.storage_state() == {"cookies": [], "origins": []}
    expect(condition(tab)).to_have_text("Unreachable")


def test_an_ordinary_key_works_and_only_the_admin_key_shows_the_runtime(
    tab, troupe, speech, allowed_errors
):
    allowed_errors.append(FAILED_REQUEST)
    dialog, runtime = tab.get_by_role("dialog"), tab.get_by_role("region", name="Runtime")

    def enter(key: str) -> None:
        dialog.get_by_label("API key").fill(key)
        button(dialog, "Continue").click()

    with Server(troupe, "--api-key", f"{KEY},another", "--admin-key", "operator") as server:
        tab.goto(server.url)
        enter(KEY)
        expect(condition(tab)).to_have_text("Ready")
        expect(runtime.get_by_text("needs the server's admin key")).to_be_visible()
        expect(runtime.get_by_text("Device turns")).to_be_hidden()
        assert text_of(transcribe(tab, speech.path))

        tab.get_by_role("link", name="Speak").click()
        form = tab.get_by_role("region", name="Speak")
        form.get_by_label("Text").fill("Hello there.")
        button(form, "Speak").click()
        expect(form.get_by_role("link", name="Download WAV")).to_be_visible(timeout=60_000)

        button(runtime, "Enter admin key").click()
        enter("operator")
        expect(runtime.get_by_text("Device turns")).to_be_visible()
        expect(runtime.get_by_text("needs the server's admin key")).to_be_hidden()


def test_nodes_come_and_go(troupe, tab, allowed_errors):
    allowed_errors.append(FAILED_REQUEST)
    with Server(troupe, "--cluster-port=0", "--no-local-work", wait=False) as server:
        tab.goto(server.url)
        expect(tab.locator("#condition")).to_have_text("No node", timeout=30_000)
        with Node(troupe, server.cluster_address, "--name", MARKUP):
            expect(tab.locator("#nodes .badge")).to_have_text("Serving", timeout=30_000)
            expect(tab.locator("#nodes bdi")).to_have_text(MARKUP)
        expect(tab.locator("#nodes li")).to_have_count(0)


def test_typed_text_is_played_saved_and_stopped(page, troupe):
    page.get_by_role("link", name="Speak").click()
    form = page.get_by_role("region", name="Speak")
    form.get_by_label("Text").fill("Hello there.")
    button(form, "Speak").click()
    with page.expect_download() as download:
        form.get_by_role("link", name="Download WAV").click()
    assert download.value.path().read_bytes() == troupe.speak("Hello there.")
    expect(button(form, "Speak")).to_be_visible()  # Once it has been played to its end.

    form.get_by_label("Text").fill("On and on. " * 2000)
    button(form, "Speak").click()
    expect(form.get_by_role("status")).to_contain_text("First sound after")
    button(form, "Stop").click()
    expect(form.get_by_role("status")).to_have_text("Stopped")
    page.go_back()
    expect(button(page, "Choose files")).to_be_visible()


def test_the_microphone_gives_live_captions(page):
    page.get_by_role("link", name="Live").click()
    button(page, "Listen").click()
    expect(page.get_by_role("log")).to_contain_text("respectable")
    button(page, "Stop").click()
    expect(button(page, "Listen")).to_be_visible()
    # The first words come from drafts, and so depend on the moments at which those are made.
    expect(page.get_by_role("log")).to_contain_text("than he was")


def test_speakers_have_colours_and_can_be_renamed(page, dialogue):
    page.get_by_role("switch", name="Tell speakers apart").check()
    card = transcribe(page, dialogue.path)
    names = card.locator(".speaker-name")
    expect(names).to_have_text(["Speaker 1", "Speaker 2"] * 2)
    colours = names.evaluate_all("all => all.map((name) => getComputedStyle(name).color)")
    assert colours[0] == colours[2] != colours[1] == colours[3]

    card.get_by_label("Name of Speaker 1").fill("Speaker 2")
    card.get_by_label("Name of Speaker 2").fill(MARKUP)
    expect(names).to_have_text(["Speaker 2", MARKUP] * 2)
    lines = download(card, "TXT")[1].splitlines()
    assert [line.partition(": ")[0] for line in lines] == ["Speaker 2", MARKUP] * 2
    voices = set(re.findall("<v (.*?)>", download(card, "VTT")[1]))
    assert voices == {"Speaker 2", "&lt;img src=x onerror=alert(1)&gt;"}
    labels = set(re.findall(r" --> .*\n(.*?):\s", download(card, "SRT")[1]))
    assert labels == {"Speaker 2", "\u2039img src=x onerror=alert(1)>"}
    speakers = {line.split()[7] for line in download(card, "RTTM")[1].splitlines()}
    assert speakers == {"Speaker_2", MARKUP.replace(" ", "_")}

    card.get_by_label("Name of Speaker 1").fill("")
    expect(names.first).to_have_text("Speaker 1")
