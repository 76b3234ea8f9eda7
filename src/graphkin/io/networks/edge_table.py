"""Reads a generic table with one edge per row, and Cytoscape's edge table."""

import re
from itertools import permutations

import numpy as np
import pandas as pd

from graphkin.data.gene_names import TAXON_PREFIX, GeneNames
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError, format_option
from graphkin.io.genes.names import build_gene_names
from graphkin.io.networks.edge_columns import (
    WEIGHT_PATTERNS,
    EndpointColumns,
    find_endpoint_columns,
    find_weight_column,
    is_endpoint_header_pair,
)
from graphkin.io.networks.raw_edges import EdgeFilter, RawEdges
from graphkin.io.tables.cells import compute_numeric_fraction, is_decimal_or_negative, is_number
from graphkin.io.tables.columns import ParsedColumns, read_columns
from graphkin.io.tables.frames import FrameTable
from graphkin.io.tables.profile import normalize_header
from graphkin.io.tables.table import InputTable

_NODE = "((gene|protein|prot|node|interactor|symbol|orf|id|name|vertex|entrez|uniprot){1,3})"
_ENDPOINT_HEADER = rf"{_NODE}([ab]|\d*){_NODE}?|[a-z]|[vx]\d"
_CYTOSCAPE_EDGE_NAME = r"(.+?) \([^()]+\) (.+)"
_MISSING_SYMBOLS = ("", "-", "UNKNOWN")


def _mask_characters(name: str) -> str:
    """Reduce an identifier to its pattern of capitals and digits.

    >>> _mask_characters("YBR126C")
    'AAA000A'
    """
    return re.sub(r"\d", "0", re.sub("[A-Z]", "A", name))


def _get_text_style(name: str) -> tuple[bool, ...]:
    return name.isupper(), name.islower(), any(map(str.isdigit, name)), " " in name


def _get_name_stem(name: str) -> str:
    return re.sub(r"\d+|^.$", "", normalize_header(name))


def detect_edge_header(table: InputTable) -> bool:
    """Whether the first row is a header. The first rule that applies decides."""
    first_row, *body = table.head
    cells = first_row.cells[: first_row.column_count]
    has_weight_header = table.find_column(WEIGHT_PATTERNS[0]) is not None
    if cells[0].startswith("#") or not cells[0] or has_weight_header:
        return True
    body_columns = [table.get_head_cells(index, 1) for index in range(table.column_count)]
    body_cells = {cell for row in body for cell in row.non_missing_cells}
    body_names = {cell for cell in body_cells if not is_decimal_or_negative(cell)}
    # pandas numbers the columns that have no name.
    is_range = cells == list(map(str, range(len(cells))))
    if is_range and body and not compute_numeric_fraction(body_columns[0]):
        return True
    # A header holds no number and no cell of the body, except for SIF's interaction type.
    compared_cells = cells[::2] if len(cells) == 3 else cells
    if any(map(is_number, cells)) or body_cells.intersection(compared_cells):
        return False
    # Text above numbers is a header, unless it is an invalid weight beside two genes.
    if any(compute_numeric_fraction(column) > 0.5 for column in body_columns):
        return not set(map(_mask_characters, cells[:2])) <= set(map(_mask_characters, body_names))
    if len(cells) == 3 and cells[1] in body_cells and len(set(body_columns[1])) > 1:
        return False
    # "gene1 gene2" is a header, unless the genes in the body are named in the same way.
    paired = [a for a, b in permutations(cells[:60], 2) if body and is_endpoint_header_pair(a, b)]
    matching = [cell for cell in cells if re.fullmatch(_ENDPOINT_HEADER, normalize_header(cell))]
    if headers := paired or matching[1:]:
        return _get_name_stem(headers[0]) not in map(_get_name_stem, body_names)
    # Otherwise a header differs from its column in style: lower case above capitals, or no digit.
    outliers = [
        cell
        for cell, column in zip(cells[:60], body_columns, strict=False)
        if re.search("[a-z]{2}", cell) and _get_text_style(cell) not in map(_get_text_style, column)
    ]
    if len(body) < 10:
        is_upper = (all(map(str.isupper, body_columns[cells.index(cell)])) for cell in outliers)
        return len(body) > 2 and sum(is_upper) > 1
    return len(outliers) > 1


def read_edge_columns(
    table: InputTable, gene_indices: list[int], weight_indices: list[int]
) -> ParsedColumns:
    """Read and validate genes and weights. A second pair of gene columns fills missing symbols."""
    columns = read_columns(table, gene_indices, weight_indices)
    for index, fallback in enumerate(columns.text[2:4]):
        if (is_missing := columns.text[index].isin(_MISSING_SYMBOLS)).any():
            filled = np.where(is_missing, np.asarray(fallback), np.asarray(columns.text[index]))
            columns.text[index] = pd.Categorical(filled)
    for genes in columns.text[:2]:
        if "" in genes.categories:
            raise table.make_parse_error(
                columns.line_numbers[np.argmax(genes == "")],
                "an edge needs two genes. Correct or remove the row.",
            )
    is_invalid = ~(np.isfinite(columns.numbers) & (columns.numbers >= 0))
    if is_invalid.any():
        row, column = np.argwhere(is_invalid)[0]
        weight = columns.numbers[row, column]
        raise table.make_parse_error(
            columns.line_numbers[row],
            f"the weight is {'missing' if np.isnan(weight) else f'{weight:g}'}, and must be a "
            "finite number, 0 or more. Correct or remove the row.",
        )
    return columns


