"""Candidate genes for each query, with the evidence."""

from collections import defaultdict
from itertools import groupby

import numpy as np
import pandas as pd

from graphkin.formatting import format_count, format_list
from graphkin.report.section import ReportSection, Tone
from graphkin.report.sections import gene_lists, networks, query_methods, subnetwork
from graphkin.report.sections.gene_lists import (
    CANDIDATE_COLUMNS,
    CHANGE_COLUMNS,
    GENE_COLUMNS,
    GENE_LINKS,
)
from graphkin.report.sections.subnetwork import get_display_names
from graphkin.report.tables import MAX_ROWS, ReportColumn, TableLinks
from graphkin.stats import ALPHA

MAX_EXPANDED_PANELS = 12  # their figures are also the ones that are exported
MAX_QUERY_PANELS = 500
MAX_MEMBER_ROWS = 300
MAX_SCORE_RATIO = 0.7  # of consecutive scores, for the findings to report a drop
_TONES: dict[str, Tone] = {"coherent": "good", "incoherent": "caution", "untested": "neutral"}
_REQUIRED_TABLES = "candidates", "members", "nodes", "edges"
_OPTIONAL_TABLES = "modules", "module_candidates", "functions", "networks"
_MEMBER_COLUMNS = {
    **GENE_COLUMNS,
    **CHANGE_COLUMNS,
    "module": ReportColumn("Module", ".0f"),
    "held_out_rank": ReportColumn("Rank when held out", ",.0f"),
    "p_value": ReportColumn("p", ".2g"),
    "links": ReportColumn("Edges to the others", ",.0f"),
    "degree": ReportColumn("Partners", ",.0f"),
    **gene_lists.DESCRIPTION_COLUMN,
}
_CANDIDATE_CAPTION = (
    "p is the chance of such a score from a random query with as many partners, and FDR its false "
    "discovery rate over all genes. The rank range spans ties and leaving out query genes. Choose "
    "a row for all its evidence."
)
_HOLDOUT_CAPTION = (
    "Each query gene is hidden and ranked from the others. p is the share of genes with "
    "as many partners that score as well. An empty rank means that no path joins it to them."
)
type _TablesByName = dict[str, pd.DataFrame]


def build_section(section: ReportSection) -> None:
    result = section.result
    tables = {
        name: result.read_table(name, ["genes"])
        for name in (*_REQUIRED_TABLES, *filter(result.has_table, _OPTIONAL_TABLES))
    }
    queries, names = result.read_table("queries"), result.read_table("names")
    has_many_queries = "query" in tables["candidates"]
    if "fdr" in (candidates := tables["candidates"]):
        passed = candidates.fdr <= ALPHA
        candidates["passed"], candidates["tone"] = passed, np.where(passed, "good", "weak")
    if has_many_queries:
        _add_queries(section, queries, tables)
    else:
        gene_lists.summarise_hits(section, hits := result.read_optional_table("hits"))
        _summarise_query(section, queries.iloc[0], tables)
        _add_query_blocks(section, "", tables, is_exported=True)
        gene_lists.add_hit_table(section, hits)
    networks.summarise_missing_genes(section, names)
    networks.add_name_table(section, names)
    _index_genes(section, tables, names, has_many_queries)
    query_methods.add_methods_text(section, queries, tables)


def _format_ranges(ranks: pd.Series) -> str:
    """
    >>> _format_ranges(pd.Series([1, 2, 3, 7, 9, 10]))
    '1–3, 7 and 9–10'
    """
    runs = (
        [rank for _, rank in run] for _, run in groupby(enumerate(ranks), lambda p: p[1] - p[0])
    )
    return format_list((f"{run[0]}–{run[-1]}" if len(run) > 1 else run[0] for run in runs), 6)


def _describe_candidates(candidates: pd.DataFrame) -> tuple[str, Tone]:
    if candidates.empty:
        return "No other gene can be reached from the query.", "caution"
    names, scores = get_display_names(candidates), candidates.score.to_numpy(float)[:21]
    ratios = scores[1:] / np.maximum(scores[:-1], 1e-300)
    drops = -np.diff(scores) * (ratios <= MAX_SCORE_RATIO)
    drop_rank = int(drops.argmax()) + 1 if drops.any() else 0
    best = names[: drop_rank or 3]
    text = (
        f"The best {'candidates are' if len(best) > 1 else 'candidate is'} {format_list(best, 6)}"
    )
    text += (
        f": after rank {drop_rank} the score drops by {1 - ratios[drop_rank - 1]:.0%}."
        if drop_rank
        else "."
    )
    if (tied := candidates.tied.iloc[0]) > 1:
        text += f" First place is a tie of {tied:,} genes, whose order means nothing."
    if "passed" not in candidates:
        return text, "neutral"
    ranks = candidates["rank"][candidates.passed]
    level = f"a false discovery rate of {ALPHA:.0%}"
    if ranks.empty:
        return (
            f"{text} None of the {len(candidates):,} listed passed {level}, so take them as leads.",
            "caution",
        )
    text += f" Of the {len(candidates):,} listed, {len(ranks):,} passed {level}"
    if len(ranks) == len(candidates):
        return f"{text}.", "good"
    noun = "ranks" if len(ranks) > 1 else "rank"
    return f"{text} ({noun} {_format_ranges(ranks)}); chance could explain the others.", "good"


