"""Parses selected columns of a table, fast and in little memory.

Arrow parses each block of text. A block that it cannot parse (short rows, comments, thousands
separators, invalid cells) is parsed again row by row, which also gives errors a line number.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from graphkin.compute.arrays import Floats, Ints
from graphkin.data.sparse import MAX_STORED_VALUES
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.io.tables.cells import (
    MISSING_VALUES,
    TableRow,
    detect_decimal_mark,
    find_ambiguous_point,
    is_number,
    normalize_cell,
    parse_number,
)
from graphkin.io.tables.frames import FrameTable, format_cell
from graphkin.io.tables.table import InputTable

_TEXT_TYPE = pa.dictionary(pa.int32(), pa.string())

type _ParsedBlock = tuple[Ints, list[pa.Array], Floats]  # ordered as in ParsedColumns


@dataclass(frozen=True)
class ParsedColumns:
    line_numbers: Ints  # of each row in the file
    text: list[pd.Categorical]
    numbers: Floats  # rows × numeric columns, NaN where missing


@dataclass(frozen=True)
class _BlockParser:
    table: InputTable
    text_indices: Sequence[int]
    numeric_indices: Sequence[int]
    decimal: str | None

    def parse(self, first_line: int, block: str) -> _ParsedBlock:
        return self._parse_with_arrow(first_line, block) or self._parse_by_row(first_line, block)

    def _parse_with_arrow(self, first_line: int, block: str) -> _ParsedBlock | None:
        """Return None if Arrow fails, or if its result could differ from `_parse_by_row`'s."""
        table = self.table
        text_fields = [f"f{index + table.column_offset}" for index in self.text_indices]
        numeric_fields = [f"f{index + table.column_offset}" for index in self.numeric_indices]
        types = dict.fromkeys(numeric_fields, pa.float64()) | dict.fromkeys(text_fields, _TEXT_TYPE)
        data = block.encode()
        try:
            parsed = csv.read_csv(
                pa.py_buffer(data),
                csv.ReadOptions(
                    use_threads=False, block_size=len(data) + 1, autogenerate_column_names=True
                ),
                csv.ParseOptions(delimiter=table.separator, ignore_empty_lines=False),
                csv.ConvertOptions(
                    column_types=types,
                    include_columns=list(types),
                    null_values=list(MISSING_VALUES),
                    decimal_point=self.decimal or ".",
                    check_utf8=False,
                ),
            ).combine_chunks()
        except pa.ArrowException:
            return None
        row_count = parsed.num_rows
        first_row = next(table.split_block(first_line, block.partition("\n")[0]), None)
        if (
            not first_row
            or first_row.column_count > table.column_count
            or len(first_row.cells) > table.column_count + 1
        ):
            return None
        if '"' in block and row_count != block.count("\n") + (not block.endswith("\n")):
            return None
        text = [parsed[field].chunk(0) for field in text_fields]
        for column in text if table.separator == " " else text[:1]:
            if pc.any(pc.match_substring_regex(column.dictionary, r'^\s*([#"]|$)')).as_py():
                return None
        values = np.empty((row_count, 0))
        if numeric_fields:
            batch = parsed.select(numeric_fields).to_batches()[0]
            values = np.asarray(batch.to_tensor(null_to_nan=True))
        return np.arange(first_line, first_line + row_count, dtype=np.int32), text, values

    def _parse_by_row(self, first_line: int, block: str) -> _ParsedBlock:
        rows = list(self.table.split_block(first_line, block))
        values = np.empty((len(rows), len(self.numeric_indices)))
        for row_index, row in enumerate(rows):
            self._check_column_count(row)
            values[row_index] = [self._parse_cell(row, index) for index in self.numeric_indices]
        text = [
            pa.array([row.get_cell(index) for row in rows], _TEXT_TYPE)
            for index in self.text_indices
        ]
        return np.array([row.line for row in rows], dtype=np.int32), text, values

    def _check_column_count(self, row: TableRow) -> None:
        is_truncated = len(self.numeric_indices) > 1 and len(row.cells) <= max(self.numeric_indices)
        if is_truncated or row.column_count > self.table.column_count:
            raise self.table.make_parse_error(
                row.line,
                f"expected {self.table.column_count} cells but found {row.column_count}. "
                "Correct the row, and quote names that contain the separator.",
            )

    def _parse_cell(self, row: TableRow, index: int) -> float:
        table, cell = self.table, row.get_cell(index)
        value = parse_number(cell, self.decimal)
        if value is not None:
            return value
        if is_number(cell):
            raise table.make_parse_error(
                row.line,
                f"the decimal mark of {cell!r} in {table.get_column_label(index)} is ambiguous or "
                f"inconsistent. {table.layout.format_hint('decimal=comma', 'decimal=point')}",
            )
        raise _make_number_error(table, row.line, index, cell)


