"""Audio as people bring it."""

import os
import resource

import pytest

from support.program import HANG_SECONDS
from support.scoring import word_error_rate, words

PICTURE = "-f lavfi -i color=s=32x32:r=5:d=3"


def test_a_wav_with_no_sizes_is_read_from_a_file_and_a_pipe(troupe, speech, tmp_path):
    streamed = bytearray(speech.path.read_bytes())
    streamed[4:8] = streamed[40:44] = b"\xff" * 4
    (tmp_path / "streamed.wav").write_bytes(streamed)

    results = troupe.transcribe(speech.path, tmp_path / "streamed.wav", "-", stdin=bytes(streamed))

    assert [result.pop("file") for result in results][2] == "-"
    assert results[0] == results[1] == results[2]
    assert results[0]["duration"] == 3.29
    assert word_error_rate(speech.text, results[0]["text"]) <= 0.25


def test_sample_format_rate_and_channels_do_not_change_the_words(troupe, speech, convert):
    original, *others = troupe.transcribe(
        speech.path,
        convert("24bit.wav", "-ar 48000 -ac 2 -c:a pcm_s24le"),
        convert("float.wav", "-ar 48000 -ac 2 -c:a pcm_f32le"),
        convert("right_only.wav", "-ar 48000 -af pan=stereo|c1=c0"),
        convert("opposite_phase.wav", "-af pan=stereo|c0=c0|c1=-1*c0"),
    )
    assert [words(other["text"]) for other in others] == [words(original["text"])] * 4


def test_common_formats_are_told_from_their_bytes(troupe, convert):
    cover = f"{PICTURE} -map 0 -map 1 -vf trim=end_frame=1 -c:v png"
    results = troupe.transcribe(
        convert("telephone.wav", "-ar 8000 -c:a pcm_mulaw"),
        convert("browser.webm", "-c:a libopus -live 1"),
        convert("cover.mp3", f"{cover} -ar 44100"),
        convert("video.mp4", f"{PICTURE} -c:v mpeg4"),
        convert("really_flac.mp3", "-f flac"),
        convert("no_extension", "-f ogg"),
        "-",
        stdin=convert("index_last.m4a").read_bytes(),
    )
    assert len(results) == 7
    for result in results:
        assert "have been made" in result["text"], result["file"]
        assert result["duration"] == pytest.approx(3.29, abs=0.07), result["file"]
        assert "warnings" not in result


def test_a_cut_off_recording_gives_its_start_and_a_warning(troupe, convert):
    path = convert("cut.flac", "-metadata_header_padding 0")
    os.truncate(path, path.stat().st_size * 2 // 3)

    done = troupe.run("transcribe", "-m", "tiny", "--format", "json", path)

    assert done.returncode == 0
    assert "have been made" in done.stdout
    assert '"warnings":["the recording is cut off' in done.stdout
    assert "cut.flac: warning: the recording is cut off" in done.stderr


def test_joined_files_are_transcribed_whole(troupe, speech, convert, tmp_path):
    parts = speech.path, convert("b.wav", "-ar 44100 -ac 2"), convert("c.mp3"), convert("d.mp3")
    joined = b"".join(part.read_bytes() for part in parts)
    (tmp_path / "joined").write_bytes(joined)

    for result in troupe.transcribe(tmp_path / "joined", "-", stdin=joined):
        assert result["duration"] == pytest.approx(4 * 3.29, abs=0.01)
        assert "have been made" in result["text"]
        assert "warnings" not in result


def test_one_channel_is_not_split_and_the_user_is_told(troupe, speech):
    done = troupe.run("transcribe", "-m", "tiny", "--channels", "split", speech.path)

    assert done.returncode == 0
    assert "have been made" in done.stdout
    assert "Channel" not in done.stdout
    assert "warning: the recording has only one channel" in done.stderr


def test_each_bad_file_names_its_cause_and_the_others_go_on(troupe, speech, convert, tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "paper.wav").write_text("%PDF-1.7\n")
    convert("mute.mp4", f"{PICTURE} -map 1 -c:v mpeg4")
    causes = {
        "empty.wav": "0 bytes",
        "paper.wav": "PDF",
        "mute.mp4": "no audio track",
        "missing.wav": "No such file",
    }

    *failed, good = troupe.transcribe(*causes, speech.path, status=1, cwd=tmp_path)

    assert "have been made" in good["text"]
    for result, (name, cause) in zip(failed, causes.items(), strict=True):
        assert list(result) == ["file", "error"]
        assert result["file"] == name
        assert cause in result["error"]


def test_nothing_that_a_playlist_names_is_opened(troupe, tmp_path):
    # Opening a named pipe that has no writer never returns, so the run would not end.
    os.mkfifo(tmp_path / "part.mp3")
    playlists = {
        "hls.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\npart.mp3\n#EXT-X-ENDLIST\n",
        "concat.wav": "ffconcat version 1.0\nfile part.mp3\n",
    }
    for name, content in playlists.items():
        (tmp_path / name).write_text(content)

    results = troupe.transcribe(*playlists, status=1, cwd=tmp_path)

    assert ["playlist" in result["error"] for result in results] == [True, True]


def test_a_movie_whose_samples_are_in_another_file_is_refused(troupe, convert, tmp_path):
    os.mkfifo(tmp_path / "part")
    path = convert("reference.mov")
    movie = bytearray(path.read_bytes())
    # Turn the entry that says "in this file" into an alias record with a path.
    record = bytes(130) + b"\0\1\0\1" + bytes(16) + b"\0\2\0\6:part\0" + b"\xff\xff\0\0"
    entry = movie.rindex(b"url ")
    movie[entry : entry + 8] = b"alis" + bytes(4) + record
    for box in (b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref", b"alis"):
        at = movie.rindex(box, 0, entry + 4) - 4
        movie[at : at + 4] = (int.from_bytes(movie[at : at + 4]) + len(record)).to_bytes(4)
    path.write_bytes(movie)

    [result] = troupe.transcribe(path, status=1)

    assert "refers to another file" in result["error"]


def test_ten_thousand_files_need_few_descriptors(troupe, silence, tmp_path):
    names = [f"{number}.wav" for number in range(10_000)]
    for name in names:
        (tmp_path / name).write_bytes(silence)

    def limit_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    results = troupe.transcribe(*names, cwd=tmp_path, preexec_fn=limit_descriptors)

    assert [(result["file"], result["text"]) for result in results] == [(n, "") for n in names]


def test_one_writer_may_feed_named_pipes_in_turn(start, speech, tmp_path):
    pipes = [tmp_path / name for name in "abc"]
    for pipe in pipes:
        os.mkfifo(pipe)

    process = start(*pipes)
    for pipe in pipes:
        pipe.write_bytes(speech.path.read_bytes())

    assert process.communicate(timeout=HANG_SECONDS)[0].count(b"have been made") == 3
