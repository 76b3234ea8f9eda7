"""Reads an adjacency matrix from a table with the same genes on both axes."""

import numpy as np
import pandas as pd

from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.io.networks.graphs import convert_matrix
from graphkin.io.networks.raw_edges import EdgeFilter, RawEdges
from graphkin.io.tables.cells import compute_numeric_fraction
from graphkin.io.tables.columns import read_columns
from graphkin.io.tables.table import InputTable


def _normalize_r_name(name: str) -> str:
    """Make names comparable after R's `make.names`, which changes column names only."""
    return (name.removeprefix("X") if name[1:2].isdigit() else name).replace("-", ".")


def _find_row_name_column(table: InputTable) -> int | None:
    """Find the first or last column, if its cells also occur in the header."""
    header = table.column_names or table.head[0].cells
    body = table.head if table.column_names else table.head[1:]
    column_names = {_normalize_r_name(name).casefold() for name in header}
    min_row_count = max(min(table.column_count - 2, 5), 2, 0.9 * len(body))
    for index in 0, table.column_count - 1:
        row_names = {_normalize_r_name(row.get_cell(index)).casefold() for row in body}
        values = (cell for row in body[:20] for cell in row.cells[1:-1][:50])
        if (
            len(row_names) >= min_row_count
            and len(row_names & column_names) > 0.8 * len(row_names)
            and compute_numeric_fraction(values) > 0.8
        ):
            return index
    return None


def is_adjacency(table: InputTable) -> bool:
    return _find_row_name_column(table) is not None


def read_adjacency(table: InputTable, _: EdgeFilter) -> RawEdges:
    name_index = _find_row_name_column(table) or 0
    table.resolve_header(True)
    value_indices = [
        column.index
        for column in table.columns
        if column.index != name_index and (column.is_numeric or not column.non_missing_cells)
    ]
    columns = read_columns(table, [name_index], value_indices)
    genes = pd.Index(np.asarray(columns.text[0]))
    row_names = pd.Index(map(_normalize_r_name, genes))
    column_names = pd.Index(map(_normalize_r_name, map(table.get_column_label, value_indices)))
    if set(column_names) != set(row_names):
        column_names, row_names = column_names.str.casefold(), row_names.str.casefold()
    if not (column_names.is_unique and sorted(column_names) == sorted(row_names)):
        raise GraphkinError(
            f"{table.name} looks like an adjacency matrix, but its rows and columns are not "
            "the same genes, each once. Correct it, or save it as a table of edges."
        )
    values = columns.numbers[:, column_names.get_indexer(row_names)]
    values = np.nan_to_num(values, posinf=np.inf, neginf=-np.inf)
    is_complete_graph = (
        np.count_nonzero(values) == values.size - len(values) and not values.diagonal().any()
    )
    if is_complete_graph and len(np.unique(values)) > 4 and not table.layout.surer:
        raise GraphkinError(
            f"{table.name} has 0 on its diagonal and nowhere else, as distances do. "
            + table.layout.format_hint("surer=smaller for distances", "surer=larger for weights")
        )
    emit(
        "adjacency_matrix_read",
        file=table.name,
        gene_count=len(genes),
        dialect=table.describe_dialect(),
    )
    return convert_matrix(values, genes, table.name)
