"""`run.json`. It holds nothing that varies with the directory, the clock or the threads."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from graphkin import __version__
from graphkin.diagnostics import Diagnostic, Severity, emit
from graphkin.errors import GraphkinError
from graphkin.io.results.write import write_text

if TYPE_CHECKING:
    import pandas as pd

RECORD = "run.json"
FORMAT = 2
# The record's lists of messages, beside `notes`, which holds all.
_SEVERITIES_BY_KEY = {
    "warnings": (Severity.WARNING, Severity.CAVEAT),
    "caveats": (Severity.CAVEAT,),
    "steps": (Severity.METHOD,),
    "omissions": (Severity.DROPPED,),
}
_LIBRARIES = ("numpy", "scipy", "pandas", "numba")


def compute_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def compute_checksums(directory: Path) -> dict[str, str]:
    """The checksum of each file below `directory`, by relative path."""
    paths = sorted(filter(Path.is_file, directory.rglob("*")))
    return {path.relative_to(directory).as_posix(): compute_sha256(path) for path in paths}


def _compute_record_checksum(stored: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(stored, sort_keys=True).encode()).hexdigest()


def _to_json_value(value: Any) -> Any:
    return (
        value.name if isinstance(value, Path) else getattr(value, "tolist", lambda: list(value))()
    )


@dataclass(frozen=True)
class Record:
    command: str
    settings: dict[str, Any]
    inputs: list[dict[str, Any]]  # each file's name and checksum, which a pipe lacks
    diagnostics: list[Diagnostic]
    versions: dict[str, str] = field(default_factory=dict)
    files: dict[str, str | None] = field(default_factory=dict)  # what it wrote, with checksums
    format: int = FORMAT  # of the tables beside it
    # Whether the stored record matches its own checksum; None if it has none, as up to 0.2.0.
    is_intact: bool | None = None
    digest: str | None = None  # of the workflow job's code, options and inputs; None outside a job

    @classmethod
    def from_run(
        cls,
        command: str,
        settings: Mapping[str, Any],
        inputs: Iterable[Path],
        diagnostics: Iterable[Diagnostic],
    ) -> Self:
        from importlib.metadata import version

        files = dict.fromkeys((p.name, compute_sha256(p) if p.is_file() else None) for p in inputs)
        return cls(
            command,
            json.loads(json.dumps(settings, sort_keys=True, default=_to_json_value)),
            [{"file": name, "sha256": checksum} for name, checksum in files],
            list(diagnostics),
            versions={"graphkin": __version__} | {name: version(name) for name in _LIBRARIES},
        )

    @classmethod
    def read(cls, directory: Path, name: str = RECORD) -> Self:
        """The record in a directory of results, whichever release wrote it."""
        try:
            stored = json.loads((directory / name).read_bytes())
            if checksum := stored.pop("sha256", None):
                stored["is_intact"] = checksum == _compute_record_checksum(stored)
            if (version := stored.setdefault("format", 1)) <= FORMAT:
                stored["diagnostics"] = _pop_diagnostics(stored)
                return cls(
                    **(_migrate_format_1_record(stored, directory) if version == 1 else stored)
                )
        except OSError, ValueError, LookupError, TypeError, AttributeError:
            raise GraphkinError(
                f"{directory} is not a directory of results: it has no readable {name}. Give one "
                "that a command wrote, such as `graphkin rank --folder` or `cluster --out`."
            ) from None
        raise GraphkinError(f"A newer graphkin wrote {directory}. Upgrade to open it.")

    def write(self, directory: Path, name: str = RECORD) -> None:
        """Store it beside the files in `directory`, which are all the run's own."""
        files = compute_checksums(directory)
        files.pop(name, None)
        stored: dict[str, Any] = {"format": self.format} | asdict(self) | {"files": files}
        del stored["is_intact"]
        stored["notes"] = [entry.pop("message") for entry in stored["diagnostics"]]
        stored |= {key: self.list_messages(*_SEVERITIES_BY_KEY[key]) for key in _SEVERITIES_BY_KEY}
        if not self.digest:
            del stored["digest"]
        stored["sha256"] = _compute_record_checksum(stored)
        write_text(json.dumps(stored, indent=2, ensure_ascii=False) + "\n", directory / name)

    def list_messages(self, *severities: Severity) -> list[str]:
        """The messages of the diagnostics with these severities, in order."""
        return [entry.message for entry in self.diagnostics if entry.severity in severities]

    def find_edited_files(self, directory: Path, names: Iterable[str]) -> list[str]:
        """Those of `names` in `directory` whose checksum differs from the recorded one."""
        present = (name for name in names if self.files.get(name) and (directory / name).is_file())
        return [name for name in present if compute_sha256(directory / name) != self.files[name]]

    def merge(self, others: Sequence[Record]) -> Self:
        """One record for runs on the same inputs. A setting that differs lists its values."""
        records: list[Record] = [self, *others]
        settings = {}
        for name in sorted({name for record in records for name in record.settings}):
            values = [record.settings[name] for record in records if name in record.settings]
            settings[name] = values[0]
            if any(value != values[0] for value in values):
                lists = (value if isinstance(value, list) else [value] for value in values)
                distinct = {json.dumps(item): item for items in lists for item in items}
                settings[name] = list(distinct.values())
        diagnostics = {entry.message: entry for record in records for entry in record.diagnostics}
        return replace(self, settings=settings, diagnostics=list(diagnostics.values()))


