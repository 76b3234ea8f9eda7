"""The files in each command's result directory, so that conflicts are found before the work."""

from graphkin.io.results.record import RECORD
from graphkin.options.declare import Options

_EVALUATION_TABLES = "ranks summary differences per_set curve coverage"
TABLES = {
    "rank": "candidates queries members names nodes edges hits modules module_candidates functions "
    "networks genes coverage",
    "modules": "genes modules module_candidates functions hits names",
    "enrich": "functions",
    "annotate": "memberships",
    "evaluate": _EVALUATION_TABLES,
    "summarise": _EVALUATION_TABLES,
    "cluster": "clusters alternatives linkage stability evidence markers map features functions "
    "heat_map effects metadata associations survival",
    "assign": "assigned",
    "stability": "summary distribution",
    "compare": "scores summary",
    "trees": "samples linkage removal",
    "sample_graph": "edges",
    "cluster --shard": "",
}
SHARD, MODEL_FILE = "resamples.npz", "model.json"
_OTHER_FILES = {
    "rank": ["subnetwork.graphml"],
    "cluster": [MODEL_FILE, "tree.nwk"],
    "cluster --shard": [SHARD],
}


def list_result_files(
    command: str, options: Options | None, with_figures: bool = False
) -> list[str]:
    """The names that `command` writes with these options. Only `cluster` draws figures."""
    tables, explicit = TABLES[command].split(), options.explicit if options else {}
    figures = ["dendrogram", "heat-map", "map", "choice-of-k"]
    if command == "cluster" and explicit.get("runs") != 0:
        tables.append("consensus")
        figures.append("consensus")
    if "tune" in explicit:
        tables.append("tuning")
    if command == "cluster" and "graph" in explicit:
        tables.append("graph")
    if "time" in explicit:
        figures.append("survival")
    names = [*(f"{table}.tsv" for table in tables), *_OTHER_FILES.get(command, ()), RECORD]
    if with_figures:
        names += [f"{figure}.{suffix}" for figure in figures for suffix in ("pdf", "png")]
    return names
