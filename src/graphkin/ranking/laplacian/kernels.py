"""The solver's passes over the graph, each for all lanes at once.

With gi the local variation and ai = gi^(p−2) the diffusivity, equation 31 is the gradient of

    E(f) = (1/2p) Σi gi^p + (μ/2) ‖f − y‖²

and the Newton matrix applied to v is

    (Hv)i = μ vi + Σj mij (vi − vj) + Σj dij (ti + tj),    ti = ci Σj dij (vj − vi),

where mij = wij (ai + aj)/2 is the conductance (equation 33), dij = wij (fj − fi) the slope, and
ci = (2 − p) θi ai / 2gi² the rank-one correction. With the dual θ = 1, H is the Hessian of E.

The kernels share this file because Numba's cache misses edits across files.
"""

from typing import NamedTuple

import numpy as np

from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.jit import kernel
from graphkin.ranking.laplacian.lanes import as_vectors, make_zero_vector, sqrt, where
from graphkin.ranking.laplacian.operators import EPSILON


class UpperEdgeArrays(NamedTuple):
    """Each edge once, in the row of its earlier node."""

    start: Ints
    factor_start: Ints  # the preconditioner excludes a row's edges before this index
    neighbour: Ints
    weight: Floats


class NewtonSystem(NamedTuple):
    """The system H step = residual, scaled to a residual of norm 1, and its work arrays."""

    conductance: Floats
    slope: Floats
    correction: Floats
    inverse_pivot: Floats
    residual: Floats
    step: Floats
    direction: Floats
    product: Floats
    scratch: Floats


@kernel
def apply_step(
    edges: UpperEdgeArrays, old: Floats, step: Floats, length: Floats, new: Floats, squares: Floats,
    cross: Floats,
) -> None:  # fmt: skip
    """Set new = old + length·step, squares = g² there, and cross = ⟨di old, di new⟩."""
    f_old, delta, f = as_vectors(old), as_vectors(step), as_vectors(new)
    square, cross_sum, step_length = as_vectors(squares), as_vectors(cross), as_vectors(length)[0]
    for i in range(len(old) - 1, -1, -1):
        f[i] = f_i = where(step_length, f_old[i] + step_length * delta[i], f_old[i])
        square_i, cross_i = make_zero_vector(f) + EPSILON, make_zero_vector(f)
        for edge in range(edges.start[i], edges.start[i + 1]):
            j = edges.neighbour[edge]
            slope = edges.weight[edge] * (f[j] - f_i)
            square_term, cross_term = slope * (f[j] - f_i), slope * (f_old[j] - f_old[i])
            square_i += square_term
            cross_i += cross_term
            square[j] += square_term
            cross_sum[j] += cross_term
        square[i], cross_sum[i] = square_i, cross_i


@kernel
def compute_energy(
    scores: Floats, query: Floats, squares: Floats, diffusivity: Floats, p: float, mu: float
) -> Floats:
    """E(f) for each lane."""
    f, y = as_vectors(scores), as_vectors(query)
    square, a = as_vectors(squares), as_vectors(diffusivity)
    smoothness_term = fidelity_term = make_zero_vector(f)
    for i in range(len(scores)):
        smoothness_term += a[i] * square[i]
        fidelity_term += (f[i] - y[i]) * (f[i] - y[i])
    result = np.empty_like(scores[:1])
    as_vectors(result)[0] = smoothness_term / (2 * p) + fidelity_term * (mu / 2)
    return result


@kernel
def compute_linearisation(
    edges: UpperEdgeArrays, scores: Floats, query: Floats, diffusivity: Floats, mu: float,
    system: NewtonSystem, residuals: Floats, diagonals: Floats,
) -> Floats:  # fmt: skip
    """Set the edge terms, the residual of equation 31 and the diagonal μ + Σj mij.

    Returns two rows: the residual's norm, and the norm of diagonal·f, the scale of its rounding.
    """
    f, y, a = as_vectors(scores), as_vectors(query), as_vectors(diffusivity)
    residual, diagonal = as_vectors(residuals), as_vectors(diagonals)
    conductance, slope = as_vectors(system.conductance), as_vectors(system.slope)
    for i in range(len(scores) - 1, -1, -1):
        residual_i, diagonal_i = mu * (y[i] - f[i]), make_zero_vector(f) + mu
        for edge in range(edges.start[i], edges.start[i + 1]):
            j = edges.neighbour[edge]
            mean, difference = (a[i] + a[j]) * 0.5, edges.weight[edge] * (f[j] - f[i])
            conductance[edge], slope[edge] = edges.weight[edge] * mean, difference
            residual_i += mean * difference
            residual[j] -= mean * difference
            # Summing the stored, rounded conductances keeps every pivot positive.
            diagonal_i += conductance[edge]
            diagonal[j] += conductance[edge]
        residual[i], diagonal[i] = residual_i, diagonal_i
    squared_norm = squared_scale = make_zero_vector(f)
    for i in range(len(scores)):
        squared_norm += residual[i] * residual[i]
        squared_scale += (diagonal[i] * f[i]) * (diagonal[i] * f[i])
    norms = np.empty_like(scores[:2])
    as_vectors(norms)[0], as_vectors(norms)[1] = sqrt(squared_norm), sqrt(squared_scale)
    return norms


