"""The hits, modules and enrichment of a gene list."""

import pandas as pd

from graphkin.diagnostics import Severity
from graphkin.formatting import format_count, format_list
from graphkin.report.section import ReportSection
from graphkin.report.sections import networks, subnetwork
from graphkin.report.sections.subnetwork import get_display_names
from graphkin.report.tables import ReportColumn, TableLinks
from graphkin.stats import ALPHA

MAX_MODULE_PANELS = 25
MAX_HITS = 2500
GENE_COLUMNS = {"name": ReportColumn("Name"), "gene": ReportColumn("Gene")}
DESCRIPTION_COLUMN = {"description": ReportColumn("Description", hidden=True)}
CHANGE_COLUMNS = {
    "direction": ReportColumn("Change"),
    "effect": ReportColumn("Effect", "+.2f"),
    "significance": ReportColumn("Significance", ".2g"),
}
CANDIDATE_COLUMNS = {
    "rank": ReportColumn("Rank", ",.0f"),
    **GENE_COLUMNS,
    "score": ReportColumn("Score", ",.4g"),
    "p_value": ReportColumn("p", ".2g"),
    "fdr": ReportColumn("FDR", ".2g"),
    "passed": ReportColumn("Passed"),
    "best_rank": ReportColumn("best", ",.0f", group="Rank range"),
    "worst_rank": ReportColumn("worst", ",.0f", group="Rank range"),
    "degree": ReportColumn("Partners", ",.0f"),
    "support": ReportColumn("Support"),
    "networks": ReportColumn("Networks", hidden=True),
    **DESCRIPTION_COLUMN,
}
GENE_LINKS = TableLinks("gene", "gene", name="name", detail="edges", tone="tone")
_ENRICHMENT_COLUMNS = {
    "set": ReportColumn("Set"),
    "overlap": ReportColumn("Genes in it", ",.0f"),
    "size": ReportColumn("Its size", ",.0f"),
    "fold": ReportColumn("Times chance", ".1f"),
    "p_value": ReportColumn("p", ".2g"),
    "fdr": ReportColumn("FDR", ".2g"),
    "genes": ReportColumn("Genes"),
    "similar": ReportColumn("Sets with much the same genes"),
}
SELECTION_BIAS_CAPTION = (
    " The network chose these genes for being related, so this describes them, and proves little."
)


def _merge_groups(enrichment: pd.DataFrame, within: list[str]) -> pd.DataFrame:
    """Keep one row for each group of significant sets: that of its best set."""
    significant = enrichment[enrichment.fdr <= ALPHA]
    is_best = significant["set"] == significant.group
    similar_sets: dict[tuple[str, ...], list[str]] = {}
    for name, *key in significant[~is_best][["set", *within, "group"]].itertuples(index=False):
        similar_sets.setdefault(tuple(key), []).append(name)
    keys = significant[is_best][[*within, "group"]].itertuples(index=False)
    return significant[is_best].assign(
        similar=[format_list(similar_sets.get(tuple(key), ()), 3) for key in keys],
        genes=[format_list(str(genes).split(", "), 15) for genes in significant.genes[is_best]],
    )


def add_enrichment_table(
    section: ReportSection,
    title: str,
    enrichment: pd.DataFrame,
    caption: str = "",
    group_column: str = "",
) -> None:
    if len(enrichment):
        section.add_table(
            title,
            _merge_groups(enrichment, [group_column] if group_column else []),
            ({group_column: ReportColumn(group_column.title())} if group_column else {})
            | _ENRICHMENT_COLUMNS,
            f"Over-represented sets, at a false discovery rate of {ALPHA:.0%}.{caption}",
            links=TableLinks(name="set", facet=group_column),
        )


def summarise_enrichment(section: ReportSection, enrichment: pd.DataFrame) -> None:
    names = _merge_groups(enrichment, [])["set"] if len(enrichment) else []
    section.add_finding(
        f"Over-represented in the list: {format_list(names, 3)}."
        if len(names)
        else "No known set is over-represented in the list, at a false discovery rate of "
        f"{ALPHA:.0%}."
    )


