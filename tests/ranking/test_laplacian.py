import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, minimize
from scipy.sparse import block_diag, csr_array

import graphkin
from graphkin import GraphkinError
from graphkin.ranking.laplacian import operators, solve
from graphkin.ranking.laplacian.solve import PLaplacianSolver

seeds = st.integers(0, 10_000)


def build_adjacency(a, b, weight):
    node_count = max(np.max(a), np.max(b)) + 1
    upper = csr_array(
        (np.broadcast_to(weight, len(a)).astype(float), (a, b)), shape=(node_count, node_count)
    )
    return (upper + upper.T).tocsr()


def make_random_graph(rng, node_count=12, degree=4, decades=0):
    a, b = np.nonzero(np.triu(rng.random((node_count, node_count)) < degree / node_count, 2))
    a, b = np.append(a, node_count - 2), np.append(b, node_count - 1)
    spread = 10 ** rng.uniform(-decades / 2, decades / 2, len(a))
    return build_adjacency(a, b, rng.uniform(0.2, 1, len(a)) * spread)


def make_random_queries(rng, query_count, node_count):
    y = np.zeros((query_count, node_count))
    for row in y:
        row[rng.choice(node_count, 3, replace=False)] = 1
    return y


def solve_queries(weights, y, p, **settings):
    return PLaplacianSolver(weights, **settings).solve(y, p)


def compute_equation_17(weights, f, p):
    w = weights.toarray()
    difference = f[:, None] - f
    power = np.sqrt((w * difference**2).sum(axis=1) + operators.EPSILON) ** (p - 2)
    return (w * (power[:, None] + power) * difference).sum(axis=1) / 2


@given(seeds)
def test_divergence_is_minus_the_adjoint_of_the_gradient(seed):
    rng = np.random.default_rng(seed)
    weights, f = make_random_graph(rng), rng.normal(size=12)
    flow = weights.copy()
    flow.data = rng.normal(size=flow.nnz)
    on_edges = (operators.gradient(weights, f) * flow).sum()
    assert on_edges == pytest.approx(-f @ operators.divergence(weights, flow))


@given(seeds, st.floats(1, 4))
def test_operators_match_their_closed_forms(seed, p):
    rng = np.random.default_rng(seed)
    weights, f = make_random_graph(rng), rng.normal(size=12)
    assert operators.laplace(weights, f) == pytest.approx(weights.sum(axis=1) * f - weights @ f)
    assert operators.curvature(weights, f) == pytest.approx(compute_equation_17(weights, f, 1))
    assert operators.p_laplace(weights, f, p) == pytest.approx(compute_equation_17(weights, f, p))


@pytest.mark.parametrize("p", [1, 1.5, 2, 3])
def test_gradient_of_smoothness_is_twice_the_p_laplacian(p):
    rng = np.random.default_rng(0)
    weights, f = make_random_graph(rng), rng.normal(size=12)
    slope = approx_fprime(f, lambda f: operators.smoothness(weights, f, p))
    assert slope == pytest.approx(2 * operators.p_laplace(weights, f, p), rel=1e-4, abs=1e-5)


@given(seeds, st.sampled_from([0.01, 1, 50]))
def test_p_2_is_equation_22_within_the_reported_error(seed, mu):
    rng = np.random.default_rng(seed)
    weights, y = make_random_graph(rng, 40), make_random_queries(rng, 5, 40)
    laplacian = np.diag(weights.sum(axis=1)) - weights.toarray()
    exact = mu * np.linalg.solve(laplacian + mu * np.eye(40), y.T).T
    solution = solve_queries(weights, y, 2, mu=mu)
    assert (np.linalg.norm(solution.scores - exact, axis=1) <= solution.error + 1e-13).all()
    assert solution.error.max() <= 1e-8


@pytest.mark.parametrize("p", [1, 1.3, 3])
def test_solution_minimises_the_energy(p):
    rng = np.random.default_rng(1)
    weights, y = make_random_graph(rng), make_random_queries(rng, 1, 12)

    def compute_energy(f):
        value = operators.smoothness(weights, f, p) / 2 + np.sum((f - y[0]) ** 2) / 2
        return value, compute_equation_17(weights, f, p) + f - y[0]

    reference = minimize(compute_energy, y[0], jac=True, method="BFGS", options={"gtol": 1e-9})
    assert solve_queries(weights, y, p).scores[0] == pytest.approx(reference.x, abs=1e-5)


