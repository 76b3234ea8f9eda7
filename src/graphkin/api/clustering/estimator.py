"""`graphkin.cluster` for scikit-learn's pipelines and model selection."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from graphkin.api.clustering.cluster import cluster
from graphkin.api.types import Pairs
from graphkin.clustering.methods import DEFAULT
from graphkin.compute.arrays import Ints
from graphkin.diagnostics import collect_diagnostics, emit
from graphkin.options.clustering import ClusterOptions


def _is_target(y: NDArray[np.object_], cluster_count: int) -> bool:
    return not (pd.isna(y) | (y == -1)).any() and len(set(y.flat)) != cluster_count


class GuidedClustering(ClusterMixin, BaseEstimator):
    """Clustering with partial labels. The parameters are those of `graphkin.cluster`.

    After `fit`, `labels_` holds clusters from 0, and `result_` everything else.

    >>> points = [[0.0], [1.0], [2.0], [10.0], [11.0]]
    >>> GuidedClustering(n_clusters=2).fit_predict(points, y=[0, -1, -1, -1, 1]).tolist()
    [0, 0, 0, 1, 1]
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        method: str = DEFAULT,
        distance: str = "euclidean",
        features: int | None = None,
        kind: str | None = None,
        log: str = "auto",
        runs: int | None = 0,
        seed: int = 0,
        threads: int = 1,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.distance = distance
        self.features = features
        self.kind = kind
        self.log = log
        self.runs = runs
        self.seed = seed
        self.threads = threads

    def fit(
        self, X: ArrayLike, y: ArrayLike | None = None, constraints: Pairs | None = None
    ) -> Self:
        """`y` holds classes, with −1 or None for unknown; `constraints` are as in `cluster`.

        Pipelines pass their target to every step. A `y` that labels every sample, with another
        number of classes than `n_clusters`, is taken for such a target and ignored.
        """
        values = validate_data(self, X, ensure_all_finite="allow-nan", ensure_min_samples=2)
        labels = None if y is None else np.asarray(y, dtype=object)
        if labels is not None and self.n_clusters and _is_target(labels, self.n_clusters):
            emit("estimator_target_ignored", cluster_count=self.n_clusters)
            labels = None
        settings = self.get_params()
        options = ClusterOptions(
            expression=X if hasattr(X, "columns") else values,
            k=settings.pop("n_clusters"),
            labels=labels,
            constraints=constraints,
            **settings,
        )
        self._genes = getattr(X, "columns", None)
        with collect_diagnostics() as diagnostics:
            self.result_ = cluster(options)
        self.result_.set_provenance(options, diagnostics)
        self.labels_ = self.result_.clusters.to_numpy() - 1
        self.n_clusters_ = self.result_.k
        return self

    def fit_predict(
        self, X: ArrayLike, y: ArrayLike | None = None, constraints: Pairs | None = None
    ) -> Ints:
        return self.fit(X, y, constraints).labels_  # the inherited method would drop `y`

    def predict(self, X: ArrayLike) -> Ints:
        """The fitted cluster of each new sample, or −1 for none of them."""
        check_is_fitted(self)
        matches_by_name = hasattr(X, "columns") and hasattr(self, "feature_names_in_")
        if not matches_by_name:
            values = validate_data(self, X, ensure_all_finite="allow-nan", reset=False)
            X = pd.DataFrame(values, columns=self._genes)
        return self.result_.assign(X, kind=self.kind, log=self.log).cluster.to_numpy() - 1

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
