"""Ranking the candidates of each query, with their support, p-values and cross-validation."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphkin.compute.arrays import MEGABYTE, Ints
from graphkin.compute.parallel import map_in_order
from graphkin.diagnostics import emit
from graphkin.options.ranking import LONG_QUERY, RankOptions
from graphkin.ranking.coherence import summarise_coherence
from graphkin.ranking.graph import WeightedQuery, build_query_matrix
from graphkin.ranking.methods import RankingMethod
from graphkin.ranking.multilayer import MultilayerNetwork
from graphkin.ranking.queries import SINGLE_QUERY, QuerySet
from graphkin.ranking.ranks import compute_ranks, select_top_candidates
from graphkin.ranking.scorer import Scorer
from graphkin.ranking.tables import build_candidate_columns, build_support_columns
from graphkin.ranking.validation import (
    QueryCrossValidation,
    QueryValidator,
    get_default_permutation_count,
    is_too_slow_to_validate,
)

MAX_VALIDATION_BATCH_SIZE = 32


@dataclass(frozen=True)
class QueryResult:
    query: WeightedQuery
    candidates: Ints  # gene indices, best first
    columns: dict[str, Any]  # of candidates.tsv
    summary: dict[str, Any]  # its row of queries.tsv
    cross_validation: QueryCrossValidation | None


@dataclass(frozen=True)
class RankedQueries:
    results: dict[str, QueryResult]
    best_ranks: Ints  # by gene, over all queries; the gene count plus 1 if it is never a candidate
    best_query_indices: Ints  # by gene, the first query in `results` that gives its best rank
    thread_count: int  # `options.threads`, or as many as `options.memory` allowed


def rank_queries(query_set: QuerySet, method: RankingMethod, options: RankOptions) -> RankedQueries:
    """Rank and validate the candidates of every query.

    Parameters
    ----------
    query_set
        The queries, with their network and background.
    method
        The method at its final settings, which tuning may have chosen.
    options
        Supplies `top`, `evidence`, `random_queries`, `seed`, `threads` and `memory` (in MB).

    Returns
    -------
    RankedQueries
        A result for each query, and arrays of shape (genes,) with each gene's best rank.
    """
    scorer = query_set.graph.get_scorer(method, options.seed)
    permutation_counts = _choose_permutation_counts(scorer, query_set.queries, options)
    ranked = _run_queries(query_set, scorer, permutation_counts, options)
    summaries = {name: result.summary for name, result in ranked.results.items()}
    method.emit_error_bound(method.name, max(row["error"] for row in summaries.values()))
    if query_set.is_batch:
        _emit_queries(summaries)
    else:
        _emit_single_query(summaries[SINGLE_QUERY], options.top)
    network = query_set.multilayer.network
    if not network.names and all(map(str.isdecimal, network.genes)):
        emit("gene_ids_numeric")
    return ranked


def select_queries_for_modules(query_set: QuerySet, options: RankOptions) -> list[str]:
    """The names of the queries to split into modules: by default, the long undirected ones."""
    if options.modules is not None:
        return list(query_set.queries) if options.modules else []
    if options.evidence is False or query_set.graph.directed:
        return []
    return [name for name, query in query_set.queries.items() if len(query.members) >= LONG_QUERY]


def _choose_permutation_counts(
    scorer: Scorer, queries: dict[str, WeightedQuery], options: RankOptions
) -> dict[str, int]:
    """By query. A count of 0 skips both the permutation test and the cross-validation."""
    if options.evidence is False:
        return dict.fromkeys(queries, 0)
    if options.evidence is None and not options.random_queries and is_too_slow_to_validate(scorer):
        emit("query_validation_skipped")
        return dict.fromkeys(queries, 0)
    return {
        name: options.random_queries or get_default_permutation_count(scorer, query)
        for name, query in queries.items()
    }


def _run_queries(
    query_set: QuerySet, scorer: Scorer, permutation_counts: dict[str, int], options: RankOptions
) -> RankedQueries:
    """Run `_rank_query` on each query, within the limits on threads and memory."""
    graph, queries, memory_bytes = query_set.graph, query_set.queries, options.memory * MEGABYTE
    if query_set.is_batch and scorer.optimize_for:
        total_count = len(queries) + sum(permutation_counts.values())
        scorer = scorer.optimize_for(total_count, memory_bytes / 2)
    batch_size, threads = graph.schedule_batches(scorer, memory_bytes, options.threads)
    batch_size = min(batch_size, MAX_VALIDATION_BATCH_SIZE)
    query_threads, validation_threads = (threads, 1) if len(queries) > 1 else (1, threads)
    validator = QueryValidator(graph, scorer, batch_size, validation_threads, options.seed)

    def run_query(name: str) -> tuple[QueryResult, Ints]:
        query, permutation_count = queries[name], permutation_counts[name]
        return _rank_query(query_set.multilayer, validator, query, permutation_count, options)

    results = {}
    best_ranks = np.full(graph.gene_count, graph.gene_count + 1)
    best_query_indices = np.full(graph.gene_count, -1)
    progress_label = "Ranking" if query_set.is_batch else None
    outputs = map_in_order(run_query, list(queries), query_threads, progress_label)
    for index, (name, (result, ranks)) in enumerate(zip(queries, outputs, strict=True)):
        results[name] = result
        best_query_indices[ranks < best_ranks] = index
        np.minimum(best_ranks, ranks, out=best_ranks)
    return RankedQueries(results, best_ranks, best_query_indices, threads)


def _rank_query(
    multilayer: MultilayerNetwork,
    validator: QueryValidator,
    query: WeightedQuery,
    permutation_count: int,
    options: RankOptions,
) -> tuple[QueryResult, Ints]:
    """The query's result, and every gene's rank."""
    graph, members = validator.graph, query.members
    matrix = build_query_matrix([members], graph.gene_count, [query.weights])
    (scores,), (error,) = graph.score_candidates(validator.scorer, matrix)
    candidates, tied, candidate_scores = select_top_candidates(scores, options.top)
    columns, trailing_columns = build_candidate_columns(multilayer, candidates, candidate_scores)
    columns["tied"] = tied
    cross_validation = None
    if permutation_count:
        p_values, fdr = validator.run_permutation_test(query, scores, permutation_count)
        columns |= {"p_value": p_values[candidates], "fdr": fdr[candidates]}
        best = worst = np.full(len(candidates), np.nan)
        if len(members) > 1 and not graph.directed:
            cross_validation = validator.run_cross_validation(query, scores, candidates)
            best, worst = cross_validation.best_rank, cross_validation.worst_rank
        columns |= {"best_rank": pd.array(best, "Int64"), "worst_rank": pd.array(worst, "Int64")}
    if options.evidence is not False:
        columns |= build_support_columns(multilayer, members, candidates)
    if validator.scorer.score_with_error:
        columns["error"] = np.full(len(candidates), error)
    summary = {
        "genes": len(members),
        "reached": int((scores >= 0).sum()),
        "error": error,
        "random_queries": permutation_count,
        **summarise_coherence(multilayer, members, cross_validation),
    }
    result = QueryResult(query, candidates, columns | trailing_columns, summary, cross_validation)
    return result, compute_ranks(scores)


def _emit_queries(summaries: dict[str, dict[str, Any]]) -> None:
    status_counts = Counter(row["verdict"] for row in summaries.values())
    emit("queries_ranked", status_counts=dict(sorted(status_counts.items())))
    if names := [name for name, row in summaries.items() if row["verdict"] == "incoherent"]:
        emit("queries_incoherent", queries=names)
    if names := [name for name, row in summaries.items() if not row["reached"]]:
        emit("queries_without_candidates", queries=names)


def _emit_single_query(summary: dict[str, Any], top: int) -> None:
    if summary["verdict"] == "incoherent":
        emit("query_incoherent", p_value=summary["p_value"], comment=summary["comment"])
    elif summary["random_queries"]:
        emit("query_coherence", status=summary["verdict"], comment=summary["comment"])
    if not summary["reached"]:
        emit("query_without_candidates")
    elif summary["reached"] < top:
        emit("few_candidates_reachable", reachable_count=summary["reached"])


def emit_network_weights(network_table: pd.DataFrame, is_averaged: bool) -> None:
    """Emit the mean weights in networks.tsv, and name the networks that are not corroborated."""
    if network_table.empty:
        return
    by_network = network_table.groupby("network", sort=False)
    emit("network_weights", weights=by_network.weight.mean().to_dict(), is_averaged=is_averaged)
    is_corroborated = by_network.trusted.all()
    if not is_corroborated.all():
        emit("networks_not_corroborated", networks=list(is_corroborated.index[~is_corroborated]))
