import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score as ari

import graphkin
from graphkin import GraphkinError
from graphkin.clustering.artefacts import MIN_MEDIAN_SHIFT
from graphkin.diagnostics import collect_diagnostics
from graphkin.io.cohorts.metadata import read_metadata
from graphkin.preprocessing.batches import remove_batch_effects
from graphkin.stats import ALPHA
from graphkin.stats.association import (
    SIMULATED_TABLE_COUNT,
    run_chi_squared_test,
    run_kruskal_wallis_test,
)
from graphkin.stats.survival import estimate_kaplan_meier, run_log_rank_test

# Freireich's leukaemia trial, whose log-rank statistic is 16.79 in every textbook.
TREATED = [6, 6, 6, 7, 10, 13, 16, 22, 23, 6, 9, 10, 11, 17, 19, 20, 25, 32, 32, 34, 35]
PLACEBO = [1, 1, 2, 2, 3, 4, 4, 5, 5, 8, 8, 8, 8, 11, 11, 12, 12, 15, 17, 22, 23]
WEEKS = np.array(TREATED + PLACEBO, float)
RELAPSED, ARM = ~np.isin(np.arange(42), range(9, 21)), np.arange(42) // 21


def test_survival_matches_the_textbook_and_scipy():
    result = run_log_rank_test(WEEKS, RELAPSED, ARM)
    arms = (stats.CensoredData.right_censored(WEEKS[a == ARM], ~RELAPSED[a == ARM]) for a in (0, 1))
    assert result.statistic == pytest.approx(16.79, abs=0.005)
    assert result.p_value == pytest.approx(stats.logrank(*arms).pvalue)
    times, survival = estimate_kaplan_meier(WEEKS[:21], RELAPSED[:21])
    assert survival[times == 23] == pytest.approx(0.448, abs=0.0005)


def test_four_groups_with_ties_match_r():
    """The figures are those of R 4.2's survdiff, kruskal.test and chisq.test."""
    indices = np.arange(1, 211)
    groups, times = indices * 7 % 11 % 4, indices * 37 % 23 + 1.0
    survival = run_log_rank_test((times + 3 * groups)[:42], indices[:42] % 5 != 0, groups[:42])
    assert (survival.statistic, survival.p_value) == pytest.approx((9.493556731, 0.02340000488))
    assert run_kruskal_wallis_test(times[:42], groups[:42]).p_value == pytest.approx(0.8324906164)
    assert run_chi_squared_test(indices // 3 % 7 % 3, groups).p_value == pytest.approx(0.9622393594)


def test_the_tests_hold_their_level_on_shuffled_columns():
    rng, clusters, p_values = np.random.default_rng(0), np.repeat([0, 1, 2], [30, 15, 6]), []
    for _ in range(150):
        times, rare = rng.exponential(size=51), rng.choice(3, 51, p=[0.7, 0.2, 0.1])
        outcomes = run_kruskal_wallis_test(times, clusters), run_chi_squared_test(rare, clusters)
        outcomes += (run_log_rank_test(times, rng.random(51) < 0.7, clusters),)
        p_values.append([outcome.p_value for outcome in outcomes])
    assert (np.mean(np.less(p_values, ALPHA), axis=0) < 0.1).all()
    assert (np.abs(np.mean(p_values, axis=0) - 0.5) < 0.1).all()


@pytest.fixture
def study(groups):
    frame, truth = groups((20, 20, 20))
    rng = np.random.default_rng(0)
    metadata = pd.DataFrame({"diagnosis": truth, "code": truth.str[-1] + "x"})
    metadata["age"] = 50 + 10 * truth.str[-1].astype(int) + rng.normal(size=60)
    metadata["site"] = rng.choice(["left", "right"], 60)
    metadata["months"] = rng.exponential(np.where(truth == "class 0", 1, 20))
    metadata["status"] = rng.choice(["Dead", "Alive"], 60, p=[0.8, 0.2])
    return frame, truth, metadata


def test_each_column_gets_the_test_that_suits_it(study):
    frame, truth, metadata = study
    options = {"labels": truth[::10], "time": "months", "event": "status", "runs": 0}
    result = graphkin.cluster(frame, metadata=metadata[::-1], **options)
    tests = result.associations.set_index("column")
    assert tests.test.to_dict() == {
        **{"age": "Kruskal-Wallis", "months": "log-rank"},
        **dict.fromkeys(["site", "code", "diagnosis"], "chi-squared"),
    }
    assert tests.p_value.site == pytest.approx(
        stats.chi2_contingency(pd.crosstab(truth, metadata.site))[1]
    )
    assert list(tests.index[tests.fdr < ALPHA]) == ["age", "months"]
    assert set(tests.index[tests.fdr.isna()]) == {"diagnosis", "code"}
    assert result.survival.groupby("cluster").at_risk.first().tolist() == [20, 20, 20]


@pytest.mark.parametrize("column", ["Patient ID", "subject"])
def test_each_patient_counts_once(study, column):
    frame, _, metadata = study
    metadata[column] = np.arange(60) // 4
    tests = graphkin.cluster(frame, metadata=metadata, runs=0).associations
    assert set(tests.samples) == {15} and column not in set(tests.column)


def test_an_array_takes_a_sheet_by_position(study):
    metadata = study[2].reset_index(drop=True).assign(code=np.arange(60) // 20)
    tests = graphkin.cluster(study[0].to_numpy(), metadata=metadata, runs=0).associations
    assert tests.set_index("column").effect_size["code"] == pytest.approx(1)


def test_a_sheet_as_a_spreadsheet_saves_it(tmp_path):
    (path := tmp_path / "sheet.csv").write_text(
        "age;id;site\r\n61,5;b;NA\r\n;a;left\r\n70;z;left\r\n"
    )
    metadata = read_metadata(path, ["a", "b", "c"])
    assert metadata.age.dropna().to_dict() == {"b": 61.5} and metadata.site.dropna().to_dict() == {
        "a": "left"
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"batch": "cite"}, "no column cite.*site"),
        ({"batch": "age"}, "No other sample shares"),
        ({"time": "months", "event": "site"}, "holds left and right"),
        ({"time": "site", "event": "status"}, "must be numbers"),
        ({"batch": "code", "labels": {"s0": "a", "s20": "b", "s40": "b"}}, "cannot be told"),
    ],
)
def test_bad_columns_are_named(study, options, message):
    with pytest.raises(GraphkinError, match=message):
        graphkin.cluster(study[0], metadata=study[2], runs=0, **options)


