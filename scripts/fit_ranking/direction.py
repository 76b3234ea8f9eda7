"""Eight of a regulator's targets among eight random genes: how often is it first, upstream?"""

import data
import numpy as np

import graphkin

FILES = {
    "TRRUST": "trrust_rawdata.human.tsv",
    "yeast": "yeast_transcriptional_network_Balaji2006.tsv",
}
LIST_COUNT = 200


def compute_top1_rates(task: tuple[str, str]) -> dict[str, float]:
    network, rng = graphkin.read_network(data.fetch_file(FILES[task[0]])), np.random.default_rng(0)
    adjacency, lists = network.directed(), []
    regulators = rng.choice(np.flatnonzero(np.diff(adjacency.indptr) >= 8), LIST_COUNT)
    for regulator in regulators:
        targets = rng.choice(adjacency[[regulator]].indices, 8, False)
        others = np.setdiff1d(range(len(network.genes)), [regulator, *targets])
        lists.append(list(network.genes[[*targets, *rng.choice(others, 8, False)]]))
    rates = {}
    for method in "target-enrichment", "random-walk", "p-laplacian":
        options = {"direction": task[1], "method": method, "top": 1, "evidence": False}
        top_candidates = graphkin.rank(network, sets=data.name_lists(lists), **options)
        rates[method] = np.mean(top_candidates.gene == network.genes[regulators])
    return rates


def run() -> None:
    data.print_table(
        "The regulator comes first", compute_top1_rates, [(name, "upstream") for name in FILES]
    )
