"""Selects one organism from a file that holds several."""

from collections.abc import Mapping
from typing import Any

from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_list

_SYNONYMS = [
    {"9606", "human", "homo sapiens"},
    {"10090", "mouse", "mus musculus"},
    {"10116", "rat", "rattus norvegicus"},
    {"4932", "559292", "yeast", "saccharomyces cerevisiae"},
    {"7227", "fly", "drosophila melanogaster"},
    {"6239", "worm", "caenorhabditis elegans"},
    {"3702", "arabidopsis", "arabidopsis thaliana"},
]


def select_organism(scores: Mapping[str, Any], requested: str | int | None, file_name: str) -> str:
    """Return the key of `scores` that names `requested`, or by default the highest-scoring key."""
    ranked = sorted(sorted(scores), key=scores.__getitem__, reverse=True)
    if requested is None:
        if len(ranked) > 1:
            emit("organism_selected", file=file_name, organism=ranked[0], alternatives=ranked[1:])
        return ranked[0]
    name = str(requested).lower()
    synonyms = next((group for group in _SYNONYMS if name in group), {name})
    for organism in ranked:
        if organism.lower() in synonyms:
            return organism
    raise GraphkinError(
        f"{format_option('organism', requested)}: {file_name} has no organism {requested}. "
        f"It has {format_list(ranked, 10)}."
    )
