"""Markers: the features that distinguish each cluster from all other items."""

from typing import NamedTuple

import numpy as np

from graphkin.compute.arrays import Floats, Ints
from graphkin.stats.descriptive import compute_group_means

MIN_ABSOLUTE_T = 3
TOP_MARKER_COUNT = 50  # a cluster's most up-regulated features are listed whatever their t


class ClusterMarkers(NamedTuple):
    """One cluster's up-regulated features, then its down-regulated, each by decreasing |t|."""

    columns: Ints
    difference: Floats
    t: Floats


def find_markers(values: Floats, clusters: Ints) -> list[ClusterMarkers]:
    markers = []
    for difference, t in zip(*compute_contrasts(values, clusters), strict=True):
        order = np.lexsort((-np.abs(t), t < 0))
        is_top = (t[order] > 0) & (np.arange(len(order)) < TOP_MARKER_COUNT)
        columns = order[is_top | (np.abs(t[order]) >= MIN_ABSOLUTE_T)]
        markers.append(ClusterMarkers(columns, difference[columns], t[columns]))
    return markers


def compute_contrasts(values: Floats, clusters: Ints) -> tuple[Floats, Floats]:
    """Clusters × features: the mean difference from all other items, and its moderated t.

    Each standard deviation is averaged with the median one, so that a tiny difference of tiny
    variance does not rank first. The clusters came from these values, so t gives no p-value.
    """
    n, n_inside = len(values), np.bincount(clusters)[:, None]
    n_outside = n - n_inside
    difference = (compute_group_means(values, clusters) - values.mean(axis=0)) * n / n_outside
    within = n * values.var(axis=0) - difference**2 * n_inside * n_outside / n
    deviation = np.sqrt(np.maximum(within, 0) / max(n - 2, 1))
    moderated = (deviation + np.median(deviation, axis=1, keepdims=True)) / 2
    error = np.maximum(moderated, 1e-12) * np.sqrt(1 / n_inside + 1 / n_outside)
    return difference, difference / error
