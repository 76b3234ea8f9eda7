"""Generated data: the clustering paper's triangle, and an interactome with planted complexes."""

from itertools import permutations

import numpy as np
import pandas as pd

PROTEIN_COUNT, COMPLEX_COUNT, SPURIOUS_EDGE_COUNT = 3300, 150, 7500


def simulate_triangle(
    seed: int, points_per_class: int = 50, spread: float = 0.18
) -> tuple[pd.DataFrame, pd.Series]:
    """Three Gaussians on the corners of a unit triangle: the points in rows, and their classes."""
    corners = np.repeat([[0, 0], [1, 0], [0.5, np.sqrt(3) / 2]], points_per_class, axis=0)
    values = np.random.default_rng(seed).normal(corners, spread)
    names = pd.Index([f"point{number:03}" for number in range(1, len(values) + 1)])
    classes = pd.Series(np.repeat(["A", "B", "C"], points_per_class), names)
    return pd.DataFrame(values, names, ["x", "y"]), classes


def simulate_interactome(seed: int) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """Edges of a simulated pull-down screen of ProNet's size, and the complexes planted in it.

    Complexes hold consecutive proteins whatever the seed; the first is SIM0001 to SIM0008. Half
    of their members serve as baits and pull down half of their complex. Spurious edges favour
    sticky proteins and tend to weigh less.
    """
    random = np.random.default_rng(seed)
    names = np.array([f"SIM{number:04}" for number in range(1, PROTEIN_COUNT + 1)])
    sizes = np.resize([8, 3, 5, 4, 12, 3, 6, 4, 3, 10], COMPLEX_COUNT)
    complexes = np.split(np.arange(sizes.sum()), sizes.cumsum()[:-1])

    is_bait = random.random(PROTEIN_COUNT) < 0.5
    tested = np.array([pair for members in complexes for pair in permutations(members, 2)])
    detected = tested[is_bait[tested[:, 0]] & (random.random(len(tested)) < 0.5)]
    stickiness = random.lognormal(sigma=0.8, size=PROTEIN_COUNT)
    spurious = random.choice(
        PROTEIN_COUNT, (SPURIOUS_EDGE_COUNT, 2), p=stickiness / stickiness.sum()
    )
    weight = np.concatenate([random.beta(5, 3, len(detected)), random.beta(3, 4, len(spurious))])

    endpoints = names[np.sort(np.concatenate([detected, spurious]))]
    edges = pd.DataFrame({"a": endpoints[:, 0], "b": endpoints[:, 1], "weight": weight.round(3)})
    distinct = edges[edges.a != edges.b].groupby(["a", "b"], as_index=False).max()
    return distinct, {
        f"simulated complex {number}": names[members].tolist()
        for number, members in enumerate(complexes, 1)
    }
