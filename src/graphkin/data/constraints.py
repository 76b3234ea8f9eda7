"""Prior knowledge about items (samples or genes): labels, must-links and cannot-links.

`Constraints` stores groups and never lists pairs of items, so its size is linear in the labels.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components

from graphkin.compute.arrays import Bools, Ints
from graphkin.errors import GraphkinError


@dataclass(frozen=True, eq=False)
class Constraints:
    """The transitive closure of labels, must-links and cannot-links.

    Attributes
    ----------
    group_indices : (items,) int
        Each item's must-link group, or −1 if it is unconstrained. Groups are numbered by their
        first item, so nothing depends on how the labels were coded.
    cannot_link_pairs : (pairs, 2) int
        Distinct pairs of groups that must be in different clusters, the smaller index first.

    Examples
    --------
    >>> constraints = Constraints.build(5, [7, -1, 3, -1, -1], must=[(0, 1)], cannot=[(2, 4)])
    >>> constraints.group_indices.tolist(), constraints.cannot_link_pairs.tolist()
    ([0, 0, 1, -1, 2], [[0, 1], [1, 2]])
    """

    group_indices: Ints
    cannot_link_pairs: Ints

    @classmethod
    def build(
        cls,
        item_count: int,
        labels: ArrayLike | None = None,
        must: ArrayLike = (),
        cannot: ArrayLike = (),
        names: Sequence[object] | None = None,
    ) -> Constraints:
        """Compute the closure. Equal labels are must-links, and different labels cannot-links.

        Parameters
        ----------
        item_count : int
        labels : (items,) int, optional
            −1 for unknown.
        must, cannot : (pairs, 2) int
            Pairs of item indices.
        names : sequence, optional
            The items' names, for the error message.

        Raises
        ------
        GraphkinError
            If the constraints contradict each other. The message lists the chain of links.
        """
        codes = np.full(item_count, -1) if labels is None else np.asarray(labels, dtype=np.intp)
        must_links = np.asarray(must, dtype=np.intp).reshape(-1, 2)
        cannot_links = np.asarray(cannot, dtype=np.intp).reshape(-1, 2)
        labelled = np.flatnonzero(codes >= 0)
        if not (len(labelled) or len(must_links) or len(cannot_links)):
            return cls(np.full(item_count, -1), cannot_links)
        _, first, class_indices = np.unique(codes[labelled], return_index=True, return_inverse=True)
        # Each class is an extra node, so that a path crosses it in one step.
        links = np.vstack([must_links, np.column_stack([labelled, item_count + class_indices])])
        shape = (item_count + len(first),) * 2
        graph = sparse.csr_array((np.ones(len(links)), tuple(links.T)), shape=shape)
        component = connected_components(graph, directed=False)[1][:item_count]
        class_pairs = labelled[first][np.column_stack(np.triu_indices(len(first), 1))]
        pairs = np.vstack([cannot_links, class_pairs])
        violated = np.flatnonzero(component[pairs[:, 0]] == component[pairs[:, 1]])
        if len(violated):
            reason = "cannot link" if violated[0] < len(cannot_links) else "have different labels"
            names = range(item_count) if names is None else list(names)
            raise GraphkinError(_format_contradiction(graph, pairs[violated[0]], reason, names))
        return _renumber_groups(component, component[pairs])

    def __len__(self) -> int:
        return len(self.group_indices)

    @cached_property
    def group_count(self) -> int:
        return int(self.group_indices.max(initial=-1)) + 1

    @cached_property
    def unit_indices(self) -> Ints:
        """By item, its group, or a further index if it is unconstrained. Units stay together."""
        is_free = self.group_indices < 0
        return np.where(is_free, self.group_count + np.cumsum(is_free) - 1, self.group_indices)

    @property
    def classes(self) -> Ints | None:
        """`group_indices` if every two groups have a cannot-link, as with labels; else None."""
        pair_count = self.group_count * (self.group_count - 1) // 2
        return self.group_indices if len(self.cannot_link_pairs) == pair_count else None

    @property
    def max_cluster_count(self) -> int:
        """The largest k that the must-links allow."""
        return self.group_count + int((self.group_indices < 0).sum())

    def subset(self, indices: Ints) -> Constraints:
        """The constraints among the items at `indices`, including those implied via other items."""
        return self._replace_groups(self.group_indices[indices])

    def drop_items(self, drop_mask: Bools) -> Constraints:
        """The same items, with those in `drop_mask` unconstrained."""
        return self._replace_groups(np.where(drop_mask, -1, self.group_indices))

    def _replace_groups(self, group_indices: Ints) -> Constraints:
        if not self.group_count:
            return Constraints(group_indices, self.cannot_link_pairs)
        singletons = self.group_count + np.arange(len(group_indices))
        component = np.where(group_indices < 0, singletons, group_indices)
        return _renumber_groups(component, self.cannot_link_pairs)

    def get_must_link_mask(self) -> Bools:
        """Items × items: the must-linked pairs. The diagonal is false."""
        linked = (self.group_indices[:, None] == self.group_indices) & (self.group_indices >= 0)
        np.fill_diagonal(linked, False)
        return linked

    def get_cannot_link_mask(self) -> Bools:
        """Items × items: the cannot-linked pairs."""
        table = np.zeros((self.group_count + 1,) * 2, dtype=bool)  # −1 indexes the empty last row
        table[tuple(self.cannot_link_pairs.T)] = True
        return (table | table.T)[self.group_indices][:, self.group_indices]

    def get_constrained_mask(self) -> Bools:
        """Items × items: the pairs that have either kind of link."""
        return self.get_must_link_mask() | self.get_cannot_link_mask()

    def is_satisfied_by(self, clusters: Ints) -> bool:
        """Whether the partition `clusters` satisfies every constraint."""
        is_constrained = self.group_indices >= 0
        groups, clusters = self.group_indices[is_constrained], clusters[is_constrained]
        group_clusters = np.empty(self.group_count, dtype=clusters.dtype)
        group_clusters[groups] = clusters
        first, second = group_clusters[self.cannot_link_pairs.T]
        return np.array_equal(group_clusters[groups], clusters) and not (first == second).any()


@dataclass(frozen=True)
class PriorKnowledge:
    """Labels and pairs before closure. Its entries are the labels, in item order, then the pairs.

    Attributes
    ----------
    labels : (items,) int
        −1 for unknown.
    pairs : (pairs, 2) int
        Item indices.
    is_must_link : (pairs,) bool
        False for a cannot-link.
    """

    labels: Ints
    pairs: Ints
    is_must_link: Bools

    @cached_property
    def labelled_indices(self) -> Ints:
        return np.flatnonzero(self.labels >= 0)

    def __len__(self) -> int:
        return len(self.labelled_indices) + len(self.pairs)

    def drop_entries(self, entry_indices: Ints) -> PriorKnowledge:
        keep_mask = ~np.isin(np.arange(len(self)), entry_indices)
        label_mask, pair_mask = np.split(keep_mask, [len(self.labelled_indices)])
        labels = self.labels.copy()
        labels[self.labelled_indices[~label_mask]] = -1
        return PriorKnowledge(labels, self.pairs[pair_mask], self.is_must_link[pair_mask])

    def to_constraints(self, names: Sequence[object] | None = None) -> Constraints:
        must, cannot = self.pairs[self.is_must_link], self.pairs[~self.is_must_link]
        return Constraints.build(len(self.labels), self.labels, must, cannot, names)

    def get_majority_labels(self, clusters: Ints) -> Ints:
        """By cluster, its most frequent label, or −1 if it has no labelled item."""
        counts = np.zeros((clusters.max() + 1, self.labels.max() + 2))
        indices = self.labelled_indices
        np.add.at(counts, (clusters[indices], self.labels[indices] + 1), 1)
        return counts.argmax(axis=1) - 1


def _renumber_groups(component: Ints, cannot_link_pairs: Ints) -> Constraints:
    """Number the constrained components: those with at least two items or a cannot-link."""
    sizes = np.bincount(component, minlength=cannot_link_pairs.max(initial=-1) + 1)
    cannot_link_pairs = cannot_link_pairs[(sizes[cannot_link_pairs] > 0).all(axis=1)]
    is_constrained = sizes > 1
    is_constrained[cannot_link_pairs] = True
    present, first = np.unique(component[is_constrained[component]], return_index=True)
    new_indices = np.full(len(sizes), -1)
    new_indices[present[np.argsort(first)]] = np.arange(len(present))
    low, high = np.sort(new_indices[cannot_link_pairs], axis=1).T
    pairs = np.divmod(np.unique(low * len(sizes) + high), max(len(sizes), 1))
    return Constraints(new_indices[component], np.column_stack(pairs))


def _format_contradiction(
    graph: sparse.csr_array, pair: Ints, reason: str, names: Sequence[object]
) -> str:
    start, end = pair
    if start == end:
        return f"{names[start]} cannot link with itself. Remove that constraint."
    predecessors = breadth_first_order(graph, end, directed=False)[1]
    steps = []
    node = start
    while node != end:
        next_node, link = predecessors[node], "must link with"
        if next_node >= len(names):
            next_node, link = predecessors[next_node], "has the same label as"
        steps.append(f"{names[node]} {link} {names[next_node]}")
        node = next_node
    return (
        f"The constraints contradict each other: {', '.join(steps)}, but {names[start]} and "
        f"{names[end]} {reason}. Remove or correct one of these."
    )
