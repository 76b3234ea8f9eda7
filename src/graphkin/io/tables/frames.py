"""Adapts a DataFrame to `InputTable`, so that R and Python objects use the same readers as text."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from graphkin.diagnostics.option_usage import record_option_usage
from graphkin.io.tables.cells import TableRow, normalize_cell
from graphkin.io.tables.layout import TableLayout
from graphkin.io.tables.table import MAX_PROFILED_CELLS, InputTable


def format_cell(value: Any) -> str:
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    return normalize_cell(str(value))


class FrameTable(InputTable):
    """Only the rows that are inspected become text. `read_columns` takes the values directly.

    An index becomes the first column, unless it is unnamed and holds integers.
    """

    def __init__(self, frame: pd.DataFrame, name: str, layout: TableLayout) -> None:
        if layout.sheet:
            record_option_usage("sheet", f"{name} is no workbook")
        has_default_index = frame.index.dtype.kind in "iu" and frame.index.name is None
        has_header = frame.columns.dtype.kind not in "iu"
        self.column_names = [str(column) for column in frame.columns] if has_header else []
        if not has_default_index:
            self.column_names = [str(frame.index.name or ""), *map(str, frame.columns)]
            frame = frame.reset_index(names="\0", allow_duplicates=True)
        self.frame, self.name, self.layout = frame, name, layout
        self.column_count, self.suffix, self.stem, self.separator = frame.shape[1], "", name, "\t"
        self._source_type, self._title_count, self._comment_lines = "frame", 0, set()
        head_length = max(MAX_PROFILED_CELLS // max(self.column_count, 200), 5)
        self.head = list(self._iter_slice(slice(head_length)))
        if not self.head:
            raise self.make_parse_error(1, "there are no rows of data.")

    def _iter_slice(self, rows: slice) -> Iterator[TableRow]:
        row_numbers = range(1, len(self.frame) + 1)[rows]
        for number, values in zip(row_numbers, self.frame.iloc[rows].to_numpy(object), strict=True):
            yield TableRow(number, list(map(format_cell, values)))

    def iter_rows(self) -> Iterator[TableRow]:
        return self._iter_slice(slice(None))

    def _sample_rows(self, max_count: int) -> list[TableRow]:
        return list(self._iter_slice(slice(None, None, math.ceil(len(self.frame) / max_count))))

    def resolve_header(self, has_header: bool) -> None:
        """Do nothing, since a DataFrame's header is separate from its rows."""

    def has_row_names(self) -> bool:
        return False

    def skip_rows(self, count: int) -> None:
        self.frame, self.head = self.frame.iloc[count:], self.head[count:]
