"""Unconstrained agglomerative clustering."""

from collections.abc import Sequence

from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from graphkin.clustering.distances import make_distance_function
from graphkin.clustering.tree import FixedTree, TreeBuilder, build_single_linkage
from graphkin.compute.arrays import Floats, Ints
from graphkin.data.constraints import Constraints


def create_linkage_builder(
    linkage_method: str, values: Floats, distance: str, feature_count: int | None
) -> TreeBuilder:
    """`linkage_method` is a method of `scipy.cluster.hierarchy.linkage`."""
    get_distances = make_distance_function(values, distance, feature_count, matrix_count=3)

    def build_trees(item_indices: Ints, constraint_sets: Sequence[Constraints]) -> list[FixedTree]:
        distances = get_distances(item_indices)
        if distance == "correlation" and linkage_method != "ward":  # Ward needs Euclidean distances
            distances *= distances / 2
        if linkage_method == "single":
            merges = build_single_linkage(distances)
        else:
            merges = hierarchy.linkage(squareform(distances, checks=False), linkage_method)
        return [FixedTree(merges)] * len(constraint_sets)

    return build_trees
