"""Reads the markers of an earlier clustering, as one gene set per cluster."""

from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from graphkin.data.gene_index import GeneIndex, compute_match_rate
from graphkin.data.gene_sets import MAX_MARKERS, GeneSets, build_marker_sets
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.io.genes.set_context import NamedSets, SetContext
from graphkin.io.results.record import Record, warn_if_edited
from graphkin.io.results.write import read_result_table
from graphkin.io.tables.columns import read_columns
from graphkin.io.tables.table import InputTable


def is_marker_table(table: InputTable, _: SetContext) -> bool:
    return table.head[0].cells[:5] == ["cluster", "rank", "gene", "difference", "t"]


def read_marker_table(table: InputTable, context: SetContext) -> NamedSets:
    table.resolve_header(True)
    indices = [index for index in (2, table.find_column("name")) if index is not None]
    gene = max(indices, key=lambda index: context.compute_match_rate(table.columns[index].cells))
    parsed = read_columns(table, [0, gene], [1, 4])
    (clusters, genes), (ranks, t) = map(list, parsed.text), parsed.numbers.T
    markers = pd.DataFrame({"cluster": clusters, "gene": genes, "rank": ranks, "t": t})
    table.emit_format(
        "the markers of clusters", [f"up to {MAX_MARKERS} up-regulated genes of each"]
    )
    return list(build_marker_sets(markers).items())


def read_cluster_markers(source: Any, gene_index: GeneIndex) -> tuple[GeneSets, list[str] | None]:
    """Return each cluster's markers, and as their background all the clustered genes.

    `source` is a result of `cluster`, or its directory. Genes are given by identifier or by
    name, whichever matches `gene_index` better.
    """
    if isinstance(source, str | PathLike):
        markers, features = _read_result_directory(Path(source))
    else:
        markers, features = source.markers, source.features
    if markers.empty or "gene" not in markers:
        raise GraphkinError("There are no markers: that needs two or more clusters of samples.")
    column = max(
        markers.columns.intersection(["gene", "name"]),
        key=lambda key: compute_match_rate(gene_index, list(markers[key][:300].astype(str))),
    )
    if features is None:
        emit("markers_without_background")
    by_cluster = build_marker_sets(markers, column)
    sets = GeneSets((f"cluster {cluster}", genes) for cluster, genes in by_cluster.items())
    return sets, None if features is None else list(features[column].astype(str))


def _read_result_directory(directory: Path) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    if (record := Record.read(directory)).command != "cluster":
        raise GraphkinError(f"{directory} is not a directory that `graphkin cluster` wrote.")
    warn_if_edited(directory, "markers.tsv", "features.tsv")
    markers, path = read_result_table(directory / "markers.tsv"), directory / "features.tsv"
    has_features = path.name in record.files and path.is_file()
    return markers, read_result_table(path) if has_features else None
