"""Assigning new samples to the clusters of an earlier run."""

from os import PathLike
from pathlib import Path

import pandas as pd

from graphkin.api.cohort import read_cohort
from graphkin.api.result_files import MODEL_FILE
from graphkin.clustering.assignment import assign_samples
from graphkin.clustering.model import ClusterModel
from graphkin.diagnostics.progress import show_elapsed_time
from graphkin.errors import GraphkinError, format_option
from graphkin.io.genes.names import read_names
from graphkin.io.results.record import warn_if_edited
from graphkin.options.clustering import AssignOptions
from graphkin.preprocessing.validation import validate_values


@show_elapsed_time("Assigning samples")
def assign(options: AssignOptions) -> pd.DataFrame:
    """Assign each new sample to a cluster of an earlier run, or to none.

    >>> import graphkin
    >>> result = graphkin.cluster([[0], [1], [2], [10], [11]], k=2, runs=0)
    >>> graphkin.assign(result, [[9], [1], [500]]).cluster.tolist()
    [2, 1, 0]

    Returns
    -------
    pandas.DataFrame
        One row per sample: sample, cluster (from 1, or 0 for none), class and confidence.
    """
    source = options.clusters
    model = _read_model(Path(source)) if isinstance(source, str | PathLike) else source.model
    if model.items != "sample":
        raise GraphkinError("These are clusters of genes. New samples need clusters of samples.")
    is_one_sample = isinstance(options.expression, pd.Series)
    frame = options.expression.to_frame().T if is_one_sample else read_cohort(options).to_frame()
    values, names = validate_values(frame), read_names(options.names)
    return assign_samples(model, values, frame.index, frame.columns, names, options)


def _read_model(directory: Path) -> ClusterModel:
    warn_if_edited(directory, MODEL_FILE)
    try:
        return ClusterModel.from_json((directory / MODEL_FILE).read_text("utf-8"))
    except GraphkinError:
        raise
    except OSError, ValueError, LookupError, TypeError, AttributeError:
        raise GraphkinError(
            f"{format_option('clusters', directory)} has no readable {MODEL_FILE}. Give a "
            "directory that `graphkin cluster` wrote. For one from graphkin 0.1, run it again."
        ) from None
