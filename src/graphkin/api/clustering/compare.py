"""The default clustering method against its baselines, given the same few labels."""

from dataclasses import dataclass

import pandas as pd

from graphkin.api.base_result import BaseResult
from graphkin.api.cohort import read_cohort
from graphkin.clustering.comparison import compare_methods
from graphkin.diagnostics.progress import show_elapsed_time
from graphkin.options.clustering import CompareOptions
from graphkin.preprocessing.dataset import prepare_dataset
from graphkin.preprocessing.validation import validate_values


@dataclass(frozen=True, repr=False)
class Comparison(BaseResult):
    command = "compare"
    decimals = 4

    scores: pd.DataFrame
    summary: pd.DataFrame


@show_elapsed_time("Comparing methods")
def compare(options: CompareOptions) -> Comparison:
    """Give each method `labelled` percent of the true `labels`, and score it on the rest.

    The score is the adjusted Rand index, with one cluster for each class. The default method is
    always among those compared.

    >>> import graphkin
    >>> points = [[0], [1], [2], [3], [10], [11], [12], [13]]
    >>> classes = list("aaaabbbb")
    >>> result = graphkin.compare(points, classes, labelled=0, draws=2, method="seeded-k-means")
    >>> result.summary[["method", "mean", "lead"]]
               method  mean  lead
    0     guided-walk   1.0   0.0
    1  seeded-k-means   1.0   0.0

    Returns
    -------
    Comparison
        `scores` has one row per method, percentage and draw. `summary` has their means, and in
        `lead` the default method's paired difference, with 95% confidence intervals.
    """
    cohort = read_cohort(options)
    data = prepare_dataset(cohort, **options.get_preprocessing_arguments())
    return Comparison(*compare_methods(data, validate_values(cohort.to_frame()), options))
