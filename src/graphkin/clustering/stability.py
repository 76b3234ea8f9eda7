"""The robustness experiment of Kraus et al. (their Table 1), with a control on noise.

A condition is a pair of percentages: the samples held out, and those constrained by their class.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphkin.clustering.agreement import RandIndices, compute_nan_mean, compute_rand_indices
from graphkin.clustering.null_model import rotate_randomly
from graphkin.clustering.pipeline import limit_thread_count
from graphkin.clustering.resampling import (
    convert_percent_to_count,
    draw_constraints,
    draw_resamples,
)
from graphkin.clustering.tables import format_sizes
from graphkin.clustering.tree import TreeBuilder
from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.parallel import limit_blas_threads, map_in_order
from graphkin.data.constraints import Constraints
from graphkin.diagnostics import collect_diagnostics, emit
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_count
from graphkin.options.clustering import StabilityOptions
from graphkin.preprocessing.dataset import PreparedDataset

QUANTILES = np.arange(101) / 100
type Condition = tuple[float, float]


@dataclass(frozen=True)
class StabilityReplicate:
    """The outcome of one draw of constrained samples, at one k."""

    indices: RandIndices  # between the resamples
    sizes: Ints  # of the clusters of all samples, largest first
    agreement: float  # their adjusted Rand index to the classes, on the unconstrained samples


def run_stability_experiment(
    data: PreparedDataset, options: StabilityOptions
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Measure the agreement between resamples, for each method, condition and k.

    Parameters
    ----------
    data : Dataset
        Preprocessed samples × genes values, labelled with the true classes.
    options : StabilityOptions

    Returns
    -------
    summary : pandas.DataFrame
        One row per method, condition and k: Rand indices, averaged over the draws.
    distribution : pandas.DataFrame
        101 percentiles of the indices for each of those rows.
    """
    conditions = [(float(holdout), float(constrained)) for holdout, constrained in options.row]
    classes = data.prior_knowledge.labels
    if len(data.classes) < 2:
        raise GraphkinError("Stability needs labels with the true classes, at least two of them.")
    k_values = sorted(options.k or {2, len(data.classes)})
    _validate_conditions(conditions, classes, k_values[-1])
    inputs = [(data.values, options.draws)]
    if options.noise_draws:
        with limit_blas_threads():
            noise = rotate_randomly(data.values, np.random.default_rng(options.seed))
        inputs.append((noise, min(options.draws, options.noise_draws)))
    summary, distribution = [], []
    for method in options.methods:
        if not method.uses_constraints and any(constrained for _, constrained in conditions):
            emit("stability_constraints_ignored", method=method.name)
        results, threads = [], limit_thread_count(data.values.shape, method, options.threads)
        for values, draw_count in inputs:
            with limit_blas_threads(), collect_diagnostics(propagate=values is data.values):
                builder = method.prepare(values)
            draw_count = draw_count if method.uses_constraints else 0
            results.append(
                _run_conditions(
                    builder, classes, conditions, k_values, draw_count, options, threads
                )
            )
        for holdout, constrained in conditions:
            percents = {
                "cut": _to_int_if_integral(holdout),
                "constrained": _to_int_if_integral(constrained),
            }
            for k in k_values:
                key = {"method": method.name, **percents, "k": k}
                replicates = [result[holdout, constrained, k] for result in results]
                summary.append(key | _summarise(*replicates))
                distribution.append(pd.DataFrame(key | _compute_percentiles(*replicates)))
    pair_count = options.runs * (options.runs - 1) // 2
    emit("stability_pairs_compared", pair_count=pair_count, run_count=options.runs)
    return pd.DataFrame(summary), pd.concat(distribution, ignore_index=True)


def _to_int_if_integral(percent: float) -> float:
    return int(percent) if percent.is_integer() else percent


def _validate_conditions(conditions: list[Condition], classes: Ints, k: int) -> None:
    sample_count, labelled_count = len(classes), int((classes >= 0).sum())
    for holdout, constrained in conditions:
        option = format_option("row", f"{holdout:g}:{constrained:g}")
        if (remaining := sample_count - convert_percent_to_count(sample_count, holdout, 1)) < k:
            raise GraphkinError(
                f"{option} leaves {format_count(remaining, 'sample')} for {k} clusters. "
                "Lower its first percentage."
            )
        if convert_percent_to_count(sample_count, constrained, 2) > labelled_count:
            raise GraphkinError(
                f"Cannot constrain {constrained:g}% of {sample_count:,} samples, "
                f"{labelled_count:,} of them labelled. Lower the second percentage of {option}."
            )


