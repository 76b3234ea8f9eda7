"""Checking that an assay holds usable numbers."""

import numpy as np
import pandas as pd

from graphkin.compute.arrays import Floats
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.formatting import format_list


def validate_values(frame: pd.DataFrame) -> Floats:
    """Convert an assay to floats, rejecting text, infinities and samples without any value.

    Parameters
    ----------
    frame : DataFrame
        Samples × genes.

    Returns
    -------
    ndarray of shape (samples, genes)
        NaN marks a missing value. It may be a view of `frame`.
    """
    try:
        values = frame.to_numpy(dtype=float, na_value=np.nan)
    except TypeError, ValueError:
        columns = format_list(frame.select_dtypes(exclude="number").columns)
        raise GraphkinError(f"The expression has text in {columns}. Give numbers only.") from None
    is_finite = np.isfinite(values)
    if is_finite.all():
        return values
    if len(infinite := np.argwhere(np.isinf(values))):
        row, column = infinite[0]
        raise GraphkinError(
            f"Gene {frame.columns[column]} is infinite in sample {frame.index[row]}. "
            "Give the values before their log was taken, or leave the cell empty."
        )
    if len(empty := frame.index[~is_finite.any(axis=1)]):
        raise GraphkinError(f"There is no value at all for {format_list(empty)}: remove them.")
    if len(incomplete := frame.index[is_finite.mean(axis=1) < 0.5]):
        emit("samples_mostly_missing", samples=sorted(map(str, incomplete)))
    return values
