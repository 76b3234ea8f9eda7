"""Opening a table of labels or sample metadata in any format, and finding its sample column."""

import difflib
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from graphkin.data.sample_names import match_sample_names
from graphkin.errors import GraphkinError
from graphkin.io.cohorts import bioconductor, gct, geo, hdf5, matrices, r_data
from graphkin.io.cohorts.container import is_class_header, make_sample_names
from graphkin.io.tables.cells import compute_numeric_fraction, is_number
from graphkin.io.tables.files import InputFile
from graphkin.io.tables.frames import FrameTable
from graphkin.io.tables.layout import TableLayout
from graphkin.io.tables.profile import ColumnProfile, normalize_header
from graphkin.io.tables.table import InputTable

# In order of preference.
SAMPLE_ID_HEADERS = (matrices.SAMPLE_HEADERS, "id|name|(geo)?accession|gene")
LABEL_HEADERS = ("labels?", "class(es)?")
GROUP_HEADERS = "group|(sub|cell)?type|condition|cluster|diagnosis|phenotype|tissue|status"
_MISSING_VALUE = re.compile(
    r"|\[.*\]|'?-+|[?.]|#?n[./]?a\.?|nan|null|<na>|unk(nown)?|missing|unlabell?ed|unassigned"
    r"|(not|un)[ _]?(available|reported|applicable|determined|evaluated|specified|known)"
    r"|(?-i:None)",
    re.I,
)


def is_missing_value(cell: str) -> bool:
    return bool(_MISSING_VALUE.fullmatch(cell))


def open_sample_table(
    source: Any,
    layout: TableLayout,
    samples: Sequence[str] | None,
    label_column: str | None = None,
    is_metadata: bool = False,
) -> tuple[str, InputTable | None]:
    """The source's name for messages, and its table, or None for labels with only a header.

    Metadata always has a header; for labels it is inferred.
    """
    if isinstance(source, pd.DataFrame):
        name, table = "the sample sheet" if is_metadata else "the labels", source
    else:
        file = InputFile(source)
        name, table = file.name, read_sample_file(file, layout, samples)
    if isinstance(table, pd.DataFrame):
        if table.empty:
            raise GraphkinError(f"{name} holds no labels. Give a table of sample and label.")
        table = FrameTable(table, name, layout)
    elif len(table.head) == 1 and table.find_column(*LABEL_HEADERS) is not None and not is_metadata:
        return name, None
    table.resolve_header(
        not table.column_names and (is_metadata or _has_header(table, samples or (), label_column))
    )
    if table.column_count < 2:
        raise GraphkinError(f"{name} needs two columns: the sample and its label.")
    return name, table


def read_sample_file(
    file: InputFile, layout: TableLayout, samples: Sequence[str] | None
) -> InputTable | pd.DataFrame:
    """The file's sample metadata: a DataFrame indexed by sample, or a table yet to be parsed."""
    if gct.is_cls(file):
        return gct.read_cls(file, samples)
    if gct.is_gct(file):
        return gct.read_gct_metadata(file, layout)
    if geo.is_geo(file):
        return geo.read_geo_metadata(file)
    if hdf5.is_hdf5(file):
        metadata = hdf5.read_hdf5(file).metadata
        return pd.DataFrame() if metadata is None else metadata
    if r_data.is_r_data(file):
        return bioconductor.read_r_metadata(file, layout)
    table = InputTable(file, layout)
    header, samples = table.head[0].cells, samples or ()
    if (
        is_class_header(header[1:])
        and len(table.head) > 1
        and compute_numeric_fraction(table.head[-1].cells[1:]) == 1
    ):
        return pd.DataFrame({"class": header[1:]}, make_sample_names(header[1:]))
    if len(matches := match_sample_names(samples, header)) > max(2, len(samples) / 2):
        first_index = int(table.has_row_names())
        indices = [index for index, name in enumerate(header, first_index) if name in matches]
        return _read_metadata_rows(table, indices)
    return table


def _read_metadata_rows(table: InputTable, sample_indices: list[int]) -> pd.DataFrame:
    """Read a table with samples in columns, such as an expression table with a row of classes."""
    table.resolve_header(True)
    columns = {
        row.cells[0]: list(map(row.get_cell, sample_indices))
        for row in table.head
        if re.fullmatch(matrices.METADATA_HEADERS, normalize_header(row.cells[0]))
        or not compute_numeric_fraction(map(row.get_cell, sample_indices))
    }
    return pd.DataFrame(columns, index=[table.column_names[index] for index in sample_indices])


def _has_header(table: InputTable, samples: Sequence[str], label_column: str | None) -> bool:
    first_row, *body = table.head
    if set(samples) & set(first_row.cells) and any(
        set(samples) & set(row.cells) for row in body or [first_row]
    ):
        return False
    if table.find_column(*SAMPLE_ID_HEADERS, *LABEL_HEADERS, GROUP_HEADERS) is not None:
        return True
    if not first_row.cells[0] or label_column in first_row.cells or table.has_row_names():
        return True
    # An unrecognised header is not a number, does not recur in its column, and resembles no sample.
    if any(
        cell in table.get_head_cells(index, 1) or is_number(cell)
        for index, cell in enumerate(first_row.cells)
        if cell
    ):
        return False
    if any(
        compute_numeric_fraction(table.get_head_cells(index, 1)) == 1
        for index in range(table.column_count)
    ):
        return True
    return bool(samples) and not (
        match_sample_names(samples, first_row.cells)
        or any(difflib.get_close_matches(cell, samples) for cell in first_row.cells[:2])
    )


def find_sample_column(table: InputTable, samples: Sequence[str]) -> ColumnProfile:
    """The column that matches most of `samples`; ties are broken by header and uniqueness."""
    columns = [column for column in table.columns if not column.is_measurement][
        :100
    ] or table.columns

    def score_column(column: ColumnProfile) -> tuple[int, ...]:
        match_count = len(match_sample_names(samples, column.distinct_cells)) if samples else 0
        exact_count = len(column.distinct_cells.intersection(samples))
        if (
            column.is_numeric and match_count < len(column.distinct_cells) / 2
        ):  # coincidental matches
            match_count = exact_count = 0
        is_row_index = bool(table.column_names) and not column.header and not column.is_row_index
        header_matches = [column.is_named(pattern) for pattern in SAMPLE_ID_HEADERS]
        is_key = len(column.distinct_cells) == len(column.cells) and not column.is_row_index
        return match_count, exact_count, is_row_index, *header_matches, is_key

    return max(columns, key=score_column)
