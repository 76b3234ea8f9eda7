"""The real cohorts, subsets of them, and ways to label them."""

from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from graphkin.clustering.guided.model import GuidedWalkModel
from graphkin.data.constraints import Constraints
from graphkin.home import HOME
from graphkin.io.cohorts.read import read_cohort_files
from graphkin.io.sources import fetch_source
from graphkin.options.study import DATASET_FILES
from graphkin.study.cohorts import READERS
from graphkin.workflow.inputs import DOWNLOADS

DATASETS = yaml.safe_load((HOME / "workflow/configs/clustering-benchmarks.yaml").read_text("utf-8"))
NAMES = [entry["name"] for entry in DATASETS["datasets"]]
SUBSET_COUNT = 5
LabelledData = tuple[np.ndarray, np.ndarray]  # values, and classes from 0


def fetch_file(name: str) -> Path:
    path = HOME / DOWNLOADS / name.removeprefix("catalogue:")
    fetch_source(path.name, path, [HOME.parent / "shared/data"])
    return path


@cache
def read_named_cohort(name: str) -> tuple[pd.DataFrame, pd.Series]:
    entry = DATASETS["datasets"][NAMES.index(name)]
    if name in READERS:
        frame, classes = READERS[name](*map(fetch_file, DATASET_FILES[name]))
    else:
        files = fetch_file(entry["file"]), fetch_file(entry["classes"])
        frame, classes, _ = read_cohort_files(*files, label_column=entry.get("label_column"))
    return frame.loc[classes.index], classes


@cache
def read_cohort(name: str) -> LabelledData:
    frame, classes = read_named_cohort(name)
    return frame.to_numpy(float), pd.factorize(classes)[0]


def draw_subset(name: str, seed: int) -> LabelledData:
    """Seed 0 gives the full cohort. Others drop samples and genes, and even seeds also classes."""
    values, classes = read_cohort(name)
    if not seed:
        return values, classes
    rng, k = np.random.default_rng([seed, len(classes)]), classes.max() + 1
    keep_mask = np.ones(len(classes), dtype=bool)
    if k >= 4 and seed % 2 == 0:
        keep_mask = np.isin(classes, rng.permutation(k)[: rng.integers(2, min(k, 9))])
    if keep_mask.sum() > 24:
        keep_mask &= rng.random(len(keep_mask)) < min(0.8, 200 / keep_mask.sum())
    gene_mask = rng.random(values.shape[1]) < 0.7
    return values[keep_mask][:, gene_mask], pd.factorize(classes[keep_mask])[0]


def list_subsets(names: list[str]) -> list[tuple[str, int]]:
    """Also reads the cohorts, so that forked processes share them."""
    return [(name, seed) for name in names if read_cohort(name) for seed in range(SUBSET_COUNT + 1)]


def draw_labels(classes: np.ndarray, fraction: float, rng: np.random.Generator) -> np.ndarray:
    label_count = max(2, round(fraction * len(classes))) if fraction else 0
    return np.where(rng.permutation(len(classes)) < label_count, classes, -1)


def draw_three_labels(classes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Three in each class, or all but one of a smaller class."""
    labels = np.full(len(classes), -1)
    for label in range(classes.max() + 1):
        labels[rng.permutation(np.flatnonzero(classes == label))[1:4]] = label
    return labels


def cluster_with_labels(model: GuidedWalkModel, labels: np.ndarray, k: int) -> np.ndarray:
    [tree] = model(np.arange(len(labels)), [Constraints.build(len(labels), labels)])
    return tree.cut(k)


def map_in_processes(function: Callable[[Any], list[Any]], tasks: Iterable[Any]) -> pd.DataFrame:
    """One table of the rows that `function` returns for each task."""
    with ProcessPoolExecutor(mp_context=get_context("fork")) as pool:
        return pd.DataFrame([row for rows in pool.map(function, tasks) for row in rows])
