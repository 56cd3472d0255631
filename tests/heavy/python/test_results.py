"""The package gives what the command line gives."""

import array
import asyncio
import copy
import dataclasses
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fixtures.speaker_model import speaker_model
from support import sound
from support.program import MODEL


def printed(troupe, *arguments, command="transcribe"):
    done = troupe.run(command, "--model", MODEL, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def same_json(transcript, line):
    theirs = json.loads(line)
    del theirs["file"]
    return json.loads(transcript.to_json()) == theirs


def test_every_format_is_the_command_lines(runtime, troupe, dialogue):
    transcript = runtime.transcribe(dialogue.path, diarize=True)
    flags = dialogue.path, "--diarize", "--speaker-model", speaker_model()
    assert {segment.speaker for segment in transcript.segments} == {"Speaker 1", "Speaker 2"}
    assert transcript.text + "\n" == printed(troupe, *flags)
    assert same_json(transcript, printed(troupe, *flags, "--words"))
    narrow = printed(troupe, *flags, "-f", "srt", "--line-width", "20")
    assert transcript.to_srt(line_width=20) == narrow != transcript.to_srt()
    assert transcript.to_vtt() == printed(troupe, *flags, "-f", "vtt")
    assert transcript.to_rttm("the dialogue") == printed(troupe, *flags, "-f", "rttm")


def test_speakers_by_count_and_by_name(runtime, dialogue, librivox):
    assert {turn.speaker for turn in runtime.speaker_turns(dialogue.path, speakers=1)} == {
        "Speaker 1"
    }
    known = {"Reader": librivox[0].path}
    turns = asyncio.run(
        runtime.speaker_turns_async(dialogue.path, speakers=(2, 3), known_speakers=known)
    )
    assert {turn.speaker for turn in turns} == {"Reader", "Speaker 1"}


def test_options_reach_the_model(runtime, troupe, prompt):
    clip = prompt("agent-pass", "es").path
    options = {"language": "es", "translate": True, "temperature": 0.5, "seed": 3, "guards": False}
    flags = "-l", "es", "--translate", "--temperature", "0.5", "--seed", "3", "--no-guards"
    transcript = runtime.transcribe(clip, prompt="Hello.", **options)
    assert transcript.translated
    assert same_json(transcript, printed(troupe, clip, "--words", "--prompt", "Hello.", *flags))


def test_keywords_from_a_list_and_from_a_file(runtime, librivox, tmp_path):
    assert "DashWood" not in runtime.transcribe(librivox[0].path).text
    (tmp_path / "terms").write_bytes("Zoë\r\nDashWood\r\n".encode("utf-16"))
    for keywords in {"DashWood"}, tmp_path / "terms":
        assert "DashWood" in runtime.transcribe(librivox[0].path, keywords=keywords).text


def test_a_script_as_text_as_bytes_and_as_a_file(runtime, troupe, librivox, tmp_path):
    clip, script = librivox[0], tmp_path / "script.txt"
    script.write_text(clip.text, "utf-16")
    aligned = runtime.align(clip.path, clip.text)
    assert aligned.text == clip.text
    assert same_json(aligned, printed(troupe, clip.path, script, command="align"))
    assert runtime.align(clip.path, script) == aligned
    assert asyncio.run(runtime.align_async(clip.path, script.read_bytes())) == aligned


def test_threads_tasks_and_streams_get_what_a_lone_call_gets(runtime, librivox, cards):
    paths = [clip.path for clip in librivox + cards]
    alone = [runtime.transcribe(path) for path in paths]
    assert "leisure" in alone[0].text
    with ThreadPoolExecutor(len(paths)) as pool:
        assert list(pool.map(runtime.transcribe, paths)) == alone

    async def streamed(path):
        return tuple([segment async for segment in runtime.transcribe_stream(path)])

    async def each(call):
        return await asyncio.gather(*map(call, paths))

    assert asyncio.run(each(runtime.transcribe_async)) == alone
    assert asyncio.run(each(streamed)) == [transcript.segments for transcript in alone]


def test_segments_come_before_the_end(runtime, package, long_recording):
    with runtime.transcribe_stream(long_recording) as stream:
        assert "leisure" in next(stream).text
        assert stream.language == "en"
        assert 0 < stream.duration < stream.expected_duration / 2
    with pytest.raises(package.Stopped, match="closed before its end"):
        next(stream)


def test_kokoro_speaks_and_tells_the_times_of_its_words(runtime, troupe, kokoro):
    voice = kokoro / "voices/af_sky.bin"
    speech = runtime.speak("Take 2.", voice=voice, words=True)
    assert speech.data == troupe.speak("Take 2.", "--voice", voice)
    take, two = speech.words
    assert (take.text, two.text) == ("Take", "two")
    assert 0 <= take.start < take.end <= two.start < two.end <= speech.seconds
    parts = runtime.speak_stream("Take 2.", voice=voice, words=True)
    assert tuple(word for part in parts for word in part.words) == speech.words


def test_speech_is_the_command_lines(runtime, troupe, package, tmp_path):
    text = "Please hold the line. Your call is the next."
    speech = runtime.speak(text, speed=1.2, seed=5)
    assert speech.data == troupe.speak(text, "--speed", "1.2", "--seed", "5")
    samples, rate = speech.samples()
    assert len(samples) / rate == pytest.approx(speech.seconds, abs=0.01)
    assert "hold the line" in runtime.transcribe(samples, sample_rate=rate).text
    whole = asyncio.run(runtime.speak_async(text, format="pcm"))
    parts = list(runtime.speak_stream(text))
    assert len(parts) > 1
    assert b"".join(part.data for part in parts) == whole.data
    with pytest.raises(package.InvalidInput, match="speak with format='mp3'"):
        speech.save(tmp_path / "speech.mp3")
    assert not (tmp_path / "speech.mp3").exists()


def test_results_and_errors_can_be_pickled(runtime, package, dialogue):
    for result in runtime.transcribe(dialogue.path, diarize=True), runtime.speak("Yes."):
        assert pickle.loads(pickle.dumps(result)) == copy.deepcopy(result) == result
        assert b"troupe._" not in pickle.dumps(result)
    error = pickle.loads(pickle.dumps(package.DeadlineExceeded("late")))
    assert (type(error), str(error)) == (package.DeadlineExceeded, "late")


def test_a_corrected_transcript_is_formatted_and_a_broken_one_refused(package):
    words = package.Word(" Good", 1, 1.5), package.Word(" morning.", 1.5, 2.5)
    segment = package.Segment(" Good morning.", 1, 2.5, words)

    def srt(**changes):
        return package.Transcript("en", 3, (dataclasses.replace(segment, **changes),)).to_srt()

    assert srt() == "1\n00:00:01,000 --> 00:00:02,500\nGood morning.\n\n"
    for changes in {"text": " Good evening."}, {"words": ()}, {"end": np.nan}, {"start": -1}:
        with pytest.raises(package.InvalidInput, match=r"segments\[0\]"):
            srt(**changes)


def spoken_turns(events):
    turns = {}
    for event in events:
        turns[event.turn] = turns.get(event.turn, "") + event.text
    return [text.strip() for text in turns.values()]


def test_one_thread_may_push_more_than_the_queues_hold_before_it_reads(runtime, prompt):
    digit = sound.load(prompt("digits/7").path)
    with runtime.listen(
        sound.RATE, language="en", encoding="float32", follows_voice=False
    ) as stream:
        for _ in range(40):
            stream.push(digit)
            stream.commit()
        stream.push(digit)
        stream.clear()
        stream.finish()
        events = list(stream)
    assert [event.turn for event in events if event.kind == "done"] == list(range(40))
    assert set(spoken_turns(events)[:40]) <= {"Seven.", "7", "7.", "seven"}
    assert "cleared" in {event.kind for event in events}


def test_a_live_stream_finds_turns_and_survives_an_impatient_reader(runtime, package, librivox):
    async def call():
        async with runtime.listen(sound.RATE, language="en") as stream:
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(anext(stream), 0.01)
            for clip in librivox[:2]:
                await stream.push_async(array.array("f", sound.load(clip.path)))
                await stream.push_async(bytes(4 * sound.RATE))
            stream.finish()
            with pytest.raises(package.Stopped, match="input has ended"):
                await stream.push_async(b"\0\0")
            return [event async for event in stream]

    first, second = spoken_turns(asyncio.run(call()))
    assert "leisure" in first
    assert "young man" in second


def test_a_push_tells_why_its_stream_failed(runtime, package):
    def push_for_ever():
        with runtime.listen(16000, model="./no such model") as stream:
            while True:
                stream.push(bytes(32000))

    with pytest.raises(package.ModelUnavailable, match="no such model"):
        push_for_ever()


def test_a_lexicon_for_a_runtime_and_for_a_call(package, runtime, tmp_path):
    (file := tmp_path / "names").write_text("SQL = sequel\n")
    expected = runtime.speak("Sequel.").data
    assert runtime.speak("SQL.", lexicon={"sql": "sequel"}).data == expected
    assert runtime.speak("SQL.", lexicon=file).data == expected
    with package.Runtime(lexicon=file) as own:
        assert own.speak("SQL.").data == expected
    with pytest.raises(package.InvalidInput, match="nothing is said"):
        runtime.speak("SQL.", lexicon={"sql": ""})
    with pytest.raises(TypeError, match="lexicon"):
        runtime.speak("SQL.", lexicon={"sql": 1})
