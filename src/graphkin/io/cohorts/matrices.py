"""Reading the numbers of a plain table, in the orientation of the file."""

import re
from itertools import takewhile

import numpy as np
import pandas as pd

from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.formatting import format_list
from graphkin.io.tables.cells import (
    MISSING_VALUES,
    TableRow,
    compute_numeric_fraction,
    is_decimal_or_negative,
    is_number,
)
from graphkin.io.tables.columns import read_columns
from graphkin.io.tables.profile import ColumnProfile, normalize_header
from graphkin.io.tables.table import InputTable

SAMPLE_HEADERS = "(sample|patient|subject|cell|specimen|array|item|barcode)s?(id|name)?"
METADATA_HEADERS = "label|class|group|batch|cluster"
_ID_HEADERS = (
    f"{SAMPLE_HEADERS}|(gene|probe|probeset|feature|transcript|image)s?(id|name|symbol)?"
    "|id(ref)?|name|symbol"
)
# Columns that may be numeric, but are not measurements.
_ANNOTATION_HEADERS = (
    rf"{_ID_HEADERS}|entrez.*|.*geneid|chr(om(osome)?)?|start|end|stop|strand|(gene)?length|gi"
    f"|numotus|description|gweight|gorder|{METADATA_HEADERS}"
)
_ROW_INDEX_HEADERS = "|unnamed0"  # as R and pandas write them
_INSPECTED_COLUMNS = 40  # enough to classify a row


def is_annotation(header: str) -> bool:
    return bool(re.fullmatch(_ANNOTATION_HEADERS, normalize_header(header)))


def read_matrix(table: InputTable, description: str = "a table of values") -> pd.DataFrame:
    """The numbers with their row and column names, without annotation rows and columns."""
    table.resolve_header(not table.column_names and _has_header(table))
    if metadata_rows := find_metadata_rows(table):
        emit(
            "annotation_rows_skipped",
            source=table.name,
            rows=[row.cells[0] for row in metadata_rows],
        )
        table.skip_rows(len(metadata_rows))
    name_index = _find_name_column(table)
    _reject_long_format(table, name_index)
    excluded = {name_index, *table.resolve_columns(*table.layout.columns)}
    value_indices = [
        index
        for index in range(table.column_count)
        if index not in excluded
        and not (index == 0 and table.is_named(0, _ROW_INDEX_HEADERS))
        and not is_annotation(table.get_column_label(index))
        and not _is_text_column(table, index)
        and not (table.is_named(index, "") and not any(table.get_head_cells(index)))
    ]
    # GEO names every sample by its accession; its other columns annotate the probes.
    accession_indices = [index for index in value_indices if table.is_named(index, r"gsm\d+")]
    if accession_indices and table.find_column("idref") == 0:
        value_indices = accession_indices
    return read_value_columns(table, name_index, value_indices, description)


def read_value_columns(
    table: InputTable, name_index: int | None, value_indices: list[int], description: str
) -> pd.DataFrame:
    """The columns `value_indices`, with row names from the column `name_index`."""
    if not value_indices:
        raise GraphkinError(
            f"{table.name} has no column of numbers. Is it the expression table? "
            + table.layout.format_hint("separator=NAME")
        )
    columns = read_columns(table, [] if name_index is None else [name_index], value_indices)
    if name_index is None:
        row_names = np.asarray([f"row{index + 1}" for index in range(len(columns.line_numbers))])
        details = ["no names for the rows"]
    else:
        row_names = np.asarray(columns.text[0])
        details = [f"names in {table.get_column_label(name_index)}"]
    used = {name_index, *value_indices}
    if unused := [
        table.get_column_label(index) for index in range(table.column_count) if index not in used
    ]:
        details.append(f"{format_list(unused)} set aside as annotation")
    table.emit_format(description, details)
    row_index = pd.Index(
        row_names, dtype=object, name="".join(table.column_names[name_index or 0 :][:1])
    )
    headers = [table.get_column_label(index) for index in value_indices]
    return pd.DataFrame(columns.numbers, row_index, headers, copy=False)


