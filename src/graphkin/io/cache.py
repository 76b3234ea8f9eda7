"""A size-limited disk cache of arrays. A missing or corrupt entry is recomputed."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from graphkin.errors import GraphkinError
from graphkin.home import PACKAGE, get_cache_directory
from graphkin.io.results.staging import write_atomically

type Arrays = dict[str, Any]

DEFAULT_SIZE_MB = 4000


def _get_size_limit() -> float:
    """Return the limit in bytes."""
    megabytes = os.environ.get("GRAPHKIN_CACHE_MB") or DEFAULT_SIZE_MB
    try:
        return 1e6 * float(megabytes)
    except ValueError:
        raise GraphkinError(
            f"GRAPHKIN_CACHE_MB must be a number, not {megabytes!r}; 0 disables the cache."
        ) from None


@cache
def _compute_code_fingerprint() -> str:
    sources = b"".join(path.read_bytes() for path in sorted(PACKAGE.rglob("*.py")))
    return f"{hashlib.sha256(sources).hexdigest()} {np.__version__} {scipy.__version__}"


def _store_entry(arrays: Arrays, path: Path) -> None:
    """Write an entry if it fits, after evicting the least recently used ones."""
    free_bytes = _get_size_limit() - sum(np.asarray(array).nbytes for array in arrays.values())
    if free_bytes < 0:
        return
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)  # a network may be unpublished
    for entry in sorted(path.parent.iterdir(), key=lambda entry: -entry.stat().st_mtime):
        free_bytes -= entry.stat().st_size
        if free_bytes < 0:
            entry.unlink()
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        np.savez(file, **arrays)


def load_or_compute(key: object, compute: Callable[[], Arrays]) -> Arrays:
    """Return the cached result of `compute`, or call it and cache the result.

    Parameters
    ----------
    key : object
        Its `repr` must cover every input of `compute`. The source code of the package and the
        versions of NumPy and SciPy are added to it.
    compute : callable
        Returns values by name that `numpy.savez` can store without pickling.

    Returns
    -------
    dict
        The values by name. Those that come from the cache are arrays, even if they were scalars.
    """
    if not _get_size_limit():
        return compute()
    digest = hashlib.sha256(repr((key, _compute_code_fingerprint())).encode()).hexdigest()
    path = get_cache_directory() / "prepared" / f"{digest}.npz"
    # Reading verifies the archive's checksums, and a corrupt archive can raise almost any error.
    with suppress(Exception), path.open("rb") as file, np.load(file) as archive:
        arrays = {name: archive[name] for name in archive["parts"]}
        with suppress(OSError):
            path.touch()
        return arrays
    arrays = compute()
    with suppress(OSError):  # read-only, full, or pruned concurrently by another process
        _store_entry(arrays | {"parts": list(arrays)}, path)
    return arrays
