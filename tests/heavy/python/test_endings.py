"""Cancels, deadlines, closing, exit and fork."""

import asyncio
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.program import MODEL


@pytest.fixture
def one_at_a_time(package, tmp_path):
    """It takes another request only once the last has ended."""
    (tmp_path / "one.yaml").write_text("max_requests: 1\nstop_grace: 100ms\n")
    with package.Runtime(MODEL, config=tmp_path / "one.yaml") as runtime:
        yield runtime


@pytest.fixture
def endless(tmp_path):
    """A pipe whose writer neither writes nor leaves."""
    os.mkfifo(tmp_path / "pipe")
    writer = os.open(tmp_path / "pipe", os.O_RDWR)
    yield tmp_path / "pipe"
    os.close(writer)


@pytest.fixture
def is_free(package, one_at_a_time, cards):
    def check(patience=30):
        deadline = time.monotonic() + patience
        while True:
            try:
                return bool(one_at_a_time.transcribe(cards[0].path).text)
            except package.Overloaded:
                if time.monotonic() > deadline:
                    return False
                time.sleep(0.01)

    return check


def test_a_dropped_iterator_cancels(one_at_a_time, is_free, long_recording):
    stream = one_at_a_time.transcribe_stream(long_recording)
    next(stream)
    assert not is_free(patience=0)
    del stream
    assert is_free()


def test_a_cancelled_task_cancels(one_at_a_time, is_free, endless):
    async def cancel():
        task = asyncio.create_task(one_at_a_time.transcribe_async(endless))
        await asyncio.sleep(0)
        assert not is_free(patience=0)
        task.cancel()
        with pytest.raises(asyncio.CancelledError) as kept:
            await task
        assert is_free()
        return kept

    asyncio.run(cancel())


def test_ctrl_c_cancels_and_the_stream_does_not_then_pass_for_complete(
    package, one_at_a_time, is_free, endless
):
    stream = one_at_a_time.transcribe_stream(endless)
    # A shell's background job starts with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        next(stream)
    signal.signal(signal.SIGINT, before)
    assert is_free()
    with pytest.raises(package.Stopped, match="cancelled"):
        next(stream)


def test_a_timeout(one_at_a_time, endless):
    with pytest.raises(TimeoutError):
        one_at_a_time.transcribe(endless, timeout=0.1)


def test_reading_a_file_object_ends_with_its_request(runtime):
    class Trickle:
        def read(self, size):
            time.sleep(0.01)
            return bytes(min(size, 1))

    with pytest.raises(TimeoutError, match="while the input was read"):
        runtime.transcribe(Trickle(), timeout=0.1)
    with pytest.raises(TimeoutError):  # This returns only once the reading thread has.
        asyncio.run(asyncio.wait_for(runtime.transcribe_async(Trickle()), 0.1))


def test_the_default_runtime_starts_again_after_a_close(package):
    package.default_runtime().close()
    with package.default_runtime():
        assert package.speak("Yes.").seconds > 0


def test_closing_wakes_those_who_wait(package, one_at_a_time, endless):
    with ThreadPoolExecutor() as pool:
        stream = one_at_a_time.transcribe_stream(endless)
        waiting = pool.submit(list, stream)
        one_at_a_time.close()
        assert isinstance(waiting.exception(), package.Stopped)
    with pytest.raises(package.Stopped):
        one_at_a_time.speak("Too late.")


def test_a_stream_keeps_its_runtime(package, librivox):
    stream = package.Runtime(MODEL).transcribe_stream(librivox[0].path)
    assert "leisure" in "".join(segment.text for segment in stream)


def test_waiting_tasks_take_no_thread_or_descriptor(runtime):
    def taken():
        return threading.active_count(), len(os.listdir("/proc/self/fd"))

    async def speak(count):
        before = taken()
        tasks = [asyncio.create_task(runtime.speak_async("Wait. " * 50)) for _ in range(count)]
        await asyncio.sleep(0)
        assert not any(task.done() for task in tasks)
        assert taken()[0] == before[0]
        assert taken()[1] < before[1] + 20

    asyncio.run(speak(500))


IN_FLIGHT = {
    "loading": "stream = runtime.transcribe_stream(path)",
    "unread": "stream = runtime.transcribe_stream(path); next(stream)",
    "live": "stream = runtime.listen(16000); stream.push(bytes(64000))",
    "speaking": "stream = runtime.speak_stream('Go on. ' * 1000); next(stream)",
    "daemon threads": """
        transcript = troupe.Transcript("en", 1, ())
        def again(call):
            while True:
                with contextlib.suppress(troupe.Stopped):
                    call()
        for call in 4 * [lambda: runtime.transcribe(path), transcript.to_srt]:
            threading.Thread(target=again, args=[call], daemon=True).start()
        time.sleep(0.5)""",
    "a loop that was left": """
        loop = asyncio.new_event_loop()
        task = loop.create_task(runtime.transcribe_async(path))
        loop.run_until_complete(asyncio.sleep(0.2))
        loop.set_exception_handler(lambda *ignored: None)
        loop.close()""",
}


@pytest.mark.parametrize("work", IN_FLIGHT)
def test_the_interpreter_exits_cleanly(python, long_recording, work):
    program = f"""
        import asyncio, contextlib, sys, threading, time, troupe
        runtime, path = troupe.Runtime("{MODEL}", vad_model="none"), sys.argv[1]
        {IN_FLIGHT[work]}
        print("leaving")
    """
    assert python(program, long_recording) == "leaving\n"


def test_use_after_a_fork_is_an_error_and_the_parent_goes_on(python, long_recording):
    program = f"""
        import os, sys, warnings, troupe
        warnings.simplefilter("ignore", DeprecationWarning)
        runtime, path = troupe.Runtime("{MODEL}", vad_model="none"), sys.argv[1]
        stream, live = runtime.transcribe_stream(path), runtime.listen(16000)
        next(stream)
        if os.fork() == 0:
            for call in (
                lambda: runtime.transcribe(path), lambda: next(stream), lambda: live.push(b"00"),
                runtime.load, troupe.Runtime, lambda: troupe.speak("No."),
            ):
                try:
                    call()
                except troupe.Stopped as error:
                    print("spawn" in str(error))
            stream.close()
            del live
            runtime.close()
            sys.exit()
        print(os.wait()[1], bool(next(stream).text), runtime.speak("Yes.").seconds > 0)
    """
    assert python(program, long_recording) == 6 * "True\n" + "0 True True\n"


def test_a_child_that_was_forked_before_any_use_has_its_own_runtime(python, librivox):
    program = f"""
        import multiprocessing, sys, troupe
        def hear(path):
            return troupe.transcribe(path, model="{MODEL}")
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply(hear, [sys.argv[1]]).text)
    """
    assert "leisure" in python(program, librivox[0].path)
