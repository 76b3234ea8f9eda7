"""Diagnostics of gene names, lists and sets, of enrichment, and of queries and their modules."""

from collections.abc import Mapping, Sequence
from typing import Any

from graphkin.diagnostics.catalogue import Messages, Severity
from graphkin.formatting import format_count, format_list


def format_hit_rule(
    headers: Sequence[str],
    cutoff: float | None,
    criterion: str | None,
    is_log_scaled: bool,
    sign: str | None,
) -> str:
    """Word an `enrichment.hit_selection.HitRule`, to follow "the rows whose"."""
    clauses = []
    column = format_list(headers, last="or") + (" (as a p-value)" if is_log_scaled else "")
    match criterion:
        case "p_value":
            clauses = [f"{column} is at most {cutoff:g}"]
        case "adjusted_here":
            method = "Benjamini and Hochberg's method"
            clauses = [f"{column}, adjusted by {method}, is at most {cutoff:g}"]
        case "score":
            clauses = [f"{column} is at least {cutoff:g}"]
        case "absolute_score":
            clauses = [f"{column} is at least {cutoff:g} either way, in log2 if it is a ratio"]
    if sign:
        clauses.append(f"change is {sign}")
    return " and ".join(clauses)


def _format_hits(hit_count: int, row_count: int, rule: Mapping[str, Any]) -> str:
    rows = format_count(hit_count, "row")
    return f"The hits are the {rows} of {row_count:,} whose {format_hit_rule(**rule)}."


def _format_loci(locus_count: int, prefers_indexed_genes: bool) -> str:
    return (
        f"The hits lie at {format_count(locus_count, 'locus', 'loci')}, and the most significant "
        f"{'known gene' if prefers_indexed_genes else 'gene'} stands for each."
    )


def _format_dates(source: str, symbols: Mapping[str, str]) -> str:
    guesses = format_list(f"{date} was probably {symbol}" for date, symbol in symbols.items())
    return f"A spreadsheet seems to have turned gene symbols in {source} into dates: {guesses}."


def _format_ambiguous_genes(candidates: Mapping[str, Sequence[str]], limit: int) -> str:
    entries = (f"{name} ({format_list(genes, 20, 'or')})" for name, genes in candidates.items())
    return f"Left out, as each names several genes: {format_list(entries, limit)}."


def _format_resolved_names(matches: Sequence[Sequence[str]], limit: int) -> str:
    entries = (f"{name} as {gene} (by {match_type})" for name, gene, match_type in matches)
    return f"Read {format_list(entries, limit)}."


def _format_alignment(source: str, shared_count: int, renamed_count: int) -> str:
    shared = format_count(shared_count, "gene")
    renamed = f", {renamed_count:,} of them under another spelling" if renamed_count else ""
    return f"{source} shares {shared} with the networks before it{renamed}."


def _format_selected_sets(source: str, sizes: Mapping[str, int]) -> str:
    sets = format_list(f"{name} ({format_count(size, 'gene')})" for name, size in sizes.items())
    return f"Picked {sets} from {source}."


