"""Random lists of the genes that airway cells express highly: the false positive rates."""

import data
import numpy as np

import graphkin
from graphkin.io.cohorts.r_data import read_r_table
from graphkin.io.tables.files import InputFile
from graphkin.stats import ALPHA

LIST_COUNT = 100
TASKS = [(name, size) for name in ("Menche", "BioPlex", "co-essential") for size in (50, 300)]


def compute_false_positive_rates(task: tuple[str, int]) -> dict[str, float]:
    table = read_r_table(InputFile(data.fetch_file("airway_deseq_res.rda")))
    expressed, rng = table.hgnc_symbol[table.baseMean > 1000].unique(), np.random.default_rng(0)
    lists = data.name_lists(list(rng.choice(expressed, task[1], False)) for _ in range(LIST_COUNT))
    result = graphkin.explain(
        data.load_network(task[0]), sets=lists, background=expressed, modules=True
    )
    has_module = result.modules.groupby("query").significant.any()
    min_fdr = result.candidates.groupby("query").fdr.min()
    return {
        "coherent": (result.queries.verdict == "coherent").mean(),
        "a significant module": has_module.sum() / LIST_COUNT,
        f"a candidate at FDR ≤ {ALPHA}": (min_fdr <= ALPHA).mean(),
    }


def run() -> None:
    data.print_table("The fraction of random lists", compute_false_positive_rates, TASKS)
