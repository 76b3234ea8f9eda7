"""Semigraster as published (Kraus, Palm and Kestler).

Constraints only change edge weights here, so the clusters may violate them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from graphkin.clustering.distances import make_distance_function
from graphkin.clustering.tree import FixedTree, TreeBuilder, build_single_linkage
from graphkin.compute.arrays import Floats, Ints
from graphkin.data.constraints import Constraints


@dataclass(frozen=True)
class GraphTree(FixedTree):
    """A tree with the sample graph that it came from."""

    weights: Floats  # after the constraints
    similarity: Floats  # after the walk


def create_semigraster_builder(
    values: Floats,
    *,
    distance: str,
    features: int | None,
    bandwidth: float,
    self_loops: bool,
    must_weight: float,
    walk_length: int,
    passes: int,
    reapply: bool,
) -> TreeBuilder:
    """Algorithm 1 of the paper. `methods.semigraster.Semigraster` documents the settings."""
    get_distances = make_distance_function(values, distance, features, matrix_count=9)

    def build_tree(graph: Floats, constraints: Constraints) -> GraphTree:
        masks = (
            (constraints.get_must_link_mask(), constraints.get_cannot_link_mask())
            if constraints.group_count
            else None
        )

        def apply_constraints(weights: Floats, must_link_weight: float) -> Floats:
            if masks:
                weights[masks[0]], weights[masks[1]] = must_link_weight, 0
            return weights

        similarity = weights = apply_constraints(graph.copy(), must_weight)
        for _ in range(passes):
            similarity = compute_walk_similarity(similarity, walk_length)
            np.fill_diagonal(similarity, self_loops)
            if reapply:
                apply_constraints(similarity, 1)
        # Removing the weakest edges one by one splits the graph as single linkage joins it.
        return GraphTree(build_single_linkage(1 - similarity), weights, similarity)

    def build_trees(
        item_indices: Ints, constraint_sets: Sequence[Constraints]
    ) -> Iterator[GraphTree]:
        graph = compute_gaussian_weights(get_distances(item_indices), bandwidth)
        np.fill_diagonal(graph, self_loops)
        return (build_tree(graph, constraints) for constraints in constraint_sets)

    return build_trees


def compute_gaussian_weights(distances: Floats, bandwidth: float) -> Floats:
    """w = exp(−d²/Δ²)."""
    delta = bandwidth * distances.sum() / max(distances.size - len(distances), 1)
    return np.exp(np.square(distances) * (-1 / (delta**2 or 1)))


def compute_walk_similarity(weights: Floats, walk_length: int) -> Floats:
    """cos(Vi, Vj), with V = P + P² + … and P the walk's transition matrix."""
    degrees = weights.sum(axis=1, keepdims=True)
    visits = transitions = weights / np.where(degrees > 0, degrees, 1)
    for _ in range(walk_length - 1):
        visits = transitions + transitions @ visits
    norms = np.sqrt(np.einsum("ij,ij->i", visits, visits))[:, None]
    visits /= np.where(norms > 0, norms, 1)
    return np.minimum(visits @ visits.T, 1)
