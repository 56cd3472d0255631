"""`troupe models` and `troupe models rm`, always on a cache of the test's own."""

import fcntl
import hashlib
import json
import os
import re
import shutil
from pathlib import Path

import pytest

PIPER = "rhasspy/piper-voices"
KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
COMMIT = "a" * 40
WHISPER_CONFIG = json.dumps({"model_type": "whisper"}).encode()


class Cache:
    """A Hugging Face home, laid out as Python's library does it."""

    def __init__(self, troupe, home: Path):
        self.troupe, self.home = troupe, home
        self.env = {
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_ASSETS_CACHE": str(home / "assets"),
            "HF_HUB_OFFLINE": "1",
        }

    def folder(self, repository: str) -> Path:
        return self.home / "hub" / f"models--{repository.replace('/', '--')}"

    def add(self, repository: str, files: dict[str, bytes], commit: str = COMMIT) -> Path:
        root = self.folder(repository)
        for name, content in files.items():
            blob = root / "blobs" / hashlib.sha256(content).hexdigest()
            link = root / "snapshots" / commit / name
            for folder in blob.parent, link.parent, root / "refs":
                folder.mkdir(parents=True, exist_ok=True)
            blob.write_bytes(content)
            link.symlink_to(os.path.relpath(blob, link.parent))
        (root / "refs/main").write_text(commit)
        return root / "snapshots" / commit

    def add_whisper(self, repository: str, weights: str = "model.safetensors") -> Path:
        files = {"config.json": WHISPER_CONFIG, "tokenizer.json": b"{}", weights: b"w" * 2_000_000}
        return self.add(repository, files)

    def add_voice(self, name: str, size: int = 5000, commit: str = COMMIT) -> Path:
        """All voices have the same settings, and so share that blob."""
        region, speaker, quality = name.split("-")
        place = f"{region[:2]}/{region}/{speaker}/{quality}/{name}.onnx"
        files = {place: name.encode().ljust(size), f"{place}.json": b"{}"}
        return self.add(PIPER, files, commit) / place

    def run(self, *arguments):
        return self.troupe.run("models", *arguments, env=self.env, cwd=self.home)

    def listed(self) -> dict[str, str]:
        done = self.run()
        assert (done.returncode, done.stderr) == (0, "")
        rows = [line.split() for line in done.stdout.split("\n\n")[0].splitlines()[2:]]
        return {name: " ".join(rest) for name, *rest in rows}

    def everything(self) -> set[Path]:
        return set(self.home.rglob("*"))


@pytest.fixture
def cache(troupe, tmp_path) -> Cache:
    return Cache(troupe, tmp_path)


def test_an_empty_cache_shows_what_can_be_had_and_stays_empty(cache):
    done = cache.run()
    assert done.stdout.startswith("No model is cached")
    names = {"auto,", "parakeet", "turbo", "base.en", "af_heart", "pocket", "campplus", "silero"}
    assert names <= set(done.stdout.split())
    assert max(map(len, done.stdout.splitlines()[1:])) <= 80
    assert cache.everything() == set()


def test_each_kind_is_listed_with_its_size_and_languages(cache):
    cache.add_whisper("openai/whisper-large-v3-turbo")
    cache.add_whisper("distil-whisper/distil-large-v3")
    cache.add_whisper("acme/fine-tune")
    cache.add("nvidia/parakeet-tdt-0.6b-v3", {"config.json": b'{"model_type": "parakeet_tdt"}'})
    (cache.folder("nvidia/parakeet-tdt-0.6b-v3") / "blobs/b.incomplete").write_bytes(bytes(7000))
    cache.add_voice("de_DE-karl-low")
    cache.add(KOKORO, {"voices/bm_george.bin": bytes(3000)})
    cache.add("istupakov/silero-vad-onnx", {"silero_vad.onnx": bytes(900)})
    speakers = "iic/speech_campplus_sv_zh_en_16k-common_advanced"
    cache.add(speakers, {"campplus_cn_en_common.pt": bytes(4000)}, "master")
    assert cache.listed() == {
        "turbo": "speech multilingual 2 MB",
        "distil-large-v3": "speech en 2 MB",
        "acme/fine-tune": "speech unknown 2 MB",
        "parakeet": "speech 25 languages 7 kB incomplete",
        "de_DE-karl-low": "voice de_DE 5 kB",
        "bm_george": "voice en_GB 3 kB incomplete",
        "silero": "detector any 900 B",
        "campplus": "speakers any 4 kB",
    }


