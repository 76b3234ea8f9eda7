"""The sum of a gene's edges to the query."""

from graphkin.ranking.methods import RankingMethod
from graphkin.ranking.scorer import Scorer, Weights


class EdgeSum(RankingMethod):
    phrase = "the summed weight of a gene's edges to the query"

    def prepare(self, weights: Weights, seed: int) -> Scorer:
        return Scorer(lambda queries: (queries @ weights).toarray(), weights.shape[0], local=True)
