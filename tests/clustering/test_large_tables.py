import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import graphkin
from graphkin.preprocessing.feature_selection import MIN_SELECTED_GENES


@pytest.fixture
def cells(monkeypatch):
    """Three types at unequal depths, in a table that counts as large."""
    for module in "io.cohorts.container", "api.cohort", "preprocessing.feature_selection":
        monkeypatch.setattr(f"graphkin.{module}.MAX_DENSE_VALUES", 100_000)
    random, types = np.random.default_rng(0), np.arange(180) % 3
    rates = random.lognormal(-2, 1.5, 3000) * np.exp(random.normal(0, 0.6, (3, 3000)))
    counts = random.poisson(rates[types] * random.lognormal(0, 0.5, (180, 1)))
    return pd.DataFrame(counts).add_prefix("c", axis=0).add_prefix("g"), types


def test_a_sparse_table_is_never_densified(cells, tmp_path, monkeypatch):
    frame, types = cells
    expected = graphkin.cluster(frame[::-1], k=3, runs=0)
    assert adjusted_rand_score(types[::-1], expected.clusters) == 1 and not expected.artefacts
    assert len(expected.features) == MIN_SELECTED_GENES
    table = anndata.AnnData(frame.astype(np.float32))
    table.X = sparse.csc_matrix(table.X)
    table.write_h5ad(tmp_path / "cells.h5ad")
    pd.testing.assert_frame_equal(
        graphkin.read_expression(table),
        frame,
        check_dtype=False,
        check_names=False,
        check_index_type=False,
        check_column_type=False,
    )
    monkeypatch.setattr("graphkin.data.sparse.MAX_STORED_VALUES", 100_000)
    for source in table, tmp_path / "cells.h5ad":
        result = graphkin.cluster(source, k=3, runs=0)
        pd.testing.assert_frame_equal(result.markers, expected.markers, check_dtype=False)
    assert adjusted_rand_score(types, graphkin.cluster(table.X, k=3, runs=0).clusters) == 1
    with pytest.raises(graphkin.GraphkinError, match="Only the clustering of samples"):
        graphkin.coexpression(table)


def test_running_out_of_memory_is_a_message(command, monkeypatch, tmp_path):
    monkeypatch.setattr("graphkin.api.cohort._read_inputs", lambda _: np.empty(2**55))
    code, _, stderr = command("cluster", "--expression", "x.tsv", "--out", tmp_path / "out")
    assert code == 1 and "not enough memory" in stderr
