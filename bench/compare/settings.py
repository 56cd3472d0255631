"""What a workload is given."""

from dataclasses import dataclass
from pathlib import Path

from bench.compare.engines import Troupe
from bench.compare.manifest import Recording
from bench.compare.peers import Peer


@dataclass(frozen=True)
class Setup:
    troupe: Troupe
    recordings: list[Recording]
    scratch: Path
    voice: str
    rounds: int
    with_peer: bool
    peers: list[Peer]  # Those that may be raced at transcribing.
    long_hours: float
    client_counts: list[int]
    plot: Path | None
    long_minutes: float
    max_requests: int
    overload_requests: int
    share_seconds: int
    keyword_lists: Path | None
    soak_minutes: int
    soak_cores: float | None
    kokoro_voice: str
