"""Finds the column of genes in a table, and splits its cells into names."""

import re
from collections.abc import Iterable

from graphkin.data.gene_index import GeneIndex, compute_match_rate
from graphkin.io.tables.cells import compute_numeric_fraction, is_number
from graphkin.io.tables.profile import ColumnProfile
from graphkin.io.tables.table import InputTable

GENE_HEADERS = (
    "orf|systematicname|(gene|member|protein|subunit|query)s?(id|symbol|name)?s?",
    "(hgnc)?symbols?|entrez.*|uniprot.*|ensembl.*",
)
_GENE_NAME = re.compile(r"[A-Za-z]{3}\d,\d\b|[^\s,;/]+")


def split_names(cells: Iterable[str]) -> list[str]:
    """Split at any common separator. A few yeast genes have a comma in their names.

    >>> split_names(["TPS1,TPS2; ARG5,6", "7157 /// 4", "-"])
    ['TPS1', 'TPS2', 'ARG5,6', '7157', '4']
    """
    return [name for cell in cells for name in _GENE_NAME.findall(cell) if name.strip("-.")]


def split_gene_cells(cells: list[str], gene_index: GeneIndex | None) -> list[list[str]]:
    """Return each cell's genes. A protein group is split, unless the index has it as one gene."""
    genes = {cell: split_names([cell]) for cell in cells}
    if gene_index:
        groups = [cell for cell in genes if len(genes[cell]) > 1]
        indices = gene_index.match(groups).indices
        genes |= {cell: [cell] for cell, index in zip(groups, indices, strict=True) if index >= 0}
    return [genes[cell] for cell in cells]


def has_header(table: InputTable, gene_index: GeneIndex | None) -> bool:
    """Infer whether the first row is a header, in a table that has a column of genes."""
    first = table.head[0]
    if len(table.head) < 2 or compute_match_rate(gene_index, split_names(first.cells)) > 0.25:
        return False
    if (
        first.cells[0].startswith("#")
        or table.find_column(*GENE_HEADERS, "weights?|score") is not None
    ):
        return True
    if any(map(is_number, first.cells)):
        return False
    has_keyword = [
        bool(re.search("gene|symbol|protein", row.get_cell(0), re.I)) for row in table.head
    ]
    if table.column_count == 1 and has_keyword[0] and not any(has_keyword[1:]):
        return True
    columns = [
        (first.get_cell(i), table.get_head_cells(i, 1)) for i in range(min(table.column_count, 100))
    ]
    if any(header and compute_numeric_fraction(cells) == 1 for header, cells in columns):
        return True
    return (
        table.column_count > 1
        and not any(header and header in cells for header, cells in columns)
        and any(compute_match_rate(gene_index, cells) > 0.8 for _, cells in columns)
    )


def find_gene_columns(table: InputTable, gene_index: GeneIndex | None) -> list[ColumnProfile]:
    """Return the candidate columns, best first, with one for each distinct list of genes."""
    columns = [
        column
        for column in table.columns
        if column.non_missing_cells
        and not (column.is_measurement or column.is_free_text)
        and not (
            column.is_numeric and len(column.cells) > 3 and (column.is_row_index or column.is_flag)
        )
    ]
    named = [column for pattern in GENE_HEADERS for column in columns if column.is_named(pattern)]
    match_rates = {
        column.index: compute_match_rate(gene_index, split_names(column.cells[:300]))
        for column in columns
    }
    if gene_index is None or not any(match_rates.values()):
        return (named or [column for column in columns if column.can_hold_names] or columns)[:1]
    # Counts and positions would match a network of Entrez ids too.
    candidates = [
        c for c in columns if match_rates[c.index] and (c in named or not c.is_numeric)
    ] or columns
    best_rate = max(match_rates[column.index] for column in candidates)
    distinct: list[tuple[ColumnProfile, set[int]]] = []
    for column in sorted(
        candidates,
        key=lambda c: (
            -round(match_rates[c.index], 1),
            not c.is_named(".*symbol.*"),
            c not in named,
        ),
    ):
        genes = set(gene_index.locate(split_names(column.cells)))
        if match_rates[column.index] >= best_rate / 2 and all(
            len(genes - other) > 0.3 * len(genes) for _, other in distinct
        ):
            distinct.append((column, genes))
    selected = [column for column, _ in distinct]
    return [column for column in selected if column in named] or selected
