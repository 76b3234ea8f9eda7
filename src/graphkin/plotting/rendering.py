"""Cropping a figure to its content, and converting it to PNG, PDF or SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any, cast

from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox, BboxTransformFrom

from graphkin.plotting.style import MarkedFigure, wrap_text

_PADDING_INCHES = 0.06
# These fields would make the bytes depend on the date or on Matplotlib's version.
_METADATA = {"png": {"Software": None}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}


@dataclass(frozen=True)
class RenderedFigure:
    files: dict[str, bytes]  # by format
    marks: list[dict[str, Any]]  # each has `points`, in the units of the SVG


def fit_to_content(figure: Figure) -> Figure:
    """Resize `figure` in place to hold its content, so that `savefig` crops nothing."""
    box = figure.get_tightbbox().padded(_PADDING_INCHES)
    to_fraction = BboxTransformFrom(box)
    for axes in figure.axes:
        axes.set_position(axes.get_position().transformed(to_fraction))
    for text in figure.texts:
        text.set_position(tuple(to_fraction.transform(text.get_position())))
    for legend in figure.legends:
        inches = legend.get_bbox_to_anchor().transformed(figure.dpi_scale_trans.inverted())
        legend.set_bbox_to_anchor(tuple(to_fraction.transform(inches.p0)))
    figure.set_size_inches(*box.size)
    return figure


def render_figure(
    figure: Figure, title: str, formats: Sequence[str], salt: str = ""
) -> RenderedFigure:
    """Add a title, save the figure in memory, and clear it.

    Parameters
    ----------
    figure : Figure
        From `style.create_figure`.
    title : str
    formats : sequence of {"png", "pdf", "svg"}
    salt : str
        Makes the SVG's element ids differ from those of other figures on a page.

    Returns
    -------
    RenderedFigure
        The bytes by format, and the figure's marks in points from its top left corner.
    """
    box = figure.get_tightbbox()
    lines = wrap_text(title, max(40, int(box.width * 14)))
    heading = figure.text(box.x0, box.y1 + 0.1, lines, size=9, va="bottom")
    heading_box = heading.get_window_extent().transformed(figure.dpi_scale_trans.inverted())
    box, marks = Bbox.union([box, heading_box]).padded(_PADDING_INCHES), []
    for axes, points, properties in cast(MarkedFigure, figure).marks:
        inches = axes.transData.transform(points) / figure.dpi - (box.x0, box.y1)
        marks.append(properties | {"points": (inches * (72, -72)).round(1).tolist()})
    files = {}
    for suffix in formats:
        stream = BytesIO()
        with rc_context({"svg.hashsalt": salt}):
            figure.savefig(stream, format=suffix, bbox_inches=box, metadata=_METADATA[suffix])
        files[suffix] = stream.getvalue()
    figure.clear()
    FigureCanvasAgg(figure)  # frees the old canvas's pixel buffer
    return RenderedFigure(files, marks)
