"""A k-nearest-neighbour network of genes, by Pearson's correlation of their expression."""

import numpy as np
import pandas as pd

from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.parallel import map_in_order
from graphkin.data.network import Network
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.formatting import format_count, format_list
from graphkin.preprocessing.normalisation import standardise_rows

MIN_SAMPLES = 4
MIN_RELIABLE_SAMPLES = 15
BLOCK_SIZE = 256  # fixed, since the rounding of a matrix product depends on its shape
DECIMALS = 6


def validate_expression(expression: pd.DataFrame) -> None:
    """Check that a table of samples × genes is large enough, and has unique gene names."""
    if duplicates := sorted(set(expression.columns[expression.columns.duplicated()])):
        raise GraphkinError(
            f"Several genes are named {format_list(duplicates)}. Merge or rename them."
        )
    sample_count, gene_count = expression.shape
    if sample_count < MIN_SAMPLES or gene_count < 2:
        raise GraphkinError(
            f"Co-expression needs at least {MIN_SAMPLES} samples and 2 genes; the table has "
            f"{format_count(sample_count, 'sample')} and {format_count(gene_count, 'gene')}. "
            "Check its orientation."
        )
    if sample_count < MIN_RELIABLE_SAMPLES:
        emit("coexpression_few_samples", sample_count=sample_count)


def _find_top_correlations(
    values: Floats, neighbour_count: int, threads: int
) -> tuple[Ints, Ints, Floats]:
    """The pairs of columns where either is among the other's best and r > 0, and their r.

    >>> _find_top_correlations(np.array([[1.0, 2, 3], [2, 4, 1], [3, 6, 2]]), 1, 1)
    (array([0]), array([1]), array([1.]))
    """
    profiles = standardise_rows(np.ascontiguousarray(values.T))
    gene_count = len(profiles)
    k = min(neighbour_count, gene_count - 1)

    def search_block(start: int) -> tuple[Ints, Floats]:
        r = profiles[start : start + BLOCK_SIZE] @ profiles.T
        np.fill_diagonal(r[:, start:], -np.inf)
        neighbours = np.argpartition(r, -k, axis=1)[:, -k:].copy()
        return neighbours, np.take_along_axis(r, neighbours, axis=1)

    blocks = map_in_order(search_block, range(0, gene_count, BLOCK_SIZE), threads, "Correlating")
    targets, r = (np.concatenate(arrays).ravel() for arrays in zip(*blocks, strict=True))
    sources, r = np.repeat(np.arange(gene_count), k), r.round(DECIMALS)
    keys = np.minimum(sources, targets) * gene_count + np.maximum(sources, targets)
    pairs, first_indices = np.unique(keys[r > 0], return_index=True)
    return pairs // gene_count, pairs % gene_count, r[r > 0][first_indices]


def build_coexpression_network(
    values: Floats, genes: pd.Index, neighbour_count: int, threads: int
) -> Network:
    """Link each gene to those that correlate best with it.

    Parameters
    ----------
    values : ndarray of shape (samples, genes)
        Preprocessed expression.
    genes : Index of shape (genes,)
    neighbour_count : int
        Edges to select for each gene, of which those with r ≤ 0 are dropped.
    threads : int

    Returns
    -------
    Network
        Undirected, and weighted by Pearson's r.
    """
    sources, targets, r = _find_top_correlations(values, neighbour_count, threads)
    if not len(r):
        raise GraphkinError("No two genes are positively correlated, so there is no network.")
    network = Network.from_edges(
        genes[sources], genes[targets], r, name="co-expression", directed=False
    )
    emit(
        "coexpression_network_built",
        sample_count=len(values),
        edge_count=len(r),
        linked_gene_count=len(network.genes),
        gene_count=len(genes),
        neighbour_count=neighbour_count,
        median_r=np.median(r),
    )
    return network
