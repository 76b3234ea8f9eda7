"""A table as the page shows it, and as TSV, Markdown and LaTeX."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from graphkin.io.results.write import write_table, write_text

MAX_ROWS = 5000  # on the page
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_LATEX_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"},
    **{"*": "{*}", "×": r"$\times$", "μ": r"$\mu$", "−": "$-$", "–": "--"},
}


@dataclass(frozen=True)
class ReportColumn:
    title: str
    format: str = ""  # the format specification of numbers; empty for text
    bar_max: float = 0  # the value that fills a bar behind the cell
    group: str = ""  # a header that spans adjacent columns
    hidden: bool = False  # shown only for a selected row, and in exports


@dataclass(frozen=True)
class TableLinks:
    """How the page links a table's rows to its figures. Each field but `kind` names a column."""

    key: str = ""  # identifies the row's gene, item, cluster or panel
    kind: Literal["gene", "item", "cluster", "panel", ""] = ""
    name: str = ""  # the row header, which stays visible when scrolling; by default `key`
    facet: str = ""  # offered as a filter
    detail: str = ""  # shown only when the row is selected
    tone: str = ""  # holds "good" or "weak"


NO_LINKS = TableLinks()


class ReportCell(NamedTuple):
    text: str
    value: float | None = None  # the sort key of a number
    interval: str = ""


def format_number(value: float, spec: str) -> str:
    """
    >>> format_number(-0.001, ".2f"), format_number(-1.5, "+.1f"), format_number(np.nan, ".1f")
    ('0.00', '−1.5', '')
    """
    if pd.isna(value):
        return ""
    return re.sub(r"^[-+](?=[0.]*%?$)", "", format(value, spec)).replace("-", "−")


@dataclass(frozen=True)
class ReportTable:
    title: str
    result_label: str
    caption: str
    rows: pd.DataFrame
    columns: Mapping[str, ReportColumn]
    export_name: str
    collapsed: bool
    links: TableLinks = NO_LINKS

    @property
    def row_header_index(self) -> int:
        """The index of the column that names each row."""
        keys = list(self.columns)
        text_keys = (key for key, column in self.columns.items() if not column.format)
        candidates = self.links.name, self.links.key, *text_keys
        return next((keys.index(key) for key in candidates if key in keys), 0)

    @property
    def column_groups(self) -> list[tuple[str, int]]:
        """Each group header, with the number of columns that it spans."""
        headers = (column.group for column in self.columns.values())
        return [(header, len(list(run))) for header, run in groupby(headers)]

    def list_row_attributes(self, limit: int) -> list[dict[str, str]]:
        """For the first `limit` rows, the values of the columns that `links` names."""
        rows = self.rows.iloc[:limit]
        texts = {
            attribute: list(map(_format_text, rows[key]))
            for attribute in ("key", "facet", "detail", "tone")
            if (key := getattr(self.links, attribute)) in rows
        }
        return [{name: texts[name][index] for name in texts} for index in range(len(rows))]

    def format_cells(self, limit: int | None = None) -> list[tuple[ReportCell, ...]]:
        """By row. A number has an interval where the columns `KEY_low` and `KEY_high` exist."""
        rows = self.rows.iloc[:limit]
        columns = [_format_column(rows, key, column.format) for key, column in self.columns.items()]
        return list(zip(*columns, strict=True))


def _format_column(rows: pd.DataFrame, key: str, spec: str) -> list[ReportCell]:
    if not spec:
        return [ReportCell(_format_text(value)) for value in rows[key]]
    intervals = [""] * len(rows)
    if f"{key}_low" in rows:
        intervals = [
            "" if pd.isna(low) else f"({format_number(low, spec)} to {format_number(high, spec)})"
            for low, high in zip(rows[f"{key}_low"], rows[f"{key}_high"], strict=True)
        ]
    return [
        ReportCell(format_number(value, spec), None if pd.isna(value) else float(value), interval)
        for value, interval in zip(rows[key], intervals, strict=True)
    ]


def _format_text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    return "" if pd.isna(value) else str(value)


def _format_body(table: ReportTable) -> list[list[str]]:
    return [[f"{cell.text} {cell.interval}" for cell in row] for row in table.format_cells()]


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$!#]", r"\\\g<0>", " ".join(text.split()))


def _escape_latex(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(_LATEX_ESCAPES))


def format_markdown(table: ReportTable) -> str:
    header = [f"{column.group} {column.title}" for column in table.columns.values()]
    grid = [list(map(_escape_markdown, row)) for row in (header, *_format_body(table))]
    grid.insert(1, ["--:" if column.format else "---" for column in table.columns.values()])
    title = _escape_markdown(f"{table.title}: {table.result_label}")
    body = "\n".join(f"| {' | '.join(row)} |" for row in grid)
    return f"**{title}**\n\n{body}\n\n{_escape_markdown(table.caption)}".rstrip() + "\n"


def format_latex(table: ReportTable) -> str:
    columns = list(table.columns.values())
    grid = [[column.title for column in columns], *_format_body(table)]
    header, *body = [" & ".join(map(_escape_latex, row)) + r" \\" for row in grid]
    if any(column.group for column in columns):
        spans = (
            rf"\multicolumn{{{count}}}{{c}}{{{_escape_latex(group)}}}"
            for group, count in table.column_groups
        )
        header = " & ".join(spans) + f" \\\\\n{header}"
    caption = _escape_latex(f"{table.title}: {table.result_label}. {table.caption}")
    alignment = "".join("r" if column.format else "l" for column in columns)
    lines = [
        *(r"% Needs \usepackage{booktabs,graphicx}.", r"\begin{table}", r"\centering\footnotesize"),
        *(rf"\caption{{{caption}}}", _SHRINK_TO_FIT),
        *(rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *body),
        *(r"\bottomrule", r"\end{tabular}}", r"\end{table}"),
    ]
    return "\n".join(lines) + "\n"


def export_table(table: ReportTable, stem: Path) -> None:
    """Write TSV, Markdown and LaTeX. The TSV is unrounded, and starts with the result's label."""
    keys = [key + suffix for key in table.columns for suffix in ("", "_low", "_high")]
    rows = table.rows[[key for key in keys if key in table.rows]]
    write_table(rows.assign(data=table.result_label)[["data", *rows]], stem.with_suffix(".tsv"))
    write_text(format_markdown(table), stem.with_suffix(".md"))
    write_text(format_latex(table), stem.with_suffix(".tex"))
