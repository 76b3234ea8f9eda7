"""Validating the batch, patient and survival columns of the sample metadata."""

import re

import pandas as pd

from graphkin.data.cohort import SampleMetadata
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_list, format_suggestions
from graphkin.options.clustering import ClusterOptions

_PATIENT_HEADER = re.compile(
    r"(patient|subject|donor|individual|participant)[\W_]*(id|barcode)?", re.I
)
_EVENT_CODES = {
    **dict.fromkeys(["1", "true", "yes", "dead", "deceased", "event", "1:deceased"], 1.0),
    **dict.fromkeys(["0", "false", "no", "alive", "living", "censored", "0:living"], 0.0),
}
_R_SURV_EVENT_CODES = {"1": 0.0, "2": 1.0}


def assign_column_roles(table: pd.DataFrame, options: ClusterOptions) -> SampleMetadata:
    """Validate the columns that `options` names, encode the events and detect a patient column.

    Parameters
    ----------
    table : DataFrame
        Samples × metadata columns, of which there may be none.
    options : ClusterOptions
        Its `batch`, `patient`, `time`, `event` and `label_column` are used.

    Returns
    -------
    SampleMetadata
    """
    for column in options.batch:
        _require_column(table, "batch", column)
    for option in "patient", "time", "event":
        if column := getattr(options, option):
            _require_column(table, option, column)
    for column in options.batch:
        _validate_batch(table[column])
    if options.time and options.event:
        if table[options.time].dtype.kind not in "if" or (table[options.time] < 0).any():
            raise GraphkinError(
                f"The times in {format_option('time', options.time)} must be numbers from 0 up."
            )
        table = table.copy()
        table[options.event] = _encode_events(table[options.event])
    with_duplicates = (column for column in table if table[column].dropna().duplicated().any())
    patient = options.patient or next(filter(_PATIENT_HEADER.fullmatch, with_duplicates), None)
    return SampleMetadata(
        table, options.batch, patient, options.time, options.event, options.label_column
    )


def _require_column(table: pd.DataFrame, option: str, column: str) -> None:
    if not table.shape[1]:
        raise GraphkinError(
            f"{format_option(option, column)} needs a sample sheet. "
            f"Give {format_option('metadata')}."
        )
    if column not in table:
        hint = format_suggestions(column, table.columns)
        raise GraphkinError(
            f"{format_option(option, column)}: the sample sheet has no column {column}."
            + (hint or f" It has {format_list(table.columns, 20)}.")
        )


def _validate_batch(column: pd.Series) -> None:
    option = format_option("batch", column.name)
    if len(missing := column.index[column.isna()]):
        raise GraphkinError(
            f"The column of {option} is empty for {format_list(missing)}. "
            "Fill it in, or remove those samples."
        )
    if len(singletons := column.index[~column.duplicated(keep=False)]):
        raise GraphkinError(
            f"No other sample shares the {column.name} of {format_list(singletons)}, so {option} "
            "is confounded with the sample. Merge such batches with others, or remove the samples."
        )


def _encode_events(column: pd.Series) -> pd.Series:
    states = column.dropna().map(lambda cell: str(cell).removesuffix(".0").casefold())
    codes = _R_SURV_EVENT_CODES if set(states) == set(_R_SURV_EVENT_CODES) else _EVENT_CODES
    if invalid := sorted(set(states) - codes.keys()):
        raise GraphkinError(
            f"The column of {format_option('event', column.name)} holds {format_list(invalid)}. "
            "Write 1 for an event, and 0 for a sample that was censored."
        )
    return states.map(codes).reindex(column.index)
