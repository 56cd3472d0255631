"""Transcribes a folder of recordings into Parquet, on Ray Data. Each file gets one row.

Every machine must see the folder, and the output, under the same path.
"""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow as pa
import ray

import troupe

FILES_IN_BATCH = 64
FILES_AT_ONCE = 16
# With this given, a batch in which no file fails, or all do, has the same columns as any other.
WORD = pa.struct([("text", pa.string()), ("start", pa.float64()), ("end", pa.float64())])
SCHEMA = pa.schema(
    [
        ("path", pa.string()),
        ("text", pa.string()),
        ("language", pa.string()),
        ("duration", pa.float64()),
        ("words", pa.list_(WORD)),
        ("warnings", pa.list_(pa.string())),
        ("error", pa.string()),
    ]
)


class Transcriber:
    """Ray makes one in each worker."""

    def __init__(self, model: str, cores: int) -> None:
        self.runtime = troupe.Runtime(model, threads=cores)
        self.runtime.load()  # A model that cannot be had fails the job, and not each file.

    def __call__(self, batch: pa.Table) -> pa.Table:
        with ThreadPoolExecutor(FILES_AT_ONCE) as pool:
            rows = pool.map(self.row_of, batch["path"].to_pylist())
            return pa.Table.from_pylist(list(rows), SCHEMA)

    def row_of(self, path: bytes) -> dict[str, Any]:
        shown = path.decode(errors="backslashreplace")
        try:
            transcript = self.runtime.transcribe(os.fsdecode(path))
        except (troupe.InvalidInput, OSError) as error:  # Any other is no fault of the file.
            return {"path": shown, "error": str(error)}
        return {
            "path": shown,
            "text": transcript.text,
            "language": transcript.language,
            "duration": transcript.duration,
            "words": [asdict(word) for word in transcript.words],
            "warnings": transcript.warnings,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path, help="a new folder")
    parser.add_argument("--model", default="auto")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--cores", type=int, default=2, help="for each worker")
    parser.add_argument("--gpus", type=int, default=0, help="for each worker")
    arguments = parser.parse_args()
    paths = sorted(path.absolute() for path in arguments.folder.rglob("[!.]*") if path.is_file())
    if not paths:
        parser.error(f"there are no files in {arguments.folder}")
    if arguments.output.exists():
        parser.error(f"{arguments.output} exists, and its rows would be mixed with the new ones")

    files = ray.data.from_items([{"path": os.fsencode(path)} for path in paths])
    rows = files.map_batches(
        Transcriber,
        fn_constructor_args=(arguments.model, arguments.cores),
        batch_format="pyarrow",
        batch_size=FILES_IN_BATCH,
        compute=ray.data.ActorPoolStrategy(size=arguments.workers),
        num_cpus=arguments.cores,
        num_gpus=arguments.gpus,
    )
    # The workers may hold every core, so writing must not wait for one.
    rows.write_parquet(str(arguments.output.absolute()), ray_remote_args={"num_cpus": 0})


if __name__ == "__main__":
    main()
