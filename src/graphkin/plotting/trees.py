"""Dendrograms, and the coloured strips that annotate their leaves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from graphkin.clustering.leaves import compute_node_spans
from graphkin.compute.arrays import Floats, Ints
from graphkin.plotting import style
from graphkin.plotting.style import (
    FOREGROUND,
    GREY,
    LIGHT_GREY,
    PALETTE,
    WIDTH,
    add_axes,
    truncate_label,
)

MAX_LEAF_LABELS = 100  # more would need a font under 4.5 points
RESOLUTION = 2000  # distinguishable positions across a panel, in print
STRIP_HEIGHT = 0.15  # inches from one strip to the next
_BLANK = "#ffffff"
# Text on a strip. These differ from the colours that the page's dark theme replaces.
_DARK, _LIGHT = "#212121", "#fefefe"
MAX_SELECTABLE_BRANCHES = 150  # on the page; the largest ones
_SUPPORT_BOX = {"boxstyle": "round,pad=0.15", "fc": "white", "ec": LIGHT_GREY, "lw": 0.4}


@dataclass(frozen=True)
class Strip:
    """A row of coloured cells under or above the leaves."""

    title: str
    colours: pd.Series  # by leaf
    texts: pd.Series | None = None  # by leaf; written on each run that is wide enough


def assign_class_colours(classes: pd.Series, offset: int = 0) -> dict[str, str]:
    """Assign the palette to the most frequent classes, starting at its index `offset`."""
    sizes = classes[classes != ""].value_counts().sort_index()
    top_classes = sizes.nlargest(len(PALETTE)).sort_index().index
    return {name: style.get_colour(index) for index, name in enumerate(top_classes, offset)}


def create_class_strip(title: str, classes: pd.Series, colours: Mapping[str, str]) -> Strip:
    return Strip(title, classes.map({"": _BLANK, **colours}).astype(object).fillna(LIGHT_GREY))


def create_flag_strip(title: str, flags: pd.Series) -> Strip:
    return Strip(title, flags.map({True: FOREGROUND, False: _BLANK}))


def create_class_handles(classes: pd.Series, colours: Mapping[str, str]) -> dict[str, Artist]:
    handles: dict[str, Artist] = {
        truncate_label(name): style.create_swatch(colours[name]) for name in colours
    }
    if other_count := len(set(classes) - {"", *colours}):
        handles[f"{other_count:,} more"] = style.create_swatch(LIGHT_GREY)
    return handles


def get_leaf_order(linkage: Floats) -> Ints:
    return np.argsort(compute_node_spans(linkage)[0][: len(linkage) + 1])


def _draw_tree(axes: Axes, linkage: Floats, colours: pd.Series) -> Floats:
    """Draw each branch in its leaves' colour if they share one. Return each merge's x."""
    leaf_count = len(linkage) + 1
    start, size = compute_node_spans(linkage)
    children = linkage[:, :2].astype(int)
    positions = (start + 0.5).tolist()
    node_colours = [*colours.replace({_BLANK: GREY}), *[GREY] * leaf_count]
    for node, (left, right) in enumerate(children.tolist(), leaf_count):
        positions[node] = (positions[left] + positions[right]) / 2
        node_colours[node] = (
            node_colours[left] if node_colours[left] == node_colours[right] else GREY
        )
    x, colour_by_node = np.array(positions), np.array(node_colours)
    # A branch that is narrower than the resolution is drawn as one line down to the leaves.
    is_resolved = size[leaf_count:] >= leaf_count / RESOLUTION
    y = np.append(np.zeros(leaf_count), np.where(is_resolved, linkage[:, 2], 0))
    child = children[is_resolved].ravel()
    parent = np.repeat(leaf_count + np.flatnonzero(is_resolved), 2)
    top = 1.05 * y.max() or 1
    # Keep one of the lines that coincide at that resolution, as along a chain.
    coordinates = np.column_stack(
        [x[child] / leaf_count, x[parent] / leaf_count, y[child] / top, y[parent] / top]
    )
    distinct = np.unique((coordinates * RESOLUTION).round(), axis=0, return_index=True)[1]
    child, parent = child[distinct], parent[distinct]
    gap = np.full(len(child), np.nan)
    xs = np.column_stack([x[child], x[child], x[parent], gap])
    ys = np.column_stack([y[child], y[parent], y[parent], gap])
    line_width = float(np.clip(axes.get_position().width * 20 / leaf_count, 0.5, 1.1))
    for colour in np.unique(colour_by_node[child]):
        has_colour = colour_by_node[child] == colour
        axes.plot(xs[has_colour].ravel(), ys[has_colour].ravel(), color=colour, lw=line_width)
    axes.set(xlim=(0, leaf_count), ylim=(0, top), xticks=[])
    axes.spines["bottom"].set_visible(False)
    axes.locator_params(axis="y", nbins=4)
    return x[leaf_count:]


def draw_strips(
    figure: Figure, strips: Sequence[Strip], order: Ints, left: float, top: float, width: float
) -> Axes:
    """Draw a row for each strip, at a position in inches. The x axis indexes `order`."""
    axes = add_axes(figure, left, top, width, STRIP_HEIGHT * len(strips))
    axes.set(xlim=(0, len(order)), ylim=(len(strips), 0))
    axes.set_axis_off()
    style.add_mark(axes, "leaves", order=order.tolist())
    displayed = np.arange(0, len(order), -(-len(order) // RESOLUTION))
    for row, strip in enumerate(strips):
        colours = strip.colours.to_numpy()[order[displayed]]
        texts = colours if strip.texts is None else strip.texts.to_numpy()[order[displayed]]
        run_starts = np.flatnonzero(np.append(True, texts[1:] != texts[:-1]))
        runs = list(
            zip(displayed[run_starts], [*displayed[run_starts[1:]], len(order)], strict=True)
        )
        boxes = [
            [(start, row + 0.15), (end, row + 0.15), (end, row + 1), (start, row + 1)]
            for start, end in runs
        ]
        axes.add_collection(PolyCollection(boxes, facecolors=colours[run_starts], linewidths=0))
        axes.text(0, row + 0.62, f"{strip.title}  ", ha="right", va="center", size=7)
        for (start, end), text, colour in zip(
            runs, texts[run_starts], colours[run_starts], strict=True
        ):
            if strip.texts is not None and (end - start) * width / len(order) > 0.065 * len(text):
                text_colour = _DARK if np.dot(to_rgb(colour), (0.3, 0.6, 0.1)) > 0.55 else _LIGHT
                axes.text(
                    (start + end) / 2,
                    row + 0.62,
                    text,
                    ha="center",
                    va="center",
                    size=6.5,
                    c=text_colour,
                )
    return axes


def _draw_leaf_labels(axes: Axes, names: Sequence[str]) -> float:
    """Draw `names` under the strips if they fit. Return their height in inches."""
    if len(names) > MAX_LEAF_LABELS:
        return 0
    font_size = min(7.0, 68 * axes.get_position().width / len(names))
    names, y = [truncate_label(name) for name in names], axes.get_ylim()[0] + 0.25
    for index, name in enumerate(names):
        axes.text(
            index + 0.5, y, name, rotation=90, rotation_mode="anchor", ha="right",
            va="center_baseline", size=font_size,
        )  # fmt: skip
    return max(map(len, names)) * font_size * 0.0095


def _draw_support(axes: Axes, linkage: Floats, x: Floats, support: Floats) -> None:
    """Label the branches with their support, from the largest down, avoiding overlaps."""
    box = axes.get_position()
    inches = np.column_stack(
        [x * box.width / axes.get_xlim()[1], linkage[:, 2] * box.height / axes.get_ylim()[1]]
    )
    label_positions = np.empty((0, 2))
    for merge in np.argsort(-linkage[:, 3], kind="stable")[1:RESOLUTION]:
        if linkage[merge, 3] < len(linkage) / 25 or len(label_positions) == 30:
            break
        overlaps = (np.abs(label_positions - inches[merge]) < (0.24, 0.13)).all(axis=1).any()
        if not overlaps and not np.isnan(support[merge]):
            label_positions = np.vstack([label_positions, inches[merge]])
            axes.text(
                x[merge], linkage[merge, 2], f"{100 * support[merge]:.0f}", size=6, ha="center",
                va="center", bbox=_SUPPORT_BOX,
            )  # fmt: skip


def plot_dendrogram(
    linkage: Floats,
    names: pd.Series,
    strips: Sequence[Strip],
    handles: Mapping[str, Artist],
    support: Floats | None = None,
) -> Figure:
    """Plot a dendrogram above annotation strips.

    Parameters
    ----------
    linkage : ndarray of shape (leaves - 1, 4)
        In SciPy's format.
    names : Series of length leaves
    strips : sequence of Strip
        The first also colours the branches.
    handles : mapping of str to Artist
        The legend's entries.
    support : ndarray of shape (leaves - 1,), optional
        The fraction of resamples that recover each merge, or NaN.

    Returns
    -------
    Figure
    """
    figure, order, height = style.create_figure(), get_leaf_order(linkage), 2.3
    width = float(np.clip(0.22 * len(names), 3, WIDTH))
    axes = add_axes(figure, 0, 0, width, height)
    axes.set_ylabel("Merge height")
    x = _draw_tree(axes, linkage, strips[0].colours)
    if support is not None:
        _draw_support(axes, linkage, x, support)
    strip_axes = draw_strips(figure, strips, order, 0, height, width)
    largest = np.argsort(-linkage[:, 3], kind="stable")[1:MAX_SELECTABLE_BRANCHES]
    extents = np.column_stack(compute_node_spans(linkage))[len(order) + largest].tolist()
    style.add_mark(axes, "leaves", order=order.tolist())
    style.add_mark(axes, "branches", np.column_stack([x, linkage[:, 2]])[largest], spans=extents)
    height += _draw_leaf_labels(strip_axes, list(names.iloc[order]))
    if handles:
        top = height + STRIP_HEIGHT * len(strips) + 0.12
        style.add_legend(figure, handles, 0, top, style.count_legend_columns(list(handles), width))
    return figure


@dataclass(frozen=True)
class SampleRemoval:
    """A method's tree of all samples, and its tree without the sample at `sample_index`."""

    method: str
    full_linkage: Floats
    reduced_linkage: Floats
    sample_index: int
    remark: str


