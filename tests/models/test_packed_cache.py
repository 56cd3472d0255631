"""The cache of packed weights makes a start quicker, and never changes a result."""

import resource
import shutil

import pytest

from support.program import MODEL


@pytest.fixture
def assets(tmp_path):
    return tmp_path / "assets"


@pytest.fixture
def hear(troupe, librivox, assets):
    def run(*flags, model=MODEL, **options):
        arguments = ["--words", "-l", "en", *flags, librivox[1].path]
        env = {"HF_ASSETS_CACHE": str(assets)}
        return troupe.transcribe(*arguments, model=model, env=env, **options)

    return run


def packed_files(assets):
    return sorted(assets.glob("troupe/*.packed"))


def test_a_second_start_uses_the_file_as_it_is(hear, assets):
    first = hear()
    [file] = packed_files(assets)
    inode = file.stat().st_ino
    assert file.read_bytes().startswith(b"TRPACK01")
    assert hear() == first
    assert [each.stat().st_ino for each in packed_files(assets)] == [inode]


def flip_a_bit(content, place):
    return content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]


def test_a_damaged_file_is_rebuilt(hear, assets):
    expected = hear()
    [file] = packed_files(assets)
    whole = file.read_bytes()
    for damaged in [
        flip_a_bit(whole, len(whole) // 2),
        flip_a_bit(whole, 14),
        whole[: len(whole) // 3],
        b"TRPACK02" + whole[8:],
        b"",
    ]:
        file.write_bytes(damaged)
        for note in assets.glob("troupe/*.hash"):
            note.write_bytes(flip_a_bit(note.read_bytes(), 3))
        assert hear() == expected
        assert packed_files(assets) == [file]
        assert file.read_bytes() == whole


def test_each_layout_has_its_own_file(hear, assets):
    hear()
    hear("--precision", "float32")
    assert len(packed_files(assets)) == 2


def test_changed_weights_are_packed_anew(hear, edited, assets):
    before = hear(model=edited.folder)
    tensors = edited.tensors()
    # None of the rows by which a matrix is recognised: only the source's hash can tell.
    tensors["model.encoder.layers.0.fc1.weight"][1:100] *= -1
    edited.save(tensors)
    after = hear(model=edited.folder)
    assert after != before
    shutil.rmtree(assets)
    assert hear(model=edited.folder) == after


def test_a_disk_that_takes_nothing_only_costs_time(hear, assets):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    with_small_files = hear(preexec_fn=limit_files)
    assert [file for file in assets.glob("troupe/*") if file.suffix != ".hash"] == []
    shutil.rmtree(assets)
    assets.write_text("not a folder")
    with_no_folder = hear()
    assets.unlink()
    assert hear() == with_small_files == with_no_folder


def test_a_voice_sounds_the_same_from_the_cache(troupe, assets):
    env = {"HF_ASSETS_CACHE": str(assets)}
    first = troupe.speak("Hello there.", "--seed", "1", env=env)
    assert len(packed_files(assets)) == 1
    assert troupe.speak("Hello there.", "--seed", "1", env=env) == first
