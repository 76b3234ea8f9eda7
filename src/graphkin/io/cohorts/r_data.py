"""R's .rds and .rda files: selecting an object, and converting matrices, tables and graphs."""

import re
import warnings
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.formatting import format_list
from graphkin.io.cohorts.container import build_named_matrix
from graphkin.io.tables.files import InputFile
from graphkin.io.tables.frames import FrameTable
from graphkin.io.tables.layout import TableLayout
from graphkin.io.tables.profile import normalize_header
from graphkin.io.tables.table import InputTable


def is_r_data(file: InputFile) -> bool:
    return bool(re.match(rb"RD[XA][23]\n|X\n\0\0\0", file.first_bytes))


@lru_cache(maxsize=1)  # one file often holds both the values and the labels
def _parse_objects(content: bytes, source: str) -> dict[str, Any]:
    import rdata

    class EnvironmentConverter(rdata.conversion.SimpleConverter):
        def _convert_next(self, data: Any) -> Any:
            """Bioconductor stores values in environments, possibly unhashed or as promises."""
            if hasattr(data, "info") and data.info.type is rdata.parser.RObjectType.PROM:
                data = data.value[0]
            converted = super()._convert_next(data)
            if isinstance(converted, rdata.conversion.REnvironment):
                return dict(converted.frame or {}) | dict(converted.maps[0])
            return converted

    is_rda = content.startswith(b"RD")
    try:
        with warnings.catch_warnings(action="ignore"):  # about classes that rdata does not convert
            parsed = rdata.parser.parse_data(content, extension=".rda" if is_rda else ".rds")
            objects = EnvironmentConverter().convert(parsed)
    except Exception as error:  # rdata has no exception class
        raise GraphkinError(
            f"{source} cannot be read as R data ({error!r}). Export it from R with write.table."
        ) from None
    return {str(key): value for key, value in objects.items()} if is_rda else {"": objects}


def select_object(
    file: InputFile, layout: TableLayout, is_supported: Callable[[Any], bool], description: str
) -> Any:
    """The object that `layout` names, the only supported one, or the one named like the file."""
    with file.open() as stream:
        objects = _parse_objects(stream.read(), file.name)
    if {"x", "y"} <= objects.keys():
        objects = {"": objects}
    names = [name for name in objects if is_supported(objects[name])]
    if not names:
        raise GraphkinError(
            f"{file.name} holds no {description}. Export the table with write.table."
        )
    matches = [
        name
        for name in names
        if normalize_header(name) == normalize_header(layout.object or file.stem)
    ]
    if not layout.object and len(names) == 1:
        matches = names
    if len(matches) != 1:
        raise GraphkinError(
            f"{file.name} holds the objects {format_list(names, 20)}. "
            + layout.format_hint("object=NAME")
        )
    if len(objects) > 1:
        emit("r_object_selected", source=file.name, objects=list(objects), selected=matches[0])
    return objects[matches[0]]


def get_slot(r_object: Any, *path: str) -> Any:
    """A nested slot of an S4 object or element of a list, or None."""
    for name in path:
        slots = r_object if isinstance(r_object, Mapping) else getattr(r_object, "__dict__", {})
        r_object = slots.get(name)
    return None if isinstance(r_object, str) and "NULL" in r_object else r_object


def is_matrix(r_object: Any) -> bool:
    return getattr(r_object, "ndim", 0) == 2 or get_slot(r_object, "Dim") is not None


def convert_matrix(
    matrix: Any,
    source: str,
    axis_names: tuple[Any, Any] = (None, None),
    nouns: tuple[str, str] = ("gene", "sample"),
) -> pd.DataFrame:
    """`axis_names`, which a container stores separately, override the matrix's dimnames."""
    if isinstance(matrix, pd.DataFrame):
        return matrix.rename(columns=str)
    if (dimnames := get_slot(matrix, "Dimnames")) is not None:
        dimnames = list(dimnames.values() if isinstance(dimnames, Mapping) else dimnames)
        matrix = _convert_s4_matrix(matrix)
    else:
        dimnames = [
            matrix.coords[axis].values if axis in matrix.coords else None
            for axis in getattr(matrix, "dims", ())
        ]
        matrix = matrix.data if dimnames else matrix
    row_names, column_names = (
        default if names is None else names
        for names, default in zip(axis_names, dimnames or (None, None), strict=False)
    )
    return build_named_matrix(matrix, row_names, column_names, nouns, source)


def _convert_s4_matrix(matrix: Any) -> Any:
    """Convert a class of R's Matrix package, whose slots are named i, j, p and x."""
    i, j, p, x, shape = (get_slot(matrix, name) for name in ("i", "j", "p", "x", "Dim"))
    if i is None and j is None:
        return np.reshape(x, shape, order="F")
    x = np.ones(len(j if i is None else i)) if x is None else x
    if p is None:
        values = sparse.coo_array((x, (i, j)), tuple(shape))
    elif i is None:
        values = sparse.csr_array((x, j, p), tuple(shape))
    else:
        values = sparse.csc_array((x, i, p), tuple(shape))
    if str(get_slot(matrix, "class")[0])[1] == "s":  # symmetric, with one triangle stored
        values = values + values.T - sparse.diags_array(values.diagonal())
    return values


def read_r_network(file: InputFile, layout: TableLayout) -> tuple[pd.DataFrame, bool]:
    """A table, and whether it holds a graphNEL's edges, in their stored direction."""

    def is_supported(r_object: Any) -> bool:
        return hasattr(r_object, "edgeL") or is_matrix(r_object)

    graph = select_object(file, layout, is_supported, "graphNEL, data frame or matrix")
    if is_matrix(graph):
        return convert_matrix(graph, file.name), False
    edge_data = dict(graph.edgeData.data or {})
    rows = []
    for source, targets in graph.edgeL.items():
        for target in graph.nodes[np.asarray(targets["edges"], dtype=int) - 1]:
            weight = edge_data.get(f"{source}|{target}", {}).get("weight", [1.0])[0]
            rows.append((str(source), str(target), float(weight)))
    return pd.DataFrame(rows, columns=["source", "target", "weight"]), True


def read_r_table(file: InputFile) -> pd.DataFrame:
    return select_object(
        file, TableLayout(), lambda value: isinstance(value, pd.DataFrame), "data frame"
    )


def open_table(file: InputFile, ragged: bool = False) -> InputTable:
    """The table in a text file, a workbook or an R file."""
    if is_r_data(file):
        return FrameTable(read_r_table(file), file.name, TableLayout())
    return InputTable(file, TableLayout(), ragged=ragged)
