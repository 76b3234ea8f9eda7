import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import block_array, csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

import graphkin
from graphkin.api.gene_inputs import read_sets
from graphkin.ranking.combine import combine_networks
from graphkin.ranking.graph import build_query_matrix
from graphkin.ranking.kinship import distant, edge_weights, similarity
from graphkin.ranking.kinship import score as kinship

seeds = st.integers(0, 10_000)


def make_random_weights(seed, gene_count=40, density=0.06):
    """Some genes have no edge, and weights tie."""
    rng = np.random.default_rng(seed)
    shape = gene_count, gene_count
    dense = rng.integers(1, 30, shape) * (rng.random(shape) < density)
    dense[0, 1] = 7
    dense = np.triu(dense, 1).astype(float)
    return csr_array(dense + dense.T)


def build_scorer(weights):
    return kinship.build_kinship_scorer(similarity.compute_similarity(weights))


def score_query(weights, members, query_weights=None):
    query_weights = None if query_weights is None else [np.array(query_weights, float)]
    queries = build_query_matrix([members], weights.shape[0], query_weights)
    return build_scorer(weights).score(queries)[0]


def from_graph(graph):
    return nx.to_scipy_sparse_array(graph, nodelist=sorted(graph), dtype=float)


def compute_documented_scores(weights, members, query_weights):
    """The formulas of docs/kinship.md, with dense matrices. Every gene needs an edge."""
    dense, gene_count = weights.toarray(), weights.shape[0]
    descending = np.sort(dense[np.triu(dense) > 0])[::-1]
    equal = (descending == dense[..., None]).sum(axis=2)
    heavier = (descending > dense[..., None]).sum(axis=2) + equal / 2
    edges = np.minimum(dense / descending[(gene_count - 1) // 2], 1) ** (2 / 3)
    edges /= 1 + heavier / (edge_weights.HALF_WEIGHT_RANK * gene_count)
    edges /= edges.max()
    profiles = edges + np.diag(similarity.SELF_WEIGHT * edges.max(axis=1))
    profiles = profiles * profiles.sum(axis=0) ** -similarity.HUB_DISCOUNT
    profiles /= np.linalg.norm(profiles, axis=1, keepdims=True)
    cosines = profiles @ profiles.T - np.eye(gene_count)
    query_weights = query_weights / query_weights.max()
    ridge_weights = np.linalg.solve(
        cosines[np.ix_(members, members)] + np.diag(1 + 1 / query_weights), np.ones(len(members))
    )
    ridge_weights = np.maximum(ridge_weights, kinship.MIN_RIDGE_WEIGHT * query_weights)
    resemblance = ridge_weights @ cosines[members]
    null_cosines = np.outer(cosines.sum(axis=1), cosines.sum(axis=0)) / cosines.sum()
    null_fraction = np.minimum(ridge_weights @ null_cosines[members] / resemblance, 1)
    closeness, total = query_weights @ cosines[members] ** 8, (cosines**8).sum(axis=0)
    query_edges = query_weights[:, None] * edges[members]
    offset, exponents = kinship.MISSING_EDGE_WEIGHT, (query_weights / query_weights.sum())[:, None]
    coverage = np.prod((edges[members] ** 2 + offset) ** exponents, axis=0) - offset
    external = (1 - null_fraction) * np.log(1 + edges.sum(axis=0) - query_edges.sum(axis=0))
    terms = [
        (1 - null_fraction) * resemblance,
        query_edges.max(axis=0) ** 0.5,
        coverage,
        (closeness / total + coverage) * external,
        (total - closeness + 1e-5) ** 0.25,
        null_fraction,
    ]
    return resemblance * np.exp(np.dot(kinship.COEFFICIENTS, terms))


@pytest.mark.parametrize("seed", range(5))
def test_scores_follow_the_documented_formulas(seed):
    weights = make_random_weights(seed, density=0.5)
    members, query_weights = [2, 5, 11, 30], np.array([3, 1, 2, 0.5])
    scores = np.delete(score_query(weights, members, query_weights), members)
    expected = np.delete(compute_documented_scores(weights, members, query_weights), members)
    np.testing.assert_allclose(scores, expected, rtol=1e-6)


@given(seeds)
def test_exactly_the_components_of_the_query_score(seed):
    weights = make_random_weights(seed, density=0.04)
    component = connected_components(weights)[1]
    scores = score_query(weights, [0, 9])
    expected = np.isin(component, component[[0, 9]])
    assert np.isfinite(scores).all()
    assert np.array_equal(np.delete(scores > 0, [0, 9]), np.delete(expected, [0, 9]))


@given(seeds, st.sampled_from([1e-200, 1e-3, 0.7, 1e150]))
def test_scales_and_gene_order_have_no_effect(seed, factor):
    weights = make_random_weights(seed)
    order = np.random.default_rng(seed).permutation(40)
    permuted = (weights[order][:, order] * factor).sorted_indices()
    scores = score_query(permuted, np.argsort(order)[[0, 3]], [factor, 2 * factor])
    np.testing.assert_allclose(scores, score_query(weights, [0, 3], [1, 2])[order], rtol=1e-10)


@given(seeds)
def test_a_query_has_the_same_bits_in_any_batch(seed):
    scorer = build_scorer(make_random_weights(seed))
    queries = build_query_matrix([[0], [1, 2, 3], [5, 39], list(range(20))], 40)
    separate = [scorer.score(queries[[row]])[0] for row in range(4)]
    assert np.array_equal(scorer.score(queries), separate)


def test_a_long_path_is_ranked_by_distance_without_underflow():
    scores = score_query(from_graph(nx.path_graph(1500)), [0])[1:]
    assert scores[-1] > 0
    assert (scores[1:] < scores[:-1] * (1 - 1e-6)).all()


@given(seeds)
def test_distant_genes_rank_by_distance_then_strength_in_a_wide_batch(seed):
    graph = nx.random_labeled_tree(70, seed=seed)
    graph.add_edges_from([(70, 71), (71, 72)])
    weights = from_graph(graph)
    scores = build_scorer(weights).score(csr_array(np.eye(73)))
    distances = dijkstra(csr_array(weights.toarray()))
    assert not scores[np.isinf(distances)].any()
    for row, distance in zip(scores, distances, strict=True):
        distant_genes = np.flatnonzero(np.isfinite(distance) & (distance > 3))
        expected = 100 * distance[distant_genes] - weights.sum(axis=1)[distant_genes]
        assert np.array_equal(
            row[distant_genes, None] > row[distant_genes], expected[:, None] < expected
        )
        assert (row[distant_genes] < row[(distance > 0) & (distance <= 3)].min()).all()


def test_weights_across_the_whole_range_of_floats_still_reach():
    weights = csr_array(np.diag([1e300, 1e-300, 1, 1e-300, 1e-300], 1))
    assert (score_query(weights + weights.T, [0])[1:] > 0).all()


def test_heavier_edges_and_heavier_query_genes_count_for_more(tiny):
    star = score_query(tiny("AB:0.9 AC:0.5 AD:0.1").weights, [0])
    assert star[1] > star[2] > star[3]
    a, b, c, d = range(4)
    path = tiny("AB BC CD").weights
    assert score_query(path, [a, d], [2, 1])[b] > score_query(path, [a, d], [2, 1])[c]
    assert score_query(path, [a, d], [1, 2])[b] < score_query(path, [a, d], [1, 2])[c]


def test_a_query_gene_of_negligible_weight_has_no_effect():
    weights = make_random_weights(1, density=0.5)
    scores = score_query(weights, [0, 1, 2], [1, 1, 1e-15])
    np.testing.assert_allclose(scores[3:], score_query(weights, [0, 1])[3:], rtol=1e-5)


def test_a_member_of_the_complex_beats_a_hub_that_touches_everything():
    graph = nx.complete_graph(5)
    graph.remove_edge(0, 4)
    graph.add_edges_from((5, gene) for gene in range(60) if gene != 5)
    assert score_query(from_graph(graph), [0, 1, 2, 3])[4:].argmax() == 0


def test_pruning_bounds_the_work_and_keeps_the_complexes(planted, monkeypatch):
    network, sets = planted
    unpruned_count = similarity.compute_similarity(network.weights).cosines.nnz
    monkeypatch.setattr(similarity, "MAX_PATHS", 1)
    assert similarity.compute_similarity(network.weights).cosines.nnz < 0.6 * unpruned_count
    for genes in sets.values():
        held_out, *members = network.genes.get_indexer(genes)
        scores = score_query(network.weights, members)
        scores[members] = 0
        assert (scores > scores[held_out]).sum() < 10


def test_a_clique_that_pruning_empties_is_still_found(monkeypatch):
    monkeypatch.setattr(similarity, "MAX_PATHS", 1)
    scores = score_query(from_graph(nx.ring_of_cliques(3, 30)), [3, 4, 5])
    assert scores[6:30].min() > scores[30:].max()


@given(seeds, st.sampled_from([1e-3, 0.7, 1000]))
def test_combining_ignores_the_scale_and_order_of_networks(seed, factor):
    first, second = make_random_weights(seed), make_random_weights(seed + 1)
    combined = combine_networks([first, second]).toarray()
    np.testing.assert_allclose(combine_networks([second * factor, first]).toarray(), combined)
    assert np.array_equal(combined > 0, (first + second).toarray() > 0)


def test_one_outlier_does_not_rescale_a_network():
    first, second = (from_graph(nx.circulant_graph(300, [step])) for step in (1, 2))
    first[0, 1] = first[1, 0] = 1e9
    combined = combine_networks([first, second])
    assert combined[10, 11] == combined[10, 12]


def measure_recovery(network, sets, **settings):
    """Top 1 and top 10 in %, the best over the settings, and the number of queries."""
    summary = graphkin.evaluate(network, sets, **settings).summary
    return summary[["top1", "top10", "queries"]].max().to_numpy()


@pytest.mark.parametrize(
    ("file", "reader_options", "top1"),
    [
        ("krogan2006_extended.txt", {}, 63),
        ("conf_krogan.txt.gz", {}, 68),
        ("Gavin2002BPGraph.rda", {}, 60),
        ("pe_combined.txt.gz", {"threshold": 3.19}, 77),
    ],
)
def test_real_complexes_are_found_more_often_than_by_the_best_walk(
    shared, file, reader_options, top1
):
    network = graphkin.read_network(shared / "data" / file, **reader_options)
    sets = shared / "data" / "CYC2008_complex.tab.txt"
    recovery = measure_recovery(network, sets)
    walk = measure_recovery(network, sets, method="random-walk", restart=[0.15, 0.5, 0.7])
    assert recovery[0] > max(top1, walk[0] + 3)
    assert recovery[1] > walk[1]


def test_sticky_hubs_added_to_a_real_network_seldom_rank_high(shared):
    file = shared / "data" / "4932.protein.physical.links.detailed.v12.0.txt.gz"
    network = graphkin.read_network(file, channel="experimental", threshold=0.7)
    gene_count, rng = len(network.genes), np.random.default_rng(0)
    propensity = np.sqrt(np.diff(network.weights.indptr))
    edge_probability = 0.5 / np.sqrt(np.arange(1, 31))
    sticky = rng.random((30, gene_count)) < np.outer(
        edge_probability, propensity / propensity.mean()
    )
    linked = block_array([[network.weights > 0, csr_array(sticky.T)], [csr_array(sticky), None]])
    sets = read_sets(shared / "data" / "CYC2008_complex.tab.txt").values()
    complexes = [np.flatnonzero(network.genes.isin(genes)) for genes in sets]
    lists = [rng.choice(gene_count, length, replace=False) for length in [1, 20, 200] * 20]
    scorer = build_scorer(csr_array(linked, dtype=float))
    for members in ([genes for genes in complexes if len(genes) >= 3], lists):
        queries = build_query_matrix(members, gene_count + 30)
        best = np.argsort(-scorer.score(queries) * (queries.toarray() == 0))[:, :10]
        assert (best[:, 0] >= gene_count).mean() < 0.02
        assert (best >= gene_count).mean() < 0.05


def test_real_networks_find_more_together_than_alone(shared):
    files = ["krogan2006_extended.txt", "Gavin2002BPGraph.rda", "Ho2002BPGraph.rda"]
    networks = [graphkin.read_network(shared / "data" / file) for file in files]
    sets = shared / "data" / "CYC2008_complex.tab.txt"
    *separate, together = (
        measure_recovery(source, sets)[1:].prod() / 100 for source in [*networks, networks]
    )
    assert together > max(separate) + 50


def test_a_long_query_gets_the_same_scores_by_conjugate_gradients(planted, monkeypatch):
    weights, members = planted[0].weights, np.arange(0, 800, 2)
    query_weights = np.random.default_rng(0).uniform(0.01, 1, 400)
    sparse = score_query(weights, members, query_weights)
    monkeypatch.setattr(kinship, "MAX_DENSE_QUERY_SIZE", 400)
    np.testing.assert_allclose(sparse, score_query(weights, members, query_weights), 1e-9)


def test_a_gene_three_edges_away_gets_a_fraction_of_its_neighbours_mean():
    scores = score_query(from_graph(nx.cycle_graph(6)), [0])
    assert scores[3] == pytest.approx(scores[[2, 4]].mean() * distant.DECAY)


def test_a_redundant_query_gene_keeps_the_minimum_ridge_weight():
    cosines = np.zeros((6, 6))
    cosines[0, 1:] = cosines[1:, 0] = 0.7
    unclipped = np.linalg.solve(cosines + 2 * np.eye(6), np.ones(6))
    ridge_weights = kinship._compute_ridge_weights(
        csr_array(cosines).tocoo(), np.ones(6), np.full(6, 6)
    )
    assert unclipped[0] < 0 and ridge_weights == pytest.approx(
        [kinship.MIN_RIDGE_WEIGHT, *unclipped[1:]]
    )
