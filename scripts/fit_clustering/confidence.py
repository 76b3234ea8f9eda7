"""Fit the confidence model, and check its calibration."""

from typing import Any

import numpy as np
import pandas as pd
import simulated
import tasks
from scipy.optimize import linear_sum_assignment, minimize

from graphkin.clustering.confidence import (
    ITEM_COEFFICIENTS,
    PARTITION_COEFFICIENTS,
    ConfidenceFeatures,
    compute_confidence_features,
)
from graphkin.clustering.guided.model import GuidedWalkModel
from graphkin.clustering.k_selection import evaluate_cluster_counts
from graphkin.data.constraints import Constraints
from graphkin.preprocessing.normalisation import normalise_expression

TRAINING_COHORTS = tasks.NAMES[:21]
PENALTY = 0.02
CONFIDENCE_THRESHOLD = 0.9
LABELLINGS = ("none", "three a class", "three a class", "a random fraction", "arbitrary")


def compute_cases(task: tuple[str, int]) -> list[dict[str, Any]]:
    """For each labelling of one data set: the unlabelled samples' features and correctness."""
    name, seed = task
    rng, data = np.random.default_rng(seed), name
    if name in simulated.NOISES:
        values, data = simulated.simulate_noise(name, rng), "noise"
        classes = rng.permutation(len(values)) % rng.integers(2, 4)
    elif name == "planted":
        values, classes = simulated.simulate_clusters(rng.choice([2, 3, 5, 8]), rng)
    elif name.endswith(" full"):
        values, classes = tasks.read_cohort(name := name.removesuffix(" full"))
        data = "cohorts fitted on" if name in TRAINING_COHORTS else "other cohorts"
    else:
        (values, classes), data = tasks.draw_subset(name, seed), "subsets"
    model, k, rows = GuidedWalkModel.fit(normalise_expression(values).values), classes.max() + 1, []
    has_structure = evaluate_cluster_counts(
        model, Constraints.build(len(values)), 20, 0
    ).has_structure
    for labelling in LABELLINGS[:: 4 if data == "noise" else 1]:
        truth = rng.permutation(classes) if labelling == "arbitrary" else classes
        labels = tasks.draw_three_labels(truth, rng)
        if labelling in ("none", "a random fraction"):
            fraction = rng.choice([0.1, 0.3]) * (labelling != "none")
            labels = tasks.draw_labels(truth, fraction, rng)
        clusters, is_hidden = tasks.cluster_with_labels(model, labels, k), labels < 0
        features = compute_confidence_features(
            model, Constraints.build(len(labels), labels), clusters, has_structure
        )
        overlap = np.zeros((k, k))
        np.add.at(overlap, (clusters, truth), np.where(is_hidden, 1, len(labels)))
        is_correct = linear_sum_assignment(overlap, maximize=True)[1][clusters] == truth
        features = ConfidenceFeatures(
            features.partition_features[is_hidden],
            features.item_features[is_hidden],
            features.max_item_probability[is_hidden],
            k,
        )
        rows.append(
            {
                "data": data,
                "labels": labelling,
                "features": features,
                "correct": is_correct[is_hidden],
            }
        )
    return rows


def fit_coefficients(table: pd.DataFrame) -> list[np.ndarray]:
    """Penalised maximum likelihood. A case has weight 1, or 1/4 with arbitrary labels."""
    sizes = table.correct.map(len).to_numpy()
    weights = np.repeat(np.where(table.labels == "arbitrary", 0.25, 1) / sizes, sizes)
    is_correct = np.concatenate(list(table.correct))
    features = ConfidenceFeatures(
        np.vstack([case.partition_features for case in table.features]),
        np.vstack([case.item_features for case in table.features]),
        np.concatenate([case.max_item_probability for case in table.features]),
        np.repeat([case.k for case in table.features], sizes),
    )

    def compute_loss(coefficients: np.ndarray) -> float:
        parts = np.split(coefficients, [len(PARTITION_COEFFICIENTS)])
        probability = np.clip(features.predict_confidence(1, *parts), 1e-6, 1 - 1e-6)
        log_likelihood = weights @ np.log(np.where(is_correct, probability, 1 - probability))
        return PENALTY * coefficients @ coefficients - log_likelihood

    start = np.full(len(PARTITION_COEFFICIENTS) + len(ITEM_COEFFICIENTS), 0.5)
    return np.split(minimize(compute_loss, start).x.round(1), [len(PARTITION_COEFFICIENTS)])


def run() -> None:
    simulations = [(scenario, seed) for scenario in simulated.NOISES[:-2] for seed in range(12)]
    simulations += [("planted", seed) for seed in range(60)]
    coefficients = fit_coefficients(
        tasks.map_in_processes(compute_cases, tasks.list_subsets(TRAINING_COHORTS) + simulations)
    )
    print("PARTITION_COEFFICIENTS, ITEM_COEFFICIENTS =", *coefficients)
    checks = [(f"{name} full", seed) for name in tasks.NAMES for seed in range(100, 103)]
    checks += [(scenario, seed) for scenario in simulated.NOISES[:-2] for seed in range(100, 125)]
    for name in tasks.NAMES:
        tasks.read_cohort(name)
    table = tasks.map_in_processes(compute_cases, checks)
    samples = table.assign(
        confidence=table.features.map(
            lambda features: features.predict_confidence(1, *coefficients)
        )
    ).explode(["confidence", "correct"])
    samples = samples.astype({"confidence": float, "correct": float})
    samples = pd.concat([samples, samples[samples.data != "noise"].assign(data="all cohorts")])
    samples["confident"] = samples.confidence >= CONFIDENCE_THRESHOLD
    samples["correct of those"] = samples.correct.where(samples.confident)
    columns = ["confidence", "correct", "confident", "correct of those"]
    print(
        f"With these constants, over all unlabelled samples; confident from {CONFIDENCE_THRESHOLD}"
    )
    print(samples.groupby(["labels", "data"])[columns].mean().round(3).to_string())
