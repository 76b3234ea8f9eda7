"""Tests gene lists for over-represented sets, and groups the redundant sets."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from graphkin.compute.arrays import Ints
from graphkin.data.gene_index import GeneIndex
from graphkin.enrichment.hypergeometric import compute_log_tail
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_list
from graphkin.options.ranking import SET_SIZES
from graphkin.stats import ALPHA
from graphkin.stats.multiple_testing import adjust_p_values

MIN_GROUP_COSINE = 0.5  # between the hits of two sets in one group
ENRICHMENT_COLUMNS = [
    *("set", "overlap", "size", "p_value", "fdr"),
    *("expected", "fold", "group", "genes"),
]


@dataclass(frozen=True)
class AnnotationMatrix:
    """Gene sets, matched to one index of genes.

    Attributes
    ----------
    gene_index : GeneIndex
        All genes that a list or a background may contain.
    set_names : Index, shape (set_count,)
        Sorted.
    membership : csr_array, shape (gene_count, set_count)
        1 where the gene is in the set.
    size_range : (int, int)
        The inclusive limits on the size of a set that is tested.
    """

    gene_index: GeneIndex
    set_names: pd.Index
    membership: csr_array
    size_range: tuple[int, int] = SET_SIZES

    @classmethod
    def from_sets(
        cls,
        sets: Mapping[str, list[str]],
        gene_index: GeneIndex,
        size_range: tuple[int, int] = SET_SIZES,
    ) -> AnnotationMatrix:
        set_names = sorted(sets)
        members = np.array([gene for name in set_names for gene in sets[name]], object)
        codes, distinct = pd.factorize(members)
        rows = gene_index.match(distinct).indices[codes]
        columns = np.repeat(np.arange(len(set_names)), [len(sets[name]) for name in set_names])
        rows, columns = rows[rows >= 0], columns[rows >= 0]
        if not len(rows):
            raise GraphkinError(
                f"The sets have none of these genes: they have {format_list(distinct, 3)}, and "
                f"not {format_list(gene_index.genes, 3)}. Check the organism, or translate the "
                f"identifiers with {format_option('names')}."
            )
        shape = len(gene_index.genes), len(set_names)
        membership = csr_array((np.ones(len(rows)), (rows, columns)), shape).sign()
        return cls(gene_index, pd.Index(set_names, dtype=object), membership, size_range)

    @cached_property
    def display_names(self) -> Any:
        """Each gene's official name, or else its identifier."""
        genes = self.gene_index.genes
        return self.gene_index.describe(np.arange(len(genes))).get("name", genes).to_numpy(object)

    def is_within_size_range(self, set_sizes: Ints) -> Any:
        return (self.size_range[0] <= set_sizes) & (set_sizes <= self.size_range[1])


class OverRepresentationTest:
    """Fisher's one-sided exact test of every set, for any number of lists with one background.

    Parameters
    ----------
    annotations : AnnotationMatrix
    background : ndarray of int, optional
        The indices of the genes that could have been listed; by default, all.
    """

    def __init__(self, annotations: AnnotationMatrix, background: Ints | None = None) -> None:
        if background is None:
            background = np.arange(len(annotations.gene_index.genes))
        set_sizes = annotations.membership[background].sum(axis=0).astype(int)
        self._annotations, self._background_size = annotations, len(background)
        self._set_indices = np.flatnonzero(annotations.is_within_size_range(set_sizes))
        self._set_sizes = set_sizes[self._set_indices]

    def run(self, genes: Ints, max_fdr: float = 1) -> pd.DataFrame:
        """Test one list.

        Parameters
        ----------
        genes : ndarray of int
            The list's distinct gene indices, all in the background.
        max_fdr : float
            Sets with a larger false discovery rate are omitted.

        Returns
        -------
        DataFrame
            One row per set, with the columns `ENRICHMENT_COLUMNS`, in order of p-value.
        """
        annotations, sizes = self._annotations, self._set_sizes
        hits = annotations.membership[genes].T.tocsr()[self._set_indices]
        overlap, log_p = np.diff(hits.indptr), np.zeros(len(sizes))
        has_hits = overlap > 0
        log_p[has_hits] = compute_log_tail(
            overlap[has_hits], sizes[has_hits], len(genes), self._background_size
        )
        p_values = np.exp(log_p)
        fdr = adjust_p_values(p_values)
        expected = sizes * len(genes) / self._background_size
        order = np.lexsort((sizes, log_p.round(9)))[: np.count_nonzero(fdr <= max_fdr)]
        hits, set_names = hits[order], annotations.set_names[self._set_indices[order]]
        groups = np.full(len(order), "", object)
        significant_count = np.count_nonzero(fdr <= ALPHA)
        groups[:significant_count] = set_names[find_representatives(hits[:significant_count])]
        names = annotations.display_names[genes][hits.sorted_indices().indices]
        members = [", ".join(names[start:end]) for start, end in pairwise(hits.indptr)]
        statistics = overlap, sizes, p_values, fdr, expected.round(3), (overlap / expected).round(3)
        columns = set_names, *(s[order] for s in statistics), groups, np.array(members, object)
        return pd.DataFrame(dict(zip(ENRICHMENT_COLUMNS, columns, strict=True)))


def find_representatives(hits: csr_array) -> Ints:
    """Group sets greedily: each joins the first representative that has similar hits.

    `hits` is sets × genes, best set first. Returns the row of each set's representative.
    """
    norms = np.sqrt(np.maximum(np.diff(hits.indptr), 1))
    representatives, by_gene = np.full(len(norms), -1), hits.T.tocsr()
    for row in range(len(norms)):
        if representatives[row] < 0:
            shared_counts = (hits[[row]] @ by_gene).toarray()[0]
            is_similar = shared_counts >= MIN_GROUP_COSINE * norms * norms[row]
            representatives[(representatives < 0) & is_similar] = row
            representatives[row] = row
    return representatives
