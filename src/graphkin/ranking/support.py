"""The edges and paths that connect candidates to a query."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from graphkin.compute.arrays import Floats, Ints
from graphkin.ranking.graph import RankingGraph

MAX_PATH_LENGTH = 6  # longer paths are truncated


@dataclass(frozen=True)
class CandidateSupport:
    edge_weights: Floats  # candidates × members
    common_neighbours: Ints  # candidates × members; members do not count as neighbours
    paths: dict[int, list[int]]  # from each candidate without an edge to the query, to the query


def find_connections(
    weights: csr_array, transposed: csr_array, members: Ints, candidates: Ints
) -> tuple[Floats, Ints]:
    """The `edge_weights` and `common_neighbours` of `CandidateSupport`."""
    incoming, outgoing = transposed[candidates], weights[members].sign()
    outgoing.data[np.isin(outgoing.indices, members)] = 0
    return incoming[:, members].toarray(), (incoming.sign() @ outgoing.T).toarray().astype(int)


def find_support(graph: RankingGraph, members: Ints, candidates: Ints) -> CandidateSupport:
    """A path of two edges is the one with the largest product of weights; others are shortest."""
    weights, transposed = graph.weights, graph.transposed
    edge_weights, common_neighbours = find_connections(weights, transposed, members, candidates)
    is_indirect, has_common = ~edge_weights.any(axis=1), common_neighbours.any(axis=1)
    paths = {}
    outgoing = weights[members].tocsc()
    max_query_weight = outgoing.max(axis=0).toarray()
    for gene in candidates[is_indirect & has_common]:
        row = slice(*transposed.indptr[gene : gene + 2])
        neighbours = transposed.indices[row]
        connector = neighbours[(transposed.data[row] * max_query_weight[neighbours]).argmax()]
        column = slice(*outgoing.indptr[connector : connector + 2])
        paths[gene] = [connector, members[outgoing.indices[column][outgoing.data[column].argmax()]]]
    if (distant := candidates[is_indirect & ~has_common]).size:
        predecessors = dijkstra(
            weights, indices=members, unweighted=True, min_only=True, return_predecessors=True
        )[1].tolist()
        for gene in distant:
            paths[gene] = path = [predecessors[gene]]
            while predecessors[path[-1]] >= 0 and len(path) < MAX_PATH_LENGTH:
                path.append(predecessors[path[-1]])
    return CandidateSupport(edge_weights, common_neighbours, paths)
