"""Checks that the input can be clustered as requested."""

import pandas as pd

from graphkin.data.cohort import SampleMetadata
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_count
from graphkin.preprocessing.dataset import PreparedDataset


def validate_item_count(item_count: int, items: str, k: int | None) -> None:
    """`items` is "samples" or "genes"."""
    count = format_count(item_count, items.removesuffix("s"))
    if item_count < 2:
        raise GraphkinError(f"Clustering needs at least 2 {items}, but the table has {count}.")
    if k and k > item_count:
        raise GraphkinError(
            f"{format_option('k', k)}, but the table has only {count}. "
            "Lower it, or check the table's orientation."
        )


def validate_batches(data: PreparedDataset, sheet: SampleMetadata) -> None:
    """Reject a batch column whose every level has labels of exactly one class."""
    if len(data.classes) < 2:
        return
    is_labelled = data.prior_knowledge.labels >= 0
    for column in sheet.batch:
        batches = sheet.table[column].iloc[data.order]
        labels = pd.Series(data.prior_knowledge.labels[is_labelled]).groupby(
            batches[is_labelled].to_numpy()
        )
        if len(labels) == batches.nunique() and labels.nunique().max() == 1:
            raise GraphkinError(
                f"{format_option('batch', column)} cannot be told from the classes: it is "
                f"confounded with them, as no {column} holds labels of two classes. Removing it "
                "would remove the classes. Label two classes within one batch, or leave it out."
            )
