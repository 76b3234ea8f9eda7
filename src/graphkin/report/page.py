"""Rendering results as one HTML page, with their exported figures and tables."""

import base64
import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from graphkin import __version__
from graphkin.diagnostics.progress import show_elapsed_time
from graphkin.plotting.style import use_style
from graphkin.report.figure_export import EmbeddedFigure, embed_figure
from graphkin.report.glossary import Glossary
from graphkin.report.references import REFERENCES
from graphkin.report.results import ReportedResult
from graphkin.report.section import FigureBlock, flatten_blocks
from graphkin.report.sections import build_sections
from graphkin.report.slugs import SlugRegistry
from graphkin.report.svg import MARKER_PATHS, PIXELS_PER_POINT
from graphkin.report.tables import MAX_ROWS, ReportTable, export_table

_TITLE_PREFIXES = {
    "rank": "Candidates for",
    "cluster": "Clusters of",
    "modules": "Modules of",
    "enrich": "Functions of",
    "annotate": "Likely sets of",
}


def _to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _encode_index(search_index: list[Any]) -> str:
    """The index may hold every gene name of a genome."""
    return base64.b64encode(zlib.compress(_to_json(search_index).encode())).decode()


def _load_template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("graphkin.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "max_rows": MAX_ROWS,
        "pixels_per_point": PIXELS_PER_POINT,
        "marker_paths": MARKER_PATHS,
    }
    environment.filters["json"] = _to_json
    return environment.get_template("page.html")


@show_elapsed_time("Drawing")
def render_page(
    results: Sequence[ReportedResult],
    title: str | None,
    figure_directory: Path | None,
    table_directory: Path | None = None,
    prefix_figure_names: bool = True,
) -> str:
    """Render a page that loads nothing from outside itself.

    Parameters
    ----------
    results : sequence of ReportedResult
    title : str or None
        None gives "graphkin report".
    figure_directory : Path or None
        An existing directory that receives the exported figures as PNG and PDF.
    table_directory : Path or None
        An existing directory that receives the exported tables as TSV, Markdown and LaTeX.
    prefix_figure_names : bool
        Whether a figure's name starts with its section's anchor.

    Returns
    -------
    str
        The HTML document.
    """
    slugs, chapters = SlugRegistry(), dict[str, list[dict[str, Any]]]()
    figures, search_index, citation_keys = dict[int, EmbeddedFigure](), list[Any](), set[str]()
    with use_style():
        for part, section in build_sections(results):
            anchor = slugs.create(part.prefix, section.result.name)
            for block in flatten_blocks(section.blocks):
                if isinstance(block, FigureBlock):
                    name = slugs.create(anchor if prefix_figure_names else "", block.name)
                    figures[id(block)] = embed_figure(block, name, figure_directory)
                elif table_directory and isinstance(block, ReportTable) and block.export_name:
                    export_table(block, table_directory / slugs.create(anchor, block.export_name))
            if section.search_entries:
                columns = zip(*section.search_entries, strict=True)
                search_index.append([anchor, section.result.name, *columns])
            chapters.setdefault(part.chapter, []).append({"anchor": anchor, "section": section})
            citation_keys |= section.citation_keys
    return _load_template().render(
        title=title or "graphkin report",
        version=__version__,
        chapters=chapters,
        references=sorted(REFERENCES[key].entry for key in citation_keys),
        results=results,
        get_figure=lambda block: figures[id(block)],
        search_index=_encode_index(search_index) if search_index else "",
        glossary=Glossary(),
    )


def render_result_page(result: ReportedResult, figure_directory: Path | None = None) -> str:
    """Render the page of one result, titled after its subject. See `render_page`."""
    result = result.rename_to_subject()
    prefix = _TITLE_PREFIXES.get(result.command)
    title = prefix and f"{prefix} {result.name}"
    return render_page([result], title, figure_directory, prefix_figure_names=False)


def render_directory_page(directory: Path, with_figures: bool = False) -> str:
    """Render the page of the result in `directory`, and optionally write its figures there."""
    return render_result_page(ReportedResult.read(directory), directory if with_figures else None)
