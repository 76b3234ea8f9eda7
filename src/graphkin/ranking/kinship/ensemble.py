"""Kinship on several networks, each weighted by how well it recovers the query's members."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from graphkin.compute.arrays import Bools, Floats, Ints
from graphkin.ranking.combine import combine_networks
from graphkin.ranking.kinship.score import build_kinship_scorer
from graphkin.ranking.kinship.similarity import NeighbourhoodSimilarity
from graphkin.ranking.scorer import Scorer

# `python scripts/fit_ranking networks` varies these two.
PRIOR_GENES = 3  # a network's precision is shrunk to the pooled one with this pseudocount
SCORE_EXPONENT = 0.5  # applied to each network's scores before they are summed
SAMPLED_EDGES = 2000
MIN_Z_SCORE = 3  # standard errors by which a network must exceed its shuffled edges


def _compute_corroboration(layer: csr_array, reference: csr_array) -> float:
    """The z-score of the support in `reference` for the edges of `layer`, against shuffled ones.

    Support is common neighbours and, unless `reference` is the layer itself, a direct edge.
    """
    edges, rng = layer.tocoo(), np.random.default_rng(0)
    in_reference = np.diff(reference.indptr) > 0
    testable = np.flatnonzero(in_reference[edges.row] & in_reference[edges.col])
    sampled = rng.permutation(testable)[:SAMPLED_EDGES]
    if len(sampled) < SAMPLED_EDGES // 10:
        return np.inf  # too few edges to reject the layer
    sources, targets, pattern = edges.row[sampled], edges.col[sampled], reference.sign()

    def compute_support(endpoints: Ints) -> Floats:
        common = pattern[sources].multiply(pattern[endpoints]).sum(axis=1)
        return np.log1p(common + (0 if reference is layer else 3 * pattern[sources, endpoints]))

    shuffled = np.roll(targets, 1)
    differences = (compute_support(targets) - compute_support(shuffled))[sources != shuffled]
    return float(differences.mean() * np.sqrt(len(differences)) / (differences.std() or 1))


def _find_corroborated_layers(layers: Sequence[csr_array]) -> Bools:
    """Whether the other networks support each one's edges.

    Unless two support each other, a network's own triangles suffice. If none passes, all do.
    """
    others = (combine_networks([*layers[:i], *layers[i + 1 :]]) for i in range(len(layers)))
    passes = np.array([*map(_compute_corroboration, layers, others, strict=True)]) > MIN_Z_SCORE
    if passes.sum() < 2:
        passes |= np.array([_compute_corroboration(x, x) for x in layers]) > MIN_Z_SCORE
    return passes | ~passes.any()


def _compute_average_precision(similarity: NeighbourhoodSimilarity, members: Ints) -> float:
    """The members' average precision when every gene is ranked by its squared cosines to them.

    No gene has a cosine with itself, so each member is held out from its score.
    """
    rows = similarity.cosines[members]
    scores = np.bincount(rows.indices, rows.data**2, rows.shape[1])
    thresholds = np.sort(scores[members][scores[members] > 0]) * (1 - 1e-9)
    competitors = np.sort(scores[scores >= thresholds[0]]) if len(thresholds) else thresholds
    true_positives = len(thresholds) - thresholds.searchsorted(thresholds)
    predicted_positives = len(competitors) - competitors.searchsorted(thresholds)
    return float((true_positives / predicted_positives).sum() / len(members))


class KinshipEnsemble:
    """The similarities of each of `layers`, which may be empty, and of their pooled `weights`."""

    def __init__(
        self,
        weights: csr_array,
        layers: Sequence[csr_array],
        get_similarity: Callable[[csr_array], NeighbourhoodSimilarity],
    ) -> None:
        self._layers, self._get_similarity = layers, get_similarity
        self.is_corroborated = _find_corroborated_layers(layers) if layers else np.ones(0, bool)
        if not self.is_corroborated.all():
            corroborated = list(compress(layers, self.is_corroborated))
            weights = combine_networks(corroborated).sorted_indices()
        self.pooled = get_similarity(weights)

    @cached_property
    def similarities(self) -> list[NeighbourhoodSimilarity]:
        """Of each network, and last of the pool of the corroborated ones."""
        return [*map(self._get_similarity, self._layers), self.pooled]

    def compute_weights(self, members: Ints) -> tuple[Floats, Floats]:
        """The average precision and the weight of each of `similarities` for a query.

        For a short query the prior dominates, so corroborated networks get about equal weights.
        """
        precisions = np.array([_compute_average_precision(s, members) for s in self.similarities])
        prior = (PRIOR_GENES * precisions[-1] + 1e-3) * np.array([*self.is_corroborated, 1])
        weights = len(members) * precisions + prior
        return precisions, weights / weights.sum()

    def build_scorer(self) -> Scorer:
        """Random queries are weighted in the same way, so p-values account for the weighting."""
        scorers = list(map(build_kinship_scorer, self.similarities))
        if len(scorers) == 1:
            return scorers[0]

        def score(queries: csr_array) -> Floats:
            members_by_query = np.split(queries.indices, queries.indptr[1:-1])
            weights = np.array([self.compute_weights(members)[1] for members in members_by_query])
            terms = (
                layer_weights[:, None] * scorer.score(queries) ** SCORE_EXPONENT
                for layer_weights, scorer in zip(weights.T, scorers, strict=True)
            )
            return np.asarray(sum(terms))

        return Scorer(score, sum(scorer.cost for scorer in scorers))
