"""A clustering's linked figures: the dendrogram, PCA plot, heat map and consensus matrix."""

from functools import partial
from itertools import count

import pandas as pd
from matplotlib.artist import Artist

from graphkin.plotting import matrices, style, trees
from graphkin.plotting.samples import plot_pca
from graphkin.report.section import ReportSection
from graphkin.report.sections import sample_metadata
from graphkin.report.sections.trees import to_linkage


def get_cluster_names(items: pd.DataFrame) -> dict[int, str]:
    classes = items.groupby("cluster")["class"].first()
    return {
        cluster: f"Cluster {cluster} ({name})" if name else f"Cluster {cluster}"
        for cluster, name in zip(classes.index, classes, strict=True)
    }


def assign_cluster_colours(section: ReportSection, items: pd.DataFrame) -> dict[int, str]:
    """A class's largest cluster has the class's colour, so that a discordant label stands out."""
    class_colours = section.get_class_colours(items.label)
    largest_clusters = items[items["class"].isin(class_colours)].groupby("class").cluster.min()
    reserved = {
        cluster: class_colours[name]
        for name, cluster in zip(largest_clusters.index, largest_clusters, strict=True)
    }
    unused = (
        style.get_colour(index)
        for index in count()
        if index >= len(style.PALETTE) or style.get_colour(index) not in class_colours.values()
    )
    return {
        cluster: reserved.get(cluster) or next(unused) for cluster in sorted(set(items.cluster))
    }


def add_figures(
    section: ReportSection,
    items: pd.DataFrame,
    effects: pd.DataFrame,
    markers: pd.DataFrame,
    cluster_colours: dict[int, str],
) -> None:
    strips, handles = _create_strips(section, items, effects, cluster_colours)
    _add_dendrogram(section, items, strips, handles)
    if section.result.has_table("map"):
        _add_pca(section, items, cluster_colours)
    subset_note = _add_heat_map(section, items, markers, strips, handles)
    _add_consensus(section, items, strips, handles, subset_note)


def _create_strips(
    section: ReportSection,
    items: pd.DataFrame,
    effects: pd.DataFrame,
    cluster_colours: dict[int, str],
) -> tuple[list[trees.Strip], dict[str, Artist]]:
    """Create the annotation strips that the figures share, and their legend handles."""
    clusters, label_colours = items.cluster, section.get_class_colours(items.label)
    strips = [trees.Strip("Cluster", clusters.map(cluster_colours), clusters.astype(str))]
    if (
        clusters.max() == 1
        and (splits := section.result.read_optional_table("alternatives")).shape[1] > 1
    ):
        best = splits.iloc[:, 1]
        strips.append(
            trees.Strip("Best split, unsupported", best.map(style.get_colour), best.astype(str))
        )
    if label_colours:
        strips.append(trees.create_class_strip("Given label", items.label, label_colours))
    colour_count = len({*cluster_colours.values(), *label_colours.values()})
    metadata_strips, metadata_handles = sample_metadata.create_strips(section, colour_count)
    strips += metadata_strips
    if len(discordant := effects[effects.disputed.astype(bool)]):
        flags = items.iloc[:, 0].isin([*discordant.a, *discordant.b])
        strips.append(trees.create_flag_strip("Disputed", flags))
    return strips, trees.create_class_handles(items.label, label_colours) | metadata_handles


def _add_dendrogram(
    section: ReportSection,
    items: pd.DataFrame,
    strips: list[trees.Strip],
    handles: dict[str, Artist],
) -> None:
    noun, merges = items.columns[0], section.result.read_table("linkage")
    linkage, support = to_linkage(merges), merges.support.to_numpy(float)
    caption = (
        f"Branches are coloured by cluster. Choose a branch or a {noun} to find it in the other "
        "figures."
    )
    if merges.support.count():
        caption += " Numbers are the percentage of resamples that recover a branch."
    draw = partial(trees.plot_dendrogram, linkage, items[noun], strips, handles, support)
    section.add_figure("dendrogram", "Dendrogram", draw, caption)


def _add_pca(section: ReportSection, items: pd.DataFrame, colours: dict[int, str]) -> None:
    handles = {
        style.truncate_label(name): style.create_swatch(colours[cluster], "o")
        for cluster, name in list(get_cluster_names(items).items())[:20]
    }
    section.add_figure(
        "map",
        f"Map of the {items.columns[0]}s",
        partial(plot_pca, section.result.read_table("map"), items.cluster.map(colours), handles),
        "The first two principal components, without the labels. Clusters that overlap here "
        "may part along further ones.",
    )


def _add_heat_map(
    section: ReportSection,
    items: pd.DataFrame,
    markers: pd.DataFrame,
    strips: list[trees.Strip],
    handles: dict[str, Artist],
) -> str:
    """Return the caption's sentence on subsampled columns, or an empty string."""
    table = section.result.read_table("heat_map")
    noun, feature = items.columns[0], table.columns[0]
    order = pd.Index(items[noun]).get_indexer(table.columns[1:])
    # Markers follow their clusters along the tree, so that the blocks lie on the diagonal.
    positions = {cluster: index for index, cluster in enumerate(items.cluster.iloc[order].unique())}
    up_regulated = markers[markers.t > 0].sort_values("rank", kind="stable")
    clusters = up_regulated.groupby(feature).cluster.first()
    table = table.sort_values(
        feature, key=lambda ids: ids.map(clusters).map(positions), kind="stable"
    )
    ids, values = table[feature], table.iloc[:, 1:].to_numpy(float)
    names = markers.groupby(feature)["name" if "name" in markers else feature].first()
    labels = ids.map(names).astype(object).fillna(ids)
    row_mark = {"keys": list(ids), "clusters": ids.map(clusters).fillna(0).astype(int).tolist()}

    subset_note = ""
    if len(order) < len(items):
        subset_note = f" {len(order):,} evenly spaced {noun}s are shown."
    column_note = f"with {noun}s in the tree's order.{subset_note}"
    caption = f"The most variable {feature}s, {column_note}"
    if items.cluster.max() > 1:
        caption = (
            f"The {feature}s that best mark each cluster, {column_note} Markers are chosen after "
            "clustering, so even noise would show blocks."
        )
    draw = partial(matrices.plot_heat_map, values, labels, strips, order, handles, row_mark)
    section.add_figure("heat-map", "Heat map", draw, caption)
    return subset_note


def _add_consensus(
    section: ReportSection,
    items: pd.DataFrame,
    strips: list[trees.Strip],
    handles: dict[str, Artist],
    subset_note: str,
) -> None:
    if (table := section.result.read_optional_table("consensus")).empty:
        return
    noun, names = items.columns[0], list(table.columns[1:])
    values, order = table.iloc[:, 1:].to_numpy(float), pd.Index(items[noun]).get_indexer(names)
    caption = f"How often two {noun}s share a cluster, in the resamples that hold both."
    if table.isna().any(axis=None):
        caption += " Grey pairs were in no resample together."
    draw = partial(matrices.plot_consensus, values, names, strips, order, handles)
    section.add_figure("consensus", "Consensus", draw, caption + subset_note)
