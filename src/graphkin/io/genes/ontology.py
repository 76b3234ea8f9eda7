"""Reads functional annotations: GAF with its OBO ontology, STRING's terms and SGD's GO slim."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from graphkin.data.gene_index import GeneIndex
from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.io.genes.set_context import NamedSets, SetContext
from graphkin.io.tables.columns import read_columns
from graphkin.io.tables.files import InputFile, PathLike
from graphkin.io.tables.table import InputTable

_TERM_ID = re.compile(r"[A-Z]+:\d+")


@dataclass
class OntologyTerm:
    name: str = ""
    parents: list[str] = field(default_factory=list)
    is_obsolete: bool = False


def read_obo(path: PathLike) -> tuple[dict[str, OntologyTerm], dict[str, str]]:
    """Return the terms by id, and the primary id of each alternative id."""
    terms: dict[str, OntologyTerm] = {}
    primary_ids: dict[str, str] = {}
    file, stanza, term_id = InputFile(path), "", ""
    for _, line in file.iter_lines():
        tag, _, value = line.partition(": ")
        if line.startswith("["):
            stanza = line.strip()
        elif stanza != "[Term]" or not value:
            continue
        elif tag == "id":
            terms[term_id := value.strip()] = OntologyTerm()
        elif tag == "name":
            terms[term_id].name = value.strip()
        elif tag == "alt_id":
            primary_ids[value.strip()] = term_id
        elif tag == "is_obsolete":
            terms[term_id].is_obsolete = value.startswith("true")
        # A gene that regulates a process is not thereby in it, so no other relation counts.
        elif tag == "is_a" or (tag == "relationship" and value.startswith("part_of ")):
            terms[term_id].parents.append(value.removeprefix("part_of ").split()[0])
    if not terms:
        raise GraphkinError(f"{file.name} is not an OBO file. Give go-basic.obo.")
    return terms, primary_ids


def is_gaf(file: InputFile) -> bool:
    pattern = rb"(?m)^!\s*gaf-version|^([^\t\n]*\t){4}GO:\d{7}(\t[^\t\n]*){3}\t[PFC]\t"
    return bool(re.search(pattern, file.first_bytes))


def _select_gene_names(
    products: dict[str, tuple[str, str]], gene_index: GeneIndex | None
) -> dict[str, str]:
    """Name each accession by the first that matches of its symbol, itself and a unique synonym."""
    if gene_index is None:
        return {accession: symbol for accession, (symbol, _) in products.items()}
    candidates = {
        accession: [symbol, accession, *synonyms.split("|")]
        for accession, (symbol, synonyms) in products.items()
    }
    all_names = sorted(set().union(*candidates.values()))
    indices = dict(zip(all_names, gene_index.match(all_names).indices, strict=True))
    symbols = {symbol for symbol, _ in products.values()}
    selected = {}
    for symbol, accession, *synonyms in candidates.values():
        matches = [name for name in (symbol, accession) if indices[name] >= 0]
        by_gene = {indices[s]: s for s in synonyms if indices[s] >= 0 and s not in symbols}
        if len(by_gene) == 1:
            matches += by_gene.values()
        selected[accession] = matches[0] if matches else symbol
    return selected


def read_gaf(file: InputFile, context: SetContext) -> NamedSets:
    """Return each term with its own and its descendants' genes, without the rows marked NOT."""
    accessions_by_term: dict[str, set[str]] = defaultdict(set)
    products, negated_count = {}, 0
    for number, line in file.iter_lines():
        if line.strip() and not line.startswith("!"):
            if len(cells := line.split("\t")) < 11:
                raise GraphkinError(
                    f"{file.name}, line {number}: GAF needs at least 11 cells. Download it again."
                )
            _, accession, symbol, qualifiers, term = cells[:5]
            if "NOT" in qualifiers.split("|"):
                negated_count += 1
            else:
                accessions_by_term[term].add(accession)
                products[accession] = symbol or accession, cells[10]
    emit("gaf_read", source=file.name, negated_count=negated_count)
    names = _select_gene_names(products, context.gene_index)
    direct_genes = {
        term: {names[accession] for accession in accessions}
        for term, accessions in accessions_by_term.items()
    }
    if not context.set_names:
        emit("gaf_without_ontology", source=file.name)
        return [(term, sorted(direct_genes[term])) for term in sorted(direct_genes)]
    return _propagate_annotations(direct_genes, *read_obo(context.set_names))


def _propagate_annotations(
    direct_genes: dict[str, set[str]], terms: dict[str, OntologyTerm], primary_ids: dict[str, str]
) -> NamedSets:
    @cache
    def get_ancestors(term: str) -> frozenset[str]:
        """Including the term itself."""
        parents = (parent for parent in terms[term].parents if parent in terms)
        return frozenset([term]).union(*map(get_ancestors, parents))

    genes: dict[str, set[str]] = defaultdict(set)
    obsolete_count = 0
    for term, members in direct_genes.items():
        if (term := primary_ids.get(term, term)) not in terms or terms[term].is_obsolete:
            obsolete_count += 1
            continue
        for ancestor in get_ancestors(term):
            genes[ancestor] |= members
    if obsolete_count:
        emit("obsolete_terms_dropped", term_count=obsolete_count)
    return [(f"{term} {terms[term].name}", sorted(genes[term])) for term in sorted(genes)]


def _group_by_term(
    table: InputTable, gene: int, term: int, title: int, format_name: str
) -> NamedSets:
    """`gene`, `term` and `title` are column indices."""
    genes, term_ids, titles = map(np.asarray, read_columns(table, [gene, term, title]).text)
    sets: dict[str, list[str]] = defaultdict(list)
    for member, term_id, name in zip(genes, term_ids, titles, strict=True):
        if term_id and member:
            sets[f"{term_id} {name}".strip()].append(member)
    table.emit_format(format_name, [f"genes in {table.get_column_label(gene)}"])
    return list(sets.items())


def is_string_terms(table: InputTable, _: SetContext) -> bool:
    return table.find_column("stringproteinid") == 0 and table.find_column("term") is not None


def read_string_terms(table: InputTable, _: SetContext) -> NamedSets:
    table.resolve_header(True)
    term, title = table.resolve_columns("term", "description")
    return _group_by_term(table, 0, term, title, "STRING's terms")


def is_go_slim(table: InputTable, _: SetContext) -> bool:
    has_aspects = set(table.get_head_cells(3)) <= set("PFC")
    return (
        table.column_count >= 6
        and has_aspects
        and any(map(_TERM_ID.fullmatch, table.get_head_cells(5)))
    )


def read_go_slim(table: InputTable, context: SetContext) -> NamedSets:
    gene = max(range(3), key=lambda index: context.compute_match_rate(table.get_head_cells(index)))
    return _group_by_term(table, gene, 5, 4, "SGD's GO slim")
