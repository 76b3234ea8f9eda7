"""Choosing a method's settings by cross-validation over gene sets."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from graphkin.compute.arrays import Ints
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_list
from graphkin.ranking.graph import WeightedQuery
from graphkin.ranking.methods import RankingMethod
from graphkin.ranking.rank_table import (
    TUNABLE_SETTINGS,
    compute_row_reciprocal_ranks,
    group_by_variant,
)

TUNING_FOLD_COUNT = 5


def select_tuning_sets(
    matched_sets: Mapping[str, tuple[Ints, list[str]]], queries: Iterable[WeightedQuery]
) -> dict[str, Ints]:
    """The gene indices of the non-empty sets that share no gene with any query."""
    query_genes = np.concatenate([query.members for query in queries])
    sets = {
        name: genes
        for name, (genes, _) in matched_sets.items()
        if len(genes) and not np.isin(genes, query_genes).any()
    }
    if not sets:
        raise GraphkinError(
            f"{format_option('tune_sets')} needs sets in the network that share no gene with the "
            "query."
        )
    emit("tuning_sets_selected", set_count=len(sets))
    return sets


def assign_disjoint_folds(sets: Ints, genes: Ints, fold_count: int) -> Ints:
    """A fold for each set, from (set, gene) pairs. Sets that share a gene share a fold."""
    membership = csr_array((np.ones(len(sets)), (sets, genes)))
    components = connected_components(membership @ membership.T, directed=False)[1]
    component_sizes = np.bincount(components[sets])
    folds, fold_sizes = np.empty(len(component_sizes), int), np.zeros(fold_count, int)
    for component in np.argsort(-component_sizes, kind="stable"):
        folds[component] = fold_sizes.argmin()
        fold_sizes[folds[component]] += component_sizes[component]
    return folds[components]


def cross_validate_settings(ranks: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Rank each fold of sets with the settings of best mean reciprocal rank on the other folds.

    Parameters
    ----------
    ranks : DataFrame
        `RANK_COLUMNS`. Every variant has the same held-out genes, in the same order.

    Returns
    -------
    tuned_ranks : DataFrame
        The selected rows of `ranks`, as the method "NAME (tuned)".
    tuning : DataFrame
        tuning.tsv: the settings selected for each method and fold, and last for the fold "all".
    """
    tuned_ranks, choices = [], []
    for method, rows in ranks.groupby("method"):
        variants = list(group_by_variant(rows).values())
        if len(variants) == 1:
            continue
        sets, genes = (pd.factorize(variants[0][column])[0] for column in ("set", "held_out"))
        folds = assign_disjoint_folds(sets, genes, TUNING_FOLD_COUNT)[sets]
        if not folds.any():
            raise GraphkinError(
                "Tuning needs sets that share no gene, directly or through other sets. "
                f"Give more sets, or lower {format_option('max_size')}."
            )
        reciprocal_ranks = np.array([compute_row_reciprocal_ranks(variant) for variant in variants])
        for fold in [*np.unique(folds), -1]:  # no set is in fold −1, so it trains on all
            best = variants[reciprocal_ranks[:, folds != fold].sum(axis=1).argmax()]
            tuned_ranks.append(best[folds == fold].assign(method=f"{method} (tuned)"))
            fold_name = "all" if fold < 0 else str(fold + 1)
            choices.append({"method": method, "fold": fold_name, **best.iloc[0][TUNABLE_SETTINGS]})
    if not tuned_ranks:
        names = format_list(map(format_option, TUNABLE_SETTINGS), last="or")
        raise GraphkinError(f"There is nothing to tune. Compare several values of {names}.")
    tuning = pd.DataFrame(choices)
    for _, choice in tuning[tuning.fold == "all"].iterrows():
        emit("settings_tuned", method=choice.method, settings=_get_settings(choice))
    return pd.concat(tuned_ranks).assign(**dict.fromkeys(TUNABLE_SETTINGS, np.nan)), tuning


def _get_settings(choice: pd.Series) -> dict[str, float]:
    """The settings in a row of tuning.tsv that its method has."""
    return choice[TUNABLE_SETTINGS].dropna().to_dict()


def apply_tuned_settings(method: RankingMethod, tuning: pd.DataFrame) -> RankingMethod:
    """`method` at the settings that its table `tuning` selects on all the sets."""
    return type(method)(**method.explicit | _get_settings(tuning.iloc[-1]))
