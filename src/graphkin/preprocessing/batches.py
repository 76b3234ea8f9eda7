"""Removing batch effects from logged values, while preserving the differences between classes."""

import numpy as np

from graphkin.compute.arrays import Floats, Ints
from graphkin.preprocessing.feature_selection import select_most_variable
from graphkin.stats.descriptive import compute_group_means, compute_squared_norms

PROVISIONAL_CLASS_GENE_COUNT = 2000
PROVISIONAL_CLASS_ITERATIONS = 3
PRIOR_DEGREES_OF_FREEDOM = 8  # the weight of the pooled variance in each batch's variance


def remove_batch_effects(values: Floats, batches: Ints, classes: Ints | None = None) -> Floats:
    """Equalise each gene's mean and variance across the batches of every batch column.

    Parameters
    ----------
    values : ndarray of shape (samples, genes)
        Finite values on a log scale. They are not modified.
    batches : ndarray of shape (samples, batch columns)
        Integer codes.
    classes : ndarray of shape (samples,), optional
        Class codes, with −1 for unlabelled. They are fitted as covariates, so that a batch that is
        enriched in one class keeps that difference.

    Returns
    -------
    ndarray of shape (samples, genes)
    """
    batches = np.column_stack([np.unique(batch, return_inverse=True)[1] for batch in batches.T])
    design = build_batch_design(batches)
    covariates: Floats = np.ones((len(values), 1))
    if classes is not None and len(np.unique(classes[classes >= 0])) > 1:
        covariates = _assign_provisional_classes(values, design, classes)
    signal, residuals = _fit_linear_model(values, covariates, design)
    for batch in batches.T:
        _rescale_variances(residuals, batch)
    residuals += signal
    return residuals


def build_batch_design(batches: Ints) -> Floats:
    """The samples × batches design matrix of centred indicators."""
    design = np.hstack([batch[:, None] == np.unique(batch) for batch in batches.T])
    return design - design.mean(axis=0)


def _fit_linear_model(values: Floats, covariates: Floats, design: Floats) -> tuple[Floats, Floats]:
    """Least squares: the part that `covariates` explain, and the residuals of the full model."""
    predictors = np.hstack([covariates, design])
    coefficients = np.linalg.pinv(predictors, 1e-9) @ values
    return covariates @ coefficients[: covariates.shape[1]], values - predictors @ coefficients


def _assign_provisional_classes(values: Floats, design: Floats, classes: Ints) -> Floats:
    """Samples × classes indicators: the label, or else the nearest centroid after correction.

    It keeps the better of two starts: batch effects fitted without the classes, and fitted with
    them on the labelled samples.
    """
    is_labelled = classes >= 0
    labels = np.unique(classes[is_labelled], return_inverse=True)[1]
    one_hot = np.eye(labels.max() + 1)
    unsupervised = _fit_linear_model(values, design[:, :0], design)[1]
    genes = select_most_variable(unsupervised, PROVISIONAL_CLASS_GENE_COUNT)
    values, unsupervised = values[:, genes], unsupervised[:, genes]
    predictors = np.hstack([one_hot[labels], design[is_labelled]])
    coefficients = np.linalg.pinv(predictors, 1e-9) @ values[is_labelled]
    fits = []
    for corrected in unsupervised, values - design @ coefficients[len(one_hot) :]:
        centroids = compute_group_means(corrected[is_labelled], labels)
        for _ in range(PROVISIONAL_CLASS_ITERATIONS):
            assigned = (compute_squared_norms(centroids) - 2 * corrected @ centroids.T).argmin(
                axis=1
            )
            assigned[is_labelled] = labels
            signal, residuals = _fit_linear_model(values, one_hot[assigned], design)
            corrected = signal + residuals
            centroids = compute_group_means(corrected, assigned)
        fits.append((compute_squared_norms(residuals).sum(), assigned))
    return one_hot[min(fits, key=lambda fit: fit[0])[1]]


def _rescale_variances(residuals: Floats, batch: Ints) -> None:
    """In place. Variances shrink towards the pooled one, so a small batch is hardly scaled."""
    degrees_of_freedom = np.bincount(batch)[:, None] - 1
    scatter = compute_group_means(residuals**2, batch) * (degrees_of_freedom + 1)
    pooled = scatter.sum(axis=0) / max(degrees_of_freedom.sum(), 1) + 1e-30
    variances = (scatter + PRIOR_DEGREES_OF_FREEDOM * pooled) / (
        degrees_of_freedom + PRIOR_DEGREES_OF_FREEDOM
    )
    # With the geometric mean, a gene that varies in one batch does not become variable in all.
    residuals *= np.sqrt(np.exp(np.log(variances).mean(axis=0)) / variances)[batch]
