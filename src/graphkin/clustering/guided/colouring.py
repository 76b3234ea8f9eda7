"""Assigning must-link groups to clusters without violating a cannot-link: graph colouring.

`cost` is groups × clusters, and `conflicts` is `Constraints.cannot_link_pairs`.
"""

import heapq

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, linear_sum_assignment, milp
from scipy.sparse.csgraph import connected_components

from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.jit import kernel
from graphkin.data.constraints import Constraints
from graphkin.errors import GraphkinError, format_option

SWEEPS_PER_GROUP = 100  # of one local search
UPHILL_PROBABILITIES = (0.05, 0.15, 0.3) * 2  # of accepting one more conflict; one per local search
TIMEOUT_SECONDS = 60  # of the exact search; colouring is NP-hard


def find_colouring(cost: Floats, conflicts: Ints) -> Ints | None:
    """A low-cost feasible cluster for each row of `cost`; None if infeasible.

    >>> find_colouring(np.array([[0.0, 5], [1, 0], [0, 1]]), np.array([[0, 2], [1, 2]])).tolist()
    [0, 0, 1]
    """
    colouring = _try_colouring(cost, conflicts)
    if colouring.min(initial=0) >= 0:
        return colouring
    # Greedy failure does not prove infeasibility: search locally, then solve the rest exactly.
    graph, k = build_conflict_graph(conflicts, len(cost)), cost.shape[1]
    if len(_find_greedy_clique(graph)) > k:
        return None
    initial, rng = np.where(colouring < 0, cost.argmin(axis=1), colouring), np.random.default_rng(0)
    for uphill_probability in UPHILL_PROBABILITIES:
        colouring = initial.copy()
        if _search_locally(colouring, k, graph.indptr, graph.indices, uphill_probability, rng):
            return colouring
    component = connected_components(graph, directed=False)[1]
    violated = conflicts[colouring[conflicts[:, 0]] == colouring[conflicts[:, 1]]]
    for conflicted in np.unique(component[violated[:, 0]]):
        members = np.flatnonzero(component == conflicted)
        exact = _solve_exactly(cost[members], graph[members][:, members])
        if exact is None:
            return None
        colouring[members] = exact
    return colouring


def refine_colouring(cost: Floats, conflicts: Ints, current: Ints) -> Ints:
    """A feasible colouring of lower cost if the greedy search finds one, else `current`."""
    colouring = _try_colouring(cost, conflicts)
    if colouring.min() < 0:
        graph = build_conflict_graph(conflicts, len(cost))
        component = connected_components(graph, directed=False)[1]
        colouring = np.where(np.isin(component, component[colouring < 0]), current, colouring)
    rows = np.arange(len(cost))
    return colouring if cost[rows, colouring].sum() < cost[rows, current].sum() else current


def compute_min_cluster_count(constraints: Constraints) -> int:
    """The smallest k that satisfies every cannot-link: the chromatic number."""
    conflicts, group_count = constraints.cannot_link_pairs, constraints.group_count
    k = max(len(_find_greedy_clique(build_conflict_graph(conflicts, group_count))), 1)
    while find_colouring(np.zeros((group_count, k)), conflicts) is None:
        k += 1
    return k


def _try_colouring(cost: Floats, conflicts: Ints) -> Ints:
    """Colour without backtracking; −1 marks a group with no feasible cluster."""
    group_count, k = cost.shape
    cheapest = cost.argmin(axis=1)
    if not (cheapest[conflicts[:, 0]] == cheapest[conflicts[:, 1]]).any():
        return cheapest
    if group_count <= k and len(conflicts) == group_count * (group_count - 1) // 2:  # labels
        return linear_sum_assignment(cost)[1]
    return _assign_greedily(cost, build_conflict_graph(conflicts, group_count))


def build_conflict_graph(conflicts: Ints, group_count: int) -> sparse.csr_array:
    edges = tuple(np.vstack([conflicts, conflicts[:, ::-1]]).T)
    return sparse.csr_array((np.ones(2 * len(conflicts)), edges), shape=(group_count, group_count))


