"""Reads the catalogues of protein complexes: MIPS, CORUM and Complex Portal."""

import re
from collections import Counter

from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError
from graphkin.formatting import format_count
from graphkin.io.genes.set_context import NamedSets, SetContext
from graphkin.io.networks.organisms import select_organism
from graphkin.io.tables.files import InputFile
from graphkin.io.tables.table import InputTable

_MIPS_CATEGORY = re.compile(r"\d+(\.\d+)*")
_MIPS_HIGH_THROUGHPUT = "550"
_CORUM_SUBUNIT_HEADERS = ("subunitsgenename", "subunitsuniprotids?", "subunitsentrezids?")
_UNIPROT_ACCESSION = re.compile(r"\b([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})\b")


def is_mips(table: InputTable, _: SetContext) -> bool:
    return table.separator == "|" and all(map(_MIPS_CATEGORY.fullmatch, table.get_head_cells(1)))


def read_mips(table: InputTable, context: SetContext) -> NamedSets:
    """Return each category with its direct members, excluding those of its children."""
    table.emit_format("the MIPS catalogue")
    categories: dict[str, list[str]] = {}
    for row in table.iter_rows():
        categories.setdefault(row.get_cell(1), []).append(row.cells[0].upper())
    curated = [code for code in categories if code.split(".")[0] != _MIPS_HIGH_THROUGHPUT]
    if category_count := len(categories) - len(curated):
        emit("mips_screens_dropped", category_count=category_count, parent=_MIPS_HIGH_THROUGHPUT)
    titles = {}
    if context.set_names:
        lines = (line.split(maxsplit=1) for _, line in InputFile(context.set_names).iter_lines())
        titles = {fields[0]: fields[1].strip() for fields in lines if len(fields) == 2}
    return [(f"{code} {titles.get(code, '')}".strip(), categories[code]) for code in curated]


def is_corum(table: InputTable, _: SetContext) -> bool:
    return table.find_column(*_CORUM_SUBUNIT_HEADERS) is not None


def read_corum(table: InputTable, context: SetContext) -> NamedSets:
    """Take the organism and the column of subunits that best match the context's genes."""
    table.resolve_header(True)
    name_index, organism_index = table.resolve_columns("ComplexName", "Organism")
    rows = list(table.iter_rows())
    subunit_indices = [i for i in map(table.find_column, _CORUM_SUBUNIT_HEADERS) if i is not None]
    if not subunit_indices:
        raise GraphkinError(f"{table.name} has none of CORUM's columns of subunits.")

    def list_complexes(organism: str, index: int) -> NamedSets:
        return [
            (row.get_cell(name_index), _split_subunits(row.get_cell(index)))
            for row in rows
            if row.get_cell(organism_index) == organism
        ]

    def list_genes(organism: str, index: int) -> list[str]:
        return list({gene for _, members in list_complexes(organism, index) for gene in members})

    # Only exact names count here: ignoring case, mouse symbols would match a human network.
    reference: set[str] = set()
    if gene_index := context.gene_index:
        reference.update(gene_index.genes)
        if gene_index.names:
            reference.update(gene_index.names.genes["name"])
    priorities = {
        organism: (
            max(len(reference.intersection(list_genes(organism, i))) for i in subunit_indices),
            row_count,
        )
        for organism, row_count in Counter(row.get_cell(organism_index) for row in rows).items()
    }
    organism = select_organism(priorities, context.organism, table.name)
    index = max(
        subunit_indices, key=lambda i: round(context.compute_match_rate(list_genes(organism, i)), 1)
    )
    sets = list_complexes(organism, index)
    table.emit_format(
        "CORUM",
        [f"{len(sets):,} of {len(rows):,} rows", f"genes in {table.get_column_label(index)}"],
    )
    return sets


def _split_subunits(cell: str) -> list[str]:
    return [name for name in re.findall(r"[^;,\s]+", cell) if name != "None"]


def is_complex_portal(table: InputTable, _: SetContext) -> bool:
    return table.find_column("complexac") is not None


def read_complex_portal(table: InputTable, context: SetContext) -> NamedSets:
    """Return proteins only, by UniProt accession. Chains and isoforms count as their protein."""
    table.resolve_header(True)
    name, taxon = table.resolve_columns("Recommended name", "Taxonomy identifier")
    (direct,) = table.resolve_columns("Identifiers (and stoichiometry) of molecules in complex")
    expanded = (
        table.find_column("expandedparticipantlist") or direct
    )  # with nested complexes resolved
    rows = list(table.iter_rows())
    row_counts = Counter(row.get_cell(taxon) for row in rows)
    organism = select_organism(row_counts, context.organism, table.name)
    rows = [row for row in rows if row.get_cell(taxon) == organism]
    sets = [
        (
            row.get_cell(name),
            _UNIPROT_ACCESSION.findall(row.get_cell(expanded) or row.get_cell(direct)),
        )
        for row in rows
    ]
    non_protein_count = sum(
        len(re.findall(r"CHEBI:|URS\d|EBI-", row.get_cell(direct))) for row in rows
    )
    table.emit_format(
        "Complex Portal", [f"{format_count(non_protein_count, 'member')} left out as no protein"]
    )
    genes = [gene for _, members in sets for gene in members]
    if context.gene_index and not context.compute_match_rate(genes):
        emit("uniprot_accessions_unmatched", source=table.name, target=context.gene_index.name)
    return sets
