"""Reading must-link and cannot-link pairs."""

import pandas as pd

from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.formatting import format_count, format_list
from graphkin.io.tables.files import InputFile, PathLike
from graphkin.io.tables.layout import TableLayout
from graphkin.io.tables.profile import normalize_header
from graphkin.io.tables.table import InputTable

_LINK_HEADERS = "(link|constraint|relation)(type|kind)?|type|kind"
_LINK_TYPES = {"must": "must", "ml": "must", "cannot": "cannot", "cl": "cannot"}


def _parse_link(cell: str) -> str | None:
    return _LINK_TYPES.get(normalize_header(cell).removesuffix("link"))


def read_constraints(path: PathLike) -> pd.DataFrame:
    """Read pairwise constraints.

    Parameters
    ----------
    path : path
        A table of two names and a link type, with or without a header.

    Returns
    -------
    DataFrame
        One row per pair, with the columns `a`, `b` and `link`, which is "must" or "cannot".
    """
    table = InputTable(InputFile(path), TableLayout())
    has_header = table.find_column(_LINK_HEADERS) is not None and not any(
        map(_parse_link, table.head[0].cells)
    )
    if has_header and len(table.head) == 1:
        emit("constraints_empty", source=table.name)
        return pd.DataFrame(columns=["a", "b", "link"], dtype=object)
    table.resolve_header(has_header)
    indices = [index for index in range(table.column_count) if not table.is_named(index, "")]
    if len(indices) < 3:
        raise GraphkinError(f"{table.name} needs three columns: a, b, and must or cannot.")
    link_index = next(
        (index for index in indices if any(map(_parse_link, table.get_head_cells(index)))),
        indices[2],
    )
    a_index, b_index, *_ = (index for index in indices if index != link_index)
    pairs = []
    for row in table.iter_rows():
        pair = row.get_cell(a_index), row.get_cell(b_index), _parse_link(row.get_cell(link_index))
        if not all(pair):
            cells = format_list(map(repr, row.cells))
            raise table.make_parse_error(
                row.line, f"expected two samples and must or cannot, not {cells}."
            )
        pairs.append(pair)
    table.emit_format(format_count(len(pairs), "constraint"))
    return pd.DataFrame(pairs, columns=["a", "b", "link"], dtype=object)