def summarise_hits(section: ReportSection, hits: pd.DataFrame) -> None:
    if not {"significance", "direction"} & set(hits):
        return
    text = f"The table has {format_count(len(hits), 'hit')}"
    text += (
        f" at {format_count(hits.locus.nunique(), 'locus', 'loci')}, each counted once."
        if "locus" in hits
        else "."
    )
    all_names = hits.get("name", hits.given)
    for direction, heading in ("up", "Raised"), ("down", "Lowered"):
        if "direction" in hits and len(names := all_names[hits.direction == direction]):
            text += f" {heading}: {format_list(names)}."
    section.add_finding(text)


def add_hit_table(section: ReportSection, hits: pd.DataFrame) -> None:
    if {"significance", "direction"} & set(hits):
        columns = {
            "name": ReportColumn("Hit"),
            "given": ReportColumn("Given as", hidden=True),
            "in_network": ReportColumn("In the network"),
            **CHANGE_COLUMNS,
        }
        columns |= {"locus": ReportColumn("Locus", ".0f"), "lead": ReportColumn("Stands for it")}
        caption = "The effect is the table's own, or the log2 of a ratio."
        if len(hits) > MAX_HITS:
            caption += f" These are the first {MAX_HITS:,}; hits.tsv has all."
        rows = hits.assign(name=hits.get("name", hits.given), in_network=hits.gene != "")[:MAX_HITS]
        if rows.given.equals(rows["name"]):
            rows = rows.drop(columns="given")
        section.add_table(
            "Hits", rows, columns, caption, links=TableLinks(name="name", facet="direction")
        )


def summarise_modules(section: ReportSection, modules: pd.DataFrame) -> None:
    significant = modules[modules.significant.astype(bool)]
    phrases = []
    for row in significant[:4].itertuples():
        details = filter(None, [format_count(row.size, "gene"), row.direction, row.function])
        phrases.append(f"{format_list(row.genes.split(', ')[:3], 3)} ({', '.join(details)})")
    section.add_finding(
        f"Of {format_count(len(modules), 'module')} in the list, {len(significant):,} "
        f"{'is' if len(significant) == 1 else 'are'} more than random lists hold, led by "
        f"{'; '.join(phrases)}."
        if len(significant)
        else f"The list has {format_count(len(modules), 'module')}, and none is more than "
        "random lists hold."
    )


def add_modules(
    section: ReportSection,
    key: str,
    modules: pd.DataFrame,
    genes: pd.DataFrame,
    candidates: pd.DataFrame,
    enrichment: pd.DataFrame,
    edges: pd.DataFrame | None = None,
) -> None:
    """Add the module table and a panel for each module. `key` prefixes the panels' keys."""
    panel_keys = [
        f"{key} module {module}" if module <= MAX_MODULE_PANELS else "" for module in modules.module
    ]
    section.add_table(
        "Modules",
        modules.assign(
            panel=panel_keys, tone=modules.significant.map({True: "good", False: "weak"})
        ),
        {
            "module": ReportColumn("Module", ".0f"),
            "size": ReportColumn("Genes", ",.0f"),
            "p_value": ReportColumn("p", ".2g"),
            "significant": ReportColumn("Significant"),
            "direction": ReportColumn("Change"),
            "genes": ReportColumn("Central genes"),
            "function": ReportColumn("Best set"),
            "candidates": ReportColumn("Best candidates"),
        },
        "p is the share of random lists with as strong a module of like size, tripled, so it "
        "allows for the search.",
        links=TableLinks("panel", "panel", name="module", tone="tone"),
    )
    for row, panel_key in zip(modules[:MAX_MODULE_PANELS].itertuples(), panel_keys, strict=False):
        title = f"Module {row.module}: {format_list(row.genes.split(', ')[:3], 3)}"
        with section.open_panel(
            panel_key, title, collapsed=bool(key) or not row.significant or row.module > 3
        ):
            members = genes[genes.module == row.module]
            if edges is not None:
                inner_edges = edges[
                    edges.source.isin(members.gene) & edges.target.isin(members.gene)
                ]
                nodes = members.assign(role="query", rank=float("nan"))
                subnetwork.add_diagram(
                    section,
                    f"{key}-module-{row.module}",
                    title,
                    nodes,
                    inner_edges,
                    row.significant and not key,
                )
            columns = GENE_COLUMNS | CHANGE_COLUMNS | DESCRIPTION_COLUMN
            section.add_table(
                "Its genes", members, columns, collapsed=edges is not None, links=GENE_LINKS
            )
            add_enrichment_table(
                section,
                "Its functions",
                enrichment[enrichment["of"] == f"module {row.module}"],
                SELECTION_BIAS_CAPTION,
            )
            section.add_table(
                "Its candidates",
                candidates[candidates.module == row.module],
                CANDIDATE_COLUMNS,
                links=GENE_LINKS,
            )


