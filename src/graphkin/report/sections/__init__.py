"""The sections of the page. To add one, write its `build_section` and list it in `PARTS`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from graphkin.report.results import ReportedResult
from graphkin.report.section import ReportSection
from graphkin.report.sections import (
    assignment,
    benchmark,
    clustering,
    clustering_paper,
    comparison,
    gene_lists,
    memberships,
    query,
    ranking_paper,
    stability,
    trees,
)


@dataclass(frozen=True)
class Part:
    """A type of section, and the results that get one."""

    chapter: str
    prefix: str  # of its anchors and file names; REPORT_FILE_PATTERN lists each
    commands: tuple[str, ...]  # whose results it shows
    build: Callable[[ReportSection], None]
    is_applicable: Callable[[ReportSection], bool] = lambda section: True
    combines_results: bool = False  # whether all its results share one section


PAPERS = "The papers, repeated"
EVALUATIONS = ("evaluate", "summarise")

# In the page's order. A result goes to the first applicable part, or else only to the provenance.
PARTS = (
    Part("Candidate genes", "query", ("rank",), query.build_section),
    Part("Modules", "modules", ("modules",), gene_lists.build_module_section),
    Part("Functions", "functions", ("enrich",), gene_lists.build_enrichment_section),
    Part("Likely sets", "sets", ("annotate",), memberships.build_section),
    Part("Clusterings", "clustering", ("cluster",), clustering.build_section),
    Part("New samples", "assignment", ("assign",), assignment.build_section),
    Part(
        PAPERS, "benchmark", EVALUATIONS, ranking_paper.build_section, ranking_paper.is_replication
    ),
    Part(PAPERS, "network", ("pronet",), ranking_paper.build_network_section),
    Part(
        PAPERS,
        "stability",
        ("stability",),
        clustering_paper.build_section,
        clustering_paper.is_replication,
    ),
    Part("Ranking benchmarks", "benchmark", EVALUATIONS, benchmark.build_section),
    Part("Stability", "stability", ("stability",), stability.build_section),
    Part("Removing one sample", "trees", ("trees",), trees.build_section),
    Part(
        "Clustering benchmarks",
        "comparison",
        ("compare",),
        comparison.build_section,
        combines_results=True,
    ),
)


def _find_part(section: ReportSection) -> Part | None:
    candidates = (part for part in PARTS if section.result.command in part.commands)
    with section.result.translate_errors():
        return next((part for part in candidates if part.is_applicable(section)), None)


def build_sections(results: Sequence[ReportedResult]) -> Iterator[tuple[Part, ReportSection]]:
    """Yield the sections of a page of `results`, in order. Their figures are not drawn yet."""
    assignments = [(result, _find_part(ReportSection(result, results))) for result in results]
    for part in PARTS:
        members = [result for result, assigned_part in assignments if assigned_part is part]
        if part.combines_results and len(members) > 1:
            edited = sorted({name for result in members for name in result.edited_files})
            members = [replace(members[0], name="all data sets", about="", edited_files=edited)]
        for result in members:
            section = ReportSection(result, results)
            with result.translate_errors():
                part.build(section)
            yield part, section
