from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, rand_score

from graphkin.clustering.agreement import compute_rand_indices
from graphkin.clustering.resampling import compute_consensus, compute_item_agreement, draw_resamples
from graphkin.data.constraints import Constraints

seeds = st.integers(0, 10**6)


def compute_indices_by_brute_force(first, second, is_constrained):
    common = np.flatnonzero((first >= 0) & (second >= 0))
    pairs = [(i, j) for i, j in combinations(common, 2) if not is_constrained[i, j]]
    a, b = (np.array([run[i] == run[j] for i, j in pairs]) for run in (first, second))
    null_agreement = a.mean() * b.mean() + (~a).mean() * (~b).mean()
    return (a == b).mean(), ((a == b).mean() - null_agreement) / (1 - null_agreement)


@given(seeds, st.integers(0, 8), st.integers(0, 8))
def test_constrained_index_matches_brute_force(seed, label_count, pair_count):
    rng = np.random.default_rng(seed)
    truth = rng.integers(3, size=30)
    pairs = rng.permutation(30)[: 2 * pair_count].reshape(-1, 2)
    same = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    labels = np.where(np.arange(30) < label_count, truth, -1)
    constraints = Constraints.build(30, labels, pairs[same], pairs[~same])
    partitions = np.where(rng.random((4, 30)) < 0.1, -1, rng.integers(3, size=(4, 30)))
    expected = [
        compute_indices_by_brute_force(*pair, constraints.get_constrained_mask())
        for pair in combinations(partitions, 2)
    ]
    indices = compute_rand_indices(partitions, constraints)
    np.testing.assert_allclose(
        np.column_stack([indices.raw, indices.adjusted]), expected, atol=1e-12
    )


@given(seeds)
def test_unconstrained_index_matches_scikit_learn(seed):
    partitions = np.random.default_rng(seed).integers([[2], [5]], size=(2, 40))
    indices = compute_rand_indices(partitions)
    np.testing.assert_allclose(indices.raw, rand_score(*partitions))
    np.testing.assert_allclose(indices.adjusted, adjusted_rand_score(*partitions), atol=1e-12)


def test_two_runs_with_one_cluster_are_left_out_and_counted():
    summary = compute_rand_indices(
        np.array([[0, 0, 0, 0], [0, 0, 0, -1], [0, 0, 1, 1]])
    ).summarise()
    assert (summary["undefined"], summary["adjusted"], summary["max"]) == (1, 0, 1)


def test_consensus_matches_counting():
    partitions = np.random.default_rng(0).integers(-1, 3, size=(25, 6))
    for i, j in combinations(range(6), 2):
        both = partitions[(partitions[:, [i, j]] >= 0).all(axis=1)]
        assert np.isclose(compute_consensus(partitions)[i, j], (both[:, i] == both[:, j]).mean())


def test_agreement_ignores_how_runs_number_their_clusters():
    partitions = np.array([[1, 1, 1, 0, 0], [0, 0, 1, 1, 1], [0, -1, 0, 1, 1], [0, 0, -1, 1, 1]])
    np.testing.assert_allclose(
        compute_item_agreement(partitions, np.array([0, 0, 0, 1, 1])), [1, 1, 2 / 3, 1, 1]
    )


def test_no_resample_repeats_while_another_is_possible():
    assert len({tuple(items) for items in draw_resamples(15, 2, 100, seed=3)}) == 100
    assert len({tuple(items) for items in draw_resamples(83, 1, 100, seed=3)}) == 83
