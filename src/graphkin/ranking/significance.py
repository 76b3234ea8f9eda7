"""Permutation tests against random queries that match the query's degrees."""

import numpy as np
from scipy.special import gammainc, gammaincc

from graphkin.compute.arrays import Floats, Ints
from graphkin.ranking.graph import RankingGraph, build_query_matrix
from graphkin.ranking.ranks import get_tie_bounds

EDGE_PERMUTATION_COUNT = 399


def sample_matched_queries(graph: RankingGraph, members: Ints, count: int, seed: int) -> Ints:
    """Replace each member by a random gene of its stratum; returns `count` × members."""
    rng = np.random.default_rng([seed, *members])
    queries = np.empty((count, len(members)), int)
    member_strata = graph.stratum_indices[members]
    for stratum in np.unique(member_strata):
        in_stratum = member_strata == stratum
        pools = np.tile(graph.strata[stratum], (count, 1))
        queries[:, in_stratum] = rng.permuted(pools, axis=1)[:, : in_stratum.sum()]
    return queries


class ScorePermutationTest:
    """Compares each gene's score for the query with its scores for random queries."""

    def __init__(self, graph: RankingGraph, members: Ints, scores: Floats) -> None:
        self.graph, self.members, self.scores = graph, members, scores
        # By gene. The observed query counts as one of the permutations.
        self.exceedance_counts = np.ones(graph.gene_count)
        self.permutation_counts = np.ones(graph.gene_count)
        self.max_scores = np.fmax(scores, 0)
        self.edge_weight_at_max = graph.weights[members].sum(axis=0)  # to the query of that score

    def add_permutations(self, queries: Ints, scores: Floats) -> None:
        """Count random `queries` (queries × members) with their `scores` (queries × genes)."""
        self.exceedance_counts += (scores >= get_tie_bounds(self.scores)[0]).sum(axis=0)
        self.permutation_counts += (~np.isnan(scores)).sum(axis=0)
        matrix = build_query_matrix(list(queries), self.graph.gene_count)
        for row, edge_weight in zip(scores, (matrix @ self.graph.weights).toarray(), strict=True):
            is_new_max = row > get_tie_bounds(self.max_scores)[1]
            np.copyto(self.max_scores, row, where=is_new_max)
            np.copyto(self.edge_weight_at_max, edge_weight, where=is_new_max)

    def _compute_edge_tails(self) -> Floats:
        """For each gene, the probability that a random query reaches `edge_weight_at_max`.

        The tail is that of a scaled Poisson law with the exact mean and nearly the variance.
        """
        graph = self.graph
        inclusion = graph.compute_inclusion_probabilities(self.members)
        has_edge = self.edge_weight_at_max > 0
        mean = (graph.transposed @ inclusion)[has_edge]
        scale = (graph.transposed.power(2) @ inclusion)[has_edge] / mean
        tails = np.ones(graph.gene_count)
        tails[has_edge] = gammainc(self.edge_weight_at_max[has_edge] / scale, mean / scale)
        return tails

    def compute_p_values(self) -> Floats:
        """The fraction of permutations that reach each gene's score, refined where none does.

        B permutations cannot give a p-value under 1/(B + 1), too coarse for thousands of genes.
        But under the null the query has the maximum score for a random 1/(B + 1) of the genes. So
        where it has, p is scaled by the fraction of all maxima whose edge tail is as small. It
        never falls below the probability of sampling exactly the gene's neighbours in the query.
        """
        tails, strata = self._compute_edge_tails(), self.graph.stratum_indices
        tail_quantiles = np.sort(tails).searchsorted(get_tie_bounds(tails)[1], "right") / len(tails)
        pool_sizes = np.bincount(strata)[strata[self.members]]
        min_p = np.exp(-np.log(pool_sizes) @ self.graph.weights[self.members].sign())
        refined = np.clip(min_p * self.permutation_counts, tail_quantiles, 1)
        counts = np.where(self.exceedance_counts == 1, refined, self.exceedance_counts)
        p = counts / self.permutation_counts
        return np.where(self.scores > 0, np.minimum(p * self._compute_degree_excess(), 1), 1)

    def _compute_degree_excess(self) -> float:
        """The query's total degree over that expected of a random query, and at least 1."""
        degree, strata = self.graph.degree, self.graph.stratum_indices
        expected = (np.bincount(strata, degree) / np.bincount(strata))[strata[self.members]]
        return max(degree[self.members].sum() / max(expected.sum(), 1), 1)


def compute_member_p_value(graph: RankingGraph, scores: Floats, member: int) -> float:
    """The fraction of its stratum that scores at least as high as a held-out member.

    A gene of lower degree has its score raised in proportion, so that degree alone gives no
    significance. For a random member the fraction is uniform or larger.
    """
    stratum = graph.strata[graph.stratum_indices[member]]
    stratum = stratum[~np.isnan(scores[stratum])]
    degree_ratio = np.maximum(graph.degree[member] / np.maximum(graph.degree[stratum], 1), 1)
    adjusted_scores = np.maximum(scores[stratum] * degree_ratio, scores[stratum])
    return float(np.mean(adjusted_scores >= get_tie_bounds(scores[member])[0]))


def combine_member_p_values(p_values: Floats) -> float:
    """Fisher's method, with each member counted as half a test.

    Two adjacent members recover each other, so one random edge would otherwise count twice.
    """
    return float(gammaincc(len(p_values) / 2, -np.log(p_values).sum() / 2))


def compute_internal_edge_p_value(graph: RankingGraph, members: Ints, seed: int) -> float:
    """The permutation p-value of the edge weight among `members`.

    Only weight beyond Σ si sj / Σ s counts, since any rewiring of the network would give that.
    """
    queries = [members, *sample_matched_queries(graph, members, EDGE_PERMUTATION_COUNT, seed)]
    batches = []
    for start in range(0, len(queries), 100):
        matrix = build_query_matrix(queries[start : start + 100], graph.gene_count)
        observed = (matrix @ graph.weights).multiply(matrix).sum(axis=1)
        strength_products = (matrix @ graph.strength) ** 2 - matrix @ graph.strength**2
        batches.append(np.maximum(observed - strength_products / graph.strength.sum(), 0))
    excess = np.concatenate(batches)
    return float(np.mean(excess >= get_tie_bounds(excess[0])[0]))
