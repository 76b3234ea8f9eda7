"""Selecting the genes and edges of a query's subnetwork to draw."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from graphkin.formatting import format_count
from graphkin.plotting.network import create_diagram
from graphkin.report.section import ReportSection

MAX_CANDIDATES = 20
MAX_QUERY_GENES = 30


def get_display_names(genes: pd.DataFrame) -> pd.Series:
    """Each gene's name, or else its identifier."""
    return genes["name"].where(genes["name"] != "", genes.gene) if "name" in genes else genes.gene


def describe_query_edges(nodes: pd.DataFrame, edges: pd.DataFrame) -> dict[str, str]:
    """By gene, its neighbours among the query genes, by descending edge weight."""
    names = dict(zip(nodes.gene, get_display_names(nodes), strict=True))
    members, is_weighted = set(nodes.gene[nodes.role == "query"]), edges.weight.nunique() > 1
    rows = zip(edges.weight, edges.source, edges.target, strict=True)
    labels_by_gene: dict[str, list[str]] = {}
    for weight, source, target in sorted(rows, key=lambda row: -row[0]):
        for gene, neighbour in (source, target), (target, source):
            if neighbour in members:
                label = f"{names[neighbour]} ({weight:.3g})" if is_weighted else names[neighbour]
                labels_by_gene.setdefault(gene, []).append(label)
    return {gene: ", ".join(labels) for gene, labels in labels_by_gene.items()}


def _select_subgraph(
    nodes: pd.DataFrame, edges: pd.DataFrame, direction: str | None
) -> tuple[np.ndarray, pd.DataFrame]:
    """Return the mask of the nodes to draw, and their edges as `create_diagram` takes them.

    The nodes are the top candidates, the best connected query genes, and each candidate's shortest
    path to the query. An edge lies on such a path, or is incident to a query gene.
    """
    sources, targets = (pd.Index(nodes.gene).get_indexer(edges[c]) for c in ("source", "target"))
    is_upstream, node_count = direction == "upstream", len(nodes)
    indices = (targets, sources) if is_upstream else (sources, targets)
    adjacency = csr_array((np.ones(len(edges)), indices), (node_count, node_count))
    is_member = (nodes.role == "query").to_numpy()
    keep_mask = nodes["rank"].to_numpy(float) <= MAX_CANDIDATES
    members, candidates = np.flatnonzero(is_member), np.flatnonzero(keep_mask)

    # Order query genes by their edges to candidates, and break ties by their edges to the query.
    symmetric = adjacency + adjacency.T
    priority = symmetric @ keep_mask + symmetric @ is_member / node_count
    keep_mask[members[np.argsort(-priority[members], kind="stable")[:MAX_QUERY_GENES]]] = True

    _, predecessors, _ = dijkstra(
        adjacency, bool(direction), members, min_only=True, return_predecessors=True
    )
    candidates_by_edge: dict[frozenset[Any], list[Any]] = {}
    for candidate in candidates:
        node = candidate
        while (predecessor := predecessors[node]) >= 0:
            candidates_by_edge.setdefault(frozenset((node, predecessor)), []).append(candidate)
            keep_mask[predecessor], node = True, predecessor

    new_indices, rows = np.cumsum(keep_mask) - 1, []
    for *endpoints, weight in zip(sources, targets, edges.weight, strict=True):
        query_end = endpoints[1 if is_upstream else 0]
        is_incident = is_member[query_end] if direction else is_member[endpoints].any()
        path_candidates = candidates_by_edge.get(frozenset(endpoints), [])
        if keep_mask[endpoints].all() and (is_incident or path_candidates):
            supported = new_indices[sorted({*endpoints, *path_candidates})]
            rows.append((*new_indices[endpoints], weight, " ".join(map(str, supported))))
    return keep_mask, pd.DataFrame(rows, columns=["source", "target", "weight", "supports"])


def add_diagram(
    section: ReportSection,
    name: str,
    title: str,
    nodes: pd.DataFrame,
    edges: pd.DataFrame,
    is_exported: bool = True,
) -> None:
    """Add a figure of as many genes as stay legible, with the edges that link them to the query."""
    direction = section.result.settings.get("direction")
    keep_mask, drawn_edges = _select_subgraph(nodes, edges, direction)
    labels = [
        label if np.isnan(rank) else f"#{rank:.0f} {label}"
        for rank, label in zip(nodes["rank"].to_numpy(float), get_display_names(nodes), strict=True)
    ]
    roles = nodes.role
    if "direction" in nodes:
        roles = nodes.direction.where(nodes.direction > "", roles)
    drawn_nodes = pd.DataFrame({"gene": nodes.gene, "text": labels, "role": roles})[keep_mask]
    caption = (
        "Only edges that tie a gene to the query are drawn, and thicker ones weigh more. Choose a "
        "gene to light its own."
    )
    if omitted_count := (nodes.role[~keep_mask] == "query").sum():
        caption += f" Not drawn: {format_count(omitted_count, 'query gene')} with fewer edges here."
    draw = partial(create_diagram, drawn_nodes, drawn_edges, bool(direction))
    section.add_figure(f"{name}-network", title, draw, caption, is_exported)
