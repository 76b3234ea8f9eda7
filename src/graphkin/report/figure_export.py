"""Drawing the sections' figures: as objects, as files, and for the page."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from graphkin.diagnostics.progress import show_elapsed_time
from graphkin.errors import GraphkinError
from graphkin.formatting import format_list
from graphkin.plotting.network import NetworkDiagram
from graphkin.plotting.rendering import fit_to_content, render_figure
from graphkin.plotting.style import use_style
from graphkin.report.results import ReportedResult
from graphkin.report.section import FigureBlock, flatten_blocks
from graphkin.report.sections import build_sections
from graphkin.report.slugs import SlugRegistry
from graphkin.report.svg import InlineSvg, to_inline_svg

FILE_FORMATS = ("png", "pdf")


@dataclass(frozen=True)
class EmbeddedFigure:
    """A figure for the page: Matplotlib's SVG, or a diagram that the template converts to SVG."""

    name: str
    svg: InlineSvg | None = None
    marks: list[dict[str, Any]] = field(default_factory=list)
    diagram: NetworkDiagram | None = None


def _to_figure(drawing: Figure | NetworkDiagram) -> Figure:
    return drawing if isinstance(drawing, Figure) else drawing.plot()


def _write_files(files: dict[str, bytes], directory: Path, name: str) -> None:
    for suffix in FILE_FORMATS:
        (directory / f"{name}.{suffix}").write_bytes(files[suffix])


def embed_figure(block: FigureBlock, name: str, directory: Path | None) -> EmbeddedFigure:
    """Draw `block` for the page, and write its files if it is exported and `directory` is set."""
    drawing, directory = block.draw(), directory if block.is_exported else None
    if isinstance(drawing, NetworkDiagram):
        if directory:
            files = render_figure(drawing.plot(), block.title, FILE_FORMATS).files
            _write_files(files, directory, name)
        return EmbeddedFigure(name, diagram=drawing)
    formats = [*FILE_FORMATS, "svg"] if directory else ["svg"]
    rendered = render_figure(drawing, block.title, formats, salt=name)
    if directory:
        _write_files(rendered.files, directory, name)
    return EmbeddedFigure(name, to_inline_svg(rendered.files["svg"].decode()), rendered.marks)


def _list_figure_blocks(result: ReportedResult) -> dict[str, FigureBlock]:
    """The exported figures of one result, by name, not yet drawn."""
    slugs = SlugRegistry()
    return {
        slugs.create(block.name): block
        for _, section in build_sections([result.rename_to_subject()])
        for block in flatten_blocks(section.blocks)
        if isinstance(block, FigureBlock) and block.is_exported
    }


@show_elapsed_time("Drawing")
@use_style()
def write_figures(directory: Path) -> None:
    """Draw the figures of the result in `directory` into it, as PNG and PDF files."""
    for name, block in _list_figure_blocks(ReportedResult.read(directory)).items():
        rendered = render_figure(_to_figure(block.draw()), block.title, FILE_FORMATS)
        _write_files(rendered.files, directory, name)


@use_style()
def draw_figures(result: ReportedResult) -> dict[str, Figure]:
    """Draw the exported figures of `result`, by the stems of their file names."""
    blocks = _list_figure_blocks(result)
    return {name: fit_to_content(_to_figure(block.draw())) for name, block in blocks.items()}


@use_style()
def draw_figure(result: ReportedResult, name: str | None = None) -> Figure:
    """Draw only the figure that `draw_figures` returns under `name`; by default, the first."""
    blocks = _list_figure_blocks(result)
    if (name := name or next(iter(blocks), "")) not in blocks:
        raise GraphkinError(f"There is no figure {name!r}, only {format_list(blocks, 10)}.")
    return fit_to_content(_to_figure(blocks[name].draw()))