def _pop_diagnostics(stored: dict[str, Any]) -> list[Diagnostic]:
    """Join a stored record's `notes` with their codes. Up to 0.2.0 it had only their severities."""
    lists = {key: stored.pop(key, []) for key in _SEVERITIES_BY_KEY}
    messages = stored.pop("notes")
    if len(stored.get("diagnostics", ())) == len(messages):  # unless the user edited the notes
        return [
            Diagnostic(entry["code"], Severity(entry["severity"]), message, entry["values"])
            for entry, message in zip(stored.get("diagnostics", ()), messages, strict=True)
        ]
    severities = {text: _SEVERITIES_BY_KEY[key][0] for key in lists for text in lists[key]}
    return [
        Diagnostic(
            "technical_clusters" if text.startswith("The clusters may be technical:") else "",
            severities.get(text, Severity.INFO),
            text,
        )
        for text in messages
    ]


def warn_if_edited(directory: Path, *names: str) -> None:
    """Log a caveat for each of these files that an analysis reads from an edited result."""
    with suppress(GraphkinError):  # without a record, there is no checksum to compare
        record = Record.read(directory)
        for name in record.find_edited_files(directory, names):
            emit("input_edited", name=name, command=record.command)


def migrate_format_1_table(command: str, name: str, table: pd.DataFrame) -> pd.DataFrame:
    """Its confidence was the agreement of resamples, and any structure it found was clear."""
    if (command, name) == ("cluster", "clusters"):
        return table.assign(agreement=table.confidence, confidence=float("nan"))
    if (command, name) == ("cluster", "evidence"):
        return table.assign(structure=["none", "clear"][not table.favoured.iloc[0]])
    return table.assign(k="given") if command == "compare" else table


def _migrate_format_1_record(stored: dict[str, Any], directory: Path) -> dict[str, Any]:
    """It did not list its files, and kept layouts as pairs."""
    settings = stored["settings"]
    for name in [name for name in settings if name.endswith("_layout")]:
        settings[name] = dict(settings[name])
    evaluation = "ranks summary differences per_set curve coverage"
    evaluation += " tuning" if settings.get("tune") else ""
    tables = {
        "rank": "candidates queries members names nodes edges",
        "evaluate": evaluation,
        "summarise": evaluation,
        "cluster": "clusters linkage stability evidence markers heat_map effects"
        + (" consensus" if settings.get("runs") else "")
        + (" graph" if settings.get("graph") else ""),
        "stability": "summary distribution",
        "compare": "scores summary",
        "trees": "samples linkage removal",
        "sample_graph": "edges",
        "pronet": "pronet screens size",
    }.get(stored["command"], "")
    names = [f"{table}.tsv" for table in tables.split()]
    names += {"rank": ["subnetwork.graphml"], "cluster": ["tree.nwk"]}.get(stored["command"], [])
    if (directory / "choice-of-k.pdf").is_file() and (directory / "choice-of-k.png").is_file():
        figures = ("dendrogram", "heat-map", "consensus", "choice-of-k")
        names += [f"{figure}.{suffix}" for figure in figures for suffix in ("pdf", "png")]
    return stored | {"files": dict.fromkeys(names)}
