"""Network reliability: the probability that a path joins a gene to the query."""

from graphkin.options.declare import declare_option
from graphkin.options.methods import Reference
from graphkin.ranking.methods import RankingMethod
from graphkin.ranking.scorer import Scorer, Weights


class Reliability(RankingMethod):
    phrase = "the probability of a path to the query in sampled networks"
    citation = Reference(
        "Asthana et al. 2004",
        "Asthana S, King OD, Gibbons FD, Roth FP (2004). Predicting protein complex membership "
        "using probabilistic network reliability. Genome Research 14:1170–1175.",
    )
    slow = True

    samples: int = declare_option(
        1000, "networks to draw", "N", minimum=1, symbol="sampled networks"
    )

    def prepare(self, weights: Weights, seed: int) -> Scorer:
        from graphkin.ranking.reliability import build_reliability_scorer

        return build_reliability_scorer(weights, self.samples, seed)
