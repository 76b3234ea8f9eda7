"""Compiling with Numba.

Its cache misses edits across files, so kernels that call each other share one.
"""

from collections.abc import Callable

from numba import njit


def kernel[Function: Callable[..., object]](function: Function) -> Function:
    """Compile on first use, to run without the GIL and with NumPy's rules for division by zero."""
    options = {"nogil": True, "error_model": "numpy"}
    try:
        return njit(function, cache=True, **options)
    except RuntimeError:  # a read-only install and no writable home, as in many containers
        return njit(function, **options)
