"""The heat map and the consensus plot."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from graphkin.compute.arrays import Floats, Ints
from graphkin.plotting import style
from graphkin.plotting.style import add_axes, truncate_label
from graphkin.plotting.trees import STRIP_HEIGHT, Strip, draw_strips

MAX_ROW_LABELS = 80


def _plot_matrix(
    values: Floats,
    size: tuple[float, float],
    strips: Sequence[Strip],
    order: Ints,
    **colour_scale: object,
) -> tuple[Figure, AxesImage]:
    figure = style.create_figure()
    draw_strips(figure, strips, order, 0, -STRIP_HEIGHT * len(strips) - 0.04, size[0])
    axes = add_axes(figure, 0, 0, *size)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=style.GREY)
    image = axes.imshow(values, aspect="auto", interpolation="none", **colour_scale)  # type: ignore[arg-type]
    image.set_cmap(image.get_cmap().with_extremes(bad=style.LIGHT_GREY))
    style.add_mark(axes, "leaves", order=order.tolist())
    return figure, image


def _add_legends(
    figure: Figure, image: AxesImage, label: str, handles: Mapping[str, Artist]
) -> None:
    box = image.axes.get_position()
    bar = add_axes(figure, 0, box.height + 0.14, 1.5, 0.09)
    figure.colorbar(image, bar, orientation="horizontal", label=label).outline.set_linewidth(0.4)
    if handles:
        column_count = style.count_legend_columns(list(handles), box.width - 1.6)
        style.add_legend(figure, handles, 1.85, box.height + 0.12, column_count)


def _add_row_labels(image: AxesImage, names: Sequence[str]) -> None:
    if len(names) <= MAX_ROW_LABELS:
        axes = image.axes
        font_size = min(7.0, 66 * axes.get_position().height / len(names))
        for row, name in enumerate(names):
            axes.text(
                axes.get_xlim()[1],
                row,
                f"  {truncate_label(name)}",
                va="center_baseline",
                size=font_size,
            )


def plot_heat_map(
    values: Floats,
    features: Sequence[str],
    strips: Sequence[Strip],
    order: Ints,
    handles: Mapping[str, Artist],
    row_mark: Mapping[str, Any],
) -> Figure:
    """Plot a heat map under annotation strips.

    Parameters
    ----------
    values : ndarray of shape (features, displayed leaves)
        Z-scores, with the columns in `order`.
    features : sequence of str
        The row labels.
    strips : sequence of Strip
    order : ndarray of shape (displayed leaves,)
        Indices into the strips.
    handles : mapping of str to Artist
        The legend's entries.
    row_mark : mapping
        The properties of the "rows" mark: each row's `keys` and `clusters`.

    Returns
    -------
    Figure
    """
    size = float(np.clip(0.25 * len(order), 3, 5.4)), float(np.clip(0.095 * len(values), 1, 5.5))
    figure, image = _plot_matrix(values, size, strips, order, cmap="RdBu_r", vmin=-3, vmax=3)
    _add_row_labels(image, list(features))
    style.add_mark(image.axes, "rows", **row_mark)
    _add_legends(figure, image, "z-score within the row", handles)
    return figure


def plot_consensus(
    consensus: Floats,
    names: Sequence[str],
    strips: Sequence[Strip],
    order: Ints,
    handles: Mapping[str, Artist],
) -> Figure:
    """Plot a square matrix of fractions, whose rows and `names` are in `order`, as a heat map."""
    side = 3 if len(order) < 25 else 4.2
    figure, image = _plot_matrix(
        consensus, (side, side), strips, order, cmap="Blues", vmin=0, vmax=1
    )
    if len(names) <= 60:
        _add_row_labels(image, names)
    _add_legends(figure, image, "Share of runs together", handles)
    return figure
