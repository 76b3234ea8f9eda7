"""The accuracy of ranking and clustering methods."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graphkin.plotting import style
from graphkin.plotting.style import FOREGROUND, GREY, MARKERS, WIDTH, add_axes

_METHOD_ORDER = ("p-laplacian", "kinship", "random-walk", "edge-sum", "reliability", "degree")
METRICS = {"top1": "Top 1", "top5": "Top 5", "top10": "Top 10", "top20": "Top 20"}


def _plot_series(
    axes: Axes, x: pd.Series, y: pd.Series, index: int, is_marked: list[bool] | None = None
) -> Artist:
    """Each series has its own colour and marker, so that it is distinguishable in greyscale."""
    marker = MARKERS[index % len(MARKERS)]
    return axes.plot(x, y, color=style.get_colour(index), marker=marker, markevery=is_marked, ms=3)[
        0
    ]


def plot_accuracy_by_p(summary: pd.DataFrame, published: pd.DataFrame | None = None) -> Figure:
    """Plot top-k accuracy against p, with a panel for each k and a line for each μ.

    Parameters
    ----------
    summary : DataFrame
        The columns p, mu, and each of `METRICS` in percent with its `_low` and `_high`.
    published : DataFrame, optional
        The columns p and `METRICS`. It is drawn instead of the intervals.

    Returns
    -------
    Figure
    """
    figure, step, handles = style.create_figure(), (WIDTH + 0.35) / len(METRICS), {}
    for column, (metric, title) in enumerate(METRICS.items()):
        axes = add_axes(figure, column * step, 0, step - 0.35, 1.6)
        axes.set(title=title, xlabel="p", ylabel="" if column else "Held-out genes found (%)")
        for index, (mu, rows) in enumerate(summary.sort_values("p").groupby("mu")):
            handles[f"p-laplacian, μ = {mu:g}"] = _plot_series(axes, rows.p, rows[metric], index)
            if published is None:
                band = rows[f"{metric}_low"], rows[f"{metric}_high"]
                axes.fill_between(rows.p, *band, color=style.get_colour(index), alpha=0.15, lw=0)
        if published is not None:
            line = axes.plot(
                published.p, published[metric], "--D", color=FOREGROUND, lw=0.7, mfc="none"
            )
            handles["Published"] = line[0]
        axes.set_ylim(0, 105)
        axes.locator_params(nbins=4)
        axes.grid(axis="y")
    style.add_legend(figure, handles, 0, 2.05, column_count=4)
    return figure


def plot_top_k_curves(curve: pd.DataFrame, labels: Sequence[str]) -> Figure:
    """Plot the recall against k. A method has a fixed colour; its further settings are dashed.

    Parameters
    ----------
    curve : DataFrame
        The columns label, method, k and recovered (percent).
    labels : sequence of str
        The curves to draw, in order.

    Returns
    -------
    Figure
    """
    figure, handles, curve_counts = style.create_figure(), {}, Counter[str]()
    axes = add_axes(figure, 0, 0, 3.9, 2.3)
    ticks = [k for k in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000) if k <= curve.k.max()]
    methods = list(dict.fromkeys([*_METHOD_ORDER, *curve.method]))
    for label in labels:
        rows = curve[curve.label == label]
        method, is_marked = rows.method.iloc[0], rows.k.isin(ticks).tolist()
        handles[label] = _plot_series(
            axes, rows.k, rows.recovered, methods.index(method), is_marked
        )
        handles[label].set(linestyle=("-", "--", ":")[curve_counts[method] % 3])
        curve_counts[method] += 1
    axes.set(xscale="log", xlabel="Candidates examined, k", ylim=(0, 103))
    axes.set_ylabel("Held-out genes found in the top k (%)")
    axes.minorticks_off()
    axes.set_xticks(ticks, map(str, ticks))
    axes.grid()
    style.add_legend(figure, handles, 4.05, 0)
    return figure


def plot_method_intervals(summary: pd.DataFrame) -> Figure:
    """Plot top1, top10 and mrr with their intervals, with a row for each label of `summary`."""
    figure, rows = style.create_figure(), np.arange(len(summary))
    titles = {"top1": "Top 1 (%)", "top10": "Top 10 (%)", "mrr": "Mean reciprocal rank"}
    for column, (metric, title) in enumerate(titles.items()):
        axes = add_axes(figure, column * 1.8, 0, 1.55, 0.18 * len(rows) + 0.1)
        axes.hlines(rows, summary[f"{metric}_low"], summary[f"{metric}_high"], color=GREY, lw=1)
        axes.plot(summary[metric], rows, "o", color=FOREGROUND, ms=4)
        axes.set(xlabel=title, ylim=(len(rows) - 0.4, -0.6), yticks=[])
        if not column:
            axes.set_yticks(rows, summary.label)
        axes.locator_params(axis="x", nbins=4)
        axes.grid(axis="x")
    return figure


def plot_accuracy_by_labels(
    tables: Sequence[tuple[str, pd.DataFrame]], methods: Sequence[str]
) -> Figure:
    """Plot a panel for each title and table, which has method, labelled (percent) and ari."""
    figure, handles, column_count = style.create_figure(), {}, min(len(tables), 3)
    width, step = min(3.6, WIDTH / column_count - 0.2), 2.35
    min_ari = min(0, *(table.ari.min() for _, table in tables))
    for panel_index, (title, table) in enumerate(tables):
        row, column = divmod(panel_index, column_count)
        axes = add_axes(figure, column * (width + 0.35), row * step, width, 1.5)
        for index, method in reversed(list(enumerate(methods))):
            rows = table[table.method == method].sort_values("labelled")
            handles[method] = _plot_series(axes, rows.labelled, rows.ari, index)
        axes.set_title(style.wrap_text(title, int(width * 16)), size=7.5)
        axes.set(xticks=table.labelled.unique(), ylim=(min_ari - 0.03, 1.03), yticks=[0, 0.5, 1])
        axes.set(xlabel="Samples labelled (%)", ylabel="" if column else "Adjusted Rand index")
        axes.grid(axis="y")
    top = (len(tables) - 1) // column_count * step + 2
    legend_column_count = style.count_legend_columns(methods, column_count * (width + 0.35))
    style.add_legend(
        figure, {method: handles[method] for method in methods}, 0, top, legend_column_count
    )
    return figure
