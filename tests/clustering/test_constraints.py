from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphkin.clustering.guided.colouring import (
    _solve_exactly,
    build_conflict_graph,
    compute_min_cluster_count,
    find_colouring,
)
from graphkin.data.constraints import Constraints
from graphkin.errors import GraphkinError

ITEM_COUNT = 6
PAIRS = st.lists(
    st.tuples(*[st.integers(0, ITEM_COUNT - 1)] * 2).filter(lambda p: p[0] != p[1]), max_size=4
)
LABELS = st.lists(st.sampled_from([-1, -1, -1, 0, 1, 5]), min_size=ITEM_COUNT, max_size=ITEM_COUNT)
PARTITIONS = np.array(list(product(*(range(i + 1) for i in range(ITEM_COUNT)))))


def find_feasible_partitions(labels, must, cannot):
    same = PARTITIONS[:, :, None] == PARTITIONS[:, None, :]
    rules = [(a, b, True) for a, b in must] + [(a, b, False) for a, b in cannot]
    labelled = [item for item in range(ITEM_COUNT) if labels[item] >= 0]
    rules += [(a, b, labels[a] == labels[b]) for a, b in product(labelled, repeat=2)]
    valid = np.ones(len(PARTITIONS), dtype=bool)
    for a, b, together in rules:
        valid &= same[:, a, b] == together
    return valid, same


@given(LABELS, PAIRS, PAIRS)
def test_closure_matches_brute_force(labels, must, cannot):
    valid, same = find_feasible_partitions(labels, must, cannot)
    if not valid.any():
        with pytest.raises(GraphkinError, match="contradict"):
            Constraints.build(ITEM_COUNT, labels, must, cannot)
        return
    constraints = Constraints.build(ITEM_COUNT, labels, must, cannot)
    assert np.array_equal(
        constraints.get_must_link_mask() | np.eye(ITEM_COUNT, dtype=bool), same[valid].all(axis=0)
    )
    assert np.array_equal(constraints.get_cannot_link_mask(), ~same[valid].any(axis=0))
    assert [constraints.is_satisfied_by(partition) for partition in PARTITIONS[::7]] == valid[
        ::7
    ].tolist()
    counts = [len(set(partition)) for partition in PARTITIONS[valid]]
    assert (compute_min_cluster_count(constraints), constraints.max_cluster_count) == (
        min(counts),
        max(counts),
    )
    indices = np.array([0, 2, 3, 5])
    assert np.array_equal(
        constraints.subset(indices).get_constrained_mask(),
        constraints.get_constrained_mask()[np.ix_(indices, indices)],
    )


def test_contradiction_prints_the_chain():
    with pytest.raises(GraphkinError, match="a must link with b, b must link with c, but a and c"):
        Constraints.build(3, must=[(0, 1), (1, 2)], cannot=[(0, 2)], names="abc")
    with pytest.raises(GraphkinError, match=r"a has the same label as b, .* have different labels"):
        Constraints.build(3, labels=[0, 0, 1], must=[(1, 2)], names="abc")


@pytest.mark.parametrize("seed", range(30))
def test_colouring_exists_exactly_when_brute_force_finds_one(seed):
    rng = np.random.default_rng(seed)
    cannot_link_pairs = np.argwhere(np.triu(rng.random((8, 8)) < 0.45, 1))
    colourings = np.array(list(product(range(3), repeat=8)))
    exists = (
        (colourings[:, cannot_link_pairs[:, 0]] != colourings[:, cannot_link_pairs[:, 1]])
        .all(axis=1)
        .any()
    )
    colouring = find_colouring(rng.random((8, 3)), cannot_link_pairs)
    assert (colouring is not None) == exists
    if exists:
        assert (colouring[cannot_link_pairs[:, 0]] != colouring[cannot_link_pairs[:, 1]]).all()


@pytest.mark.parametrize(("ring", "k", "exists"), [(5, 3, False), (6, 3, True), (5, 4, True)])
def test_exact_search_colours_wheels(ring, k, exists):
    cannot_link_pairs = np.array(
        [(i, other) for i in range(ring) for other in ((i + 1) % ring, ring)]
    )
    colouring = _solve_exactly(
        np.zeros((ring + 1, k)), build_conflict_graph(cannot_link_pairs, ring + 1)
    )
    assert (colouring is not None) == exists
    assert (
        not exists
        or (colouring[cannot_link_pairs[:, 0]] != colouring[cannot_link_pairs[:, 1]]).all()
    )


def test_a_thousand_densely_linked_groups_are_coloured():
    rng = np.random.default_rng(0)
    planted_colouring = rng.integers(3, size=1000)
    pairs = np.unique(np.sort(rng.integers(1000, size=(4000, 2))), axis=0)
    cannot_link_pairs = pairs[planted_colouring[pairs[:, 0]] != planted_colouring[pairs[:, 1]]]
    colouring = find_colouring(
        rng.normal(size=(1000, 3)) - np.eye(3)[planted_colouring], cannot_link_pairs
    )
    assert (colouring[cannot_link_pairs[:, 0]] != colouring[cannot_link_pairs[:, 1]]).all()
