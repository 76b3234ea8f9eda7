"""The subnetwork around a query, as the tables nodes.tsv and edges.tsv."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, triu

from graphkin.compute.arrays import Ints
from graphkin.ranking.multilayer import MultilayerNetwork
from graphkin.ranking.support import find_support
from graphkin.ranking.tables import MAX_SUBNETWORK_CANDIDATES, build_gene_columns


def _extract_edges(weights: csr_array, genes: Ints, direction: str | None) -> csr_array:
    """The edges among `genes`: directed ones from rows to columns, and undirected ones once."""
    block = weights[genes][:, genes]
    if direction is None:
        block = triu(block)
    elif direction == "upstream":
        block = block.T
    return block.tocsr().sorted_indices()


def build_subnetwork(
    multilayer: MultilayerNetwork, members: Ints, candidates: Ints
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Nodes and edges: the query, its top candidates, and the genes that connect them."""
    network, graph, direction = multilayer.network, multilayer.graph, multilayer.direction
    candidates = candidates[:MAX_SUBNETWORK_CANDIDATES]
    roles = dict.fromkeys(members, "query") | dict.fromkeys(candidates, "candidate")
    for path in find_support(graph, members, candidates).paths.values():
        for gene in path:
            roles.setdefault(gene, "connector")
    genes = np.array(list(roles))
    ranks = [*[None] * len(members), *range(1, len(candidates) + 1)]
    nodes = pd.DataFrame(build_gene_columns(network, genes)).assign(
        role=list(roles.values()), rank=pd.Series(ranks, dtype="Int64"), degree=graph.degree[genes]
    )
    genes.sort()  # so that an edge has the same source in every query
    pairs = _extract_edges(graph.weights, genes, direction).tocoo()
    sources, targets = network.genes[genes[pairs.row]], network.genes[genes[pairs.col]]
    edges = pd.DataFrame({"source": sources, "target": targets, "weight": pairs.data})
    if multilayer.layers:
        names = np.array(list(multilayer.layers))
        blocks = (_extract_edges(layer, genes, direction).toarray() for layer in graph.layers)
        in_layer = np.transpose([block[pairs.coords] > 0 for block in blocks])
        edges["networks"] = ["; ".join(names[row]) for row in in_layer]
    return nodes, edges


def merge_subnetworks(
    nodes: pd.DataFrame, edges: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Deduplicate several queries' rows. A gene keeps its first role and then its best rank.

    The order of roles is query, candidate, connector.
    """
    nodes = nodes.sort_values(
        ["role", "rank"],
        key=lambda column: column.replace("query", "") if column.name == "role" else column,
        kind="stable",
    )
    nodes.insert(0, "gene", nodes.pop("gene"))
    edges = edges.drop(columns="query").drop_duplicates(["source", "target"])
    return nodes.drop_duplicates("gene"), edges
