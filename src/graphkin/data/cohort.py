"""A cohort: samples, their assays and their metadata."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from graphkin.compute.arrays import Ints
from graphkin.data.sparse import SparseTable, to_dense

type Assay = pd.DataFrame | SparseTable  # samples × features
type ItemLabels = Mapping[str, Hashable] | pd.Series | pd.DataFrame | ArrayLike


@dataclass(frozen=True)
class SampleMetadata:
    """The sample sheet, and the names of the columns that have a role in the analysis.

    Attributes
    ----------
    table : DataFrame
        One row per sample, in input order, with NaN for missing values. It may have no columns.
    batch : tuple of str
        The columns whose effects are removed.
    patient : str or None
        The column that identifies samples of one individual.
    time, event : str or None
        The survival columns. The event column holds 1, 0 (censored) or NaN.
    label_column : str or None
        The column that the labels were read from, if the user named one.
    """

    table: pd.DataFrame
    batch: tuple[str, ...] = ()
    patient: str | None = None
    time: str | None = None
    event: str | None = None
    label_column: str | None = None

    def encode_batches(self) -> Ints | None:
        """Samples × batch columns. Codes follow the sorted batch names, not the row order."""
        codes = [pd.factorize(self.table[column], sort=True)[0] for column in self.batch]
        return np.column_stack(codes) if codes else None


@dataclass(frozen=True)
class Cohort:
    """The samples of a study as they were read: not validated, sorted or normalised.

    Attributes
    ----------
    samples : Index
        The sample names, in input order.
    assays : mapping of str to DataFrame or SparseTable
        By assay name, a samples × features matrix in the input's units, with NaN for missing
        values. The readers currently produce one assay, named "expression".
    metadata : SampleMetadata
    labels : mapping, Series, DataFrame, array-like or None
        The known classes, by name or by position. Like the constraints, they refer to the items
        that will be clustered, which may be genes, and preprocessing matches their names.
    constraints : DataFrame or None
        The columns `a`, `b` and `link`, which is "must" or "cannot".
    """

    samples: pd.Index
    assays: Mapping[str, Assay]
    metadata: SampleMetadata
    labels: ItemLabels | None = None
    constraints: pd.DataFrame | None = None

    @property
    def assay(self) -> Assay:
        """The only assay. A cohort with several raises ValueError."""
        (assay,) = self.assays.values()
        return assay

    def to_frame(self) -> pd.DataFrame:
        """The only assay as a dense samples × features DataFrame."""
        return to_dense(self.assay)
