"""Measures Troupe beside its peers. Speed is seconds of audio for each second of work."""

import argparse
import json
import os
import shlex
import sys
import tempfile
from pathlib import Path

from bench.compare import ROOT, BenchError, report
from bench.compare.engines import Troupe
from bench.compare.manifest import read_manifest, select
from bench.compare.peers import PEERS, Peer
from bench.compare.settings import Setup
from bench.compare.workloads import WORKLOADS

BINARY = Path(os.environ.get("TROUPE_BINARY") or ROOT / "build/bin/troupe")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    add = parser.add_argument
    add("manifests", nargs="+", metavar="manifest", help="with the columns file, language and text")
    add("workloads", nargs="+", metavar="workload", help=f"any of {', '.join(WORKLOADS)}")
    add("--model", default="openai/whisper-base", help="or a folder, parakeet, auto (%(default)s)")
    add("--voice", default="en_US-ljspeech-medium", help="name or file (%(default)s)")
    add("--prefix", type=comma_list, default=[], help="only files that start so, as in a/,b/")
    add("--language", type=comma_list, default=[], help="only these languages, as in de,fr")
    add("--detect-language", action="store_true", help="tell neither side the language")
    add(
        "--rounds", type=count, default=3, help="runs of each side; the median counts (%(default)s)"
    )
    add("--hours", type=float, default=3, help="of audio, for the long workloads (%(default)s)")
    add("--troupe-only", action="store_true", help="leave the peers out")
    add("--peers", type=peer_list, default=",".join(PEERS), help="to transcribe (%(default)s)")
    add(
        "--troupe-flags", type=shlex.split, default=[], help="as in --troupe-flags='--padding full'"
    )
    add("--json", type=Path, metavar="FILE", help="also write the results to this file")
    add("--plot", type=Path, metavar="FILE", help="draw chart or sizing in this file, as SVG")
    add = parser.add_argument_group("sizing").add_argument
    add("--clients", type=counts, default="1,2,4,8,16,32,64", help="the levels (%(default)s)")
    add = parser.add_argument_group("serving").add_argument
    add("--long-minutes", type=count, default=10, help="length of the long file (%(default)s)")
    add("--max-requests", type=count, default=256, help="the server's limit (%(default)s)")
    add("--overload-requests", type=count, default=1000, help="to complete in all (%(default)s)")
    add = parser.add_argument_group("shares").add_argument
    add("--share-seconds", type=count, default=20, help="for each row (%(default)s)")
    add = parser.add_argument_group("keywords, unspoken-keywords").add_argument
    add("--keyword-lists", type=Path, metavar="FILE", help="columns: file rare_words biasing_list")
    add = parser.add_argument_group("soak").add_argument
    add("--soak-minutes", type=count, default=60, help="its length (%(default)s)")
    add("--soak-cores", type=float, help="pause, so as to use only so many cores on average")
    add("--kokoro-voice", default="af_heart", help="name or file (%(default)s)")
    arguments = parser.parse_intermixed_args()
    while len(arguments.manifests) > 1 and arguments.manifests[-1] in WORKLOADS:
        arguments.workloads.insert(0, arguments.manifests.pop())
    for name in arguments.workloads:
        if name not in WORKLOADS:
            parser.error(f"there is no workload '{name}'; choose from {', '.join(WORKLOADS)}")
    return arguments


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number of at least 1")
    return int(text)


def counts(text: str) -> list[int]:
    return [count(item.strip()) for item in text.split(",")]


def comma_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def peer_list(text: str) -> list[Peer]:
    for name in comma_list(text):
        if name not in PEERS:
            raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(PEERS)}")
    return [PEERS[name] for name in comma_list(text)]


def compare(arguments: argparse.Namespace, scratch: Path) -> None:
    listed = [row for manifest in arguments.manifests for row in read_manifest(Path(manifest))]
    recordings = select(listed, arguments.prefix, arguments.language)
    troupe = Troupe(BINARY, arguments.model, arguments.detect_language, arguments.troupe_flags)
    setup = Setup(
        troupe,
        recordings,
        scratch,
        voice=arguments.voice,
        rounds=arguments.rounds,
        with_peer=not arguments.troupe_only,
        peers=[] if arguments.troupe_only else arguments.peers,
        long_hours=arguments.hours,
        client_counts=arguments.clients,
        plot=arguments.plot,
        long_minutes=arguments.long_minutes,
        max_requests=arguments.max_requests,
        overload_requests=arguments.overload_requests,
        share_seconds=arguments.share_seconds,
        keyword_lists=arguments.keyword_lists,
        soak_minutes=arguments.soak_minutes,
        soak_cores=arguments.soak_cores,
        kokoro_voice=arguments.kokoro_voice,
    )
    conditions = report.conditions(troupe) | {
        "Recordings": str(len(recordings)),
        "Rounds": str(setup.rounds),
    }
    print("\n".join(f"- {name}: {value}" for name, value in conditions.items()), flush=True)
    troupe.warm_up(recordings)
    tables = {}
    for workload in arguments.workloads:
        made = WORKLOADS[workload](setup)
        for name, rows in (made if isinstance(made, dict) else {workload: made}).items():
            tables[name] = rows
            print(f"\n### {name}\n\n{report.markdown_table(rows)}", flush=True)
    if arguments.json:
        arguments.json.write_text(json.dumps({"conditions": conditions, **tables}, indent=2) + "\n")


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory() as folder:
            compare(parse_arguments(), Path(folder))
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
