"""Depth, units, sex and missing values must not decide the clusters."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score as ari

import graphkin
from graphkin.diagnostics import Severity, collect_diagnostics

CASES = Path(__file__).parents[1] / "cases"


def simulate_counts(seed, sample_count=24, gene_count=600, effect=1.0, log_mean=3):
    """Negative binomial counts in three classes, at two depths that cross the classes."""
    random = np.random.default_rng(seed)
    classes, is_deep = np.arange(sample_count) % 3, np.arange(sample_count) % 2
    changes = effect * random.normal(size=(3, gene_count)) * (random.random(gene_count) < 0.3)
    means = (
        random.lognormal(log_mean, 1.5, gene_count)
        * 2 ** changes[classes]
        * (1 + 7 * is_deep[:, None])
    )
    return random.negative_binomial(10, 10 / (10 + means)).astype(float), classes, is_deep


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from([0.0, 1.0]), st.sampled_from([1, 4, 7]))
def test_units_never_matter(seed, effect, log_mean):
    counts, classes, _ = simulate_counts(seed, effect=effect, log_mean=log_mean)
    fractions = counts / counts.sum(axis=1, keepdims=True)
    tables = [counts, fractions * 1e6, fractions, fractions * 100]
    if effect:  # estimates differ from the counts, which may change a split of pure noise
        tables.append(counts * np.random.default_rng(seed).uniform(0.9, 1.1, counts.shape))
    first, *others = (graphkin.cluster(table, k=3, runs=0).clusters for table in tables)
    assert all(ari(first, other) == 1 for other in others)
    assert not effect or ari(classes, first) == 1


def test_depth_makes_no_cluster_even_when_k_is_two():
    scores = []
    for seed in range(10):
        table, _, is_deep = simulate_counts(seed, sample_count=30, effect=0)
        scores.append(ari(is_deep, graphkin.cluster(table * 1.01, k=2, runs=0).clusters))
    assert np.mean(scores) < 0.1


def test_the_data_type_is_reported_and_can_be_set():
    table = simulate_counts(0)[0]
    assert graphkin.cluster(table, k=3, runs=0).settings["kind"] == "counts"
    with collect_diagnostics() as diagnostics:
        graphkin.cluster(table, k=3, runs=0, kind="proportions")
    values_by_code = {diagnostic.code: diagnostic.values for diagnostic in diagnostics}
    assert values_by_code["data_type_resolved"] == {"data_type": "proportions", "is_explicit": True}
    with pytest.raises(graphkin.GraphkinError, match="contradicts"):
        graphkin.cluster(table, kind="counts", log="no")


@pytest.fixture
def cohort():
    """A subtype that shifts 200 genes slightly, and sex, which switches eight."""
    random = np.random.default_rng(0)
    subtype, sex = np.arange(60) % 2, np.arange(60) // 30
    values = random.normal(size=(60, 2000)) + random.normal(8, 2, 2000)
    values[:, :8] += 12 * sex[:, None]
    values[:, 8:208] += np.outer(subtype, random.choice([-0.9, 0.9], 200))
    return pd.DataFrame(values).rename(columns="g{}".format), subtype, sex


def list_sex_split_severities(diagnostics):
    splits = (entry for entry in diagnostics if "bimodal_split" in entry.code)
    return [entry.severity for entry in splits if len(entry.values["features"]) == 8]


def test_sex_is_reported_and_determines_the_clusters_only_if_the_labels_follow_it(cohort):
    frame, subtype, sex = cohort
    with collect_diagnostics() as diagnostics:
        assert ari(subtype, graphkin.cluster(frame, k=2, runs=0).clusters) == 1
    assert list_sex_split_severities(diagnostics) == [Severity.METHOD]
    labels = {row: sex[row] for row in (0, 1, 2, 3, 30, 31, 32, 33)}
    with collect_diagnostics() as diagnostics:
        assert ari(sex, graphkin.cluster(frame, k=2, labels=labels, runs=0).clusters) == 1
    assert list_sex_split_severities(diagnostics) == [Severity.CAVEAT]


def test_a_few_genes_determine_the_clusters_without_other_structure(cohort):
    frame, _, sex = cohort
    assert (
        ari(sex, graphkin.cluster(frame.drop(columns=frame.columns[8:208]), runs=0).clusters) == 1
    )


@pytest.mark.parametrize(
    ("file", "options", "group"),
    [
        ("fractional-counts-depth/x.tsv", {}, "ctl"),
        ("intensity-zeros/x.tsv", {"k": 2}, "ctl"),
        ("intensity-zeros/na.tsv", {"k": 2}, "ctl"),
        ("genes-by-level/x.tsv", {"k": 2, "items": "genes"}, "up"),
    ],
)
def test_cases(file, options, group):
    clusters = graphkin.cluster(CASES / file, runs=0, **options).clusters
    assert ari(clusters.index.str.startswith(group), clusters) == 1


@pytest.mark.parametrize("sample_count", [6, 8, 12, 16])
def test_small_designs_work(sample_count):
    table, classes, _ = simulate_counts(sample_count, sample_count * 3 // 2, gene_count=2000)
    table, classes = table[classes < 2], classes[classes < 2]
    for options in ({}, {"labels": {0: "a", 1: "b"}}):
        assert ari(classes, graphkin.cluster(table, runs=0, **options).clusters) == 1
