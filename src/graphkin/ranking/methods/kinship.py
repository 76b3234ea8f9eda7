"""The default method, which `graphkin.ranking.kinship` implements."""

from typing import TYPE_CHECKING

from graphkin.ranking.methods import RankingMethod
from graphkin.ranking.scorer import Scorer

if TYPE_CHECKING:
    from graphkin.ranking.graph import RankingGraph


class Kinship(RankingMethod):
    phrase = "a comparison of each gene's network neighbourhood with the query's"

    def prepare_graph(self, graph: RankingGraph, seed: int) -> Scorer:
        if graph.directed:
            return self.prepare_directed(graph.weights)
        return graph.kinship.build_scorer()
