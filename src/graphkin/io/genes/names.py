"""Reads identifier mappings: STRING's info and aliases, SGD's, NCBI's, HGNC's and any other."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from graphkin.data.gene_names import TAXON_PREFIX, GeneNames, merge_gene_names
from graphkin.errors import GraphkinError
from graphkin.formatting import format_count
from graphkin.io.cohorts.r_data import open_table
from graphkin.io.tables.columns import read_columns
from graphkin.io.tables.files import InputFile, PathLike
from graphkin.io.tables.profile import normalize_header
from graphkin.io.tables.table import InputTable

type NameSources = PathLike | Iterable[PathLike] | GeneNames | None

# Patterns of normalised headers.
_NAME = ("(preferred|standard|common|display)name|.*symbol|genenamesprimary", "(gene)?names?")
_DESCRIPTION = ".*description|annotation|function|proteinnames?|approvedname"
_ALIAS = (
    ".*(alias|synonym|accession|entrez|uniprot|ensembl|systematic|id)(e?s)?"
    "|orf|entry|dbxrefs|gene(names.*)?|locustag|(alias|prev|previous)symbols?"
)
# NCBI's and HGNC's numeric ids of other entities, which would be mistaken for Entrez ids.
_NON_GENE_ID = "(tax|taxon|pubmed|omim|enzyme|gene(group|family))ids?"

_SGD_GENE_TYPE = re.compile(r"ORF|.*gene|blocked_reading_frame|not in systematic sequence.*")
_CROSS_REFERENCE = re.compile(r"(?:Ensembl|SGD|FLYBASE|WormBase):([^|]+)")  # in NCBI's gene_info


def read_names(sources: NameSources) -> GeneNames | None:
    """Read and merge any number of files. The first file to name a gene takes precedence."""
    if sources is None or isinstance(sources, GeneNames):
        return sources
    paths = [sources] if isinstance(sources, str | os.PathLike) else sources
    return merge_gene_names(map(_read_names_file, paths))


def build_gene_names(
    ids: Any,
    names: Any = None,
    descriptions: Any = None,
    aliases: Sequence[Any] = (),
    separator: str | None = r"\|",
) -> GeneNames:
    """Build a mapping from columns of equal length. `separator` splits the cells of aliases."""
    ids = np.asarray(pd.Categorical(ids).map(lambda cell: TAXON_PREFIX.sub("", cell), None))
    columns = {"name": names, "description": descriptions}
    rows = pd.DataFrame(
        {key: "" if cells is None else np.asarray(cells) for key, cells in columns.items()},
        index=pd.Index(ids, dtype=object),
    )
    parts = [pd.DataFrame({"alias": [], "id": []}, dtype=object)]
    # A gene's second name, on a later row, is an alias.
    for column in [*aliases, rows["name"]] if names is not None else aliases:
        part = pd.DataFrame({"alias": np.asarray(column), "id": ids}).drop_duplicates()
        if separator:
            part["alias"] = part["alias"].str.split(separator, regex=True)
            part = part.explode("alias")
        parts.append(part)
    pairs = pd.concat(parts)
    pairs = pairs[~pairs["alias"].isin(["", "-"]) & (pairs["id"] != "")]
    genes = rows[~rows.index.duplicated() & (rows.index != "")]
    return GeneNames(genes, pairs.set_index("alias")["id"])


def _read_names_file(path: PathLike) -> GeneNames:
    table = open_table(InputFile(path))
    is_sgd = (
        all(re.fullmatch(r"S\d{9}", cell) for cell in table.get_head_cells(0))
        and table.column_count > 9
    )
    names = _read_sgd_features(table) if is_sgd else _read_generic_table(table)
    if names.genes.empty:
        raise GraphkinError(f"{table.name} names no genes. Check its first column.")
    table.emit_format(
        "SGD's features" if is_sgd else "gene names", [format_count(len(names.genes), "gene")]
    )
    return names


def _read_sgd_features(table: InputTable) -> GeneNames:
    table.column_count = max(table.column_count, 16)
    accessions, types, *rest = read_columns(table, [0, 1, 3, 4, 5, 15]).text
    is_gene = np.asarray(types.isin(list(filter(_SGD_GENE_TYPE.fullmatch, types.categories))))
    systematic, names, aliases, descriptions = (np.asarray(column)[is_gene] for column in rest)
    ids = np.where(systematic == "", names, systematic)
    return build_gene_names(ids, names, descriptions, [aliases, accessions[is_gene]])


def _read_generic_table(table: InputTable) -> GeneNames:
    """Without a header: an id, a name, then aliases and a description in any order."""
    header_pattern = re.compile("|".join([*_NAME, _DESCRIPTION, _ALIAS, ""]))
    is_header = [
        bool(header_pattern.fullmatch(normalize_header(cell))) for cell in table.head[0].cells
    ]
    table.resolve_header(
        is_header[0] or sum(is_header) > 1 or table.find_column(*_NAME) is not None
    )
    start = 1 if table.is_named(0, "") and table.is_row_index(0) else 0
    indices = [i for i in range(start, table.column_count) if not table.is_named(i, _NON_GENE_ID)]
    if len(indices) < 2:
        raise GraphkinError(f"{table.name} needs two columns at least: an id and a name.")
    if table.column_names:
        name, description = table.find_column(*_NAME), table.find_column(_DESCRIPTION)
        if description is None and table.find_column("name") != name:  # beside a symbol, as in HGNC
            description = table.find_column("name")
        aliases = [i for i in indices if table.is_named(i, _ALIAS)]
    else:
        description = next(
            (i for i in indices[2:] if " " in "".join(table.get_head_cells(i))), None
        )
        name, aliases = 1, [i for i in indices[2:] if i != description]
    identifier = aliases[0] if aliases and indices[0] in (name, description) else indices[0]
    used = [i for i in dict.fromkeys([identifier, name, description, *aliases]) if i is not None]
    if used == [identifier]:
        name = next(i for i in indices if i != identifier)
        used.append(name)
    cells: dict[int | None, Any] = dict(zip(used, read_columns(table, used).text, strict=True))
    alias_cells: dict[int | None, Any] = {i: cells[i] for i in aliases if i != identifier}
    if (references := table.find_column("dbxrefs")) in alias_cells:
        alias_cells[references] = ["|".join(_CROSS_REFERENCE.findall(c)) for c in cells[references]]
    if name is not None and table.is_named(name, "genenames"):  # UniProt: the primary name first
        cells[name] = [cell.partition(" ")[0] for cell in cells[name]]
    has_one_alias_per_row = table.find_column("stringproteinid") == 0
    return build_gene_names(
        cells[identifier],
        cells.get(name),
        cells.get(description),
        list(alias_cells.values()),
        None if has_one_alias_per_row else r"[|;,\s]+",
    )
