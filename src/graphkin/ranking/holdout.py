"""Holding out members of gene sets, and ranking them from the other members."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.parallel import map_in_order
from graphkin.ranking.graph import RankingGraph, build_query_matrix, score_queries
from graphkin.ranking.ranks import count_higher_and_tied
from graphkin.ranking.scorer import Scorer


@dataclass(frozen=True)
class HoldOutSplit:
    query: Ints
    held_out: Ints


def split_members(members: Ints, fold_count: int | None, seed: int) -> list[HoldOutSplit]:
    """Hold out each member, or each of `fold_count` random folds, independently of other sets."""
    if fold_count is None or fold_count >= len(members):
        folds = np.arange(len(members))
    else:
        folds = np.random.default_rng([seed, *members]).permutation(len(members)) % fold_count
    return [
        HoldOutSplit(members[folds != fold], members[folds == fold])
        for fold in range(folds.max() + 1)
    ]


def _cache_single_gene_scores(
    scorer: Scorer, genes: Ints, gene_count: int, batch_size: int, threads: int
) -> Scorer:
    """Score each of `genes` once; a linear method's queries are then sums of those rows."""
    scores, errors = np.empty((len(genes), gene_count)), np.empty(len(genes))

    def score_batch(start: int) -> None:
        batch = slice(start, start + batch_size)
        queries = build_query_matrix(list(genes[batch, None]), gene_count)
        scores[batch], errors[batch] = score_queries(scorer, queries)

    list(map_in_order(score_batch, range(0, len(genes), batch_size), threads))

    def score_with_error(queries: csr_array) -> tuple[Floats, Floats]:
        columns = genes.searchsorted(queries.indices)
        weights = csr_array((queries.data, columns, queries.indptr), (queries.shape[0], len(genes)))
        return weights @ scores, weights @ errors

    return replace(scorer, score_with_error=score_with_error)


def rank_held_out_genes(
    graph: RankingGraph,
    scorer: Scorer,
    splits: Sequence[HoldOutSplit],
    threads: int,
    memory_bytes: float,
    progress_label: str,
) -> tuple[Ints, Ints, Floats]:
    """For each held-out gene in order: the higher and tied counts, and its query's error bound."""
    batch_size, threads = graph.schedule_batches(scorer, memory_bytes, threads)
    genes = np.unique(np.concatenate([split.query for split in splits]))
    if scorer.optimize_for:
        scorer = scorer.optimize_for(min(len(genes), len(splits)), memory_bytes / 2)
    cache_bytes = 8 * len(genes) * graph.gene_count
    if scorer.linear and len(genes) <= len(splits) and cache_bytes < memory_bytes / 4:
        scorer = _cache_single_gene_scores(scorer, genes, graph.gene_count, batch_size, threads)

    def rank_batch(start: int) -> list[tuple[Ints, Ints, Floats]]:
        batch = splits[start : start + batch_size]
        queries = build_query_matrix([split.query for split in batch], graph.gene_count)
        scores, errors = graph.score_candidates(scorer, queries)
        return [
            (*count_higher_and_tied(row, split.held_out), np.full(len(split.held_out), error))
            for split, row, error in zip(batch, scores, errors, strict=True)
        ]

    batches = map_in_order(rank_batch, range(0, len(splits), batch_size), threads, progress_label)
    results = [result for batch in batches for result in batch]
    higher, tied, error = map(np.concatenate, zip(*results, strict=True))
    return higher, tied, error
