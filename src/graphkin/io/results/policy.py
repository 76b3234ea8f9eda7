"""The one policy on which existing files an output may replace."""

import os
import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count
from pathlib import Path
from typing import Protocol

from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.formatting import format_list
from graphkin.io.results.manifests import list_manifest_paths


class Origin(Enum):
    """Where the content at an output's path comes from."""

    NONE = auto()  # there is no file, or an empty one
    OWN = auto()  # this command wrote it, as its checksum proves
    EDITED = auto()  # this command wrote it, and its checksum has changed since
    UNVERIFIED = (
        auto()
    )  # it has the signature of this command's output, but no checksum proves that
    FOREIGN = auto()


@dataclass(frozen=True)
class OverwritePolicy:
    """What one run may replace.

    An input, a directory or a file of another result is never replaced. A foreign file is replaced
    only with `force`, which the user sets by `force_option` where the caller offers one.
    """

    inputs: Collection[Path] = ()
    force: bool = False
    force_option: str | None = None

    def is_input(self, path: Path) -> bool:
        """Whether `path` is an input file under any name, symbolic and hard links included."""
        return path.is_file() and any(map(path.samefile, filter(Path.is_file, self.inputs)))

    def check_paths(
        self, option: str, origins: Mapping[Path, Origin], manifest_name: str | None = None
    ) -> None:
        """Raise unless every path in `origins` may be replaced.

        `option` names the output in messages. `manifest_name` is the name of the manifest that the
        output itself rewrites; a file that any other manifest lists belongs to another result.
        """
        listed_paths: set[Path] = set()
        for directory in {path.parent for path in origins}:
            listed_paths |= list_manifest_paths(directory, ignored=manifest_name)
        protected: dict[str, Callable[[Path], bool]] = {
            "an input of this run": self.is_input,
            "a directory": Path.is_dir,
            "part of another result": lambda path: path in listed_paths,
        }
        for reason, applies in protected.items():
            if paths := list(filter(applies, origins)):
                raise GraphkinError(
                    f"{option} would replace {format_list(paths)}: {reason}. Choose another path."
                )
        foreign_paths = [path for path, origin in origins.items() if origin is Origin.FOREIGN]
        if foreign_paths and not self.force:
            override = f", or add {self.force_option} to replace it" if self.force_option else ""
            raise GraphkinError(
                f"{option} would replace {format_list(foreign_paths)}: not earlier output of this "
                f"command. Move the existing file or choose another path{override}."
            )


def back_up_if_needed(path: Path, origin: Origin) -> None:
    """Copy a file that is about to be replaced or removed, if it may hold the user's edits."""
    if origin not in (Origin.EDITED, Origin.UNVERIFIED):
        return
    label = "edited" if origin is Origin.EDITED else "earlier"
    candidates = (path.with_stem(f"{path.stem}.{label}-{number}") for number in count(1))
    backup = next(candidate for candidate in candidates if not os.path.lexists(candidate))
    shutil.copy2(path, backup)
    if origin is Origin.EDITED:
        emit("edited_file_kept", path=path, backup=backup.name)
    else:
        emit("unverified_file_kept", path=path, backup=backup.name)


def check_writable(option: str, directory: Path) -> None:
    """Raise unless files can be created in `directory`, which need not exist yet."""
    existing = next(filter(os.path.lexists, (directory, *directory.parents)))
    if not (existing.is_dir() and os.access(existing, os.W_OK | os.X_OK)):
        raise GraphkinError(
            f"{option} needs {existing} to be a writable directory. Choose another path."
        )


class Output(Protocol):
    @property
    def option(self) -> str: ...

    def check(self) -> None: ...

    def list_target_paths(self) -> Sequence[Path]:
        """The resolved paths of the files that it will write, as far as they are known."""


def check_outputs(*outputs: Output | None) -> None:
    """Before the work starts, apply the policy to each output, and refuse outputs that collide."""
    options_by_path: dict[Path, str] = {}
    for output in filter(None, outputs):
        output.check()
        paths = output.list_target_paths()
        for path in paths:
            for other_path, other_option in options_by_path.items():
                if path.is_relative_to(other_path) or other_path.is_relative_to(path):
                    raise GraphkinError(
                        f"{other_option} and {output.option} both write "
                        f"{min(path, other_path)}. Choose another path for one of them."
                    )
        options_by_path |= dict.fromkeys(paths, output.option)
