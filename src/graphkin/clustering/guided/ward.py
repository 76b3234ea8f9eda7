"""Ward's linkage in stages, and the tree that has given clusters as its top branches."""

import numpy as np

from graphkin.clustering.distances import compute_squared_distances
from graphkin.clustering.guided.landmarks import find_nearest_centres
from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.jit import kernel
from graphkin.stats.descriptive import compute_group_means
from graphkin.stats.shuffle import get_fixed_permutation

MAX_BLOCK_SIZE = 1000
MIN_HEIGHT_RATIO = 1.05  # of merges between clusters to the highest merge within one


@kernel
def build_staged_ward_linkage(squared: Floats, stages: Ints, sizes: Floats) -> Floats:
    """Merge the cheapest pair of the earliest stage, until one cluster is left.

    `squared` distances and `stages` are items × items. Two clusters have the latest stage of any
    pair between them. Heights are those of SciPy's Ward linkage, but may fall where a stage ends.
    """
    leaf_count = len(squared)
    cost, stages, sizes = np.empty((leaf_count, leaf_count)), stages.copy(), sizes.copy()
    for a in range(leaf_count):
        for b in range(leaf_count):
            cost[a, b] = squared[a, b] * 2 * sizes[a] * sizes[b] / (sizes[a] + sizes[b])
    penalty = (float(squared.max()) or 1.0) * 2 * sizes.sum()  # above any cost
    node, partner = np.arange(leaf_count), np.arange(leaf_count)
    lower_bounds = np.full(leaf_count, -np.inf)  # on the cost of merging with any later cluster
    linkage = np.empty((leaf_count - 1, 4))
    for row in range(leaf_count - 1):
        while True:
            a = int(lower_bounds.argmin())
            b = partner[a]
            if b > a and sizes[b] and lower_bounds[a] == cost[a, b] + penalty * stages[a, b]:
                break
            lower_bounds[a] = np.inf
            for b in range(a + 1, leaf_count):
                staged_cost = cost[a, b] + penalty * stages[a, b]
                if sizes[b] and staged_cost < lower_bounds[a]:
                    lower_bounds[a], partner[a] = staged_cost, b
        merge_cost, merged_size = cost[a, b], sizes[a] + sizes[b]
        linkage[row, 0], linkage[row, 1] = min(node[a], node[b]), max(node[a], node[b])
        linkage[row, 2], linkage[row, 3] = np.sqrt(max(merge_cost, 0.0)), merged_size
        for c in range(leaf_count):
            if sizes[c] and c != a and c != b:
                cost[b, c] = cost[c, b] = (
                    (sizes[a] + sizes[c]) * cost[a, c]
                    + (sizes[b] + sizes[c]) * cost[b, c]
                    - sizes[c] * merge_cost
                ) / (merged_size + sizes[c])
                stages[b, c] = stages[c, b] = max(stages[a, c], stages[b, c])
                staged_cost = cost[b, c] + penalty * stages[b, c]
                if c < b and staged_cost < lower_bounds[c]:
                    lower_bounds[c], partner[c] = staged_cost, b
        node[b], sizes[b], lower_bounds[b] = leaf_count + row, merged_size, -np.inf
        sizes[a], lower_bounds[a] = 0.0, np.inf
    return linkage


def build_blocked_ward_linkage(points: Floats, clusters: Ints) -> Floats:
    """Ward's linkage, with every cluster complete before two of them merge.

    It is exact within blocks of up to `MAX_BLOCK_SIZE` items, and then merges the blocks.
    """
    item_count = len(points)
    blocks = [
        block
        for members in _group_indices(clusters)
        for block in _split_into_blocks(points, members)
    ]
    block_indices = np.empty(item_count, dtype=np.intp)
    block_linkages, roots, max_heights = [], [], []
    node_count = item_count
    for block_index, block in enumerate(blocks):
        block_indices[block] = block_index
        local = points[block] - points[block[0]]
        block_linkage = _merge_within_clusters_first(
            compute_squared_distances(local), clusters[block], np.ones(len(block))
        )
        block_linkage[:, 2] = np.maximum.accumulate(block_linkage[:, 2])
        nodes = np.concatenate([block, node_count + np.arange(len(block_linkage))])
        block_linkage[:, :2] = nodes[block_linkage[:, :2].astype(np.intp)]
        block_linkages.append(block_linkage)
        roots.append(nodes[-1])
        max_heights.append(block_linkage[:, 2].max(initial=0))
        node_count += len(block_linkage)
    top = _merge_within_clusters_first(
        compute_squared_distances(compute_group_means(points, block_indices)),
        clusters[[block[0] for block in blocks]],
        np.bincount(block_indices).astype(float),
    )
    children = top[:, :2].astype(np.intp)
    for row, (left, right) in enumerate(children):
        top[row, 2] = max(top[row, 2], max_heights[left], max_heights[right])
        max_heights.append(top[row, 2])
    top[:, :2] = np.concatenate([roots, node_count + np.arange(len(top))])[children]
    linkage = np.vstack([*block_linkages, top])
    within_count = item_count - 1 - clusters.max()
    order = np.arange(item_count - 1)
    order[:within_count] = np.argsort(linkage[:within_count, 2], kind="stable")
    new_indices = np.concatenate([np.arange(item_count), item_count + np.argsort(order)])
    linkage[:, :2] = np.sort(new_indices[linkage[:, :2].astype(np.intp)], axis=1)
    return _raise_top_merges(linkage[order], clusters)


def _merge_within_clusters_first(squared: Floats, clusters: Ints, sizes: Floats) -> Floats:
    return build_staged_ward_linkage(squared, (clusters[:, None] != clusters).view(np.int8), sizes)


def _raise_top_merges(linkage: Floats, clusters: Ints) -> Floats:
    """Raise the merges between clusters above all others, so that a cut by height finds them."""
    heights = linkage[:, 2]
    within_count = len(linkage) - clusters.max()
    floor = MIN_HEIGHT_RATIO * heights[:within_count].max(initial=0) + 1e-9
    heights[within_count:] += floor - heights[within_count:].min(initial=floor)
    np.maximum.accumulate(heights, out=heights)
    return linkage


def _split_into_blocks(points: Floats, members: Ints) -> list[Ints]:
    """Split a large cluster by the nearest of some randomly selected members."""
    if len(members) <= MAX_BLOCK_SIZE:
        return [members]
    centre_count = MAX_BLOCK_SIZE * len(members) // len(points) // 2 + 1
    centres = members[get_fixed_permutation(len(members))[:centre_count]]
    blocks = []
    for block in _group_indices(find_nearest_centres(points[members], points[centres])[0]):
        sorted_members = members[block[np.argsort(points[members[block], 0], kind="stable")]]
        blocks += np.array_split(sorted_members, -(-len(block) // MAX_BLOCK_SIZE))
    return blocks


def _group_indices(labels: Ints) -> list[Ints]:
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
