"""The default clustering method against other methods and baselines, given the same few labels."""

import warnings
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score

from graphkin.clustering import baselines
from graphkin.clustering.distances import require_memory
from graphkin.clustering.guided.model import GuidedWalkModel
from graphkin.clustering.k_selection import evaluate_cluster_counts
from graphkin.clustering.methods import DEFAULT, ClusteringMethod
from graphkin.clustering.resampling import convert_percent_to_count, draw_constraints
from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.parallel import limit_blas_threads, map_in_order
from graphkin.data.constraints import Constraints
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_count
from graphkin.options.clustering import WEIGHTS, ClusterOptions, CompareOptions
from graphkin.preprocessing.dataset import PreparedDataset
from graphkin.stats import ALPHA

type Clusterer = Callable[[Constraints, np.random.Generator], Ints]


def compare_methods(
    data: PreparedDataset, raw_values: Floats, options: CompareOptions
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give each method some of the true labels, and score it on the other samples.

    Parameters
    ----------
    data : Dataset
        Preprocessed samples × genes values, labelled with the true classes.
    raw_values : (samples, genes) float
        Before preprocessing and in input order; the baselines preprocess them conventionally.
    options : CompareOptions

    Returns
    -------
    scores : pandas.DataFrame
        The adjusted Rand index of each method, labelled percentage and draw.
    summary : pandas.DataFrame
        Means over the draws and paired differences from the default, with 95% intervals.
    """
    names, seed = list(dict.fromkeys([DEFAULT, *options.method])), options.seed
    classes, k = data.prior_knowledge.labels, len(data.classes)
    if k < 2:
        raise GraphkinError("A comparison needs labels with the true classes, at least two.")
    has_class = classes >= 0
    label_counts = _count_labels(options.labelled, int(has_class.sum()))
    if not has_class.all():
        emit("unlabelled_samples_not_scored", count=(~has_class).sum())
    classifiers = [name for name in names if name.removesuffix(WEIGHTS) in baselines.CLASSIFIERS]
    if classifiers and 0 in label_counts:
        emit("classifiers_need_labels", methods=classifiers)
    default = options.methods[0]
    with limit_blas_threads():
        points = baselines.compute_conventional_coordinates(
            raw_values[data.order], data.values, data.data_type
        )
        model = GuidedWalkModel.fit(data.values, default.distance, default.features)
        clusterers = _create_clusterers(names, options.methods, data.values, points, model, k)

    def score_draw(task: tuple[float, int, Constraints]) -> list[tuple[Any, ...]]:
        percent, draw, constraints = task
        is_hidden = (constraints.group_indices < 0) & has_class
        rows = []
        for name, clusterer in clusterers.items():
            if percent or name not in classifiers:
                clusters = clusterer(constraints, np.random.default_rng([seed, draw]))
                ari = adjusted_rand_score(classes[is_hidden], clusters[is_hidden])
                rows.append((options.name, name, percent, draw, ari, "given"))
        return rows

    tasks = [
        (percent, draw, constraints)
        for percent, count in label_counts.items()
        for draw, constraints in enumerate(draw_constraints(classes, count, options.draws, seed), 1)
    ]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # duplicate samples
        rows = list(chain(*map_in_order(score_draw, tasks, options.threads, "Comparing")))
        rows.sort(key=lambda row: names.index(row[1]))
        if options.choose_k:
            for name, draw, clusters in _cluster_at_selected_k(model, points, options.draws, seed):
                ari = adjusted_rand_score(classes[has_class], clusters[has_class])
                rows.append((options.name, name, 0, draw, ari, "chosen"))
    scores = pd.DataFrame(rows, columns=["dataset", "method", "labelled", "draw", "ari", "k"])
    return scores, _summarise(scores)


def _count_labels(percents: Sequence[float], sample_count: int) -> dict[float, int]:
    """By percentage, how many samples keep their label."""
    counts = {}
    for percent in sorted(percents):
        count = convert_percent_to_count(sample_count, percent, 2 if percent else 0)
        if sample_count - count < 2:
            raise GraphkinError(
                f"Cannot label {percent:g}% of {format_count(sample_count, 'sample')} and score "
                f"the rest: {format_option('labelled', f'{percent:g}')} must leave at least two."
            )
        counts[int(percent) if percent % 1 == 0 else percent] = count
    return counts


def _create_clusterers(
    names: list[str],
    methods: list[ClusteringMethod],
    values: Floats,
    conventional_points: Floats,
    model: GuidedWalkModel,
    k: int,
) -> dict[str, Clusterer]:
    indices = np.arange(len(values))

    @cache
    def get_weighted_points() -> Floats:
        [tree] = model(indices, [Constraints.build(len(values))])
        return baselines.normalise_coordinates(tree.genes)

    def create_clusterer(name: str) -> Clusterer:
        if baseline := baselines.BASELINES.get(name.removesuffix(WEIGHTS)):
            if baseline is baselines.fit_label_spreading:
                require_memory(len(values), 3)
            points = get_weighted_points() if name.endswith(WEIGHTS) else conventional_points
            return lambda constraints, rng: baseline(points, constraints.group_indices, k, rng)
        build_trees = next(method for method in methods if method.name == name).prepare(values)
        return lambda constraints, _: next(iter(build_trees(indices, [constraints]))).cut(k)

    return {name: create_clusterer(name) for name in names}


def _cluster_at_selected_k(
    model: GuidedWalkModel, points: Floats, draw_count: int, seed: int
) -> list[tuple[str, int, Ints]]:
    """The default method and k-means, without labels, each at the k that it selects."""
    require_memory(len(points), 3)
    draws, max_k = range(1, draw_count + 1), ClusterOptions.get_declarations()["max_k"].default
    with limit_blas_threads():
        unconstrained = Constraints.build(len(points))
        k = evaluate_cluster_counts(model, unconstrained, max_k, seed).best_k
        [tree] = model(np.arange(len(points)), [unconstrained])
        rows = [(DEFAULT, draw, tree.cut(k)) for draw in draws]
        for draw in draws:
            rng = np.random.default_rng([seed, draw])
            rows.append(("seeded-k-means", draw, baselines.fit_k_means_by_silhouette(points, rng)))
    return rows


def _summarise(scores: pd.DataFrame) -> pd.DataFrame:
    default, rows = scores[scores.method == DEFAULT], []
    groups = scores.groupby(["dataset", "method", "labelled", "k"], sort=False)
    for (*key, percent, k), group in groups:
        ari = group.ari.to_numpy()
        difference = default.ari[(default.labelled == percent) & (default.k == k)].to_numpy() - ari
        rows.append((*key, percent, len(ari), *_estimate_mean(ari), *_estimate_mean(difference), k))
    estimates = ["mean", "low", "high", "lead", "lead_low", "lead_high"]
    return pd.DataFrame(rows, columns=["dataset", "method", "labelled", "draws", *estimates, "k"])


def _estimate_mean(values: Floats) -> tuple[float, float, float]:
    """The mean and the bounds of Student's 95% interval, which are NaN for one value."""
    mean, df = float(values.mean()), len(values) - 1
    margin = stdtrit(df, 1 - ALPHA / 2) * values.std() / np.sqrt(df) if df else np.nan
    return mean, mean - margin, mean + margin