def simulate_batches(seed, effect, class_fraction=0.5, shift=4, sample_count=60, genes=400):
    rng = np.random.default_rng(seed)
    batch = np.arange(sample_count) % 2
    classes = (
        rng.random(sample_count) < np.where(batch, class_fraction, 1 - class_fraction)
    ).astype(int)
    values = np.outer(classes, effect * rng.normal(size=genes)) + rng.normal(
        size=(sample_count, genes)
    )
    values += np.outer(batch, shift * rng.normal(size=genes))
    frame = pd.DataFrame(values).rename(index="s{}".format)
    return frame, pd.Series(classes, frame.index), pd.DataFrame({"centre": batch}, frame.index)


def test_a_batch_is_warned_of_and_then_removed():
    frame, classes, metadata = simulate_batches(0, 0.6)
    with collect_diagnostics() as diagnostics:
        uncorrected = graphkin.cluster(frame, k=2, metadata=metadata, runs=0)
    assert uncorrected.artefacts == [
        "the sample sheet's centre",
        "a shift in most genes, as between platforms",
    ]
    [values] = [d.values for d in diagnostics if d.code == "technical_clusters"]
    assert values == {"artefacts": uncorrected.artefacts}
    corrected = graphkin.cluster(frame, metadata=metadata, batch="centre", runs=10)
    assert ari(classes, corrected.clusters) == 1 == corrected.agreement.median()
    assert not corrected.artefacts


def test_a_batch_that_crosses_the_clusters_is_warned_of_too():
    frame, classes, _ = simulate_batches(0, 1, shift=0.6)
    with collect_diagnostics() as diagnostics:
        assert ari(classes, graphkin.cluster(frame, k=2, labels=classes[:12], runs=0).clusters) == 1
    assert [d.values["sizes"] for d in diagnostics if d.code == "hidden_batch_detected"] == [
        [30, 30]
    ]


def test_correction_keeps_the_class_effect_in_unbalanced_batches():
    frame, classes, metadata = simulate_batches(1, 0.6, class_fraction=0.85)
    labels = classes.groupby([classes, metadata.centre]).head(2)
    result = graphkin.cluster(frame, labels=labels, metadata=metadata, batch="centre", runs=0)
    assert ari(classes, result.clusters) == 1
    changes = result._pipeline.data.values[result._pipeline.clusters == 0].mean(axis=0)
    changes -= result._pipeline.data.values[result._pipeline.clusters == 1].mean(axis=0)
    assert changes.std() > 0.6  # centring alone would halve it


def test_correction_creates_no_classes():
    supported = 0
    for seed in range(12):
        frame, classes, metadata = simulate_batches(seed, 0, class_fraction=0.8)
        result = graphkin.cluster(
            frame, labels=classes, metadata=metadata, batch="centre", max_k=3, runs=0
        )
        supported += set(result.evidence.structure) != {"none"}
        assert result.confidence.max() < 0.9
    assert supported <= 1  # the test's own level


