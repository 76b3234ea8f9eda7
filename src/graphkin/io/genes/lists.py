"""Reads genes from a plain list, a column of a table, or a Python collection."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphkin.data.gene_index import NOT_FOUND, GeneIndex, compute_match_rate
from graphkin.data.gene_list import GeneList
from graphkin.data.gene_statistics import GeneStatistics
from graphkin.diagnostics import emit
from graphkin.diagnostics.option_usage import record_option_usage
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_list
from graphkin.io.cohorts.r_data import open_table
from graphkin.io.genes.column_roles import ResultTableSettings
from graphkin.io.genes.gene_columns import (
    find_gene_columns,
    has_header,
    split_gene_cells,
    split_names,
)
from graphkin.io.genes.statistics import read_gene_statistics, read_tested_mask
from graphkin.io.tables.cells import is_decimal_or_negative
from graphkin.io.tables.columns import read_columns
from graphkin.io.tables.files import InputFile, PathLike
from graphkin.io.tables.frames import FrameTable
from graphkin.io.tables.layout import TableLayout
from graphkin.io.tables.profile import P_VALUE_PATTERN, ColumnProfile, normalize_header
from graphkin.io.tables.table import InputTable


def open_gene_table(source: PathLike | pd.DataFrame) -> InputTable:
    if isinstance(source, pd.DataFrame):
        return FrameTable(source, "the table", TableLayout())
    file = InputFile(source)
    if file.suffix == ".gmt":
        raise GraphkinError(
            f"{file.name} holds gene sets. Give it as {format_option('sets')}, "
            f"with {format_option('pick')} for one."
        )
    return open_table(file, ragged=True)


def read_gene_table(
    table: InputTable, gene_index: GeneIndex | None, settings: ResultTableSettings
) -> GeneList | GeneStatistics:
    """Read a plain list as `GeneList`, and a table with a column of genes as `GeneStatistics`."""
    if column := _find_gene_column(table, gene_index, settings.gene_column):
        return read_gene_statistics(table, column, gene_index, settings)
    _record_unused_settings(settings, table.name)
    return GeneList.from_names(list(dict.fromkeys(_read_plain_list(table, gene_index))))


def read_background(source: Any, gene_index: GeneIndex | None = None) -> list[str] | None:
    """Return the sorted genes of a frozenset or a list, or those that a result table tested."""
    if source is None:
        return None
    genes = source if isinstance(source, frozenset) else _read_tested_genes(source, gene_index)
    if not genes:
        raise GraphkinError("The background is empty. Give all the genes that were tested.")
    return sorted(genes)


def to_result_table(genes: Any) -> pd.DataFrame | None:
    """Return a DataFrame as it is, a Series of p-values or effects as one, and else None."""
    if isinstance(genes, pd.DataFrame):
        return genes
    if not (isinstance(genes, pd.Series) and genes.dtype.kind == "f"):
        return None
    if re.fullmatch(P_VALUE_PATTERN, normalize_header(str(genes.name))) or (genes < 0).any():
        return genes.rename(genes.name or "score").rename_axis("gene").reset_index()
    return None


def to_gene_list(
    genes: Any, gene_index: GeneIndex | None, settings: ResultTableSettings
) -> GeneList:
    """Convert a name, an iterable of names, or a mapping from names to weights."""
    _record_unused_settings(settings, "genes")
    pairs = _list_weighted_names(genes)
    rows = gene_index.match([name for name, _ in pairs]).rows if gene_index else ()
    recognized = {name for name, _, match_type in rows if match_type != NOT_FOUND}
    entries = []
    for name, weight in pairs:
        if name in recognized:
            entries.append((name, weight))
        elif len(name) < 200 and Path(name).is_file():
            raise GraphkinError(
                f"{name} is a file, not a gene. Give it as {format_option('genes_file')}."
            )
        else:  # it may be a pasted list, such as "A,B"
            entries += [(part, weight) for part in split_names([name])]
    if not entries:
        raise GraphkinError("The query is empty. Give at least one gene.")
    entries.sort()
    return GeneList.from_names([name for name, _ in entries], [weight for _, weight in entries])


def _list_weighted_names(genes: Any) -> list[tuple[str, float]]:
    if isinstance(genes, pd.Series) and genes.dtype.kind != "f" and genes.index.dtype.kind == "i":
        genes = list(genes)  # a column of names
    if not isinstance(genes, Mapping | pd.Series):
        is_collection = isinstance(genes, Iterable) and not isinstance(genes, str)
        return [(str(gene), 1.0) for gene in (genes if is_collection else [genes])]
    pairs = []
    for gene, value in genes.items():
        weight = pd.to_numeric(value, errors="coerce")
        if not (np.isscalar(weight) and 0 <= weight < np.inf):  # type: ignore[operator]
            raise GraphkinError(f"The weight of {gene} is {value}. Give a finite number from 0 up.")
        pairs.append((str(gene), float(weight)))  # type: ignore[arg-type]
    return pairs


def _record_unused_settings(settings: ResultTableSettings, source: str) -> None:
    for option, value in vars(settings).items():
        if value is not None:
            record_option_usage(option, f"{source} is a plain list")


def _read_tested_genes(source: PathLike | pd.DataFrame, gene_index: GeneIndex | None) -> set[str]:
    table = open_gene_table(source)
    if (column := _find_gene_column(table, gene_index, None)) is None:
        return set(_read_plain_list(table, gene_index))
    cells = np.asarray(read_columns(table, [column.index]).text[0])[read_tested_mask(table, column)]
    return set().union(*split_gene_cells(list(cells), gene_index))


def _read_plain_list(table: InputTable, gene_index: GeneIndex | None) -> list[str]:
    """Return every name, except for a first line of several words that are not genes."""
    first, *rest = (split_names(row.cells) for row in table.iter_rows())
    body = [name for names in rest for name in names]
    if len(first) > 2 and (
        compute_match_rate(gene_index, first) < 0.2 < compute_match_rate(gene_index, body[:300])
    ):
        emit("gene_list_title_skipped", source=table.name, title=" ".join(first)[:80])
        return body
    return first + body


def _find_gene_column(
    table: InputTable, gene_index: GeneIndex | None, header: str | None
) -> ColumnProfile | None:
    """Return None if the file is a plain list and not a table."""
    table.resolve_header(
        not table.column_names and (header in table.head[0].cells or has_header(table, gene_index))
    )
    candidates = (
        [table.columns[table.resolve_column(header)]]
        if header
        else find_gene_columns(table, gene_index)
    )
    is_rectangular = len({row.column_count for row in table.head}) == 1 and table.column_count > 1
    has_records = any(map(is_decimal_or_negative, table.get_head_cells(1))) or len(table.head) > 1
    has_only_integers = all(c.is_numeric and not c.is_measurement for c in table.columns)
    has_only_text = sum(not column.is_numeric for column in table.columns) == table.column_count
    is_plain_list = (
        not (is_rectangular and has_records)
        or (has_only_integers and table.column_count > 2)
        or (has_only_text and (gene_index is None or len(candidates) != 1))
    )
    if not (table.column_names or header) and is_plain_list:
        return None
    if not table.column_names and has_only_integers:
        candidates = table.columns[:1]
    if len(candidates) != 1:
        headers = format_list(
            (table.get_column_label(column.index) for column in candidates), last="or"
        )
        problem = f"the genes could be in {headers}" if candidates else "no column looks like genes"
        raise table.make_ambiguity_error(
            problem, hint=f"Choose one with {format_option('gene_column')}."
        )
    return candidates[0]
