"""Logistic regression on the rows of the adjacency matrix, as in GenePlexus: a strong baseline."""

from typing import Any

from graphkin.options.methods import Reference
from graphkin.ranking.methods import RankingMethod
from graphkin.ranking.scorer import Scorer, Weights


class LogisticAdjacency(RankingMethod):
    phrase = "logistic regression of the query against all other genes, on their edges"
    citation = Reference(
        "Liu et al. 2020",
        "Liu R, Mancuso CA, Yannakopoulos A, Johnson KA, Krishnan A (2020). Supervised learning is "
        "an accurate method for network-based gene classification. Bioinformatics 36:3457–3465.",
    )
    slow = True

    def prepare(self, weights: Weights, seed: int) -> Scorer:
        import numpy as np
        from sklearn.linear_model import LogisticRegression

        features = weights / weights.data.max()

        def predict_probabilities(y: Any) -> Any:
            if y.all():
                return y
            model = LogisticRegression(solver="newton-cg", tol=1e-7)
            model.fit(features, y > 0, sample_weight=np.where(y > 0, y / y.max(), 1))
            return model.predict_proba(features)[:, 1]

        cost = 300 * weights.nnz
        return Scorer(
            lambda queries: np.array([*map(predict_probabilities, queries.toarray())]),
            cost,
            expensive=True,
        )
