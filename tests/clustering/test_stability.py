from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score, rand_score

import graphkin
from graphkin.clustering.resampling import draw_resamples
from graphkin.io.results.write import read_result_table


def test_a_row_matches_scipy_with_pairwise_scoring(groups):
    frame, truth = groups(effect_size=0.5)
    frame = frame.sort_values("g0")  # the order in which resamples are drawn
    partitions = [
        pd.Series(hierarchy.cut_tree(hierarchy.ward(frame.iloc[items]), 3).ravel(), items)
        for items in draw_resamples(30, 6, 8, seed=0)
    ]
    aligned = [first.align(second, join="inner") for first, second in combinations(partitions, 2)]
    rand_indices = [rand_score(*pair) for pair in aligned]
    full_partition = hierarchy.cut_tree(hierarchy.ward(frame), 3).ravel()
    result = graphkin.stability(frame, truth, method="ward", row=[(20, 0)], k=3, runs=8)
    expected = {
        "median": np.median(rand_indices),
        "mean": np.mean(rand_indices),
        "max": max(rand_indices),
        "adjusted": np.mean([adjusted_rand_score(*pair) for pair in aligned]),
        "agreement": adjusted_rand_score(truth[frame.index], full_partition),
    }
    assert result.summary.loc[0, list(expected)].to_dict() == pytest.approx(expected)
    assert result.distribution.rand.iloc[[0, -1]].tolist() == pytest.approx(
        [min(rand_indices), max(rand_indices)]
    )


def test_a_row_does_not_depend_on_other_rows_methods_or_threads(groups):
    frame, truth = groups(effect_size=0.5)
    options = {"runs": 6, "draws": 3}
    alone = graphkin.stability(frame, truth, row=[(10, 20)], **options).summary
    rows = [(1, 0), (10, 10), (10, 20)]
    combined = graphkin.stability(
        frame[::-1], truth, method=["semigraster", "guided-walk"], row=rows, threads=2, **options
    ).summary
    pd.testing.assert_frame_equal(alone, combined.tail(2).reset_index(drop=True))


def test_constrained_samples_count_in_no_index():
    noise = np.random.default_rng(0).normal(size=(120, 3))
    classes = np.arange(120) % 2
    row = graphkin.stability(noise, classes, row=[(10, 70)], runs=2, draws=5, noise_draws=0).summary
    assert abs(row.agreement.item()) < 0.15  # about 0.5 if they did
    result = graphkin.cluster(noise, labels=classes, k=2, runs=3)
    assert result.stability["mean"].isna().all()  # every pair is fixed


def test_the_seed_sets_the_resamples(groups):
    frame, _ = groups(effect_size=0.3)
    first, repeated, second = (
        graphkin.cluster(frame, k=3, runs=5, seed=s).consensus for s in (1, 1, 2)
    )
    assert first.equals(repeated)
    assert not first.equals(second)


def test_the_command_tells_clusters_from_noise(command, groups, tmp_path):
    frame, truth = groups()
    frame.T.to_csv(tmp_path / "x.tsv", sep="\t", index_label="gene")
    truth.to_csv(tmp_path / "y.tsv", sep="\t", index_label="sample", header=["label"])
    arguments = ("stability", "--expression", tmp_path / "x.tsv", "--labels", tmp_path / "y.tsv")
    options = ("--runs", 20, "--draws", 2, "--out", tmp_path / "out")
    assert command(*arguments, "--row=10:0", "--row=10:20", *options)[0] == 0
    table = read_result_table(tmp_path / "out" / "summary.tsv")
    assert " ".join(table.columns[:7]) == "method cut constrained k median mean max"
    assert table[["constrained", "k"]].values.tolist() == [[0, 2], [0, 3], [20, 2], [20, 3]]
    at_three = table[table.k == 3]
    assert (at_three[["adjusted", "agreement"]] == 1).all(axis=None)
    assert (at_three.sizes == "12/10/8").all()
    assert (at_three.noise_adjusted < 0.95).all()
    for row, message in [("99:0", "leaves 0 samples"), ("10:120", "A row is two percentages")]:
        assert message in command(*arguments, "--row", row, *options)[2]


def test_the_default_is_stable_on_srbct(tumours):
    frame, classes = tumours("khan2001.rda")
    row = graphkin.stability(frame, classes, row=[(10, 10)], k=4, runs=30, noise_draws=0).summary
    assert row.adjusted.item() >= 0.85
