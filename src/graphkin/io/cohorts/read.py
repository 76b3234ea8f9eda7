"""Reading expression, labels and constraints together, since each helps to parse the others."""

import re
from typing import Any

import pandas as pd

from graphkin.io.cohorts import gct, geo, hdf5, matrices
from graphkin.io.cohorts.constraints import read_constraints
from graphkin.io.cohorts.expression import read_assay
from graphkin.io.cohorts.labels import read_labels
from graphkin.io.cohorts.sample_table import SAMPLE_ID_HEADERS, read_sample_file
from graphkin.io.tables.cells import compute_numeric_fraction
from graphkin.io.tables.files import InputFile, PathLike
from graphkin.io.tables.layout import LayoutSettings, parse_layout
from graphkin.io.tables.profile import normalize_header


def read_cohort_files(
    expression: Any,
    labels: PathLike | None = None,
    constraints: PathLike | None = None,
    *,
    orientation: str | None = None,
    label_column: str | None = None,
    expression_layout: LayoutSettings = None,
    labels_layout: LayoutSettings = None,
) -> tuple[Any, pd.Series | None, pd.DataFrame | None]:
    """Read the files of a cohort.

    The names in the labels and constraints determine the expression table's orientation, and its
    sample order determines which sample each label of a CLS file belongs to.

    Parameters
    ----------
    expression, orientation, expression_layout
        As in `read_expression`.
    labels, label_column, labels_layout
        As in `read_labels`.
    constraints
        As in `read_constraints`.

    Returns
    -------
    assay : DataFrame or SparseTable
        Samples × genes.
    labels : Series or None
    constraints : DataFrame or None
    """
    pairs = None if constraints is None else read_constraints(constraints)
    names = [] if labels is None else _list_candidate_samples(labels, labels_layout)
    names += [] if pairs is None else [*pairs["a"], *pairs["b"]]
    assay = read_assay(expression, orientation, names, expression_layout)
    if labels is None:
        return assay, None, pairs
    samples = list(assay.index)
    classes = read_labels(labels, samples=samples, label_column=label_column, layout=labels_layout)
    return assay, classes, pairs


def _list_candidate_samples(labels: PathLike, layout: LayoutSettings) -> list[str]:
    """The cells of a table of labels that may be sample names."""
    file = InputFile(labels)
    if gct.is_cls(file) or hdf5.is_hdf5(file) or geo.is_geo(file) or gct.is_gct(file):
        return []  # these formats define their orientation
    table = read_sample_file(file, parse_layout(layout, "labels"), None)
    if isinstance(table, pd.DataFrame):
        return list(map(str, table.index))
    header, *body = table.head
    has_class_row = any(
        re.fullmatch(matrices.METADATA_HEADERS, normalize_header(row.cells[0])) for row in body
    )
    if table.column_count > 3 and (has_class_row or matrices.find_metadata_rows(table)[1:]):
        return header.cells
    text_indices = [
        index
        for index in range(min(table.column_count, 30))
        if index == 0 or compute_numeric_fraction(table.get_head_cells(index)) < 0.5
    ]
    indices = {table.find_column(*SAMPLE_ID_HEADERS) or 0, *text_indices}
    return [cell for index in indices for cell in table.get_head_cells(index)]
