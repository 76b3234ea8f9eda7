import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def groups():
    """Simulate a samples × genes table of Gaussian groups, with each sample's class."""

    def simulate(sizes=(12, 10, 8), genes=40, effect_size=2.0, seed=0):
        rng = np.random.default_rng(seed)
        truth = np.repeat(np.arange(len(sizes)), sizes)
        centres = effect_size * rng.standard_normal((len(sizes), genes))
        values = centres[truth] + rng.standard_normal((len(truth), genes))
        frame = pd.DataFrame(values).rename(index="s{}".format, columns="g{}".format)
        return frame, pd.Series(truth, frame.index).map("class {}".format)

    return simulate


@pytest.fixture(scope="session")
def tumours(shared):
    """Read a labelled set of real samples by its file name."""
    from graphkin.io.cohorts.read import read_cohort_files

    def read(name):
        frame, classes, _ = read_cohort_files(shared / "data" / name, shared / "data" / name)
        samples = classes.index[classes != "non-SRBCT"]
        return frame.loc[samples], classes[samples]

    return read
