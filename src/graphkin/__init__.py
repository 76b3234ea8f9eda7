"""Rank genes on a network and cluster samples, from a little prior knowledge."""

from importlib import import_module
from typing import Any

__version__ = "0.2.1"

# Loaded on first use, so that `graphkin --help` and the Snakefile skip the numerical libraries.
# Editors read `__init__.pyi`, which scripts/generate.py makes from these.
_LAZY_IMPORTS = {
    "GraphkinError": "errors",
    "GuidedClustering": "api.clustering.estimator",
    "Network": "data.network",
    "annotate": "api.ranking.annotate",
    "assign": "api.clustering.assign",
    "cluster": "api.clustering.cluster",
    "coexpression": "api.ranking.coexpression",
    "compare": "api.clustering.compare",
    "enrich": "api.enrich",
    "evaluate": "api.ranking.evaluate",
    "explain": "api.ranking.rank",
    "modules": "api.ranking.modules",
    "rank": "api.ranking.rank",
    "read_constraints": "io.cohorts.constraints",
    "read_expression": "io.cohorts.expression",
    "read_labels": "io.cohorts.labels",
    "read_network": "api.read_network",
    "read_sets": "api.gene_inputs",
    "stability": "api.clustering.stability",
    "summarise": "api.ranking.summary",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_IMPORTS:
        raise AttributeError(f"module 'graphkin' has no attribute {name!r}")
    attribute = getattr(import_module(f"graphkin.{_LAZY_IMPORTS[name]}"), name)
    if "options" in getattr(attribute, "__annotations__", ()):
        attribute = import_module("graphkin.options.keywords").with_keywords(attribute)
    return globals().setdefault(name, attribute)


def __dir__() -> list[str]:
    return [*_LAZY_IMPORTS, "__version__"]
