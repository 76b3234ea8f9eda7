"""Part of a clustering's section: the clusters' associations with the sample metadata."""

from functools import partial

import pandas as pd
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.colors import to_hex

from graphkin.formatting import format_count, format_list
from graphkin.plotting import style, trees
from graphkin.plotting.survival import plot_kaplan_meier
from graphkin.report.section import ReportSection
from graphkin.report.tables import ReportColumn
from graphkin.stats import ALPHA

MAX_STRIPS = 4


def summarise_associations(section: ReportSection) -> None:
    tests = section.result.read_optional_table("associations")
    if tests.empty:
        return
    valid_tests = tests[tests.fdr.notna()]
    significant = valid_tests[(valid_tests.fdr <= ALPHA) & (valid_tests.test != "log-rank")]
    phrases = [
        f"{row.column} ({row.effect} {row.effect_size:.2f}, FDR {row.fdr:.2g})"
        for row in significant.itertuples()
    ]
    if test_count := (valid_tests.test != "log-rank").sum():
        section.add_finding(
            f"The clusters go with {format_list(phrases)}."
            if phrases
            else f"The clusters go with none of the {format_count(test_count, 'column')} tested "
            f"in the sample sheet, at a false discovery rate of {ALPHA:.0%}."
        )
    for row in valid_tests[valid_tests.test == "log-rank"].itertuples():
        conclusion = "differs" if row.fdr <= ALPHA else "does not clearly differ"
        section.add_finding(
            f"Survival ({row.column}) {conclusion} between the clusters (log-rank p = "
            f"{row.p_value:.2g}, FDR {row.fdr:.2g})."
        )


def create_strips(
    section: ReportSection, colour_offset: int
) -> tuple[list[trees.Strip], dict[str, Artist]]:
    """Create a strip, and its legend handles, for each of the most associated columns."""
    tests, strips = section.result.read_optional_table("associations"), []
    handles: dict[str, Artist] = {}
    if tests.empty:
        return [], {}
    top_tests = tests[tests.test != "log-rank"][:MAX_STRIPS]
    metadata = section.result.read_table(
        "metadata", text_columns=top_tests.column[top_tests.effect != "ε²"]
    )
    for name, effect in zip(top_tests.column, top_tests.effect, strict=True):
        title, column = style.truncate_label(name, 22), metadata[name]
        if effect == "ε²":
            column = pd.to_numeric(column)  # some column names are always read as text
            greys = colormaps["Greys"](0.1 + 0.9 * column.rank(pct=True).fillna(-1))
            strips.append(trees.Strip(title, pd.Series(map(to_hex, greys), column.index)))
            for index in column.argmin(), column.argmax():
                handles[f"{title}: {column.iloc[index]:,.5g}"] = style.create_swatch(
                    to_hex(greys[index])
                )
        else:
            colours = trees.assign_class_colours(column, colour_offset)
            strips.append(trees.create_class_strip(title, column, colours))
            handles |= {
                f"{title}: {k}": v for k, v in trees.create_class_handles(column, colours).items()
            }
            colour_offset += len(colours)
    return strips, handles


def add_blocks(section: ReportSection, colours: dict[int, str]) -> None:
    result = section.result
    if len(curves := result.read_optional_table("survival")):
        draw = partial(plot_kaplan_meier, curves, result.settings["time"], colours)
        section.add_figure("survival", "Survival", draw, "Kaplan–Meier curves. Ticks are censored.")
    if len(tests := result.read_optional_table("associations")):
        section.add_table(
            "The sample sheet against the clusters",
            tests,
            {
                "column": ReportColumn("Column"),
                "test": ReportColumn("Test"),
                "samples": ReportColumn("Samples", ".0f"),
                "effect_size": ReportColumn("Effect size", ".2f"),
                "effect": ReportColumn("Measured as"),
                "p_value": ReportColumn("p", ".2g"),
                "fdr": ReportColumn("FDR", ".2g"),
                "note": ReportColumn("Note"),
            },
            "Cramér's V and ε² run from 0 to 1. The hazard ratio is between the extreme clusters.",
        )


def describe_method(section: ReportSection) -> str:
    if (tests := section.result.read_optional_table("associations")).empty:
        return ""
    return (
        f"The sample sheet was tested against the clusters by {format_list(tests.test.unique())} "
        f"tests, at a false discovery rate {section.add_citation('benjamini')} of {ALPHA:.0%}."
    )
