import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score

import graphkin
from graphkin.clustering.clusterability import run_skewness_test, run_split_test
from graphkin.clustering.k_selection import (
    CLEAR_SEPARATION,
    K_PENALTY_EXPONENT,
    MIN_SIGNIFICANT_SEPARATION,
    STRUCTURE_ALPHA,
)
from graphkin.clustering.separation import (
    MAX_EFFECTIVE_SIZE,
    compute_separation,
    compute_silhouette,
)
from graphkin.diagnostics import collect_diagnostics
from graphkin.preprocessing.pca import compute_pca_scores


def select_k(values, **options):
    return graphkin.cluster(values, runs=0, **options).k


def simulate_unimodal_noise(seed):
    """Correlated genes, in a range of sizes, spectra and tails; or counts at two depths."""
    rng = np.random.default_rng(seed)
    samples, genes = rng.choice([12, 50, 90]), rng.choice([3, 40, 400])
    if seed % 4 > 1:
        means = rng.lognormal(3, 1.5, 600) * np.resize([1, 6], samples)[:, None]
        counts = rng.negative_binomial(8, 8 / (8 + means))
        return counts * rng.uniform(0.9, 1.1, means.shape) ** (seed % 2)
    factors = rng.choice([1, 4, 30])
    draw = [rng.standard_normal, lambda shape: rng.standard_t(4, shape)][seed % 2]
    strengths = np.arange(1, factors + 1) ** -rng.random()
    shared = (draw((samples, factors)) * strengths) @ rng.standard_normal((factors, genes))
    return shared + draw((samples, genes))


def test_unimodal_noise_has_no_structure():
    assert (
        np.mean([select_k(simulate_unimodal_noise(seed), max_k=5) == 1 for seed in range(40)])
        >= 0.95
    )


def test_noise_still_gets_its_best_split_marked_as_unsupported():
    result = graphkin.cluster(simulate_unimodal_noise(0), runs=0)
    assert result.k == 1 and set(result.evidence.structure) == {"none"}
    best = result.evidence.k[result.evidence["rank"] == 1].item()
    assert result.alternatives.iloc[:, 1].nunique() == best
    assert result.alternatives.columns[1] == f"k={best} (unsupported)"


def test_overlapping_subtypes_are_told_from_clear_ones(groups):
    for effect_size, structure in [(0.45, "overlapping"), (2, "clear")]:
        frame, truth = groups((70, 70, 70), genes=40, effect_size=effect_size)
        result = graphkin.cluster(frame, runs=0)
        assert result.k > 1 and result.evidence.structure[2] == structure
        at_three = result.clusters if result.k == 3 else result.alternatives["k=3"]
        assert adjusted_rand_score(truth, at_three) > 0.5
        ranked = result.evidence.dropna(subset="rank").sort_values("rank").k
        assert list(result.alternatives.columns[1:]) == [f"k={k}" for k in ranked.iloc[1:3]]


def test_the_silhouette_is_scikit_learns():
    rng = np.random.default_rng(0)
    points, clusters = rng.normal(size=(40, 3)), np.append(rng.integers(3, size=39), 7)
    assert compute_silhouette(points, clusters) == pytest.approx(silhouette_score(points, clusters))


def test_both_tests_hold_their_level_on_gaussian_noise():
    rng = np.random.default_rng(0)
    datasets = [*rng.normal(size=(20, 60, 8)) * np.arange(8, 0, -1)]
    datasets += [
        compute_pca_scores(values - values.mean(axis=0))
        for values in rng.normal(size=(20, 60, 400))
    ]
    for test in (run_split_test, run_skewness_test):
        p_values = [test(points - points.mean(axis=0), rng) for points in datasets]
        assert np.mean(np.less(p_values, 0.1)) <= 0.2 and min(p_values) < 0.3


