"""Reads the tables of interaction databases: BioGRID tab2 and tab3, and PSI-MITAB."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

from graphkin.compute.arrays import Bools
from graphkin.data.gene_names import GeneNames
from graphkin.diagnostics import emit
from graphkin.diagnostics.messages.tables import INTERACTION_DROP_REASONS
from graphkin.errors import GraphkinError, format_option
from graphkin.io.genes.names import build_gene_names
from graphkin.io.networks.organisms import select_organism
from graphkin.io.networks.raw_edges import EdgeFilter, RawEdges
from graphkin.io.tables.columns import read_columns
from graphkin.io.tables.table import InputTable

_BIOGRID_ALIASES = ("systematicname", "entrezgene", "synonyms", "swissprotaccessions")

# Column indices. Version 2.5 has 15 columns; later ones add interactor types and negative results.
_MITAB_COLUMNS = {
    "id_a": 0,
    "id_b": 1,
    "alternatives_a": 2,
    "alternatives_b": 3,
    "aliases_a": 4,
    "aliases_b": 5,
    "taxon_a": 9,
    "taxon_b": 10,
    "interaction_type": 11,
    "confidence": 14,
}
_MITAB_OPTIONAL_COLUMNS = {"negative": 35, "type_a": 20, "type_b": 21}
_MITAB_PREFIXES = {
    "taxon_a": ("taxid:",),
    "taxon_b": ("taxid:",),
    "interaction_type": ("psi-mi:", "MI:"),
}
_MITAB_FIELD = re.compile(r'(?:^|\|)([^:|]+):("[^"]*"|[^(|]*)(?:\(([^|]*)\))?')  # db:value(text)
_ISOFORM_OR_CHAIN = re.compile(r"^([A-Z]\d[A-Z\d]{3}\d(?:[A-Z\d]{4})?)-(?:PRO_)?\d+$")
_GENETIC_TYPE = "genetic|synthetic|suppress|epistasis|phenotypic|dosage|MI:23(?:6[89]|7[0-8])"
_NON_PROTEIN_TYPE = r"\((?!.*(?:protein|peptide|unknown)).+\)"
_MI_SCORE = r"(?:intact-miscore|miscore):(\d*\.?\d+)"


def _apply_masks(table: InputTable, edge_filter: EdgeFilter, masks: Mapping[str, Bools]) -> Bools:
    """Intersect the masks of rows to keep. Their keys are those of INTERACTION_DROP_REASONS."""
    keep_mask = np.ones(len(next(iter(masks.values()))), dtype=bool)
    for reason, mask in masks.items():
        if row_count := np.count_nonzero(keep_mask & ~mask):
            emit("interaction_rows_dropped", file=table.name, row_count=row_count, reason=reason)
        keep_mask &= mask
        if not keep_mask.any():
            raise GraphkinError(
                f"{table.name} has only rows {INTERACTION_DROP_REASONS[reason]}. "
                f"Check {format_option('interactions', edge_filter.interactions)} "
                f"and {format_option('organism', edge_filter.organism)}."
            )
    return keep_mask


def _build_filter_masks(
    table: InputTable, edge_filter: EdgeFilter, is_genetic: Bools, taxa: list[pd.Series]
) -> dict[str, Bools]:
    """Build the masks of the requested interaction type and organism, by default the commonest."""
    type_masks = {"physical": ~is_genetic, "genetic": is_genetic, "all": np.ones_like(is_genetic)}
    type_mask = type_masks[edge_filter.interactions]
    counts = Counter(taxa[0][type_mask].tolist() + taxa[1][type_mask].tolist()) or Counter(taxa[0])
    del counts["-"]  # a missing taxon, which is selected only if there is no other
    organism = select_organism(counts or {"-": 1}, edge_filter.organism, table.name)
    return {
        "genetic" if edge_filter.interactions == "physical" else "physical": type_mask,
        "other_organism": np.asarray((taxa[0] == organism) & (taxa[1] == organism)),
    }


def is_biogrid(table: InputTable) -> bool:
    return table.find_column("biogridinteractionid") is not None


def read_biogrid(table: InputTable, edge_filter: EdgeFilter) -> RawEdges:
    """Identify genes by official symbol. Scores are ignored, since their scale varies by study."""
    table.resolve_header(True)
    fields = ["officialsymbol", "organism(id)?", *_BIOGRID_ALIASES]
    matches = [table.find_column(f"{field}interactor{side}") for field in fields for side in "ab"]
    if None in matches[:4]:
        raise GraphkinError(f"{table.name} lacks BioGRID's symbols or organisms. Get a tab3 file.")
    indices = [table.resolve_column("Experimental System Type")]
    indices += [index for index in matches if index is not None]
    system_types, *columns = map(pd.Series, read_columns(table, indices).text)
    emit(
        "biogrid_read",
        file=table.name,
        row_count=len(system_types),
        interactions=edge_filter.interactions,
        dialect=table.describe_dialect(),
    )
    taxa = [column.astype(object) for column in columns[2:4]]
    masks = _build_filter_masks(table, edge_filter, np.asarray(system_types == "genetic"), taxa)
    masks["missing_symbol"] = np.asarray(~columns[0].isin(["", "-"]) & ~columns[1].isin(["", "-"]))
    keep_mask = _apply_masks(table, edge_filter, masks)
    sources, targets, _, _, *alias_columns = (np.asarray(column[keep_mask]) for column in columns)
    alias_pairs = zip(alias_columns[::2], alias_columns[1::2], strict=False)
    symbols = np.concatenate([sources, targets])
    id_mapping = build_gene_names(symbols, symbols, aliases=list(map(np.concatenate, alias_pairs)))
    return RawEdges(sources, targets, id_mapping=id_mapping, is_directed=False)


def is_mitab(table: InputTable) -> bool:
    return table.column_count >= 12 and any(
        row.get_cell(_MITAB_COLUMNS[name]).startswith(prefixes)
        for row in table.head
        for name, prefixes in _MITAB_PREFIXES.items()
    )


def _parse_values(cell: str) -> list[str]:
    return [value.strip('"') for _, value, _ in _MITAB_FIELD.findall(cell)]


def _parse_symbol(cell: str) -> str:
    fields = _MITAB_FIELD.findall(cell)
    for alias_type in ("gene name", "display_short"):
        for _, value, text in fields:
            if text == alias_type:
                return str(value).strip('"')
    # BioGRID's files give the symbol as the first locus link.
    symbols = (value for database, value, text in fields if "locuslink" in database and not text)
    return next(symbols, "")


def _parse_interactor_ids(columns: Mapping[str, pd.Series]) -> list[pd.Series]:
    """Return the first identifiers of interactors A and B, without isoform or chain suffixes."""
    ids = [
        columns[name].map(lambda cell: next(iter(_parse_values(cell)), "")).astype(object)
        for name in ("id_a", "id_b")
    ]
    if isoforms := set(filter(_ISOFORM_OR_CHAIN.fullmatch, {*ids[0], *ids[1]})):
        emit("isoforms_merged", isoform_count=len(isoforms))
        return [column.str.replace(_ISOFORM_OR_CHAIN, r"\1", regex=True) for column in ids]
    return ids


def _mask_non_proteins(table: InputTable, columns: Mapping[str, pd.Series]) -> Bools:
    # iRefIndex represents a complex as an interactor, with a row for each member.
    masks = [columns[f"id_{side}"].str.startswith("complex:") for side in "ab"]
    if table.column_count > _MITAB_OPTIONAL_COLUMNS["type_b"]:
        masks += [columns[f"type_{side}"].str.contains(_NON_PROTEIN_TYPE) for side in "ab"]
    return np.logical_or.reduce([np.asarray(mask, dtype=bool) for mask in masks])


def _build_mitab_id_mapping(
    columns: Mapping[str, pd.Series], ids: list[pd.Series], keep_mask: Bools
) -> GeneNames:
    frames = []
    for side, side_ids in zip("ab", ids, strict=True):
        fields = columns[f"alternatives_{side}"].str.cat(columns[f"aliases_{side}"], sep="|")
        frames.append(pd.DataFrame({"id": side_ids, "fields": fields})[keep_mask])
    genes = pd.concat(frames).drop_duplicates()
    aliases = genes["fields"].map(lambda cell: "|".join(_parse_values(cell)))
    return build_gene_names(genes["id"], genes["fields"].map(_parse_symbol), aliases=[aliases])


def read_mitab(table: InputTable, edge_filter: EdgeFilter) -> RawEdges:
    """Identify genes by their first identifier. Weights are MI scores, if every row has one."""
    first_taxon = table.head[0].get_cell(_MITAB_COLUMNS["taxon_a"])
    table.resolve_header(not first_taxon.lower().startswith(("taxid:", "-")))
    # Column 0 is a placeholder for an optional column that the file lacks.
    indices = _MITAB_COLUMNS | {
        name: index if index < table.column_count else 0
        for name, index in _MITAB_OPTIONAL_COLUMNS.items()
    }
    text = read_columns(table, list(indices.values())).text
    columns = dict(zip(indices, map(pd.Series, text), strict=True))
    sources, targets = ids = _parse_interactor_ids(columns)
    emit(
        "mitab_read",
        file=table.name,
        row_count=len(sources),
        interactions=edge_filter.interactions,
        dialect=table.describe_dialect(),
    )
    taxa = [columns[f"taxon_{side}"].str.extract(r"taxid:(-?\d+)")[0].fillna("-") for side in "ab"]
    is_genetic = np.asarray(
        columns["interaction_type"].str.contains(_GENETIC_TYPE, case=False), dtype=bool
    )
    masks = {
        "missing_interactor": np.asarray((sources != "") & (targets != "")),
        "negative": np.asarray(columns["negative"].str.lower() != "true"),
        # The interactors of a genetic interaction are genes.
        "non_protein": is_genetic | ~_mask_non_proteins(table, columns),
    } | _build_filter_masks(table, edge_filter, is_genetic, taxa)
    keep_mask = _apply_masks(table, edge_filter, masks)
    scores = columns["confidence"][keep_mask].str.extract(_MI_SCORE)[0].astype(float).to_numpy()
    if np.isnan(scores).any():
        emit("mi_scores_incomplete")
        scores = None
    else:
        emit("mi_scores_used")
    id_mapping = _build_mitab_id_mapping(columns, ids, keep_mask)
    return RawEdges(sources[keep_mask], targets[keep_mask], scores, id_mapping, is_directed=False)
