"""A result as the report reads it: its record, and its tables from files or from memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import StringIO
from pathlib import Path
from typing import Any, Self

import pandas as pd

from graphkin.errors import GraphkinError
from graphkin.formatting import format_list
from graphkin.io.results.record import RECORD, Record, migrate_format_1_table
from graphkin.io.results.write import format_table, read_result_table

_TEXT_COLUMNS = (
    *("query", "class", "removed", "screen", "suggested", "baseline", "sizes", "noise_sizes"),
    *("worst_member", "same_as", "missing", "networks", "column", "note", "aliases", "left_out"),
    *("group", "function", "candidates", "of", "direction"),
)
# The options whose files accompany the data, and so do not describe it.
_AUXILIARY_OPTIONS = "labels", "constraints", "genes_file", "metadata", "background", "ontology"
_STEP_DESCRIPTIONS = {
    "yeast": "reading the source",
    "dataset": "preparing the data",
    "pronet": "rebuilding the network",
    "sample_graph": "the graph of the samples",
    "trees": "removing one sample",
}
# By command, the table and column that hold the samples' classes.
_CLASS_COLUMNS = {"cluster": ("clusters", "label"), "trees": ("samples", "class")}


@dataclass(frozen=True)
class ReportedResult:
    """The output of one command. Create it with `read` or `from_tables`."""

    directory: Path | None  # None for a result in memory
    name: str
    about: str  # describes the data, such as "simulated interactome × planted complexes"
    record: Record
    edited_files: Sequence[str] = ()  # whose checksum differs from the record's
    missing_files: Sequence[str] = ()
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # of a result in memory

    @classmethod
    def read(cls, directory: Path, about: str = "") -> Self:
        """Read the record in `directory` and verify its tables' checksums."""
        record = Record.read(directory)
        file_names = [name for name in record.files if name.endswith(".tsv")]
        missing = [name for name in file_names if not (directory / name).is_file()]
        edited = record.find_edited_files(directory, file_names)
        if record.is_intact is False:
            edited.append(RECORD)
        return cls(directory, directory.name, about, record, edited, missing)

    @classmethod
    def from_tables(cls, record: Record, tables: Mapping[str, pd.DataFrame]) -> Self:
        """Wrap `tables`, by file stem, as they would be passed to `write_table`."""
        return cls(None, record.command, "", record, tables=tables)

    @property
    def modification_notice(self) -> str:
        """Sentences that name the files which differ from the record; empty if none does."""
        return " ".join(
            f"{format_list(names, len(names))} {'was' if len(names) == 1 else 'were'} {change} "
            f"after graphkin {self.command} ran."
            for change, names in (("edited", self.edited_files), ("deleted", self.missing_files))
            if names
        )

    @property
    def command(self) -> str:
        return self.record.command

    @property
    def step_description(self) -> str:
        return _STEP_DESCRIPTIONS.get(self.command, f"graphkin {self.command}")

    @property
    def settings(self) -> dict[str, Any]:
        return self.record.settings

    @property
    def label(self) -> str:
        """`name` with `about`."""
        return self.name if self.about in ("", self.name) else f"{self.name} ({self.about})"

    @property
    def export_label(self) -> str:
        """The label for a figure or table, which may be saved without the page's warnings."""
        return f"{self.label}, edited" if self.edited_files else self.label

    @property
    def software(self) -> str:
        return f"graphkin {self.record.versions.get('graphkin', '')}".strip()

    @property
    def data_description(self) -> str:
        """`about`, or else the names of the main input files."""
        settings, files = self.settings, [entry["file"] for entry in self.record.inputs]
        auxiliary = [settings.get(key) for key in _AUXILIARY_OPTIONS]
        auxiliary += [*(settings.get("names") or ()), *(settings.get("annotations") or ())]
        main_files = [file for file in files if file not in auxiliary] or files
        return self.about or format_list(main_files) or self.name

    @cached_property
    def classes(self) -> set[str]:
        """The sample classes that the result's figures colour."""
        if self.command not in _CLASS_COLUMNS:
            return set()
        table_name, column = _CLASS_COLUMNS[self.command]
        return set(self.read_table(table_name)[column]) - {""}

    def rename_to_subject(self) -> Self:
        """Return a copy that is named after its query, or else its main input file."""
        settings = self.settings
        if words := settings.get("genes") or settings.get("pick"):
            return replace(self, name=format_list((word.strip(",;") for word in words), 4))
        files = (settings.get(key) for key in ("genes_file", "sets", "expression", "clusters"))
        return replace(self, name=next((f for f in files if isinstance(f, str)), "the data"))

    def has_table(self, name: str) -> bool:
        """Whether the run wrote this table. Any other file in the directory is the user's."""
        if self.directory is None:
            return name in self.tables
        return f"{name}.tsv" in self.record.files and f"{name}.tsv" not in self.missing_files

    def read_table(self, name: str, text_columns: Iterable[str] = ()) -> pd.DataFrame:
        """Parse the table with this file stem. `text_columns` are never parsed as numbers."""
        text_columns = [*_TEXT_COLUMNS, *text_columns]
        if self.directory is None:
            # The round trip gives the values and types that the commands' figures are drawn from.
            return read_result_table(StringIO(format_table(self.tables[name])), text_columns)
        if not self.has_table(name):
            raise GraphkinError(
                f"{self.directory} lacks {name}.tsv. Run `graphkin {self.command}` again to "
                "restore it."
            )
        table = read_result_table(self.directory / f"{name}.tsv", text_columns)
        return (
            table if self.record.format > 1 else migrate_format_1_table(self.command, name, table)
        )

    def read_optional_table(self, name: str, text_columns: Iterable[str] = ()) -> pd.DataFrame:
        """As `read_table`, but empty if the run did not write the table."""
        return self.read_table(name, text_columns) if self.has_table(name) else pd.DataFrame()

    @contextmanager
    def translate_errors(self) -> Iterator[None]:
        """Raise a `GraphkinError` that names the directory if its files prove to be malformed."""
        try:
            yield
        except (LookupError, AttributeError, TypeError, ValueError) as error:
            if self.directory is None or isinstance(error, GraphkinError):
                raise
            raise GraphkinError(
                f"{self.directory} is not as `graphkin {self.command}` writes it ({error}). "
                "Run that command again."
            ) from error
