"""Predicts which known sets a gene belongs to, with its own memberships held out."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from graphkin.compute.arrays import Floats, Ints
from graphkin.data.gene_index import GeneIndex
from graphkin.data.gene_list import GeneList
from graphkin.data.query_matching import match_query
from graphkin.diagnostics import emit
from graphkin.enrichment.over_representation import AnnotationMatrix
from graphkin.formatting import format_list
from graphkin.options.ranking import AnnotateOptions
from graphkin.ranking.kinship.similarity import NeighbourhoodSimilarity
from graphkin.ranking.multilayer import MultilayerNetwork
from graphkin.ranking.tables import build_gene_columns, get_display_names

# `python scripts/fit_ranking annotate` varies these three.
COSINE_EXPONENT = 2
HUB_EXPONENT = 0.5  # down-weights a member that is similar to many genes
SET_SIZE_EXPONENT = 0.1  # a gene is more likely to be in a large set

HUB_PSEUDOCOUNT = 0.05
BATCH_SIZE = 256  # genes


def predict_memberships(
    multilayer: MultilayerNetwork,
    gene_index: GeneIndex,
    gene_list: GeneList,
    sets: Mapping[str, list[str]],
    options: AnnotateOptions,
) -> pd.DataFrame:
    """Rank the sets for each gene of a list.

    Parameters
    ----------
    multilayer : MultilayerNetwork
    gene_index : GeneIndex
        The network's genes, with any further names that the sets supply.
    gene_list : GeneList
    sets : mapping of str to list of str
    options : AnnotateOptions
        Supplies `top`, `min_size` and `max_size`.

    Returns
    -------
    DataFrame
        One row per gene and set with a positive score, by gene and then by rank.
    """
    network = replace(multilayer.network, names=gene_index.names)
    indices = match_query(gene_index, gene_list.hits.given).indices
    query_genes = np.unique(indices[indices >= 0])
    annotations = AnnotationMatrix.from_sets(sets, gene_index, (options.min_size, options.max_size))
    similarity = multilayer.graph.kinship.pooled
    batches = _iter_top_sets(similarity, annotations, query_genes, options.top)
    genes, set_indices, scores, set_sizes = map(np.concatenate, zip(*batches, strict=True))
    emit("memberships_scored", set_count=len(sets), gene_count=len(query_genes))
    if len(unscored := np.setdiff1d(query_genes, genes)):
        emit("genes_without_nearby_sets", genes=get_display_names(network, unscored))
    members = annotations.membership.T.tocsr()[set_indices]
    edges, cosines = (
        matrix[genes].multiply(members).tocsr().sorted_indices()
        for matrix in (network.weights, similarity.cosines)
    )
    names = get_display_names(network, np.arange(len(network.genes)))
    evidence = zip(
        _iter_ranked_names(edges, names), _iter_ranked_names(cosines, names), strict=True
    )
    identifiers = build_gene_columns(network, genes)
    identifiers.pop("description", None)
    return pd.DataFrame({
        "gene": identifiers.pop("gene"),
        "rank": np.arange(len(genes)) - genes.searchsorted(genes) + 1,
        "set": annotations.set_names[set_indices],
        "score": [float(f"{score:.6g}") for score in scores],
        **identifiers,
        "member": annotations.membership[genes, set_indices] > 0 if len(genes) else [],
        "size": set_sizes,
        "links": np.diff(edges.indptr),
        "support": [_format_support(neighbors, similar) for neighbors, similar in evidence],
    })  # fmt: skip


def _iter_top_sets(
    similarity: NeighbourhoodSimilarity, annotations: AnnotationMatrix, genes: Ints, top: int
) -> Iterator[tuple[Ints, Ints, Floats, Ints]]:
    """Yield, per batch: genes, their best sets, the scores, and the set sizes without the gene.

    score(g, S) = |S − {g}| ** SET_SIZE_EXPONENT × Σ weight(m) × cos(g, m) ** COSINE_EXPONENT,
    over the members m of S. No gene has a cosine with itself.
    """
    membership, set_count = annotations.membership, len(annotations.set_names)
    totals = similarity.cosines.power(COSINE_EXPONENT).sum(axis=1)
    weights = (totals + HUB_PSEUDOCOUNT) ** -HUB_EXPONENT
    full_sizes = membership.sum(axis=0)
    for batch in np.split(genes, range(BATCH_SIZE, len(genes), BATCH_SIZE)):
        terms = similarity.cosines[batch].power(COSINE_EXPONENT)
        terms.data *= weights[terms.indices]
        sizes = full_sizes - membership[batch].toarray()
        scores = (terms @ membership).toarray() * sizes**SET_SIZE_EXPONENT
        scores *= annotations.is_within_size_range(sizes)
        scores = scores.astype(np.float32)  # so that rounding error does not break ties
        min_scores = np.partition(scores, -top)[:, [-top]] if 0 < top < set_count else 0
        rows, sets = np.nonzero((scores > 0) & (scores >= min_scores))
        order = np.lexsort((sizes[rows, sets], -scores[rows, sets], rows))
        rows, sets = rows[order], sets[order]
        keep_mask = np.arange(len(rows)) - rows.searchsorted(rows) < (top or set_count)
        rows, sets = rows[keep_mask], sets[keep_mask]
        yield batch[rows], sets, scores[rows, sets], sizes[rows, sets].astype(int)


def _iter_ranked_names(matrix: csr_array, names: list[str]) -> Iterator[list[str]]:
    """Yield the names of each row's nonzero columns, largest value first."""
    for start, end in pairwise(matrix.indptr):
        order = np.argsort(-matrix.data[start:end], kind="stable")
        yield [names[gene] for gene in matrix.indices[start:end][order]]


def _format_support(neighbors: list[str], similar: list[str]) -> str:
    sentences = [f"Linked to {format_list(neighbors)}."] if neighbors else []
    if others := [name for name in similar[: len(neighbors) + 3] if name not in neighbors][:3]:
        sentences.append(f"Shares partners with {format_list(others)}.")
    return " ".join(sentences)
