"""Rebuild ProNet (Asthana et al. 2004) from its four screens; the original file is lost."""

from collections.abc import Collection, Iterable, Mapping
from itertools import combinations

import pandas as pd

from graphkin.errors import GraphkinError
from graphkin.study.published import COMPLEXES

MAX_REFERENCE_SIZE = 50

Pair = tuple[str, str]


def rebuild_pronet(
    screens: Mapping[str, Iterable[Pair]], catalogue: Iterable[Collection[str]]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The edges, weighted 1 − Π(1 − r) over the screens that saw them, and each screen's r.

    A screen's reliability r is, among its pairs of catalogued proteins, the fraction that lie in
    one complex. Complexes that would leak the paper's queries take no part.
    """
    queries = {gene for members in COMPLEXES.values() for gene in members}
    reference = [
        sorted(members)
        for members in catalogue
        if len(members) <= MAX_REFERENCE_SIZE and len(queries.intersection(members)) < 2
    ]
    catalogued = {gene for members in reference for gene in members}
    complex_pairs = {pair for members in reference for pair in combinations(members, 2)}

    false_positive_rates: dict[Pair, float] = {}
    rows = []
    for screen, observed_pairs in screens.items():
        pairs = {(min(pair), max(pair)) for pair in observed_pairs}
        testable = {pair for pair in pairs if catalogued.issuperset(pair)}
        if not testable:
            raise GraphkinError(f"No pair of the screen {screen} lies within the catalogue.")
        reliability = len(testable & complex_pairs) / len(testable)
        rows.append((screen, len(pairs), len(testable), reliability))
        for pair in pairs:
            false_positive_rates[pair] = false_positive_rates.get(pair, 1.0) * (1 - reliability)
    edges = [(*pair, 1 - false_positive_rates[pair]) for pair in sorted(false_positive_rates)]
    return (
        pd.DataFrame(edges, columns=["a", "b", "weight"]),
        pd.DataFrame(rows, columns=["screen", "pairs", "testable", "reliability"]),
    )