@kernel
def update_dual(duals: Floats, old_squares: Floats, new_squares: Floats, cross: Floats) -> None:
    """Move the dual of Chan, Golub and Mulet along with f, keeping one number for each node.

    Their dual z follows the linearisation of u = di f / gi. Here z = θu: the updated z is
    projected back on the new u, and θ kept within [−1, 1], where H is positive definite.
    """
    dual, cross_sum = as_vectors(duals), as_vectors(cross)
    old, new = as_vectors(old_squares), as_vectors(new_squares)
    for i in range(len(duals)):
        relative_change = (cross_sum[i] - (old[i] - EPSILON)) / old[i]
        variation = new[i] - EPSILON
        ratio = where(variation > 0, cross_sum[i] / variation, 0)
        projection = 1 - dual[i] * relative_change * ratio
        theta = projection * sqrt(new[i] / old[i])
        dual[i] = where(theta > 1, 1, where(theta > -1, theta, -1))


@kernel
def factorise_system(
    edges: UpperEdgeArrays, system: NewtonSystem, diagonals: Floats, residuals: Floats,
    norms: Floats, duals: Floats, squares: Floats, diffusivity: Floats, p: float,
) -> None:  # fmt: skip
    """Finish the system: correction, scaled residual and diagonal incomplete Cholesky pivots."""
    pivot, inverse = as_vectors(diagonals), as_vectors(system.inverse_pivot)
    m = as_vectors(system.conductance)
    dual, square, a = as_vectors(duals), as_vectors(squares), as_vectors(diffusivity)
    norm = as_vectors(norms)[0]
    scale = where(norm > 0, 1 / norm, 0)
    for i in range(len(diagonals)):
        as_vectors(system.correction)[i] = (1 - p / 2) * dual[i] * a[i] / square[i]
        as_vectors(system.residual)[i] = as_vectors(residuals)[i] * scale
        inverse[i] = inverse_i = 1 / pivot[i]
        for edge in range(edges.factor_start[i], edges.start[i + 1]):
            pivot[edges.neighbour[edge]] -= inverse_i * m[edge] * m[edge]


@kernel
def solve_conjugate_gradients(
    edges: UpperEdgeArrays, system: NewtonSystem, mu: float, targets: Floats, max_iterations: int
) -> int:
    """Solve each lane until its squared residual is under its target; a target of 0 skips it.

    Returns the iteration count.
    """
    m, d, c = (
        as_vectors(system.conductance),
        as_vectors(system.slope),
        as_vectors(system.correction),
    )
    inverse, residual, step = (
        as_vectors(system.inverse_pivot),
        as_vectors(system.residual),
        as_vectors(system.step),
    )
    v, product, work = (
        as_vectors(system.direction),
        as_vectors(system.product),
        as_vectors(system.scratch),
    )
    start, factor_start, neighbour, _ = edges
    node_count, zero, target = len(system.step), make_zero_vector(v), as_vectors(targets)[0]
    flags = np.empty_like(targets)
    active, previous_rho = target > 0, zero
    for i in range(node_count):
        step[i] = v[i] = zero
        work[i] = residual[i]

    for iteration in range(max_iterations):
        # work = M⁻¹ residual, by a forward and a backward substitution
        rho = zero
        for i in range(node_count):
            value_i = work[i] * inverse[i]
            rho += value_i * work[i]
            for edge in range(factor_start[i], start[i + 1]):
                work[neighbour[edge]] += m[edge] * value_i
        beta = where(active * (previous_rho > 0), rho / previous_rho, 0)
        for i in range(node_count - 1, -1, -1):
            value_i = work[i]
            for edge in range(factor_start[i], start[i + 1]):
                value_i += m[edge] * work[neighbour[edge]]
            work[i] = value_i = value_i * inverse[i]
            v[i] = value_i + beta * v[i]
            product[i] = zero

        # work = t, summed in product; then product = Hv
        for i in range(node_count):
            value_i, v_i = product[i], v[i]
            for edge in range(start[i], start[i + 1]):
                j = neighbour[edge]
                term = d[edge] * (v[j] - v_i)
                value_i += term
                product[j] += term
            work[i] = c[i] * value_i
        curvature = zero
        for i in range(node_count - 1, -1, -1):
            v_i, t_i = v[i], work[i]
            value_i = mu * v_i
            curvature_i = value_i * v_i
            for edge in range(start[i], start[i + 1]):
                j = neighbour[edge]
                difference = v_i - v[j]
                flux = m[edge] * difference + d[edge] * (t_i + work[j])
                value_i += flux
                product[j] -= flux
                curvature_i += flux * difference
            product[i] = value_i
            curvature += curvature_i

        active = active * (curvature > 0)
        alpha, squared_residual = where(active, rho / curvature, 0), zero
        for i in range(node_count):
            step[i] = where(active, step[i] + alpha * v[i], step[i])
            work[i] = residual[i] = value_i = residual[i] - alpha * product[i]
            squared_residual += value_i * value_i
        as_vectors(flags)[0] = active = active * (squared_residual > target)
        previous_rho = rho
        if not flags.any():
            return iteration + 1
    return max_iterations
