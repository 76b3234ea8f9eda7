"""Hold-out evaluation of ranking methods on known gene sets."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from graphkin.compute.arrays import MEGABYTE, Floats, Ints
from graphkin.compute.shards import get_shard_slice
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_count
from graphkin.options.ranking import EvaluateOptions
from graphkin.ranking.graph import RankingGraph
from graphkin.ranking.holdout import HoldOutSplit, rank_held_out_genes, split_members
from graphkin.ranking.methods import RankingMethod
from graphkin.ranking.metrics import compute_precisions
from graphkin.ranking.multilayer import MultilayerNetwork
from graphkin.ranking.rank_table import RANK_COLUMNS, TUNABLE_SETTINGS

COVERAGE_COLUMNS = ["set", "members", "in_network", "status", "same_as", "missing"]


def select_evaluation_sets(
    matched_sets: Mapping[str, tuple[Ints, list[str]]],
    network_name: str,
    min_size: int,
    max_size: int,
) -> tuple[dict[str, Ints], pd.DataFrame]:
    """Keep the sets of a usable size, and merge identical ones.

    Parameters
    ----------
    matched_sets
        By set: its gene indices in ascending order, and the names that the network lacks.
    network_name
        For the error if no set is usable.
    min_size, max_size
        Inclusive limits on a set's number of genes in the network.

    Returns
    -------
    sets : dict
        The gene indices of each selected set.
    coverage : DataFrame
        coverage.tsv, with a row for each of `matched_sets`.
    """
    sets: dict[str, Ints] = {}
    first_names: dict[bytes, str] = {}
    rows = []
    for name, (members, missing) in matched_sets.items():
        same_as = ""
        if not min_size <= len(members) <= max_size:
            status = "too small" if len(members) < min_size else "too large"
        elif (first_name := first_names.setdefault(members.tobytes(), name)) != name:
            status, same_as = "merged", first_name
        else:
            status, sets[name] = "used", members
        listed_count = len(members) + len(missing)
        rows.append((name, listed_count, len(members), status, same_as, ", ".join(missing)))
    coverage = pd.DataFrame(rows, columns=COVERAGE_COLUMNS)
    matched_count, member_count = coverage.in_network.sum(), coverage.members.sum()
    if not sets:
        raise GraphkinError(
            f"No set has {min_size} to {max_size} members in {network_name}, which holds "
            f"{matched_count:,} of {format_count(member_count, 'listed member')}. Check that both "
            f"use the same gene names, or change {format_option('min_size', min_size)} and "
            f"{format_option('max_size', max_size)}."
        )
    status_counts = coverage.status.value_counts()
    emit(
        "evaluation_sets_selected",
        used_count=len(sets),
        set_count=len(coverage),
        matched_count=matched_count,
        member_count=member_count,
        too_small_count=status_counts.get("too small", 0),
        too_large_count=status_counts.get("too large", 0),
        merged_count=status_counts.get("merged", 0),
        min_size=min_size,
        max_size=max_size,
    )
    return sets, coverage


def evaluate_methods(
    multilayer: MultilayerNetwork, sets: dict[str, Ints], options: EvaluateOptions
) -> pd.DataFrame:
    """Rank the held-out members of each set with each method.

    Parameters
    ----------
    multilayer
        The network to rank on.
    sets
        The gene indices of each set, in ascending order.
    options
        Supplies `methods`, `folds`, `shard`, `seed`, `threads` and `memory` (in MB).

    Returns
    -------
    DataFrame
        `RANK_COLUMNS`, with a row for each method and each member of the shard's sets.
    """
    set_names, splits = [], []
    for name in list(sets)[get_shard_slice(options.shard)]:
        for split in split_members(sets[name], options.folds, options.seed):
            set_names += [name] * len(split.held_out)
            splits.append(split)
    if not splits:
        return pd.DataFrame(columns=RANK_COLUMNS)
    held_out = multilayer.network.genes[np.concatenate([split.held_out for split in splits])]
    keys = pd.DataFrame({"set": np.array(set_names, object), "held_out": held_out})
    tables = [
        keys.assign(**_evaluate_method(multilayer.graph, method, splits, options))
        for method in options.methods
    ]
    return pd.concat(tables)[RANK_COLUMNS]


def _evaluate_method(
    graph: RankingGraph, method: RankingMethod, splits: list[HoldOutSplit], options: EvaluateOptions
) -> dict[str, Any]:
    """The method's columns of ranks.tsv."""
    scorer = graph.get_scorer(method, options.seed)
    higher, tied, error = rank_held_out_genes(
        graph, scorer, splits, options.threads, options.memory * MEGABYTE, method.label
    )
    method.emit_error_bound(method.label, float(error.max()))
    is_reached = higher < graph.gene_count
    bounds = np.cumsum([len(split.held_out) for split in splits])[:-1]
    precisions = map(
        compute_precisions, np.split(higher, bounds), np.split(tied, bounds), strict=True
    )
    return {
        "method": method.name,
        "better": higher,
        "tied": tied,
        "reached": is_reached,
        "precision": np.concatenate(list(precisions)) * is_reached,
        "error": _round_error_bound(error),
        **{name: float(getattr(method, name, np.nan)) for name in TUNABLE_SETTINGS},
    }


def _round_error_bound(error: Floats) -> Floats:
    """Up to a power of ten: still a bound, but independent of shards and batch sizes."""
    return 10 ** np.ceil(np.log10(np.maximum(error, 1e-10)))
