"""The style of all figures, and the helpers that lay them out.

A figure starts as a one-inch canvas on which axes are positioned in inches. `rendering` crops it
to its content, so long labels always fit and no layout pass is needed.
"""

import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any, cast

import numpy as np
from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from graphkin.compute.arrays import Floats
from graphkin.diagnostics import emit

DPI = 300
WIDTH = 6.3  # inches of axes; with their labels, two journal columns
FOREGROUND, GREY, LIGHT_GREY = "#222222", "#8a8a8a", "#dddddd"
# Okabe and Ito's colours, then Paul Tol's: distinguishable with any common colour blindness.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#332288", "#ddcc77", "#882255", "#117733", "#999933", "#000000"),
)
BLUE, ORANGE, GREEN = PALETTE[:3]
MARKERS = "osD^vP"

_RC_PARAMS: dict[Any, Any] = {
    "font.size": 7.5,
    "text.parse_math": False,
    "text.color": FOREGROUND,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # a fixed position avoids a layout pass
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#ebebeb",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "legend.borderaxespad": 0,
    "legend.borderpad": 0,
    "legend.columnspacing": 1.4,
    "legend.handletextpad": 0.5,
    "svg.fonttype": "none",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],  # of similar widths
    "pdf.fonttype": 42,  # text stays editable, as journals require
}  # Nothing is bold: embedding a font is most of a PDF's cost, and bold would be a second one.


@contextmanager
def use_style() -> Iterator[None]:
    """Apply the style, overriding the user's matplotlibrc. Draw and save inside this context."""
    with style.context(["default", _RC_PARAMS]), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph ")
        yield
    others = [warning for warning in caught if not str(warning.message).startswith("Glyph ")]
    if len(others) < len(caught):
        emit("font_lacks_glyphs")
    for warning in others:
        warnings.warn_explicit(warning.message, warning.category, warning.filename, warning.lineno)


class MarkedFigure(Figure):
    """A figure with the coordinates of its data, which make it interactive on the page."""

    marks: list[tuple[Axes, Floats, dict[str, Any]]]

    def _repr_png_(self) -> bytes:
        """Lets a notebook display the figure without pyplot."""
        self.savefig(stream := BytesIO(), format="png", dpi=120)
        return stream.getvalue()


def create_figure() -> Figure:
    figure = MarkedFigure(figsize=(1, 1), dpi=DPI)
    FigureCanvasAgg(figure)
    figure.marks = []
    return figure


def add_axes(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """Add axes at a position in inches, with `top` measured downwards."""
    return figure.add_axes((left, -top - height, width, height))


def add_mark(axes: Axes, kind: str, points: Any = None, **properties: Any) -> None:
    """Record the data coordinates of `points`; by default, those of the axes' corners."""
    corners = np.transpose([axes.get_xlim(), axes.get_ylim()])
    points = np.asarray(corners if points is None else points, float).reshape(-1, 2)
    cast(MarkedFigure, axes.figure).marks.append((axes, points, {"kind": kind, **properties}))


def get_colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def truncate_label(name: object, limit: int = 40) -> str:
    """Shorten to one line of `limit` characters. Both ends stay, as either may be distinctive.

    >>> truncate_label("tumour_sample_of_patient_17", 15)
    'tumour_…ient_17'
    """
    text, half = " ".join(str(name).split()), (limit - 1) // 2
    return text if len(text) <= limit else f"{text[:half]}…{text[-half:]}"


def wrap_text(text: str, line_width: int) -> str:
    return textwrap.fill(text, line_width, max_lines=4, placeholder=" …")


def create_swatch(colour: str, marker: str = "s") -> Line2D:
    return Line2D([], [], linestyle="", markersize=5, color=colour, marker=marker)


def add_legend(
    figure: Figure, handles: Mapping[str, Artist], left: float, top: float, column_count: int = 1
) -> None:
    figure.legend(
        list(handles.values()), list(handles), loc="upper left", bbox_to_anchor=(left, -top),
        ncols=column_count,
    )  # fmt: skip


def count_legend_columns(names: Sequence[str], width: float = WIDTH) -> int:
    """The number of legend entries that fit side by side in `width` inches."""
    return max(1, int(width / (0.45 + 0.058 * max(map(len, names), default=0))))
