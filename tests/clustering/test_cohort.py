"""From a user's inputs to a `Cohort`, and from there to a `PreparedDataset`."""

import numpy as np
import pandas as pd

from graphkin.api.cohort import read_cohort
from graphkin.options.clustering import ClusterOptions
from graphkin.preprocessing.dataset import prepare_dataset

SAMPLES = pd.Index(["d", "b", "a", "c"])
FRAME = pd.DataFrame({"y": [5.0, 1, np.nan, 2], "x": [9.0, 1, 0, 8], "z": 3.0}, SAMPLES)
METADATA = pd.DataFrame({"sample": list("abcd"), "site": list("ppqq")})


def test_a_cohort_keeps_the_input_order_and_preprocessing_does_not_modify_it():
    options = ClusterOptions(
        expression=FRAME.copy(), metadata=METADATA, batch="site", labels={"c": "ill"}
    )
    cohort = read_cohort(options)
    assert list(cohort.assays) == ["expression"] and cohort.samples.equals(SAMPLES)
    assert list(cohort.metadata.table.site) == list("qppq")
    dataset = prepare_dataset(cohort)
    pd.testing.assert_frame_equal(cohort.to_frame(), FRAME)
    assert list(dataset.names) == list("abcd") and list(dataset.features) == ["x", "y"]
    assert dataset.observed_fraction.tolist() == [0.5, 1, 1, 1]
    assert dataset.prior_knowledge.labels.tolist() == [-1, -1, 0, -1]
    np.testing.assert_allclose(dataset.values[:2].mean(axis=0), dataset.values[2:].mean(axis=0))


def test_dropped_genes_lose_their_labels():
    options = ClusterOptions(expression=FRAME, items="genes", labels={"x": "up", "z": "flat"})
    dataset = prepare_dataset(read_cohort(options), items="genes")
    assert list(dataset.input_names) == ["y", "x"] and list(dataset.classes) == ["up"]
