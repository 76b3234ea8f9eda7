"""The leaf order of a tree. Free of Numba, so that the report need not load it."""

import numpy as np

from graphkin.compute.arrays import Floats, Ints


def compute_node_spans(linkage: Floats) -> tuple[Ints, Ints]:
    """By node, leaves first: the index of its first leaf in dendrogram order, and its size."""
    leaf_count = len(linkage) + 1
    starts, sizes = (
        [0] * (2 * leaf_count - 1),
        [1] * leaf_count + linkage[:, 3].astype(int).tolist(),
    )
    merges = enumerate(linkage[:, :2].astype(int).tolist(), leaf_count)
    for node, (left, right) in reversed(list(merges)):
        starts[left], starts[right] = starts[node], starts[node] + sizes[left]
    return np.array(starts), np.array(sizes)


def renumber_leaves(linkage: Floats, new_indices: Ints) -> Floats:
    """The same tree, with leaf i renumbered to `new_indices[i]`."""
    nodes = np.append(new_indices, np.arange(len(new_indices), 2 * len(new_indices)))
    return np.column_stack([nodes[linkage[:, :2].astype(np.intp)], linkage[:, 2:]])
