"""Digests of all that decides a job's result: code, options and the content of its inputs."""

import ast
import hashlib
import json
from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from graphkin.home import PACKAGE
from graphkin.io.results.record import compute_sha256
from graphkin.options.declare import to_list

LIBRARIES = ("numpy", "scipy", "pandas", "numba", "scikit-learn")
_DRAWING_PACKAGES = ("plotting", "report")


def compute_digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:10]


def get_checksum(path: str | Path) -> str:
    """Many jobs share an input, which is read again only after it has changed."""
    status = Path(path).stat()
    return _compute_checksum(Path(path), status.st_ino, status.st_ctime_ns, status.st_size)


@cache
def _compute_checksum(path: Path, *status: int) -> str:
    return compute_sha256(path)


def compute_source_digests() -> dict[str, str]:
    """By top-level package. That of `cli` ignores comments and docstrings."""
    contents: dict[str, list[str]] = {}
    for path in sorted([*PACKAGE.rglob("*.py"), *PACKAGE.glob("report/templates/*.*")]):
        package = path.relative_to(PACKAGE).parts[0]
        is_cli = package == "cli"
        content = (
            ast.dump(ast.parse(path.read_bytes(), optimize=2)) if is_cli else compute_sha256(path)
        )
        contents.setdefault(package, []).append(content)
    return {package: compute_digest(files) for package, files in contents.items()}


def compute_code_digests(sources: Mapping[str, str]) -> dict[str, str]:
    """The digest of the code that computes, and of the code that also draws the report."""
    computing = {name: sources[name] for name in sources.keys() - {*_DRAWING_PACKAGES, "workflow"}}
    analysis = compute_digest(computing, [version(name) for name in LIBRARIES])
    report = compute_digest(
        analysis, [sources[name] for name in _DRAWING_PACKAGES], version("matplotlib")
    )
    return {"analysis": analysis, "report": report}


def compute_input_digest(inputs: Any, find_checksum: Callable[[str], str | None]) -> str:
    """Of a job's named inputs. Directories play no part, as they differ on a cloud's nodes."""
    files = {name: to_list(paths) for name, paths in inputs.items() if paths}
    return compute_digest({
        name: [(Path(path).name, find_checksum(path)) for path in paths]
        for name, paths in files.items()
    })  # fmt: skip
