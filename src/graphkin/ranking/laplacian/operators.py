"""The discrete operators of Tran, Tran and Trang, numbered as in their paper.

A function on vertices is a vector. A function on edges is a sparse matrix with the pattern of
`weights`, so it has a value for each direction of an edge.

>>> from scipy.sparse import csr_array
>>> path = csr_array([[0.0, 1.0, 0.0], [1.0, 0.0, 4.0], [0.0, 4.0, 0.0]])
>>> laplace(path, np.array([1.0, 0.0, 2.0]))
array([ 1., -9.,  8.])
"""

import numpy as np
from scipy.sparse import csr_array, diags_array

from graphkin.compute.arrays import Floats

EPSILON = 1e-10  # under the root of the local variation, equation 14


def gradient(weights: csr_array, f: Floats) -> csr_array:
    """(df)ij = √wij (fj − fi), equation 4."""
    edges = weights.tocoo()
    values = np.sqrt(edges.data) * (f[edges.col] - f[edges.row])
    return csr_array((values, edges.coords), shape=weights.shape)


def divergence(weights: csr_array, flow: csr_array) -> Floats:
    """(div F)j = Σi √wij (Fji − Fij), equation 6: minus the adjoint of the gradient."""
    return (weights.sqrt() * (flow - flow.T)).sum(axis=1)


def local_variation(weights: csr_array, f: Floats) -> Floats:
    """‖di f‖ = √(Σj wij (fj − fi)² + ε), equation 14."""
    return np.sqrt(gradient(weights, f).power(2).sum(axis=1) + EPSILON)


def p_laplace(weights: csr_array, f: Floats, p: float) -> Floats:
    """Δp f = −½ div(‖df‖^(p−2) df), equation 16."""
    scale = diags_array(local_variation(weights, f) ** (p - 2))
    return -divergence(weights, scale @ gradient(weights, f)) / 2


def laplace(weights: csr_array, f: Floats) -> Floats:
    """Δf = (D − W) f, equation 7."""
    return p_laplace(weights, f, 2)


def curvature(weights: csr_array, f: Floats) -> Floats:
    """κf = −½ div(df / ‖df‖), equation 10."""
    return p_laplace(weights, f, 1)


def smoothness(weights: csr_array, f: Floats, p: float) -> float:
    """Sp(f) = (1/p) Σi ‖di f‖^p. Its gradient is 2 Δp f, where equation 18 prints p Δp f."""
    return float(np.sum(local_variation(weights, f) ** p) / p)
