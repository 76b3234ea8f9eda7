"""Results in Snakemake's default storage, where a cloud's jobs read and write."""

import os
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from snakemake.common import get_container_image

from graphkin.errors import GraphkinError
from graphkin.io.results.output_directory import ResultDirectory
from graphkin.io.results.policy import OverwritePolicy
from graphkin.io.results.record import RECORD, Record, compute_checksums, compute_sha256
from graphkin.workflow.freshness import Job, LocalStore


@dataclass(frozen=True)
class Bucket(LocalStore):
    workflow: Any
    retrieved: dict[str, Path | None] = field(default_factory=dict)

    def _get_prefix(self) -> str:
        return self.workflow.storage_settings.default_storage_prefix.rstrip("/") + "/"

    def _get_object(self, path: str) -> Any:
        provider = self.workflow.storage_registry.default_storage_provider
        return provider.object(self._get_prefix() + path)

    def get_path(self, file: Any) -> str:
        return file.storage_object.query.removeprefix(self._get_prefix())

    def qualify(self, path: str) -> str:
        return str(self._get_object(path).local_path())

    def exists(self, path: str) -> bool:
        return self._get_object(path).exists()

    def retrieve(self, path: str | Path) -> Path | None:
        """Download an object once, to a temporary file; None if there is no such object."""
        if (key := str(path)) not in self.retrieved:
            copy = self.workflow.snakemake_tmp_dir / str(len(self.retrieved)) / Path(key).name
            self.retrieved[key] = copy if self.exists(key) else None
            if self.retrieved[key]:
                copy.parent.mkdir(exist_ok=True)
                (stored := self._get_object(key)).set_local_path(copy)
                stored.retrieve_object()
        return self.retrieved[key]

    def read_record(self, path: Path) -> Record | None:
        return super().read_record(copy) if (copy := self.retrieve(path)) else None

    def find_checksum(self, path: str) -> str | None:
        if path in self.inputs.copies:
            return super().find_checksum(path)
        record = self.read_record(Path(path).with_name(RECORD))
        if record and Path(path).name in record.files:
            return record.files[Path(path).name]
        return compute_sha256(copy) if (copy := self.retrieve(path)) else None

    def list_damaged_files(self, job: Job, record: Record) -> list[str]:
        return [Path(path).name for path in job.outputs if not self.exists(path)]

    def fetch_result(self, job: Job) -> None:
        """Bring the local copy of a finished job's result up to date, by the overwrite policy."""
        local, record = LocalStore(self.inputs), self.read_record(job.record)
        if not record or (
            record == local.read_record(job.record) and not local.list_damaged_files(job, record)
        ):
            return
        output = ResultDirectory(
            directory := job.record.parent,
            "The workflow",
            OverwritePolicy(),
            manifest_name=job.record.name,
            command=record.command,
            digest=record.digest,
        )
        with output.stage() as staged:
            for copy in filter(None, map(self.retrieve, job.outputs)):
                if copy.suffix == ".tar":
                    shutil.unpack_archive(copy, staged)
                else:
                    shutil.copyfile(copy, staged / copy.name)
            if not record.files.items() <= compute_checksums(staged).items():
                raise GraphkinError(f"The bucket's {directory} differs from its record. Delete it.")

    def prepare(self, is_module: bool) -> None:
        """Check a cloud run's settings, and limit what Snakemake sends to its nodes."""
        workflow, settings = self.workflow, self.workflow.executor_plugin.common_settings
        if settings.implies_no_shared_fs:
            image = workflow.remote_execution_settings.container_image
            container = getattr(workflow.executor_settings, "container", None)
            if not container and image == get_container_image():
                raise GraphkinError(
                    "Cloud jobs need an image that holds graphkin. Build one from the Dockerfile, "
                    "push it, and name it with --container-image."
                )
            for file in workflow.configfiles:
                if os.path.relpath(file).startswith(".."):
                    raise GraphkinError(f"Cloud jobs cannot reach {file}. Move it to {Path.cwd()}.")
        # The S3 plugin deletes a bucket that a failed first run leaves empty.
        (marker := workflow.snakemake_tmp_dir / "marker").touch()
        (stored := self._get_object(".graphkin")).set_local_path(marker)
        stored.store_object()
        if not is_module:  # a host workflow may have sources of its own
            settings.auto_deploy_default_storage_provider = False  # the image holds the plugins
            os.environ["GIT_DIR"] = os.devnull  # or every tracked file would count as a source

    def print_failed_logs(self) -> None:
        """Snakemake does not fetch the log that says why a job failed in a cloud."""
        for job in self.workflow.scheduler.failed:
            for log in (self.get_path(file) for file in job.log if file.is_storage):
                text = copy.read_text() if (copy := self.retrieve(log)) else ""
                if "graphkin: error" in text or "Traceback" in text:
                    print(f"{self._get_prefix()}{log}:\n{text}", file=sys.stderr)
