"""Supervised feature selection, for when the unsupervised distance contradicts the constraints.

The most variable genes may follow a batch or an unrelated subtype. The higher their violation rate,
the more weight goes to the genes that separate the constrained groups.
"""

import numpy as np

from graphkin.clustering.guided.features import scale_row_norms
from graphkin.clustering.guided.landmarks import MAX_DENSE_ITEMS
from graphkin.compute.arrays import Floats
from graphkin.data.constraints import Constraints
from graphkin.preprocessing.feature_selection import select_largest
from graphkin.stats.descriptive import compute_group_means, compute_squared_norms

SUPERVISED_GENE_COUNT = 100
VARIANCE_PSEUDOCOUNT = 0.5  # items' worth of variance added to both sums of squares


def compute_violation_rate(points: Floats, constraints: Constraints) -> float:
    """How often a must-linked pair is at a wider angle than a cannot-linked one; 1 is chance.

    A pseudocount of one item shrinks the rate of few pairs towards 0.
    """
    if not len(constraints.cannot_link_pairs):
        return 0
    indices = np.flatnonzero(constraints.group_indices >= 0)
    indices = indices[:: -(-len(indices) // MAX_DENSE_ITEMS)]
    directions = scale_row_norms(points[indices] - points.mean(axis=0), 0)
    cosines, subset = directions @ directions.T, constraints.subset(indices)
    must_cosines = np.sort(cosines[subset.get_must_link_mask()])
    cannot_cosines = cosines[subset.get_cannot_link_mask()]
    inversion_count = np.searchsorted(must_cosines, cannot_cosines - 1e-9).sum()  # ignores ties
    rate = min(1, float(2 * inversion_count / (len(must_cosines) * len(cannot_cosines) or 1)))
    degrees_of_freedom = max(0, len(indices) - len(np.unique(constraints.group_indices[indices])))
    return rate * degrees_of_freedom / (degrees_of_freedom + 1)


def select_supervised_genes(genes: Floats, constraints: Constraints) -> Floats:
    """The genes that vary least within groups, scaled to a mean squared norm of 1.

    A gene's variance becomes its standard deviation times log²(total / within sum of squares).
    """
    genes = genes - genes.mean(axis=0)
    is_constrained = constraints.group_indices >= 0
    groups, values = constraints.group_indices[is_constrained], genes[is_constrained]
    variance = compute_squared_norms(genes.T) / len(genes) + 1e-30
    group_means = compute_group_means(values, groups).astype(values.dtype)
    total = compute_squared_norms((values - values.mean(axis=0)).T)
    within = compute_squared_norms((values - group_means[groups]).T)
    prior = VARIANCE_PSEUDOCOUNT * variance
    weight = np.log((total + prior) / (within + prior)) ** 2 * variance**0.5
    best = select_largest(weight, SUPERVISED_GENE_COUNT)
    fractions = weight[best] / (weight[best].sum() or 1)
    return genes.take(best, axis=1) * np.sqrt(fractions / variance[best])
