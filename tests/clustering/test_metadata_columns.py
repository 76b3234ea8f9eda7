"""The types of sample metadata columns, and the order of their association tests."""

import numpy as np
import pandas as pd
import pytest

import graphkin
from graphkin.io.results.write import read_result_table

CODES = np.repeat([1, 6, 2, 5, 3, 4], 10)  # each pair has the same mean


@pytest.mark.parametrize(
    ("name", "column", "effect"),
    [
        ("batch", CODES, "Cramér's V"),
        ("origin", pd.Categorical(CODES), "Cramér's V"),
        ("visits", CODES, "ε²"),
    ],
)
def test_numbers_are_categories_in_a_factor_or_under_a_categorical_header(
    groups, name, column, effect
):
    frame, _ = groups((20, 20, 20))
    result = graphkin.cluster(
        frame, k=3, metadata=pd.DataFrame({name: column}, frame.index), runs=0
    )
    assert result.associations.effect.item() == effect
    assert bool(result.artefacts) == (name == "batch")


def test_columns_are_sorted_by_variance_explained(groups):
    frame, _ = groups((20, 20, 20))
    age = np.arange(60) // 20 + np.random.default_rng(0).normal(0, 0.3, 60)
    metadata = pd.DataFrame({"age": age, "tissue": [f"t{code}" for code in CODES]}, frame.index)
    tests = graphkin.cluster(frame, k=3, metadata=metadata, runs=0).associations
    assert list(tests.column) == ["tissue", "age"] and tests.p_value.is_monotonic_decreasing


def test_a_column_may_be_called_sample(groups, tmp_path):
    frame, _ = groups((10, 10))
    metadata = pd.DataFrame({"sample": np.arange(20) + 101}, frame.index)
    result = graphkin.cluster(frame, k=2, metadata=metadata, runs=0)
    result.write(tmp_path / "out")
    stored = read_result_table(tmp_path / "out/metadata.tsv", ["sample name"])
    assert (
        stored.set_index("sample name")["sample"].astype(int).to_dict()
        == metadata["sample"].to_dict()
    )
    result.report(tmp_path / "page.html")
    assert "sample: 120" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize("name", ["PlateID", "seq lane", "platelets", "KIT_mutation"])
def test_technical_column_names_match_only_at_word_boundaries(groups, name):
    frame, truth = groups((10, 10))
    result = graphkin.cluster(frame, k=2, metadata=truth.to_frame(name), runs=0)
    assert bool(result.artefacts) == (name in ("PlateID", "seq lane"))
