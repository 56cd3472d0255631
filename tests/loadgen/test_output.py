"""The live line, the table and the page."""

import asyncio
import contextlib
import json
import os
import pty
import re

MARKUP = '</script><img src=x onerror="alert(1)"><!--'


def runs_in(page):
    data = re.search(r'<script id="runs"[^>]*>(.*?)</script>', page.read_text())[1]
    return {run["name"]: json.loads(run["json"]) for run in json.loads(data)}


def test_a_terminal_gets_a_live_line(start, serve):
    async def answer(request):
        await asyncio.sleep(0.05)
        request.reply()

    screen, terminal = pty.openpty()
    process = start(serve(answer), "--requests 12", stderr=terminal, env={"TERM": "xterm"})
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):  # Linux ends a closed terminal's output with an error.
        while block := os.read(screen, 4096):
            shown += block
    os.close(screen)

    assert re.search(rb"\] \d+%  1 client: \d+ done, \d open, p95 [\d.]+ ms", shown)
    assert shown.endswith(b"\r\x1b[K")
    assert json.load(process.stdout)["completed"] == 12


def test_the_table_has_a_row_for_each_level_and_no_control_character(troupe, serve, clip):
    async def answer(request):
        request.reply() if request.number else request.refuse(500, "\x1b[2Jout of\norder")

    done = troupe.run("load", clip, "--url", serve(answer).url, "--clients=1,2", "--requests=5")

    rows = re.findall(
        r"^(1 client|2 clients|total) +(\d+) +(\d+)(?: +[\d.]+){6}$", done.stdout, re.M
    )
    assert rows == [("1 client", "5", "1"), ("2 clients", "5", "0"), ("total", "10", "1")]
    assert "1 of http_500:  [2Jout of order\n" in done.stdout


def test_a_page_holds_its_runs_as_text_and_needs_no_other_file(troupe, load, serve, clip, write):
    async def answer(request):
        request.reply() if request.number else request.refuse(500, MARKUP)

    page = clip.with_name("page.html")
    before = load(clip, "--url", serve(answer).url, "--requests 2")
    saved = write(json.dumps(before), "before.json")
    after = load(clip, "--url", serve().url, "--requests 3 --compare", saved, "--report", page)

    assert runs_in(page) == {"before": before, "this run": after}
    assert before["error_examples"] == {"http_500": MARKUP}
    assert not re.search(r"<img|<!--|<link|<script[^>]* src|url\(", page.read_text())

    other = write(json.dumps(after), "after.json")
    troupe.run("load", "--compare", saved, "--compare", other, "--report", page)
    assert runs_in(page) == {"before": before, "after": after}
