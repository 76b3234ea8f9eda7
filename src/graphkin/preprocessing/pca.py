"""Principal component analysis."""

import numpy as np
from scipy import linalg

from graphkin.compute.arrays import Floats
from graphkin.stats.shuffle import get_fixed_permutation

MAX_COMPONENTS = 100
MAX_FITTED_ROWS = 1000  # if both dimensions exceed it, the axes are fitted to a subsample


def compute_pca_scores(centred: Floats) -> Floats:
    """Project the rows on the leading principal components.

    Parameters
    ----------
    centred : (samples, features) float
        With column means of zero.

    Returns
    -------
    (samples, components) float64
        At most `MAX_COMPONENTS`, by decreasing variance. One column of zeros if nothing varies.
    """
    fitted = centred
    if min(centred.shape) > MAX_FITTED_ROWS:
        fitted = centred[np.sort(get_fixed_permutation(len(centred))[:MAX_FITTED_ROWS])]
    axes = compute_principal_axes(fitted, MAX_COMPONENTS)[1]
    return (centred @ axes.T).astype(float) if len(axes) else np.zeros((len(centred), 1))


def compute_principal_axes(centred: Floats, max_count: int) -> tuple[Floats, Floats]:
    """The largest non-zero singular values and their axes (rows), from the smaller Gram matrix."""
    is_wide = centred.shape[1] > len(centred)
    gram = (centred @ centred.T if is_wide else centred.T @ centred).astype(float)
    eigenvalues, vectors = linalg.eigh(gram, driver="evd", check_finite=False)
    tolerance = 10 * np.finfo(centred.dtype).eps * eigenvalues[-1]
    retained = np.flatnonzero(eigenvalues > tolerance)[::-1][:max_count]
    singular_values, vectors = np.sqrt(eigenvalues[retained]), vectors[:, retained].T
    if is_wide:
        vectors = (vectors / singular_values[:, None]).astype(centred.dtype) @ centred
    return singular_values, vectors.astype(centred.dtype, copy=False)
