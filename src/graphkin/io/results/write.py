"""Writing tables and text, and reading result tables back."""

import re
import sys
from collections.abc import Iterable
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphkin.errors import GraphkinError
from graphkin.io.results.staging import write_atomically

if TYPE_CHECKING:
    import pandas as pd

# A spreadsheet would run such a cell. A signed number or a lone sign is harmless and left alone.
_FORMULA = re.compile(r"'*(?![+-][\d.]*(e[+-]?\d+)?\Z)(\s*[=+\-@]|\t)")
_NUMBER = r"-?((0|[1-9]\d*)(\.\d+)?(e[+-]\d+)?|inf)"
_NAME_COLUMNS = {
    *("gene", "name", "description", "given", "set", "held_out", "source", "target", "a", "b"),
    *("sample", "item", "feature", "label", "method", "dataset", "benchmark", "network"),
}


def write_text(text: str, path: Path | None) -> None:
    """Write UTF-8 text to a staged or internal `path`, or to standard output."""
    if path is None:
        sys.stdout.write(text)
        return
    with write_atomically(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def _escape_formula(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    cell = cell.replace("\r", " ")  # pandas would not quote it, and it would start a row
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unescape_formula(cell: str) -> str:
    """Remove the apostrophe that `write_table` put before a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def format_table(table: pd.DataFrame) -> str:
    """Format a TSV table with one header row and no index, safe to open in a spreadsheet."""
    safe = table.rename(columns=_escape_formula)
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind in "OU":
            cells = table.iloc[:, position].astype(object)
            if any(_escape_formula(cell) is not cell for cell in set(cells)):
                safe.isetitem(position, cells.map(_escape_formula))
    return safe.to_csv(sep="\t", index=False, lineterminator="\n")


def write_table(table: pd.DataFrame, path: Path | None) -> None:
    write_text(format_table(table), path)


def read_result_table(path: Path | StringIO, text: Iterable[str] = ()) -> pd.DataFrame:
    """Read what `write_table` wrote. Columns of names, and those in `text`, stay text."""
    import pandas as pd

    try:
        table = pd.read_csv(path, sep="\t", dtype=str, na_filter=False).rename(
            columns=unescape_formula
        )
    except ValueError as error:
        raise GraphkinError(f"{path} is not a table of results: {error}") from None
    names = {*_NAME_COLUMNS, *text}
    for column in table.columns:
        cells = table[column]
        values = set(cells)
        if column in names or not all(re.fullmatch(_NUMBER, cell) for cell in values - {""}):
            flags = column not in names and values <= {"True", "False"}
            table[column] = cells == "True" if flags else cells.map(unescape_formula)
        elif all(cell.lstrip("-").isdigit() for cell in values):
            table[column] = cells.astype("int64")
        else:
            table[column] = cells.replace("", "nan").astype(float)
    return table
