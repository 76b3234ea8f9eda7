"""The permutation test and the cross-validation of one query."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.parallel import map_in_order
from graphkin.ranking import significance
from graphkin.ranking.graph import RankingGraph, WeightedQuery, build_query_matrix
from graphkin.ranking.holdout import split_members
from graphkin.ranking.ranks import count_higher_and_tied, count_higher_and_tied_values
from graphkin.ranking.scorer import Scorer
from graphkin.stats.multiple_testing import adjust_p_values

MIN_PERMUTATIONS = 39  # the false discovery rate cannot fall under 1/(permutations + 1)
MAX_PERMUTATIONS = 199
MAX_LEAVE_ONE_OUT_SIZE = 50  # a longer query is held out in FOLD_COUNT folds
FOLD_COUNT = 10
COST_BUDGET = 1e8  # multiply-adds for a query's permutations: about a tenth of a second


@dataclass(frozen=True)
class QueryCrossValidation:
    """The result of holding out each member of a query, or each fold of a long query."""

    higher: Ints  # by held-out member: the number of candidates that score higher
    tied: Ints
    member_p_values: Floats
    coherence_p_value: float
    min_coherence_p_value: float  # the lowest that recovery can give in a network of this size
    best_rank: Ints  # by candidate, over the folds and the full query, ties included
    worst_rank: Ints


def get_default_permutation_count(scorer: Scorer, query: WeightedQuery) -> int:
    cost = scorer.cost * max(len(query.members) / MAX_LEAVE_ONE_OUT_SIZE, 1)
    return int(np.clip(COST_BUDGET / cost, MIN_PERMUTATIONS, MAX_PERMUTATIONS))


def is_too_slow_to_validate(scorer: Scorer) -> bool:
    return scorer.expensive and MIN_PERMUTATIONS * scorer.cost > 5 * COST_BUDGET


@dataclass(frozen=True)
class QueryValidator:
    """Scores the random and the reduced queries that test a query's result."""

    graph: RankingGraph
    scorer: Scorer
    batch_size: int
    threads: int
    seed: int

    def _score_batches(
        self, query_count: int, build_batch: Callable[[range], csr_array]
    ) -> Iterator[Floats]:
        def score_batch(start: int) -> Floats:
            queries = build_batch(range(query_count)[start : start + self.batch_size])
            return self.graph.score_candidates(self.scorer, queries)[0]

        return map_in_order(score_batch, range(0, query_count, self.batch_size), self.threads)

    def run_permutation_test(
        self, query: WeightedQuery, scores: Floats, permutation_count: int
    ) -> tuple[Floats, Floats]:
        """Each gene's p-value, and its false discovery rate among all genes outside the query."""
        graph, batch_size = self.graph, self.batch_size
        random_queries = significance.sample_matched_queries(
            graph, query.members, permutation_count, self.seed
        )

        def build_batch(indices: range) -> csr_array:
            members, weights = list(random_queries[indices]), [query.weights] * len(indices)
            return build_query_matrix(members, graph.gene_count, weights).sorted_indices()

        test = significance.ScorePermutationTest(graph, query.members, scores)
        for index, null_scores in enumerate(self._score_batches(permutation_count, build_batch)):
            test.add_permutations(random_queries[index * batch_size :][:batch_size], null_scores)
        p_values = test.compute_p_values()
        fdr, is_tested = np.ones(len(p_values)), ~np.isnan(scores)
        fdr[is_tested] = adjust_p_values(p_values[is_tested])
        return p_values, fdr

    def run_cross_validation(
        self, query: WeightedQuery, scores: Floats, candidates: Ints
    ) -> QueryCrossValidation:
        """Rank each member from the others. The query needs at least two genes."""
        graph, members, member_count = self.graph, query.members, len(query.members)
        fold_count = None if member_count <= MAX_LEAVE_ONE_OUT_SIZE else FOLD_COUNT
        splits = split_members(members, fold_count, self.seed)
        folds = [np.searchsorted(members, split.held_out) for split in splits]

        def build_batch(indices: range) -> csr_array:
            weights = [np.delete(query.weights, folds[index]) for index in indices]
            return build_query_matrix([splits[i].query for i in indices], graph.gene_count, weights)

        higher, tied = count_higher_and_tied(scores, candidates)
        best_rank, worst_rank = higher + 1, higher + tied
        member_higher, member_tied = np.empty((2, member_count), int)
        p_values = np.empty(member_count)
        rows = (row for batch in self._score_batches(len(folds), build_batch) for row in batch)
        for fold, row in zip(folds, rows, strict=True):
            held_out = members[fold]
            held_out_scores = row[held_out]
            p_values[fold] = [significance.compute_member_p_value(graph, row, g) for g in held_out]
            row[held_out] = np.nan  # held-out genes do not compete with each other or candidates
            higher, tied = count_higher_and_tied_values(row, held_out_scores)
            member_higher[fold], member_tied[fold] = higher, tied + (held_out_scores >= 0)
            higher, tied = count_higher_and_tied(row, candidates)
            best_rank = np.minimum(best_rank, higher + 1)
            worst_rank = np.maximum(worst_rank, higher + tied)
        # Two tests, Bonferroni-corrected. Recovery misses a module that fills much of its stratum,
        # and internal edges miss indirect connections.
        recovery_p = significance.combine_member_p_values(p_values)
        edge_p = significance.compute_internal_edge_p_value(graph, members, self.seed)
        min_p_values = np.full(member_count, 1 / (len(graph.background) - member_count + 1))
        return QueryCrossValidation(
            higher=member_higher,
            tied=member_tied,
            member_p_values=p_values,
            coherence_p_value=min(1, 2 * min(recovery_p, edge_p)),
            min_coherence_p_value=2 * significance.combine_member_p_values(min_p_values),
            best_rank=best_rank,
            worst_rank=np.minimum(worst_rank, graph.gene_count),
        )
