import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.linear_model import Ridge
from sklearn.metrics import adjusted_rand_score as ari

from graphkin.clustering.guided.colouring import compute_min_cluster_count
from graphkin.clustering.guided.features import select_weighted_genes
from graphkin.clustering.guided.refine import fit_leave_one_out_ridge
from graphkin.clustering.guided.supervised import compute_violation_rate
from graphkin.clustering.guided.ward import build_staged_ward_linkage
from graphkin.clustering.methods.guided_walk import GuidedWalk
from graphkin.data.constraints import Constraints
from graphkin.errors import GraphkinError


def build_tree(values, labels=None, must=(), cannot=(), **options):
    constraints = Constraints.build(len(values), labels, must, cannot)
    (tree,) = GuidedWalk(**options).prepare(np.asarray(values, dtype=float))(
        np.arange(len(values)), [constraints]
    )
    return tree


def draw_labels(classes, count, rng):
    labels = np.full(len(classes), -1)
    selected = rng.choice(len(classes), count, replace=False)
    labels[selected] = classes[selected]
    return labels


def draw_true_pairs(classes, count, rng):
    pairs = rng.integers(len(classes), size=(count, 2))
    same = classes[pairs[:, 0]] == classes[pairs[:, 1]]
    return {"must": pairs[same], "cannot": pairs[~same]}


def assert_guarantees(tree, k, labels=None, must=(), cannot=()):
    clusters, linkage = tree.cut(k), tree.get_linkage(k)
    assert set(clusters) == set(range(k))
    assert all(clusters[a] == clusters[b] for a, b in must)
    assert all(clusters[a] != clusters[b] for a, b in cannot)
    if labels is not None:
        assert ari(labels[labels >= 0], clusters[labels >= 0]) == 1
    assert hierarchy.is_valid_linkage(linkage)
    assert (np.diff(linkage[:, 2]) >= 0).all()
    sizes = np.concatenate([np.ones(len(clusters)), linkage[:, 3]])
    assert np.array_equal(sizes[linkage[:, :2].astype(int)].sum(axis=1), linkage[:, 3])
    assert ari(hierarchy.fcluster(linkage, k, "maxclust"), clusters) == 1


