"""Network reliability (Asthana et al. 2004): the probability of a path to the query.

Each edge exists with its weight as probability. The sampled networks are shared by all queries.
"""

import numpy as np
from scipy.sparse import csr_array, hstack, triu
from scipy.sparse.csgraph import connected_components

from graphkin.compute.arrays import Floats
from graphkin.diagnostics import emit
from graphkin.ranking.scorer import Scorer


def _sample_components(
    weights: csr_array, sample_count: int, seed: int
) -> tuple[Floats, csr_array]:
    """Membership of each sample's largest component (dense), and of all its others (sparse)."""
    gene_count = weights.shape[0]
    edges = triu(weights, format="csr")
    rng = np.random.default_rng(seed)
    largest = np.empty((gene_count, sample_count), np.float32)
    minor_components = []
    for sample in range(sample_count):
        sampled = edges.copy()
        sampled.data = (rng.random(edges.nnz) < edges.data).astype(float)
        sampled.eliminate_zeros()
        component_count, component = connected_components(sampled, directed=False)
        sizes = np.bincount(component)
        largest[:, sample] = in_largest = component == sizes.argmax()
        genes = np.flatnonzero(~in_largest & (sizes[component] > 1))
        ones = np.ones(len(genes), np.float32)
        membership = csr_array((ones, (genes, component[genes])), (gene_count, component_count))
        minor_components.append(membership.tocsc())
    return largest, csr_array(hstack(minor_components))


def build_reliability_scorer(weights: csr_array, sample_count: int, seed: int) -> Scorer:
    """With weighted query genes, the score is the expected largest reachable weight."""
    if weights.max() > 1:
        emit("reliability_weights_rescaled", max_weight=weights.max())
        weights = weights / weights.max()
    if (weights.data == 1).all():
        emit("reliability_edges_certain")
    largest, minor_components = _sample_components(weights, sample_count, seed)
    minor_members = csr_array(minor_components.T)

    def score(queries: csr_array) -> Floats:
        total = np.zeros(queries.shape)
        levels = np.unique(queries.data)
        for level, increment in zip(levels, np.diff(levels, prepend=0), strict=True):
            seeds = (queries >= level).astype(np.float32)
            connected = np.sign(seeds @ largest) @ largest.T
            connected += ((seeds @ minor_components).sign() @ minor_members).toarray()
            total += increment * connected.astype(float)
        return total / sample_count

    return Scorer(score, largest.size / 10, local=True)
