"""The robustness experiment of Kraus et al."""

from dataclasses import dataclass

import pandas as pd

from graphkin.api.base_result import BaseResult
from graphkin.api.cohort import read_cohort
from graphkin.clustering.stability import run_stability_experiment
from graphkin.diagnostics.progress import show_elapsed_time
from graphkin.options.clustering import StabilityOptions
from graphkin.preprocessing.dataset import prepare_dataset


@dataclass(frozen=True, repr=False)
class Stability(BaseResult):
    command = "stability"
    decimals = 4

    summary: pd.DataFrame
    distribution: pd.DataFrame


@show_elapsed_time("Measuring stability")
def stability(options: StabilityOptions) -> Stability:
    """Measure how well `runs` resamples agree, for each `row` of (% held out, % constrained).

    `labels` are the true classes. Results are means over `draws` of the constrained samples, at
    k = 2 and at the number of classes unless `k` is given. The control repeats the first
    `noise_draws` of them on noise with the data's correlations; 0 leaves it out.

    Returns
    -------
    Stability
        `summary` has the Rand indices of each method, row and k; `distribution` their percentiles.
    """
    data = prepare_dataset(read_cohort(options), **options.get_preprocessing_arguments())
    return Stability(*run_stability_experiment(data, options))