def describe_module_method() -> str:
    return (
        "Modules were found by average linkage on neighbourhood cosines beyond chance, and each "
        "was compared with the best module of like size in 99 random lists of genes with similar "
        "numbers of partners."
    )


def describe_enrichment_method(section: ReportSection, background: str) -> str:
    settings = section.result.settings
    files = list(settings.get("annotations") or ())
    if section.result.command == "enrich":
        files.append(settings.get("sets"))
    return (
        f"Over-representation in {format_list(filter(None, files)) or 'the given sets'} was "
        f"tested by Fisher's one-sided exact test against {background}, for sets of "
        f"{settings.get('min_size', 3)} to {settings.get('max_size', 2000):,} of those genes, "
        f"with false discovery rates {section.add_citation('benjamini')}."
    )


def build_module_section(section: ReportSection) -> None:
    result = section.result
    genes, hits, names = map(result.read_table, ("genes", "hits", "names"))
    modules, enrichment = (result.read_table(name, ["genes"]) for name in ("modules", "functions"))
    summarise_hits(section, hits)
    summarise_modules(section, modules)
    section.add_finding(
        f"{(genes.module == 0).sum():,} of the {format_count(len(genes), 'gene')} are in no module."
    )
    query_enrichment = enrichment[enrichment["of"] == "query"]
    if is_annotated := bool(result.settings.get("annotations")) or len(enrichment):
        summarise_enrichment(section, query_enrichment)
    networks.summarise_missing_genes(section, names)
    add_modules(section, "", modules, genes, result.read_table("module_candidates"), enrichment)
    add_enrichment_table(section, "Functions of the whole list", query_enrichment)
    add_hit_table(section, hits)
    networks.add_name_table(section, names)
    descriptions = [
        f"In module {module}." if module else "In the list, and in no module."
        for module in genes.module
    ]
    section.add_search_entries(
        "gene",
        genes.gene,
        get_display_names(genes),
        descriptions,
        panel_keys=(f" module {module}" for module in genes.module),
    )
    section.methods += [
        f"The list was divided with {result.software} (seed {result.settings['seed']}) on "
        f"{networks.describe_network(section)}.",
        *result.record.list_messages(Severity.METHOD),
        describe_module_method(),
        describe_enrichment_method(section, "the background") if is_annotated else "",
    ]


def build_enrichment_section(section: ReportSection) -> None:
    result = section.result
    enrichment = result.read_table("functions", ["genes"])
    summarise_enrichment(section, enrichment)
    section.add_caveats()
    add_enrichment_table(section, "Functions", enrichment)
    section.add_table(
        "All sets with a gene of the list",
        enrichment[enrichment.overlap > 0],
        _ENRICHMENT_COLUMNS,
        collapsed=True,
    )
    sets_by_gene: dict[str, list[str]] = {}
    for row in enrichment[enrichment.overlap > 0].itertuples():
        for gene in row.genes.split(", "):
            sets_by_gene.setdefault(gene, []).append(row.set)
    section.add_search_entries(
        "gene",
        sets_by_gene,
        sets_by_gene,
        (
            f"In the list, and in {format_list(set_names, 3)}."
            for set_names in sets_by_gene.values()
        ),
    )
    section.methods += [
        f"The list was analysed with {result.software}.",
        describe_enrichment_method(section, "the background"),
        *result.record.list_messages(Severity.METHOD),
    ]
