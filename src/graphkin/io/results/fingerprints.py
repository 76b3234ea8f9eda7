"""Proof that a single output file is unchanged since a command wrote it.

A TSV file cannot embed its own checksum, so that is stored in the file's extended attributes, or
in a log in the cache where the file system has none, as on NFS 3. Losing a fingerprint costs one
backup copy, never data.
"""

import os
from contextlib import suppress
from pathlib import Path

from graphkin.home import get_cache_directory
from graphkin.io.results.record import compute_sha256

ATTRIBUTE = "user.graphkin.output"
LOG_NAME = "outputs.log"


def store_fingerprint(path: Path, producer: str) -> None:
    """Record that `producer` wrote the present content of `path`."""
    fingerprint = f"{compute_sha256(path)} {producer}".encode()
    with suppress(OSError, AttributeError):  # only Linux has os.setxattr
        os.setxattr(path, ATTRIBUTE, fingerprint)
        return
    with suppress(OSError):
        get_cache_directory().mkdir(parents=True, exist_ok=True)
        with (get_cache_directory() / LOG_NAME).open("ab") as log:
            log.write(fingerprint + b"\n")


def find_producers(path: Path) -> set[str]:
    """The producers known to have written exactly the present content of `path`."""
    fingerprints: list[bytes] = []
    with suppress(OSError, AttributeError):
        fingerprints.append(os.getxattr(path, ATTRIBUTE))
    with suppress(OSError):
        fingerprints += (get_cache_directory() / LOG_NAME).read_bytes().splitlines()
    prefix = f"{compute_sha256(path)} ".encode()
    matches = (fingerprint for fingerprint in fingerprints if fingerprint.startswith(prefix))
    return {match.removeprefix(prefix).decode(errors="replace") for match in matches}
