"""Splits of the items that only a few bimodal genes carry, such as sex.

Such genes are off in some samples and on in the rest, so they rank first by variance. They would
outweigh a subtype that has a smaller effect on hundreds of genes.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from graphkin.compute.arrays import Bools, Floats, Ints
from graphkin.preprocessing.pca import compute_principal_axes
from graphkin.stats.descriptive import compute_squared_norms
from graphkin.stats.shuffle import get_fixed_permutation

CANDIDATE_GENE_COUNT = 100  # the most variable genes
MIN_BIMODAL_R_SQUARED = 0.85  # of a gene's best two-level fit
MIN_MEMBER_R_SQUARED = 0.4  # of the split, in a gene that carries it
MAX_GENE_FRACTION = 0.03  # of all genes, so that small panels have no such splits
MAX_COMPARED_ITEMS = 200
MIN_SINGULAR_VALUE_RATIO = 1.1  # of the first singular value to that of permuted genes


@dataclass(frozen=True)
class BimodalSplit:
    is_upper: Bools  # by item
    genes: Ints  # the columns that carry it, by decreasing R²


def find_bimodal_splits(centred: Floats, max_split_genes: int) -> list[BimodalSplit]:
    """The two-level splits that at least 2 and at most `max_split_genes` genes carry."""
    n, gene_count = centred.shape
    max_genes = min(max_split_genes, MAX_GENE_FRACTION * gene_count)
    if max_genes < 2 or n < 6:
        return []
    sum_of_squares = compute_squared_norms(centred.T) + 1e-30
    top = np.argsort(-sum_of_squares, kind="stable")[:CANDIDATE_GENE_COUNT]
    ordered, n_lower = np.sort(centred[:, top], axis=0), np.arange(1, n)[:, None]
    between = ordered.cumsum(axis=0)[:-1] ** 2 * n / (n_lower * (n - n_lower))
    split_r_squared = between / sum_of_squares[top]  # cut points × candidate genes
    split_r_squared *= np.minimum(n_lower, n - n_lower) >= max(3, n / 10)
    # In a small study, raise the threshold until about one gene exceeds it by chance.
    threshold = max(MIN_MEMBER_R_SQUARED, betaincinv(0.5, n / 2 - 1, 1 - 1 / gene_count))
    splits, seen = [], np.zeros(gene_count, dtype=bool)
    for index in np.argsort(-split_r_squared.max(axis=0), kind="stable"):
        if split_r_squared[:, index].max() >= MIN_BIMODAL_R_SQUARED and not seen[top[index]]:
            is_upper = centred[:, top[index]] > ordered[split_r_squared[:, index].argmax(), index]
            contrast = (is_upper - is_upper.mean()).astype(centred.dtype)
            r_squared = (contrast @ centred) ** 2 / (contrast @ contrast) / sum_of_squares
            genes = np.flatnonzero(r_squared >= threshold)
            if 2 <= len(genes) <= max_genes and not seen[genes].any():
                splits.append(
                    BimodalSplit(is_upper, genes[np.argsort(-r_squared[genes], kind="stable")])
                )
            seen[genes] = True
    return splits


def shrink_split_genes(centred: Floats, splits: list[Ints], gene_count: int) -> bool:
    """Shrink the splits' genes, in place, to the median variance of the top `gene_count` genes.

    Returns False, and changes nothing, if the other genes are uncorrelated.
    """
    if not splits:
        return False
    sum_of_squares, split_genes = compute_squared_norms(centred.T), np.concatenate(splits)
    other_genes = np.setdiff1d(np.argsort(sum_of_squares)[-gene_count:], split_genes)
    rows = get_fixed_permutation(len(centred))[:MAX_COMPARED_ITEMS]
    subsample = centred[np.ix_(rows, other_genes)]
    shuffled = np.random.default_rng(0).permuted(subsample, axis=0)
    observed, expected = (
        compute_principal_axes(matrix - matrix.mean(axis=0), 1)[0].sum()
        for matrix in (subsample, shuffled)
    )
    if observed <= MIN_SINGULAR_VALUE_RATIO * expected:
        return False
    ratios = np.median(sum_of_squares[other_genes]) / sum_of_squares[split_genes]
    centred[:, split_genes] *= np.sqrt(np.minimum(ratios, 1))
    return True
