"""Where jobs find the files that a config names."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from graphkin.errors import GraphkinError
from graphkin.io.sources import find_source
from graphkin.io.tables.sidecars import find_main_file, find_sidecar_files
from graphkin.workflow.digests import compute_digest, get_checksum

DOWNLOADS = "resources/downloads"
_COMPRESSED = (".gz", ".zip", ".xlsx", ".bz2", ".xz")
_STRING_MB = 600  # as text; that of human, since a download's size is not known beforehand


@dataclass
class InputFiles:
    """Filled where the run starts, and stored for nodes that cannot see the user's files."""

    copy_directory: str
    is_remote: bool  # whether jobs read from a bucket
    locations: dict[str, list[str]] = field(default_factory=dict)  # a file, then its companions
    copies: dict[str, str] = field(default_factory=dict)  # each copy's source
    sources: list[str] = field(default_factory=list)  # read in place, and no rule's output
    megabytes: dict[str, float] = field(default_factory=dict)  # as text
    checksums: dict[str, str] = field(default_factory=dict)  # of downloads and copies' sources

    def add(self, file: str, has_rule: Callable[[str], bool]) -> None:
        """Decide whether jobs read `file` in place or from a copy."""
        if "{" in file or "}" in file:
            raise GraphkinError(f"Snakemake cannot take braces in a path. Rename {file}.")
        path = Path(file)
        if str(path.parent) == DOWNLOADS and has_rule(file):
            self._add_download(path)
        elif has_rule(str(path)):
            self.locations[file] = [str(path)]
        elif path.exists():
            main_file = find_main_file(path)
            self._add_source(file, [main_file, *find_sidecar_files(main_file).values()])
        else:
            raise GraphkinError(f"The config names {file}, but {Path.cwd()} has no such file.")

    def _add_download(self, path: Path) -> None:
        """STRING's files have no checksum in the catalogue, but a version in their names."""
        if checksum := find_source(path.name).sha256:
            if path.is_file() and checksum != get_checksum(path):
                raise GraphkinError(
                    f"{path} does not have the catalogue's checksum. Delete it to fetch it again."
                )
            self.checksums[str(path)] = checksum
        location = self._add_copy(path, checksum or "") if self.is_remote else str(path)
        self.locations[str(path)] = [location]
        self.megabytes[location] = _STRING_MB if not checksum and "links" in path.name else 0

    def _add_source(self, file: str, paths: list[Path]) -> None:
        # Snakemake fails a job whose input is dated after its output.
        if self.is_remote or any(path.stat().st_mtime > time.time() for path in paths):
            content = [get_checksum(path) for path in paths]
            self.checksums |= dict(zip(map(str, paths), content, strict=True))
            self.locations[file] = [self._add_copy(path, content) for path in paths]
        else:
            self.locations[file] = list(map(str, paths))
            self.sources += self.locations[file]
        for path, location in zip(paths, self.locations[file], strict=True):
            expansion = 5 if path.suffix.lower() in _COMPRESSED else 1
            self.megabytes[location] = expansion * path.stat().st_size / 1e6

    def _add_copy(self, path: Path, content: object) -> str:
        copy = f"{self.copy_directory}/{compute_digest(content)}/{path.name}"
        self.copies[copy] = str(path)
        return copy

    def find_checksum(self, location: str) -> str | None:
        """The checksum of a local input, or of a copy's source; None if that is missing."""
        path = self.copies.get(location, location)
        return get_checksum(path) if Path(path).is_file() else self.checksums.get(path)

    def sum_megabytes(self, paths: Iterable[str]) -> float:
        """The size of a job's inputs. With a bucket, their paths have a prefix."""
        files = [f"/{path}" for path in paths]
        sizes = self.megabytes.items()
        return sum(size for name, size in sizes for file in files if file.endswith(f"/{name}"))
