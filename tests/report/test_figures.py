"""Figures have the right geometry, and stay small for large inputs."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy

from graphkin.diagnostics import collect_diagnostics
from graphkin.plotting import style, trees
from graphkin.plotting.network import create_diagram
from graphkin.plotting.rendering import render_figure
from graphkin.report.svg import to_inline_svg


def create_chain_linkage(leaf_count):
    merges = np.arange(leaf_count - 1)
    left = np.append(0, leaf_count + merges[:-1])
    return np.column_stack([left, merges + 1, merges + 1, merges + 2]).astype(float)


def plot_tree(linkage, classes):
    colours = trees.assign_class_colours(classes)
    strip = trees.create_class_strip("Class", classes, colours)
    handles = trees.create_class_handles(classes, colours)
    names = pd.Series(range(len(classes))).astype(str)
    return trees.plot_dendrogram(linkage, names, [strip], handles, np.ones(len(linkage)))


def test_dendrogram_has_the_corners_and_leaves_of_scipys():
    linkage = hierarchy.linkage(np.random.default_rng(0).normal(size=(30, 3)), "average")
    expected = hierarchy.dendrogram(linkage, no_plot=True)
    tree, strips = plot_tree(linkage, pd.Series(list("ab") * 15)).axes
    drawn = {(x, y) for line in tree.lines for x, y in line.get_xydata().round(5) if x == x}
    corners = np.column_stack([np.ravel(expected["icoord"]) / 10, np.ravel(expected["dcoord"])])
    root = np.mean(expected["icoord"][-1]) / 10, linkage[-1, 2]  # where its two halves meet
    assert drawn == set(map(tuple, np.vstack([corners, root]).round(5)))
    assert [text.get_text() for text in strips.texts[1:]] == expected["ivl"]


@pytest.mark.parametrize("leaf_count", [2, 3000, 50_000])
def test_long_chains_with_many_classes_stay_small(leaf_count):
    classes = pd.Series(np.arange(leaf_count) % 40).map("class {}".format)
    with style.use_style():
        figure = plot_tree(create_chain_linkage(leaf_count), classes)
        assert len(figure.legends[0].texts) == min(leaf_count, len(style.PALETTE) + 1)
        files = render_figure(figure, "A chain", ["pdf", "svg"]).files
    assert len(files["pdf"]) < 300_000
    svg = to_inline_svg(files["svg"].decode())
    assert svg.width < 7.5 * 72 and svg.height < 4 * 72


def test_missing_glyphs_give_one_diagnostic():
    with collect_diagnostics() as diagnostics, style.use_style():
        render_figure(plot_tree(create_chain_linkage(2), pd.Series(["腫", "瘍"])), "Title", ["svg"])
    assert [diagnostic.code for diagnostic in diagnostics] == ["font_lacks_glyphs"]


def test_names_in_a_dense_network_do_not_overlap():
    genes = [f"YBR{number:03}W-A" for number in range(50)]
    nodes = pd.DataFrame({"text": genes, "role": ["query", "candidate"] * 25, "gene": genes})
    pairs = [(a, b, 1, "") for a in range(45) for b in range(a)]
    with style.use_style():
        edges = pd.DataFrame(pairs, columns=["source", "target", "weight", "supports"])
        figure = create_diagram(nodes, edges, directed=False).plot()
        boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 50
