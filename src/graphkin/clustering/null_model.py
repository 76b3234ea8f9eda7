"""A null model that keeps the correlations between genes.

A random rotation of the samples keeps every gene's mean and all covariances exactly, and leaves one
Gaussian. Data from one Gaussian have the same distribution as their rotations.
"""

import numpy as np

from graphkin.compute.arrays import Floats
from graphkin.preprocessing.pca import compute_principal_axes


def rotate_randomly(values: Floats, rng: np.random.Generator) -> Floats:
    """Noise with the column means and the covariance of `values`.

    >>> values = np.random.default_rng(0).exponential(size=(6, 9))
    >>> noise = rotate_randomly(values, np.random.default_rng(1))
    >>> np.allclose(np.cov(noise.T), np.cov(values.T)), np.allclose(noise, values)
    (True, False)
    """
    means = values.mean(axis=0)
    singular_values, axes = compute_principal_axes(values - means, len(values))
    return (
        means
        + (draw_orthonormal_frame((len(values), len(singular_values)), rng) * singular_values)
        @ axes
    )


def draw_orthonormal_frame(
    shape: tuple[int, ...], rng: np.random.Generator, excluded_basis: Floats | None = None
) -> Floats:
    """Uniformly distributed orthonormal columns that each sum to zero, or a stack of such frames.

    They are also orthogonal to the orthonormal columns of `excluded_basis`.
    """
    normal = rng.standard_normal(shape)
    if excluded_basis is not None:
        normal -= excluded_basis @ (excluded_basis.T @ normal)
    frame, triangle = np.linalg.qr(normal - normal.mean(axis=-2, keepdims=True))
    return frame * np.sign(triangle.diagonal(axis1=-2, axis2=-1))[..., None, :]
