"""The table reader that all formats share: detects the separator, title lines and header."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import dropwhile, islice, pairwise
from string import digits
from typing import Any, Literal

from graphkin.diagnostics import emit
from graphkin.diagnostics.option_usage import record_option_usage
from graphkin.errors import GraphkinError
from graphkin.formatting import format_list
from graphkin.io.tables.cells import (
    TableRow,
    compute_numeric_fraction,
    detect_separator,
    is_comment,
    split_rows,
)
from graphkin.io.tables.excel import convert_worksheet, is_workbook
from graphkin.io.tables.files import InputFile
from graphkin.io.tables.layout import SEPARATORS, TableLayout
from graphkin.io.tables.profile import ColumnProfile, normalize_header

MAX_PROFILED_CELLS = 40_000
_HEAD_LINES = 200
_HEAD_CHARACTERS = 2**20
_MAX_TITLE_ROWS = 10
_MAX_PREVIEW_COLUMNS = 40
_SEPARATOR_NAMES = {separator: name for name, separator in SEPARATORS.items()}
_CBIOPORTAL_TYPES = {"STRING", "NUMBER", "BOOLEAN"}  # in the third line of its clinical files
_ID_HEADER = "(gene|protein|sample|probe)(id|name|symbol)?|id|name|symbol"
_COMMON_HEADER = (
    f"{_ID_HEADER}|(gene|protein|node)[12ab]|(complex|set)(id|name)?|orf|source|target|from|to"
    "|weight|(combined)?score|label|class|link|organism|description"
)


def _is_common_header(row: TableRow, rows: Sequence[TableRow]) -> bool:
    """Whether `row` consists of common column names. gene1 above gene3 and gene5 is data."""
    names = [normalize_header(cell) for cell in row.cells[:20]]
    has_duplicates = len(set(row.non_missing_cells)) < len(row.non_missing_cells)
    if not names or compute_numeric_fraction(row.cells[:20]) or has_duplicates:
        return False
    common_count = sum(bool(re.fullmatch(_COMMON_HEADER, name)) for name in names)
    if not re.fullmatch(_ID_HEADER, names[0]) and common_count < 2:
        return False
    stems = (
        normalize_header(other.get_cell(0)).rstrip(digits) for other in rows if other is not row
    )
    return not names[0][-1:].isdigit() or names[0].rstrip(digits) not in stems


def _count_title_rows(rows: list[TableRow], separator: str, ragged: bool) -> int:
    """Count the leading rows that precede a common header, or whose length marks them as titles."""
    modal_count = Counter(row.column_count for row in rows[::-1]).most_common(1)[0][0]
    for index, row in enumerate(rows[:-1][:_MAX_TITLE_ROWS]):
        if row.column_count >= max(2, modal_count - 1) and _is_common_header(row, rows):
            return index
    for index, (row, next_row) in enumerate(pairwise(rows[: _MAX_TITLE_ROWS + 1])):
        is_short = row.column_count < modal_count
        is_single_cell = is_short and len(row.non_missing_cells) == 1
        if ragged:
            is_title = is_single_cell and " " in row.non_missing_cells[0]
        elif separator == " ":
            precedes_gap = is_short and next_row.line > row.line + 1
            is_title = precedes_gap or not modal_count - 1 <= row.column_count <= modal_count
        else:
            is_title = (
                is_single_cell
                or row.column_count <= modal_count / 2
                or len(row.cells) < modal_count - 1
            )
        if not is_title:
            return index
    return 0


class InputTable:
    """Rows of cells from delimited text or a worksheet.

    A reader detects its format from `head`, calls `resolve_header`, reads all rows with
    `iter_rows` or the faster `read_columns`, and calls `emit_format`.

    Parameters
    ----------
    file : InputFile
    layout : TableLayout
        The user's overrides.
    ragged : bool
        Whether rows may differ in length.
    end_marker : str, optional
        The table ends before the first line with this prefix.

    Attributes
    ----------
    head : list of TableRow
        About the first 200 rows, without titles and comments, and without the resolved header.
    column_names : list of str
        Empty until `resolve_header` accepts a header.
    column_count : int
    column_offset : int
        The number of empty columns to the left of the table. Column indices exclude them.
    """

    def __init__(
        self,
        file: InputFile,
        layout: TableLayout,
        *,
        ragged: bool = False,
        end_marker: str | None = None,
    ) -> None:
        is_sheet = is_workbook(file)
        if layout.sheet:
            record_option_usage("sheet", None if is_sheet else f"{file.name} is no workbook")
        if layout.object:
            record_option_usage("object", f"{file.name} is no R file")
        self.file = convert_worksheet(file, layout) if is_sheet else file
        self.name, self.stem, self.suffix = file.name, file.stem, file.suffix
        self.layout, self.end_marker = layout, end_marker
        self.column_names: list[str] = []
        self._source_type: Literal["text", "sheet", "frame"] = "sheet" if is_sheet else "text"
        self._comment_lines: set[int] = set()
        self._first_line = (layout.skip or 0) + 1

        lines = self._read_head_lines()
        self.separator = layout.separator or detect_separator(lines)
        rows = list(split_rows(lines, self.separator, self._first_line))
        if (
            rows[2:]
            and {cell.lstrip("#") for cell in rows[2].non_missing_cells} <= _CBIOPORTAL_TYPES
        ):
            rows = list(dropwhile(lambda row: row.cells[0].startswith("#"), rows))
        data_rows = [row for row in rows if not is_comment(row.cells[0])]
        if not data_rows:
            raise GraphkinError(f"{self.name} holds no rows of data. Check that it is complete.")

        self.column_offset = min(row.cells.index(row.non_missing_cells[0]) for row in data_rows)
        data_rows = [self._remove_offset(row) for row in data_rows]
        self._title_count = (
            _count_title_rows(data_rows, self.separator, ragged) if layout.skip is None else 0
        )
        self.head = data_rows[self._title_count :]
        preceding = [row for row in rows if row.line < self.head[0].line]
        if preceding and not self.column_offset and self._is_commented_header(preceding[-1]):
            self.head.insert(0, preceding[-1])
        self._first_line = self.head[0].line
        self.column_count = max(row.column_count for row in self.head)

    def _read_head_lines(self) -> list[str]:
        lines: list[str] = []
        character_count = 0
        for _, block in self.iter_blocks():
            lines += block.removesuffix("\n").split("\n", 10 * _HEAD_LINES)[: 10 * _HEAD_LINES]
            character_count += len(block)
            if len(lines) > _HEAD_LINES or character_count > _HEAD_CHARACTERS:
                break
        data_indices = (i for i, line in enumerate(lines) if line.strip() and line[0] != "#")
        return lines[: next(islice(data_indices, _HEAD_LINES, None), None)]

    def _remove_offset(self, row: TableRow) -> TableRow:
        offset = self.column_offset
        return row if any(row.cells[:offset]) else TableRow(row.line, row.cells[offset:])

    def _is_commented_header(self, row: TableRow) -> bool:
        """Whether `row`, the last before the table, is a comment that names the columns."""
        first_row = self.head[0]
        return (
            is_comment(row.cells[0])
            and row.cells[0] != "#"
            and (row.column_count <= len(first_row.cells) or self.separator == "\t")
            and row.column_count >= max(2, first_row.column_count)
            and not _is_common_header(first_row, self.head)
        )

    # The header

    def resolve_header(self, has_header: bool) -> None:
        """Move the first row to `column_names` if `has_header`, which `layout.header` overrides."""
        header, *body = self.head
        if not (has_header if self.layout.header is None else self.layout.header):
            return
        if not body:
            raise GraphkinError(f"{self.name} has a header but no rows of data.")
        names = [header.cells[0].lstrip("# "), *header.cells[1:]]
        if self.has_row_names():
            names.insert(0, "")
        self.head, self._first_line = body, body[0].line
        self.column_count = max(min(self.column_count, len(names)), TableRow(0, names).column_count)
        self.column_names = names[: self.column_count]

    def has_row_names(self) -> bool:
        """Whether the first row is one cell short, as when R writes row names."""
        header, *body = self.head
        is_header_short = all(len(row.cells) == len(header.cells) + 1 for row in body)
        is_unique = len({row.cells[0] for row in body}) == len(body)
        return is_header_short and is_unique and any(row.cells[-1] for row in body)

    def skip_rows(self, count: int) -> None:
        if len(self.head) <= count:
            raise GraphkinError(f"{self.name} has no rows of values.")
        self.head = self.head[count:]
        self._first_line = self.head[0].line

    # Rows

    def iter_blocks(self) -> Iterator[tuple[int, str]]:
        """Yield the table's part of `InputFile.iter_blocks`."""
        for first_line, block in self.file.iter_blocks():
            if first_line < self._first_line:
                *skipped, block = block.split("\n", self._first_line - first_line)
                first_line += len(skipped)
                if first_line < self._first_line:
                    continue
            end = ("\n" + block).find("\n" + self.end_marker) if self.end_marker else -1
            if end >= 0:
                yield first_line, block[:end]
                return
            if block:
                yield first_line, block

    def split_block(self, first_line: int, block: str) -> Iterator[TableRow]:
        for row in split_rows(block.split("\n"), self.separator, first_line):
            if is_comment(row.cells[0]):
                self._comment_lines.add(row.line)
            else:
                yield self._remove_offset(row)

    def iter_rows(self) -> Iterator[TableRow]:
        for first_line, block in self.iter_blocks():
            yield from self.split_block(first_line, block)

    def _sample_rows(self, max_count: int) -> list[TableRow]:
        """Take evenly spaced rows of the first megabyte, since a sorted head is not typical."""
        lines = [line for _, block in islice(self.iter_blocks(), 2) for line in block.split("\n")]
        if len(lines) > max_count:
            lines = lines[:: math.ceil(len(lines) / max_count)]
            lines = [line for line in lines if line.count('"') % 2 == 0]  # no multi-line cells
        rows = split_rows(lines, self.separator)
        sample = [self._remove_offset(row) for row in rows if not is_comment(row.cells[0])]
        return sample or self.head

    # Columns, indexed from 0

    @cached_property
    def columns(self) -> list[ColumnProfile]:
        """The profile of each column. It is cached, so call `resolve_header` first."""
        rows = self._sample_rows(min(max(MAX_PROFILED_CELLS // self.column_count, 5), 2000))
        return [
            ColumnProfile(
                index,
                self._get_column_name(index),
                [row.get_cell(index) for row in rows],
                self.is_row_index(index),
            )
            for index in range(self.column_count)
        ]

    def get_head_cells(self, index: int, skip: int = 0) -> list[str]:
        """Return a column's cells in `head`, after the first `skip` rows."""
        return [row.get_cell(index) for row in self.head[skip:]]

    def _get_column_name(self, index: int) -> str:
        return "".join(self.column_names[index : index + 1])

    def get_column_label(self, index: int) -> str:
        """Return the column's name, or "column N" if it has none."""
        return self._get_column_name(index) or f"column {index + 1}"

    def is_named(self, index: int, pattern: str) -> bool:
        """Whether there is a header, and `pattern` matches the column's normalised name."""
        name = normalize_header(self._get_column_name(index))
        return bool(self.column_names and re.fullmatch(pattern, name))

    def is_row_index(self, index: int) -> bool:
        """Whether a column numbers the rows, as R and pandas do, possibly with gaps."""
        cells = self.get_head_cells(index)
        if self.is_named(index, "|unnamed0"):
            return all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)
        return cells in ([str(i + start) for i in range(len(cells))] for start in (0, 1))

    def find_column(self, *patterns: str) -> int | None:
        """Find the first column whose normalised name matches, trying `patterns` in order.

        Without `column_names`, this searches the first row.
        """
        names = [normalize_header(name) for name in self.column_names or self.head[0].cells]
        for pattern in patterns:
            for index, name in enumerate(names):
                if re.fullmatch(pattern, name):
                    return index
        return None

    def resolve_column(self, reference: str) -> int:
        """Return the index of the column that a user specified by name, or by number from 1."""
        if reference in self.column_names:
            return self.column_names.index(reference)
        if reference.isdecimal() and 1 <= int(reference) <= self.column_count:
            return int(reference) - 1
        index = self.find_column(re.escape(normalize_header(reference)))
        if index is None or not self.column_names:
            labels = format_list(map(self.get_column_label, range(self.column_count)), 20)
            raise GraphkinError(f"{self.name} has no column {reference!r}. Choose from {labels}.")
        return index

    def resolve_columns(self, *references: str) -> list[int]:
        return [self.resolve_column(reference) for reference in references]

    # Errors and diagnostics

    @property
    def line_unit(self) -> str:
        """What a line number counts in this source."""
        return "line" if self._source_type == "text" else "row"

    def make_parse_error(self, line: int, problem: str) -> GraphkinError:
        return GraphkinError(f"{self.name}, {self.line_unit} {line}: {problem}")

    def make_ambiguity_error(self, problem: str, *settings: str, hint: str = "") -> GraphkinError:
        """Build an error that previews the columns, then offers `hint` or layout `settings`."""
        lines = [f"{self.name}: {problem}. Its columns are:"]
        for index in range(min(self.column_count, _MAX_PREVIEW_COLUMNS)):
            cells = ", ".join(cell[:20] for cell in self.get_head_cells(index)[:3])
            lines.append(f"  {index + 1:>2} {self._get_column_name(index)[:30]}: {cells}")
        if self.column_count > _MAX_PREVIEW_COLUMNS:
            lines.append(f"  and {self.column_count - _MAX_PREVIEW_COLUMNS:,} more")
        return GraphkinError("\n".join([*lines, hint or self.layout.format_hint(*settings)]))

    def describe_dialect(self) -> dict[str, Any]:
        """Describe the table's syntax for a diagnostic. Call it after reading all rows."""
        return {
            "source_type": self._source_type,
            "separator": _SEPARATOR_NAMES[self.separator] if self._source_type == "text" else None,
            "has_header": bool(self.column_names),
            "title_count": self._title_count,
            "comment_count": len(self._comment_lines),
        }

    def emit_format(self, format_name: str, details: Sequence[str] = ()) -> None:
        """Emit "Read FILE as `format_name` (DIALECT; `details`)."."""
        emit(
            "table_read",
            file=self.name,
            format_name=format_name,
            details=details,
            dialect=self.describe_dialect(),
        )
