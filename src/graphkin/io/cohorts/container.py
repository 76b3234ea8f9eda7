"""What the readers of all expression formats return: named layers, and any sample metadata."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphkin.compute.arrays import MAX_DENSE_VALUES
from graphkin.data.sparse import MAX_STORED_VALUES, SparseTable, to_dense
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.formatting import format_list
from graphkin.io.tables.layout import TableLayout

GENES_IN_ROWS, SAMPLES_IN_ROWS = "genes-in-rows", "samples-in-rows"


@dataclass(frozen=True)
class MatrixContainer:
    layers: Mapping[str, Callable[[], pd.DataFrame]]  # by name, a function that reads the layer
    default_layer: str | None  # the one that the format's own tools use
    orientation: str | None  # None if the format does not define it
    metadata: pd.DataFrame | None = None
    is_table: bool = False  # whether it may have numeric columns that are not samples

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        orientation: str | None,
        metadata: pd.DataFrame | None = None,
        is_table: bool = False,
    ) -> MatrixContainer:
        return cls({"": lambda: frame}, "", orientation, metadata, is_table)

    def read_layer(self, layout: TableLayout, source: str) -> pd.DataFrame:
        """Read the layer that `layout` names, or the default, or the only one."""
        names = list(self.layers)
        layer = layout.layer or self.default_layer or (names[0] if len(names) == 1 else None)
        if layer is None or layer not in names:
            available = format_list(names, 20) if any(names) else "none"
            raise GraphkinError(
                f"Of {source}, one layer must be chosen; it has {available}. "
                + layout.format_hint("layer=NAME")
            )
        if other_layers := [name for name in names if name != layer]:
            emit("layer_selected", source=source, layer=layer, other_layers=other_layers)
        return self.layers[layer]()


def check_value_count(value_count: float, source: str) -> None:
    """`value_count` excludes the zeros of a sparse matrix."""
    if value_count > MAX_STORED_VALUES:
        raise GraphkinError(
            f"{source} is past the limit of {MAX_STORED_VALUES:,} values. "
            "Keep only its variable genes."
        )


def build_named_matrix(
    values: Any, row_names: Any, column_names: Any, nouns: tuple[str, str], source: str
) -> Any:
    """A DataFrame, or a `SparseTable` if large. Missing names are generated, such as gene01."""
    check_value_count(max(values.size, *values.shape), source)
    axes = []
    for names, noun, length in zip((row_names, column_names), nouns, values.shape, strict=True):
        if names is not None and len(names) != length:
            raise GraphkinError(
                f"{source} has {length:,} {noun}s, but {len(names):,} names for them."
            )
        generated = (f"{noun}{number:0{len(str(length))}}" for number in range(1, length + 1))
        axes.append(list(generated if names is None else map(str, names)))
    if values.dtype.kind not in "biuf":
        raise GraphkinError(f"The matrix in {source} holds text. Save it with numbers only.")
    if sparse.issparse(values):
        table = SparseTable(sparse.csr_array(values), *map(pd.Index, axes))
        return table if values.shape[0] * values.shape[1] > MAX_DENSE_VALUES else to_dense(table)
    values = values if np.ma.isMaskedArray(values) else np.asarray(values)
    return pd.DataFrame(np.ma.filled(values.astype(float, copy=False), np.nan), *axes, copy=False)


def is_class_header(names: list[str]) -> bool:
    """Whether a header gives each sample's class instead of a unique name."""
    return len(names) > 3 and 2 * len(set(names)) <= len(names) and all(names)


def make_sample_names(classes: list[str]) -> list[str]:
    """
    >>> make_sample_names(["AML", "ALL", "AML"])
    ['AML (1)', 'ALL (1)', 'AML (2)']
    """
    counts: Counter[str] = Counter()
    names = []
    for class_name in classes:
        counts[class_name] += 1
        names.append(f"{class_name} ({counts[class_name]})")
    return names
