"""The files in which shards store their part of a clustering's resamples."""

from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from graphkin.compute.arrays import Ints
from graphkin.errors import GraphkinError
from graphkin.formatting import format_count


def write_shard(
    path: Path, fingerprint: str, run_indices: Ints, partitions: Ints, branches: Ints
) -> None:
    np.savez_compressed(
        path, plan=fingerprint, runs=run_indices, partitions=partitions, branches=branches
    )


def read_shards(paths: list[Path], fingerprint: str, run_count: int) -> tuple[Ints, Ints]:
    """The partitions and branches of all `run_count` runs, in run order."""
    shards = []
    for path in paths:
        try:
            with np.load(path) as arrays:
                stored_fingerprint = arrays["plan"]
                shards.append([arrays[key] for key in ("runs", "partitions", "branches")])
        except OSError, ValueError, KeyError, EOFError, BadZipFile:
            raise GraphkinError(
                f"{path.parent} holds no readable {path.name}. "
                "Make it with `graphkin cluster --shard I/N`."
            ) from None
        if stored_fingerprint != fingerprint:
            raise GraphkinError(
                f"The shard in {path.parent} comes from other input or settings. Make it again."
            )
    run_indices, partitions, branches = map(np.concatenate, zip(*shards, strict=True))
    if sorted(run_indices) != list(range(run_count)):
        raise GraphkinError(
            f"The shards hold {format_count(len(run_indices), 'run')}, {len(set(run_indices))} of "
            f"them different, but {run_count} are needed. Give each of the N shards once."
        )
    order = np.argsort(run_indices)
    return partitions[order], branches[order]
