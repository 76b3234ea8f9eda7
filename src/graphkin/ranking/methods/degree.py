"""A gene's total edge weight, whatever the query: the control that any method should beat."""

from graphkin.ranking.methods import RankingMethod
from graphkin.ranking.scorer import Scorer, Weights


class Degree(RankingMethod):
    phrase = "a gene's total edge weight, whatever the query"

    def prepare(self, weights: Weights, seed: int) -> Scorer:
        strength = weights.sum(axis=1)[None]
        return Scorer(lambda queries: strength.repeat(queries.shape[0], 0), strength.size)