MESSAGES: Messages = {
    # Networks
    "edge_rows_filtered": (
        Severity.INFO,
        "Dropped {row_count:count row} {criterion} from {source}.",
    ),
    "repeated_edges_merged": (
        Severity.INFO,
        "Merged {pair_count:count repeated pair} in {source}; the largest weight stands.",
    ),
    "isolated_genes_dropped": (
        Severity.INFO,
        "Left out {gene_count:count gene} of {source} with no edge to another.",
    ),
    "taxon_prefix_removed": (
        Severity.INFO,
        "Dropped the taxon prefix {prefix} from the names in {source}.",
    ),
    "orf_case_merged": (
        Severity.INFO,
        "Merged the upper and lower case spellings of {orf_count:count ORF} in {source}.",
    ),
    "genes_differ_only_in_case": (
        Severity.WARNING,
        "{source} has names that differ only in case, kept as different genes: {genes:list 6}. "
        "Spell them identically if they are the same.",
    ),
    "networks_aligned": (Severity.INFO, _format_alignment),
    "networks_share_no_genes": (
        Severity.WARNING,
        "{source} shares 0 genes with the networks before it. "
        "If they name genes differently, --names can translate.",
    ),
    "networks_combined": (
        Severity.INFO,
        "Combined {network_count} networks into {gene_count:count gene} and "
        "{edge_count:count edge}.",
    ),
    # Gene names
    "gene_symbols_are_dates": (Severity.CAVEAT, _format_dates),
    "ambiguous_genes_dropped": (Severity.CAVEAT, _format_ambiguous_genes),
    "gene_names_resolved": (Severity.INFO, _format_resolved_names),
    "listed_genes_missing": (Severity.WARNING, "{source} lacks {genes:count gene}: {genes:list}."),
    "query_genes_missing": (
        Severity.WARNING,
        "{genes:list 20} {genes:plural is/are} not in {source}.",
    ),
    "query_gene_excluded": (Severity.WARNING, "{gene} is left out of {source}: {reason}."),
    "query_gene_is_date": (
        Severity.WARNING,
        "{gene} looks like a gene symbol that a spreadsheet turned into a date, "
        "probably {symbols:list 5 or}.",
    ),
    "query_gene_is_recased_alias": (
        Severity.WARNING,
        "{gene} is not in {source}. In another case it is an alias of {symbols:list 5 or}; "
        "give that if you mean it.",
    ),
    "query_gene_misspelled": (Severity.WARNING, "{gene} is not in {source}.{hint}"),
    # Gene lists and result tables
    "gene_list_read": (Severity.INFO, "Read {gene_count:count gene} from {source}."),
    "gene_list_title_skipped": (
        Severity.INFO,
        "Took the first line of {source} for a title: {title}",
    ),
    "hits_selected": (Severity.METHOD, _format_hits),
    "table_has_only_hits": (
        Severity.INFO,
        "{source} seems to hold only hits, so it gives no background and is not adjusted.",
    ),
    "hits_merged_into_loci": (Severity.METHOD, _format_loci),
    # Gene sets
    "gene_sets_read": (
        Severity.INFO,
        "Sets from {source}: {set_count:count set} of {gene_count:count gene}.",
    ),
    "gene_sets_selected": (Severity.INFO, _format_selected_sets),
    "duplicate_set_names_numbered": (
        Severity.INFO,
        "Numbered {set_count:count set} of {source} that share a name.",
    ),
    "repeated_set_members_merged": (
        Severity.INFO,
        "Merged {member_count:count repeated member} in {source}.",
    ),
    "similar_set_names_kept": (
        Severity.CAVEAT,
        "Kept {names:list} of {source} as separate sets. "
        "Spell them identically if they are one set.",
    ),
    "mips_screens_dropped": (
        Severity.INFO,
        "Left out {category_count:count category/categories} under {parent}, "
        "which come from screens.",
    ),
    "uniprot_accessions_unmatched": (
        Severity.WARNING,
        "{source} gives UniProt accessions, which {target} does not use. "
        "Add --names with a table that has them, such as STRING's aliases file.",
    ),
    "gaf_read": (
        Severity.INFO,
        "Read {source} as GAF, without {negated_count:count row} marked NOT.",
    ),
    "gaf_without_ontology": (
        Severity.CAVEAT,
        "The terms of {source} have no names, and lack the genes of the terms below them. "
        "Give go-basic.obo as --set-names, or as --ontology beside --annotations.",
    ),
    "obsolete_terms_dropped": (
        Severity.INFO,
        "Left out {term_count:count term} that the ontology lacks or has retired.",
    ),
    "markers_without_background": (
        Severity.CAVEAT,
        "These clusters do not list their genes, so the markers have no background.",
    ),
    # Enrichment
    "gene_sets_tested": (
        Severity.METHOD,
        "The test covered {set_count:count set} and {gene_count:count gene}, against "
        "{background_size:,} {background_type} {background_size:plural gene/genes}.",
    ),
    "enrichment_without_background": (
        Severity.CAVEAT,
        "With no background, every annotated gene counts as one that could have been listed. "
        "If the list comes from an experiment, give what it measured as --background.",
    ),
    "enriched_sets_found": (
        Severity.INFO,
        "{set_count:count set} in {group_count:count group} passed an FDR of {max_fdr:.0%}.",
    ),
    # Queries, modules and memberships
    "network_background_used": (
        Severity.METHOD,
        "The background is the {gene_count:count tested gene} in the network.",
    ),
    "repeated_query_genes_merged": (
        Severity.INFO,
        "Named more than once, and counted once at the largest weight: {genes:list}.",
    ),
    "zero_weight_genes_dropped": (
        Severity.INFO,
        "Left out of the query for a weight of 0: {genes:list}.",
    ),
    "set_members_unmatched": (
        Severity.WARNING,
        "Found no single gene for {genes:count name}: {genes:list}.",
    ),
    "unmatched_sets_dropped": (
        Severity.WARNING,
        "Left out {sets:count set} with no gene in the network: {sets:list}.",
    ),
    "modules_found": (
        Severity.INFO,
        "Found {module_count:count module}, of which {significant_count:,} significant.",
    ),
    "memberships_scored": (
        Severity.INFO,
        "Scored {set_count:count set} for {gene_count:count gene}, each held out.",
    ),
    "genes_without_nearby_sets": (Severity.CAVEAT, "No set lies within two edges of {genes:list}."),
}
