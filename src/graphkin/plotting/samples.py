"""The samples on their first two principal components."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from graphkin.plotting import style


def plot_pca(points: pd.DataFrame, colours: pd.Series, handles: Mapping[str, Artist]) -> Figure:
    """Plot the columns x and y of `points`, with one of `colours` for each row."""
    figure = style.create_figure()
    axes = style.add_axes(figure, 0, 0, 3.6, 2.8)
    marker_size = float(np.clip(45 / len(points) ** 0.5, 1.5, 5))
    for colour, group in points.groupby(colours):
        axes.plot(
            group.x,
            group.y,
            "o",
            color=str(colour),
            ms=marker_size,
            mew=0,
            rasterized=len(points) > 2000,
        )
    axes.set(xlabel="Principal component 1", ylabel="Principal component 2", xticks=[], yticks=[])
    axes.autoscale_view()
    style.add_mark(axes, "points", points[["x", "y"]])
    style.add_legend(figure, handles, 3.75, 0)
    return figure