def make_ill_conditioned_graphs():
    rng = np.random.default_rng(2)
    line = np.arange(400)
    return {
        "six decades": make_random_graph(rng, 200, decades=6),
        "heavy": make_random_graph(rng, 200) * 1000,
        "dense": make_random_graph(rng, 120, degree=60),
        "star": build_adjacency(line * 0, line + 1, 1),
        "path": build_adjacency(line, line + 1, 1),
        "rough path": build_adjacency(line, line + 1, 10 ** rng.uniform(-3, 3, 400)),
        "components": block_diag([make_random_graph(rng, 5) for _ in range(60)], format="csr"),
    }


@pytest.mark.parametrize("mu", [0.001, 1, 1000])
@pytest.mark.parametrize("name", make_ill_conditioned_graphs())
def test_certificate_holds_on_ill_conditioned_graphs(name, mu):
    weights = csr_array(make_ill_conditioned_graphs()[name])
    y = make_random_queries(np.random.default_rng(3), 3, weights.shape[0])
    for p in 1, 1.05, 1.5, 2, 3, 4:
        solution = solve_queries(weights, y, p, mu=mu)
        for f, query, error in zip(solution.scores, y, solution.error, strict=True):
            residual = compute_equation_17(weights, f, p) + mu * (f - query)
            power = operators.local_variation(weights, f) ** (p - 2)
            diagonal = (weights @ power + power * weights.sum(axis=1)) / 2 + mu
            rounding = 2.3e-16 * np.linalg.norm(diagonal * f) / mu
            assert error <= max(1e-8, rounding)
            assert np.linalg.norm(residual) / mu <= max(error * 1.01 + rounding, 1e-8)
            assert f.sum() == pytest.approx(query.sum(), abs=np.sqrt(len(f)) * error + 1e-12)
            assert f.min() >= 0 and f.max() <= 1


def test_other_components_score_exactly_zero():
    scores = solve_queries(
        build_adjacency([0, 2], [1, 3], 1), np.array([[1.0, 0, 0, 0]]), 1.2
    ).scores[0]
    assert scores[1] > 0
    assert list(scores[2:]) == [0, 0]


@pytest.mark.parametrize("p", [1, 1.5, 2])
def test_symmetric_genes_tie(p):
    base = make_random_graph(np.random.default_rng(4), 60).tocoo()
    keep = base.row < base.col
    twins = build_adjacency(
        [*base.row[keep], 5, 5, 60], [*base.col[keep], 60, 61, 61], [*base.data[keep], 1, 1, 1]
    )
    scores = solve_queries(twins, np.eye(62)[[1, 2, 3]], p).scores
    assert scores[:, 60].max() > 0
    assert scores[:, 60] == pytest.approx(scores[:, 61], rel=1e-10, abs=0)


def test_bits_do_not_depend_on_the_batch():
    rng = np.random.default_rng(5)
    weights, y = make_random_graph(rng, 150), make_random_queries(rng, 21, 150)
    full_batch = solve_queries(weights, y, 1.1)
    for rows in (slice(0, 1), slice(19, 21), slice(7, 20)):
        partial_batch = solve_queries(weights, y[rows], 1.1)
        assert (partial_batch.scores == full_batch.scores[rows]).all()
        assert (partial_batch.error == full_batch.error[rows]).all()


def test_the_papers_iteration_reports_how_far_it_stalled():
    rng = np.random.default_rng(6)
    weights, y = make_random_graph(rng, 60), make_random_queries(rng, 1, 60)
    for p, converges in [(1.8, True), (1, False)]:
        fixed_point = solve_queries(weights, y, p, solver="fixed-point")
        distance = np.linalg.norm(fixed_point.scores - solve_queries(weights, y, p).scores)
        assert distance <= fixed_point.error[0] + 1e-8
        assert (fixed_point.error[0] <= 1e-8) == converges


def test_reaching_the_step_limit_is_an_error(monkeypatch):
    monkeypatch.setattr(solve, "MAX_NEWTON_STEPS", 2)
    with pytest.raises(GraphkinError, match="did not converge"):
        solve_queries(make_random_graph(np.random.default_rng(7)), np.eye(12)[10:], 1)


@pytest.mark.parametrize(("p", "mu"), [(0.9, 1), (np.nan, 1), (1.5, 0), (1.5, np.inf)])
def test_impossible_settings_are_refused(p, mu):
    with pytest.raises(GraphkinError, match=r"(p|mu) must be a number"):
        graphkin.rank(build_adjacency([0], [1], 1), ["0"], method="p-laplacian", p=p, mu=mu)
