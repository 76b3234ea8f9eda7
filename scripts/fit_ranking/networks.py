"""Several networks: average precision against the baselines on their pooled edges."""

import data
import numpy as np

import graphkin
from graphkin.api.ranking.inputs import load_networks
from graphkin.data.network import Network
from graphkin.options.inputs import NetworkOptions
from graphkin.ranking.kinship import ensemble

NETWORK_GROUPS = {"human": list(data.HUMAN)[:5], "yeast": list(data.YEAST)}
TASKS = [("human", name) for name in ("Reactome", "diseases", "CORUM")]
TASKS += [("yeast", name) for name in ("GO", "GO slim")]
CANDIDATE_VALUES = {"PRIOR_GENES": (0, 10), "SCORE_EXPONENT": (0.25, 1)}


def compute_average_precision(
    networks: object, sets: dict[str, list[str]], method: str = "kinship"
) -> float:
    evaluation = graphkin.evaluate(networks, sets, method=method, folds=5, max_size=200)
    return evaluation.per_set.average_precision.mean()


def compute_baseline_precision(networks: object, sets: dict[str, list[str]]) -> float:
    return max(
        compute_average_precision(networks, sets, name)
        for name in ("label-propagation", "logistic-adjacency")
    )


def compare_on_several_networks(task: tuple[str, str]) -> dict[str, float]:
    networks, rng = list(map(data.load_network, NETWORK_GROUPS[task[0]])), np.random.default_rng(0)
    pooled, ratios = load_networks(NetworkOptions(network=networks)).network, {}
    sets = data.name_lists(data.sample_sets(pooled, task[1], 10, 200, 70))
    best = compute_baseline_precision(networks, sets)
    for label, values in data.iter_overrides(CANDIDATE_VALUES):
        with data.override_constants(ensemble, values):
            ratios[label] = compute_average_precision(networks, sets) / best
    ratios["kinship on the pooled edges"] = compute_average_precision(pooled, sets) / best
    edges = networks[0].edges()
    names = dict(zip(networks[0].genes, rng.permutation(networks[0].genes), strict=True))
    decoys = {
        "rewired": Network.from_edges(edges.a, rng.permutation(edges.b), edges.weight),
        "renamed": Network.from_edges(edges.a.map(names), edges.b.map(names), edges.weight),
    }
    short = data.name_lists(data.sample_sets(pooled, task[1], 3, 6, 150))
    for decoy_type, decoy in decoys.items():
        for real, test_sets, scenario in (
            (networks, sets, "all"),
            (networks[:1], sets, "one"),
            (networks, short, "short"),
        ):
            if len(test_sets) > 20:
                without_decoy = compute_average_precision(real, test_sets)
                with_decoy = compute_average_precision([*real, decoy], test_sets)
                ratios[f"kept beside a {decoy_type} layer: {scenario}"] = with_decoy / without_decoy
    return ratios


def compare_on_one_network(pairing: tuple[str, str]) -> dict[str, float]:
    network = data.load_network(pairing[0])
    sets = data.name_lists(data.sample_sets(network, pairing[1], 10, 200, 70))
    baseline = compute_baseline_precision(network, sets)
    return {"kinship": compute_average_precision(network, sets) / baseline}


def run() -> None:
    data.print_table(
        "Several networks: average precision over the best baseline's",
        compare_on_several_networks,
        TASKS,
    )
    data.print_table("One network: the same", compare_on_one_network, data.PAIRINGS)
