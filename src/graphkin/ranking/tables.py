"""The columns and tables of a ranking's result. Genes are passed as indices into the network."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from graphkin.compute.arrays import Floats, Ints
from graphkin.data.network import Network
from graphkin.formatting import format_list
from graphkin.ranking.graph import WeightedQuery
from graphkin.ranking.multilayer import MultilayerNetwork
from graphkin.ranking.queries import QuerySet
from graphkin.ranking.support import (
    MAX_PATH_LENGTH,
    CandidateSupport,
    find_connections,
    find_support,
)
from graphkin.ranking.validation import QueryCrossValidation

MAX_SUBNETWORK_CANDIDATES = 50
QUERY_COLUMNS = [
    *("query", "genes", "verdict", "p_value", "recovered", "worst_member"),
    *("reached", "random_queries", "error", "comment"),
]
NETWORK_COLUMNS = ["query", "network", "trusted", "precision", "weight"]
# By direction: how the column `support` introduces an edge, and a path.
_SUPPORT_PHRASES = {
    None: ("Linked to", "Reaches"),
    "upstream": ("Upstream of", "Reaches"),
    "downstream": ("Downstream of", "Reached from"),
}


def concatenate_tables(tables: Mapping[Any, pd.DataFrame], key: str = "query") -> pd.DataFrame:
    """One table, whose first column, `key`, names the table that a row is from."""
    non_empty = {name: table for name, table in tables.items() if len(table)} or tables
    return pd.concat(non_empty, names=[key]).reset_index(0).reset_index(drop=True)


def build_gene_columns(network: Network, genes: Ints) -> dict[str, Any]:
    """`gene`, with `name` and `description` if the network has an identifier mapping."""
    annotation = network.describe(genes).items() if network.names else ()
    return {"gene": network.genes.to_numpy()[genes], **{k: v.to_numpy() for k, v in annotation}}


def get_display_names(network: Network, genes: Ints) -> list[str]:
    """Each gene's symbol, or else its identifier."""
    columns = build_gene_columns(network, genes)
    names = columns.get("name", columns["gene"])
    return [name or gene for name, gene in zip(names, columns["gene"], strict=True)]


