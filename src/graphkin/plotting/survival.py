"""Kaplan–Meier curves."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from graphkin.plotting import style


def plot_kaplan_meier(curves: pd.DataFrame, time_label: str, colours: Mapping[int, str]) -> Figure:
    """Plot `curves`, which has the columns cluster, time, at_risk, censored and survival."""
    figure, handles = style.create_figure(), {}
    axes = style.add_axes(figure, 0, 0, 3.6, 2.2)
    for cluster, curve in curves.groupby("cluster"):
        colour, censored = colours[cluster], curve[curve.censored > 0]
        line = axes.step([0, *curve.time], [1, *curve.survival], where="post", color=colour)
        axes.plot(censored.time, censored.survival, "|", color=colour, ms=4)
        handles[f"Cluster {cluster} (n = {curve.at_risk.iloc[0]:,})"] = line[0]
    axes.set(
        xlabel=style.truncate_label(time_label, 60),
        ylabel="Share without the event",
        ylim=(0, 1.03),
    )
    axes.set_xlim(left=0)
    style.add_legend(figure, handles, 3.75, 0)
    return figure
