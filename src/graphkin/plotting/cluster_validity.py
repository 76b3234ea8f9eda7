"""Cluster validity: the selection of k, and stability compared with noise."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from graphkin.plotting import style
from graphkin.plotting.style import BLUE, FOREGROUND, GREEN, ORANGE, WIDTH, add_axes

_NOISE_COLOUR = "#a8a8a8"


def plot_k_selection(evidence: pd.DataFrame, stability: pd.DataFrame) -> Figure:
    """Plot separation, silhouette and stability against k, from the tables of these names."""
    figure, selected_k = style.create_figure(), stability.k[stability.chosen].iloc[0]
    separation_axes = add_axes(figure, 0, 0, 2, 1.8)
    handles = {
        "Most separated cluster": separation_axes.plot(
            evidence.k, evidence.isolation, "o-", c=BLUE, ms=3
        )[0],
        "Least separated": separation_axes.plot(
            evidence.k, evidence.separation, "s-", c=GREEN, ms=3
        )[0],
        f"Used: k = {selected_k}": Line2D([], [], color=ORANGE, ls="--"),
    }
    separation_axes.set_ylabel("Separation")
    panels = [separation_axes]
    if "silhouette" in evidence:
        panels.append(add_axes(figure, 2.6, 0, 1.7, 1.8))
        panels[-1].plot(evidence.k, evidence.silhouette, "o-", color=FOREGROUND, ms=3)
        panels[-1].set_ylabel("Silhouette")
    if (unconstrained_k := evidence.k[evidence.favoured].iloc[0]) != selected_k:
        for axes in panels:
            handles[f"The data alone: k = {unconstrained_k}"] = axes.axvline(
                unconstrained_k, c=FOREGROUND, ls=":", lw=0.8
            )
    if stability.adjusted.count() > 1:
        panels.append(add_axes(figure, 0.3 + 2.3 * len(panels), 0, 1.35, 1.8))
        panels[-1].plot(stability.k, stability.adjusted, "o-", color=FOREGROUND, ms=3)
        lower_limit = min(0, stability.adjusted.min())
        panels[-1].set(ylabel="Chance-corrected stability", ylim=(lower_limit, 1.04))
    for axes in panels:
        axes.axvline(selected_k, color=ORANGE, ls="--", lw=1, zorder=1)
        axes.set_xlabel("Number of clusters, k")
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
        axes.locator_params(axis="y", nbins=4)
    style.add_legend(figure, handles, 0, 2.27, column_count=4)
    return figure


def _draw_boxes(axes: Axes, percentiles: pd.DataFrame, offset: float, colour: str) -> None:
    """`percentiles` has a row for each box and a column for each quantile."""
    rows = np.arange(len(percentiles)) + offset
    axes.hlines(rows, percentiles[0.05], percentiles[0.95], color=colour, lw=0.7)
    axes.hlines(rows, percentiles[0.25], percentiles[0.75], color=colour, lw=3.6)
    axes.plot(percentiles[0.5], rows, "o", color=colour, mfc="white", ms=3.4)


def plot_stability_distributions(distribution: pd.DataFrame, published: pd.DataFrame) -> Figure:
    """Plot the Rand index at the smallest k, and the corrected index at the largest, by method.

    Parameters
    ----------
    distribution : DataFrame
        The table of that name from `graphkin stability`.
    published : DataFrame
        The columns method, cut, constrained, k and published_median. It may be empty.

    Returns
    -------
    Figure
    """
    figure = style.create_figure()
    methods = distribution.method.unique()
    scenario_columns = ["cut", "constrained"]
    views = [
        (distribution.k.min(), "rand", "Constrained Rand index"),
        (distribution.k.max(), "adjusted", "Chance-corrected index"),
    ]
    step, top = min(2.6, (WIDTH - 0.7) / len(methods)), 0.0
    handles = {"The data": style.create_swatch(BLUE)}
    for k, metric, title in views:
        rows_at_k = distribution[distribution.k == k]
        scenarios = pd.MultiIndex.from_frame(rows_at_k[scenario_columns].drop_duplicates())
        height, lower_limit = 0.27 * len(scenarios) + 0.05, -0.1 if metric == "adjusted" else 0.3
        lower_limit = min(
            lower_limit, rows_at_k[metric][rows_at_k["quantile"] == 0.05].min() - 0.05
        )
        for column, method in enumerate(methods):
            axes = add_axes(figure, column * step, top, step - 0.17, height)
            quantiles = (
                rows_at_k[rows_at_k.method == method]
                .pivot(index=scenario_columns, columns="quantile")
                .reindex(scenarios)
            )
            _draw_boxes(axes, quantiles[metric], -0.17, BLUE)
            if quantiles[f"noise_{metric}"].notna().any(axis=None):
                _draw_boxes(axes, quantiles[f"noise_{metric}"], 0.17, _NOISE_COLOUR)
                handles["Noise with the same correlations"] = style.create_swatch(_NOISE_COLOUR)
            published_rows = published[(published.method == method) & (published.k == k)]
            if metric == "rand" and len(published_rows):
                medians = published_rows.set_index(scenario_columns).published_median.reindex(
                    scenarios
                )
                axes.plot(
                    medians,
                    np.arange(len(scenarios)) - 0.17,
                    "D",
                    color=ORANGE,
                    mec=FOREGROUND,
                    mew=0.4,
                )
                handles["Published median"] = style.create_swatch(ORANGE, "D")
            axes.set(
                title=method, xlim=(lower_limit, 1.05), ylim=(len(scenarios) - 0.5, -0.5), yticks=[]
            )
            axes.set_xticks([tick for tick in (0, 0.5, 1) if tick > lower_limit])
            axes.grid(axis="x")
            if not column:
                names = [f"{cut:g}% cut, {percent:g}% constrained" for cut, percent in scenarios]
                axes.set_yticks(range(len(scenarios)), names)
        centre = (len(methods) * step - 0.17) / 2
        figure.text(centre, -top - height - 0.25, f"{title}, {k} clusters", ha="center", va="top")
        top += height + 0.8
    style.add_legend(figure, handles, 0, top - 0.28, column_count=3)
    return figure
