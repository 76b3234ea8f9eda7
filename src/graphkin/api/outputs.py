"""Writing an analysis's tables and record into its result directory."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from graphkin.diagnostics import Diagnostic, collect_diagnostics
from graphkin.diagnostics.progress import show_elapsed_time
from graphkin.io.results.manifests import read_result_manifest
from graphkin.io.results.output_directory import ResultDirectory
from graphkin.io.results.record import Record
from graphkin.io.results.staging import create_staging_directory
from graphkin.io.results.write import write_table, write_text
from graphkin.io.tables.sidecars import find_main_file, find_sidecar_files
from graphkin.options.declare import Options, to_list


def _is_path(value: Any) -> bool:
    return isinstance(value, str | Path)


def _to_setting(value: Any, is_input: bool) -> Any:
    """Return None for a table, result or other input that was passed in memory."""
    is_data = getattr(value, "ndim", 0) > 1 or hasattr(value, "save")
    return None if is_data or (is_input and not all(map(_is_path, to_list(value)))) else value


def list_input_files(options: Options, working_directory: Path = Path()) -> list[Path]:
    """The files that a run reads. Those behind `string:TAXON` are in its diagnostics."""
    paths = [working_directory / file for file in options.list_files() if _is_path(file)]
    if isinstance(clusters := options.explicit.get("clusters"), str | Path):
        directory = working_directory / clusters
        stored = (directory / name for name in Record.read(directory).files)
        paths = [path for path in (*stored, *paths) if path != directory]
    main_files = [find_main_file(path) for path in paths if path.exists()]
    return [file for path in main_files for file in (path, *find_sidecar_files(path).values())]


def list_protected_inputs(options: Options, working_directory: Path = Path()) -> list[Path]:
    """The files that no output may replace: the inputs, and the evaluations being merged."""
    evaluations = filter(_is_path, to_list(options.explicit.get("results")))
    directories = (working_directory / evaluation for evaluation in evaluations)
    merged = [path / name for path in directories for name in read_result_manifest(path)[1]]
    return [*list_input_files(options, working_directory), *merged]


@dataclass(frozen=True)
class ResultWriter:
    """Receives a result's files from its `save`. This base class keeps the tables in memory."""

    command: str
    options: Options
    list_diagnostics: Callable[[], list[Diagnostic]] = list
    working_directory: Path = Path()  # of the analysis, for relative input paths
    tables: dict[str, Any] = field(default_factory=dict)  # by file stem

    def write(
        self, tables: Mapping[str, Any], texts: Mapping[str, str] | None = None, **settings: Any
    ) -> Record:
        """Take `tables` by stem, `texts` by file name and the `settings` that the data decided."""
        self.tables.update({name: table for name, table in tables.items() if table is not None})
        declarations = self.options.get_declarations()
        values = {
            k: _to_setting(v, declarations[k].file) for k, v in self.options.get_values().items()
        }
        inputs = list_input_files(self.options, self.working_directory)
        return Record.from_run(self.command, values | settings, inputs, self.list_diagnostics())


@dataclass(frozen=True, kw_only=True)
class DirectoryWriter(ResultWriter):
    """Writes the files, then `run.json`, into a staging directory."""

    get_directory: Callable[[], Path]  # creates the directory on the first call
    digest: str | None  # of the workflow job

    def write(
        self, tables: Mapping[str, Any], texts: Mapping[str, str] | None = None, **settings: Any
    ) -> Record:
        record = replace(super().write(tables, texts, **settings), digest=self.digest)
        for name, table in self.tables.items():
            write_table(table, self.get_directory() / f"{name}.tsv")
        for name, text in (texts or {}).items():
            write_text(text, self.get_directory() / name)
        record.write(self.get_directory())
        return record


@contextmanager
def open_results(
    output: ResultDirectory | None, command: str, options: Options
) -> Iterator[DirectoryWriter]:
    """Collect the block's diagnostics, and publish its files to `output`, or discard them."""
    stage = output.stage if output else create_staging_directory
    progress, digest = show_elapsed_time(f"graphkin {command}"), output.digest if output else None
    with progress, ExitStack() as stack, collect_diagnostics() as emitted:
        # Nothing is created before the first write, so an analysis that is killed leaves no file.
        get_path = cache(lambda: stack.enter_context(stage()))
        yield DirectoryWriter(command, options, emitted.copy, get_directory=get_path, digest=digest)
