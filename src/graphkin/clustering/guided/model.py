"""The guided walk: weighted genes, constrained k-means on their components, refinement, a tree.

docs/guided-walk.md explains the stages.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from graphkin.clustering.distances import compute_squared_distances
from graphkin.clustering.guided import landmarks
from graphkin.clustering.guided.bimodal import BimodalSplit, find_bimodal_splits, shrink_split_genes
from graphkin.clustering.guided.colouring import compute_min_cluster_count
from graphkin.clustering.guided.features import (
    centre_and_normalise,
    scale_row_norms,
    select_weighted_genes,
    shrink_components,
)
from graphkin.clustering.guided.hyperparameters import DEFAULT_HYPERPARAMETERS, Hyperparameters
from graphkin.clustering.guided.kmeans import draw_initial_centres, fit_constrained_k_means
from graphkin.clustering.guided.refine import SoftPartition, refine_partitions
from graphkin.clustering.guided.supervised import compute_violation_rate, select_supervised_genes
from graphkin.clustering.guided.walk import LandmarkGraph
from graphkin.clustering.guided.ward import build_blocked_ward_linkage
from graphkin.clustering.separation import compute_silhouette
from graphkin.clustering.tree import cut_linkage
from graphkin.compute.arrays import Floats, Ints
from graphkin.data.constraints import Constraints
from graphkin.diagnostics import Diagnostic, collect_diagnostics, emit
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_count
from graphkin.preprocessing.normalisation import compute_profile_weight
from graphkin.preprocessing.pca import compute_pca_scores
from graphkin.stats.descriptive import compute_group_means, compute_r_squared, compute_squared_norms

MIN_MEAN_CLUSTER_SIZE = 4  # for leave-one-out refinement
MAX_REFINED_CLUSTERS = 100  # beyond it, the items × clusters tables cost too much


@dataclass(frozen=True)
class GuidedWalkModel:
    """The preprocessing that all resamples share. It is a `TreeBuilder`.

    Attributes
    ----------
    values : (items, genes) float32
        Normalised values of the genes that supervised selection may use.
    candidates : (items, at most 2 × gene_count) float32
        The genes from which each resample selects its most variable.
    gene_count : int
    profile_weight : float
        From 0 for a few coordinates to 1 for an expression profile.
    bimodal_splits : list of BimodalSplit
    diagnostics : list of Diagnostic
        Stored and not emitted, since the model also scores other methods' clusters.
    hyperparameters : Hyperparameters
    """

    values: Floats
    candidates: Floats
    gene_count: int
    profile_weight: float
    bimodal_splits: list[BimodalSplit]
    diagnostics: list[Diagnostic]
    hyperparameters: Hyperparameters

    @classmethod
    def fit(
        cls,
        values: Floats,
        distance: str = "euclidean",
        features: int | None = None,
        hyperparameters: Hyperparameters = DEFAULT_HYPERPARAMETERS,
    ) -> GuidedWalkModel:
        """Preprocess items × genes `values`. `features` is None for the default, 0 for all."""
        feature_count = values.shape[1]
        gene_count = min(
            feature_count,
            hyperparameters.gene_count if features is None else features or feature_count,
        )
        with collect_diagnostics(propagate=False) as diagnostics:
            values = centre_and_normalise(values, distance, hyperparameters)
            bimodal_splits = find_bimodal_splits(values, hyperparameters.max_split_genes)
            ranked = np.argsort(-compute_squared_norms(values.T), kind="stable")
            columns = np.sort(ranked[: 2 * gene_count])
            candidates = values.take(columns, axis=1)
            split_columns: list[Ints] = [
                np.flatnonzero(np.isin(columns, split.genes)) for split in bimodal_splits
            ]
            if shrink_split_genes(candidates, split_columns, gene_count):
                emit("bimodal_features_downweighted")
            if (profile_weight := compute_profile_weight(feature_count)) > 0.01:
                emit("features_weighted", selected_count=gene_count, feature_count=feature_count)
        if gene_count < feature_count and features:
            values = values.take(np.sort(ranked[:gene_count]), axis=1)
        return cls(
            values,
            candidates,
            gene_count,
            profile_weight,
            bimodal_splits,
            diagnostics,
            hyperparameters,
        )

    def __call__(
        self, item_indices: Ints, constraint_sets: Sequence[Constraints]
    ) -> Iterator[GuidedTree]:
        hyperparameters = self.hyperparameters
        genes = select_weighted_genes(
            self.candidates[item_indices], self.gene_count, self.profile_weight, hyperparameters
        )[0]
        points = compute_pca_scores(genes)
        for constraints in constraint_sets:
            yield GuidedTree(self, item_indices, genes, points, constraints)


@dataclass(frozen=True)
class _LandmarkSet:
    """The items on which the quadratic stages run. In a small input, all items."""

    item_indices: Ints
    nearest_landmarks: Ints  # by item, an index into `item_indices`
    graph: LandmarkGraph


@dataclass(frozen=True)
class GuidedTree:
    """The `ClusterTree` of the guided walk. Each k has its own partition and linkage."""

    model: GuidedWalkModel
    item_indices: Ints
    genes: Floats  # items × genes, weighted to a mean squared norm of 1
    points: Floats  # items × principal components of `genes`
    constraints: Constraints
    violation_rate: float = 0  # before supervised genes were added; 0 if none were
    _landmarks: dict[int, _LandmarkSet] = field(default_factory=dict)
    _partitions: dict[int, Ints | None] = field(default_factory=dict)

    def cut(self, k: int, strict: bool = True) -> Ints:
        """Exactly k clusters that satisfy every constraint.

        If k is too small and `strict` is false, cut the tree of the smallest feasible k.
        """
        if k not in self._partitions:
            self._partitions[k] = self._compute_partition(k)
        clusters = self._partitions[k]
        if clusters is not None:
            return clusters
        min_k = compute_min_cluster_count(self.constraints)
        if strict:
            raise GraphkinError(
                f"The labels and cannot-links need at least {min_k} clusters, but "
                f"{format_option('k', k)}. Raise it, or remove some of them."
            )
        return cut_linkage(self.get_linkage(min_k), k)

    def get_linkage(self, k: int) -> Floats:
        """Ward's tree within and above the clusters at k."""
        return build_blocked_ward_linkage(self.points, self.cut(k))

    def compute_embedding(self, k: int, saturation: float | None = None) -> Floats:
        """The coordinates that score k clusters; with another `saturation`, those for k-means."""
        hyperparameters = self.model.hyperparameters
        component_count = k + hyperparameters.extra_component_count
        exponent = 1 - self.model.profile_weight * (1 - hyperparameters.norm_exponent)
        saturation = saturation or hyperparameters.saturation
        return scale_row_norms(self.get_shrunk_components(saturation, component_count), exponent)

    def get_shrunk_components(self, saturation: float, component_count: int) -> Floats:
        mean_variance = 1 / min(self.genes.shape)
        return shrink_components(self.points[:, :component_count], mean_variance, saturation)

    def _compute_partition(self, k: int) -> Ints | None:
        """k-means, refinement, selection and the walk; None if k is infeasible."""
        hyperparameters, constraints = self.model.hyperparameters, self.constraints
        _validate_k(k, constraints)
        landmark_set = self._select_landmarks(k)
        scoring_points = self.compute_embedding(k)
        distinct_starts: dict[bytes, SoftPartition] = {}
        for saturation in hyperparameters.candidate_saturations:
            start = self._fit_k_means(self.compute_embedding(k, saturation), k, landmark_set)
            if start is None or not 1 < k <= MAX_REFINED_CLUSTERS:
                return start
            key = pd.factorize(start)[0].tobytes()
            distinct_starts.setdefault(key, SoftPartition.from_clusters(start))
        candidates = list(distinct_starts.values())
        if k <= len(constraints) // MIN_MEAN_CLUSTER_SIZE:
            candidates = refine_partitions(
                self._marker_candidates,
                self.points,
                constraints,
                candidates,
                self.violation_rate,
                hyperparameters,
            )
        indices = landmark_set.item_indices
        best = max(candidates, key=lambda c: self._score_partition(c, scoring_points, indices))
        # The predictions alone would miss clusters that only formed around the constraints.
        violation_rate = (
            compute_violation_rate(best.predicted, constraints)
            + compute_violation_rate(scoring_points, constraints)
        ) / 2
        if not self.violation_rate and violation_rate > hyperparameters.max_violation_rate:
            return self._add_supervised_genes(violation_rate).cut(k)
        clusters = best.clusters
        # Non-convex clusters are only plausible in few dimensions.
        max_escape_ratio = hyperparameters.max_escape_ratio * (1 - self.model.profile_weight) ** 4
        walk_clusters = landmark_set.graph.find_walk_clusters(
            k, clusters[indices], max_escape_ratio
        )
        if walk_clusters is None:
            return clusters
        walk_clusters = walk_clusters[landmark_set.nearest_landmarks]
        return walk_clusters if constraints.is_satisfied_by(walk_clusters) else clusters

    def _score_partition(
        self, candidate: SoftPartition, scoring_points: Floats, item_indices: Ints
    ) -> float:
        """The silhouette times the mean R² of the best marker genes."""
        r_squared = np.sort(compute_r_squared(self.genes, candidate.probabilities))
        return float(
            compute_silhouette(scoring_points[item_indices], candidate.clusters[item_indices])
            * r_squared[-self.model.hyperparameters.scoring_gene_count :].mean()
        )

    @cached_property
    def _marker_candidates(self) -> Floats:
        """The weighted genes, or all genes if those violated the constraints."""
        if not self.violation_rate:
            return self.genes
        values = self.model.values[self.item_indices]
        return values - values.mean(axis=0)

    def _add_supervised_genes(self, violation_rate: float) -> GuidedTree:
        hyperparameters, constraints = self.model.hyperparameters, self.constraints
        weight = hyperparameters.max_supervised_weight * violation_rate
        supervised_genes = select_supervised_genes(
            self.model.values[self.item_indices], constraints
        )
        genes = np.hstack([supervised_genes * weight**0.5, self.genes * (1 - weight) ** 0.5])
        points = compute_pca_scores(genes)
        return GuidedTree(self.model, self.item_indices, genes, points, constraints, violation_rate)

    def _fit_k_means(self, points: Floats, k: int, landmark_set: _LandmarkSet) -> Ints | None:
        """The best of several starts on the landmarks, continued on all items."""
        subset, graph = points[landmark_set.item_indices], landmark_set.graph
        draw_count = self.model.hyperparameters.start_count - 1
        centre_indices = draw_initial_centres(compute_squared_distances(subset), k, draw_count)
        starts = [compute_group_means(subset, graph.cut_ward_tree(k)), *subset[centre_indices]]
        if len(subset) < len(points):
            clusters = None
            if graph.constraints.max_cluster_count >= k:
                clusters = fit_constrained_k_means(subset, graph.constraints, starts)
            starts = starts[:1] if clusters is None else [compute_group_means(subset, clusters)]
        return fit_constrained_k_means(points, self.constraints, starts)

    def _select_landmarks(self, k: int) -> _LandmarkSet:
        points, constraints = self.points, self.constraints
        landmark_count = landmarks.get_landmark_count(len(points), k)
        if landmark_count not in self._landmarks:
            item_indices: Ints = np.arange(landmark_count)
            nearest_landmarks = item_indices
            if landmark_count < len(points):
                item_indices = landmarks.select_landmarks(points, constraints, landmark_count)
                nearest_landmarks = landmarks.find_nearest_centres(points, points[item_indices])[0]
                nearest_landmarks[item_indices] = np.arange(landmark_count)
                constraints = constraints.subset(item_indices)
            graph = LandmarkGraph(compute_squared_distances(points[item_indices]), constraints)
            self._landmarks[landmark_count] = _LandmarkSet(item_indices, nearest_landmarks, graph)
        return self._landmarks[landmark_count]


def _validate_k(k: int, constraints: Constraints) -> None:
    max_k = constraints.max_cluster_count
    if not 1 <= k <= max_k:
        reason = " under these must-links" if max_k < len(constraints) else ""
        raise GraphkinError(
            f"{format_option('k', k)} is out of range: {format_count(len(constraints), 'item')} "
            f"make at most {format_count(max_k, 'cluster')}{reason}."
        )
    if k > landmarks.MAX_LANDMARKS:
        raise GraphkinError(
            f"{format_option('k', k)} is too large: the guided walk finds at most "
            f"{landmarks.MAX_LANDMARKS:,} clusters."
        )