def test_other_programs_models_are_neither_listed_nor_removed(cache):
    cache.add("acme/llama", {"config.json": b'{"model_type": "llama"}', "model.safetensors": b"w"})
    cache.add("acme/untyped", {"config.json": b"{}", "model.safetensors": b"w"})
    cache.add("acme/damaged", {"config.json": b"{", "model.safetensors": b"w"})
    cache.add_whisper("acme/converted", "model.bin")
    before = cache.everything()
    assert cache.listed() == {}
    for name in "llama", "untyped", "damaged", "converted":
        assert cache.run("rm", f"acme/{name}").returncode == 2
    assert cache.everything() == before


def test_a_known_model_in_another_programs_format_is_not_ours_to_remove(cache):
    cache.add("nvidia/parakeet-tdt-0.6b-v3", {"parakeet.nemo": b"n" * 1000})
    before = cache.everything()
    assert cache.listed() == {}
    assert "it is not cached" in cache.run("rm", "parakeet").stderr
    assert cache.everything() == before


def test_the_last_voice_leaves_another_ones_unfinished_download(cache):
    voice = cache.add_voice("en_US-amy-low")
    (unfinished := cache.folder(PIPER) / "blobs/abc.incomplete").write_bytes(b"half")
    assert cache.run("rm", "en_US-amy-low").returncode == 0
    assert unfinished.exists()
    assert not voice.exists()


def test_a_model_goes_whole_by_any_of_its_names(cache):
    cache.add_whisper("openai/whisper-base")
    before = cache.everything()
    cache.add_whisper("openai/whisper-large-v3-turbo")
    done = cache.run("rm", "large-v3-turbo", "openai/whisper-large-v3-turbo")
    assert (done.returncode, done.stdout) == (0, "removed turbo, which freed 2 MB\n")
    assert cache.everything() == before


def test_a_voice_leaves_the_others_and_the_blobs_that_they_share(cache):
    other = cache.add_voice("en_US-amy-low")
    before = cache.everything()
    cache.add_voice("en_US-amy-medium", 9000, "b" * 40)
    cache.add_voice("en_US-amy-medium", 9000)
    assert cache.run("rm", "en_US-amy-medium").stdout.endswith("freed 9 kB\n")
    assert cache.everything() == before | {cache.folder(PIPER) / "snapshots" / ("b" * 40)}
    assert Path(f"{other}.json").read_bytes() == b"{}"
    assert cache.run("rm", "en_US-amy-low").returncode == 0
    assert not cache.folder(PIPER).exists()


def test_a_shared_network_and_its_voices_go_one_by_one(cache):
    files = {"onnx/model.onnx": b"n", "tokenizer.json": b"t", "onnx/model_q8.onnx": b"not ours"}
    snapshot = cache.add(KOKORO, files | {"voices/af_sky.bin": b"s", "voices/af_heart.bin": b"h"})
    assert cache.run("rm", "af_sky").returncode == 0
    assert cache.listed() == {"kokoro": "network 7 languages 2 B", "af_heart": "voice en_US 1 B"}
    assert cache.run("rm", "kokoro").returncode == 0
    left = {path.read_bytes() for path in snapshot.rglob("*") if path.is_file()}
    assert left == {b"not ours", b"h"}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("", "empty"),
        ("..", "of your own"),
        (".", "of your own"),
        ("mine", "of your own"),
        ("tiny", "run this in another folder"),
        ("hub/models--openai--whisper-base", "of your own"),
        ("openai/../../mine", "not among"),
        ("openai/whisper-base/", "not among"),
        ("*", "not among"),
        (PIPER, "not among"),
        ("auto", "stands for parakeet and small"),
        ("bsae", "did you mean base?"),
    ],
)
def test_one_wrong_name_and_nothing_is_removed(cache, name, cause):
    for size in "base", "tiny":
        cache.add_whisper(f"openai/whisper-{size}")
    cache.add_voice("en_US-amy-low")
    for folder in "mine", "tiny":
        (cache.home / folder).mkdir()
        (cache.home / folder / "config.json").write_bytes(WHISPER_CONFIG)
    before = cache.everything()
    done = cache.run("rm", "base", name)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert cache.everything() == before