def _select_columns(table: InputTable, is_from_graph: bool) -> tuple[list[int], list[int]]:
    """Return the indices of the gene columns, in pairs, and of the weight column, if any."""
    if indices := table.resolve_columns(*table.layout.columns):
        if len(set(indices)) != len(indices) or len(indices) not in (2, 3):
            raise GraphkinError(
                f"{format_option('network_layout')} columns={','.join(table.layout.columns)} "
                "must name two columns of genes, and optionally a third of weights."
            )
        return indices[:2], indices[2:]
    pairs = [EndpointColumns(*table.columns[:2])] if is_from_graph else find_endpoint_columns(table)
    gene_indices = [column.index for pair in pairs for column in pair.columns]
    weight = find_weight_column(table, pairs[0], set(gene_indices), named_only=is_from_graph)
    return gene_indices, [] if weight is None else [weight]


def _build_id_mapping(
    table: InputTable, gene_indices: list[int], gene_columns: list[pd.Categorical]
) -> GeneNames:
    """Map the first pair of gene columns to the identifiers in the further pairs."""
    genes, *aliases = map(np.concatenate, zip(gene_columns[::2], gene_columns[1::2], strict=True))
    symbol_columns = (
        column
        for column, index in zip(aliases, gene_indices[2::2], strict=True)
        if table.is_named(index, ".*symbol.*")
    )
    return build_gene_names(genes, next(symbol_columns, genes), aliases=aliases)


def read_edge_table(table: InputTable, _: EdgeFilter, is_from_graph: bool = False) -> RawEdges:
    """If `is_from_graph`, the genes are the first two columns and a weight needs such a header."""
    is_header_short = table.has_row_names()
    table.resolve_header(not table.column_names and detect_edge_header(table))
    if table.column_count < 2:
        raise GraphkinError(
            f"{table.name} has one column, and an edge needs two genes. Is it the network? "
            + table.layout.format_hint("separator=NAME")
        )
    gene_indices, weight_indices = _select_columns(table, is_from_graph)
    if table.column_names and is_header_short and 0 in gene_indices and not table.layout.columns:
        raise table.make_ambiguity_error(
            "its header is one cell shorter than its rows",
            "columns=A,B,WEIGHT by number",
            "separator=NAME",
        )
    columns = read_edge_columns(table, gene_indices, weight_indices)
    get_label, used_indices = table.get_column_label, gene_indices + weight_indices
    emit(
        "edge_table_read",
        file=table.name,
        row_count=len(columns.line_numbers),
        gene_columns=map(get_label, gene_indices[:2]),
        alias_columns=map(get_label, gene_indices[2:]),
        weight_column=get_label(weight_indices[0]) if weight_indices else None,
        unused_columns=[get_label(i) for i in range(table.column_count) if i not in used_indices],
        dialect=table.describe_dialect(),
    )
    sources, targets, *aliases = columns.text
    scores = columns.numbers[:, 0] if weight_indices else None
    # STRING's links without their header still have its identifiers.
    is_string = scores is not None and all(map(TAXON_PREFIX.match, sources.categories[:50]))
    return RawEdges(
        sources,
        targets,
        scores,
        _build_id_mapping(table, gene_indices, columns.text) if aliases else None,
        is_per_mille=is_string and 100 < float(columns.numbers.max()) <= 1000,
        is_directed=not is_string,
    )


def _find_edge_name_column(table: InputTable) -> int | None:
    header_length = 0 if table.column_names else 1
    for index in map(table.find_column, ("sharedname", "name")):
        cells = [] if index is None else table.get_head_cells(index, header_length)
        if cells and all(re.fullmatch(_CYTOSCAPE_EDGE_NAME, cell) for cell in cells):
            return index
    return None


def is_cytoscape(table: InputTable) -> bool:
    return _find_edge_name_column(table) is not None


def read_cytoscape(table: InputTable, edge_filter: EdgeFilter) -> RawEdges:
    """Split Cytoscape's edge names, such as "A (pp) B", into two leading columns of genes."""
    if (name_index := _find_edge_name_column(table)) is None:
        raise GraphkinError(f"{table.name} has no column of names such as A (pp) B.")
    table.resolve_header(True)
    rows = [list(map(row.get_cell, range(table.column_count))) for row in table.iter_rows()]
    attributes = pd.DataFrame(rows, columns=table.column_names)
    endpoints = attributes.iloc[:, name_index].str.extract(f"^{_CYTOSCAPE_EDGE_NAME}$")
    frame = pd.concat([endpoints.set_axis(["source", "target"], axis=1), attributes], axis=1)
    edge_table = FrameTable(frame, table.name, table.layout)
    return read_edge_table(edge_table, edge_filter, is_from_graph=True)
