"""The state of one run of the Snakefile, from reading the config to fetching the results."""

import atexit
import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.logging import logger
from snakemake.utils import update_config

from graphkin.errors import GraphkinError
from graphkin.home import PACKAGE
from graphkin.io.results.output_directory import ResultDirectory, back_up_edits
from graphkin.io.results.policy import OverwritePolicy
from graphkin.io.results.record import RECORD
from graphkin.io.results.staging import PARTIAL, remove_path
from graphkin.io.results.write import write_text
from graphkin.workflow import console
from graphkin.workflow.bucket import Bucket
from graphkin.workflow.config import validate_config
from graphkin.workflow.config_file import read_config
from graphkin.workflow.digests import compute_code_digests, compute_digest, compute_source_digests
from graphkin.workflow.freshness import Job, LocalStore
from graphkin.workflow.inputs import DOWNLOADS, InputFiles
from graphkin.workflow.layout import STACKED_TABLES, Layout
from graphkin.workflow.lock import acquire_lock
from graphkin.workflow.plugins import patch_plugins
from graphkin.workflow.tasks import build_tasks


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Snakemake would bury the message in a traceback."""
    try:
        yield
    except (GraphkinError, OSError) as error:
        sys.exit(f"graphkin: error: {error}")


class Launch:
    """Nodes parse the Snakefile again, and read the config and `inputs` from a stored file."""

    @exit_on_error()
    def __init__(self, workflow: Any, values: dict[str, Any]) -> None:
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        os.environ["GRAPHKIN_PACKAGE"] = str(PACKAGE)  # for a conda environment to find
        self.workflow, self.is_started, self.start_time = workflow, False, time.time()
        self.jobs: dict[str, Job] = {}  # by Snakemake's path of the record
        self._is_module = not workflow.modifier.is_main_snakefile()
        self._path = Path(".graphkin", f"launch-{compute_digest(str(values.get('results')))}.json")
        sources = compute_source_digests()
        if workflow.is_main_process or not self._path.exists():
            self._state = {"config": self._read_config(values), "sources": sources}
            self._state["code"] = compute_code_digests(sources)
        else:
            self._state = json.loads(self._path.read_bytes())
        if self._state["sources"] != sources:
            raise GraphkinError(
                "This job's graphkin differs from the one that started the run. Build the image "
                "anew, from the version that you launch with."
            )
        self.config = validate_config(self._state["config"])
        if not self._is_module:  # for the user's own rules
            update_config(values, self.config.model_dump(exclude_unset=True))
        self.tasks = build_tasks(self.config)
        self.layout = Layout(self.config.results, self.tasks)
        is_remote = bool(workflow.storage_settings.default_storage_provider)
        new = {"copy_directory": self.layout.resolve("results/work/inputs"), "is_remote": is_remote}
        self.inputs = InputFiles(**self._state.get("inputs", new))
        self.store = Bucket(self.inputs, workflow) if is_remote else LocalStore(self.inputs)
        if "apptainer" in map(str, workflow.deployment_settings.deployment_method):
            raise GraphkinError(
                "--sdm apptainer is not supported. Leave it out, use --sdm conda, or start "
                "graphkin itself in the container."
            )
        self._directory = Path.cwd()
        if not os.access(".", os.W_OK):
            os.chdir(_create_mirror(Path.cwd(), workflow.snakemake_tmp_dir))
        patch_plugins()

    def _read_config(self, values: dict[str, Any]) -> dict[str, Any]:
        """As typed, unless another workflow hands it over. --configfile replaces config.yaml."""
        if self._is_module:
            return values
        if not self.workflow.configfiles:
            self.workflow.configfiles.append("config.yaml")  # which Snakemake sends to nodes
        typed: dict[str, Any] = {}
        for file in self.workflow.overwrite_configfiles or self.workflow.configfiles:
            update_config(typed, read_config(file))
        update_config(typed, self.workflow.config_settings.config)
        return typed

    @exit_on_error()
    def start(self) -> None:
        """Lock and prepare the directory once, unless Snakemake only inspects it."""
        workflow = self.workflow
        is_real = workflow.executor_plugin and not workflow.dryrun and workflow.is_main_process
        if self.is_started or not is_real:
            return
        acquire_lock(self._directory)
        self.is_started = True
        for directory in self.layout.root, DOWNLOADS:
            for partial_path in list(Path(directory).rglob(f"{PARTIAL}*")):
                remove_path(partial_path)
        if isinstance(self.store, Bucket):
            self.store.prepare(self._is_module)
        elif not workflow.local_exec and not workflow.execution_settings.keep_incomplete:
            # A failed node restores the earlier result, which this process would then delete.
            workflow.execution_settings.keep_incomplete = True
            atexit.register(self._remove_failed_outputs)
        self._save()
        workflow.configfiles.append(str(self._path))

    def _save(self) -> None:
        if self.is_started:
            state = self._state | {"inputs": asdict(self.inputs)}
            write_text(json.dumps(state, default=str), self._path)

    def _remove_failed_outputs(self) -> None:
        for job in getattr(self.workflow.scheduler, "failed", ()):
            for file in job.output:
                if "update" not in file.flags and not file.is_storage:
                    remove_path(Path(file))

    @exit_on_error()
    def locate(self, file: str) -> list[str]:
        """The paths that jobs read for `file`. The user's files count by content, not by date."""
        self.start()
        if (file := self.layout.normalise(file)) not in self.inputs.locations:
            self.inputs.add(file, self._has_rule)
            self._save()
        paths = self.inputs.locations[file]
        return [ancient(path) if path in self.inputs.sources else path for path in paths]

    def _has_rule(self, path: str) -> bool:
        spellings = path, self.store.qualify(path)
        return any(
            rule.is_producer(spelling) for rule in self.workflow.rules for spelling in spellings
        )

    def get_job(self, rule: Any, wildcards: dict[str, str], code: str = "analysis") -> Job:
        if (key := rule.output.record.apply_wildcards(wildcards)) not in self.jobs:
            self.jobs[key] = Job.from_rule(rule, wildcards, self._state["code"][code], self.store)
        return self.jobs[key]

    @exit_on_error()
    def force_if_stale(self, rule: Any, wildcards: dict[str, str], code: str) -> list[str]:
        """An input function without files. It makes Snakemake rerun a job that is out of date."""
        self.start()
        job = self.get_job(rule, wildcards, code)
        if not self.workflow.is_main_process:
            return []
        for path in {*job.list_inputs(), *job.outputs} - {*self.inputs.sources}:
            with suppress(OSError):  # Snakemake fails a job whose input is dated after its output
                if self.is_started and Path(path).stat().st_mtime > time.time():
                    os.utime(path, (self.start_time, self.start_time))
        if not any(map(self.store.exists, job.outputs)):
            return []
        if "--delete-all-output" in sys.argv and not self.workflow.output_settings.dryrun:
            back_up_edits(job.record, map(Path, job.outputs))
        if changes := job.list_changes(self.store, self.layout.outputs):
            logger.info(f"{job.outputs[0]} is out of date: {'; '.join(changes)}.")
            outputs = [file.apply_wildcards(wildcards) for file in rule.output]
            if not (self.workflow.dryrun and self._has_changed_params(job, outputs)):
                self.workflow.dag.forcefiles.update(outputs)
        elif self.is_started:
            self._fetch_result(job)
        return []

    def _has_changed_params(self, job: Job, outputs: list[Any]) -> bool:
        """Whether Snakemake sees changed params itself. Unless forced, it then lists them."""
        recorded = map(self.workflow.persistence.params, outputs)
        is_changed = all(old and set(old) != set(map(repr, job.params)) for old in recorded)
        return is_changed and "params" in map(str, self.workflow.rerun_triggers)

    def _fetch_result(self, job: Job) -> None:
        is_intermediate = job.record.is_relative_to(self.layout.resolve("results/work"))
        if isinstance(self.store, Bucket) and not is_intermediate:
            self.store.fetch_result(job)

    @exit_on_error()
    def finish(self, succeeded: bool) -> None:
        if isinstance(self.store, Bucket):
            self.store.retrieved.clear()
            self.store.print_failed_logs()
            for job in self.jobs.values():
                if self.store.exists(str(job.record)) and not job.list_changes(
                    self.store, self.layout.outputs
                ):
                    self._fetch_result(job)
        if succeeded:
            tables = Path(self.layout.resolve("results/tables"))
            for name in STACKED_TABLES.keys() - self.layout.tables:
                if (tables / (record := f"{name}.tsv.{RECORD}")).exists():
                    output = ResultDirectory(
                        tables, name, OverwritePolicy(), manifest_name=record, command="table"
                    )
                    with output.stage():  # empty, so it removes the table whose entries have gone
                        pass
            console.print_outcome(self.layout, list(self.jobs.values()), self.start_time)


def _create_mirror(directory: Path, root: Path) -> Path:
    """Link to `directory` and its parents from a writable tree, which can hold `.snakemake`."""
    for level in *reversed(directory.parents), directory:
        (mirror := root / "mirror" / level.relative_to("/")).unlink(missing_ok=True)
        mirror.mkdir()
        for entry in level.glob("*"):
            if entry.name != ".snakemake":
                (mirror / entry.name).symlink_to(entry)
    return mirror