def test_a_model_that_is_not_cached_does_not_stop_the_others(cache):
    cache.add_whisper("openai/whisper-base")
    done = cache.run("rm", "small", "base")
    assert (done.returncode, done.stderr) == (1, "troupe: cannot remove small: it is not cached\n")
    assert cache.listed() == {}


def test_links_are_not_followed_out_of_the_cache(cache):
    (outside := cache.home / "outside").mkdir()
    (precious := outside / "precious").write_bytes(bytes(50_000))
    cache.add_voice("en_US-joe-low")
    for folder in cache.add_whisper("openai/whisper-base"), cache.add_voice("en_US-amy-low").parent:
        (folder / "file").symlink_to(precious)
        (folder / "folder").symlink_to(outside)
    done = cache.run("rm", "base", "en_US-amy-low")
    assert re.findall("freed (.*)", done.stdout) == ["2 MB", "5 kB"]
    assert precious.exists()

    for moved in cache.folder(PIPER) / "blobs", cache.folder(PIPER):
        moved.symlink_to(moved.rename(outside / moved.name))
        before = cache.everything()
        done = cache.run("rm", "en_US-joe-low")
        assert (done.returncode, cache.everything()) == (1, before)
        assert f"{moved}: this is a link" in done.stderr


def test_a_download_in_progress_is_left_and_an_abandoned_one_goes(cache):
    cache.add("acme/fine-tune", {"config.json": WHISPER_CONFIG})
    (cache.folder("acme/fine-tune") / "blobs/b.incomplete").write_bytes(bytes(7000))
    (locks := cache.home / "hub/.locks/models--acme--fine-tune").mkdir(parents=True)
    with (locks / "b.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        before = cache.everything()
        done = cache.run("rm", "acme/fine-tune")
        assert (done.returncode, cache.everything()) == (1, before)
        assert "another process is downloading" in done.stderr
    assert cache.run("rm", "acme/fine-tune").stdout.endswith("freed 7 kB\n")


def test_packed_weights_go_with_the_last_model_that_has_them(troupe, cache, snapshot, silence):
    for name in "openai/whisper-tiny", "acme/copy":
        shutil.copytree(snapshot, cache.folder(name) / "snapshots" / COMMIT)
        (cache.folder(name) / "refs").mkdir()
        (cache.folder(name) / "refs/main").write_text(COMMIT)
    troupe.transcribe("-", stdin=silence, env=cache.env)
    [packed] = cache.home.glob("assets/troupe/*.packed")
    (another := packed.with_name("0-0.packed")).write_bytes(bytes(2000))
    sizes = sum(file.stat().st_size for file in snapshot.iterdir()), packed.stat().st_size
    own, megabytes = (round(size / 1e6) for size in sizes)
    assert cache.listed()["tiny"] == f"speech multilingual {own} MB {megabytes} MB"

    assert cache.run("rm", "acme/copy").returncode == 0
    assert packed.exists()
    assert cache.run("rm", "tiny").returncode == 0
    assert (packed.exists(), another.exists()) == (False, True)
    assert cache.run("rm", "packed").stdout == "removed the packed weights, which freed 2 kB\n"
    assert not another.exists()
