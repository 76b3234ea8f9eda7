"""Joining labels and constraints to the items of a matrix by name."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from graphkin.compute.arrays import Bools, Ints
from graphkin.data.cohort import ItemLabels
from graphkin.data.constraints import PriorKnowledge
from graphkin.data.sample_names import get_sample_indices
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.formatting import format_list


def encode_prior_knowledge(
    input_names: pd.Index, order: Ints, labels: ItemLabels | None, constraints: pd.DataFrame | None
) -> tuple[PriorKnowledge, pd.Index]:
    """The labels and constraints as indices into `input_names[order]`, and the class names."""
    names = input_names[order]
    codes, classes = np.full(len(names), -1), pd.Index([])
    if labels is not None and len(by_name := _to_label_series(labels, input_names)):
        classes = pd.Index(sorted(set(by_name), key=str), dtype=object)
        rows = _locate_items(names, by_name.index, "the labels")
        codes[rows] = row_codes = classes.get_indexer(by_name)
        if len(conflicts := names[rows[codes[rows] != row_codes]].unique()):
            raise GraphkinError(f"The labels give more than one class to {format_list(conflicts)}.")
    links = np.empty((0, 3), dtype=np.intp)
    if constraints is not None and len(constraints):
        endpoint_names = pd.Index([*constraints.a, *constraints.b])
        endpoints = _locate_items(names, endpoint_names, "the constraints").reshape(2, -1)
        links = np.column_stack([*np.sort(endpoints, axis=0), constraints.link == "must"])
        links = np.unique(links, axis=0)
        if duplicate_count := len(constraints) - len(links):
            emit("duplicate_constraints_merged", duplicate_count=duplicate_count)
    return PriorKnowledge(codes, links[:, :2], links[:, 2] == 1), classes


def restrict_to_genes(
    genes: pd.Index,
    retained_genes: pd.Index,
    labels: ItemLabels | None,
    constraints: pd.DataFrame | None,
) -> tuple[pd.Series, pd.DataFrame | None]:
    """Drop the labels and constraints of the `genes` that are not among `retained_genes`."""

    def is_retained(names: Iterable[Hashable], source: str = "the constraints") -> Bools:
        return genes[_locate_items(genes, pd.Index(names), source)].isin(retained_genes)

    by_name = _to_label_series(labels, genes)
    label_mask = is_retained(by_name.index, "the labels")
    dropped_count = (~label_mask).sum()
    if constraints is not None:
        constraint_mask = is_retained(constraints.a) & is_retained(constraints.b)
        dropped_count += (~constraint_mask).sum()
        constraints = constraints[constraint_mask]
    if dropped_count:
        emit("labels_of_dropped_genes", dropped_count=dropped_count)
    return by_name[label_mask], constraints


def _to_label_series(labels: Any, names: pd.Index) -> pd.Series:
    """Labels by name. A sequence is matched by position, with None or −1 for unlabelled."""
    if isinstance(labels, pd.DataFrame) and labels.shape[1] in (1, 2):
        labels = labels.set_index(labels.columns[0]) if labels.shape[1] == 2 else labels
        labels = labels.iloc[:, 0]
    if labels is None or isinstance(labels, Mapping | pd.Series):
        by_name = pd.Series(labels, dtype=object).dropna()
        if (by_name == -1).any():
            emit("minus_one_is_class")
        return by_name[by_name != ""]
    if np.shape(labels) != (len(names),):
        raise GraphkinError(
            f"Give the labels as a mapping from name to label, or as {len(names):,} values."
        )
    by_name = pd.Series(np.asarray(labels, dtype=object), names, dtype=object).dropna()
    return by_name[~by_name.isin([-1, ""])]


def _locate_items(items: pd.Index, names: pd.Index, source: str) -> Ints:
    indices = items.get_indexer(names)
    return indices if (indices >= 0).all() else get_sample_indices(items, names, source)
