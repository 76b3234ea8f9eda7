"""Trees coloured by the true classes, and what removing one sample does to them."""

from functools import partial

import numpy as np
import pandas as pd

from graphkin.compute.arrays import Floats
from graphkin.formatting import format_count
from graphkin.plotting import trees
from graphkin.report.section import ReportSection
from graphkin.report.tables import ReportColumn, format_number

MIN_UNCHANGED_ARI = 0.9  # an adjusted Rand index under this is a changed clustering


def to_linkage(merges: pd.DataFrame) -> Floats:
    return merges[["left", "right", "height", "size"]].to_numpy(float)


def build_section(section: ReportSection) -> None:
    result = section.result
    samples, merges, removal = map(result.read_table, ("samples", "linkage", "removal"))
    classes, removals = samples["class"], []
    colours = section.get_class_colours(classes)
    strip = trees.create_class_strip("Class", classes, colours)
    handles = trees.create_class_handles(classes, colours)
    for method, rows in merges.groupby("method", sort=False):
        full_linkage = to_linkage(rows[rows.removed == ""])
        reduced_merges = rows[rows.removed != ""]
        section.add_figure(
            f"dendrogram-{method}",
            f"The tree of {method}",
            partial(trees.plot_dendrogram, full_linkage, samples["sample"], [strip], handles),
            "A branch has a class's colour where all its samples are of that class.",
        )
        name, method_rows = reduced_merges.removed.iloc[0], removal[removal.method == method]
        worst = method_rows.loc[method_rows.ari[method_rows["sample"] == name].idxmin()]
        rows_at_k, ari = method_rows[method_rows.k == worst.k], format_number(worst.ari, ".2f")
        changed_count = int((rows_at_k.ari < MIN_UNCHANGED_ARI).sum())
        section.add_finding(
            f"{method}: removing one sample changes the {worst.k} clusters (ARI under "
            f"{MIN_UNCHANGED_ARI}) for {changed_count} of "
            f"{format_count(len(rows_at_k), 'sample')}."
            + (f" {name} changes them most (ARI {ari})." if worst.ari < 1 else ""),
            in_summary=False,
        )
        sample_index = int(np.argmax(samples["sample"] == name))
        remark = f"ARI {ari} at k = {worst.k}"
        removals.append(
            trees.SampleRemoval(
                method, full_linkage, to_linkage(reduced_merges), sample_index, remark
            )
        )
    section.add_figure(
        "removal",
        "Removing one sample",
        partial(trees.plot_removals, removals, samples, colours),
        "Each method's tree, and its tree without the sample whose removal changes it most. ARI "
        "is the adjusted Rand index between the two trees' clusters: 1 means no change.",
    )
    section.add_table(
        "The effect of removing each sample",
        removal.sort_values("ari", kind="stable"),
        {
            "method": ReportColumn("Method"),
            "sample": ReportColumn("Sample"),
            "k": ReportColumn("k", ".0f"),
            "ari": ReportColumn("ARI with and without it", ".2f", bar_max=1),
        },
        collapsed=True,
    )
    section.methods.append(
        f"Trees of {result.data_description} were grown by "
        f"{section.describe_methods(merges.method)}, with and without single samples, and their "
        f"cuts compared by the adjusted Rand index {section.add_citation('hubert')}."
    )
