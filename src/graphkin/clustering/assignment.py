"""Assigning new samples to the clusters of a `ClusterModel`."""

import numpy as np
import pandas as pd

from graphkin.clustering.centroids import MIN_STANDARDISED_SAMPLES
from graphkin.clustering.model import ClusterModel
from graphkin.compute.arrays import Floats, Ints
from graphkin.compute.parallel import limit_blas_threads
from graphkin.data.gene_names import GeneNames, NameLookup
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_count, format_list
from graphkin.options.clustering import AssignOptions
from graphkin.options.inputs import LINEAR_SCALE_TYPES
from graphkin.preprocessing.data_type import MAX_LOG_VALUE, detect_data_type, has_zeros_as_missing
from graphkin.preprocessing.normalisation import apply_log_transform, get_scaling_power

MIN_SHARED_GENES = 50  # or half of the model's genes, if that is fewer
MIN_SHARED_FRACTION = 0.1  # of the shorter gene list; other identifiers overlap a little by chance
UNASSIGNED_CLASS = "none of these"


def assign_samples(
    model: ClusterModel,
    values: Floats,
    samples: pd.Index,
    genes: pd.Index,
    names: GeneNames | None,
    options: AssignOptions,
) -> pd.DataFrame:
    """Match the genes, transform the values, and assign each sample to its nearest centroid.

    Parameters
    ----------
    model : ClusterModel
        Of samples.
    values : (samples, genes) float
        In any unit, with NaN for missing values.
    samples, genes : pandas.Index
        The names of the rows and columns.
    names : GeneNames or None
        Maps between the identifiers of the model and of `genes`.
    options : AssignOptions

    Returns
    -------
    pandas.DataFrame
        One row per sample: sample, cluster (from 1, or 0 for none), class and confidence.
    """
    model_indices, columns = _match_genes(model, values, samples, genes, names)
    if len(empty := samples[np.isnan(values[:, columns]).all(axis=1)]):
        raise GraphkinError(f"No gene of the clusters has a value in {format_list(empty)}.")
    order = np.argsort(samples.map(str), kind="stable")  # so that rounding ignores the input order
    logs = _transform_values(values[order], columns, model, model_indices, options)
    with limit_blas_threads():
        assignment = model.centroids.subset(model_indices).assign(logs)
    inverse = np.argsort(order)
    clusters = assignment.clusters[inverse]
    confidence = np.minimum(assignment.confidence[inverse], np.array(model.ceilings)[clusters])
    if model.without_batches:
        emit("model_was_batch_corrected")
    if assignment.proportions is None:
        emit("samples_assigned_individually")
    else:
        emit("samples_standardised_for_assignment", proportions=assignment.proportions)
    if len(outliers := samples[clusters < 0]):
        min_count = MIN_STANDARDISED_SAMPLES if len(samples) < MIN_STANDARDISED_SAMPLES else None
        emit("samples_fit_no_cluster", samples=list(outliers), min_sample_count=min_count)
    return pd.DataFrame({
        "sample": samples.to_flat_index(),
        "cluster": clusters + 1,
        "class": np.array([*model.classes, UNASSIGNED_CLASS], dtype=object)[clusters],
        "confidence": confidence if len(model.classes) > 1 else np.nan,
    })  # fmt: skip


def _match_genes(
    model: ClusterModel, values: Floats, samples: pd.Index, genes: pd.Index, names: GeneNames | None
) -> tuple[Ints, Ints]:
    """The shared genes' indices in the model and in `genes`: by id, by symbol, or via `names`."""
    observed = np.flatnonzero(~np.isnan(values).all(axis=0))
    input_genes = list(genes[observed].to_flat_index().map(str))
    spellings = [(model.genes, input_genes), (model.symbols, input_genes)]
    if names:
        model_ids, input_ids = ([i or "" for i in names.get_ids(ids)] for ids in spellings[0])
        spellings.append((model_ids, input_ids))
    columns = np.full(len(model.genes), -1)
    for model_ids, input_ids in spellings:
        positions = NameLookup(input_ids).find_indices(filter(None, model_ids))
        for index in np.flatnonzero(columns < 0):
            if len(matches := positions.get(model_ids[index], [])) == 1:
                columns[index] = observed[matches[0]]
    model_indices = np.flatnonzero(columns >= 0)
    min_count = max(
        min(MIN_SHARED_GENES, -(-len(columns) // 2)),
        int(MIN_SHARED_FRACTION * min(len(columns), len(input_genes))),
    )
    if len(model_indices) < min_count:
        if samples.map(str).isin(model.genes).sum() >= min_count:
            raise GraphkinError("The new table has genes where samples belong. Transpose it.")
        raise GraphkinError(
            f"The new samples have {len(model_indices):,} of the clusters' "
            f"{format_count(len(columns), 'gene')}, and need {min_count}. The clusters have "
            f"{format_list(model.genes, 3)}; the table has {format_list(input_genes, 3)}. "
            f"If these are other identifiers, give a table of them as {format_option('names')}."
        )
    emit("model_genes_matched", count=len(model_indices), model_gene_count=len(columns))
    return model_indices, columns[model_indices]


def _transform_values(
    values: Floats, columns: Ints, model: ClusterModel, model_indices: Ints, options: AssignOptions
) -> Floats:
    """The shared genes on a log scale: that of the training samples, if both were unlogged."""
    # Too few samples cannot show their data type, and are assumed to have the model's.
    is_small = len(values) < MIN_STANDARDISED_SAMPLES
    assume_logs = (
        is_small and model.kind not in LINEAR_SCALE_TYPES and np.nanmax(values) <= MAX_LOG_VALUE
    )
    is_logged = options.log == "no" or (assume_logs and options.log == "auto")
    data_type = options.kind or (
        "logs" if is_logged else detect_data_type(values, options.log == "yes")
    )
    if data_type == "intensities" and has_zeros_as_missing(values):
        values = np.where(values == 0, np.nan, values)
    if data_type not in LINEAR_SCALE_TYPES:
        return values[:, columns]
    if model.kind not in LINEAR_SCALE_TYPES:
        emit("new_samples_transformed", transform=apply_log_transform(values, data_type)[0])
        return values[:, columns]
    values = np.maximum(values[:, columns], 0)
    reference = np.exp2(model.centroids.profile[model_indices]) - model.offset
    is_high = (reference >= np.quantile(reference, 0.75)) & (reference > 0)
    factors = np.nanmedian(values[:, is_high] / reference[is_high], axis=1)
    factors = np.where(factors > 0, factors, np.nanmean(values, axis=1) / reference.mean())
    factors = np.where(factors > 0, factors, 1) ** get_scaling_power(model.kind, len(model.genes))
    return np.log2(values / factors[:, None] + model.offset)
