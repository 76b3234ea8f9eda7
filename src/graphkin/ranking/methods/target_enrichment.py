"""The default method on a directed network."""

from graphkin.ranking.methods import RankingMethod
from graphkin.ranking.scorer import Scorer, Weights


class TargetEnrichment(RankingMethod):
    phrase = "a hypergeometric test of each gene's edges against the query, then a random walk"

    def prepare(self, weights: Weights, seed: int) -> Scorer:
        return self.prepare_directed(weights)

    def prepare_directed(self, adjacency: Weights) -> Scorer:
        from graphkin.ranking.directed.targets import build_target_scorer

        return build_target_scorer(adjacency)
