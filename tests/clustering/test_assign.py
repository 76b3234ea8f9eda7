import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import graphkin
from graphkin import GraphkinError
from graphkin.clustering.assignment import MIN_SHARED_GENES
from graphkin.clustering.centroids import MIN_STANDARDISED_SAMPLES
from graphkin.clustering.model import FORMAT_VERSION, MAX_MODEL_GENES
from graphkin.diagnostics import collect_diagnostics
from graphkin.io.results.write import read_result_table
from graphkin.study.cohorts import READERS


@pytest.fixture
def halves(groups):
    """A clustering of every second sample, and the others with their classes."""
    frame, truth = groups((40, 40, 40), genes=400, effect_size=0.6)
    frame += np.random.default_rng(1).normal(8, 2, 400)
    return graphkin.cluster(frame[::2], labels=truth[::10], runs=0), frame[1::2], truth[1::2]


def test_one_sample_or_many_of_the_same_platform(halves):
    result, new, truth = halves
    assigned = result.assign(new[::-1])
    assert assigned["class"].tolist() == truth[::-1].tolist() and assigned.confidence.min() > 0.9
    assert result.assign(new.iloc[0] + 3)["class"].item() == "class 0"
    assert result.assign(new[:20])["class"].eq("class 0").all()  # standardising would split them


def test_another_platform_with_genes_missing_and_other_class_proportions(halves):
    result, new, truth = halves
    rng = np.random.default_rng(0)
    new = (new * rng.uniform(0.5, 1, 400) + rng.normal(0, 1, 400)).iloc[:, ::2]
    rows = np.r_[:20, 20:24]
    assigned = result.assign(new.iloc[rows].rename(columns=str.upper))
    assert assigned["class"].tolist() == truth.iloc[rows].tolist()


def test_outliers_fit_no_cluster_and_too_few_genes_are_refused(halves):
    result, new, _ = halves
    rng = np.random.default_rng(0)
    other = pd.DataFrame(rng.normal(8, 2, 400) + rng.normal(size=(20, 400)), columns=new.columns)
    assert set(result.assign(other)["class"]) == {"none of these"}
    mixed = result.assign(pd.concat([new, other[:1].rename(index=str)]))
    assert (mixed.cluster == 0).tolist() == [False] * 60 + [True]
    message = f"have 30 of the clusters' 400 genes, and need {MIN_SHARED_GENES}"
    with pytest.raises(GraphkinError, match=message):
        result.assign(new.iloc[:, :30])


def test_the_command_needs_only_the_result_directory(halves, command, tmp_path):
    result, new, _ = halves
    result.write(tmp_path / "clusters")
    new.T.to_csv(table := tmp_path / "new.csv")
    flags = ("assign", "--clusters", tmp_path / "clusters", "--expression", table, "--out")
    assert command(*flags, tmp_path / "out.tsv")[0] == 0
    pd.testing.assert_frame_equal(
        read_result_table(tmp_path / "out.tsv", ["class"]),
        result.assign(new).round(4),
        check_dtype=False,
    )
    model = tmp_path / "clusters/model.json"
    assert command(*flags, model)[0] == 1
    model.write_text(json.dumps(json.loads(model.read_text()) | {"format": FORMAT_VERSION + 1}))
    assert "newer graphkin" in command(*flags, tmp_path / "out.tsv")[2]


def test_the_estimator_predicts(groups):
    frame, _ = groups()
    fitted = graphkin.GuidedClustering(3).fit(frame)
    assert (fitted.predict(frame.iloc[:, ::-1]) == fitted.labels_).all()


def test_colorectal_metastases_from_primary_tumours(shared):
    directory = shared / "data"
    tumours, classes = READERS["colorectal"](directory / "crcTCGAsubset.rda")
    result = graphkin.cluster(tumours, labels=classes, k=4, runs=0)
    new = graphkin.read_expression(path := directory / "mcrcOSLOsubset.rda")
    truth = graphkin.read_labels(path, label_column="cms_pam")
    accuracies = []
    for subtypes in "1234", *"124", *combinations("1234", 2):  # the third has only five samples
        subset = truth[truth.str[-1].isin(list(subtypes))]
        assigned = result.assign(new.loc[subset.index])
        is_correct = assigned["class"] == subset.to_numpy()
        assert (~is_correct & (assigned.confidence >= 0.9)).mean() < 0.02
        accuracies.append(is_correct.mean())
        # Ten points above the nearest centroid on standardised genes.
        assert is_correct.mean() >= {"24": 0.83, "14": 0.43}.get("".join(subtypes), 0)
    assert accuracies[0] > 0.87 and np.mean(accuracies[1:]) > 0.7  # the manual says 91% and 74%
    assert len(result.model.genes) == MAX_MODEL_GENES
    names = directory / "Homo_sapiens.gene_info.2020.gz"
    assert not result.assign(directory / "gtex_cortex_SE.rda", names=names).cluster.any()


def test_one_tumour_is_assigned_only_among_its_own_tissue(shared):
    path, names = shared / "data/TCGA.BRCA25.rda", shared / "data/Homo_sapiens.gene_info.2020.gz"
    breast, truth = graphkin.read_expression(path), graphkin.read_labels(path, label_column="pam50")
    result = graphkin.cluster(breast[::2], labels=truth[breast.index[::2]], k=4, runs=0)
    assert all(result.assign(breast.iloc[row]).cluster.item() for row in range(1, 20, 2))
    colorectal = graphkin.read_expression(shared / "data/crcTCGAsubset.rda")
    assert not result.assign(colorectal[:5], names=names).cluster.any()


def test_counts_are_assigned_at_any_depth_and_by_the_stored_symbols(groups, tmp_path):
    frame, truth = groups((12, 12, 12), genes=200, effect_size=0.7)
    rng = np.random.default_rng(1)
    counts = (2 ** (frame + rng.normal(6, 2, 200))).apply(rng.poisson)
    symbols = {gene: f"SYM{gene[1:]}" for gene in frame}
    pd.Series(symbols, name="symbol").to_csv(names := tmp_path / "names.csv", index_label="id")
    result = graphkin.cluster(counts[::2], labels=truth[::6], k=3, names=names, runs=0)
    new = counts[1::6].rename(columns=symbols)
    assigned = result.assign(new)
    assert assigned["class"].tolist() == truth[1::6].tolist()
    pd.testing.assert_frame_equal(result.assign(new * 1000), assigned)


def test_a_small_model_needs_half_of_its_genes(groups):
    frame, _ = groups(genes=40)
    result = graphkin.cluster(frame, k=3, runs=0)
    assert result.assign(frame.iloc[:, :20]).cluster.tolist() == result.clusters.tolist()
    with pytest.raises(GraphkinError, match="and need 20"):
        result.assign(frame.iloc[:, :19])


def test_another_platform_is_standardised_from_the_minimum_sample_count(halves):
    result, new, _ = halves
    new = new[::7] + np.random.default_rng(0).normal(0, 2, 400)
    for sample_count in MIN_STANDARDISED_SAMPLES - 1, MIN_STANDARDISED_SAMPLES:
        with collect_diagnostics() as diagnostics:
            result.assign(new[:sample_count])
        codes = {diagnostic.code for diagnostic in diagnostics}
        is_standardised = "samples_standardised_for_assignment" in codes
        assert is_standardised == (sample_count == MIN_STANDARDISED_SAMPLES)
