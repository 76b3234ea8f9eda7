"""Reading the samples' class labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from graphkin.data.sample_names import match_sample_names, resolve_sample_names
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_list
from graphkin.io.cohorts.sample_table import (
    GROUP_HEADERS,
    LABEL_HEADERS,
    find_sample_column,
    is_missing_value,
    open_sample_table,
)
from graphkin.io.tables.columns import read_columns
from graphkin.io.tables.files import PathLike
from graphkin.io.tables.frames import FrameTable
from graphkin.io.tables.layout import LayoutSettings, TableLayout, parse_layout
from graphkin.io.tables.profile import ColumnProfile, find_spelling_variants, is_same_partition
from graphkin.io.tables.table import InputTable

# Such columns are categorical too, but rarely the classes of interest.
_NUISANCE_HEADERS = (
    ".*(replicate|batch|lane|plate|flowcell|donor|patient|subject|date).*|rep|run|sex|gender|age"
)


def read_labels(
    path: PathLike | pd.DataFrame,
    *,
    samples: Sequence[str] | None = None,
    label_column: str | None = None,
    layout: LayoutSettings = None,
) -> pd.Series:
    """Read the class of each labelled sample.

    Parameters
    ----------
    path : path or DataFrame
        A table of sample and label, a CLS file, or an expression file with sample metadata.
    samples : sequence of str, optional
        The expression table's samples, to which the names are matched. A CLS file requires them,
        in their order.
    label_column : str, optional
        The name or 1-based number of the column of labels. By default it is inferred.
    layout : mapping, optional
        Parser settings; see docs/formats.md.

    Returns
    -------
    Series
        The labels as text, indexed by sample. Unlabelled samples are omitted.
    """
    source, column_name, cells = _read_label_cells(
        path, parse_layout(layout, "labels"), samples, label_column
    )
    rows = _align_rows(cells, samples, source)
    labels = rows[rows != ""]
    _validate_labels(labels, source)
    unique_labels = labels[~labels.index.duplicated()]
    if len(labels):
        emit(
            "labels_read",
            source=source,
            column=column_name,
            sample_count=len(unique_labels),
            class_sizes=dict(sorted(unique_labels.value_counts().items())),
            duplicate_count=len(labels) - len(unique_labels),
            unlabelled_count=len(rows) - len(labels),
        )
    else:
        emit("labels_empty", source=source, column=column_name, unlabelled_count=len(rows))
    return unique_labels


def _read_label_cells(
    path: Any, layout: TableLayout, samples: Sequence[str] | None, label_column: str | None
) -> tuple[str, str, pd.Series]:
    """The source's name, the label column's name, and its cells by the file's sample names."""
    source, table = open_sample_table(path, layout, samples, label_column)
    if table is None:
        return source, "label", pd.Series(dtype=object)
    # A container's samples are its row names, so its column numbers do not count them.
    if isinstance(table, FrameTable) and label_column and label_column.isdecimal():
        data_columns = [name for name in table.frame.columns if name != "\0"]
        if label_column not in table.column_names and 0 < int(label_column) <= len(data_columns):
            label_column = str(data_columns[int(label_column) - 1])
    indices = table.resolve_columns(*layout.columns)
    sample_column = (
        table.columns[indices[0]] if indices else find_sample_column(table, samples or ())
    )
    if label_column:
        label_index = table.resolve_column(label_column)
    else:
        label_index = indices[1] if indices[1:] else _infer_label_column(table, sample_column)
    names, labels = map(np.asarray, read_columns(table, [sample_column.index, label_index]).text)
    table.emit_format("labels", [f"samples in {table.get_column_label(sample_column.index)}"])
    return source, table.get_column_label(label_index), pd.Series(labels, names, object)


def _is_categorical(column: ColumnProfile) -> bool:
    """Classes repeat, unlike ids and measurements. A few rows of text count as classes."""
    cells = [cell for cell in column.cells if not is_missing_value(cell)]
    is_short_text = len(cells) < 6 and not column.is_numeric
    max_levels = (0.5 if column.is_numeric else 0.7) * len(cells)
    return len(set(cells)) > 1 and (is_short_text or len(set(cells)) <= max_levels)


def _infer_label_column(table: InputTable, sample_column: ColumnProfile) -> int:
    columns = [
        column
        for column in table.columns
        if column is not sample_column and (column.header or not table.column_names)
    ]
    if not columns:
        raise GraphkinError(f"{table.name} holds no labels. Give a table of sample and label.")
    by_header = [
        column for pattern in LABEL_HEADERS for column in columns if column.is_named(pattern)
    ]
    if len(columns) == 1 or by_header:
        return (by_header or columns)[0].index
    categorical = [column for column in columns if _is_categorical(column)]
    candidates = [column for column in categorical if not column.is_named(_NUISANCE_HEADERS)]
    non_flags = [column for column in candidates if not column.is_flag]
    if sum(not column.is_flag for column in categorical) == 1:
        candidates = non_flags
    elif len(candidates) < len(categorical) and not all(
        column.is_named(GROUP_HEADERS) for column in non_flags
    ):
        candidates = []
    else:
        candidates = non_flags or candidates
    if candidates and all(
        is_same_partition(candidates[0].cells, column.cells) for column in candidates[1:]
    ):
        return min(candidates, key=lambda column: column.is_numeric).index
    choices = format_list(
        (table.get_column_label(column.index) for column in categorical or columns), 20
    )
    raise table.make_ambiguity_error(
        f"it describes its samples by {choices}",
        hint=f"Choose one with {format_option('label_column')}.",
    )


def _align_rows(cells: pd.Series, samples: Sequence[str] | None, source: str) -> pd.Series:
    """Index the cells by the names of `samples`, with "" for a missing label."""
    is_missing = np.array([is_missing_value(cell) for cell in cells], bool)
    names = np.array(cells.index, object)
    if samples is not None:  # a row without a label may match several samples of one patient
        matches = match_sample_names(samples, names[is_missing])
        ambiguous = {name for name, candidates in matches.items() if len(candidates) > 1}
        resolve_mask = ~(is_missing & cells.index.isin(ambiguous))
        names[resolve_mask] = resolve_sample_names(samples, list(names[resolve_mask]), source)
    index = pd.Index(names, dtype=object, name="sample")
    rows = pd.Series(np.where(is_missing, "", cells), index, object, "label")
    # If every sample has a row, the other rows cannot be misspellings.
    if samples is not None and set(samples) < set(index):
        extra = sorted(set(index).difference(samples))
        emit(
            "extra_labelled_samples_dropped", source=source, sample_count=len(extra), samples=extra
        )
        return rows[index.isin(samples)]
    return rows


def _validate_labels(labels: pd.Series, source: str) -> None:
    for sample, classes in labels[labels.index.duplicated(keep=False)].groupby(level=0):
        if classes.nunique() > 1:
            raise GraphkinError(
                f"{source} labels {sample} as {format_list(classes.unique())}. Keep one."
            )
    if variants := find_spelling_variants({label for label in labels if len(label) > 1}):
        raise GraphkinError(
            f"{source} has the labels {format_list(map(repr, variants))}. Use one spelling if they "
            "are one class, or more distinct names if they are not."
        )
