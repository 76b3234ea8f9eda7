"""Ablate each stage of the guided walk in turn, and vary each hyperparameter."""

from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from typing import Any
from unittest.mock import patch

import numpy as np
import simulated
import tasks
from sklearn.metrics import adjusted_rand_score

from graphkin.clustering.guided.hyperparameters import DEFAULT_HYPERPARAMETERS
from graphkin.clustering.guided.model import GuidedWalkModel
from graphkin.preprocessing import normalisation

# Upper-case keys are constants of the preprocessing.
ABLATIONS = {
    "offset before the log": {"MAX_SD_RATIO": np.inf, "DETECTION_LIMIT_FACTOR": 0.01},
    "centring by expression bin": {"expression_bin_count": 0},
    "limit on outliers": {"max_norm_ratio": np.inf},
    "downweighting bimodal splits": {"max_split_genes": 0},
    "gene weights": {"rank_offset": np.inf},
    "shrinking the components": {"saturation": np.inf, "candidate_saturations": (np.inf,)},
    "choice among saturations": {"candidate_saturations": (2,)},
    "scaling the norms": {"norm_exponent": 1},
    "further starts": {"start_count": 1},
    "discriminant": {"max_iterations": 0},
    "markers": {"marker_count": 0},
    "supervised genes": {"max_supervised_weight": 1e-9},
    "walk": {"max_escape_ratio": 0},
}
CANDIDATE_VALUES = {
    "MAX_SD_RATIO": (1.1, 1.6),
    "DETECTION_LIMIT_FACTOR": (1, 6),
    "expression_bin_count": (1, 50),
    "max_norm_ratio": (1.5, 4),
    "max_split_genes": (15, 60),
    "gene_count": (2000, 8000),
    "rank_offset": (100, 400),
    "saturation": (1, 4),
    "candidate_saturations": ((8, 1), (1000, 10, 3, 1)),
    "scoring_gene_count": (20, 200),
    "extra_component_count": (2, 10),
    "norm_exponent": (0.25, 0.75),
    "start_count": (10, 60),
    "max_iterations": (2, 10),
    "marker_count": (200, 1000),
    "max_violation_rate": (0.25, 0.55),
    "max_supervised_weight": (0.15, 0.6),
    "max_escape_ratio": (0.03, 0.3),
}
VARIANTS: dict[str, dict[str, Any]] = {
    "the default": {},
    **{f"without: {part}": change for part, change in ABLATIONS.items()},
    **{
        f"{name} = {value}": {name: value}
        for name, values in CANDIDATE_VALUES.items()
        for value in values
    },
}


def score_variants(task: tuple[str, int]) -> list[dict[str, Any]]:
    name, seed = task
    if name == "shapes":
        values, classes = simulated.simulate_shape(seed)
    elif name == "low-variance genes":
        values, classes = simulated.simulate_low_variance_signal(np.random.default_rng(seed))
    else:
        values, classes = tasks.draw_subset(name, seed)

    @cache
    def preprocess(*constants: tuple[str, float]) -> np.ndarray:
        with ExitStack() as stack:
            for constant, value in constants:
                stack.enter_context(patch.object(normalisation, constant, value))
            return normalisation.normalise_expression(values).values

    rows = []
    for variant, change in VARIANTS.items():
        rng = np.random.default_rng(seed)
        hyperparameters = replace(
            DEFAULT_HYPERPARAMETERS,
            **{key: value for key, value in change.items() if key.islower()},
        )
        prepared = preprocess(*(pair for pair in change.items() if pair[0].isupper()))
        fit_model = partial(GuidedWalkModel.fit, hyperparameters=hyperparameters)
        scenarios = [(name, fit_model(prepared), [0 if name == "shapes" else 0.2])]
        if name in tasks.NAMES:
            scenarios = [
                ("no labels", scenarios[0][1], [0]),
                ("labels", scenarios[0][1], [0.1, 0.2]),
            ]
            if seed in (1, 2):
                scenarios += [
                    ("batch", fit_model(simulated.add_batch_effect(prepared, rng)), [0.1, 0.2])
                ]
        for scenario, model, fractions in scenarios:
            for labels in (tasks.draw_labels(classes, fraction, rng) for fraction in fractions):
                clusters = tasks.cluster_with_labels(model, labels, classes.max() + 1)
                is_hidden = labels < 0
                ari = adjusted_rand_score(classes[is_hidden], clusters[is_hidden])
                rows.append({"variant": variant, "scenario": scenario, "ari": ari})
    return rows


def run() -> None:
    simulations = [(name, seed) for name in ("shapes", "low-variance genes") for seed in range(24)]
    table = tasks.map_in_processes(
        score_variants, tasks.list_subsets(tasks.NAMES) + simulations
    ).pivot_table("ari", "variant", "scenario")
    table = table.loc[
        list(VARIANTS), ["no labels", "labels", "batch", "low-variance genes", "shapes"]
    ]
    table.iloc[1:] -= table.iloc[0]
    print("Mean adjusted Rand index of the default, and each variant's change to it")
    print(table.round(3).to_string())
