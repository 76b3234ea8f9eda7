"""Vary the constants that select k, and count how often simulated data get the correct k."""

from dataclasses import replace
from typing import Any
from unittest.mock import patch

import numpy as np
import simulated
import tasks
from sklearn.metrics import adjusted_rand_score

import graphkin
from graphkin.clustering import k_selection
from graphkin.clustering.guided.model import GuidedWalkModel
from graphkin.data.constraints import Constraints
from graphkin.preprocessing.normalisation import normalise_expression

DATASET_COUNT = 100
DISTANCES = (10, 6, 4)


def score_real_data(task: tuple[str, int]) -> list[dict[str, Any]]:
    values, classes = tasks.draw_subset(*task)
    model = GuidedWalkModel.fit(normalise_expression(values).values)
    selection = k_selection.evaluate_cluster_counts(model, Constraints.build(len(values)), 20, 0)
    rows = []
    for exponent in (0, 0.1, 0.2, 0.3):
        for separation in (0.5, 1, 1.5, 2, np.inf):
            threshold = selection.gap_threshold * separation / k_selection.CLEAR_SEPARATION
            with patch.object(k_selection, "K_PENALTY_EXPONENT", exponent):
                k = replace(selection, gap_threshold=threshold).best_k
            ari = adjusted_rand_score(classes, selection.partitions[k - 1])
            rows.append(
                {
                    "K_PENALTY_EXPONENT": exponent,
                    "CLEAR_SEPARATION": separation,
                    "ari": ari,
                    "none": k == 1,
                }
            )
    return rows


def score_simulated_data(task: tuple[str | int, int]) -> list[dict[str, Any]]:
    scenario, seed = task
    rng = np.random.default_rng([seed, [*simulated.NOISES, *DISTANCES].index(scenario), 1])
    if isinstance(scenario, str):
        values, k = simulated.simulate_noise(scenario, rng), 1
    else:
        values, classes = simulated.simulate_clusters(scenario, rng)
        scenario, k = f"clusters {scenario} apart", classes.max() + 1
    selected_k = graphkin.cluster(values, runs=0).k
    return [
        {
            "data": scenario,
            "correct": selected_k == k,
            "too few": selected_k < k,
            "too many": selected_k > k,
        }
    ]


def run() -> None:
    table = tasks.map_in_processes(score_real_data, tasks.list_subsets(tasks.NAMES))
    print(f"Mean adjusted Rand index at the chosen k; {table.none.mean():.1%} of subsets get k = 1")
    print(table.pivot_table("ari", "K_PENALTY_EXPONENT", "CLEAR_SEPARATION").round(3).to_string())
    datasets = [
        (scenario, seed)
        for scenario in (*simulated.NOISES, *DISTANCES)
        for seed in range(DATASET_COUNT)
    ]
    print(f"The chosen k, in % of {DATASET_COUNT} simulated sets")
    outcomes = tasks.map_in_processes(score_simulated_data, datasets)
    print((100 * outcomes.groupby("data", sort=False).mean()).to_string())
