"""Detection of clusters that follow technical covariates: depth, missing values or a batch."""

import re

import numpy as np
import pandas as pd

from graphkin.clustering.associations import compute_variance_explained
from graphkin.clustering.guided.kmeans import fit_constrained_k_means
from graphkin.clustering.k_selection import CLEAR_SEPARATION, MAX_TESTED_ITEMS
from graphkin.clustering.pipeline import ClusteringPipeline
from graphkin.clustering.separation import MIN_CLUSTER_SIZE, compute_separation
from graphkin.compute.arrays import Floats, Ints
from graphkin.data.constraints import Constraints
from graphkin.formatting import format_list
from graphkin.preprocessing.data_type import subsample_genes
from graphkin.preprocessing.normalisation import PANEL_GENE_COUNT
from graphkin.preprocessing.pca import compute_pca_scores
from graphkin.stats import ALPHA
from graphkin.stats.descriptive import compute_group_means, compute_r_squared
from graphkin.stats.shuffle import get_fixed_permutation

MIN_VARIANCE_EXPLAINED = 0.6  # of a covariate, by clusters that follow it
MIN_MEDIAN_SHIFT = 1.5  # standard deviations; tumour against normal tissue reaches 1.3
_TECHNICAL_COLUMN = re.compile(
    r"batch|platform|flow_?cell|instrument|sequencer|protocol|library|(prep|capture).?kit|^kit$"
    r"|(?<![a-z])(plate|lane|chip|run|lab|cent(re|er)|date|study|cohort|rin|depth|reads)"
    r"(id|no|number)?(?![a-z])",
    re.I,
)


def find_artefacts(pipeline: ClusteringPipeline, associations: pd.DataFrame) -> list[str]:
    """The technical covariates that the clusters follow, as in `Clustering.artefacts`."""
    data, clusters = pipeline.data, pipeline.clusters
    if pipeline.k == 1 or data.noun != "sample":
        return []
    covariates = {
        "the sequencing depth": np.log(data.depths + 1),
        "missing values": data.observed_fraction,
    }
    artefacts = [
        name for name, covariate in covariates.items() if _is_explained(clusters, covariate)
    ]
    is_strong = compute_variance_explained(associations) >= MIN_VARIANCE_EXPLAINED
    columns = associations.column[is_strong & (associations.p_value <= ALPHA)]
    if technical := list(filter(_TECHNICAL_COLUMN.search, columns)):
        artefacts.append(f"the sample sheet's {format_list(technical)}")
    if _has_global_shift(data.values, clusters):
        artefacts.append("a shift in most genes, as between platforms")
    return artefacts


def find_hidden_batch(pipeline: ClusteringPipeline) -> Ints | None:
    """The sizes of two separated groups of samples that occur in every cluster, if any."""
    item_indices = np.sort(get_fixed_permutation(len(pipeline.clusters))[:MAX_TESTED_ITEMS])
    if pipeline.data.noun != "sample" or pipeline.data.values.shape[1] < 4 * PANEL_GENE_COUNT:
        return None
    clusters = np.unique(pipeline.clusters[item_indices], return_inverse=True)[1]
    genes = pipeline.guided_model.candidates[item_indices]
    residuals = genes - compute_group_means(genes, clusters)[clusters]
    points = compute_pca_scores(residuals.astype(genes.dtype))
    centres = np.array([[-1.0], [1]])
    halves = fit_constrained_k_means(points[:, :1], Constraints.build(len(points)), [centres])
    if halves is None or not compute_separation(points, halves).min() > CLEAR_SEPARATION:
        return None
    contingency = np.bincount(clusters * 2 + halves, minlength=2 * (clusters.max() + 1))
    return np.bincount(halves) if contingency.min() >= MIN_CLUSTER_SIZE else None


def _is_explained(clusters: Ints, covariate: Floats) -> bool:
    """Whether the adjusted R² of the clusters reaches `MIN_VARIANCE_EXPLAINED`."""
    k, item_count = clusters.max() + 1, len(clusters)
    if np.ptp(covariate) < 0.01 or item_count < 2 * k:
        return False
    r_squared = compute_r_squared((covariate - covariate.mean())[:, None], np.eye(k)[clusters])[0]
    return bool(1 - (1 - r_squared) * (item_count - 1) / (item_count - k) >= MIN_VARIANCE_EXPLAINED)


def _has_global_shift(values: Floats, clusters: Ints) -> bool:
    """Whether the median gene differs strongly between the two main groups of clusters."""
    if values.shape[1] < 4 * PANEL_GENE_COUNT:
        return False
    values = subsample_genes(values)
    means = compute_group_means(values, clusters) - values.mean(axis=0)
    direction = means[np.argmax((means**2).sum(axis=1) * np.bincount(clusters))]
    is_first = (means @ direction > 0)[clusters]
    if min(is_first.sum(), (~is_first).sum()) < MIN_CLUSTER_SIZE:
        return False
    first, second = values[is_first], values[~is_first]
    pooled_deviation = np.sqrt((first.var(axis=0, ddof=1) + second.var(axis=0, ddof=1)) / 2) + 1e-12
    shifts = np.abs(first.mean(axis=0) - second.mean(axis=0)) / pooled_deviation
    return bool(np.median(shifts) >= MIN_MEDIAN_SHIFT)
