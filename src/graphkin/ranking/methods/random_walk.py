"""The random walk with restart, or personalised PageRank."""

from typing import Any

from graphkin.options.declare import declare_option
from graphkin.options.methods import Reference
from graphkin.ranking.methods import RankingMethod
from graphkin.ranking.scorer import ScoreFunction, Scorer, Weights


class RandomWalk(RankingMethod):
    phrase = "a random walk with restart"
    citation = Reference(
        "Can et al. 2005",
        "Can T, Camoglu O, Singh AK (2005). Analysis of protein-protein interaction networks "
        "using random walks. Proceedings of the 5th ACM SIGKDD Workshop on Data Mining in "
        "Bioinformatics.",
    )

    restart: float = declare_option(
        0.5,
        "the probability of returning to the query",
        above=0,
        below=1,
        grid=(0.15, 0.3, 0.5, 0.7, 0.9),
        symbol="restart probability",
    )

    def prepare(self, weights: Weights, seed: int) -> Scorer:
        """x = (1 − restart) W D⁻¹ x + restart y, scaled to sum to 1."""
        from graphkin.ranking.linear import Resolvent

        strength = weights.sum(axis=1)
        # A walker on a gene without edges can only restart; the final scaling accounts for that.
        diagonal = (strength + (strength == 0)) / (1 - self.restart)
        resolvent = Resolvent(weights, diagonal)

        def build_scorer(solve: ScoreFunction) -> Scorer:
            def score(queries: Weights) -> Any:
                probabilities = solve(queries)
                probabilities *= diagonal
                probabilities /= probabilities.sum(axis=1, keepdims=True)
                return probabilities

            return Scorer(
                score,
                resolvent.cost,
                linear=True,
                optimize_for=lambda query_count, memory_bytes: build_scorer(
                    resolvent.get_fastest_solver(query_count, memory_bytes)
                ),
            )

        return build_scorer(resolvent.solve)

    def prepare_directed(self, adjacency: Weights) -> Scorer:
        from graphkin.ranking.directed.walk import build_walk_scorer

        return build_walk_scorer(adjacency, self.restart)
