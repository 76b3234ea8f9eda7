"""The content of one section of the page. The modules in `sections` fill one for each result."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any, Literal

import pandas as pd
from matplotlib.figure import Figure

from graphkin.diagnostics import Severity
from graphkin.formatting import format_list
from graphkin.plotting import style
from graphkin.plotting.network import NetworkDiagram
from graphkin.plotting.trees import assign_class_colours
from graphkin.report.references import METHOD_DESCRIPTIONS, REFERENCES, SETTING_SYMBOLS
from graphkin.report.results import ReportedResult
from graphkin.report.tables import NO_LINKS, ReportColumn, ReportTable, TableLinks
from graphkin.study.published import CHECKSUMS

type Tone = Literal["good", "caution", "neutral"]
type DrawFunction = Callable[[], Figure | NetworkDiagram]


@dataclass(frozen=True)
class Finding:
    text: str
    tone: Tone
    in_summary: bool  # whether the top of the page shows it

    @property
    def parts(self) -> tuple[str, str]:
        """The clause before a colon in the first sentence, which is set in bold, and the rest."""
        clause, colon, rest = self.text.partition(": ")
        if colon and ". " not in clause.replace("et al. ", ""):
            return clause + colon, rest
        return "", self.text


@dataclass(frozen=True)
class ParagraphBlock:
    text: str


@dataclass(frozen=True)
class FigureBlock:
    name: str
    title: str
    caption: str
    draw: DrawFunction  # called only if the figure is needed
    is_exported: bool  # whether it is also saved as files


@dataclass(frozen=True)
class PanelBlock:
    """One query or module among several. The browser renders a collapsed one when it is opened."""

    key: str
    title: str
    collapsed: bool
    blocks: list[ReportBlock] = field(default_factory=list)


type ReportBlock = ParagraphBlock | FigureBlock | ReportTable | PanelBlock


def flatten_blocks(blocks: Iterable[ReportBlock]) -> Iterator[ReportBlock]:
    for block in blocks:
        yield from flatten_blocks(block.blocks) if isinstance(block, PanelBlock) else [block]


@dataclass
class ReportSection:
    result: ReportedResult
    page_results: Sequence[ReportedResult]  # all results on the page, including `result`
    findings: list[Finding] = field(default_factory=list)
    blocks: list[ReportBlock] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)  # sentences; empty ones are skipped
    citation_keys: set[str] = field(default_factory=set)
    search_entries: list[tuple[str, ...]] = field(default_factory=list)
    item_data: dict[str, Any] = field(default_factory=dict)  # a clustering's, for selection.js

    def add_finding(self, text: str, tone: Tone = "neutral", in_summary: bool = True) -> None:
        self.findings.append(Finding(text, tone, in_summary))

    def add_caveats(self) -> None:
        """Add each of the result's caveats as a finding."""
        for message in self.result.record.list_messages(Severity.CAVEAT):
            self.add_finding(message, "caution")

    def add_paragraph(self, text: str) -> None:
        self.blocks.append(ParagraphBlock(text))

    def add_figure(
        self, name: str, title: str, draw: DrawFunction, caption: str, is_exported: bool = True
    ) -> None:
        """`name` ends the file's name. `title`, with the result's label, is drawn in the figure."""
        title, draw = f"{title}: {self.result.export_label}", self.result.translate_errors()(draw)
        self.blocks.append(FigureBlock(name, title, caption, draw, is_exported))

    def add_table(
        self,
        title: str,
        rows: pd.DataFrame,
        columns: Mapping[str, ReportColumn],
        caption: str = "",
        *,
        export_name: str = "",
        collapsed: bool = False,
        links: TableLinks = NO_LINKS,
    ) -> None:
        """Show the `columns` that are not empty. `export_name` names its files under --tables."""
        columns = {
            key: column
            for key, column in columns.items()
            if key in rows and any(pd.notna(cell) and cell != "" for cell in rows[key])
        }
        if {"gene", "name"} <= columns.keys() and list(rows.gene) == list(rows["name"]):
            del columns["name"]
        if columns:
            label = self.result.export_label
            table = ReportTable(title, label, caption, rows, columns, export_name, collapsed, links)
            self.blocks.append(table)

    @contextmanager
    def open_panel(self, key: str, title: str, collapsed: bool) -> Iterator[None]:
        """Put the blocks added in this context into a panel, to which rows with `key` link."""
        outer_blocks, panel = self.blocks, PanelBlock(key, title, collapsed)
        outer_blocks.append(panel)
        self.blocks = panel.blocks
        yield
        self.blocks = outer_blocks

    def add_search_entries(
        self,
        kind: Literal["gene", "item"],
        keys: Iterable[Any],
        names: Iterable[str],
        descriptions: Iterable[str],
        aliases: Iterable[str] = repeat(""),
        panel_keys: Iterable[str] = repeat(""),
    ) -> None:
        """Add one entry for each key to the page's search. An entry's aliases are one string."""
        rows = zip(map(str, keys), names, aliases, descriptions, panel_keys, strict=False)
        self.search_entries += [(kind, *row) for row in rows]

    def add_citation(self, *keys: str) -> str:
        """Add these works to the page's references, and return the in-text citation."""
        self.citation_keys.update(keys)
        return f"({'; '.join(REFERENCES[key].short for key in keys)})"

    def get_class_colours(self, classes: pd.Series) -> dict[str, str]:
        """A class has the same colour in all results of the page that share a class with these."""
        present = set(classes) - {""}
        related = (result.classes for result in self.page_results if present & result.classes)
        names = sorted(present.union(*related))
        if len(names) > len(style.PALETTE):
            return assign_class_colours(classes)
        return {name: style.get_colour(i) for i, name in enumerate(names) if name in present}

    @property
    def study_datasets(self) -> set[str]:
        """The study's data sets among the result's inputs, identified by checksum."""
        names_by_checksum = {
            checksum: result.command
            for result in self.page_results
            for checksum in result.record.files.values()
            if checksum
        } | CHECKSUMS
        checksums = {entry["sha256"] for entry in self.result.record.inputs}
        return {name for checksum, name in names_by_checksum.items() if checksum in checksums}

    def format_settings(self) -> str:
        """The method's settings, as a clause to follow its name."""
        settings = self.result.settings
        terms = [
            f"{symbol} = {settings[key]}"
            for key, symbol in SETTING_SYMBOLS.items()
            if settings.get(key)
        ]
        return f" with {format_list(terms, len(terms))}" if terms else ""

    def describe_methods(self, methods: Iterable[str]) -> str:
        """List the methods, each with its description and citation."""
        phrases = []
        for method in dict.fromkeys(methods):
            description, key = METHOD_DESCRIPTIONS.get(method, ("", ""))
            details = f"{description}; {self.add_citation(key)[1:-1]}" if key else description
            if description and not description.lower().startswith(method):
                phrases.append(f"{method} ({details})")
            else:  # "average linkage" already names the method
                phrases.append(description or method)
        return format_list(phrases, len(phrases))
