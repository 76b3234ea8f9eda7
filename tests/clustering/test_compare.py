import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score as ari

import graphkin
from graphkin.clustering import baselines
from graphkin.io.cohorts.read import read_cohort_files


@pytest.fixture
def study(tmp_path):
    values, classes = make_blobs(45, n_features=6, centers=3, cluster_std=5, random_state=1)
    frame = pd.DataFrame(values, index=[f"s{i}" for i in range(45)]).add_prefix("g")
    labels = pd.Series(np.array(list("abc"))[classes], frame.index, name="label")
    frame.T.to_csv(tmp_path / "x.tsv", sep="\t", index_label="gene")
    labels.to_csv(tmp_path / "y.tsv", sep="\t", index_label="sample")
    return frame, labels, ("--expression", tmp_path / "x.tsv", "--labels", tmp_path / "y.tsv")


@pytest.mark.parametrize("name", baselines.BASELINES)
def test_baselines_solve_an_easy_case(name):
    values, classes = make_blobs(60, n_features=80, centers=3, random_state=0)
    labels = np.where(np.arange(60) < 12, classes, -1)
    baseline = baselines.BASELINES[name]
    assert (
        ari(
            classes,
            baseline(baselines.normalise_coordinates(values), labels, 3, np.random.default_rng(0)),
        )
        == 1
    )


def test_cop_k_means_keeps_labels_that_the_data_dispute():
    rng = np.random.default_rng(0)
    labels = np.r_[0, 1, 2, 0, 1, 2, np.full(24, -1)]
    clusters = baselines.fit_cop_k_means(rng.normal(size=(30, 2)), labels, 4, rng)
    assert ari(labels[:6], clusters[:6]) == 1


def test_summary_is_the_paired_t_interval_of_the_scores(study):
    result = graphkin.compare(*study[:2], labelled=20, draws=6, method="logistic-regression")
    default_ari, baseline_ari = (
        group.ari.to_numpy() for _, group in result.scores.groupby("method")
    )
    row = result.summary.iloc[1]
    assert row["mean"] == pytest.approx(baseline_ari.mean())
    assert (row.lead_low, row.lead_high) == pytest.approx(
        tuple(stats.ttest_rel(default_ari, baseline_ari).confidence_interval())
    )


def test_labelled_samples_are_not_scored():
    noise = np.random.default_rng(0).normal(size=(200, 3))
    result = graphkin.compare(noise, np.arange(200) % 2, labelled=70, draws=5, method=[])
    assert abs(result.summary["mean"].item()) < 0.1  # about 0.5 if they were


def test_command_gives_the_same_bytes_on_any_threads(study, command, tmp_path):
    for threads in "12":
        options = ("--draws", 2, "--threads", threads, "--out", tmp_path / threads)
        assert command("compare", *study[2], *options)[0] == 0
    for name in ("scores.tsv", "summary.tsv", "run.json"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()
    summary = pd.read_csv(tmp_path / "1/summary.tsv", sep="\t")
    assert summary.groupby("labelled").size().to_dict() == {0: 6, 10: 12, 20: 12}
    assert json.loads((tmp_path / "1/run.json").read_text())["settings"]["name"] == "x"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--labelled", 99), "Cannot label 99%"),
        (("--labelled", "nan"), "labelled must be a number from 0"),
        (("--draws", 0), "draws must be"),
        (("--method", "oracle"), "not 'oracle'"),
    ],
)
def test_bad_options_are_named(study, command, tmp_path, options, message):
    code, _, error = command("compare", *study[2], *options, "--out", tmp_path / "out")
    assert code == 1
    assert message in error
    assert not (tmp_path / "out").exists()


def test_accuracy_on_srbct(shared):
    frame, labels, _ = read_cohort_files(*[shared / "data/khan2001.rda"] * 2, None)
    tumours = labels.index[labels != "non-SRBCT"]
    result = graphkin.compare(frame.loc[tumours], labels[tumours], draws=10, method=[])
    assert (result.summary["mean"] >= [0.8, 0.85, 0.9]).all()


@pytest.mark.parametrize(("name", "min_ari"), [("golub", 0.75), ("alon", 0.45), ("sorlie", 0.55)])
def test_accuracy_on_other_tumours(shared, name, min_ari):
    path = shared / f"data/{name}.RData"
    result = graphkin.compare(path, path, labelled=[10, 20], method="logistic-regression")
    by_method = result.summary.groupby("method")[["mean", "lead"]].mean()
    assert by_method.loc["guided-walk", "mean"] > min_ari
    assert by_method.loc["logistic-regression", "lead"] > 0.1
