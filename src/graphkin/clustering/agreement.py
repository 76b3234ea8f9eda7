"""Agreement between partitions. A partition holds each item's cluster index, or −1 if absent."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from graphkin.compute.arrays import Bools, Floats, Ints
from graphkin.compute.jit import kernel
from graphkin.data.constraints import Constraints

_PAIR_BATCH_SIZE = 20_000


@dataclass(frozen=True)
class RandIndices:
    """The raw and adjusted Rand index of each pair of partitions; NaN where it is 0/0."""

    raw: Floats
    adjusted: Floats

    def summarise(self) -> dict[str, float]:
        raw = self.raw[~np.isnan(self.raw)]
        return {
            "median": float(np.median(raw)) if len(raw) else np.nan,
            "mean": compute_nan_mean(raw),
            "max": float(raw.max()) if len(raw) else np.nan,
            "adjusted": compute_nan_mean(self.adjusted),
            "undefined": int(np.isnan(self.adjusted).sum()),
        }


def compute_nan_mean(values: Floats | list[float]) -> float:
    """The mean of the values that are not NaN. Unlike `np.nanmean`, it never warns."""
    defined = np.asarray(values)[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan


def compute_rand_indices(partitions: Ints, constraints: Constraints | None = None) -> RandIndices:
    """The constrained Rand index of each two rows of `partitions` (partitions × items).

    It counts the N pairs of items that both partitions contain and no constraint determines. With
    s pairs co-clustered in both, and a and b in each, the index is (N + 2s − a − b)/N, and its
    adjusted form (s − ab/N)/((a + b)/2 − ab/N).

    >>> compute_rand_indices(np.array([[0, 0, 1, 1, 1], [0, 0, 0, 1, -1]]))
    RandIndices(raw=array([0.5]), adjusted=array([0.]))
    """
    partitions = np.ascontiguousarray(partitions, dtype=np.int32)
    counts = _count_pairs(partitions)
    if constraints is not None and constraints.group_count:
        clique, first, second = _split_constrained_pairs(constraints)
        counts -= _count_pairs(partitions.compress(clique, axis=1))
        for start in range(0, len(first), _PAIR_BATCH_SIZE):
            batch = slice(start, start + _PAIR_BATCH_SIZE)
            counts -= _count_listed_pairs(partitions[:, first[batch]], partitions[:, second[batch]])
    upper = np.triu_indices(len(partitions), 1)
    pair_count, s, a = (table[upper] for table in counts)
    b = counts[2].T[upper]
    with np.errstate(invalid="ignore"):
        adjusted = (s * pair_count - a * b) / ((a + b) / 2 * pair_count - a * b)
        return RandIndices((pair_count + 2 * s - a - b) / pair_count, adjusted)


def match_partitions(clusters: Ints, reference: Ints) -> Bools:
    """By item, whether its cluster equals the reference's after `align_partition`."""
    return align_partition(clusters, reference) == reference


def align_partition(clusters: Ints, reference: Ints) -> Ints:
    """Renumber `clusters` one to one, to maximise their overlap with `reference`."""
    k = int(max(clusters.max(), reference.max())) + 1
    overlap = np.bincount(clusters.astype(np.intp) * k + reference, minlength=k * k).reshape(k, k)
    return linear_sum_assignment(overlap, maximize=True)[1][clusters]


@kernel
def _count_pairs(partitions: Ints) -> Floats:
    """Three partitions × partitions tables of pair counts: N, s and a of the Rand index.

    One reused contingency table keeps memory independent of the number of items.
    """
    counts = np.zeros((3, len(partitions), len(partitions)))
    table_width = partitions.max() + 2 if partitions.size else 1
    table = np.zeros(table_width * table_width, dtype=np.int32)
    for first in range(len(partitions)):
        row_offsets = (partitions[first].astype(np.intp) + 1) * table_width + 1
        for second in range(first):
            for item in range(partitions.shape[1]):
                table[row_offsets[item] + partitions[second, item]] += 1
            n = pairs_in_both = pairs_in_first = pairs_in_second = 0
            for row in range(1, table_width):
                row_sum = column_sum = 0
                for column in range(1, table_width):
                    cell_count = table[row * table_width + column]
                    pairs_in_both += cell_count * (cell_count - 1)
                    row_sum += cell_count
                    column_sum += table[column * table_width + row]
                n += row_sum
                pairs_in_first += row_sum * (row_sum - 1)
                pairs_in_second += column_sum * (column_sum - 1)
            table[:] = 0
            counts[0, first, second] = counts[0, second, first] = n * (n - 1) // 2
            counts[1, first, second] = counts[1, second, first] = pairs_in_both // 2
            counts[2, first, second] = pairs_in_first // 2
            counts[2, second, first] = pairs_in_second // 2
    return counts


def _count_listed_pairs(first: Ints, second: Ints) -> Floats:
    """The tables of `_count_pairs` for explicit pairs, from the clusters of their two items."""
    present = ((first >= 0) & (second >= 0)).astype(float)
    co_clustered = present * (first == second)
    return np.stack([present @ present.T, co_clustered @ co_clustered.T, co_clustered @ present.T])


def _split_constrained_pairs(constraints: Constraints) -> tuple[Bools, Ints, Ints]:
    """A mask of items whose pairs are all constrained, and the constrained pairs outside it.

    Labelled items form that clique, so their pairs, which can be millions, are never listed.
    """
    groups, group_count = constraints.group_indices, constraints.group_count
    indices = np.flatnonzero(groups >= 0)
    if constraints.classes is not None:
        return groups >= 0, indices[:0], indices[:0]
    cannot_links = set(map(tuple, constraints.cannot_link_pairs.tolist()))
    clique: list[int] = []
    for group in np.argsort(-np.bincount(groups[indices]), kind="stable").tolist():
        if all((min(group, other), max(group, other)) in cannot_links for other in clique):
            clique.append(group)
    self_links = np.arange(group_count).repeat(2).reshape(-1, 2)
    linked = np.vstack([constraints.cannot_link_pairs, self_links])
    linked = linked[~np.isin(linked, clique).all(axis=1)]
    membership = sparse.csr_array(
        (np.ones(len(indices)), (groups[indices], indices)), shape=(group_count, len(groups))
    )
    pair_matrix = membership[linked[:, 0]].T @ membership[linked[:, 1]]
    first, second = sparse.triu(pair_matrix + pair_matrix.T, 1).coords
    return np.isin(groups, clique), first, second
