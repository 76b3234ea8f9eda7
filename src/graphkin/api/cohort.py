"""From the options' paths and in-memory objects to a `Cohort`.

The readers are imported on demand, since an array or a numeric DataFrame needs none.
"""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from graphkin.compute.arrays import MAX_DENSE_VALUES
from graphkin.data.cohort import Assay, Cohort, SampleMetadata
from graphkin.data.sparse import SparseTable
from graphkin.diagnostics.option_usage import record_option_usage
from graphkin.errors import GraphkinError
from graphkin.options.clustering import ClusterOptions
from graphkin.options.inputs import ExpressionOptions
from graphkin.preprocessing.metadata import assign_column_roles


def read_cohort(options: ExpressionOptions) -> Cohort:
    """Read the expression, and any labels, constraints and sample metadata that `options` has.

    Returns
    -------
    Cohort
        With one assay, which stays sparse if it is large. Only the clustering of samples reads
        metadata.
    """
    assay, labels, constraints = _read_inputs(options.explicit)
    if isinstance(options, ClusterOptions) and options.items == "samples":
        table = _read_metadata(options, list(map(str, assay.index))).set_axis(assay.index)
        metadata = assign_column_roles(table, options)
    else:
        metadata = SampleMetadata(pd.DataFrame(index=assay.index))
    return Cohort(assay.index, {"expression": assay}, metadata, labels, constraints)


def _read_inputs(explicit: dict[str, Any]) -> tuple[Assay, Any, pd.DataFrame | None]:
    """The assay, labels and constraints."""
    expression, labels, constraints = map(explicit.get, ("expression", "labels", "constraints"))
    labels_path, constraints_path = (
        source if isinstance(source, str | PathLike) else None for source in (labels, constraints)
    )
    expression_options, label_options = (
        {key: explicit[key] for key in keys if key in explicit}
        for keys in (("orientation", "expression_layout"), ("label_column", "labels_layout"))
    )
    labels_are_metadata = isinstance(labels, pd.DataFrame) and (
        labels.shape[1] > 2 or bool(label_options)
    )
    if not (labels_path or labels_are_metadata):
        for key in label_options:
            record_option_usage(key, "it is for labels in a file or a DataFrame")
    needs_reader = isinstance(expression, str | PathLike) or hasattr(expression, "obs_names")
    if not needs_reader and (expression_options or _has_annotation_columns(expression)):
        expression, needs_reader = _to_assay(expression), True
        expression_options.setdefault("orientation", "samples-in-rows")
    if needs_reader:
        from graphkin.io.cohorts.read import read_cohort_files

        expression, file_labels, file_constraints = read_cohort_files(
            expression, labels_path, constraints_path, **expression_options, **label_options
        )
        labels = file_labels if labels_path else labels
        constraints = file_constraints if constraints_path else constraints
    elif constraints_path:
        from graphkin.io.cohorts.constraints import read_constraints

        constraints = read_constraints(constraints_path)
    assay = _to_assay(expression)
    if labels_are_metadata or (labels_path and not needs_reader):
        from graphkin.io.cohorts.labels import read_labels

        labels = read_labels(
            labels,
            samples=list(assay.index.astype(str)),
            label_column=explicit.get("label_column"),
            layout=explicit.get("labels_layout"),
        )
    return assay, labels, _to_constraint_table(constraints)


def _read_metadata(options: ClusterOptions, samples: list[str]) -> pd.DataFrame:
    """The `metadata` option, or else what the expression embeds. It may have no columns."""
    source = options.expression
    is_file = isinstance(source, str | PathLike) and Path(source).is_file()
    if options.metadata is None and not (is_file or hasattr(source, "obs")):
        return pd.DataFrame(index=samples)
    from graphkin.io.cohorts.metadata import read_embedded_metadata, read_metadata

    if options.metadata is not None:
        return read_metadata(options.metadata, samples)
    return read_embedded_metadata(source if is_file else source.obs, samples)


def _has_annotation_columns(expression: Any) -> bool:
    """Whether a DataFrame has columns other than genes, as a file might."""
    if not isinstance(expression, pd.DataFrame) or expression.columns.dtype.kind in "iu":
        return False
    from graphkin.io.cohorts.matrices import is_annotation

    outer_names = {*expression.columns[:20], *expression.columns[-20:]}
    return any(dtype.kind not in "biuf" for dtype in set(expression.dtypes)) or any(
        isinstance(name, str) and not name.isupper() and is_annotation(name) for name in outer_names
    )


def _to_assay(expression: Any) -> Assay:
    if isinstance(expression, SparseTable):
        return expression
    if hasattr(expression, "toarray"):
        if np.prod(expression.shape, dtype=float) > MAX_DENSE_VALUES:
            return SparseTable(csr_array(expression), *map(pd.RangeIndex, expression.shape))
        expression = expression.toarray()
    try:
        frame = pd.DataFrame(expression, copy=False)
    except (TypeError, ValueError) as error:
        raise GraphkinError(f"The expression is not a table of samples × genes: {error}") from None
    if frame.empty:
        raise GraphkinError("The expression table is empty.")
    return frame


def _to_constraint_table(constraints: Any) -> pd.DataFrame | None:
    if constraints is None or (table := pd.DataFrame(constraints)).empty:
        return None
    if {"a", "b", "link"} <= set(table.columns):
        table = table[["a", "b", "link"]]
    if table.shape[1] != 3 or not table.iloc[:, 2].isin(["must", "cannot"]).all():
        raise GraphkinError('Each constraint is (a, b, "must") or (a, b, "cannot").')
    return table.set_axis(["a", "b", "link"], axis=1)
