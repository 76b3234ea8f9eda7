"""Selecting features by variance."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from graphkin.compute.arrays import MAX_DENSE_VALUES, Floats, Ints
from graphkin.data.cohort import Assay
from graphkin.data.sparse import SparseTable
from graphkin.diagnostics import emit
from graphkin.options.inputs import LINEAR_SCALE_TYPES, DataType
from graphkin.preprocessing.normalisation import estimate_log_offset, resolve_data_type
from graphkin.preprocessing.validation import validate_values

MIN_SELECTED_GENES = 500
MAX_SELECTED_GENES = 8000  # the default clustering method considers no more
BLOCK_VALUE_COUNT = 2_000_000


def select_largest(values: Floats, count: int) -> Ints:
    """The indices of the `count` largest values, largest first. Ties go to the lower index.

    >>> select_largest(np.array([1.0, 3, 2, 3, 2]), 3).tolist()
    [1, 3, 2]
    """
    threshold = np.partition(values, -count)[-count] if 0 < count < len(values) else -np.inf
    indices = np.flatnonzero(values >= threshold)
    return indices[np.argsort(-values[indices], kind="stable")[:count]]


def select_most_variable(values: Floats, count: int) -> Ints:
    """The indices of the `count` columns with the largest variance, largest first."""
    return select_largest(values.var(axis=0), count)


def is_large_assay(assay: Assay) -> bool:
    sample_count, gene_count = assay.shape
    return sample_count * gene_count > MAX_DENSE_VALUES and gene_count > MIN_SELECTED_GENES


def select_highly_variable_genes(
    assay: Assay, kind: DataType | None, log: str
) -> tuple[pd.DataFrame, DataType, Floats]:
    """Select the genes that vary most on a log scale, block by block, without copying the assay.

    Parameters
    ----------
    assay : DataFrame or SparseTable
        Samples × genes.
    kind, log
        As in `normalise_expression`.

    Returns
    -------
    frame : DataFrame
        Samples × selected genes, in the input's units.
    data_type : str
    totals : ndarray of shape (samples,)
        The sums over all genes.
    """
    values: Any = assay.values.tocsr() if isinstance(assay, SparseTable) else validate_values(assay)
    sample_count, gene_count = values.shape
    # The size of a sparse matrix counts only its stored values.
    block_rows = max(BLOCK_VALUE_COUNT * sample_count // values.size, 1)
    blocks = [slice(start, start + block_rows) for start in range(0, sample_count, block_rows)]
    totals = np.concatenate([_sum_rows(values[rows]) for rows in blocks])
    # A subsample that is stratified by depth does not depend on the order of the samples.
    stride = -(-sample_count // max(BLOCK_VALUE_COUNT // gene_count, 30))
    subsample_rows = np.argsort(totals, kind="stable")[::stride]
    subsample = _to_float_array(values[subsample_rows])
    data_type, scale = resolve_data_type(subsample, kind, log), None
    if data_type in LINEAR_SCALE_TYPES:
        factors = np.where(totals > 0, totals / np.median(totals[totals > 0]), 1)
        scale = factors * estimate_log_offset(
            np.maximum(subsample, 0) / factors[subsample_rows, None]
        )
    counts, sums, squares = sum(
        _compute_moments(values[rows], None if scale is None else scale[rows]) for rows in blocks
    )  # type: ignore[misc]
    scatter = np.nan_to_num(squares - sums**2 / np.maximum(counts, 1))
    limit = int(
        np.clip(0.75 * MAX_DENSE_VALUES / sample_count, MIN_SELECTED_GENES, MAX_SELECTED_GENES)
    )
    columns = np.sort(np.argsort(-scatter.astype(np.float32), kind="stable")[:limit])
    emit("highly_variable_genes_selected", selected_count=len(columns), gene_count=gene_count)
    selected = _to_float_array(values[:, columns].astype(float))
    return (
        pd.DataFrame(selected, assay.index, assay.columns[columns], copy=False),
        data_type,
        totals,
    )


def _to_float_array(values: Any) -> Floats:
    return np.asarray(values.toarray() if issparse(values) else values, float)


def _sum_rows(block: Any) -> Floats:
    if issparse(block):
        return block.sum(axis=1, dtype=float)
    return np.nansum(block, axis=1, dtype=float)


def _compute_moments(block: Any, scale: Floats | None) -> Floats:
    """3 × genes: the count, sum and sum of squares of x, or with `scale` of ln(1 + x/scale)."""
    if issparse(block):
        values, (row_count, gene_count) = block.data.astype(float), block.shape
        if scale is not None:
            values = np.log1p(np.maximum(values, 0) / scale.repeat(np.diff(block.indptr)))
        sums = (np.bincount(block.indices, terms, gene_count) for terms in (values, values**2))
        return np.array([np.full(gene_count, row_count), *sums])
    values = (
        _to_float_array(block) if scale is None else np.log1p(np.maximum(block, 0) / scale[:, None])
    )
    is_observed = np.isfinite(values)
    values = np.where(is_observed, values, 0)
    return np.array(
        [is_observed.sum(axis=0), values.sum(axis=0), np.einsum("ij,ij->j", values, values)]
    )
