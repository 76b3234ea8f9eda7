"""The small round blue cell tumours of Khan et al. (2001)."""

from pathlib import Path

import pandas as pd

from graphkin.diagnostics import emit
from graphkin.io.cohorts.expression import read_expression
from graphkin.io.cohorts.labels import read_labels

TUMOURS = ("BL", "EWS", "NB", "RMS")


def read_tumours(path: Path) -> tuple[pd.DataFrame, pd.Series]:
    """The log ratios and classes of the tumours in the R package sda's `khan2001.rda`."""
    expression, classes = read_expression(path), read_labels(path)
    tumour_classes = classes[classes.isin(TUMOURS)]
    emit(
        "srbct_samples_selected",
        tumour_count=len(tumour_classes),
        other_count=len(classes) - len(tumour_classes),
    )
    return expression.loc[tumour_classes.index], tumour_classes
