"""A labelled sparse matrix, such as single-cell counts that are too large to densify."""

from dataclasses import dataclass

import pandas as pd
from scipy.sparse import csc_array, csr_array

from graphkin.compute.arrays import Bools
from graphkin.errors import GraphkinError

MAX_STORED_VALUES = 250_000_000  # in one matrix; a sparse matrix stores no zeros


@dataclass(frozen=True)
class SparseTable:
    """The part of the DataFrame interface that readers need.

    pandas' sparse columns are too slow to transpose.
    """

    values: csr_array | csc_array
    index: pd.Index
    columns: pd.Index

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.index), len(self.columns)

    @property
    def axes(self) -> list[pd.Index]:
        return [self.index, self.columns]

    @property
    def T(self) -> SparseTable:
        return SparseTable(self.values.T, self.columns, self.index)

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, row_mask: Bools) -> SparseTable:
        return SparseTable(self.values[row_mask], self.index[row_mask], self.columns)


def to_dense(table: pd.DataFrame | SparseTable) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    if len(table.index) * len(table.columns) > MAX_STORED_VALUES:
        raise GraphkinError(
            f"As a dense matrix, the table is past the limit of {MAX_STORED_VALUES:,} values. "
            "Only the clustering of samples keeps it sparse. Keep only its variable genes."
        )
    return pd.DataFrame(table.values.astype(float).toarray(), *table.axes, copy=False)
