"""Partitions a gene list into network modules, and tests them against random lists.

The affinity of two genes is their neighbourhood cosine, minus `NULL_WEIGHT` times its expectation
under the null model. Average linkage merges groups while their mean affinity exceeds
`MERGE_THRESHOLD`, and each gene is then reassigned to its best module.
`python scripts/fit_ranking modules` varies the constants.

The kernels take a sparse matrix as its CSR arrays `indptr`, `indices` and `data`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammainc

from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.jit import kernel
from graphkin.compute.parallel import map_in_order
from graphkin.ranking.graph import RankingGraph
from graphkin.ranking.kinship.similarity import NeighbourhoodSimilarity
from graphkin.ranking.significance import sample_matched_queries

MERGE_THRESHOLD = 0.014
NULL_WEIGHT = 2
MIN_MODULE_SIZE = 3
REASSIGNMENT_PASSES = 3
PERMUTATION_COUNT = 99
SIZE_CLASS_BOUNDS = 6, 20  # a module is compared with random modules of its own size class


@dataclass(frozen=True)
class ModulePartition:
    labels: Ints  # by member: its module, from 1 for the most significant; 0 for none
    p_values: Floats  # by module


def find_modules(graph: RankingGraph, members: Ints, seed: int, threads: int) -> ModulePartition:
    """Partition a query into modules, and compute their p-values by a permutation test.

    A module's p-value is the fraction of degree-matched random lists that have a module of the
    same size class with as high a score, multiplied by the number of size classes.

    Parameters
    ----------
    graph : Graph
    members : ndarray of int, shape (member_count,)
        The query's sorted gene indices.
    seed, threads : int

    Returns
    -------
    ModulePartition
        `labels` has the shape (member_count,), and `p_values` the shape (module_count,).
    """
    similarity, probabilities = graph.kinship.pooled, graph.compute_inclusion_probabilities(members)
    class_count = len(SIZE_CLASS_BOUNDS) + 1

    def evaluate_list(genes: Ints) -> tuple[Ints, Floats, Ints]:
        labels = partition_genes(similarity, genes)
        size_classes = np.searchsorted(SIZE_CLASS_BOUNDS, np.bincount(labels + 1)[1:], "right")
        return labels, score_modules(similarity, genes, labels, probabilities), size_classes

    def compute_max_scores(genes: Ints) -> list[float]:
        _, scores, size_classes = evaluate_list(genes)
        return [scores[size_classes == index].max(initial=0) for index in range(class_count)]

    labels, scores, size_classes = evaluate_list(members)
    if not len(scores):
        return ModulePartition(labels + 1, scores)
    random_lists = np.sort(sample_matched_queries(graph, members, PERMUTATION_COUNT, seed))
    null_scores = np.array(list(map_in_order(compute_max_scores, list(random_lists), threads)))
    exceedances = (null_scores[:, size_classes] >= scores * (1 - 1e-9)).sum(axis=0)
    p_values = np.minimum(class_count * (1 + exceedances) / (1 + PERMUTATION_COUNT), 1)
    order = np.lexsort((-scores, p_values))
    return ModulePartition(np.append(np.argsort(order) + 1, 0)[labels], p_values[order])


def partition_genes(similarity: NeighbourhoodSimilarity, members: Ints) -> Ints:
    """Return each member's module, from 0, or −1 for none."""
    cosines = similarity.cosines
    submatrix = _extract_submatrix(cosines.indptr, cosines.indices, cosines.data, members)
    null_factors = similarity.null_factors[members] * NULL_WEIGHT**0.5
    labels = _renumber_modules(_run_average_linkage(*submatrix, null_factors, MERGE_THRESHOLD))
    for _ in range(REASSIGNMENT_PASSES):
        labels = _reassign_genes(*submatrix, null_factors, MERGE_THRESHOLD, labels)
        labels = _renumber_modules(labels)
    return labels


def score_modules(
    similarity: NeighbourhoodSimilarity, members: Ints, labels: Ints, probabilities: Floats
) -> Floats:
    """Return, by module, −ln P(a random list is as similar to the module as its members are).

    `probabilities` holds each gene's probability of being in a random list. The null
    distribution is approximated by a scaled Poisson distribution of equal mean and variance.
    """
    cosines, bounds = similarity.cosines, np.cumsum(np.bincount(labels + 1))
    sorted_members = members[np.argsort(labels, kind="stable")]
    observed, mean, variance = _compute_moments(
        cosines.indptr, cosines.indices, cosines.data, sorted_members, bounds, probabilities
    )
    return -np.log(np.maximum(gammainc(observed * mean / variance, mean**2 / variance), 1e-300))


def _renumber_modules(groups: Ints) -> Ints:
    """Number the modules from 0. A gene in no group, or in too small a group, gets −1."""
    keep_mask = np.bincount(groups + 1) >= MIN_MODULE_SIZE
    keep_mask[0] = False
    return np.where(keep_mask, np.cumsum(keep_mask) - 1, -1)[groups + 1]


