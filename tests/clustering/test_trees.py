import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cosine, pdist, squareform
from sklearn.metrics import rand_score

import graphkin
from graphkin.clustering.leaves import compute_node_spans
from graphkin.clustering.tree import (
    MIN_BRANCH_JACCARD,
    build_single_linkage,
    cut_linkage,
    find_recovered_branches,
)

seeds = st.integers(0, 10**6)


def list_branches(linkage, names):
    nodes = [{name} for name in names]
    for left, right in linkage[:, :2].astype(int):
        nodes.append(nodes[left] | nodes[right])
    return nodes[len(names) :]


@given(seeds, st.integers(2, 30))
def test_single_linkage_cut_and_order_match_scipy(seed, item_count):
    distances = pdist(np.random.default_rng(seed).random((item_count, 3)))
    linkage = build_single_linkage(squareform(distances))
    np.testing.assert_array_equal(linkage, hierarchy.linkage(distances, "single"))
    assert (
        np.argsort(compute_node_spans(linkage)[0][:item_count]).tolist()
        == hierarchy.leaves_list(linkage).tolist()
    )
    k = seed % (item_count - 1) + 1
    assert rand_score(cut_linkage(linkage, k), hierarchy.cut_tree(linkage, k).ravel()) == 1


@given(seeds, st.sampled_from(["single", "ward"]))
def test_branch_recovery_matches_a_search_of_all_branches(seed, method):
    rng = np.random.default_rng(seed)
    points = rng.random((40, 2))
    item_indices = np.sort(rng.permutation(40)[:32])
    full_linkage = hierarchy.linkage(points, method)
    subset_linkage = hierarchy.linkage(points[item_indices] + rng.normal(0, 0.03, (32, 2)), method)
    subset_branches = list_branches(subset_linkage, item_indices)
    expected = [
        any(len(left & other) > MIN_BRANCH_JACCARD * len(left | other) for other in subset_branches)
        if len(left := branch & set(item_indices)) > 1
        else -1
        for branch in list_branches(full_linkage, range(40))
    ]
    assert find_recovered_branches(full_linkage, subset_linkage, item_indices).tolist() == expected


@pytest.mark.parametrize(
    ("method", "distance"),
    [*((name, "euclidean") for name in ("average", "ward", "single")), ("average", "correlation")],
)
@pytest.mark.parametrize("features", [None, 9])
def test_baselines_match_scipy(groups, method, distance, features):
    frame, _ = groups()
    result = graphkin.cluster(
        frame, k=3, method=method, distance=distance, features=features, runs=0
    )
    expected = hierarchy.linkage(
        frame[frame.var().nlargest(features or 40).index], method, distance
    )
    np.testing.assert_allclose(hierarchy.cophenet(result.linkage), hierarchy.cophenet(expected))


def compute_reference_semigraster(points, labels, settings):
    """Algorithm 1 with loops and matrix powers."""
    item_count, loops = len(points), settings.get("self_loops", False)
    distances = pdist(points)
    delta = settings.get("bandwidth", 1) * distances.mean()
    weights = squareform(np.exp(-(distances**2) / delta**2)) + loops * np.eye(item_count)

    def apply_constraints(matrix, must_link_weight):
        for a in labels:
            for b in labels.keys() - {a}:
                matrix[a, b] = must_link_weight * (labels[a] == labels[b])

    apply_constraints(weights, settings.get("must_weight", 1))
    for _ in range(settings.get("passes", 1)):
        step = weights / weights.sum(axis=1)[:, None]
        lengths = range(1, settings.get("walk_length", 3) + 1)
        visits = sum(np.linalg.matrix_power(step, length) for length in lengths)
        weights = np.array([[1 - cosine(a, b) for a in visits] for b in visits])
        np.fill_diagonal(weights, loops)
        if settings.get("reapply", True):
            apply_constraints(weights, 1)
    return weights


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"walk_length": 1, "bandwidth": 0.5},
        {"passes": 2, "self_loops": True},
        {"must_weight": 50, "reapply": False},
    ],
)
def test_semigraster_matches_removing_edges_one_by_one(settings):
    points = np.random.default_rng(1).standard_normal((16, 2))
    labels = {0: "a", 3: "a", 5: "b", 11: "b", 12: "c"}
    weights = compute_reference_semigraster(points, labels, settings)
    result = graphkin.cluster(points, k=2, labels=labels, method="semigraster", runs=0, **settings)
    graph = result.graph
    assert len(graph) == 120
    np.testing.assert_allclose(graph.similarity, weights[graph.a, graph.b], atol=1e-12)
    compared = set()
    for weakest in np.unique(weights.round(13))[:-1]:
        k, components = connected_components(weights.round(13) > weakest)
        assert rand_score(components, cut_linkage(result.linkage, k)) == 1
        compared.add(k)
    assert len(compared) > 10
