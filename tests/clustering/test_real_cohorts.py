import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score as ari

import graphkin
from graphkin.diagnostics import collect_diagnostics
from graphkin.options.study import DATASET_FILES
from graphkin.study.cohorts import READERS


def test_airway_is_correct_from_any_one_donors_pair(shared):
    frame = graphkin.read_expression(shared / "data/airway_rawcounts.csv")
    metadata = pd.read_csv(shared / "data/airway_metadata.csv", index_col=0)
    for _, pair in metadata.groupby("celltype"):
        table = graphkin.cluster(frame, labels=pair.dex, runs=0).table
        assert table["class"].tolist() == metadata.dex[frame.index].tolist()
    assert ari(metadata.dex[frame.index], graphkin.cluster(frame, runs=0).clusters) == 1


def test_colorectal_tumours_do_not_cluster_by_sex(shared):
    path = shared / "data/crcTCGAsubset.rda"
    with collect_diagnostics() as diagnostics:
        clusters = graphkin.cluster(path, k=4, runs=0).clusters
    sex, subtype = (
        graphkin.read_labels(path, label_column=column) for column in ("gender", "CMS.Syn")
    )
    assert ari(sex, clusters[sex.index]) < 0.05
    assert ari(subtype, clusters[subtype.index]) > 0.3
    splits = [d.values["features"] for d in diagnostics if d.code == "bimodal_split_detected"]
    assert any("8653" in genes for genes in splits)  # DDX3Y


@pytest.mark.parametrize(
    ("name", "shape", "k"),
    [
        ("colorectal", (63, 17045), 4),
        ("tissues", (520, 467), 26),
        ("ovarian", (489, 321), 4),
        ("cell-lines", (450, 15073), 3),
    ],
)
def test_built_cohorts_have_their_classes_and_structure(shared, name, shape, k):
    frame, classes = READERS[name](*(shared / "data" / file for file in DATASET_FILES[name]))
    assert (frame.shape, classes.nunique()) == (shape, k) and classes.index.equals(frame.index)
    assert graphkin.cluster(frame, max_k=4, runs=0).k > 1
