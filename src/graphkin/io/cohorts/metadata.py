"""Reading sample metadata, as numeric and categorical columns."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from graphkin.data.sample_names import match_sample_names
from graphkin.diagnostics import collect_diagnostics, emit
from graphkin.errors import GraphkinError
from graphkin.formatting import format_list
from graphkin.io.cohorts import gct, geo, hdf5, r_data
from graphkin.io.cohorts.sample_table import find_sample_column, is_missing_value, open_sample_table
from graphkin.io.tables.columns import read_columns
from graphkin.io.tables.files import InputFile
from graphkin.io.tables.frames import FrameTable
from graphkin.io.tables.layout import TableLayout
from graphkin.io.tables.profile import normalize_header

# Under such a header, integers are category codes.
_CATEGORICAL_HEADER = re.compile(
    ".*(batch|plate|lane|run|chip|cent(re|er)|site|clusters?|louvain|leiden|group|class|type)"
    "(id|no|number)?"
)


def read_metadata(path: Any, samples: Sequence[str]) -> pd.DataFrame:
    """Read a sample sheet.

    Parameters
    ----------
    path : path or DataFrame
        A table with a header, or an expression file with sample metadata. One row may match
        several samples, as a TCGA patient's does.
    samples : sequence of str

    Returns
    -------
    DataFrame
        One row for each of `samples`, in their order, with NaN for missing values.
    """
    if isinstance(path, pd.DataFrame) and set(path.index.astype(str)) == set(samples):
        path = path.rename(index=str).rename_axis(None)  # a numeric index names the samples too
    source, table = open_sample_table(path, TableLayout(), samples, is_metadata=True)
    assert table is not None
    key_index = find_sample_column(table, samples).index
    columns = [
        np.asarray(cells, object) for cells in read_columns(table, range(table.column_count)).text
    ]
    cells = _align_to_samples(pd.DataFrame(dict(enumerate(columns))), key_index, samples, source)
    headers = {
        index: header or f"column {index + 1}"
        for index, header in enumerate(table.column_names)
        if index != key_index
    }
    names = list(headers.values())
    if duplicates := sorted({name for name in names if names.count(name) > 1}):
        raise GraphkinError(
            f"{source} has several columns named {format_list(duplicates)}. Rename them."
        )
    factors = table.frame.select_dtypes("category") if isinstance(table, FrameTable) else []
    metadata = pd.DataFrame(
        {
            header: _convert_column(cells[index], header, header in factors)
            for index, header in headers.items()
        }
    )
    emit("metadata_read", source=source, sample_count=len(cells), column_count=metadata.shape[1])
    return metadata.reindex(list(samples))


def read_embedded_metadata(path: Any, samples: Sequence[str]) -> pd.DataFrame:
    """`read_metadata` for an expression file or an AnnData's `obs`. It may have no columns."""
    if not isinstance(path, pd.DataFrame):
        file = InputFile(path)
        if not (
            r_data.is_r_data(file) or hdf5.is_hdf5(file) or geo.is_geo(file) or gct.is_gct(file)
        ):
            return pd.DataFrame(index=samples)
    try:
        with collect_diagnostics(propagate=False):
            metadata = read_metadata(path, samples)
    except GraphkinError:  # metadata is optional in these formats
        return pd.DataFrame(index=samples)
    emit("embedded_metadata_used", columns=metadata.columns)
    return metadata


def _align_to_samples(
    cells: pd.DataFrame, key_index: int, samples: Sequence[str], source: str
) -> pd.DataFrame:
    """Index the rows by the samples that the column `key_index` matches."""
    cells = cells.drop_duplicates()
    matches = pd.Series(match_sample_names(samples, cells[key_index]), dtype=object).explode()
    cells.index = pd.Index(cells[key_index])
    row_counts = cells.index.value_counts()[matches.index]
    cells = cells.loc[matches.index].set_axis(matches.repeat(row_counts))
    if len(conflicts := cells.index[cells.index.duplicated()].unique()):
        raise GraphkinError(
            f"{source} has differing rows for {format_list(sorted(conflicts))}. Keep one."
        )
    if not len(cells):
        raise GraphkinError(
            f"{source} names none of the samples, which are {format_list(sorted(samples), 3)}. "
            "Use the same names in both."
        )
    if missing := sorted(set(samples).difference(cells.index)):
        emit("samples_without_metadata", source=source, sample_count=len(missing), samples=missing)
    return cells


def _convert_column(cells: pd.Series, header: str, is_factor: bool) -> pd.Series:
    """Parse as numbers, with a decimal point or comma, unless they are text or category codes."""
    cells = cells.mask(cells.map(is_missing_value).astype(bool))
    numbers = pd.to_numeric(cells.str.replace(r",(?!\d{3}$)", ".", regex=True), errors="coerce")
    has_codes = is_factor or (
        _CATEGORICAL_HEADER.fullmatch(normalize_header(header)) and not (numbers % 1).any()
    )
    is_categorical = has_codes and cells.nunique() <= cells.count() / 2
    return numbers if np.isfinite(numbers).sum() == cells.count() and not is_categorical else cells
