"""The progress bar and interrupts."""

import contextlib
import os
import pty
import re
import signal
import socket

import pytest

from support.program import HANG_SECONDS


def test_a_terminal_gets_a_bar_that_is_erased_and_a_log_gets_none(troupe, start, speech):
    screen, terminal = pty.openpty()
    process = start(speech.path, speech.path, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):  # Linux ends a closed terminal's output with an error.
        while block := os.read(screen, 4096):
            shown += block
    os.close(screen)
    logged = troupe.run("transcribe", "-m", "tiny", speech.path, speech.path)

    assert re.search(rb"\[[#.]{20}\] \d+%  \d/2 files", shown)
    assert shown.endswith(b"\r\x1b[K")
    assert process.stdout.read().decode() == logged.stdout
    assert logged.stderr == ""


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_partial_file(start, speech, tmp_path, interrupt):
    process = start("-", "--output-dir", tmp_path)
    recording = speech.path.read_bytes()
    # This is more than a pipe holds, so the program is reading once it has been written.
    process.stdin.write(recording[:40] + b"\xff" * 4 + recording[44:] * 12)
    process.stdin.flush()

    process.send_signal(interrupt)

    assert process.wait(HANG_SECONDS) == 130
    assert process.stderr.read().endswith(b"troupe: interrupted\n")
    assert list(tmp_path.iterdir()) == []


def test_results_come_as_they_finish_and_a_silent_pipe_can_be_interrupted(start, speech):
    process = start(speech.path, "-")
    assert b"have been made" in process.stdout.readline()

    process.send_signal(signal.SIGINT)

    assert process.wait(HANG_SECONDS) == 130
    assert process.stdout.read() == b""


def test_a_stalled_download_can_be_interrupted(start, speech, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        hub.settimeout(HANG_SECONDS)
        endpoint = f"http://127.0.0.1:{hub.getsockname()[1]}"
        process = start(speech.path, env={"HF_HOME": str(tmp_path), "HF_ENDPOINT": endpoint})
        with hub.accept()[0]:
            process.send_signal(signal.SIGINT)
            assert process.wait(HANG_SECONDS) == 130
