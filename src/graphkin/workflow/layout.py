"""The files under `results/` that a config makes, and those that only an earlier one made."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from graphkin.api.result_files import list_result_files
from graphkin.errors import GraphkinError
from graphkin.io.results.record import RECORD, Record
from graphkin.workflow.tasks import Task

# By directory under results/: the config's list of its entries, and the command that fills it.
DIRECTORIES = {
    "queries": ("queries", "rank"),
    "memberships": ("memberships", "annotate"),
    "benchmarks": ("benchmarks", "summarise"),
    "clusterings": ("analyses", "cluster"),
    "assignments": ("assignments", "assign"),
    "stability": ("stability", "stability"),
    "trees": ("stability", "trees"),
    "graphs": ("stability", "sample_graph"),
    "comparisons": ("comparisons", "compare"),
}
# By table under results/tables: the directory whose summaries it stacks, and their name's column.
STACKED_TABLES = {
    "ranking_accuracy": ("benchmarks", "benchmark"),
    "cluster_stability": ("stability", "dataset"),
    "cluster_accuracy": ("comparisons", "dataset"),
}


def match_any(texts: Iterable[str]) -> str:
    """A wildcard constraint that matches exactly these texts."""
    return "|".join(map(re.escape, texts)) or "x^"  # a question mark would end an S3 address


class Layout:
    def __init__(self, root: str, tasks: dict[str, dict[str, Task]]) -> None:
        self.root = os.path.normpath(root)
        self.tasks = {kind: tasks[key] for kind, (key, _) in DIRECTORIES.items()}
        self.tables = [name for name, (kind, _) in STACKED_TABLES.items() if self.tasks[kind]]
        self.titles: dict[str, str] = {}  # by KIND/NAME
        self.files: dict[str, list[str]] = {}  # by each result's directory, or a table's own path
        inputs: dict[str, list[str]] = {}
        for kind, (_, command) in DIRECTORIES.items():
            for name, task in self.tasks[kind].items():
                self.titles[f"{kind}/{name}"] = task.title
                directory = self.resolve(f"results/{kind}/{name}")
                names = list_result_files(command, task.options)
                self.files[directory] = [f"{directory}/{file}" for file in names]
                inputs[directory] = list(self._list_inputs(task))
        self.input_files = [file for files in inputs.values() for file in files]
        for table in self.tables:
            path = self.resolve(f"results/tables/{table}.tsv")
            self.files[path], inputs[path] = [path, f"{path}.{RECORD}"], self.list_summaries(table)
        producers = {file: result for result, files in self.files.items() for file in files}
        self.outputs = set(producers)
        self.is_chained = not self.outputs.isdisjoint(self.input_files)
        graph = {result: filter(None, map(producers.get, inputs[result])) for result in inputs}
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            cycle = " -> ".join(error.args[1])
            raise GraphkinError(f"An entry would need its own result: {cycle}.") from None

    def _list_inputs(self, task: Task) -> Iterator[str]:
        declarations = task.options.get_declarations()
        for option in (name for name in declarations if declarations[name].file):
            for file in task.list_files(option):
                path = self.resolve(f"results/clusterings/{file}/{RECORD}")
                yield path if option == "clusters" else self.normalise(file)

    def resolve(self, path: str) -> str:
        """Move a documented path, which starts with `results`, to the config's directory."""
        return os.path.normpath(self.root + path.removeprefix("results"))

    def normalise(self, file: str) -> str:
        """The path by which the rules know `file`, if it lies among the results."""
        if ":" in file or not (path := Path(file).resolve()).is_relative_to(
            root := Path(self.root).resolve()
        ):
            return file
        return self.resolve(f"results/{path.relative_to(root)}")

    def list_summaries(self, table: str) -> list[str]:
        kind = STACKED_TABLES[table][0]
        return [self.resolve(f"results/{kind}/{name}/summary.tsv") for name in self.tasks[kind]]

    def list_directories(self) -> dict[str, list[str]]:
        """The main files to make for each directory that can be a target."""
        page = self.resolve("results/report.html")
        targets = {self.resolve(f"results/{name}"): [page] for name in ("figures", "tables/papers")}
        for result, (file, *_) in self.files.items():
            for directory in {str(Path(path).parent) for path in (result, file)}:
                targets.setdefault(directory, []).append(file)
        return dict(sorted(targets.items()))

    def list_variants(self, kind: str) -> list[tuple[str, list[str]]]:
        """A rule's outputs are fixed, so entries with other optional tables need a copy of it.

        Returns each copy's suffix, such as `_2`, and the names of its entries.
        """
        groups: dict[str, list[str]] = {}
        for name, task in self.tasks[kind].items():
            files = list_result_files(DIRECTORIES[kind][1], task.options)
            groups.setdefault(str(files), []).append(name)
        variants = enumerate(groups.values() or [[]], 1)
        return [(f"_{number}" if number > 1 else "", names) for number, names in variants]

    def list_orphans(self) -> list[str]:
        """The files that the workflow wrote for an earlier config, and not for this one."""
        records = [
            path for kind in DIRECTORIES for path in Path(self.root, kind).glob("*/run.json")
        ]
        paths: list[Path] = []
        for path in *records, *Path(self.root, "tables").glob(f"*.{RECORD}"):
            with suppress(GraphkinError):
                record = Record.read(path.parent, path.name)
                if record.digest or record.is_intact is None:  # 0.2.0 did not mark its jobs
                    paths += [path, *(path.parent / name for name in record.files)]
        return sorted(set(map(str, paths)) - self.outputs)