def build_candidate_columns(
    multilayer: MultilayerNetwork, genes: Ints, scores: Floats
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The leading and the trailing columns of a table of candidates."""
    columns = {"rank": np.arange(1, len(genes) + 1), "gene": None, "score": scores}
    columns |= build_gene_columns(multilayer.network, genes)
    trailing = {"description": columns.pop("description")} if "description" in columns else {}
    return columns | {"degree": np.diff(multilayer.graph.transposed.indptr)[genes]}, trailing


def _sort_nonzero_indices(values: Floats | Ints) -> Ints:
    """In descending order of their values."""
    return np.argsort(-values, kind="stable")[: np.count_nonzero(values)]


def _describe_support(
    multilayer: MultilayerNetwork, members: Ints, candidates: Ints, support: CandidateSupport
) -> list[str]:
    network, direction = multilayer.network, multilayer.direction
    names = get_display_names(network, members)
    path_genes = np.unique([gene for path in support.paths.values() for gene in path]).astype(int)
    path_names = dict(zip(path_genes, get_display_names(network, path_genes), strict=True))
    is_weighted = (network.weights.data[:1] != network.weights.data).any()
    edge_phrase, path_phrase = _SUPPORT_PHRASES[direction]
    descriptions = []
    rows = zip(candidates, support.edge_weights, support.common_neighbours, strict=True)
    for gene, weights, common_counts in rows:
        if weights.any():
            neighbours = (
                f"{names[i]} ({weights[i]:.3g})" if is_weighted else names[i]
                for i in _sort_nonzero_indices(weights)
            )
            text = f"{edge_phrase} {format_list(neighbours)}."
        elif (path := support.paths[gene])[-1] in members:
            *connectors, member = (path_names[index] for index in path)
            if direction == "downstream":
                connectors.reverse()
            text = f"{path_phrase} {member} through {format_list(connectors)}."
        else:
            text = f"More than {MAX_PATH_LENGTH} steps from the query."
        if common_counts.any() and not direction:
            order = _sort_nonzero_indices(common_counts)
            counts = (f"{common_counts[i]:,} with {names[i]}" for i in order)
            text += f" Partners in common: {format_list(counts, 3)}."
        descriptions.append(text)
    return descriptions


def _list_supporting_networks(
    multilayer: MultilayerNetwork, members: Ints, candidates: Ints
) -> list[str]:
    """The networks with an edge to the query, or, marked "(indirect)", a common neighbour."""
    names_by_candidate: list[list[str]] = [[] for _ in candidates]
    for name, layer in zip(multilayer.layers, multilayer.graph.layers, strict=True):
        transposed = layer.T.tocsr() if multilayer.direction else layer
        connections = find_connections(layer, transposed, members, candidates)
        for names, weights, common_counts in zip(names_by_candidate, *connections, strict=True):
            if weights.any():
                names.append(name)
            elif common_counts.any():
                names.append(f"{name} (indirect)")
    return ["; ".join(names) or "only in combination" for names in names_by_candidate]


def build_support_columns(
    multilayer: MultilayerNetwork, members: Ints, candidates: Ints
) -> dict[str, Any]:
    """`links`, `support` and, with several networks, `networks`."""
    support = find_support(multilayer.graph, members, candidates)
    columns = {
        "links": np.count_nonzero(support.edge_weights, axis=1),
        "support": _describe_support(multilayer, members, candidates, support),
    }
    if multilayer.layers:
        columns["networks"] = _list_supporting_networks(multilayer, members, candidates)
    return columns


def build_gene_table(
    network: Network, ranks: Ints, query_indices: Ints, query_names: list[str]
) -> pd.DataFrame:
    """genes.tsv. `left_out` says why a gene of the source is not in the network."""
    is_reached = ranks <= len(ranks)
    table = pd.DataFrame(
        {"gene": network.genes, "rank": pd.Series(ranks, dtype="Int64").where(is_reached)}
    )
    queries = np.array([*query_names, ""], object)[np.where(is_reached, query_indices, -1)]
    dropped = pd.DataFrame(list(network.lost.items()), columns=["gene", "left_out"])
    parts = table.assign(query=queries, left_out=""), dropped.assign(query="")
    table = pd.concat(filter(len, parts), ignore_index=True)
    if network.names:
        table["name"] = network.names.describe(pd.Index(table.gene))["name"]
        table["aliases"] = network.names.format_aliases(pd.Index(table.gene))
    return table.sort_values("rank", kind="stable", ignore_index=True)


def build_coverage_table(query_set: QuerySet) -> pd.DataFrame:
    """coverage.tsv: how many of each list's genes the network has."""
    rows = []
    for name, gene_list in sorted(query_set.lists.items()):
        input_names = gene_list.independent_hits.given
        missing = [gene for gene in input_names if query_set.get_gene_index(gene) < 0]
        rows.append((name, len(input_names), len(input_names) - len(missing), ", ".join(missing)))
    return pd.DataFrame(rows, columns=["query", "members", "in_network", "missing"])


def build_network_table(multilayer: MultilayerNetwork, members: Ints) -> pd.DataFrame:
    """One query's part of networks.tsv: how kinship weights each network, and their pool."""
    ensemble = multilayer.graph.kinship
    precision, weight = np.round(ensemble.compute_weights(members), 4)
    names, is_corroborated = [*multilayer.layers, "pooled"], [*ensemble.is_corroborated, True]
    return pd.DataFrame(
        {"network": names, "trusted": is_corroborated, "precision": precision, "weight": weight}
    )


def build_member_table(
    multilayer: MultilayerNetwork,
    query: WeightedQuery,
    cross_validation: QueryCrossValidation | None,
) -> pd.DataFrame:
    """One query's part of members.tsv."""
    members = query.members
    internal_edges = multilayer.network.weights[members][:, members]
    columns = build_gene_columns(multilayer.network, members) | {
        "weight": query.weights,
        "degree": multilayer.graph.degree[members],
        "links": np.diff(internal_edges.indptr),
    }
    if cross_validation:
        ranks = pd.array(cross_validation.higher + 1, "Int64")
        ranks[cross_validation.higher == multilayer.graph.gene_count] = pd.NA
        columns["held_out_rank"] = ranks
        columns["tied"] = cross_validation.tied
        columns["p_value"] = cross_validation.member_p_values
    return pd.DataFrame(columns)
