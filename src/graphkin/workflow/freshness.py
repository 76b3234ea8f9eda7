"""Whether a job's result is up to date, by the digest in its record.

Snakemake alone trusts an existing output when `.snakemake` is lost, and misses edited code, edited
results and inputs with old dates.
"""

from dataclasses import dataclass
from inspect import isgenerator, signature
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

from graphkin.errors import GraphkinError
from graphkin.formatting import format_list
from graphkin.io.results.record import Record
from graphkin.options.declare import to_list
from graphkin.workflow.digests import compute_digest, compute_input_digest, get_checksum


@dataclass(frozen=True)
class Job:
    """A rule at one value of its wildcards. Paths are as the rules spell them, without a bucket."""

    record: Path
    inputs: dict[str, list[str]]
    outputs: list[str]
    params: list[Any]
    code_digest: str
    options_digest: str

    @classmethod
    def from_rule(cls, rule: Any, wildcards: dict[str, str], code_digest: str, store: Any) -> Self:
        def evaluate(value: Any) -> Any:
            result = value(SimpleNamespace(**wildcards)) if callable(value) else value
            return list(result) if isgenerator(result) else result

        def fill(file: Any) -> str:
            return store.get_path(file.apply_wildcards(wildcards))

        inputs = {
            name: evaluate(files) if callable(files) else list(map(fill, to_list(files)))
            for name, files in rule.input.items()
            if name != "stale"
        }
        # A param that takes `input` or `output` only restates their paths.
        options = (p for p in rule.params if not callable(p) or len(signature(p).parameters) == 1)
        params = list(map(evaluate, options))
        options_digest = compute_digest(rule.shellcmd, wildcards, params)
        record, outputs = Path(fill(rule.output.record)), list(map(fill, rule.output))
        return cls(record, inputs, outputs, params, code_digest, options_digest)

    def list_inputs(self) -> list[str]:
        return [path for paths in self.inputs.values() for path in paths]

    def format_digest(self, inputs: Any) -> str:
        """The digest to record, from the files that the job is about to read."""
        input_digest = compute_input_digest(inputs, get_checksum)
        return f"{self.code_digest}-{self.options_digest}-{input_digest}"

    def list_changes(self, store: Any, results: set[str]) -> list[str]:
        """Why the job must run again, if it must."""
        if not (record := store.read_record(self.record)) or not record.digest:
            return ["it has no record from this version of the workflow"]
        checksums = {path: store.find_checksum(path) for path in self.list_inputs()}
        recorded = {file["file"]: file["sha256"] for file in record.inputs}
        for path in store.inputs.locations.keys() & checksums.keys() - results:
            checksums[path] = checksums[path] or recorded.get(Path(path).name)  # a `temp` file
        changed_inputs = [
            Path(path).name
            for path, checksum in checksums.items()
            if not checksum or recorded.get(Path(path).name, checksum) != checksum
        ]
        expected = {
            "graphkin or a numerical library changed": self.code_digest,
            "its options changed": self.options_digest,
            f"{format_list(changed_inputs) or 'its inputs'} changed": compute_input_digest(
                self.inputs, checksums.get
            ),
        }
        parts = zip(expected.items(), record.digest.split("-"), strict=False)
        changes = [change for (change, digest), stored in parts if digest != stored]
        if damaged := store.list_damaged_files(self, record):
            changes.append(f"{format_list(damaged)}: edited or deleted")
        return changes


@dataclass(frozen=True)
class LocalStore:
    """Results on the file system that the run starts from. `Bucket` has the same methods."""

    inputs: Any

    def get_path(self, file: Any) -> str:
        return str(file)

    def qualify(self, path: str) -> str:
        return path

    def exists(self, path: str) -> bool:
        return Path(path).exists()

    def find_checksum(self, path: str) -> str | None:
        return self.inputs.find_checksum(path)

    def read_record(self, path: Path) -> Record | None:
        try:
            return Record.read(path.parent, path.name)
        except GraphkinError:
            return None

    def list_damaged_files(self, job: Job, record: Record) -> list[str]:
        paths = {name: job.record.parent / name for name in record.files}
        intact = (n for n, p in paths.items() if p.is_file() and get_checksum(p) == record.files[n])
        damaged = sorted(paths.keys() - set(intact))
        return damaged if record.is_intact else [*damaged, job.record.name]