def _run_conditions(
    build_trees: TreeBuilder,
    classes: Ints,
    conditions: list[Condition],
    k_values: list[int],
    draw_count: int,
    options: StabilityOptions,
    threads: int,
) -> dict[tuple[float, float, int], list[StabilityReplicate]]:
    """The replicates by condition and k. With a `draw_count` of 0, nothing is constrained."""
    sample_count, replicates = len(classes), defaultdict(list)
    for holdout in dict.fromkeys(holdout for holdout, _ in conditions):
        percents = [constrained for other, constrained in conditions if other == holdout]
        unconstrained = [percent for percent in percents if not (percent and draw_count)]
        # Each set of constraints, with the percentages that it is a replicate of.
        tasks = [(unconstrained, Constraints.build(sample_count))] if unconstrained else []
        for percent in percents:
            if percent not in unconstrained:
                count = convert_percent_to_count(sample_count, percent, 2)
                draws = draw_constraints(classes, count, draw_count, options.seed)
                tasks += [([percent], constraints) for constraints in draws]
        holdout_count = convert_percent_to_count(sample_count, holdout, 1)
        subsets = draw_resamples(sample_count, holdout_count, options.runs, options.seed)
        constraint_sets = [constraints for _, constraints in tasks]
        results = _run_replicates(build_trees, classes, subsets, constraint_sets, k_values, threads)
        for (task_percents, _), by_k in zip(tasks, results, strict=True):
            for percent in task_percents:
                for k, replicate in zip(k_values, by_k, strict=True):
                    replicates[holdout, percent, k].append(replicate)
    return replicates


def _run_replicates(
    build_trees: TreeBuilder,
    classes: Ints,
    subsets: Sequence[Ints],
    constraint_sets: Sequence[Constraints],
    k_values: Sequence[int],
    threads: int,
) -> Iterator[list[StabilityReplicate]]:
    """For each set of constraints, a replicate at each k. A subset is prepared once for all."""

    def cluster_subset(indices: Ints) -> Ints:
        subset_constraints = [constraints.subset(indices) for constraints in constraint_sets]
        trees = build_trees(indices, subset_constraints)
        partitions = np.full((len(constraint_sets), len(k_values), len(classes)), -1, np.int32)
        for by_k, constraints, tree in zip(partitions, subset_constraints, trees, strict=True):
            for row, k in enumerate(k_values):
                by_k[row, indices] = tree.cut(min(k, constraints.max_cluster_count), strict=False)
        return partitions

    tasks = [np.arange(len(classes)), *subsets]
    results = np.stack(list(map_in_order(cluster_subset, tasks, threads, "Resampling")), 2)
    for constraints, by_k in zip(constraint_sets, results, strict=True):
        hidden_classes = np.where(constraints.group_indices < 0, classes, -1)
        yield [
            StabilityReplicate(
                compute_rand_indices(partitions[1:], constraints),
                np.sort(np.bincount(partitions[0], minlength=k))[::-1],
                compute_rand_indices(np.stack([partitions[0], hidden_classes])).adjusted[0],
            )
            for k, partitions in zip(k_values, by_k, strict=True)
        ]


def _summarise(
    observed: list[StabilityReplicate], noise: list[StabilityReplicate] | None = None
) -> dict[str, Any]:
    agreement = compute_nan_mean([replicate.agreement for replicate in observed])
    row = _aggregate_replicates(observed) | {"agreement": agreement, "draws": len(observed)}
    control = _aggregate_replicates(noise) if noise else {}
    return row | {f"noise_{key}": control.get(key) for key in ("mean", "adjusted", "sizes")}


def _aggregate_replicates(replicates: list[StabilityReplicate]) -> dict[str, Any]:
    """The mean of each index, and the cluster sizes of the replicate nearest their median."""
    rows = [replicate.indices.summarise() for replicate in replicates]
    sizes = np.array([replicate.sizes for replicate in replicates])
    medoid = np.abs(sizes - np.median(sizes, axis=0)).sum(axis=1).argmin()
    return {key: compute_nan_mean([row[key] for row in rows]) for key in rows[0]} | {
        "undefined": sum(row["undefined"] for row in rows),
        "sizes": format_sizes(sizes[medoid]),
    }


def _compute_percentiles(
    observed: list[StabilityReplicate], noise: list[StabilityReplicate] | None = None
) -> dict[str, Floats]:
    columns: dict[str, Floats] = {"quantile": QUANTILES}
    for prefix, replicates in [("", observed), ("noise_", noise or [])]:
        for name, field in [("rand", "raw"), ("adjusted", "adjusted")]:
            values = np.concatenate([[], *(getattr(r.indices, field) for r in replicates)])
            values = np.sort(values[~np.isnan(values)])
            ranks = np.rint(QUANTILES * (len(values) - 1)).astype(np.intp)
            columns[prefix + name] = values[ranks] if len(values) else QUANTILES * np.nan
    return columns