def plot_removals(
    removals: Sequence[SampleRemoval], samples: pd.DataFrame, colours: Mapping[str, str]
) -> Figure:
    """Plot each removal's two trees in a row. `samples` has the columns sample and class."""
    figure, classes = style.create_figure(), samples["class"]
    width, step = WIDTH / 2 - 0.2, 1.7
    for row, removal in enumerate(removals):
        name = truncate_label(samples["sample"].iloc[removal.sample_index], 24)
        sides = [
            (removal.full_linkage, classes, f"{removal.method}: all samples"),
            (
                removal.reduced_linkage,
                classes.drop(removal.sample_index),
                f"without {name}: {removal.remark}",
            ),
        ]
        for side, (linkage, leaf_classes, title) in enumerate(sides):
            left, top, order = side * (width + 0.55), row * step, get_leaf_order(linkage)
            axes = add_axes(figure, left, top, width, 1.1)
            strip = create_class_strip("", leaf_classes, colours)
            axes.set(title=title, ylabel="" if side else "Merge height")
            _draw_tree(axes, linkage, strip.colours)
            strip_axes = draw_strips(figure, [strip], order, left, top + 1.1, width)
            if not side:
                x = np.argmax(order == removal.sample_index) + 0.5
                strip_axes.plot(x, 1.45, "^", color=FOREGROUND, ms=4.5, clip_on=False)
    handles = create_class_handles(classes, colours) | {
        "removed": style.create_swatch(FOREGROUND, "^")
    }
    style.add_legend(
        figure, handles, 0, len(removals) * step - 0.2, style.count_legend_columns(list(handles))
    )
    return figure
