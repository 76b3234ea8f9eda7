"""What the public functions accept."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import sparray

from graphkin.data.network import Network

type File = str | PathLike[str]
type Files = File | Sequence[File]
type Layout = Mapping[str, Any]
type Gene = str | int

# A networkx or igraph graph serves too; neither library is required.
type NetworkSource = Network | File | pd.DataFrame | sparray
type Networks = NetworkSource | Sequence[NetworkSource]
type Genes = Gene | Iterable[Gene] | Mapping[str, float] | pd.Series | pd.DataFrame
type Background = File | Iterable[Gene] | pd.DataFrame
type Sets = File | Mapping[str, Iterable[str]]
type Annotations = Sets | Sequence[Sets]

# Samples in rows. An AnnData object serves too.
type Expression = File | pd.DataFrame | ArrayLike | sparray
type Labels = File | Mapping[str, Hashable] | pd.Series | pd.DataFrame | ArrayLike
type Clusters = Any  # a directory that `cluster` wrote, or its result
type Sheet = File | pd.DataFrame  # a row for each sample
type Pairs = File | pd.DataFrame | Iterable[tuple[Hashable, Hashable, str]]
