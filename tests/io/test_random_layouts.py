"""Generated data, in random layouts with decoy columns, is either read correctly or rejected.

Each `run_*_round_trip` writes a file, and returns what was read and what was expected.
"""

import os
import random
from string import ascii_lowercase, ascii_uppercase

import numpy as np
import pandas as pd
import pytest

from graphkin import GraphkinError, read_expression, read_labels, read_network
from graphkin.api.gene_inputs import read_genes
from graphkin.data.network import Network

SEED_COUNT = int(os.environ.get("GRAPHKIN_LAYOUTS", 100))


def generate_word(rng, letters=ascii_lowercase):
    return "".join(rng.choices(letters, k=rng.randint(5, 8)))


def generate_genes(rng, count):
    style = rng.choice(
        [
            lambda: f"{generate_word(rng, ascii_uppercase)[:4]}{rng.randint(1, 30)}",
            lambda: f"ENSG{rng.randrange(10**6):011}",
            lambda: f"Y{rng.choice('ABCD')}{rng.choice('LR')}{rng.randrange(999):03}W",
            lambda: f"{generate_word(rng)[:4].title()}{rng.randint(1, 9)}",
        ]
    )
    return list(dict.fromkeys(style() for _ in range(2 * count)))[:count]


def generate_decoys(rng, row_count, *extra_generators):
    """Generate up to three irrelevant columns with random headers."""
    first_index, database = rng.randrange(2), generate_word(rng, ascii_uppercase)
    generators = {
        "row number": lambda row: row + first_index,
        "accession": lambda _: rng.randrange(10**6, 4 * 10**7),
        "code": lambda row: f"{database}-{1000 + row}",
        "p-value": lambda _: float(f"{10 ** -rng.uniform(1.5, 12):.3g}"),
        "flag": lambda _: rng.randrange(2),
        "truth": lambda _: rng.choice(["TRUE", "FALSE"]),
        "position": lambda _: rng.randrange(10**5, 10**8),
        "source": lambda _: database,
        "text": lambda _: " ".join(generate_word(rng) for _ in range(3)),
    } | dict(extra_generators)
    selected = rng.sample(sorted(generators), rng.randint(0, 3))
    return {generate_word(rng): list(map(generators[name], range(row_count))) for name in selected}


def write_table(rng, path, columns, decoys):
    """Write `columns` in order, with `decoys` at random positions, in a random dialect."""
    headers = list(columns)
    for header in decoys:
        headers.insert(rng.randint(0, len(headers)), header)
    frame = pd.DataFrame(columns | decoys)[headers]
    text = frame.to_csv(sep=rng.choice("\t,;"), index=rng.random() < 0.2)
    text = rng.choice(["", "", "Table S2. What the screen found\n\n", "# version 2\n"]) + text
    text = text.replace("\n", rng.choice(["\n", "\r\n"]))
    path.write_bytes(text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))
    return path


def run_network_round_trip(rng, path):
    names = generate_genes(rng, rng.randint(8, 60))
    pairs = list({tuple(sorted(rng.sample(names, 2))): 0 for _ in range(2 * len(names))})
    a, b = zip(*(rng.sample(pair, 2) for pair in pairs), strict=True)
    headers = rng.choice(
        [("gene1", "gene2"), ("Bait", "Prey"), (generate_word(rng), generate_word(rng))]
    )
    columns, weights = dict(zip(headers, (a, b), strict=True)), [1] * len(pairs)
    if rng.random() < 0.6:
        weights = [round(rng.uniform(0.1, 1), 3) for _ in pairs]
        columns[rng.choice(["weight", "score", generate_word(rng)])] = weights
    edges = read_network(write_table(rng, path, columns, generate_decoys(rng, len(pairs)))).edges()
    return {(a, b): w for a, b, w in edges.to_numpy()}, dict(zip(pairs, weights, strict=True))


def run_gene_list_round_trip(rng, path):
    names = generate_genes(rng, 60)
    hits = rng.sample(names, rng.randint(4, 30))
    change = "change", lambda _: round(rng.gauss(0, 2), 2)
    columns = {rng.choice(["gene", generate_word(rng)]): hits}
    write_table(rng, path, columns, generate_decoys(rng, len(hits), change))
    weights = read_genes(path, Network.from_edges(names[:-1], names[1:]).gene_index).weights
    # In a single column, an unrecognised header is read as an unmatched gene.
    return set(weights.index) - set(columns), set(hits)


def generate_labels(rng):
    count = rng.randint(3, 6)
    style = rng.choice(["{group}_{i}", "GSM10{n:03}", "S{n}", "{group}{i}"])
    groups = [group for group in (generate_word(rng), generate_word(rng)) for _ in range(count)]
    return {
        style.format(group=group, i=n % count + 1, n=n + 1): group for n, group in enumerate(groups)
    }


def run_matrix_round_trip(rng, path):
    names, columns = generate_genes(rng, rng.randint(30, 200)), list(generate_labels(rng))
    numpy_rng = np.random.default_rng(rng.randrange(10**6))
    logs = numpy_rng.normal(7, 2, (len(names), 1)) + numpy_rng.normal(
        0, 0.4, (len(names), len(columns))
    )
    values = rng.choice([logs.round(2), np.rint(2**logs).astype(int)])
    total = "total", lambda row: values[row].sum().round(2)
    mean = "mean", lambda row: values[row].mean().round(2)
    group = "group mean", lambda row: values[row, :3].mean().round(2)
    table = {rng.choice(["gene", generate_word(rng)]): names} | dict(
        zip(columns, values.T, strict=True)
    )
    frame = read_expression(
        write_table(rng, path, table, generate_decoys(rng, len(names), total, mean, group))
    )
    return frame.to_dict(), pd.DataFrame(values.T, columns, names).to_dict()


def run_labels_round_trip(rng, path):
    labels = generate_labels(rng)
    columns = {rng.choice(["sample", generate_word(rng)]): list(labels)}
    columns[rng.choice(["group", generate_word(rng)])] = list(labels.values())
    write_table(rng, path, columns, generate_decoys(rng, len(labels)))
    return read_labels(path, samples=list(labels)).to_dict(), labels


@pytest.mark.parametrize(
    "run_round_trip",
    [
        run_network_round_trip,
        run_gene_list_round_trip,
        run_matrix_round_trip,
        run_labels_round_trip,
    ],
)
def test_a_table_is_read_correctly_or_rejected(run_round_trip, tmp_path):
    rejected_seeds, misread_seeds = [], []
    for seed in range(SEED_COUNT):
        try:
            actual, expected = run_round_trip(random.Random(seed), tmp_path / f"{seed}.txt")
            if actual != expected:
                misread_seeds.append(seed)
        except GraphkinError:
            rejected_seeds.append(seed)
    print(f"{len(rejected_seeds)} of {SEED_COUNT} rejected: {rejected_seeds[:20]}")
    assert misread_seeds == []
    assert len(rejected_seeds) <= SEED_COUNT / 5