@settings(max_examples=120)
@given(
    st.integers(0, 10**6),
    st.sampled_from([2, 3, 5, 9, 20, 40, 450]),
    st.sampled_from([1, 3, 250]),
    st.sampled_from(["noise", "repeats", "identical"]),
    st.sampled_from(["euclidean", "correlation"]),
)
def test_guarantees_hold_on_any_data(seed, sample_count, features, scenario, distance):
    rng = np.random.default_rng(seed)
    distinct = {"noise": sample_count, "repeats": sample_count // 3 + 1, "identical": 1}[scenario]
    values = rng.normal(size=(distinct, features))[np.arange(sample_count) % distinct]
    classes = rng.integers(rng.integers(1, 5), size=sample_count)  # unrelated to the values
    labels = draw_labels(classes, rng.integers(sample_count // 3 + 1), rng)
    pairs = draw_true_pairs(classes, rng.integers(min(2 * sample_count, 80)), rng)
    tree = build_tree(values, labels, **pairs, distance=distance)
    min_k, max_k = compute_min_cluster_count(tree.constraints), tree.constraints.max_cluster_count
    for k in {min_k, min(min_k + 1, max_k), max_k}:
        assert_guarantees(tree, k, labels, **pairs)
    with pytest.raises(GraphkinError, match="at most"):
        tree.cut(max_k + 1)
    if min_k > 1:
        with pytest.raises(GraphkinError, match=f"at least {min_k} clusters"):
            tree.cut(min_k - 1)
        assert len(set(tree.cut(min_k - 1, strict=False))) == min_k - 1


def test_cannot_link_holds_across_a_bridge():
    line = np.array([[0], [1], [2], [10]])
    assert ari(build_tree(line).cut(2), [0, 0, 0, 1]) == 1
    assert_guarantees(build_tree(line, cannot=[(0, 2)]), 2, cannot=[(0, 2)])


def test_an_infeasible_greedy_merge_is_repaired():
    # The close pairs merge first, and then no two clusters may join.
    cannot = [(0, 2), (2, 4), (4, 1), (1, 3), (3, 5), (5, 0)]
    tree = build_tree([[0], [0.1], [5], [5.1], [10], [10.1]], cannot=cannot)
    assert ari(tree.cut(2), [0, 1, 1, 0, 0, 1]) == 1


def test_ward_matches_scipy():
    points = np.random.default_rng(0).normal(size=(90, 4))
    actual = build_staged_ward_linkage(
        squareform(pdist(points, "sqeuclidean")), np.zeros((90, 90), np.int8), np.ones(90)
    )
    np.testing.assert_allclose(actual, hierarchy.ward(points))


def test_leave_one_out_predictions_match_refitting():
    rng = np.random.default_rng(0)
    points, targets = rng.normal(size=(12, 20)), rng.random((12, 3))
    weights = rng.uniform(0.5, 1, 12)
    refitted = [
        Ridge(1)
        .fit(points[train_mask], targets[train_mask], weights[train_mask])
        .predict(points[~train_mask])[0]
        for train_mask in ~np.eye(12, dtype=bool)
    ]
    np.testing.assert_allclose(
        fit_leave_one_out_ridge(points, weights)(targets), refitted, atol=1e-4
    )


@pytest.mark.parametrize(
    "data",
    [
        make_moons(300, noise=0.06, random_state=11),
        make_moons(3000, noise=0.06, random_state=11),
        make_circles(300, noise=0.04, factor=0.5, random_state=11),
        make_blobs([150, 30, 6], centers=[[0, 0], [9, 0], [0, 12]], random_state=11),
        make_blobs([4000, 2000, 8], n_features=10, random_state=11),
        make_blobs(600, n_features=500, centers=30, random_state=11),
    ],
    ids=["moons", "many moons", "rings", "unequal", "rare", "many clusters"],
)
def test_simple_shapes_need_no_labels(data):
    values, classes = data
    clusters = build_tree(values).cut(classes.max() + 1)
    assert ari(classes, clusters) > 0.97
    assert ari(classes == classes.max(), clusters == clusters[classes.argmax()]) > 0.97


@pytest.fixture
def hidden_signal():
    """Two classes that differ in 30 of 600 genes, under a stronger batch effect."""
    rng = np.random.default_rng(3)
    classes, batch = rng.integers(2, size=(2, 100))
    values = rng.normal(size=(100, 600)) + np.outer(batch, rng.normal(size=600))
    values[:, :30] += 1.8 * classes[:, None]
    return values, classes, batch


def test_labels_or_pairs_turn_the_clusters_from_the_batch_to_the_classes(hidden_signal):
    values, classes, batch = hidden_signal
    rng = np.random.default_rng(0)
    assert ari(batch, build_tree(values).cut(2)) == 1
    assert ari(classes, build_tree(values, draw_labels(classes, 16, rng)).cut(2)) > 0.9
    assert ari(classes, build_tree(values, **draw_true_pairs(classes, 40, rng)).cut(2)) > 0.9


def test_labels_select_low_variance_genes_unless_the_features_are_limited():
    rng = np.random.default_rng(0)
    classes = np.arange(80) % 2
    values = rng.normal(size=(80, 4000))
    values[:, :40] = 0.5 * (values[:, :40] + 2.5 * classes[:, None])  # below the median variance
    labels = draw_labels(classes, 16, rng)
    assert ari(classes, build_tree(values, labels).cut(2)) > 0.9
    assert ari(classes, build_tree(values, labels, features=2000).cut(2)) < 0.3


def test_violation_rate_is_positive_only_if_the_points_contradict_the_constraints():
    points = np.array([[1, 0.1], [1, -0.1], [-1, 0.1], [-1, -0.1]])
    assert compute_violation_rate(points, Constraints.build(4, [0, 0, 1, 1])) == 0
    assert compute_violation_rate(points, Constraints.build(4, [0, 1, 1, 0])) == 2 / 3
    assert compute_violation_rate(points, Constraints.build(4, cannot=[(0, 1)])) == 0


def test_standardised_genes_weigh_the_same():
    values = np.random.default_rng(0).normal(size=(30, 500))
    spreads = select_weighted_genes(values / values.std(axis=0), 500, 1)[0].std(axis=0)
    np.testing.assert_allclose(spreads, 500**-0.5)


def test_a_wrong_label_or_an_outlier_has_little_effect():
    values, classes = make_blobs(90, n_features=400, centers=3, cluster_std=14, random_state=0)
    labels = np.where(np.arange(90) < 15, classes, -1)
    labels[0] = (labels[0] + 1) % 3
    values[-1] *= 50
    assert ari(classes[15:-1], build_tree(values, labels).cut(3)[15:-1]) > 0.95
    assert ari(classes[:-1], build_tree(values).cut(3)[:-1]) > 0.95


def test_a_shift_of_all_genes_is_a_class_and_not_a_size_factor():
    classes = np.arange(40) % 2
    values = np.random.default_rng(0).normal(size=(40, 500)) + classes[:, None]
    assert ari(classes, build_tree(values).cut(2)) == 1


def test_sparse_path_keeps_thousands_of_constraints_in_little_memory():
    rng = np.random.default_rng(0)
    values, classes = make_blobs(30_000, n_features=10, centers=6, cluster_std=2.5, random_state=0)
    labels, pairs = draw_labels(classes, 5000, rng), draw_true_pairs(classes, 3000, rng)
    build_tree(values[:500]).get_linkage(2)  # compiling is not the method's memory
    tracemalloc.start()
    tree = build_tree(values, labels, **pairs)
    tree.get_linkage(6)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6
    assert_guarantees(tree, 6, labels, **pairs)
    assert ari(classes, tree.cut(6)) > 0.98


@pytest.mark.parametrize("sizes", [(3, 1), (2, 2, 2), (20, 1), (40, 40, 1), (60, 4)])
@pytest.mark.parametrize("features", [2, 500])
def test_tiny_distant_clusters_are_found(sizes, features):
    centres = 20 * np.eye(len(sizes), features) * np.sqrt(features)
    values, classes = make_blobs(list(sizes), centers=centres, random_state=0)
    assert ari(classes, build_tree(values).cut(len(sizes))) == 1


def test_sparse_path_finds_a_hidden_signal_among_many_genes():
    rng = np.random.default_rng(0)
    classes, batch = rng.integers(2, size=(2, 900))
    values = rng.normal(size=(900, 1000)) + np.outer(batch, rng.normal(size=1000))
    values[:, :40] += 1.8 * classes[:, None]
    labels = draw_labels(classes, 60, rng)
    tree = build_tree(values, labels)
    assert_guarantees(tree, 2, labels)
    assert ari(classes, tree.cut(2)) > 0.95


def test_genes_are_weighted_by_their_rank_in_variance():
    values = np.random.default_rng(0).normal(size=(30, 500))
    spreads = np.geomspace(100, 1, 500)
    weighted, _ = select_weighted_genes(values / values.std(axis=0) * spreads, 500, 1)
    factors = weighted.std(axis=0) / spreads
    assert (np.diff(factors[50:]) < 0).all() and factors[-1] < 0.7 * factors[50]


def test_genes_that_agree_with_the_labels_are_selected_among_many_batches():
    classes, batch = np.arange(60) % 3, np.arange(60) // 3 % 5
    labels, actual = np.where(np.arange(60) < 12, classes, -1), []
    for rng in map(np.random.default_rng, range(6)):
        values = rng.normal(size=(60, 500)) + rng.normal(size=(5, 500))[batch]
        values[:, :30] += 2 * (classes[:, None] == np.arange(30) % 3)
        actual.append(ari(classes, build_tree(values, labels).cut(3)))
    assert np.mean(actual) > 0.95
