"""The lists of files that graphkin wrote into a directory, with their checksums."""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from graphkin.errors import GraphkinError
from graphkin.io.results.record import RECORD, Record, compute_sha256
from graphkin.io.results.signatures import REPORT_FILE_PATTERN, is_report_page, is_stacked_table

EXPORT_MANIFEST = ".graphkin-files.json"  # for figures and tables, which have no record
# By file name, the checksums that graphkin's own content may have; empty if they are unknown.
type Manifest = Mapping[str, Collection[str]]


def _is_below(name: str) -> bool:
    return not Path(name).is_absolute() and ".." not in Path(name).parts


def read_result_manifest(directory: Path, record_name: str = RECORD) -> tuple[str | None, Manifest]:
    """The command whose result `directory` holds, and its files, by the record `record_name`."""
    try:
        record = Record.read(directory, record_name)
    except GraphkinError:
        return None, {}
    manifest = {
        name: [checksum] if checksum else []
        for name, checksum in record.files.items()
        if _is_below(name)
    }
    if record.is_intact is None and "metadata.tsv" in manifest:
        manifest["metadata.tsv"] = []  # 0.2.0 listed the user's own sheet, if its copy equalled it
    manifest[record_name] = (
        [] if record.is_intact is False else [compute_sha256(directory / record_name)]
    )
    return record.command, manifest


def recover_manifest(path: Path) -> Manifest:
    """The manifest of the workflow's report or table at `path`, where it has no record.

    Release 0.2.0 kept the checksums under `work/placed`. Without those, files count as unverified
    if `path` has the signature of that output.
    """
    is_page = path.suffix == ".html"
    stored = path.parent / ("work/placed" if is_page else "../work/placed/tables") / path.stem
    for file in stored.glob("*.json"):
        with suppress(ValueError):
            checksums = json.loads(file.read_bytes())
            return {name: [checksums[name]] for name in filter(_is_below, checksums)}
    if path.is_file() and not (is_report_page if is_page else is_stacked_table)(path):
        return {}
    exports = (*path.parent.glob("figures/*"), *path.parent.glob("tables/papers/*"))
    earlier = [file for file in exports if re.fullmatch(REPORT_FILE_PATTERN, file.name)]
    return dict.fromkeys([path.name, *(str(file.relative_to(path.parent)) for file in earlier)], ())


def read_export_checksums(directory: Path) -> dict[str, str]:
    """The checksum of each exported file in `directory`, by name."""
    try:
        return dict(json.loads((directory / EXPORT_MANIFEST).read_bytes()))
    except OSError, ValueError, TypeError:
        return {}


def list_manifest_paths(directory: Path, ignored: str | None = None) -> set[Path]:
    """The manifests in `directory` and their files, except the manifest named `ignored`."""
    names: set[str] = set()
    for record_name in {path.name for path in directory.glob(f"*{RECORD}")} - {ignored}:
        names.update(read_result_manifest(directory, record_name)[1])
    if ignored != EXPORT_MANIFEST and (exported := read_export_checksums(directory)):
        names.update(exported, [EXPORT_MANIFEST])
    return {directory / name for name in names if Path(name).name == name}
