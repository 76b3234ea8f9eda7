"""Reads SIF, whose lines hold a source, an interaction type and any targets, or a single gene."""

import re
from dataclasses import replace

from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.io.networks.edge_table import detect_edge_header
from graphkin.io.networks.raw_edges import EdgeFilter, RawEdges
from graphkin.io.tables.cells import compute_numeric_fraction, is_decimal_or_negative
from graphkin.io.tables.table import InputTable

_INTERACTION_TYPE = re.compile(r"pp|pd|pr|rc|cr|gl|pm|mp|ppi|interacts.*|binds.*", re.I)


def is_sif(table: InputTable) -> bool:
    """Whether the second column is an interaction type, and all later cells are genes."""
    if table.column_count < 3 or table.column_names:
        return False
    rows = [row for row in table.head if row.column_count > 1]
    first, second, third = ({row.get_cell(index) for row in rows} for index in range(3))
    trailing = {cell for row in rows for cell in row.non_missing_cells[3:]}
    if any(map(is_decimal_or_negative, third | trailing)):
        return False
    has_trailing_genes = bool(trailing & (first | third))
    if trailing:  # either further targets, or attributes of the edge
        if detect_edge_header(table):
            return False
        if round(compute_numeric_fraction(trailing)) != round(compute_numeric_fraction(first)):
            return False
        is_rectangular = len(rows) > 1 and len({row.column_count for row in rows}) == 1
        if is_rectangular and not has_trailing_genes:
            return False
    if table.suffix == ".sif" or all(map(_INTERACTION_TYPE.fullmatch, second)):
        return True
    if second == {"1"} and len(third) > 1 and all(map(str.isdigit, first | third)):
        raise GraphkinError(
            f"{table.name} is ambiguous: the 1 in its second column may be a gene, or an "
            f"interaction type as in SIF. {table.layout.format_hint('format=sif', 'format=edges')}"
        )
    has_isolated_genes = len(rows) < len(table.head)
    return (
        (has_trailing_genes or has_isolated_genes)
        and second.isdisjoint(first | third | trailing)
        and not compute_numeric_fraction(third)
    )


def read_sif(table: InputTable, _: EdgeFilter) -> RawEdges:
    # In a SIF file with any tab, spaces are part of the names.
    separator = table.layout.separator or ("\t" if b"\t" in table.file.first_bytes else None)
    table = InputTable(table.file, replace(table.layout, separator=separator), ragged=True)
    table.resolve_header(table.head[0].column_count == 3 and detect_edge_header(table))
    sources, targets = [], []
    for row in table.iter_rows():
        cells = row.non_missing_cells
        if len(cells) == 2:
            raise table.make_parse_error(
                row.line, "SIF needs a gene, an interaction type and a second gene."
            )
        sources += [cells[0]] * len(cells[2:])
        targets += cells[2:]
    emit("sif_read", file=table.name, edge_count=len(sources), dialect=table.describe_dialect())
    return RawEdges(sources, targets)
