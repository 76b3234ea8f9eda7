"""What results offer in Python: summaries, figures, reports and diagnostics."""

import json
import tempfile
from functools import cached_property
from io import BytesIO

import anndata
import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

import graphkin
from graphkin.api.base_result import BaseResult
from graphkin.diagnostics import emit
from graphkin.options.clustering import ClusterOptions
from graphkin.plotting import style
from graphkin.report.figure_export import draw_figures
from graphkin.report.page import render_directory_page
from graphkin.report.results import ReportedResult

rng = np.random.default_rng(0)
CLASSES = np.repeat(["a", "b"], 10)
FRAME = pd.DataFrame(rng.normal(size=(20, 30)) + np.outer(CLASSES == "a", np.arange(30) % 2 * 4))
FRAME = FRAME.rename(index="s{}".format, columns="g{}".format)
RING = pd.DataFrame([(f"g{n}", f"g{(n + step) % 30}") for n in range(30) for step in (1, 2)])
SETS = {f"set{n}": [f"g{n + offset}" for offset in range(4)] for n in range(0, 24, 4)}
RESULTS = {
    "cluster": (lambda: graphkin.cluster(FRAME, runs=3), "clear clusters"),
    "explain": (lambda: graphkin.explain(RING, ["g1", "g2", "g4"]), "g3"),
    "evaluate": (lambda: graphkin.evaluate(RING, SETS), "kinship"),
    "stability": (lambda: graphkin.stability(FRAME, CLASSES, runs=3, draws=1), "guided-walk"),
    "compare": (lambda: graphkin.compare(FRAME, CLASSES, draws=2, method=[]), "guided-walk"),
}


@pytest.mark.parametrize("name", RESULTS)
def test_every_result_prints_plots_and_reports(name, tmp_path):
    run_analysis, expected = RESULTS[name]
    result = run_analysis()
    assert expected in repr(result)
    result.plot().savefig(tmp_path / "figure.png", dpi=100)
    is_drawn = imread(tmp_path / "figure.png")[..., :3].min(axis=2) < 1
    assert is_drawn.shape[1] > 200 and is_drawn.any()
    assert not (is_drawn[[0, -1]].any() or is_drawn[:, [0, -1]].any())  # nothing is cut off
    result.report(tmp_path / "page.html")
    assert expected in (tmp_path / "page.html").read_text()

    result.write(directory := tmp_path / "result")
    assert (tmp_path / "page.html").read_text() == render_directory_page(directory)
    assert to_png_bytes(result.plots()) == to_png_bytes(
        draw_figures(ReportedResult.read(directory))
    )


def to_png_bytes(figures):
    streams = {name: BytesIO() for name in figures}
    for name, figure in figures.items():
        figure.savefig(streams[name], format="png", dpi=50)
    return {name: stream.getvalue() for name, stream in streams.items()}


def test_plot_draws_one_figure_and_writes_no_file(tmp_path, monkeypatch):
    result, figures = graphkin.cluster(FRAME, runs=3), []
    create_figure = style.create_figure

    def record_figure():
        figures.append(create_figure())
        return figures[-1]

    monkeypatch.setattr(style, "create_figure", record_figure)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    monkeypatch.chdir(tmp_path)
    assert [result.plot("heat-map")] == figures
    with pytest.raises(graphkin.GraphkinError, match="no figure 'tree', only dendrogram, map"):
        result.plot("tree")
    assert len(figures) == 1 and not list(tmp_path.iterdir())


class LazyResult(BaseResult):
    command = "cluster"

    @cached_property
    def clusters(self):
        emit("outputs_written", paths=["clusters"])
        return FRAME

    @property
    def markers(self):
        emit("font_lacks_glyphs")
        return self.clusters

    def save(self, out):
        emit("option_partly_unused", option="x", reason="y")
        return out.write({"clusters": self.clusters, "markers": self.markers})


def test_the_record_does_not_depend_on_earlier_table_access(tmp_path):
    records = set()
    for attribute, count in ("command", 0), ("clusters", 1), ("markers", 2):
        result = LazyResult()
        result.set_provenance(ClusterOptions(expression=FRAME), [])
        getattr(result, attribute)
        assert len(result.diagnostics) == count
        for _ in range(2):
            result.write(tmp_path / attribute)
            records.add((tmp_path / attribute / "run.json").read_text())
        assert len(result.diagnostics) == 3
    assert [len(json.loads(record)["diagnostics"]) for record in records] == [3]


def test_anndata_provides_metadata_and_receives_the_clusters():
    data = anndata.AnnData(FRAME, obs=pd.DataFrame({"group": CLASSES}, FRAME.index))
    result = graphkin.cluster(data, runs=0)
    assert result.associations.set_index("column").effect_size.to_dict() == {"group": 1}
    result.to_obs(reversed_data := data[::-1].copy())
    assert reversed_data.obs.cluster.astype(int).equals(result.clusters[::-1].rename_axis(None))