def find_metadata_rows(table: InputTable) -> list[TableRow]:
    """The text rows directly under the header, such as a row of classes."""
    last_indices = range(1, table.column_count)[-_INSPECTED_COLUMNS:]
    value_indices = [
        index
        for index in last_indices
        if compute_numeric_fraction(table.get_head_cells(index)) > 0.5
    ]

    def is_text_row(row: TableRow) -> bool:
        cells = [cell for cell in map(row.get_cell, value_indices) if cell not in MISSING_VALUES]
        return len(cells) > 1 and not any(map(is_number, cells))

    return list(takewhile(is_text_row, table.head))


def _has_header(table: InputTable) -> bool:
    first_row, *body = table.head
    cells = [cell for cell in first_row.cells[1:] if cell not in MISSING_VALUES]
    if not first_row.cells[0] or table.find_column(_ID_HEADERS) == 0 or table.has_row_names():
        return True
    if not cells or not is_number(cells[-1]):  # annotations come first, samples last
        return True
    if any(map(is_decimal_or_negative, cells)):
        return False
    body_cells = (cell for row in body for cell in row.cells[1:])
    if table.layout.header is None and not any(map(is_decimal_or_negative, body_cells)):
        raise table.make_parse_error(
            first_row.line,
            "these integers may be sample names or values. "
            + table.layout.format_hint("header=yes", "header=no"),
        )
    return True


def _find_name_column(table: InputTable) -> int | None:
    """The index of the first column of row names. A column of row numbers is the last resort."""
    if table.layout.columns:
        return table.resolve_column(table.layout.columns[0])
    candidates = table.columns[:12] + table.columns[12:][-3:]
    first = candidates[0]
    by_content = [
        column
        for column in candidates
        if not (column.is_numeric or column.is_free_text or column.is_flag)
        and len(column.distinct_cells) > 0.6 * len(column.cells)
    ]
    by_header = [
        column
        for column in candidates
        if column.is_named(_ID_HEADERS) and not column.is_measurement
    ]
    by_content = [
        column
        for column in by_content
        if not column.is_serial or column in by_header or not column.header
    ] or by_content
    if first in by_content or (first in by_header and not (first.is_row_index and by_content)):
        return 0
    if first.is_named(_ROW_INDEX_HEADERS) or (table.column_names and not first.header):
        later_indices = [column.index for column in by_header[:1] + by_content[:1] if column.index]
        return later_indices[0] if later_indices and first.is_row_index else 0
    if best := [column for column in by_header if column in by_content] or by_content or by_header:
        return best[0].index
    stems = [re.sub(r"\d+", "", normalize_header(name)) for name in table.column_names]
    has_sample_name = bool(stems) and stems[0] in stems[1:]
    has_values = has_sample_name or first.is_measurement or _is_correlated(*table.columns[:2])
    return None if first.is_numeric and has_values else 0


def _is_correlated(first: ColumnProfile, second: ColumnProfile | None = None) -> bool:
    """The counts of two samples correlate; numeric gene ids and counts do not."""
    if second is None or first.is_row_index or not 20 < len(first.numbers) == len(second.numbers):
        return False
    pair = pd.DataFrame({"first": first.numbers, "second": second.numbers})
    return bool(pair.corr("spearman").iloc[0, 1] > 0.5)


def _is_text_column(table: InputTable, index: int) -> bool:
    cells = [cell for cell in table.get_head_cells(index) if cell not in MISSING_VALUES]
    return (
        bool(cells) and not all(map(is_number, cells[:3])) and compute_numeric_fraction(cells) < 0.5
    )


def _reject_long_format(table: InputTable, name_index: int | None) -> None:
    """Raise if the table has a row for each pair of a gene and a sample."""
    if (
        name_index is None
        or table.column_count >= 8
        or len(names := table.columns[name_index].cells) <= 8
    ):
        return
    for column in table.columns:
        pair_count = len(set(zip(names, column.cells, strict=True)))
        is_crossed = pair_count == len(names) == len(set(names)) * len(column.distinct_cells)
        if (
            is_crossed
            and not column.is_numeric
            and min(len(column.distinct_cells), len(set(names))) > 1
        ):
            labels = map(table.get_column_label, (name_index, column.index))
            problem = f"it has a row for each {' and '.join(labels)}"
            raise table.make_ambiguity_error(
                problem, hint="Pivot it, so that each sample has a column."
            )
