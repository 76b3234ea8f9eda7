"""Converts graph objects, networkx's edge lists and matrices to edges."""

import re
from ast import literal_eval
from typing import Any

import pandas as pd
from scipy import sparse

from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.io.networks.raw_edges import RawEdges
from graphkin.io.tables.files import InputFile

_EDGE_LIST_LINE = re.compile(r"(\S+?)[\s,;](\S+?)[\s,;](\{.*\})\s*")
_ENDPOINTS = ["source", "target"]


def _move_endpoints_first(edges: pd.DataFrame) -> pd.DataFrame:
    return edges[[*_ENDPOINTS, *edges.columns.drop(_ENDPOINTS)]]


def resolve_node_names(nodes: pd.DataFrame, edges: pd.DataFrame, name: str) -> pd.DataFrame:
    """Return `edges`, starting with `source` and `target`, with names in place of node numbers.

    Cytoscape and igraph number their nodes, and store the gene in an attribute of `nodes`.
    """
    edges = _move_endpoints_first(edges)
    if not nodes.index.astype(str).str.fullmatch(r"n?\d+").all():
        return edges
    attributes = ["name", "shared name", "label"]
    if "stringdb::canonical name" in nodes:  # Cytoscape's STRING app stores STRING's id as the name
        attributes.insert(0, "display name")
    for attribute in attributes:
        genes = nodes.get(attribute, pd.Series()).replace("", None).dropna()
        if 2 * len(genes) > len(nodes):
            if duplicate_count := len(genes) - genes.nunique():
                emit("graph_nodes_merged", network=name, node_count=duplicate_count)
            genes = genes[~genes.index.duplicated()]
            return edges.assign(
                **{
                    key: edges[key].map(genes).astype(object).fillna(edges[key])
                    for key in _ENDPOINTS
                }
            )
    return edges


def is_networkx_edge_list(file: InputFile) -> bool:
    """Whether the first line of data is two nodes and a dictionary of attributes."""
    lines = (line for _, line in file.iter_lines() if line.strip() and not line.startswith("#"))
    return b"{" in file.first_bytes and bool(_EDGE_LIST_LINE.fullmatch(next(lines, "")))


def read_networkx_edge_list(file: InputFile) -> pd.DataFrame:
    rows = []
    for line_number, line in file.iter_lines():
        if line.strip() and not line.startswith("#"):
            try:
                source, target, attributes = _EDGE_LIST_LINE.findall(line)[0]
                attributes = literal_eval(re.sub(r"np\.\w+\(([^()]*)\)", r"\1", attributes))
                rows.append({**attributes, "source": source, "target": target})
            except IndexError, ValueError, SyntaxError, TypeError:
                raise GraphkinError(
                    f"{file.name}, line {line_number}: "
                    "expected two genes, then attributes in braces."
                ) from None
    return _move_endpoints_first(pd.DataFrame(rows))


def convert_matrix(matrix: Any, genes: Any, name: str) -> RawEdges:
    """Convert a dense or sparse matrix of genes × genes. It is directed unless it is symmetric."""
    entries = sparse.coo_array(matrix, copy=True)
    gene_count = entries.shape[0]
    genes = pd.Index(range(gene_count) if genes is None else genes).astype(str)
    if entries.shape != (gene_count, gene_count) or len(genes) != gene_count or not genes.is_unique:
        raise GraphkinError(
            f"{name} must be square, with one distinct name in genes= for each row."
        )
    entries.sum_duplicates()
    is_directed = (entries != entries.T).nnz > 0
    if not is_directed:
        entries = sparse.triu(entries)
    sources = pd.Categorical.from_codes(entries.row, genes)
    targets = pd.Categorical.from_codes(entries.col, genes)
    return RawEdges(sources, targets, entries.data.astype(float), is_directed=is_directed)


def convert_graph_object(graph: Any, name: str) -> pd.DataFrame:
    """Convert an igraph or networkx graph to a table of `source`, `target` and attributes."""
    if hasattr(graph, "get_edge_dataframe"):  # igraph
        edges = graph.get_edge_dataframe().reset_index(drop=True)
        return resolve_node_names(graph.get_vertex_dataframe(), edges, name)
    if hasattr(graph, "adjacency"):  # networkx
        rows = [
            {**attributes, "source": str(source), "target": str(target)}
            for source, target, attributes in graph.edges(data=True)
        ]
        return _move_endpoints_first(pd.DataFrame(rows or {"source": [], "target": []}))
    raise GraphkinError(
        "A network is a path, string:TAXON, a DataFrame, a SciPy matrix, or a networkx or igraph "
        f"graph, not {type(graph).__name__}."
    )
