"""The preprocessing pipeline: from a `Cohort` to the matrix that is clustered."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.parallel import limit_blas_threads
from graphkin.data.cohort import Cohort, SampleMetadata
from graphkin.data.constraints import PriorKnowledge
from graphkin.data.sparse import to_dense
from graphkin.errors import GraphkinError
from graphkin.formatting import format_list
from graphkin.options.inputs import LINEAR_SCALE_TYPES, DataType
from graphkin.preprocessing.batches import remove_batch_effects
from graphkin.preprocessing.feature_selection import is_large_assay, select_highly_variable_genes
from graphkin.preprocessing.labels import encode_prior_knowledge, restrict_to_genes
from graphkin.preprocessing.normalisation import normalise_batches, normalise_expression
from graphkin.preprocessing.ordering import argsort_by_centroid_distance, argsort_rows
from graphkin.preprocessing.validation import validate_values


@dataclass(frozen=True)
class ItemMatrix:
    """Items × features, where the items are the samples or genes that will be clustered.

    Attributes
    ----------
    values : ndarray of shape (items, features)
    features : Index
        The names of the columns.
    input_names : Index
        The names of the items, in input order.
    order : ndarray of shape (items,)
        For each row, its index in `input_names`.
    """

    values: Floats
    features: pd.Index
    input_names: pd.Index
    order: Ints

    @property
    def names(self) -> pd.Index:
        """The names of the rows."""
        return self.input_names[self.order]


@dataclass(frozen=True)
class NormalisedItems(ItemMatrix):
    """An `ItemMatrix` of finite values on a log scale.

    Attributes
    ----------
    data_type : str
        The input's data type, as the option `kind` spells it.
    offset : float
        c in log2(x + c), or 0 without a log transform.
    observed_fraction : ndarray of shape (items,)
        The fraction of each row's values that were not imputed.
    depths : ndarray of shape (items,)
        The library size if the items are samples of counts, and otherwise 0.
    """

    data_type: DataType
    offset: float
    observed_fraction: Floats
    depths: Floats


@dataclass(frozen=True)
class PreparedDataset(NormalisedItems):
    """Normalised, batch-corrected items with their labels and constraints.

    Rows are sorted by content, so ties and random draws do not depend on the input order.

    Attributes
    ----------
    noun : {"sample", "gene"}
        What the items are.
    prior_knowledge
        The label codes and the constraints, by row.
    classes : Index
        The class name of each label code.
    metadata : SampleMetadata
        By item, in input order. For genes it has no columns.
    batches : ndarray of shape (items, batch columns), or None
    uncorrected : ndarray of shape (items, features)
        The values before batch correction.
    """

    noun: str
    prior_knowledge: PriorKnowledge
    classes: pd.Index
    metadata: SampleMetadata
    batches: Ints | None
    uncorrected: Floats

    @property
    def feature_noun(self) -> str:
        return "gene" if self.noun == "sample" else "sample"

    def get_class_names(self, codes: Ints) -> NDArray[np.object_]:
        """The class name of each label code, or None for −1."""
        return np.append(self.classes.to_numpy(object), [None])[codes]


def prepare_dataset(
    cohort: Cohort,
    *,
    items: str = "samples",
    limit_memory: bool = False,
    kind: DataType | None = None,
    log: str = "auto",
    max_missing: float = 0.5,
) -> PreparedDataset:
    """Validate, orient, sort and normalise the assay, join the labels, and correct batches.

    Parameters
    ----------
    cohort : Cohort
        With one assay. It is not modified.
    items : {"samples", "genes"}
        What the rows of the result are.
    limit_memory : bool
        Whether to restrict a large assay to its highly variable genes, if the items are samples.
    kind, log, max_missing
        As in `normalise_expression`.

    Returns
    -------
    PreparedDataset
    """
    assay, totals = cohort.assay, None
    if limit_memory and items == "samples" and is_large_assay(assay):
        assay, kind, totals = select_highly_variable_genes(assay, kind, log)
    frame = to_dense(assay)
    metadata = (
        cohort.metadata if items == "samples" else SampleMetadata(pd.DataFrame(index=frame.columns))
    )
    batches = metadata.encode_batches()
    settings = {"kind": kind, "log": log, "max_missing": max_missing}

    matrix = _orient_items(validate_values(frame), frame, items)
    matrix = _sort_features(matrix)
    matrix = _sort_items(matrix)
    if items == "samples":
        matrix = _normalise_samples(matrix, batches, totals, settings)
    else:
        matrix = _normalise_genes(matrix, settings)
    matrix = _sort_normalised_items(matrix)
    dataset = _join_labels(matrix, cohort, metadata, items)
    return dataset if batches is None else _correct_batches(dataset, batches)


def _orient_items(values: Floats, frame: pd.DataFrame, items: str) -> ItemMatrix:
    """Put the items in rows."""
    names, features = frame.axes
    if items == "genes":
        names, features, values = features, names, values.T
    if not names.is_unique:
        duplicates = format_list(names[names.duplicated()].unique())
        raise GraphkinError(f"The {items} need unique names, but {duplicates} repeat.")
    return ItemMatrix(values, features, names, np.arange(len(names)))


def _sort_features(matrix: ItemMatrix) -> ItemMatrix:
    """Sort the columns by name, and those of one name by their maximum."""
    columns = np.lexsort((np.fmax.reduce(matrix.values), matrix.features.to_numpy(str)))
    return replace(
        matrix, values=matrix.values.take(columns, axis=1), features=matrix.features[columns]
    )


def _sort_items(matrix: ItemMatrix) -> ItemMatrix:
    order = argsort_rows(matrix.values, matrix.input_names)
    return replace(matrix, values=matrix.values[order], order=order)


def _normalise_samples(
    matrix: ItemMatrix, batches: Ints | None, totals: Floats | None, settings: dict[str, Any]
) -> NormalisedItems:
    """`batches` and `totals` are in input order."""
    values, order = matrix.values, matrix.order
    totals = None if totals is None else totals[order]
    depths = np.nansum(values, axis=1) if totals is None else totals
    if batches is None:
        result = normalise_expression(values, totals=totals, **settings)
    else:
        result = normalise_batches(values, batches[order, 0], totals=totals, **settings)
    return NormalisedItems(
        result.values,
        matrix.features[result.retained_indices],
        matrix.input_names,
        order,
        result.data_type,
        result.offset,
        _compute_observed_fraction(result.imputed_indices[0], result.values.shape),
        depths * (result.data_type == "counts"),
    )


def _normalise_genes(matrix: ItemMatrix, settings: dict[str, Any]) -> NormalisedItems:
    """Genes that normalisation drops also leave `input_names`."""
    result = normalise_expression(matrix.values.T, **settings)
    values, order = np.ascontiguousarray(result.values.T), matrix.order[result.retained_indices]
    input_indices = np.sort(order)
    return NormalisedItems(
        values,
        matrix.features,
        matrix.input_names[input_indices],
        np.searchsorted(input_indices, order),
        result.data_type,
        result.offset,
        _compute_observed_fraction(result.imputed_indices[1], values.shape),
        np.zeros(len(values)),
    )


def _compute_observed_fraction(imputed_rows: Ints, shape: tuple[int, ...]) -> Floats:
    return 1 - np.bincount(imputed_rows, minlength=shape[0]) / shape[1]


def _sort_normalised_items(matrix: NormalisedItems) -> NormalisedItems:
    """The order of unlogged rows depends on their units, and order breaks ties, so sort again."""
    if matrix.data_type not in LINEAR_SCALE_TYPES:
        return matrix
    rows = argsort_by_centroid_distance(matrix.values)
    return replace(
        matrix,
        values=matrix.values[rows],
        order=matrix.order[rows],
        observed_fraction=matrix.observed_fraction[rows],
        depths=matrix.depths[rows],
    )


def _join_labels(
    matrix: NormalisedItems, cohort: Cohort, metadata: SampleMetadata, items: str
) -> PreparedDataset:
    names, labels, constraints = matrix.input_names, cohort.labels, cohort.constraints
    if items == "genes":
        labels, constraints = restrict_to_genes(cohort.assay.columns, names, labels, constraints)
    prior_knowledge, classes = encode_prior_knowledge(names, matrix.order, labels, constraints)
    return PreparedDataset(
        **vars(matrix),
        noun=items.removesuffix("s"),
        prior_knowledge=prior_knowledge,
        classes=classes,
        metadata=metadata,
        batches=None,
        uncorrected=matrix.values,
    )


def _correct_batches(dataset: PreparedDataset, batches: Ints) -> PreparedDataset:
    """`batches` is in input order."""
    batches = batches[dataset.order]
    classes = dataset.prior_knowledge.to_constraints(dataset.names).classes
    with limit_blas_threads():
        values = remove_batch_effects(dataset.uncorrected, batches, classes)
    return replace(dataset, values=values, batches=batches)
