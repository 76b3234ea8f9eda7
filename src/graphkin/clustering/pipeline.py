"""One clustering, from preprocessed values to clusters and the measures of their reliability."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from graphkin import __version__
from graphkin.clustering.batches import BatchCorrectingTreeBuilder
from graphkin.clustering.confidence import compute_confidence_features
from graphkin.clustering.guided.colouring import compute_min_cluster_count
from graphkin.clustering.guided.hyperparameters import DEFAULT_HYPERPARAMETERS
from graphkin.clustering.guided.model import MAX_REFINED_CLUSTERS, GuidedWalkModel
from graphkin.clustering.influence import ConstraintInfluence, compute_influence
from graphkin.clustering.k_selection import (
    KSelection,
    evaluate_cluster_counts,
    select_constrained_k,
)
from graphkin.clustering.markers import ClusterMarkers, find_markers
from graphkin.clustering.methods import ClusteringMethod
from graphkin.clustering.resampling import (
    RUNS_AT_OTHER_K,
    Resamples,
    cluster_resamples,
    convert_percent_to_count,
    count_distinct_resamples,
    draw_resamples,
    get_default_resample_count,
)
from graphkin.clustering.tree import TreeBuilder
from graphkin.clustering.validation import validate_item_count
from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.parallel import limit_blas_threads
from graphkin.data.constraints import Constraints
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_count
from graphkin.options.clustering import ClusterOptions
from graphkin.preprocessing.batches import remove_batch_effects
from graphkin.preprocessing.dataset import PreparedDataset

ALTERNATIVE_COUNT = 2
DEFAULT_RESAMPLE_COUNT = 100
MAX_INFLUENCE_FOLDS = 1000
MAX_THREAD_BYTES = 900_000_000  # of all threads together


class ClusteringPipeline:
    """The stages of one clustering.

    `fit` runs the stages that every result needs. Then `resample` measures stability. The
    properties (`confidence`, `markers`, `influence` and so on) are computed on first use.
    All arrays are in the row order of `data.values`.

    Parameters
    ----------
    data : Dataset
        Preprocessed items × features values, with the prior knowledge.
    options : ClusterOptions

    Attributes
    ----------
    constraints : Constraints
        Empty if the method ignores them.
    resample_count, holdout_count : int
        The number of resamples, and of the items that each leaves out.
    tree : ClusterTree
    k : int
    clusters : (items,) int
        Numbered from 0 by decreasing size.
    resamples : Resamples or None
        Set by `resample`, or from stored shards.
    """

    def __init__(self, data: PreparedDataset, options: ClusterOptions) -> None:
        self.data = data
        self.item_count = len(data.values)
        (self.method,) = options.methods
        self.requested_k = options.k
        self.max_k = options.max_k
        self.requested_resample_count = options.runs
        self.holdout_count = convert_percent_to_count(self.item_count, options.cut, 1)
        self.seed = options.seed
        self.threads = limit_thread_count(data.values.shape, self.method, options.threads)
        self.resamples: Resamples | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Omit the tree builder, which may be a closure."""
        return {name: value for name, value in vars(self).items() if name != "_tree_builder"}

    def fit(self) -> None:
        """Run the stages in order."""
        self.validate_data()
        self.resolve_constraints()
        self.resolve_resample_count()
        self.build_tree()
        self.select_k()
        self.cut_tree()

    def validate_data(self) -> None:
        validate_item_count(self.item_count, f"{self.data.noun}s", self.requested_k)
        if self.method.distance == "correlation" and len(self.data.features) < 3:
            raise GraphkinError(
                f"{format_option('distance', 'correlation')} needs at least 3 values for each "
                f"item. Use {format_option('distance', 'euclidean')}."
            )

    def resolve_constraints(self) -> None:
        self.constraints = self.data.prior_knowledge.to_constraints(self.data.names)
        if self.constraints.group_count and not self.method.uses_constraints:
            emit("constraints_ignored", method=self.method.name)
            self.constraints = Constraints.build(self.item_count)
        max_count = self.constraints.max_cluster_count
        if self.requested_k and self.requested_k > max_count:
            raise GraphkinError(
                f"The labels and must-links allow at most {format_count(max_count, 'cluster')}, "
                f"but {format_option('k', self.requested_k)}. Lower it, or remove some of them."
            )

    def resolve_resample_count(self) -> None:
        count = self.requested_resample_count
        if count is None:
            count = get_default_resample_count(self.item_count, DEFAULT_RESAMPLE_COUNT)
            if count < DEFAULT_RESAMPLE_COUNT:
                emit("resamples_reduced", count=count, default_count=DEFAULT_RESAMPLE_COUNT)
        self.resample_count = 0
        if self.item_count - self.holdout_count >= 2:
            self.resample_count = count_distinct_resamples(
                self.item_count, self.holdout_count, count
            )
        if self.resample_count < count:
            emit("resamples_exhausted", count=self.resample_count, requested_count=count)

    def build_tree(self) -> None:
        build_trees = self._tree_builder
        with limit_blas_threads():
            [self.tree] = build_trees(np.arange(self.item_count), [self.constraints])

    def select_k(self) -> None:
        self.k = self.requested_k or select_constrained_k(
            self.k_selection, self.constraints, self.min_k
        )

    def cut_tree(self) -> None:
        self.clusters = self.get_partition(self.k)

    def resample(self, run_indices: Sequence[int]) -> None:
        """Recluster the subsets with these indices: all below `resample_count`, or one shard."""
        subsets = draw_resamples(
            self.item_count, self.holdout_count, self.resample_count, self.seed
        )
        selected = {index: subsets[index] for index in run_indices}
        self.resamples = cluster_resamples(
            self._tree_builder,
            self.constraints,
            selected,
            self.resampled_k_values,
            self.linkage,
            self.k,
            self.threads,
        )

    def get_partition(self, k: int) -> Ints:
        """Each item's cluster at `k`, numbered by decreasing size."""
        with limit_blas_threads():
            clusters = self.tree.cut(k)
        _, first_items, sizes = np.unique(clusters, return_index=True, return_counts=True)
        return np.argsort(np.lexsort((first_items, -sizes)))[clusters]

    def get_resampled_partitions(self, k: int) -> Ints:
        """Runs × items: the resamples' clusters at `k`, with −1 for a held-out item."""
        if self.resamples is None:
            return np.empty((0, self.item_count), dtype=np.int32)
        run_count = None if k == self.k else RUNS_AT_OTHER_K
        return self.resamples.partitions[:run_count, self.resampled_k_values.index(k)]

    @cached_property
    def guided_model(self) -> GuidedWalkModel:
        """The default method, which selects k and computes the confidence for every method."""
        if isinstance(self._tree_builder, GuidedWalkModel):
            return self._tree_builder
        with limit_blas_threads():
            return GuidedWalkModel.fit(
                self._unsupervised_values, self.method.distance, self.method.features
            )

    @cached_property
    def k_selection(self) -> KSelection:
        model = self.guided_model
        max_k = max(self.max_k, min(self.requested_k or 1, MAX_REFINED_CLUSTERS))
        arguments = self.constraints, max_k, self.seed, self.data.batches
        with limit_blas_threads():
            selection = evaluate_cluster_counts(model, *arguments)
            if self.method.distance == "euclidean":
                return selection
            # Scaling items to unit norm can split a unimodal distribution, so test them unscaled.
            values = self._unsupervised_values
            centred = values - values.mean(axis=1, keepdims=True)
            model = GuidedWalkModel.fit(centred, "euclidean", self.method.features)
            test = evaluate_cluster_counts(model, *arguments)
            return replace(selection, p_value=test.p_value, has_structure=test.has_structure)

    @cached_property
    def min_k(self) -> int:
        return compute_min_cluster_count(self.constraints)

    @cached_property
    def alternative_k_values(self) -> list[int]:
        """The best other values of k that the constraints allow."""
        ranking = self.k_selection.rank_k_values().tolist()
        allowed = range(self.min_k, self.constraints.max_cluster_count + 1)
        return [k for k in ranking if k != self.k and k in allowed][:ALTERNATIVE_COUNT]

    @cached_property
    def resampled_k_values(self) -> list[int]:
        """The requested k, or the selected one and its neighbours."""
        if self.requested_k or not self.resample_count:
            return [self.k]
        max_k = min(max(self.k + 2, 5), self.max_k, self.constraints.max_cluster_count)
        return sorted({self.k, *range(max(self.k - 3, self.min_k, 2), max_k + 1)})

    @cached_property
    def linkage(self) -> Floats:
        with limit_blas_threads():
            return self.tree.get_linkage(self.k)

    @cached_property
    def confidence(self) -> Floats:
        """By item, the probability that it is in its correct class."""
        if not 1 < self.k <= MAX_REFINED_CLUSTERS:
            return np.full(self.item_count, np.nan)
        has_structure = self.k_selection.has_structure
        with limit_blas_threads():
            features = compute_confidence_features(
                self.guided_model, self.constraints, self.clusters, has_structure
            )
            return features.predict_confidence(self.data.observed_fraction)

    @cached_property
    def markers(self) -> list[ClusterMarkers]:
        return find_markers(self.data.values, self.clusters) if self.k > 1 else []

    @cached_property
    def influence(self) -> ConstraintInfluence:
        fold_count = get_default_resample_count(self.item_count, MAX_INFLUENCE_FOLDS)
        with limit_blas_threads():
            return compute_influence(
                self._tree_builder,
                self.data.prior_knowledge,
                self.clusters,
                self.pca_scores,
                fold_count,
                self.threads,
            )

    @cached_property
    def pca_scores(self) -> Floats:
        """Items × principal components of the weighted genes. Labels do not affect them."""
        with limit_blas_threads():
            [tree] = self.guided_model(np.arange(self.item_count), [self.constraints])
        return tree.points

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all that the shards of one clustering must have in common."""
        method = self.method.name, self.method.get_values()
        resampling = self.resampled_k_values, self.resample_count, self.holdout_count, self.seed
        digest = hashlib.sha256(repr((__version__, (method, self.k, *resampling))).encode())
        # Single precision, since different machines may round a logarithm differently.
        digest.update(self.data.values.astype(np.float32).tobytes())
        digest.update(self.constraints.group_indices.tobytes())
        digest.update(self.constraints.cannot_link_pairs.tobytes())
        return digest.hexdigest()

    @cached_property
    def _tree_builder(self) -> TreeBuilder:
        data = self.data
        with limit_blas_threads():
            builder = self.method.prepare(data.values)  # also with batches, for its diagnostics
        if data.batches is None:
            return builder
        return BatchCorrectingTreeBuilder(self.method, data.uncorrected, data.batches)

    @cached_property
    def _unsupervised_values(self) -> Floats:
        """The values batch-corrected without the labels, which would bias a test of structure."""
        data = self.data
        if data.batches is None:
            return data.values
        with limit_blas_threads():
            return remove_batch_effects(data.uncorrected, data.batches)


def limit_thread_count(shape: tuple[int, ...], method: ClusteringMethod, threads: int) -> int:
    """At most `threads`, within `MAX_THREAD_BYTES`. Each holds a tree and copies of its genes."""
    item_count, feature_count = shape
    gene_bytes = 12 * item_count * min(feature_count, DEFAULT_HYPERPARAMETERS.gene_count)
    thread_bytes = method.estimate_tree_bytes(item_count) + gene_bytes
    return int(np.clip(MAX_THREAD_BYTES // thread_bytes, 1, threads))
