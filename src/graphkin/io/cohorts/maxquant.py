"""MaxQuant's protein groups."""

import re
from functools import partial

import numpy as np
import pandas as pd

from graphkin.diagnostics import emit
from graphkin.io.cohorts.container import GENES_IN_ROWS, MatrixContainer
from graphkin.io.tables.columns import read_columns
from graphkin.io.tables.table import InputTable

# By layer, the prefix of its columns. The first layer that a file has is the default.
_LAYER_PREFIXES = {
    "lfq": r"LFQ[ ._]intensity",
    "reporter": r"Reporter[ ._]intensity[ ._]corrected",
    "ratio": r"Ratio[ ._]H[/._]L[ ._]normalized",
    "intensity": "Intensity",
    "ibaq": r"iBAQ(?![ ._]peptides)",
}
_PROTEIN_HEADERS = "(majority)?proteinids"
_FLAG_HEADERS = "reverse|(potential)?contaminant|onlyidentifiedbysite"


def is_maxquant(table: InputTable) -> bool:
    headers = table.column_names or table.head[0].cells
    has_protein_ids = table.find_column(_PROTEIN_HEADERS) is not None
    return has_protein_ids and any(_find_samples(headers, layer) for layer in _LAYER_PREFIXES)


def read_maxquant(table: InputTable) -> MatrixContainer:
    table.resolve_header(True)
    layers = {
        layer: partial(_read_layer, table, samples)
        for layer in _LAYER_PREFIXES
        if (samples := _find_samples(table.column_names, layer))
    }
    return MatrixContainer(layers, next(iter(layers)), GENES_IN_ROWS)


def _find_samples(headers: list[str], layer: str) -> dict[int, str]:
    """The layer's sample names, by column index."""
    pattern = re.compile(rf"{_LAYER_PREFIXES[layer]}[ ._](.+)", re.I)
    return {index: match[1] for index, match in enumerate(map(pattern.fullmatch, headers)) if match}


def _read_layer(table: InputTable, samples: dict[int, str]) -> pd.DataFrame:
    candidates = table.find_column("genenames"), table.find_column(_PROTEIN_HEADERS)
    name_indices = [index for index in candidates if index is not None]
    flag_indices = [
        index for index in range(table.column_count) if table.is_named(index, _FLAG_HEADERS)
    ]
    columns = read_columns(table, name_indices + flag_indices, list(samples))
    names, flags = columns.text[: len(name_indices)], columns.text[len(name_indices) :]
    genes, proteins = np.asarray(names[0]), np.asarray(names[-1])
    is_flagged = np.any([np.zeros(len(genes)), *(flag == "+" for flag in flags)], axis=0)
    table.emit_format("MaxQuant's protein groups", ["0 means not measured"])
    if is_flagged.any():
        emit("flagged_protein_groups_dropped", group_count=is_flagged.sum())
    values = np.where(columns.numbers == 0, np.nan, columns.numbers)
    frame = pd.DataFrame(values, np.where(genes == "", proteins, genes), list(samples.values()))
    return frame[~is_flagged]