def test_a_donor_is_a_batch(shared):
    directory = shared / "data"
    result = graphkin.cluster(
        directory / "airway_rawcounts.csv",
        metadata=directory / "airway_metadata.csv",
        batch="celltype",
        runs=0,
    )
    assert ari(result.metadata.dex, result.clusters) == 1


def test_markers_have_names_and_both_directions(groups, tmp_path):
    frame, _ = groups((15, 15), genes=300)
    (names := tmp_path / "names.tsv").write_text(
        "id\tname\tdescription\n" + "".join(f"g{n}\tG-{n}\tgene number {n}\n" for n in range(300))
    )
    markers = graphkin.cluster(frame, names=names, runs=0).markers.query("cluster == 1")
    assert (markers.direction.value_counts() > 50).tolist() == [True, True]
    assert (markers["name"] == "G-" + markers.gene.str[1:]).all()
    assert ((markers.difference > 0) == (markers.direction == "up")).all()


def test_small_counts_and_effect_sizes_have_their_closed_forms():
    pairs = np.arange(6) // 2  # 3! of the 90 assignments match perfectly
    assert run_chi_squared_test(pairs, pairs).p_value == pytest.approx(6 / 90, abs=0.01)
    thirds = np.arange(60) // 20
    assert run_chi_squared_test(thirds // 2, thirds).effect_size == pytest.approx(1)
    explained = stats.pearsonr(stats.rankdata(WEEKS), ARM).statistic ** 2
    assert run_kruskal_wallis_test(WEEKS, ARM).effect_size == pytest.approx(explained)


@pytest.mark.parametrize(
    "spellings",
    [(1, 0), (2, 1), (True, False), ("Deceased", "Living"), ("Yes", "No"), ("dead", "censored")],
)
def test_each_way_to_write_an_event_gives_the_textbooks_survival(spellings):
    metadata = pd.DataFrame({"weeks": WEEKS, "status": np.where(RELAPSED, *spellings)})
    arms = (100 * ARM + np.arange(42) / 42)[:, None]
    result = graphkin.cluster(arms, k=2, metadata=metadata, time="weeks", event="status", runs=0)
    [test] = result.associations.itertuples()
    assert test.statistic == pytest.approx(16.79, abs=0.005)
    assert test.effect_size == pytest.approx((21 / 10.75) / (9 / 19.25), abs=0.005)
    treated = result.survival[result.survival.cluster == result.clusters[0]].set_index("time")
    assert treated.survival[23] == pytest.approx(0.448, abs=0.0005)
    assert treated.loc[6, ["at_risk", "events", "censored"]].tolist() == [21, 3, 1]


def test_the_fdr_leaves_out_batches_and_identifiers(study):
    frame, _, metadata = study
    indices = np.arange(60)
    metadata = metadata[["age", "site"]].assign(
        grade=indices % 5, visits=indices % 6, tube=frame.index + "t"
    )
    tests = graphkin.cluster(frame, k=3, metadata=metadata, batch="site", runs=0).associations
    tests = tests.set_index("column")
    assert set(tests.index) == {"age", "site", "grade", "visits"} and np.isnan(tests.fdr.site)
    assert tests.effect[["grade", "visits"]].tolist() == ["Cramér's V", "ε²"]
    independent = tests.drop("site")
    np.testing.assert_allclose(independent.fdr, stats.false_discovery_control(independent.p_value))


def test_a_patients_sample_is_drawn_by_the_seed_and_not_the_order(study):
    frame = study[0]
    metadata = pd.DataFrame(
        {"age": np.sin(np.arange(60)), "donor": np.arange(60) // 4}, frame.index
    )
    forward, backward, reseeded = (
        graphkin.cluster(frame[::step], k=3, metadata=metadata, seed=seed, runs=0).associations
        for step, seed in [(1, 0), (-1, 0), (1, 2)]
    )
    assert forward.statistic.item() == pytest.approx(backward.statistic.item())
    assert forward.statistic.item() != pytest.approx(reseeded.statistic.item())


def test_batches_get_one_mean_and_one_spread():
    batch = np.arange(400) % 2
    values = np.random.default_rng(0).normal(5 * batch, 1 + batch, (10, 400)).T
    corrected = remove_batch_effects(values, batch[:, None])
    np.testing.assert_allclose(corrected[::2].mean(axis=0), corrected[1::2].mean(axis=0))
    np.testing.assert_allclose(corrected[::2].std(axis=0), corrected[1::2].std(axis=0), rtol=0.1)


def test_an_unlogged_batch_is_logged_to_match(groups):
    frame, truth = groups((20, 20), genes=200, effect_size=0.7)
    frame += np.random.default_rng(1).normal(8, 2, 200)
    mixed = pd.concat([frame[::2], 2 ** frame[1::2]]).loc[frame.index]
    metadata = pd.DataFrame({"centre": np.arange(40) % 2}, frame.index)
    logged, result = (
        graphkin.cluster(table, k=2, metadata=metadata, batch="centre", runs=0)
        for table in (frame, mixed)
    )
    assert ari(truth, result.clusters) == 1
    sizes = [table.markers.difference.abs().max() for table in (logged, result)]
    assert sizes[1] == pytest.approx(sizes[0], rel=0.2)


def test_clusters_that_follow_depth_or_missing_values_are_warned_of_but_not_a_weak_batch(groups):
    frame, _ = groups((30, 30), genes=100, effect_size=1)
    is_first = np.arange(60) < 30
    counts = np.random.default_rng(0).poisson(2 ** (frame + 5) * (1 + 7 * is_first[:, None]))
    assert graphkin.cluster(counts, k=2, runs=0).artefacts == ["the sequencing depth"]
    frame.iloc[:30, :10] = np.nan
    metadata = pd.DataFrame(
        {"plate": is_first ^ (np.arange(60) % 5 == 0)}, frame.index
    )  # V² is 0.36
    result = graphkin.cluster(frame, k=2, metadata=metadata, runs=0)
    assert result.associations.p_value.item() < 0.001 and result.artefacts == ["missing values"]


def test_tables_are_simulated_under_an_expected_count_of_5():
    for sample_count, test in (45, "chi-squared"), (42, "chi-squared, simulated"):
        assert (
            run_chi_squared_test(
                np.arange(sample_count) % 3, np.arange(sample_count) * 3 // sample_count
            ).test
            == test
        )


@pytest.mark.parametrize("batch_size", [700, SIMULATED_TABLE_COUNT])
def test_simulated_p_value_agrees_with_a_permutation_test(monkeypatch, batch_size):
    categories, clusters = np.random.default_rng(0).integers([[12], [4]], size=(2, 60))
    permuted = np.random.default_rng(1).permuted(np.tile(clusters, (20_000, 1)), axis=1)
    tables = np.eye(12)[categories].T @ np.eye(4)[np.r_[[clusters], permuted]]
    expected = stats.contingency.expected_freq(tables[0])
    statistics = ((tables - expected) ** 2 / expected).sum(axis=(1, 2))
    monkeypatch.setattr("graphkin.stats.association.MAX_BATCH_CELLS", batch_size * 12 * 4)
    p_value = run_chi_squared_test(categories, clusters).p_value
    assert p_value == pytest.approx(np.mean(statistics >= statistics[0] - 1e-9), abs=0.02)


def test_a_column_of_many_levels_is_simulated_in_bounded_memory():
    categories, clusters = np.random.default_rng(0).integers([[320], [20]], size=(2, 1000))
    tracemalloc.start()
    try:
        assert run_chi_squared_test(categories, clusters).test == "chi-squared, simulated"
        assert tracemalloc.get_traced_memory()[1] < 100e6  # all tables together take 500 MB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["batch", "Plate", "lane", "run_id", "center", "scan date"])
def test_a_technical_column_is_warned_of_from_a_squared_v_of_0_6(name):
    is_first, indices = np.arange(40) < 20, np.arange(40)
    metadata = pd.DataFrame({name: is_first ^ (indices % 10 == 0)})  # V² is 0.64
    result = graphkin.cluster((100 * is_first + indices)[:, None], k=2, metadata=metadata, runs=0)
    assert result.artefacts == [f"the sample sheet's {name}"]


def test_a_batch_that_three_samples_a_side_follow_may_be_chance():
    metadata = pd.DataFrame({"batch": list("aaabbb")})
    result = graphkin.cluster([[0], [1], [2], [10], [11], [12]], k=2, metadata=metadata, runs=0)
    assert result.associations.p_value.item() == pytest.approx(2 / 20) and not result.artefacts


@pytest.mark.parametrize(
    ("shift", "genes", "warned"),
    [(MIN_MEDIAN_SHIFT + 0.05, 200, True), (MIN_MEDIAN_SHIFT - 0.05, 200, False), (3, 199, False)],
)
def test_a_global_shift_needs_the_minimum_median_shift_in_200_genes(shift, genes, warned):
    values = stats.zscore(np.random.default_rng(0).normal(size=(2, 10, genes)), axis=1, ddof=1)
    values[1] += shift * np.resize([1, -1], genes)
    assert bool(graphkin.cluster(np.vstack(values), k=2, runs=0).artefacts) == warned
