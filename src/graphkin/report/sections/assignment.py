"""New samples, assigned to the clusters of an earlier run."""

from graphkin.diagnostics import Severity
from graphkin.formatting import format_count, format_list
from graphkin.report.section import ReportSection
from graphkin.report.sections.clustering import MIN_CONFIDENCE
from graphkin.report.tables import ReportColumn, TableLinks


def _describe_sample(cluster: int, name: str, confidence: float) -> str:
    if not cluster:
        return "A new sample that fits no cluster."
    suffix = f" ({name})" if name else ""
    return f"A new sample in cluster {cluster}{suffix}, at confidence {confidence:.2f}."


def build_section(section: ReportSection) -> None:
    result = section.result
    samples = result.read_table("assigned")
    assigned = samples[samples.cluster > 0]
    sizes = assigned.groupby(["cluster", "class"]).size()
    size_phrases = (
        f"{size:,} in {name or f'cluster {cluster}'}" for (cluster, name), size in sizes.items()
    )
    confident_count = (assigned.confidence >= MIN_CONFIDENCE).sum()
    if len(assigned):
        section.add_finding(
            f"Of {format_count(len(samples), 'new sample')}, {confident_count:,} are placed with "
            f"a confidence of at least {MIN_CONFIDENCE}. There are "
            f"{format_list(size_phrases, 12)}."
        )
    section.add_caveats()
    section.add_table(
        "New samples, least confident first",
        samples.sort_values("confidence", kind="stable", na_position="first"),
        {
            "sample": ReportColumn("Sample"),
            "cluster": ReportColumn("Cluster", ".0f"),
            "class": ReportColumn("Class"),
            "confidence": ReportColumn("Confidence", ".2f", bar_max=1),
        },
        "Confidence is the chance that a sample belongs in that cluster. Cluster 0 is none.",
        links=TableLinks("sample", "item", facet="class"),
    )
    section.add_search_entries(
        "item",
        samples["sample"],
        samples["sample"],
        map(_describe_sample, samples.cluster, samples["class"], samples.confidence, strict=True),
    )
    section.methods += [
        f"The samples of {result.data_description} were placed by nearest centroid with "
        f"{result.software}.",
        *result.record.list_messages(Severity.METHOD),
    ]