def _make_number_error(table: InputTable, line: int, index: int, cell: str) -> GraphkinError:
    return table.make_parse_error(
        line, f"{cell!r} in {table.get_column_label(index)} is not a number. Correct or remove it."
    )


def _to_categorical(chunks: list[pa.Array]) -> pd.Categorical:
    column = pa.chunked_array(chunks, _TEXT_TYPE).combine_chunks()
    cells = np.array([normalize_cell(cell) for cell in column.dictionary.to_pylist()], dtype=object)
    codes, categories = pd.factorize(cells)
    return pd.Categorical.from_codes(
        codes.astype(np.int32)[column.indices.to_numpy()], pd.Index(categories, dtype=object)
    )


def _read_frame_columns(
    table: FrameTable, text_indices: Sequence[int], numeric_indices: Sequence[int]
) -> ParsedColumns:
    text = []
    for index in text_indices:
        codes, categories = pd.factorize(table.frame.iloc[:, index], use_na_sentinel=False)
        text.append(pd.Categorical(np.array(list(map(format_cell, categories)), object))[codes])
    values = table.frame.iloc[:, list(numeric_indices)].copy(deep=False)
    for position, dtype in enumerate(values.dtypes):
        if dtype.kind not in "biuf":
            cells = list(map(format_cell, values.iloc[:, position]))
            numbers = [parse_number(cell, ".") for cell in cells]
            if None in numbers:
                row = numbers.index(None)
                raise _make_number_error(table, row + 1, numeric_indices[position], cells[row])
            values.isetitem(position, numbers)
    matrix = values.to_numpy(float, na_value=np.nan)
    return ParsedColumns(np.arange(1, len(values) + 1), text, matrix)


def _resolve_decimal_mark(table: InputTable, numeric_indices: Sequence[int]) -> str | None:
    cells = [row.get_cell(index) for row in table.head for index in numeric_indices[:50]]
    decimal = table.layout.decimal or detect_decimal_mark(cells)
    if decimal is None and (cell := find_ambiguous_point(cells)):
        hint = table.layout.format_hint("decimal=point", "decimal=comma")
        raise GraphkinError(f"{table.name}: the point in {cell} may mark thousands. {hint}")
    if decimal == ",":
        emit("decimal_commas_detected", file=table.name)
    return decimal


def read_columns(
    table: InputTable, text_indices: Sequence[int], numeric_indices: Sequence[int] = ()
) -> ParsedColumns:
    """Parse all rows of the selected columns.

    Parameters
    ----------
    table : InputTable
        After `resolve_header`.
    text_indices, numeric_indices : sequence of int
        The columns to read as text and as numbers, from 0. They must be disjoint.

    Returns
    -------
    ParsedColumns
        `line_numbers` and each of `text` have shape (rows,), and `numbers` has shape
        (rows, len(numeric_indices)). Columns are in the order of the indices.
    """
    if set(text_indices) & set(numeric_indices):
        raise GraphkinError(f"{table.name} needs a column of names beside its numbers.")
    if isinstance(table, FrameTable):
        return _read_frame_columns(table, text_indices, numeric_indices)
    decimal = _resolve_decimal_mark(table, numeric_indices)
    parser = _BlockParser(table, text_indices, numeric_indices, decimal)
    line_numbers: list[Ints] = []
    text_chunks: list[list[pa.Array]] = [[] for _ in text_indices]
    buffer = bytearray()  # grows in place; concatenating blocks would need twice the memory
    row_count = total_line_count = 0
    for first_line, block in table.iter_blocks():
        block_lines, block_text, block_values = parser.parse(first_line, block)
        line_numbers.append(block_lines)
        buffer += block_values.tobytes()
        for chunks, chunk in zip(text_chunks, block_text, strict=True):
            chunks.append(chunk)
        row_count += len(block_lines)
        # Fail early on a huge table: counting lines is far faster than parsing them.
        if not total_line_count and row_count * len(numeric_indices) > MAX_STORED_VALUES // 20:
            total_line_count = sum(text.count("\n") for _, text in table.iter_blocks())
        if max(row_count, total_line_count - 1) * len(numeric_indices) > MAX_STORED_VALUES:
            raise GraphkinError(
                f"{table.name} exceeds the limit of {MAX_STORED_VALUES:,} values. "
                "Keep only the rows and columns that you need."
            )
    return ParsedColumns(
        np.concatenate(line_numbers),
        [_to_categorical(chunks) for chunks in text_chunks],
        np.frombuffer(buffer).reshape(row_count, len(numeric_indices)),
    )
