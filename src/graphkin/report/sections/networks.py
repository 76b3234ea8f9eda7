"""Shared by the sections on a network: its filters, and the gene names that it lacks."""

from typing import Any

import pandas as pd

from graphkin.formatting import format_list
from graphkin.report.section import ReportSection
from graphkin.report.tables import ReportColumn, TableLinks


def _describe_filters(options: dict[str, Any]) -> list[str]:
    interactions = options.get("interactions")
    clauses = [
        options.get("channel") and f"the {format_list(options['channel'], 9)} evidence",
        options.get("threshold") and f"edges that weigh at least {options['threshold']:g}",
        options.get("organism") and f"the organism {options['organism']}",
        interactions not in (None, "physical") and f"{interactions} interactions",
    ]
    return [str(clause) for clause in clauses if clause]


def describe_network(section: ReportSection) -> str:
    """Name the data, with the options that filtered its edges."""
    settings = section.result.settings
    clauses = _describe_filters(settings)
    for file, layer in zip(
        settings.get("network") or (), settings.get("layers") or (), strict=False
    ):
        clauses += [f"{clause} of {file}" for clause in _describe_filters(layer)]
    return section.result.data_description + (
        f", taking {format_list(clauses, 20)}" if clauses else ""
    )


def summarise_missing_genes(section: ReportSection, names: pd.DataFrame) -> None:
    missing = names[names.gene == ""].drop_duplicates("given")
    if len(missing):
        section.add_finding(
            f"Left out, as not found in the network: {format_list(missing.given, 8)}.", "caution"
        )
    section.add_caveats()
    descriptions = (
        f"Given in the list, and left out: {match_type.removeprefix('left out: ')}."
        for match_type in missing.how
    )
    section.add_search_entries("gene", missing.given, missing.given, descriptions)


def add_name_table(section: ReportSection, names: pd.DataFrame) -> None:
    if len(changed := names[names.given != names.gene]):
        columns = {
            "given": ReportColumn("Given"),
            "gene": ReportColumn("Gene"),
            "how": ReportColumn("Matched by"),
        }
        section.add_table(
            "Names that the network lacks or spells otherwise",
            changed,
            columns,
            collapsed=True,
            links=TableLinks(name="given"),
        )
