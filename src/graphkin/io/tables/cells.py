"""Splits lines into cells, and parses cells as numbers."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from graphkin.io.results.write import unescape_formula

MISSING_VALUES = frozenset(
    {"", "NA", "N/A", "n/a", "na", "NaN", "nan", "null", "NULL", "None", "#N/A", "<NA>"}
    | {"-", "?", ".", "#NUM!", "#DIV/0!", "#VALUE!"}
)
_MAX_QUOTED_LINES = 20  # a quote that is not closed within this many lines is taken literally
_NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)", re.I | re.A)
# Numbers with thousands separators, by decimal mark.
_GROUPED_NUMBER = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([,'’ \u202f]\d{3})+(\.\d+)?", re.A),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([.'’ \u202f]\d{3})+(,\d+)?", re.A),
}


class TableRow(NamedTuple):
    line: int  # counted from 1
    cells: list[str]

    @property
    def column_count(self) -> int:
        """The number of cells, without trailing empty ones."""
        return next((count for count in range(len(self.cells), 0, -1) if self.cells[count - 1]), 0)

    @property
    def non_missing_cells(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def get_cell(self, index: int) -> str:
        """Return the cell, or "" past the end of the row."""
        return self.cells[index] if index < len(self.cells) else ""


def normalize_cell(cell: str) -> str:
    """Normalise Unicode, strip whitespace and undo the escaping of spreadsheet formulas."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).replace("\xa0", " ")
    return unescape_formula(cell.strip())


def split_rows(lines: Sequence[str], separator: str, first_line: int = 1) -> Iterator[TableRow]:
    """Yield the non-empty rows. The separator " " matches any run of whitespace."""
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    index = 0
    while index < len(lines):
        cells, line_count = lines[index].split(separator), 1
        if '"' in lines[index]:
            lookahead = lines[index : index + _MAX_QUOTED_LINES]
            reader = csv.reader(
                # A line break inside quotes becomes a space.
                (line + " " if line.count('"') % 2 else line for line in lookahead),
                delimiter=separator,
                skipinitialspace=separator != " ",
                strict=True,
            )
            try:
                cells, line_count = next(reader), reader.line_num
            except csv.Error:
                cells = [re.sub(r'^\s*"([^"]*)"\s*$', r"\1", cell) for cell in cells]
        cells = [normalize_cell(cell) for cell in cells]
        if any(cells):
            yield TableRow(first_line + index, cells)
        index += line_count


def detect_separator(lines: Sequence[str]) -> str:
    """Return a tab if most lines have one, else the separator that splits them most uniformly."""
    lines = [line for line in lines if line.strip()]
    lines = ([line for line in lines if not line.startswith(("#", "sep="))] or lines)[:60]
    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return "\t"
    lines = [re.sub(r'"[^"]*"', "x", line).strip() for line in lines]

    def score_separator(separator: str | None) -> int:
        """Count the lines with the modal number of cells; 0 unless half of the lines split."""
        histogram = Counter(len(line.split(separator)) for line in lines)
        line_counts = [count for cell_count, count in histogram.items() if cell_count > 1]
        return max(line_counts) if 2 * sum(line_counts) >= len(lines) else 0

    best, whitespace_score = max(";|,", key=score_separator), score_separator(None)
    commas_only_in_numbers = not any(re.search(r"(?<!\d),|,(?!\d)", line) for line in lines)
    if best == "," and commas_only_in_numbers and whitespace_score >= score_separator(","):
        return " "
    return best if 2 * score_separator(best) > whitespace_score else " "


def parse_number(cell: str, decimal: str | None) -> float | None:
    """Return the cell's value: NaN if it is missing, None if it is text.

    A comma is a thousands separator only if the `decimal` mark is specified.

    >>> parse_number("1.234,5", ","), parse_number("1,234", "."), parse_number("1,234", None)
    (1234.5, 1234.0, None)
    """
    if cell in MISSING_VALUES:
        return float("nan")
    scale = 100 if cell.endswith("%") else 1
    cell = cell.removesuffix("%").rstrip().replace("−", "-")
    if _GROUPED_NUMBER[decimal or "."].fullmatch(cell) and (decimal or "," not in cell):
        cell = re.sub(rf"[^\d+\-{decimal or '.'}]", "", cell)
    if decimal == ",":
        cell = cell.translate({ord(","): ".", ord("."): ","})
    return float(cell) / scale if _NUMBER.fullmatch(cell) else None


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark. A missing value is not."""
    return cell not in MISSING_VALUES and any(parse_number(cell, mark) is not None for mark in ".,")


def is_decimal_or_negative(cell: str) -> bool:
    """Whether the cell is a number that cannot be an identifier."""
    return is_number(cell) and bool(re.search(r"[.,]|^-", cell))


def compute_numeric_fraction(cells: Iterable[str]) -> float:
    """Return the fraction of the non-missing cells that are numbers, or 0 if there are none."""
    is_numeric = [is_number(cell) for cell in cells if cell not in MISSING_VALUES]
    return sum(is_numeric) / len(is_numeric) if is_numeric else 0.0


def find_ambiguous_point(cells: Sequence[str]) -> str | None:
    """Find a cell such as 1.500 among integers, whose point may be a thousands separator."""
    if not any(re.fullmatch(r"[1-9]\d*", cell) for cell in cells):
        return None
    return next((cell for cell in cells if re.fullmatch(r"\d+\.\d\d0", cell)), None)


def is_comment(first_cell: str) -> bool:
    """Whether a row is a comment. Names such as #1 and errors such as #N/A are data."""
    return first_cell.startswith("#") and not re.fullmatch(r"#(\d+|N/A|[A-Z]+[!?])", first_cell)


def detect_decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the commonest mark among the cells that parse with only one, if there are any."""
    mark_counts: Counter[str] = Counter()
    for cell in cells:
        if not cell.isdigit():
            marks = [mark for mark in ".," if parse_number(cell, mark) is not None]
            if len(marks) == 1:
                mark_counts.update(marks)
    return mark_counts.most_common(1)[0][0] if mark_counts else None