def test_no_structure_is_reported_for_one_strong_factor_under_correlation():
    rng = np.random.default_rng(0)
    values = np.outer(*rng.standard_normal((2, 80))) * 4 + rng.standard_normal((80, 80))
    with collect_diagnostics() as diagnostics:
        assert select_k(values, distance="correlation") == 1
    assert [d.values["structure"] for d in diagnostics if d.code == "k_selected"] == ["none"]


@pytest.mark.parametrize("sizes", [(20, 20), (40, 10, 8), (4, 4, 4), (15,) * 7, (10,) * 12])
@pytest.mark.parametrize("genes", [20, 600])
def test_clear_clusters_are_counted(groups, sizes, genes):
    assert select_k(groups(sizes, genes, effect_size=3)[0]) == len(sizes)


def test_two_clusters_that_touch_are_told_apart_beside_a_distant_one():
    centres = np.repeat([[0, 0], [4, 0], [0, 30]], 30, axis=0)
    k_values = [select_k(np.random.default_rng(seed).normal(centres)) for seed in range(10)]
    assert k_values.count(3) >= 7


def test_an_outlier_is_no_cluster(groups):
    frame, _ = groups((20, 20, 20))
    frame.iloc[0] *= 6
    assert select_k(frame) == 3


def test_clusters_that_differ_equally_in_every_gene_are_found():
    values = np.random.default_rng(0).standard_normal((45, 300)) + np.arange(45)[:, None] // 15 * 2
    assert select_k(values) == 3


def test_labels_set_the_minimum_k_merge_clusters_and_allow_further_ones(groups):
    frame, _ = groups((12, 12, 12, 12))
    assert select_k(frame, labels={"s0": "a", "s12": "b"}) == 4
    assert select_k(frame, labels={"s0": "a", "s12": "a", "s24": "b", "s36": "b"}) == 2
    assert select_k(frame, labels={"s0": "a", "s1": "b"}) == 5
    assert select_k(simulate_unimodal_noise(0), labels={0: "a", 1: "b", 2: "c"}) == 3


def test_resampling_does_not_change_the_choice(groups):
    result = graphkin.cluster(groups()[0], runs=10)
    assert result.evidence.k[result.evidence.chosen].tolist() == [3]
    assert result.stability.k.tolist() == [2, 3, 4, 5]
    assert result.stability.set_index("k").adjusted[3] == 1


@pytest.mark.parametrize("name", ["khan2001.rda", "su.RData"])
def test_real_tumours_have_structure(tumours, name):
    assert 3 <= select_k(tumours(name)[0]) <= 6


def test_k_is_ranked_by_its_silhouette_over_a_power_of_k():
    evidence = graphkin.cluster(np.random.default_rng(0).normal(size=(60, 2)), runs=0).evidence[1:]
    score = evidence.silhouette / evidence.k**K_PENALTY_EXPONENT
    assert evidence["rank"].tolist() == score.rank(ascending=False).tolist()


def test_separation_on_a_line_has_its_closed_form():
    clusters = np.arange(400) // 200
    line = np.random.default_rng(0).normal(8 * clusters)
    first, second = line[:200], line[200:]
    s = (second.mean() - first.mean()) / (first.std(ddof=1) + second.std(ddof=1))
    expected = MAX_EFFECTIVE_SIZE**0.5 * np.log(s / 3**0.5)
    assert compute_separation(line[:, None], clusters) == pytest.approx([expected] * 2, rel=0.01)


def test_structure_follows_from_the_documented_thresholds(groups):
    for seed, effect_size in enumerate(np.linspace(0.5, 2, 30)):
        frame, _ = groups((8, 8), genes=3, effect_size=effect_size, seed=seed)
        row = graphkin.cluster(frame, max_k=2, runs=0).evidence.iloc[1]
        has_structure = row.separation > MIN_SIGNIFICANT_SEPARATION or row.p <= STRUCTURE_ALPHA
        expected = "clear" if row.separation > CLEAR_SEPARATION else "overlapping"
        assert row.structure == (expected if has_structure else "none")