@kernel
def _extract_submatrix(
    indptr: Ints, indices: Ints, data: Floats, members: Ints
) -> tuple[Ints, Ints, Floats]:
    """Return the positive entries in the members' rows and columns."""
    local_index = np.full(len(indptr), -1, np.int32)
    local_index[members] = np.arange(len(members))
    capacity = (indptr[members + 1] - indptr[members]).sum()
    new_indptr = np.zeros(len(members) + 1, np.intp)
    new_indices, new_data = np.empty(capacity, np.intp), np.empty(capacity)
    entry_count = 0
    for row, member in enumerate(members):
        for entry in range(indptr[member], indptr[member + 1]):
            if local_index[indices[entry]] >= 0 and data[entry] > 0:
                new_indices[entry_count] = local_index[indices[entry]]
                new_data[entry_count] = data[entry]
                entry_count += 1
        new_indptr[row + 1] = entry_count
    return new_indptr, new_indices, new_data


@kernel
def _run_average_linkage(
    indptr: Ints, indices: Ints, data: Floats, null_factors: Floats, threshold: float
) -> Ints:
    """Return each gene's group, by the nearest-neighbour chain algorithm.

    The affinity of genes i and j is their entry minus null_factors[i] × null_factors[j].
    """
    gene_count = len(null_factors)
    groups = np.arange(gene_count)
    # Each group is a linked list that starts at the gene of its own index.
    next_member, last_member = np.full(gene_count, -1), np.arange(gene_count)
    sizes, null_sums, sums = np.ones(gene_count), null_factors.copy(), np.zeros(gene_count)
    chain, neighbors = np.empty(gene_count, np.intp), np.empty(gene_count, np.intp)
    is_final = np.zeros(gene_count, np.bool_)
    depth, start = 0, 0
    while start < gene_count:
        if depth == 0:
            if is_final[groups[start]]:
                start += 1
                continue
            chain[0], depth = groups[start], 1
        current, previous = chain[depth - 1], chain[depth - 2] if depth > 1 else -1
        member, neighbor_count = current, 0
        while member >= 0:
            for entry in range(indptr[member], indptr[member + 1]):
                other = groups[indices[entry]]
                if other != current and not is_final[other]:
                    if sums[other] == 0:
                        neighbors[neighbor_count] = other
                        neighbor_count += 1
                    sums[other] += data[entry]
            member = next_member[member]
        nearest, max_affinity = -1, threshold
        for other in neighbors[:neighbor_count]:
            affinity = sums[other] - null_sums[current] * null_sums[other]
            affinity /= sizes[current] * sizes[other]
            affinity += 1e-12 * (other == previous)  # otherwise a tie could form a cycle
            sums[other] = 0
            if affinity > max_affinity:
                nearest, max_affinity = other, affinity
        if nearest < 0:
            is_final[current], depth = True, depth - 1
        elif nearest == previous:
            member = current
            while member >= 0:
                groups[member], member = nearest, next_member[member]
            next_member[last_member[nearest]], last_member[nearest] = current, last_member[current]
            sizes[nearest] += sizes[current]
            null_sums[nearest] += null_sums[current]
            depth -= 2
        else:
            chain[depth], depth = nearest, depth + 1
    return groups


@kernel
def _reassign_genes(
    indptr: Ints, indices: Ints, data: Floats, null_factors: Floats, threshold: float, labels: Ints
) -> Ints:
    """Return each gene's module of largest total affinity above the threshold, or −1."""
    sizes, null_sums, sums = np.zeros((3, labels.max() + 2))  # the last index is that of −1
    for gene, module in enumerate(labels):
        sizes[module] += 1
        null_sums[module] += null_factors[gene]
    new_labels = np.full(len(labels), -1)
    for gene in range(len(labels)):
        for entry in range(indptr[gene], indptr[gene + 1]):
            sums[labels[indices[entry]]] += data[entry]
        factor, max_gain = null_factors[gene], 0.0
        for entry in range(indptr[gene], indptr[gene + 1]):
            module = labels[indices[entry]]
            is_member = module == labels[gene]
            gain = sums[module] - factor * (null_sums[module] - is_member * factor)
            gain -= threshold * (sizes[module] - is_member)
            sums[module] = 0
            if module >= 0 and gain > max_gain:
                new_labels[gene], max_gain = module, gain
    return new_labels


@kernel
def _compute_moments(
    indptr: Ints, indices: Ints, data: Floats, members: Ints, bounds: Ints, probabilities: Floats
) -> Floats:
    """Return 3 × modules: the sum of the cosines within each, and its null mean and variance."""
    moments, cosine_sums = np.zeros((3, len(bounds) - 1)), np.zeros(len(probabilities))
    for module in range(len(bounds) - 1):
        module_members, mean, variance = members[bounds[module] : bounds[module + 1]], 0.0, 0.0
        for member in module_members:
            for entry in range(indptr[member], indptr[member + 1]):
                gene, cosine = indices[entry], data[entry]
                mean += probabilities[gene] * cosine
                variance += probabilities[gene] * cosine * (2 * cosine_sums[gene] + cosine)
                cosine_sums[gene] += cosine
        for member in module_members:
            moments[0, module] += cosine_sums[member]
        moments[1, module], moments[2, module] = mean, variance
        cosine_sums[:] = 0
    return moments
