"""The result of an evaluation, and merging several."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from graphkin.api.base_result import BaseResult
from graphkin.api.types import File
from graphkin.errors import GraphkinError
from graphkin.io.results.record import warn_if_edited
from graphkin.io.results.write import read_result_table
from graphkin.options.declare import to_list
from graphkin.options.ranking import SummariseOptions
from graphkin.ranking.rank_table import RANK_COLUMNS, RANK_DTYPES, TRAILING_SETTINGS
from graphkin.ranking.summary import merge_evaluations, summarise_ranks


@dataclass(frozen=True, repr=False)
class Evaluation(BaseResult):
    """The tables of `graphkin evaluate`, named as its files are. Top-k values are in percent."""

    command = "evaluate"

    ranks: pd.DataFrame
    summary: pd.DataFrame
    differences: pd.DataFrame
    per_set: pd.DataFrame
    curve: pd.DataFrame
    coverage: pd.DataFrame
    tuning: pd.DataFrame | None = None


type Evaluations = Evaluation | File | Sequence[Evaluation | File]


def _load_ranks_and_coverage(source: Evaluation | File) -> tuple[pd.DataFrame, pd.DataFrame]:
    if isinstance(source, Evaluation):
        return source.ranks, source.coverage
    ranks_path, coverage_path = Path(source, "ranks.tsv"), Path(source, "coverage.tsv")
    if missing := [path.name for path in (ranks_path, coverage_path) if not path.is_file()]:
        raise GraphkinError(f"{source} has no {missing[0]}. Give directories that evaluate wrote.")
    warn_if_edited(Path(source), ranks_path.name, coverage_path.name)
    ranks = read_result_table(ranks_path)
    coverage = read_result_table(coverage_path, ["same_as", "missing"])
    # Earlier releases did not write these columns.
    absent = (name for name in (*TRAILING_SETTINGS, "precision") if name not in ranks)
    ranks = ranks.assign(**dict.fromkeys(absent, np.nan))
    try:
        return ranks[RANK_COLUMNS].astype(RANK_DTYPES), coverage
    except KeyError, ValueError:
        raise GraphkinError(f"{ranks_path} is not as evaluate wrote it. Run it again.") from None


def summarise(options: SummariseOptions) -> Evaluation:
    """Merge evaluations, or their directories, of other shards or methods on the same sets.

    Returns
    -------
    Evaluation
        The tables that one run of `evaluate` with all those shards and methods would give.
    """
    evaluations = [_load_ranks_and_coverage(source) for source in to_list(options.results)]
    ranks, coverage = merge_evaluations(evaluations)
    return Evaluation(coverage=coverage, **summarise_ranks(ranks, options))
