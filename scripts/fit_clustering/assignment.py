"""Vary each constant of the assignment of new samples in turn."""

from itertools import combinations
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
import tasks

import graphkin
from graphkin.clustering import centroids
from graphkin.io.genes.names import read_names

CANDIDATE_VALUES = {
    "MAX_PLATFORM_SHIFT": (0.1, 0.5),
    "MAX_DISTANCE_RATIO": (2, 5),
    "MAX_DISSIMILARITY_RATIO": (1.1, 1.7, np.inf),
    "MIN_PROFILE_CORRELATION": (0.4, 0.8),
    "FULL_FIT": (0.01, 0.8, 1),
    "CLEAR_FIT": (0.5, 0.85),
    "WEAK_FIT": (0.15, 0.5),
}
SPLIT_COHORTS = ("colorectal", "breast", "hnsc", "srbct", "su", "ovarian", "golub", "tomlins")
TISSUES = SPLIT_COHORTS[:3]
Case = tuple[str, centroids.Centroids, np.ndarray, np.ndarray]


def build_case(
    label: str, result: Any, new: pd.DataFrame, truth: pd.Series, **options: Any
) -> Case:
    """The label, the arguments of `Centroids.assign`, and each sample's true cluster or −1."""
    with patch.object(centroids.Centroids, "assign", autospec=True) as assign:
        assign.return_value = centroids.CentroidAssignment(
            np.zeros(len(new), int), np.ones(len(new))
        )
        result.assign(new := new.sort_index(key=lambda names: names.map(str)), **options)
    return (
        label,
        *assign.call_args.args,
        pd.Index(result.model.classes).get_indexer(truth[new.index]),
    )


def build_class_subset_cases(
    label: str, result: Any, new: pd.DataFrame, truth: pd.Series, **options: Any
) -> list[Case]:
    classes = sorted(set(truth))
    class_subsets = [
        classes,
        *(subset for n in (1, 2) for subset in list(combinations(classes, n))[:6]),
    ]
    return [
        build_case(
            f"{label}, {'some' if index else 'all'} classes",
            result,
            new[keep_mask],
            truth,
            **options,
        )
        for index, subset in enumerate(class_subsets)
        if (keep_mask := truth.isin(subset).to_numpy()).sum() >= centroids.MIN_STANDARDISED_SAMPLES
    ]


def build_cases() -> list[Case]:
    rng, cases = np.random.default_rng(0), []
    names = read_names(tasks.fetch_file("Homo_sapiens.gene_info.2020.gz"))
    for name in SPLIT_COHORTS:
        frame, truth = tasks.read_named_cohort(name)
        is_training = np.argsort(np.argsort(truth.to_numpy(), kind="stable")) % 2 == 0
        result = graphkin.cluster(
            frame[is_training], labels=truth[is_training], k=truth.nunique(), runs=0
        )
        new = frame[~is_training]
        cases += [
            build_case("one sample", result, new[index : index + 1], truth) for index in range(15)
        ]
        logs = new if result.model.kind == "logs" else np.log2(new.clip(lower=0) + 10)
        gains, shifts = rng.uniform(0.5, 1.5, new.shape[1]), rng.normal(size=new.shape[1])
        shifted = ((logs - logs.mean()) * gains + logs.mean() + shifts).iloc[:, ::2]
        cases += build_class_subset_cases(
            "simulated platform", result, shifted, truth[~is_training], kind="logs"
        )
        for other in sorted(set(TISSUES) - {name}) if name in TISSUES else ():
            new, classes = tasks.read_named_cohort(other)
            no_classes = classes.map(lambda _: None)
            cases += [build_case("other tissue", result, new, no_classes, names=names)]
            cases += [
                build_case(
                    "one of other tissue", result, new[index : index + 1], no_classes, names=names
                )
                for index in range(10)
            ]
    frame, truth = tasks.read_named_cohort("colorectal")
    result = graphkin.cluster(frame, labels=truth, k=4, runs=0)
    path = tasks.fetch_file("mcrcOSLOsubset.rda")
    truth = graphkin.read_labels(path, label_column="cms_pam")
    return cases + build_class_subset_cases(
        "metastases", result, graphkin.read_expression(path).loc[truth.index], truth
    )


def run() -> None:
    cases, rows = build_cases(), []
    settings = [(name, value) for name in CANDIDATE_VALUES for value in CANDIDATE_VALUES[name]]
    for name, value in [("MAX_DISTANCE_RATIO", centroids.MAX_DISTANCE_RATIO), *settings]:
        setting = f"{name} {value}" if value in CANDIDATE_VALUES[name] else "as shipped"
        for label, model, values, truth in cases:
            with patch.object(centroids, name, value):
                assignment = model.assign(values)
            is_correct = assignment.clusters == truth
            rows.append(
                (
                    setting,
                    label,
                    is_correct.mean(),
                    np.mean(~is_correct & (assignment.confidence >= 0.9)),
                )
            )
    table = pd.DataFrame(rows, columns=["setting", "samples", "correct", "wrong at 0.9"])
    for measure in table.columns[2:]:
        fractions = table.pivot_table(measure, "setting", "samples", sort=False)
        print(f"% {measure}\n{(100 * fractions).round().to_string()}")
