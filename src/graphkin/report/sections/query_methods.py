"""The methods paragraph of a ranking, from its resolved options."""

import pandas as pd

from graphkin.diagnostics import Severity
from graphkin.formatting import format_count, format_list
from graphkin.report.section import ReportSection
from graphkin.report.sections import gene_lists, networks


def _describe_permutation_test(section: ReportSection, queries: pd.DataFrame) -> str:
    min_count, max_count = queries.random_queries.min(), queries.random_queries.max()
    count_text = f"{max_count}" if min_count == max_count else f"{min_count} to {max_count}"
    return (
        f"Each score was compared with those from {count_text} random queries of genes with "
        f"similar numbers of partners (seed {section.result.settings['seed']}). Where it beat "
        "them all, its p-value was lowered further, by the share of all genes whose best query "
        "has edges to them as improbable; so it can lie far under one in that number. P-values "
        "were adjusted to false discovery rates over all genes "
        f"{section.add_citation('benjamini')}."
    )


def add_methods_text(
    section: ReportSection, queries: pd.DataFrame, tables: dict[str, pd.DataFrame]
) -> None:
    result, settings = section.result, section.result.settings
    query_text = format_count(len(queries), "query", "queries")
    if len(queries) == 1:
        query_text = f"a query of {format_count(queries.genes.iloc[0], 'gene')}"
    preposition = f"{settings['direction']} of" if settings.get("direction") else "for"
    section.methods += [
        f"Candidate genes {preposition} {query_text} were ranked with {result.software} on "
        f"{networks.describe_network(section)}, by "
        f"{section.describe_methods([settings['method']])}{section.format_settings()}.",
        *result.record.list_messages(Severity.METHOD),
    ]
    if settings.get("clusters"):
        section.methods.append(
            "Each query was up to 300 of the genes that are higher in a cluster."
        )
    if set_names := settings.get("pick"):
        section.methods.append(
            f"Of {settings['sets']}, only {format_list(set_names, 20)} was used."
        )
    if tuning := settings.get("tune_sets"):
        section.methods.append(f"The method's settings were chosen on {tuning}.")
    if settings.get("expression"):
        section.methods.append(
            f"The co-expression network linked each gene to its {settings['neighbours']} best "
            "correlated genes."
        )
    if len(tables.get("networks", ())):
        section.methods.append(
            "Each network, and their pooled edges, weighed as its average precision on the query's "
            "own genes, for random queries too."
        )
    if queries.random_queries.any():
        section.methods.append(_describe_permutation_test(section, queries))
    if queries.p_value.notna().any():
        section.methods.append(
            "Coherence was tested twice, and the smaller p-value doubled: by how well query genes "
            "were recovered when held out, singly or beyond 50 genes in tenths, and by the edge "
            "weight among them against that of 399 random queries."
        )
    if "module" in tables["members"]:
        section.methods.append(gene_lists.describe_module_method())
    if settings.get("annotations") or len(tables.get("functions", ())):
        section.methods.append(
            gene_lists.describe_enrichment_method(
                section, "the background, or else the network's genes"
            )
        )
