"""A directory that the user names as an output. Files with other names stay as they are."""

import json
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from graphkin.errors import GraphkinError
from graphkin.io.results.manifests import (
    EXPORT_MANIFEST,
    Manifest,
    read_export_checksums,
    read_result_manifest,
    recover_manifest,
)
from graphkin.io.results.policy import Origin, OverwritePolicy, back_up_if_needed, check_writable
from graphkin.io.results.record import RECORD, compute_checksums, compute_sha256
from graphkin.io.results.staging import create_staging_directory, defer_signals
from graphkin.io.results.write import write_text


@dataclass(frozen=True)
class OutputDirectory:
    """A directory whose files are replaced together, as `policy` allows, or not at all."""

    path: Path
    option: str  # names the output in messages
    policy: OverwritePolicy
    names: Collection[str] = ()  # of the files to write, as far as they are known before the work
    manifest_name: str = RECORD

    def read_manifest(self, names: Collection[str]) -> Manifest:
        """The earlier files that are replaced or removed when the files in `names` are written."""
        raise NotImplementedError

    def list_target_paths(self) -> list[Path]:
        return [self.path.resolve() / name for name in self.names]

    def check(self) -> None:
        """Raise unless the policy allows writing the files in `names`."""
        check_writable(self.option, self.path)
        self._check_names(self.names, self.read_manifest(self.names))

    def _check_names(self, names: Iterable[str], manifest: Manifest) -> dict[Path, Origin]:
        origins = {self.path / name: self._find_origin(name, manifest) for name in sorted(names)}
        self.policy.check_paths(self.option, origins, self.manifest_name)
        return origins

    def _find_origin(self, name: str, manifest: Manifest) -> Origin:
        path = self.path / name
        if not path.is_file():
            return Origin.FOREIGN if os.path.lexists(path) else Origin.NONE
        if name not in manifest:
            return Origin.FOREIGN if path.stat().st_size else Origin.NONE
        if not manifest[name]:
            return Origin.UNVERIFIED
        return Origin.OWN if compute_sha256(path) in manifest[name] else Origin.EDITED

    @contextmanager
    def stage(self) -> Iterator[Path]:
        """Yield an empty directory, whose files are published once the block succeeds."""
        parent = self.path if self.path.is_dir() else self.path.parent
        with create_staging_directory(parent) as staging_directory:
            yield staging_directory
            with defer_signals():
                self._publish(staging_directory)

    def _publish(self, staging_directory: Path) -> None:
        if not self.path.exists():
            with suppress(OSError):  # another job may have created it since
                staging_directory.rename(self.path)
                return
        checksums = compute_checksums(staging_directory)
        manifest = self.read_manifest(checksums)
        origins = self._check_names(checksums, manifest)
        for name in sorted(manifest.keys() - checksums.keys()):
            if (path := self.path / name).is_file() and not self.policy.is_input(path):
                back_up_if_needed(path, self._find_origin(name, manifest))
                path.unlink()
        for name in sorted(checksums, key=lambda name: name == self.manifest_name):
            if (path := self.path / name).is_file():
                if compute_sha256(path) == checksums[name]:
                    continue
                back_up_if_needed(path, origins[path])
            path.parent.mkdir(parents=True, exist_ok=True)
            (staging_directory / name).replace(path)  # replaces a symbolic link, not its target


@dataclass(frozen=True, kw_only=True)
class ResultDirectory(OutputDirectory):
    """The result of one `command`, with its `run.json`. It supersedes all of the earlier one.

    A result that shares its directory has a record named after its main file: FILE.run.json.
    """

    command: str
    digest: str | None = None  # for the record, if a workflow job writes it

    def read_manifest(self, names: Collection[str]) -> Manifest:
        command, manifest = read_result_manifest(self.path, self.manifest_name)
        if not command and self.manifest_name != RECORD:
            main_name = self.manifest_name.removesuffix(f".{RECORD}")
            return recover_manifest(self.path / main_name)
        if not command and self.digest:
            return dict.fromkeys(set(names) - {RECORD}, ())  # until `_publish` compares headers
        if command not in (None, self.command):
            raise GraphkinError(
                f"{self.option} names {self.path}, which holds the result of `graphkin {command}`. "
                "Choose another directory."
            )
        return manifest

    def _publish(self, staging_directory: Path) -> None:
        """A job also restores a result that has lost its record, if a table's header shows that."""
        is_foreign = self.digest and not self._shares_header(staging_directory)
        output = replace(self, digest=None) if is_foreign else self
        OutputDirectory._publish(output, staging_directory)

    def _shares_header(self, staging_directory: Path) -> bool:
        """Whether an existing table has its successor's header; true if no table is staged."""
        tables = {path: self.path / path.name for path in staging_directory.glob("*.tsv")}
        return not tables or any(
            old.is_file() and _read_header(old) == _read_header(new) for new, old in tables.items()
        )


def back_up_edits(record_path: Path, paths: Iterable[Path]) -> None:
    """Copy those of a result's files that differ from its record, before they are replaced."""
    _, manifest = read_result_manifest(record_path.parent, record_path.name)
    for path in filter(Path.is_file, paths):
        if path.parent == record_path.parent and compute_sha256(path) not in manifest.get(
            path.name, ()
        ):
            back_up_if_needed(path, Origin.EDITED if path.name in manifest else Origin.UNVERIFIED)


def _read_header(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.readline()


@dataclass(frozen=True)
class ExportDirectory(OutputDirectory):
    """Figures or tables. Earlier exports with other names stay."""

    manifest_name: str = EXPORT_MANIFEST

    def read_manifest(self, names: Collection[str]) -> Manifest:
        checksums = read_export_checksums(self.path)
        if (path := self.path / EXPORT_MANIFEST).is_file():
            checksums[EXPORT_MANIFEST] = compute_sha256(path)
        return {name: [checksums[name]] for name in names if name in checksums}

    def _publish(self, staging_directory: Path) -> None:
        checksums = read_export_checksums(self.path) | compute_checksums(staging_directory)
        write_text(json.dumps(checksums, indent=1), staging_directory / EXPORT_MANIFEST)
        super()._publish(staging_directory)
