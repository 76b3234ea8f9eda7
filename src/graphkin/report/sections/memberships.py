"""The known sets that each gene most likely belongs to."""

from graphkin.formatting import format_count, format_list
from graphkin.report.section import ReportSection
from graphkin.report.sections import networks
from graphkin.report.sections.subnetwork import get_display_names
from graphkin.report.tables import ReportColumn, TableLinks


def build_section(section: ReportSection) -> None:
    result = section.result
    memberships = result.read_table("memberships", ["support"])
    memberships = memberships.assign(display_name=get_display_names(memberships))
    best = memberships[memberships["rank"] == 1].sort_values(
        "score", ascending=False, kind="stable"
    )
    if len(best):
        phrases = (
            f"{row.display_name} with {row.set}" + (" (where it is listed)" if row.member else "")
            for row in best.itertuples()
        )
        section.add_finding(
            f"Of {format_count(len(best), 'gene')}, the strongest evidence puts "
            f"{format_list(phrases, 3)}."
        )
    if len(unconnected := best.display_name[best.links == 0]):
        section.add_finding(
            f"No edge joins these to their best set, so it is a guess: {format_list(unconnected)}.",
            "caution",
        )
    section.add_caveats()
    section.add_table(
        "Likely sets",
        memberships.assign(tone=memberships.links.map(lambda links: "" if links else "weak")),
        {
            "display_name": ReportColumn("Gene"),
            "rank": ReportColumn("Rank", ".0f"),
            "set": ReportColumn("Set"),
            "score": ReportColumn("Score", ".3g"),
            "member": ReportColumn("Listed there"),
            "size": ReportColumn("Other members", ",.0f"),
            "support": ReportColumn("Support"),
        },
        "Scores compare between sets and between genes. A gene's own memberships play no part.",
        links=TableLinks("gene", "gene", name="display_name", facet="display_name", tone="tone"),
    )
    section.add_search_entries(
        "gene",
        best.gene,
        best.display_name,
        (f"Its likeliest set is {name}." for name in best["set"]),
    )
    settings = result.settings
    section.methods.append(
        f"With {result.software} on {networks.describe_network(section)}, each gene was scored "
        f"for each set of {settings['min_size']} to {settings['max_size']:,} other genes by the "
        "sum of its squared neighbourhood cosines to them, with less weight on members that "
        "resemble many genes."
    )
