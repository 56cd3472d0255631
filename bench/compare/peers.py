"""The other programs that transcribe. Every run is a new process."""

import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from bench.compare import ROOT
from bench.compare.engines import CORES, Run
from bench.compare.manifest import Recording
from bench.compare.model_files import is_parakeet
from bench.compare.process import run_measured, run_worker
from bench.compare.word_times import Word

PeerWay = Literal["side by side", "batched", "alone"]


@dataclass(frozen=True)
class Peer:
    name: str
    runs_parakeet: bool  # Or else Whisper.
    converter: str
    worker: str
    environment: tuple[str, ...] = ()
    requirements: str | None = None  # The name of its own set, if it cannot share ours.

    def transcribe(
        self, model: str, recordings: list[Recording], detect_language: bool, way: PeerWay
    ) -> Run:
        job = {"model": converted(self, model), "cores": CORES, "way": way}
        answer, peak = self.run(self.worker, job | _inputs(recordings, detect_language))
        return Run(**answer, peak_megabytes=peak)

    def run(self, worker: str, job: dict[str, Any]) -> tuple[Any, float]:
        python = _python_with(self.requirements) if self.requirements else sys.executable
        return run_worker(worker, job, *self.environment, python=python)


# NumPy's idle threads would spin on the model's cores.
ONE_NUMPY_THREAD = "OPENBLAS_NUM_THREADS=1"
NO_TELEMETRY = "OPENVINO_TELEMETRY_OPTOUT=1", "NNCF_CI=1"

FASTER_WHISPER = Peer("faster-whisper", False, "peer_model", "peer")
PEERS = {
    "faster-whisper": FASTER_WHISPER,
    "openvino": Peer(
        "OpenVINO GenAI",
        False,
        "openvino_model",
        "openvino_peer",
        (ONE_NUMPY_THREAD, *NO_TELEMETRY),
        requirements="openvino",
    ),
    "onnx-asr": Peer("onnx-asr", True, "onnx_asr_model", "onnx_asr_peer", (ONE_NUMPY_THREAD,)),
}


def ready_for(model: str, chosen: list[Peer]) -> list[Peer]:
    """Those that run the model, with their form of it made."""
    own = [peer for peer in chosen if peer.runs_parakeet == is_parakeet(model)]
    for peer in own:
        converted(peer, model)
    return own


@cache
def converted(peer: Peer, model: str) -> str:
    """The folder of the peer's own form of the model. The first call can take minutes."""
    folder, _ = peer.run(peer.converter, {"model": model})
    for file in Path(folder).iterdir():
        _read_into_page_cache(file)
    return str(folder)


@cache
def _python_with(requirements: str) -> str:
    tools = run_measured([str(ROOT / "scripts/python-env"), requirements]).stdout.decode().strip()
    return f"{tools}/python"


def _read_into_page_cache(file: Path) -> None:
    """Troupe's weights are there after its warm-up, so the peer's must be too."""
    with file.open("rb") as stream:
        while stream.read(1 << 20):
            pass


def transformers_words(
    model: str, recordings: list[Recording], detect_language: bool
) -> list[list[Word]]:
    answer, _ = run_worker("reference", {"model": model} | _inputs(recordings, detect_language))
    return [[Word(*word) for word in words] for words in answer]


def _inputs(recordings: list[Recording], detect_language: bool) -> dict[str, Any]:
    return {"inputs": [(str(r.path), None if detect_language else r.language) for r in recordings]}
