"""The page defines each term once, where it first appears."""

import re
from collections.abc import Iterable

# By term and the regular expression that finds it: its definition.
DEFINITIONS = {
    ("False discovery rate (FDR)", "false discovery rate|FDR"): "the expected share of chance "
    "findings among those at least this strong.",
    ("Coherent", "coherent"): "the genes lie closer in the network than random genes with as many "
    "partners do.",
    ("Background", "background"): "all the genes that could have been in the list.",
    ("Locus", "locus|loci"): "a stretch of genome whose genes may share one signal.",
    ("Module", "modules?"): "genes of the list that share partners in the network.",
    ("Over-represented", "over-represented"): "more of the list is in a known set than chance "
    "would put there.",
    ("Resample", "resamples?"): "the clustering repeated with some samples left out.",
    (
        "Silhouette",
        "silhouette",
    ): "how much nearer items are to their own cluster than to the next.",
    ("Rand index", "Rand index|ARI"): "how far two groupings agree on pairs; adjusted for chance, "
    "0 is chance and 1 is full agreement.",
    ("Mean reciprocal rank", "reciprocal rank|MRR"): "the mean of 1/rank of the hidden genes.",
    ("Log-rank test", "log-rank"): "a test of whether groups differ in the time to an event.",
    ("Cramér's V", "Cramér's V"): "how closely two groupings go together, from 0 to 1.",
    ("ε²", "ε²"): "the share of a measurement's variation in rank that the clusters explain.",
}


class Glossary:
    def __init__(self) -> None:
        self._pending = dict(DEFINITIONS)

    def pop_definitions(self, texts: Iterable[str]) -> list[tuple[str, str]]:
        """Return the terms in `texts` that no earlier call returned, with their definitions."""
        text = " ".join(texts)
        keys = [key for key in self._pending if re.search(rf"\b({key[1]})(?!\w)", text, re.I)]
        return [(key[0], self._pending.pop(key)) for key in keys]