def _summarise_query(section: ReportSection, query: pd.Series, tables: _TablesByName) -> None:
    text, tone = _describe_candidates(tables["candidates"])
    direction = section.result.settings.get("direction")
    start = f"{direction.title()} of" if direction else "For"
    section.add_finding(
        f"{start} a query of {format_count(query.genes, 'gene')}, {text[0].lower()}{text[1:]}", tone
    )
    section.add_finding(query.comment, _TONES[query.verdict], in_summary=not direction)
    if "module" in tables["members"]:
        gene_lists.summarise_modules(section, tables["modules"])
    if section.result.settings.get("annotations") or len(tables.get("functions", ())):
        gene_lists.summarise_enrichment(section, tables["functions"].query("of == 'query'"))


def _summarise_top_candidates(candidates: pd.DataFrame) -> dict[str, object]:
    """The columns of the query table that describe a query's top candidates."""
    top = candidates[:3]
    names = (
        f"{name} (tie of {tied:,})" if tied > 1 else name
        for name, tied in zip(get_display_names(top), top.tied, strict=True)
    )
    significance = (
        {"fdr": candidates.fdr.min(), "passed": candidates.passed.sum()} if "fdr" in top else {}
    )
    return {"best": ", ".join(names)} | significance


def _add_queries(section: ReportSection, queries: pd.DataFrame, tables: _TablesByName) -> None:
    tables_by_query: dict[str, _TablesByName] = {
        name: {key: table[:0] for key, table in tables.items()} for name in queries["query"]
    }
    for key, table in tables.items():
        for name, rows in table.groupby("query", sort=False):
            tables_by_query[str(name)][key] = rows
    status_counts = queries.verdict.value_counts().sort_index()
    counts_text = format_list(f"{count:,} {status}" for status, count in status_counts.items())
    section.add_finding(
        f"{format_count(len(queries), 'query', 'queries')} ranked: {counts_text} in this network."
    )
    summaries = [_summarise_top_candidates(t["candidates"]) for t in tables_by_query.values()]
    queries = queries.join(pd.DataFrame(summaries))
    is_weak = queries.verdict == "incoherent"
    if incoherent := format_list(queries["query"][is_weak]):
        text = f"Not coherent, so treat their candidates with caution: {incoherent}."
        section.add_finding(text, "caution")
    if "passed" in queries:
        is_weak |= queries.passed == 0
        section.add_finding(
            f"{(queries.passed > 0).sum():,} of them have a candidate that passed a false "
            f"discovery rate of {ALPHA:.0%}."
        )
    if len(enrichment := tables.get("functions", queries[:0])):
        top_terms = enrichment[enrichment["of"] == "query"].groupby("query")["set"].first()
        queries["function"] = queries["query"].map(top_terms)
    displayed = queries.sort_values("p_value", kind="stable")[:MAX_QUERY_PANELS]
    caption = (
        "Choose a query for its candidates and picture. Those in italics are incoherent, or have "
        "no candidate that passed."
    )
    if len(queries) > MAX_QUERY_PANELS:
        caption += f" The {MAX_QUERY_PANELS} most coherent are on this page."
    section.add_table(
        "Queries",
        queries.assign(
            tone=np.where(is_weak, "weak", ""),
            panel=queries["query"].where(queries.index.isin(displayed.index), ""),
        ),
        {
            "query": ReportColumn("Query"),
            "genes": ReportColumn("Genes", ",.0f"),
            "verdict": ReportColumn("Verdict"),
            "p_value": ReportColumn("p", ".2g"),
            "recovered": ReportColumn("Back in the top 10", ",.0f"),
            "worst_member": ReportColumn("Fits worst"),
            "best": ReportColumn("Best candidates"),
            "fdr": ReportColumn("Least FDR", ".2g"),
            "passed": ReportColumn("Passed", ",.0f"),
            "function": ReportColumn("Best set"),
        },
        caption,
        links=TableLinks("panel", "panel", name="query", facet="verdict", tone="tone"),
    )
    _add_dropped_sets(section)
    for index, query in enumerate(displayed.itertuples()):
        query_tables = tables_by_query[query.query]
        query_tables["candidates"] = query_tables["candidates"][: 2 * MAX_ROWS // len(displayed)]
        with section.open_panel(query.query, query.query, collapsed=index >= MAX_EXPANDED_PANELS):
            section.add_paragraph(
                f"{query.comment} {_describe_candidates(query_tables['candidates'])[0]}"
            )
            _add_query_blocks(
                section, query.query, query_tables, is_exported=index < MAX_EXPANDED_PANELS
            )


def _add_dropped_sets(section: ReportSection) -> None:
    coverage = section.result.read_optional_table("coverage")
    if len(coverage) and len(dropped := coverage[coverage.in_network == 0]):
        names = format_list(dropped["query"], 3)
        section.add_finding(
            f"Left out, as none of their genes is in the network: {names}.", "caution"
        )
        columns = {"query": ReportColumn("Set"), "missing": ReportColumn("Genes")}
        section.add_table("Sets that were left out", dropped, columns, collapsed=True)


def _add_query_blocks(
    section: ReportSection, name: str, tables: _TablesByName, is_exported: bool
) -> None:
    tables = defaultdict(pd.DataFrame, tables)
    candidates, members, nodes, edges = (tables[key] for key in _REQUIRED_TABLES)
    edge_descriptions = subnetwork.describe_query_edges(nodes, edges)
    caption = _CANDIDATE_CAPTION if "fdr" in candidates else ""
    section.add_table(
        "Candidates",
        candidates.assign(edges=candidates.gene.map(edge_descriptions)),
        CANDIDATE_COLUMNS,
        caption,
        links=GENE_LINKS,
    )
    if "direction" in members:
        nodes = nodes.assign(
            direction=nodes.gene.map(members.set_index("gene").direction).astype("str").fillna("")
        )
    subnetwork.add_diagram(
        section, name, f"{name or 'The query'} and its candidates", nodes, edges, is_exported
    )
    enrichment = tables["functions"]
    if len(tables["modules"]):
        gene_lists.add_modules(
            section,
            name,
            tables["modules"],
            members,
            tables["module_candidates"],
            enrichment,
            edges,
        )
    if len(enrichment):
        gene_lists.add_enrichment_table(
            section, "Functions of the query", enrichment[enrichment["of"] == "query"]
        )
        gene_lists.add_enrichment_table(
            section,
            "Functions of the candidates",
            enrichment[enrichment["of"] == "candidates"],
            gene_lists.SELECTION_BIAS_CAPTION,
        )
    section.add_table(
        "The weight of each network",
        tables["networks"],
        {
            "network": ReportColumn("Network"),
            "weight": ReportColumn("Weight", ".2f", bar_max=1),
            "precision": ReportColumn("Precision", ".3f"),
            "trusted": ReportColumn("Backed by the others"),
        },
        "A network weighs more the better it recovers the query's own genes: its average "
        "precision on them.",
        collapsed=bool(name),
    )
    has_holdout = "held_out_rank" in members
    if len(members) > MAX_MEMBER_ROWS:
        section.add_paragraph(
            f"members.tsv, in the folder of results, has all {len(members):,} query genes."
        )
        return
    weight = {"weight": ReportColumn("Weight", ".3g")} if members.weight.nunique() > 1 else {}
    section.add_table(
        "Self-check" if has_holdout else "Query genes",
        members.assign(edges=members.gene.map(edge_descriptions)),
        _MEMBER_COLUMNS | weight,
        _HOLDOUT_CAPTION if has_holdout else "",
        collapsed=bool(name) or len(members) > 50,
        links=GENE_LINKS,
    )


def _index_genes(
    section: ReportSection, tables: _TablesByName, names: pd.DataFrame, has_many_queries: bool
) -> None:
    """Add every gene to the search. A result of format 1 lists only those in its tables."""
    members, candidates = tables["members"], tables["candidates"].sort_values("rank", kind="stable")
    genes = section.result.read_optional_table("genes")
    if genes.empty:
        genes = pd.concat([candidates, members]).drop_duplicates("gene").assign(left_out="")
    blank = pd.Series("", genes.index)
    roles_by_gene: dict[str, list[str]] = defaultdict(list)
    for gene, query, direction in zip(
        members.gene, members["query"], members.get("direction", [""] * len(members)), strict=True
    ):
        roles_by_gene[gene].append(
            query
            if has_many_queries
            else {"up": ", raised", "down": ", lowered"}.get(direction, "")
        )
    input_names = (
        names[(names.gene != names.given) & (names.gene != "")].groupby("gene").given.agg(" ".join)
    )
    ranked_count, descriptions, panel_keys = genes["rank"].count(), [], []
    for gene, rank, query, drop_reason in zip(
        genes.gene, genes["rank"], genes.get("query", blank), genes.left_out, strict=True
    ):
        roles, is_ranked = roles_by_gene.get(gene, []), not np.isnan(rank)
        sentences, panel_key = [], ""
        if roles:
            sentences.append(
                f"A query gene of {format_list(roles)}."
                if has_many_queries
                else f"A query gene{roles[0]}."
            )
        if is_ranked:
            sentences.append(
                f"Its best rank is {rank:,.0f}, for {query}."
                if has_many_queries
                else f"Rank {rank:,.0f} of {ranked_count:,}."
            )
        fallback = (
            f"Left out of the network: {drop_reason}."
            if drop_reason
            else "In the network, but unreachable from the query."
        )
        descriptions.append(" ".join(sentences) or fallback)
        if has_many_queries and (roles or is_ranked):
            panel_key = roles[0] if roles else query
        panel_keys.append(panel_key)
    aliases = (
        genes.get("aliases", blank) + " " + genes.gene.map(input_names).astype("str").fillna("")
    )
    section.add_search_entries(
        "gene", genes.gene, get_display_names(genes), descriptions, aliases.str.strip(), panel_keys
    )
