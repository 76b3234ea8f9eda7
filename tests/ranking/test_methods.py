from fractions import Fraction
from itertools import product

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, diags_array, random_array, triu
from sklearn.linear_model import LogisticRegression

import graphkin
from graphkin.diagnostics import collect_diagnostics
from graphkin.ranking import linear
from graphkin.ranking.methods import METHODS, label_propagation, random_walk, reliability


@pytest.fixture(params=["elimination", "conjugate gradients"])
def solver(request, monkeypatch):
    if request.param != "elimination":
        monkeypatch.setattr(linear, "MAX_PREFACTORISED_ENTRIES", -1)


@pytest.mark.parametrize("restart", [0.05, 0.5, 0.9])
def test_walk_is_personalised_pagerank(planted, solver, restart):
    weights = planted[0].weights.copy()
    weights.resize((weights.shape[0] + 1,) * 2)  # a gene without edges, in the query
    query = np.zeros(weights.shape[0])
    query[[3, 500, -1]] = 1, 2.5, 1
    edges = triu(weights)
    graph = igraph.Graph(len(query), np.transpose(edges.coords).tolist())
    expected = graph.personalized_pagerank(
        damping=1 - restart, reset=list(query), weights=list(edges.data)
    )
    scores = random_walk.RandomWalk(restart=restart).prepare(weights, 0).score(csr_array([query]))
    np.testing.assert_allclose(scores[0], expected, atol=1e-10)


def test_tiny_scores_at_the_end_of_a_path_keep_their_digits(solver):
    gene_count = 200
    path = csr_array(diags_array([np.ones(gene_count - 1)] * 2, offsets=[1, -1]))
    exact = [Fraction(1), Fraction(3)]
    while len(exact) <= gene_count:
        exact.append(3 * exact[-1] - exact[-2])
    expected = [float(value / exact[-1]) for value in exact[-2::-1]]
    solution = linear.Resolvent(path, np.full(gene_count, 3.0)).solve(
        csr_array(np.eye(1, gene_count))
    )
    assert expected[-1] < 1e-80
    np.testing.assert_allclose(solution[0], expected, rtol=1e-10)


@given(st.integers(2, 400), st.floats(0.5, 8), st.sampled_from([1e-3, 1, 1e3]), st.booleans())
def test_resolvent_agrees_with_a_dense_solve(gene_count, mean_degree, mu, factored):
    density = min(mean_degree / gene_count, 1)
    upper = triu(random_array((gene_count, gene_count), density=density, rng=gene_count), 1)
    upper.data = 10 ** (4 * upper.data - 2)
    weights = csr_array(upper + upper.T)
    diagonal = weights.sum(axis=1) + mu
    resolvent = linear.Resolvent(weights, diagonal)
    if not factored:
        resolvent.direct_solver = None
    sources = np.eye(min(gene_count, 3), gene_count)
    expected = np.linalg.solve(np.diag(diagonal) - weights, sources.T).T
    np.testing.assert_allclose(resolvent.solve(csr_array(sources)), expected, 1e-7, 1e-100)


@pytest.mark.parametrize("query", [{0: 1}, {0: 1, 4: 1}, {0: 0.5, 4: 2}])
def test_reliability_matches_exact_enumeration(tiny, query):
    network = tiny("AB:0.9 AC:0.3 BC:0.5 CD:0.6 BD:0.2 DE:0.7 EF:0.4 GH:0.5")
    edges = triu(network.weights)
    expected = np.zeros(8)
    for present in map(np.array, product([False, True], repeat=edges.nnz)):
        graph = nx.Graph(np.transpose(edges.coords)[present].tolist())
        probability = np.where(present, edges.data, 1 - edges.data).prod()
        for component in nx.connected_components(graph):
            expected[list(component)] += probability * max(query.get(gene, 0) for gene in component)
    row = csr_array([[query.get(gene, 0.0) for gene in range(8)]])
    scores = reliability.Reliability(samples=2000).prepare(network.weights, 0).score(row)[0]
    others = [gene for gene in range(8) if gene not in query]
    # Four standard errors of a proportion from 2,000 samples.
    np.testing.assert_allclose(scores[others], expected[others], atol=0.045 * max(query.values()))


@pytest.mark.parametrize(
    ("edges", "code"),
    [("AB:2 BC:4", "reliability_weights_rescaled"), ("AB BC", "reliability_edges_certain")],
)
def test_reliability_warns_of_weights_that_are_not_probabilities(tiny, edges, code):
    result = graphkin.explain(tiny(edges), ["A"], method="reliability", samples=10)
    assert code in {diagnostic.code for diagnostic in result.diagnostics}


def test_edge_sum_and_degree(tiny):
    network = tiny("AC:0.5 BC:0.25 BD:0.5 DE:2")
    sums = graphkin.rank(network, ["A", "B"], method="edge-sum")
    assert dict(zip(sums.gene, sums.score, strict=True)) == {"C": 0.75, "D": 0.5}
    assert list(graphkin.rank(network, ["A", "B"], method="degree").score) == [2.5, 2, 0.75]


def test_p_2_has_its_closed_form_and_a_true_bound(tiny):
    table = graphkin.rank(tiny("AB:3"), "A", method="p-laplacian", mu=2)
    assert table.score[0] == pytest.approx(3 / 8, abs=1e-14)
    assert table.error[0] < 1e-12


def test_the_papers_iteration_reports_its_stall(planted):
    network, sets = planted
    options = {"method": "p-laplacian", "p": 1, "top": 0, "evidence": False}
    exact = graphkin.rank(network, sets["set00"], **options).set_index("gene")
    with collect_diagnostics() as diagnostics:
        stalled = graphkin.rank(network, sets["set00"], solver="fixed-point", **options)
    distance = np.linalg.norm((stalled.set_index("gene").score - exact.score).dropna())
    assert exact.error.max() <= 1e-8 < distance <= stalled.error[0]
    (warning,) = (item for item in diagnostics if item.code == "tolerance_not_reached")
    assert warning.values["solver"] == "fixed-point"
    assert warning.values["error"] == pytest.approx(stalled.error[0], rel=0.05)


@pytest.mark.parametrize("method", METHODS.list_names())
def test_other_components_are_no_candidates(tiny, method):
    assert list(graphkin.rank(tiny("AB:0.9 XY:0.9"), ["A"], method=method).gene) == ["B"]


def test_the_baselines_follow_their_definitions(planted):
    network, sets = planted
    dense, y = network.weights.toarray(), network.genes.isin(sets["set00"])
    normalised = dense / np.sqrt(np.outer(dense.sum(axis=0), dense.sum(axis=0)))
    rows, retention = dense / dense.max(), label_propagation.LabelPropagation().retention
    expected = {
        "label-propagation": np.linalg.solve(
            np.eye(len(y)) - (1 - retention) * normalised, retention * y
        ),
        "logistic-adjacency": LogisticRegression(tol=1e-10).fit(rows, y).predict_proba(rows)[:, 1],
    }
    for method, scores in expected.items():
        table = graphkin.rank(network, sets["set00"], method=method, evidence=False)
        np.testing.assert_allclose(table.score, scores[network.genes.get_indexer(table.gene)], 1e-3)
