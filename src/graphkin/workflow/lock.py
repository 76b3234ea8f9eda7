"""One run at a time in a directory."""

import fcntl
import os
import sys
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from graphkin.errors import GraphkinError


@cache  # holds the lock, also for a workflow that uses ours twice
def acquire_lock(directory: Path) -> FileLock:
    """Unlike Snakemake's lock, this one ends with the process, however that ends."""
    lock = FileLock(directory / ".graphkin" / "lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise GraphkinError(
            f"Another run is working in {directory}. Wait for it to end, or stop it."
        ) from None
    # Jobs outlive a Snakemake that is killed alone, and would write over the next run's work. All
    # that a job inherits is its standard streams, so a locked, empty file becomes its input.
    with (directory / ".graphkin" / "jobs").open("a+") as inherited:
        try:
            fcntl.flock(inherited, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print("Waiting for the jobs that a killed run left behind.", file=sys.stderr)
            fcntl.flock(inherited, fcntl.LOCK_EX)
        os.dup2(inherited.fileno(), 0)
    return lock
