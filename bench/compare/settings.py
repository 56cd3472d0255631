"""What a workload is given."""

from dataclasses import dataclass
from pathlib import Path

from bench.compare.engines import Troupe
from bench.compare.manifest import Recording


@dataclass(frozen=True)
class Setup:
    troupe: Troupe
    recordings: list[Recording]
    scratch: Path
    voice: str
    rounds: int
    with_peer: bool
    long_hours: float
    client_counts: list[int]
    plot: Path | None
    long_minutes: float
    max_requests: int
    overload_requests: int
    share_seconds: int
    keyword_lists: Path | None
