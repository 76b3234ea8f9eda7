"""Matching a query's genes, with a diagnostic or an error for each name that does not match."""

from collections.abc import Iterable
from typing import NoReturn

import numpy as np
import pandas as pd

from graphkin.data.date_symbols import list_symbols_for_date, warn_of_dates
from graphkin.data.gene_index import AMBIGUOUS, EXACT, EXCLUDED, NOT_FOUND, GeneIndex, GeneMatches
from graphkin.data.gene_names import RECASED_ALIAS, TAXON_PREFIX
from graphkin.diagnostics import Diagnostic, collect_diagnostics, emit, replay_diagnostics
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_list, format_suggestions

MAX_STRICT_QUERY_SIZE = 20  # in a longer query, an ambiguous name is dropped and is no error
MAX_EXPLAINED_NAMES = 10  # fuzzy matching is slow
MAX_ITEMIZED_NAMES = 50  # more missing names than this are only summarised


def match_query(gene_index: GeneIndex, names: Iterable[str], is_manual: bool = True) -> GeneMatches:
    """Match a query as `GeneIndex.match` does, and report the names that are not exact matches.

    Parameters
    ----------
    gene_index : GeneIndex
    names : iterable of str
    is_manual : bool
        Whether a person wrote the names, which then get individual explanations. False for the
        hits of a result table.

    Returns
    -------
    GeneMatches
        One entry per name. At least one matches, or else `GraphkinError` is raised.
    """
    matches = gene_index.match(names)
    if not matches.rows:
        raise GraphkinError("The query is empty. Give at least one gene.")
    if all(match_type == EXACT for *_, match_type in matches.rows):
        return matches
    table = matches.table.drop_duplicates().sort_values("given")
    limit = 20 if is_manual else 3
    is_ambiguous = table.how.str.startswith(AMBIGUOUS)
    if is_ambiguous.any():
        ambiguous = table.given[is_ambiguous].tolist()
        candidates = gene_index.find_candidates(ambiguous)
        genes_by_name = {name: candidates[name][0] for name in ambiguous}
        if (is_manual and len(table) <= MAX_STRICT_QUERY_SIZE) or (table.gene == "").all():
            _raise_ambiguous_name(gene_index, ambiguous[0], genes_by_name[ambiguous[0]])
        emit("ambiguous_genes_dropped", candidates=genes_by_name, limit=limit)
        table = table[~is_ambiguous]
    missing = table[table.gene == ""]
    with collect_diagnostics(propagate=False) as explanations:
        _emit_missing_genes(gene_index, missing, is_manual)
    if len(missing) == len(table):
        _raise_no_match(gene_index, missing, explanations)
    replay_diagnostics(explanations)
    inexact = table[(table.gene != "") & (table.how != EXACT)]
    if len(inexact):
        emit("gene_names_resolved", matches=inexact.to_numpy().tolist(), limit=limit)
    return matches


def _raise_ambiguous_name(gene_index: GeneIndex, name: str, genes: list[str]) -> NoReturn:
    if mapping := gene_index.names:
        symbols = [mapping.genes["name"].get(i, "") for i in mapping.get_ids(genes)]
        genes = [
            f"{gene} ({symbol})" if symbol and symbol != gene else gene
            for gene, symbol in zip(genes, symbols, strict=True)
        ]
    raise GraphkinError(
        f"{name} is a name of several genes: {format_list(genes, 20)}. Give the one you mean."
    )


def _raise_no_match(
    gene_index: GeneIndex, missing: pd.DataFrame, explanations: list[Diagnostic]
) -> NoReturn:
    sentences = ["No query gene is in the network.", *(entry.message for entry in explanations)]
    if (missing.how == NOT_FOUND).all():
        sentences.append(f"It has names such as {format_list(gene_index.genes[:3])}.")
        if not gene_index.names:
            sentences.append(
                f"To use other names, give {format_option('names')} a table of them, such as "
                "STRING's protein.info or NCBI's gene_info file."
            )
    raise GraphkinError(" ".join(sentences))


def _emit_missing_genes(gene_index: GeneIndex, missing: pd.DataFrame, is_manual: bool) -> None:
    names = missing.given.tolist()
    if not names:
        return
    if not is_manual or len(names) > MAX_ITEMIZED_NAMES:
        warn_of_dates(names, "the list")
        emit("listed_genes_missing", source=gene_index.name, genes=names)
        return
    unexplained = []
    for number, (name, match_type) in enumerate(zip(names, missing.how, strict=True), 1):
        if number > MAX_EXPLAINED_NAMES or not _explain_missing_gene(gene_index, name, match_type):
            unexplained.append(name)
    if unexplained:
        emit("query_genes_missing", source=gene_index.name, genes=unexplained)


def _explain_missing_gene(gene_index: GeneIndex, name: str, match_type: str) -> bool:
    """Emit the likely cause, and return whether there is one."""
    source, mapping = gene_index.name, gene_index.names
    if match_type.startswith(EXCLUDED):
        reason = match_type.removeprefix(EXCLUDED)
        emit("query_gene_excluded", gene=name, source=source, reason=reason)
    elif symbols := list_symbols_for_date(name):
        present = [symbol for symbol, gene, _ in gene_index.match(symbols).rows if gene]
        emit("query_gene_is_date", gene=name, symbols=present or symbols)
    elif (
        mapping
        and (match := mapping.search([name]).get(name))
        and match.match_type == RECASED_ALIAS
    ):
        symbols = [mapping.genes["name"].get(i) or i for i in match.ids]
        emit("query_gene_is_recased_alias", gene=name, source=source, symbols=symbols)
    else:
        official_names = gene_index.describe(np.arange(len(gene_index.genes))).get("name", [])
        choices = [*gene_index.genes, *official_names]
        if not (hint := format_suggestions(TAXON_PREFIX.sub("", name), choices)):
            return False
        emit("query_gene_misspelled", gene=name, source=source, hint=hint)
    return True
