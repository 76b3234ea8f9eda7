"""Symmetric label propagation, a strong baseline."""

from graphkin.options.declare import declare_option
from graphkin.options.methods import Reference
from graphkin.ranking.methods import RankingMethod
from graphkin.ranking.scorer import ScoreFunction, Scorer, Weights


class LabelPropagation(RankingMethod):
    phrase = "propagation over the symmetrically normalised network"
    citation = Reference(
        "Zhou et al. 2004",
        "Zhou D, Bousquet O, Lal TN, Weston J, Schölkopf B (2004). Learning with local and global "
        "consistency. Advances in Neural Information Processing Systems 16:321–328.",
    )

    retention: float = declare_option(
        0.3,
        "the fraction of its label that a gene retains at each step",
        above=0,
        below=1,
        symbol="retention",
    )

    def prepare(self, weights: Weights, seed: int) -> Scorer:
        """f = (1 − retention) D^−½ W D^−½ f + retention y."""
        from graphkin.ranking.linear import Resolvent

        strength = weights.sum(axis=1)
        strength += strength == 0
        root, resolvent = strength**0.5, Resolvent(weights, strength / (1 - self.retention))
        scale = root * self.retention / (1 - self.retention)

        def build_scorer(solve: ScoreFunction) -> Scorer:
            return Scorer(
                lambda queries: solve(queries.multiply(root).tocsr()) * scale,
                resolvent.cost,
                linear=True,
                optimize_for=lambda query_count, memory_bytes: build_scorer(
                    resolvent.get_fastest_solver(query_count, memory_bytes)
                ),
            )

        return build_scorer(resolvent.solve)
