"""One or more networks, combined into the graph that ranking methods run on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

from scipy.sparse import csr_array

from graphkin.data.network import Network, align_networks
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.ranking.combine import combine_networks
from graphkin.ranking.graph import RankingGraph
from graphkin.ranking.kinship.similarity import NeighbourhoodSimilarity, compute_similarity

# Repeated calls on one Network object reuse what its graph has precomputed.
_graph_cache: WeakKeyDictionary[Network, RankingGraph] = WeakKeyDictionary()


@dataclass(frozen=True)
class MultilayerNetwork:
    """The network to rank on.

    Attributes
    ----------
    network : Network
        The only network, or the combination of the layers.
    layers : dict of str to Network
        The networks by name, all on the genes of `network`. Empty if there is only one.
    direction : {"downstream", "upstream"} or None
        Whether to follow directed edges from the query, or against them.
    compute_similarity : callable
        Computes the neighbourhood similarity of an adjacency matrix, perhaps through a cache.
    """

    network: Network
    layers: dict[str, Network]
    direction: str | None = None
    compute_similarity: Callable[[csr_array], NeighbourhoodSimilarity] = compute_similarity

    @cached_property
    def graph(self) -> RankingGraph:
        layers = list(map(self._orient_edges, self.layers.values()))
        if self.direction:
            edges = (
                combine_networks(layers).sorted_indices()
                if layers
                else self._orient_edges(self.network)
            )
            return RankingGraph(edges, layers, directed=True)
        graph = RankingGraph(self.network.weights, layers, False, self.compute_similarity)
        return graph if layers else _graph_cache.setdefault(self.network, graph)

    def _orient_edges(self, network: Network) -> csr_array:
        """Return the adjacency matrix whose rows lead away from the query."""
        if not self.direction:
            return network.weights
        adjacency = network.directed()
        return adjacency if self.direction == "downstream" else adjacency.T.tocsr()


def build_multilayer_network(
    networks: Sequence[Network],
    direction: str | None = None,
    compute_similarity: Callable[[csr_array], NeighbourhoodSimilarity] = compute_similarity,
) -> MultilayerNetwork:
    """Align the networks' genes and pool their edges. See `MultilayerNetwork` for the rest."""
    if not networks:
        raise GraphkinError("There is nothing to rank on. Give a network or an expression table.")
    if len(networks) == 1:
        return MultilayerNetwork(networks[0], {}, direction, compute_similarity)
    layers: dict[str, Network] = {}
    for number, layer in enumerate(align_networks(networks), 1):
        layers[f"{layer.name} ({number})" if layer.name in layers else layer.name] = layer
    weights = combine_networks([layer.weights for layer in layers.values()]).sorted_indices()
    network = replace(next(iter(layers.values())), weights=weights, name=" + ".join(layers))
    emit(
        "networks_combined",
        network_count=len(layers),
        gene_count=len(network.genes),
        edge_count=weights.nnz // 2,
    )
    return MultilayerNetwork(network, layers, direction, compute_similarity)
