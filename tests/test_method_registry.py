"""A method is one file, which the registry finds."""

import inspect
import sys
import textwrap

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage

import graphkin
from graphkin.clustering import methods
from graphkin.options.declare import declare_option
from graphkin.options.methods import Registry, WithMethods

DERIVED = """
from graphkin.clustering.methods.ward import Ward
from graphkin.options.declare import declare_option

class Derived(Ward):
    top: int = declare_option(1, "a setting")
"""


def test_a_derived_method_is_found_and_may_not_reuse_an_options_name(tmp_path, monkeypatch):
    (tmp_path / "extra_methods").mkdir()
    (tmp_path / "extra_methods/my_ward.py").write_text(DERIVED)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])

    class ClashingOptions(WithMethods):
        registry = Registry("extra_methods", methods.ClusteringMethod)
        top: int = declare_option(20, "an option")

    assert ClashingOptions.registry.list_names() == ["my-ward"]
    with pytest.raises(TypeError, match="name of an option: top"):
        ClashingOptions.get_declarations()


def test_the_documented_clustering_method_honours_its_settings():
    example = inspect.getdoc(methods.ClusteringMethod).split("::\n")[1].split("\nEvery method")[0]
    exec(textwrap.dedent(example), namespace := dict(vars(methods)))
    values = np.random.default_rng(0).normal(size=(9, 6)) * [1, 9, 1, 9, 1, 9]
    method = namespace["CompleteLinkage"](distance="correlation", features=3)
    (tree,) = method.prepare(values)(np.arange(9), [None])
    expected = linkage(values[:, 1::2], "complete", "correlation")
    np.testing.assert_allclose(tree.get_linkage(2), expected)


def test_direction_replaces_only_an_unset_method():
    edges = pd.DataFrame({"a": list("AAB"), "b": list("BCC")})
    result = graphkin.explain(edges, ["A"], direction="downstream")
    assert result.settings["method"] == "target-enrichment"
    with pytest.raises(graphkin.GraphkinError, match="method=kinship does not support directed"):
        graphkin.explain(edges, ["A"], direction="downstream", method="kinship")
