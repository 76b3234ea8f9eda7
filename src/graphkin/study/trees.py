"""How much a tree can change when one sample goes: Figure 1 of Kraus et al., on other data."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from graphkin.clustering.agreement import compute_rand_indices
from graphkin.clustering.methods import ClusteringMethod
from graphkin.clustering.tree import ClusterTree, TreeBuilder
from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.parallel import limit_blas_threads
from graphkin.data.constraints import Constraints
from graphkin.preprocessing.normalisation import normalise_expression

MAX_REMOVALS = 200


def build_removal_tables(
    frame: pd.DataFrame,
    classes: pd.Series,
    methods: list[ClusteringMethod],
    preparation: dict[str, Any],
) -> dict[str, pd.DataFrame]:
    """The samples, the effect of removing each, and the trees with and without the worst."""
    names, k = frame.index.to_numpy(), classes.nunique()
    values = normalise_expression(frame.to_numpy(), **preparation).values
    removals, linkages = [], []
    for method in methods:
        with limit_blas_threads():
            tree_builder = method.prepare(values)
            full_tree = _build_tree(tree_builder, np.arange(len(names)))
            agreement = dict(_compute_agreements(tree_builder, full_tree.cut(k), k))
            worst = min(agreement, key=agreement.__getitem__)
            reduced_tree = _build_tree(tree_builder, np.delete(np.arange(len(names)), worst))
            linkages += [
                _tabulate_linkage(method.name, "", full_tree.get_linkage(k)),
                _tabulate_linkage(method.name, names[worst], reduced_tree.get_linkage(k)),
            ]
        removals += [(method.name, names[item], k, ari) for item, ari in agreement.items()]
    return {
        "samples": pd.DataFrame({"sample": names, "class": classes.reindex(names).to_numpy()}),
        "linkage": pd.concat(linkages),
        "removal": pd.DataFrame(removals, columns=["method", "sample", "k", "ari"]),
    }


def _build_tree(tree_builder: TreeBuilder, items: Ints) -> ClusterTree:
    (tree,) = tree_builder(items, [Constraints.build(len(items))])
    return tree


def _compute_agreements(
    tree_builder: TreeBuilder, clusters: Ints, k: int
) -> Iterator[tuple[int, float]]:
    items = np.arange(len(clusters))
    for item in items[:: -(-len(items) // MAX_REMOVALS)]:
        retained = np.delete(items, item)
        partitions = np.stack([clusters[retained], _build_tree(tree_builder, retained).cut(k)])
        yield item, float(compute_rand_indices(partitions).adjusted[0])


def _tabulate_linkage(method: str, removed: str, linkage: Floats) -> pd.DataFrame:
    merges = pd.DataFrame(linkage, columns=["left", "right", "height", "size"])
    table = merges.astype({"left": int, "right": int, "size": int})
    return table.assign(method=method, removed=removed)[["method", "removed", *table.columns]]
