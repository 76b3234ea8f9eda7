"""Builds a `Network` from any source: detects the format, reads the edges, scales the weights."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from graphkin.compute.arrays import Floats
from graphkin.data.date_symbols import warn_of_dates
from graphkin.data.gene_names import merge_gene_names
from graphkin.data.network import Network
from graphkin.diagnostics import emit
from graphkin.diagnostics.option_usage import record_option_usage
from graphkin.errors import GraphkinError
from graphkin.io.cohorts.r_data import is_r_data, read_r_network
from graphkin.io.genes.names import NameSources, read_names
from graphkin.io.networks import adjacency, edge_table, graphs, interactions, sif, string_links
from graphkin.io.networks.caching import ParsedNetwork, load_or_parse_network, should_cache
from graphkin.io.networks.graphml import read_graphml
from graphkin.io.networks.raw_edges import EdgeFilter, RawEdges
from graphkin.io.sources import fetch_string_files, parse_string_taxon
from graphkin.io.tables.excel import is_workbook
from graphkin.io.tables.files import InputFile
from graphkin.io.tables.frames import FrameTable
from graphkin.io.tables.layout import LayoutSettings, TableLayout, parse_layout
from graphkin.io.tables.table import InputTable


class _NetworkFormat(NamedTuple):
    detect: Callable[[InputTable], bool]
    read: Callable[[InputTable, EdgeFilter], RawEdges]


# The formats of tables, in the order of detection.
_FORMATS = {
    "biogrid": _NetworkFormat(interactions.is_biogrid, interactions.read_biogrid),
    "mitab": _NetworkFormat(interactions.is_mitab, interactions.read_mitab),
    "string": _NetworkFormat(string_links.is_string, string_links.read_string),
    "cytoscape": _NetworkFormat(edge_table.is_cytoscape, edge_table.read_cytoscape),
    "adjacency": _NetworkFormat(adjacency.is_adjacency, adjacency.read_adjacency),
    "sif": _NetworkFormat(sif.is_sif, sif.read_sif),
    "edges": _NetworkFormat(lambda _: True, edge_table.read_edge_table),
}


def _read_table(table: InputTable, edge_filter: EdgeFilter) -> tuple[RawEdges, str]:
    candidates = ("cytoscape", "edges") if table.layout.columns else _FORMATS
    name = table.layout.format or next(name for name in candidates if _FORMATS[name].detect(table))
    return _FORMATS[name].read(table, edge_filter), name


def _read_graph(
    frame: pd.DataFrame, name: str, layout: TableLayout, is_directed: bool = True
) -> tuple[RawEdges, str]:
    table = FrameTable(frame, name, layout)
    edges = edge_table.read_edge_table(table, EdgeFilter(), is_from_graph=True)
    return replace(edges, is_directed=is_directed), "graph"


def _read_file(
    file: InputFile, layout: TableLayout, edge_filter: EdgeFilter
) -> tuple[RawEdges, str]:
    if is_r_data(file):
        frame, is_graph = read_r_network(file, layout)
        if is_graph:
            return _read_graph(frame, file.name, layout)
        return _read_table(FrameTable(frame, file.name, layout), edge_filter)
    if re.match(rb"\s*<(\?xml|graphml|!--)", file.first_bytes):
        with file.open() as stream:
            frame = graphs.resolve_node_names(*read_graphml(stream, file.name), file.name)
        is_directed = not re.search(rb"edgedefault=.undirected", file.first_bytes)
        return _read_graph(frame, file.name, layout, is_directed)
    if re.match(rb"\s*<(!doctype|html)", file.first_bytes, re.I):
        raise GraphkinError(f"{file.name} is a web page. Download the data file that it links to.")
    if not is_workbook(file) and graphs.is_networkx_edge_list(file):
        return _read_graph(graphs.read_networkx_edge_list(file), file.name, layout)
    return _read_table(InputTable(file, layout), edge_filter)


def _read_edges(
    source: Any, layout: TableLayout, edge_filter: EdgeFilter, genes: Sequence[str] | None
) -> tuple[RawEdges, str, str]:
    """Return the edges, the name of the format and the name of the source."""
    if isinstance(source, str | os.PathLike):
        file = InputFile(source)
        return *_read_file(file, layout, edge_filter), file.name
    if isinstance(source, pd.DataFrame):
        is_numbered = source.columns.dtype.kind in "iu" and source.index.equals(source.columns)
        if is_numbered and len(source) > 3:  # an adjacency matrix with integer identifiers
            source = source.rename(index=str, columns=str)
        return *_read_table(FrameTable(source, "the table", layout), edge_filter), "the table"
    name = "the network"
    if isinstance(source, np.ndarray) or issparse(source):
        return graphs.convert_matrix(source, genes, name), "matrix", name
    frame = graphs.convert_graph_object(source, name)
    return *_read_graph(frame, name, layout, source.is_directed()), name


def _convert_scores(scores: Floats, divisor: int, layout: TableLayout, name: str) -> Floats:
    """Convert scores to weights, for which larger is stronger."""
    if divisor > 1:
        emit("edge_scores_divided", network=name, divisor=divisor)
        scores = scores / divisor
    if layout.surer == "smaller":
        is_unit_interval = bool(scores.max(initial=0) <= 1)
        emit("edge_scores_inverted", network=name, is_unit_interval=is_unit_interval)
        scores = 1 - scores if is_unit_interval else 1 / (1 + scores)
    return scores


def _rescale_threshold(threshold: float, weights: Floats, divisor: int, name: str) -> float:
    """Convert `threshold` to the scale of `weights`, so that 700 and 0.7 are equivalent."""
    max_weight, rescaled = float(weights.max(initial=0)), threshold
    if (divisor > 1 and threshold > max(max_weight, 1)) or max_weight <= 1 < threshold / 100 <= 10:
        rescaled = threshold / (divisor if divisor > 1 else 1000)
    elif 0 < threshold < 1 and 100 < max_weight <= 1000 and (np.rint(weights) == weights).all():
        rescaled = round(threshold * 1000, 6)
    if rescaled != threshold:
        emit("edge_threshold_rescaled", network=name, threshold=threshold, rescaled=rescaled)
    return rescaled


def _parse_network(
    source: Any,
    name: str | None,
    layout: TableLayout,
    edge_filter: EdgeFilter,
    genes: Sequence[str] | None,
) -> ParsedNetwork:
    edges, format_name, source_name = _read_edges(source, layout, edge_filter, genes)
    name = name or source_name
    for key in "surer", "divide":
        if getattr(layout, key):
            record_option_usage(key, f"{name} has no weights" if edges.scores is None else None)
    weights = threshold = None
    if edges.scores is not None:
        divisor = layout.divide or (1000 if edges.is_per_mille else 1)
        weights = _convert_scores(edges.scores, divisor, layout, name)
        if edge_filter.threshold is not None:
            threshold = _rescale_threshold(edge_filter.threshold, weights, divisor, name)
    network = Network.from_edges(
        edges.sources,
        edges.targets,
        weights,
        name=name,
        threshold=threshold,
        directed=edges.is_directed,
    )
    return ParsedNetwork(replace(network, names=edges.id_mapping), format_name, weights is not None)


def _record_options(options: Collection[str], parsed: ParsedNetwork, layout: TableLayout) -> None:
    """Record for each explicit option whether it applies to the format."""
    is_database = parsed.format_name in ("biogrid", "mitab")
    is_matrix = parsed.format_name == "matrix"
    requirements = {
        "threshold": (parsed.is_weighted, "has no weights"),
        "channel": (parsed.format_name == "string", "has no STRING channels"),
        "organism": (is_database, "names no organisms"),
        "interactions": (is_database, "names no kinds of interaction"),
        "network_layout": (not is_matrix or layout.surer or layout.divide, "is no table"),
        "genes": (is_matrix, "names its own genes"),
    }
    for option in sorted(options):
        applies, reason = requirements.get(option, (True, ""))
        record_option_usage(option, None if applies else f"{parsed.network.name} {reason}")


def load_network(
    source: Any,
    edge_filter: EdgeFilter,
    *,
    names: NameSources = None,
    layout: LayoutSettings = None,
    genes: Sequence[str] | None = None,
    string_directory: Path | None = None,
    explicit_options: Collection[str] = (),
) -> Network:
    """Read a network with validated options. A large file's network is cached on disk.

    Parameters
    ----------
    source, names, layout, genes
        As in `graphkin.read_network`.
    edge_filter : EdgeFilter
    string_directory : Path, optional
        Holds the files of `string:TAXON`; by default the cache directory.
    explicit_options : collection of str
        The options that the user set. Each is passed to `record_option_usage`.

    Returns
    -------
    Network
        With sorted genes and symmetric weights of shape (genes, genes).
    """
    if isinstance(source, Network):
        for option in sorted(explicit_options):
            reason = f"{source.name} is already read, so only reading it anew could use it"
            record_option_usage(option, reason)
        return source
    table_layout = parse_layout(layout, "network", _FORMATS)
    name, string_name_files = None, list[Path]()
    if (taxon := parse_string_taxon(source)) is not None:
        name = str(source)
        source, *string_name_files = fetch_string_files(taxon, string_directory)
    parse = partial(_parse_network, source, name, table_layout, edge_filter, genes)
    if isinstance(source, str | os.PathLike) and not layout and should_cache(Path(source)):
        parsed = load_or_parse_network(Path(source), (name, edge_filter), parse)
    else:
        parsed = parse()
    _record_options(explicit_options, parsed, table_layout)
    network = parsed.network
    emit(
        "network_read",
        network=network.name,
        gene_count=len(network.genes),
        edge_count=network.weights.nnz // 2,
    )
    warn_of_dates(network.genes, network.name)
    user_mapping = read_names(names)
    source_mapping = read_names(string_name_files) if string_name_files else network.names
    return replace(network, names=merge_gene_names([user_mapping, source_mapping]))
