"""What every result offers in Python: its diagnostics, figures, directory and report."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from graphkin.api.outputs import ResultWriter, list_protected_inputs, open_results
from graphkin.api.result_files import list_result_files
from graphkin.diagnostics import Diagnostic, collect_diagnostics
from graphkin.diagnostics.catalogue import load_messages
from graphkin.io.results.output_directory import ResultDirectory
from graphkin.io.results.output_file import OutputFile
from graphkin.io.results.policy import OverwritePolicy
from graphkin.io.results.record import Record
from graphkin.io.results.signatures import is_report_page
from graphkin.options.declare import Options

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from graphkin.api.types import File
    from graphkin.report.results import ReportedResult


def _record_diagnostics(getter: Callable[[Any], Any]) -> Callable[[Any], Any]:
    @wraps(getter)
    def get_value(result: BaseResult) -> Any:
        with collect_diagnostics() as emitted:
            value = getter(result)
        result._lazy_diagnostics.update(emitted)
        return value

    return get_value


class BaseResult:
    command: ClassVar[str]
    decimals: ClassVar[int | None] = None  # in its files
    _provenance: tuple[Options, list[Diagnostic], Path]  # with the analysis's working directory

    def __init_subclass__(cls) -> None:
        """Keep what each property emits, since tables are computed once, on first access."""
        for name, attribute in vars(cls).items():
            if isinstance(attribute, cached_property):
                attribute.func = _record_diagnostics(attribute.func)
            elif isinstance(attribute, property) and attribute.fget:
                setattr(cls, name, attribute.getter(_record_diagnostics(attribute.fget)))

    def set_provenance(self, options: Options, diagnostics: list[Diagnostic]) -> None:
        """Store the analysis's options and diagnostics, for `run.json`."""
        object.__setattr__(self, "_provenance", (options, diagnostics, Path.cwd()))

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """What the analysis, and the tables computed so far, read, merged, dropped or assumed."""
        # The lazy ones are in the catalogue's order, so that the order of access does not matter.
        ranks = {code: rank for rank, code in enumerate(load_messages())}
        lazy = self._lazy_diagnostics.difference(initial := self._provenance[1])
        return initial + sorted(lazy, key=lambda entry: (ranks.get(entry.code, 0), entry.message))

    def save(self, out: ResultWriter) -> Record:
        """Pass the command's files to `out`; by default, each public attribute as a table."""
        tables = {name: table for name, table in vars(self).items() if not name.startswith("_")}
        if self.decimals is not None:
            tables = {name: table.round(self.decimals) for name, table in tables.items()}
        return out.write(tables)

    def __repr__(self) -> str:
        table = getattr(self, "summary")  # noqa: B009
        text = table.to_string(index=False, max_rows=20, max_cols=12, float_format="{:.3g}".format)
        return f"{type(self).__name__}\n{text}"

    def write(self, folder: File, *, force: bool = False) -> None:
        """Write the command's directory. `force` replaces unrecognised files, but no input."""
        options, policy = self._provenance[0], self._create_policy(force)
        names = list_result_files(self.command, options)
        output = ResultDirectory(Path(folder), "write()", policy, names, command=self.command)
        output.check()
        with open_results(output, self.command, options) as writer:
            self._save_with_provenance(writer)

    def report(self, path: File, *, force: bool = False) -> None:
        """Write one HTML page. `force` is as in `write`."""
        from graphkin.report.page import render_result_page

        policy = self._create_policy(force)
        page = OutputFile(Path(path), "report()", f"{self.command} report", policy, is_report_page)
        page.check()
        page.write_text(render_result_page(self._to_reported_result()))

    def plots(self) -> dict[str, Figure]:
        """Draw all of the report's figures, by name."""
        from graphkin.report.figure_export import draw_figures

        return draw_figures(self._to_reported_result())

    def plot(self, name: str | None = None) -> Figure:
        """Draw only the figure with this `name` in `plots`; by default, the first."""
        from graphkin.report.figure_export import draw_figure

        return draw_figure(self._to_reported_result(), name)

    @cached_property
    def _lazy_diagnostics(self) -> set[Diagnostic]:
        return set()

    def _create_policy(self, force: bool) -> OverwritePolicy:
        options, _, directory = self._provenance
        return OverwritePolicy(list_protected_inputs(options, directory), force, "force=True")

    def _save_with_provenance(self, writer: ResultWriter) -> Record:
        def list_diagnostics() -> list[Diagnostic]:
            self._lazy_diagnostics.update(emitted)
            return self.diagnostics

        directory = self._provenance[2]
        writer = replace(writer, list_diagnostics=list_diagnostics, working_directory=directory)
        with collect_diagnostics() as emitted:
            return self.save(writer)

    def _to_reported_result(self) -> ReportedResult:
        from graphkin.report.results import ReportedResult

        writer = ResultWriter(self.command, self._provenance[0])
        return ReportedResult.from_tables(self._save_with_provenance(writer), writer.tables)
