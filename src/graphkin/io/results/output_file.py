"""A single file or stream that the user names as an output."""

import filecmp
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from graphkin.io.results.fingerprints import find_producers, store_fingerprint
from graphkin.io.results.policy import Origin, OverwritePolicy, back_up_if_needed, check_writable
from graphkin.io.results.signatures import Signature
from graphkin.io.results.staging import create_staging_directory, defer_signals
from graphkin.io.results.write import write_table, write_text

if TYPE_CHECKING:
    import pandas as pd


def _find_descriptor(path: Path) -> int | None:
    """The open file descriptor that `path` stands for, as /dev/stdout and /dev/fd/3 do."""
    parent = path.parent.resolve()
    if parent == Path("/dev/fd").resolve() and path.name.isdecimal():
        return int(path.name)
    return _find_descriptor(parent / path.readlink()) if path.is_symlink() else None


@dataclass(frozen=True)
class OutputFile:
    """A file that is replaced atomically, as `policy` allows, or a stream that is written to.

    A symbolic link stays, and its target is the output.
    """

    path: Path
    option: str  # names the output in messages
    producer: str  # what writes it; only the same producer's earlier output is its own
    policy: OverwritePolicy
    signature: Signature | None = None

    @property
    def is_stream(self) -> bool:
        try:
            mode = self.path.stat().st_mode
        except FileNotFoundError, NotADirectoryError:
            return False
        return stat.S_ISFIFO(mode) or stat.S_ISCHR(mode) or _find_descriptor(self.path) is not None

    @property
    def _target(self) -> Path:
        return self.path.resolve() if self.path.is_symlink() else self.path

    def list_target_paths(self) -> list[Path]:
        return [] if self.is_stream else [self.path.resolve()]

    def check(self) -> None:
        """Raise unless the policy allows the write."""
        if self.is_stream:
            self.policy.check_paths(self.option, {self.path: Origin.NONE})
        else:
            self._check_target()

    def _check_target(self) -> Origin:
        origin = self._find_origin()
        self.policy.check_paths(self.option, {self._target: origin})
        check_writable(self.option, self._target.parent)
        return origin

    def _find_origin(self) -> Origin:
        if not self.path.is_file():
            return Origin.FOREIGN if self.path.exists() else Origin.NONE
        if not self.path.stat().st_size:  # as `mktemp` leaves it
            return Origin.NONE
        if producers := find_producers(self.path):
            return Origin.OWN if self.producer in producers else Origin.FOREIGN
        return Origin.UNVERIFIED if self.signature and self.signature(self.path) else Origin.FOREIGN

    @contextmanager
    def stage(self) -> Iterator[Path]:
        """Yield a temporary path, whose content is published once the block succeeds."""
        is_stream = self.is_stream
        with create_staging_directory(None if is_stream else self._target.parent) as directory:
            yield (staged_path := directory / "output")
            if is_stream:
                self._copy_to_stream(staged_path)
            else:
                self._replace_target(staged_path)

    def _copy_to_stream(self, staged_path: Path) -> None:
        # Opening /dev/stdout anew would lose the offset of the file that the shell redirects to.
        descriptor = _find_descriptor(self.path)
        descriptor = os.open(self.path, os.O_WRONLY) if descriptor is None else os.dup(descriptor)
        sys.stdout.flush()
        with os.fdopen(descriptor, "wb") as stream, staged_path.open("rb") as content:
            shutil.copyfileobj(content, stream)

    def _replace_target(self, staged_path: Path) -> None:
        target, origin = self._target, self._check_target()  # it may have changed during the work
        store_fingerprint(staged_path, self.producer)
        with defer_signals():
            if target.is_file():
                shutil.copymode(target, staged_path)
                if not filecmp.cmp(target, staged_path, shallow=False):
                    back_up_if_needed(target, origin)
            staged_path.replace(target)

    def write_text(self, text: str) -> None:
        with self.stage() as staged_path:
            write_text(text, staged_path)

    def write_table(self, table: pd.DataFrame) -> None:
        with self.stage() as staged_path:
            write_table(table, staged_path)


class OutputArchive(OutputFile):
    """A zip archive of exported files, with the interface of `ExportDirectory.stage`."""

    @contextmanager
    def stage(self) -> Iterator[Path]:
        """Yield an empty directory, whose files are archived once the block succeeds."""
        with super().stage() as staged_path:
            (directory := staged_path.with_name("members")).mkdir()
            yield directory
            with ZipFile(staged_path, "w") as archive:
                for path in sorted(directory.iterdir()):
                    member = ZipInfo(path.name)  # undated, so the same files give the same bytes
                    member.external_attr = (stat.S_IFREG | 0o644) << 16
                    archive.writestr(member, path.read_bytes(), ZIP_DEFLATED)
