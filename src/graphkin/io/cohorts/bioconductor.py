"""Expression and sample metadata in R objects: Bioconductor's containers, lists and matrices."""

from collections.abc import Mapping
from functools import partial
from typing import Any, cast

import pandas as pd

from graphkin.errors import GraphkinError
from graphkin.io.cohorts.container import (
    GENES_IN_ROWS,
    SAMPLES_IN_ROWS,
    MatrixContainer,
    is_class_header,
    make_sample_names,
)
from graphkin.io.cohorts.r_data import convert_matrix, get_slot, is_matrix, select_object
from graphkin.io.tables.files import InputFile
from graphkin.io.tables.layout import TableLayout

# Where a SummarizedExperiment stores its row names.
_GENE_NAME_SLOTS = [
    ("NAMES",),
    ("rowRanges", "ranges", "NAMES"),
    ("rowRanges", "partitioning", "NAMES"),
]


def read_r_container(file: InputFile, layout: TableLayout) -> MatrixContainer:
    def is_supported(r_object: Any) -> bool:
        if isinstance(r_object, pd.DataFrame):
            return r_object.select_dtypes("number").shape[1] > 0
        return _convert_container(r_object, file.name) is not None

    description = "matrix, data frame of numbers, ExpressionSet, SummarizedExperiment or DGEList"
    r_object = select_object(file, layout, is_supported, description)
    return cast(MatrixContainer, _convert_container(r_object, file.name))


def read_r_metadata(file: InputFile, layout: TableLayout) -> pd.DataFrame:
    def has_metadata(r_object: Any) -> bool:
        return _extract_metadata(r_object, file.name) is not None

    return _extract_metadata(
        select_object(file, layout, has_metadata, "table of samples"), file.name
    )


def _extract_metadata(r_object: Any, source: str) -> pd.DataFrame | None:
    if isinstance(r_object, pd.DataFrame):
        is_expression = r_object.shape[1] >= 4 and not r_object.select_dtypes(exclude="number").size
        return None if is_expression else r_object
    if not (container := _convert_container(r_object, source)):
        return _convert_data_frame(r_object)
    if container.metadata is not None and container.metadata.index.dtype.kind not in "iu":
        return container.metadata
    samples = list(next(iter(container.layers.values()))().columns)
    if container.metadata is not None:
        return container.metadata.set_axis(samples)
    if is_class_header(samples):
        return pd.DataFrame({"class": samples}, make_sample_names(samples))
    return None


def _convert_data_frame(r_object: Any) -> pd.DataFrame | None:
    """Convert a data frame or Bioconductor's DataFrame, without its nested columns."""
    if (columns := get_slot(r_object, "listData")) is None:
        return r_object if isinstance(r_object, pd.DataFrame) else None
    vectors = {
        str(name): column
        for name, column in dict(columns).items()
        if getattr(column, "ndim", 0) == 1
    }
    frame = pd.DataFrame(vectors, index=range(get_slot(r_object, "nrows")[0]))
    row_names = get_slot(r_object, "rownames")
    return frame if row_names is None else frame.set_axis(list(map(str, row_names)))


def _convert_container(r_object: Any, source: str) -> MatrixContainer | None:
    if is_matrix(r_object):
        is_table = isinstance(r_object, pd.DataFrame)
        read_layer = partial(convert_matrix, r_object, source)
        return MatrixContainer({"": read_layer}, "", None, r_object if is_table else None, is_table)
    if (assays := get_slot(r_object, "assayData")) is not None:  # ExpressionSet
        metadata = get_slot(r_object, "phenoData", "data")
        return _build_container(dict(assays), "exprs", metadata, source)
    if all(get_slot(r_object, slot) is not None for slot in ("assays", "colData")):
        return _convert_summarized_experiment(r_object, source)
    if is_matrix(get_slot(r_object, "x")):
        return _convert_xy_list(r_object, source)
    # edgeR's DGEList, limma's EList or tximport's list
    matrices = {key: get_slot(r_object, key) for key in ("counts", "E", "abundance")}
    tables = (_convert_data_frame(get_slot(r_object, key)) for key in ("samples", "targets"))
    metadata = next((table for table in tables if table is not None), None)
    default_layer = next((key for key in matrices if matrices[key] is not None), "")
    return _build_container(matrices, default_layer, metadata, source)


def _convert_summarized_experiment(experiment: Any, source: str) -> MatrixContainer | None:
    assays = (
        get_slot(experiment, "assays", "data", "listData")
        or get_slot(experiment, "assays", ".xData", "data", "listData")
        or {}
    )
    if not isinstance(assays, Mapping):
        assays = {str(number): matrix for number, matrix in enumerate(assays, 1)}
    candidates = (get_slot(experiment, *path) for path in _GENE_NAME_SLOTS)
    genes = next((names for names in candidates if names is not None), None)
    samples = get_slot(experiment, "colData", "rownames")
    metadata = _convert_data_frame(experiment.colData)
    return _build_container(assays, next(iter(assays), ""), metadata, source, (genes, samples))


def _convert_xy_list(r_object: Any, source: str) -> MatrixContainer:
    """Convert a list of `x`, with samples in rows, and optionally their classes `y`."""
    frame = convert_matrix(get_slot(r_object, "x"), source, nouns=("sample", "gene"))
    if (classes := get_slot(r_object, "y")) is None:
        return MatrixContainer.from_frame(frame, None)
    if len(classes) != len(frame):
        raise GraphkinError(f"{source}: y needs a class for each row of x.")
    metadata = pd.DataFrame({"label": list(classes)}, frame.index.astype(str))
    return MatrixContainer.from_frame(frame, SAMPLES_IN_ROWS, metadata)


def _build_container(
    matrices: Mapping[str, Any],
    default_layer: str,
    metadata: pd.DataFrame | None,
    source: str,
    axis_names: tuple[Any, Any] = (None, None),
) -> MatrixContainer | None:
    layers = {
        str(key): partial(convert_matrix, matrix, source, axis_names)
        for key, matrix in matrices.items()
        if is_matrix(matrix)
    }
    if not layers:
        return None
    return MatrixContainer(
        layers, str(default_layer) if default_layer in layers else None, GENES_IN_ROWS, metadata
    )
