"""How CAM++'s checkpoint is fetched and read."""

import pickle
import re
import threading
import zipfile
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest

from fixtures.speaker_model import speaker_model
from support.speaker_networks import SEGMENTATION, NetworkError, outputs

CLIPS = [np.random.default_rng(1).uniform(-0.1, 0.1, 8000)]
REPOSITORY = "iic/speech_campplus_sv_zh_en_16k-common_advanced"
PATH = f"/models/{REPOSITORY}/resolve/master/campplus_cn_en_common.pt"


class Site(HTTPServer):
    """Answers every request with `content`, or with 404 if there is none."""

    def __init__(self, cache: Path):
        super().__init__(("127.0.0.1", 0), _Answer)
        self.content: bytes | None = None
        self.asked: list[tuple[str, str | None]] = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.env = {
            "HF_ENDPOINT": self.url,
            "HF_HUB_CACHE": str(cache),
            "HF_HUB_OFFLINE": "0",
            "HF_TOKEN": "for-the-hub-alone",
            "MODELSCOPE_ENDPOINT": self.url,
            "no_proxy": "127.0.0.1",
        }


class _Answer(BaseHTTPRequestHandler):
    server: Site

    def do_GET(self) -> None:
        self.server.asked.append((self.path, self.headers["Authorization"]))
        content = self.server.content or b""
        self.send_response(200 if content else 404)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_) -> None:
        pass


@pytest.fixture
def site(tmp_path) -> Iterator[Site]:
    with Site(tmp_path) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_the_default_is_downloaded_once_and_without_the_hubs_token(site):
    site.content = speaker_model().read_bytes()
    expected = outputs(speaker_model(), CLIPS)
    for _ in range(2):
        assert np.array_equal(outputs("campplus", CLIPS, env=site.env), expected)
    assert site.asked == [(PATH, None)]


@pytest.mark.parametrize(("model", "size"), [("campplus", 28044640), (SEGMENTATION, 5986908)])
def test_a_download_with_other_content_is_discarded(site, tmp_path, model, size):
    site.content = bytes(size)
    with pytest.raises(NetworkError, match="does not have the hash that it should have"):
        outputs(model, CLIPS, env=site.env)
    assert not any(file.stat().st_size for file in tmp_path.rglob("*") if file.is_file())


@pytest.mark.parametrize(("offline", "cause"), [("0", "HTTP 404"), ("1", "HF_HUB_OFFLINE")])
def test_without_the_default_the_error_says_what_to_do(site, offline, cause):
    with pytest.raises(
        NetworkError, match=f"{cause}.*{re.escape(site.url + PATH)}.*--speaker-model"
    ):
        outputs("campplus", CLIPS, env=site.env | {"HF_HUB_OFFLINE": offline})
    assert bool(site.asked) == (offline == "0")


def refusal(file: Path) -> str:
    with pytest.raises(NetworkError, match=f"^{re.escape(str(file))}: ") as caught:
        outputs(file, CLIPS)
    return str(caught.value)


def checkpoint(folder: Path, pickled: bytes, storage: bytes = bytes(16)) -> Path:
    with zipfile.ZipFile(folder / "model.pt", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("model/data.pkl", pickled)
        archive.writestr("model/data/0", storage)
    return folder / "model.pt"


def state_dict(offset=b"K\0", shape=b"K\2K\2", strides=b"K\2K\1", kind=b"Float", key=b"0") -> bytes:
    storage = b"(X\7\0\0\0storagectorch\n%sStorage\nX\1\0\0\0%stQ" % (kind, key)
    arguments = b"(%s%s(%st(%stt" % (storage, offset, shape, strides)
    return b"\x80\2}X\1\0\0\0wctorch._utils\n_rebuild_tensor_v2\n%sRs." % arguments


def test_a_pickle_is_never_run(tmp_path):
    class MakesAFile:
        def __reduce__(self):
            return open, (str(tmp_path / "made"), "w")

    message = refusal(checkpoint(tmp_path, pickle.dumps({"w": MakesAFile()}, protocol=2)))
    assert re.search(r"names \w+\.open, .*nothing was run", message)
    assert not (tmp_path / "made").exists()


FAULTY_PICKLES = {
    "this is not CAM++: it has no head.": state_dict(),
    "the tensor w lacks values": state_dict(offset=b"K\1"),
    "lacks values": state_dict(shape=b"J\xff\xff\xff\x7f" * 3, strides=b"K\1" * 3),
    "is damaged": state_dict(offset=b"J\xff\xff\xff\xff"),
    "the tensor w is not contiguous": state_dict(strides=b"K\1K\2"),
    "more than 8 dimensions": state_dict(shape=b"K\1" * 9),
    "names torch.HalfStorage": state_dict(kind=b"Half"),
    "no weights in float32": state_dict(kind=b"Long"),
    "it has no model/data/1": state_dict(key=b"1"),
    "is cut short": state_dict()[:-1],
    "its entry epoch is no tensor": pickle.dumps({"epoch": 3}, protocol=2),
    "has the opcode 93": pickle.dumps([], protocol=2),
    "not of protocol 2": pickle.dumps({}, protocol=4),
    "over 8 times as large": b"(" * 100_000,
    "more than 2 MiB": np.random.default_rng(1).bytes(3 << 20),
}


@pytest.mark.parametrize("cause", FAULTY_PICKLES)
def test_a_faulty_pickle_is_refused(tmp_path, cause):
    assert cause in refusal(checkpoint(tmp_path, FAULTY_PICKLES[cause]))


def test_a_damaged_file_is_refused(tmp_path):
    file = tmp_path / "model.pt"
    assert "no such file" in refusal(file)
    whole = bytearray(speaker_model().read_bytes())
    file.write_bytes(whole[:-1000])
    assert "is cut short" in refusal(file)
    whole[len(whole) // 2] ^= 1
    file.write_bytes(whole)
    assert "is damaged; download or copy the file again" in refusal(file)
    assert "not numbers" in refusal(checkpoint(tmp_path, state_dict(), b"\xff" * 16))