def _assign_greedily(cost: Floats, graph: sparse.csr_array) -> Ints:
    """Colour the group with the largest regret first; −1 marks one with no feasible cluster."""
    costs = cost.tolist()
    indptr, neighbours = graph.indptr.tolist(), graph.indices.tolist()
    choices = np.argsort(cost, axis=1, kind="stable").tolist()

    def get_priority(group: int) -> tuple[float, int, int]:
        remaining, row = choices[group], costs[group]
        regret = row[remaining[1]] - row[remaining[0]] if len(remaining) > 1 else np.inf
        return -regret, len(remaining), group

    colouring: dict[int, int] = {}
    queue = sorted(map(get_priority, range(len(cost))))
    while queue:
        _, choice_count, group = heapq.heappop(queue)
        if group in colouring or choice_count != len(choices[group]):
            continue
        colouring[group] = cluster = choices[group][0] if choice_count else -1
        for neighbour in neighbours[indptr[group] : indptr[group + 1]]:
            if neighbour not in colouring and cluster in choices[neighbour]:
                choices[neighbour].remove(cluster)
                heapq.heappush(queue, get_priority(neighbour))
    return np.array([colouring[group] for group in range(len(cost))])


@kernel
def _search_locally(
    colouring: Ints,
    k: int,
    indptr: Ints,
    neighbours: Ints,
    uphill_probability: float,
    rng: np.random.Generator,
) -> bool:
    """Focused Metropolis search on `colouring`, in place. Returns whether it became feasible."""
    conflict_counts = np.zeros((len(colouring), k), dtype=np.intp)
    for group in range(len(colouring)):
        for neighbour in neighbours[indptr[group] : indptr[group + 1]]:
            conflict_counts[group, colouring[neighbour]] += 1
    for _ in range(SWEEPS_PER_GROUP * min(len(colouring), 500)):
        valid = True
        for group in range(len(colouring)):
            old_cluster = colouring[group]
            if conflict_counts[group, old_cluster]:
                valid = False
                new_cluster = int(rng.random() * k)
                increase = conflict_counts[group, new_cluster] - conflict_counts[group, old_cluster]
                if rng.random() < uphill_probability**increase:
                    colouring[group] = new_cluster
                    for neighbour in neighbours[indptr[group] : indptr[group + 1]]:
                        conflict_counts[neighbour, old_cluster] -= 1
                        conflict_counts[neighbour, new_cluster] += 1
        if valid:
            return True
    return False


def _solve_exactly(cost: Floats, graph: sparse.csr_array) -> Ints | None:
    """An integer programme: one cluster for each group, at most one end of an edge in each."""
    group_count, k = cost.shape
    # Fixing a clique's colours breaks the symmetry between clusters.
    clique = _find_greedy_clique(graph)
    if len(clique) > k:
        return None
    edges = np.column_stack(sparse.triu(graph).coords)
    incidence = sparse.csr_array(
        (np.ones(edges.size), edges.ravel(), np.arange(0, edges.size + 1, 2)),
        shape=(len(edges), group_count),
    )
    pinned = np.zeros((group_count, k))
    pinned[clique, linear_sum_assignment(cost[clique])[1]] = 1
    excess_cost = cost - cost.min(axis=1, keepdims=True)
    result = milp(
        excess_cost.ravel() / (excess_cost.max() or 1),
        integrality=np.ones(cost.size),
        bounds=Bounds(pinned.ravel(), 1),
        constraints=[
            LinearConstraint(sparse.kron(sparse.eye_array(group_count), np.ones((1, k))), 1, 1),
            LinearConstraint(sparse.kron(incidence, sparse.eye_array(k)), 0, 1),
        ],
        options={"mip_rel_gap": 1, "time_limit": TIMEOUT_SECONDS},  # any feasible solution suffices
    )
    if result.status == 1:
        raise GraphkinError(
            f"The search for {k} clusters that satisfy all cannot-links timed out after "
            f"{TIMEOUT_SECONDS} s. Raise {format_option('k')}, or give "
            f"{format_option('labels')} instead."
        )
    return result.x.reshape(group_count, k).argmax(axis=1) if result.success else None


def _find_greedy_clique(graph: sparse.csr_array) -> list[int]:
    """Groups that are all cannot-linked, added in order of decreasing degree."""
    clique = []
    candidates = np.argsort(-np.diff(graph.indptr), kind="stable")
    while len(candidates):
        group = int(candidates[0])
        clique.append(group)
        neighbours = graph.indices[graph.indptr[group] : graph.indptr[group + 1]]
        candidates = candidates[np.isin(candidates, neighbours)]
    return clique
