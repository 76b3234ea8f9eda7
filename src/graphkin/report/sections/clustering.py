"""One clustering: its clusters, their markers, and their validity."""

from functools import partial

import numpy as np
import pandas as pd

from graphkin.diagnostics import Severity
from graphkin.formatting import format_count, format_list
from graphkin.plotting.cluster_validity import plot_k_selection
from graphkin.report.section import ReportSection
from graphkin.report.sections import cluster_figures, gene_lists, sample_metadata
from graphkin.report.tables import ReportColumn, TableLinks, format_number

MIN_STABLE_INDEX, MIN_FAIRLY_STABLE_INDEX = 0.8, 0.6  # chance-corrected Rand indices
MIN_AGREEMENT = 0.8  # the agreement of an item with its resamples
MIN_CONFIDENCE = 0.9
MAX_MARKERS = 25


def build_section(section: ReportSection) -> None:
    result = section.result
    items, evidence, stability = map(result.read_table, ("clusters", "evidence", "stability"))
    effects = result.read_table("effects")
    markers = result.read_table("markers")
    noun = items.columns[0]
    caveats = [entry for entry in result.record.diagnostics if entry.severity is Severity.CAVEAT]
    technical_caveats = [entry for entry in caveats if entry.code == "technical_clusters"]
    for caveat in technical_caveats:
        section.add_finding(caveat.message, "caution")
    is_technical = bool(technical_caveats)
    _summarise_clusters(section, items, evidence, is_technical)
    sample_metadata.summarise_associations(section)
    has_structure = not (evidence.favoured.iloc[0] or is_technical)
    _summarise_stability(section, items, stability[stability.chosen].iloc[0], has_structure)
    if not is_technical:  # confidence assumes that the clusters are classes
        _summarise_confidence(section, items)
    _summarise_prior_knowledge(section, effects)
    for caveat in caveats:
        if caveat not in technical_caveats:
            section.add_finding(caveat.message, "caution")
    if dropped := result.record.list_messages(Severity.DROPPED):
        section.add_finding(" ".join(dropped))
    cluster_colours = cluster_figures.assign_cluster_colours(section, items)
    _add_cluster_table(section, items, markers)
    cluster_figures.add_figures(section, items, effects, markers, cluster_colours)
    _add_marker_tables(section, items, markers)
    _add_item_table(section, items)
    section.add_figure(
        "choice-of-k",
        "The choice of k",
        partial(plot_k_selection, evidence, stability),
        "Separation is how far a cluster stands from its nearest neighbour; 0 is like the halves "
        "of a uniform cloud. The silhouette chooses among overlapping clusters.",
    )
    sample_metadata.add_blocks(section, cluster_colours)
    _add_effect_table(section, effects, noun)
    _add_evidence_table(section, evidence, stability)
    _add_methods_text(section, items, effects)


def _add_effect_table(section: ReportSection, effects: pd.DataFrame, noun: str) -> None:
    section.add_table(
        "The effect of each label and constraint",
        effects,
        {
            "kind": ReportColumn("Kind"),
            "a": ReportColumn(noun.title()),
            "b": ReportColumn("Paired with"),
            "label": ReportColumn("Label"),
            "moved": ReportColumn(f"{noun.title()}s that move without it", ",.0f"),
            "disputed": ReportColumn("Disputed"),
            "suggested": ReportColumn("Joins instead"),
        },
        "Each is left out in turn. It is disputed if the clusters found without it contradict it.",
    )


def _describe_classes(items: pd.DataFrame) -> str:
    classes = items.groupby("cluster")["class"].first()
    phrases = (f"{cluster} is {name or 'unlabelled'}" for cluster, name in classes.items())
    return f" By the labels, cluster {format_list(phrases, 10)}." if classes.any() else ""


def _summarise_clusters(
    section: ReportSection, items: pd.DataFrame, evidence: pd.DataFrame, is_technical: bool
) -> None:
    noun, sizes = items.columns[0], items.cluster.value_counts().sort_index()
    unconstrained_k = evidence.k[evidence.favoured].iloc[0]
    requested_k = section.result.settings.get("k")
    if len(sizes) > 1:
        origin = "as asked" if requested_k else "a number chosen from the data"
        if not requested_k and unconstrained_k != len(sizes):
            origin = "a number chosen from the data and the prior knowledge"
        section.add_finding(
            f"The {format_count(len(items), noun)} fall into {len(sizes):,} clusters ({origin}), "
            f"of {format_list((f'{size:,}' for size in sizes), 10)} {noun}s."
            + _describe_classes(items)
        )
    if unconstrained_k == 1:
        section.add_finding(
            f"No structure found: the {format_count(len(items), noun)} split no more clearly than "
            "noise with the same correlations does.",
            "caution",
        )
        return
    if evidence.structure[evidence.favoured].iloc[0] == "clear":
        text = (
            f"The data by themselves hold {unconstrained_k} clear clusters, with gaps between them."
        )
    else:
        text = (
            "The data hold more structure than correlated noise does, but "
            f"no clear gaps: the clusters overlap. By themselves they favour {unconstrained_k}, "
            "where the silhouette is best for so few clusters."
        )
    if "rank" in evidence and len(runners_up := evidence[evidence["rank"].isin([2, 3])]):
        text += f" Next best: k = {format_list(runners_up.sort_values('rank').k)}."
    section.add_finding(
        text, "good" if unconstrained_k == len(sizes) and not is_technical else "neutral"
    )


def _summarise_confidence(section: ReportSection, items: pd.DataFrame) -> None:
    if not items.confidence.count():
        return
    noun, confident_count = items.columns[0], (items.confidence >= MIN_CONFIDENCE).sum()
    unassigned = items[~items.placed].sort_values("confidence", kind="stable")[noun]
    text = (
        f"For {confident_count:,} of the {format_count(len(items), noun)}, the chance of being in "
        f"the right class is at least {MIN_CONFIDENCE:.0%}."
    )
    if len(unassigned):
        text += f" {len(unassigned):,} cannot be placed: {format_list(unassigned)}."
    section.add_finding(text, "good" if confident_count >= len(items) / 2 else "caution")


def _summarise_stability(
    section: ReportSection, items: pd.DataFrame, stability: pd.Series, has_structure: bool
) -> None:
    if stability.k == 1:
        return
    if pd.isna(stability.adjusted):
        reason = "too few resamples were run" if stability.runs < 2 else "no free pairs remain"
        section.add_finding(f"Stability was not measured: {reason}.", "caution")
        return
    index, noun = stability.adjusted, items.columns[0]
    adjective = "unstable"
    if index >= MIN_FAIRLY_STABLE_INDEX:
        adjective = "stable" if index >= MIN_STABLE_INDEX else "fairly stable"
    unstable = items[items.agreement < MIN_AGREEMENT].sort_values("agreement", kind="stable")
    subject = format_count(len(unstable), noun) if len(unstable) else f"No {noun}"
    names = f": {format_list(unstable[noun])}" if len(unstable) else ""
    section.add_finding(
        f"The clusters are {adjective}: the chance-corrected agreement between {stability.runs:,} "
        f"resamples is {format_number(index, '.2f')} (stable from {MIN_STABLE_INDEX}, unstable "
        f"under {MIN_FAIRLY_STABLE_INDEX}). {subject} changed cluster in over "
        f"{1 - MIN_AGREEMENT:.0%} of them{names}."
        + ("" if has_structure else " A split of noise, or by a batch, can be stable too."),
        "good" if index >= MIN_STABLE_INDEX and has_structure else "caution",
    )


def _summarise_prior_knowledge(section: ReportSection, effects: pd.DataFrame) -> None:
    for noun, rows in effects.groupby(np.where(effects.kind == "label", "label", "constraint")):
        names = [
            f"{row.kind}({row.a}, {row.b})"
            if row.kind != "label"
            else f"{row.a} (labelled {row.label}{row.suggested and f', joins {row.suggested}'})"
            for row in rows[rows.disputed].itertuples()
        ]
        text = f"The data dispute {len(names) or 'none'} of the {format_count(len(rows), noun)}"
        if names:
            text += f": {format_list(names)}. Correct any that is wrong, and run again"
        section.add_finding(f"{text}.", "caution" if names else "good")


def _add_cluster_table(section: ReportSection, items: pd.DataFrame, markers: pd.DataFrame) -> None:
    noun, name_column = items.columns[0], "name" if "name" in markers else markers.columns[2]
    clusters = items.groupby("cluster").agg(
        size=("cluster", "size"),
        confidence=("confidence", "mean"),
        agreement=("agreement", "mean"),
        label=("class", "first"),
    )
    up_regulated = markers[markers.t > 0].groupby("cluster")[name_column]
    clusters["markers"] = up_regulated.agg(lambda names: "; ".join(names[:5]))
    if len(enrichment := section.result.read_optional_table("functions")):
        clusters["function"] = enrichment.groupby("cluster")["set"].first()
    section.add_table(
        "Clusters",
        clusters.reset_index(),
        {
            "cluster": ReportColumn("Cluster", ".0f"),
            "size": ReportColumn(f"{noun.title()}s", ",.0f"),
            "label": ReportColumn("Commonest label"),
            "confidence": ReportColumn("Mean confidence", ".2f", bar_max=1),
            "agreement": ReportColumn("Mean agreement", ".2f"),
            "markers": ReportColumn("Best markers"),
            "function": ReportColumn("Best set"),
        },
        "Choose a cluster to find it in the figures, and to narrow the tables to it.",
        links=TableLinks("cluster", "cluster"),
    )


def _add_item_table(section: ReportSection, items: pd.DataFrame) -> None:
    noun, names = items.columns[0], cluster_figures.get_cluster_names(items)
    descriptions = [
        names[row.cluster]
        + (f", at confidence {row.confidence:.2f}." if row.confidence >= 0 else ".")
        + (f" Labelled {row.label}." if row.label else "")
        for row in items.itertuples()
    ]
    section.add_search_entries("item", items[noun], items[noun], descriptions)
    section.item_data = {
        "names": list(items[noun]),
        "clusters": items.cluster.tolist(),
        "facets": [names[cluster] for cluster in sorted(names)],
        "noun": noun,
    }
    title = f"{noun.title()}s"
    caption = f"Agreement is the share of resamples that keep a {noun} in its cluster."
    if items.confidence.count():
        title += ", least confident first"
        caption = f"Confidence is the chance that a {noun} is in its right class. {caption}"
    rows = items.assign(cluster_name=items.cluster.map(names))
    section.add_table(
        title,
        rows.sort_values(["confidence", "agreement"], kind="stable"),
        {
            noun: ReportColumn(noun.title()),
            "cluster": ReportColumn("Cluster", ".0f"),
            "confidence": ReportColumn("Confidence", ".2f", bar_max=1),
            "agreement": ReportColumn("Agreement", ".2f"),
            "placed": ReportColumn("Placed"),
            "label": ReportColumn("Given label"),
            "class": ReportColumn("Its cluster's label"),
        },
        caption,
        links=TableLinks(noun, "item", facet="cluster_name"),
    )


def _add_marker_tables(section: ReportSection, items: pd.DataFrame, markers: pd.DataFrame) -> None:
    result, feature = section.result, markers.columns[2]
    names = cluster_figures.get_cluster_names(items)
    markers = markers.assign(cluster_name=markers.cluster.map(names))
    section.add_table(
        "Markers",
        markers.groupby(["cluster", markers.t > 0]).head(MAX_MARKERS),
        {
            "cluster_name": ReportColumn("Cluster"),
            "rank": ReportColumn("Rank", ".0f"),
            "name": ReportColumn("Name"),
            feature: ReportColumn(feature.title()),
            "difference": ReportColumn("Mean difference", "+.2f"),
            "t": ReportColumn("Moderated t", ".1f"),
            "description": ReportColumn("Description"),
        },
        f"Each cluster against the rest: up to {MAX_MARKERS} each way, and all in markers.tsv. "
        "The clusters came from these values, so t has no p-value.",
        links=TableLinks(feature, "gene", name="name", facet="cluster_name"),
    )
    if len(enrichment := result.read_optional_table("functions", ["genes"])):
        enrichment["cluster"] = enrichment.cluster.map(names)
        gene_lists.add_enrichment_table(
            section, "Functions of each cluster", enrichment, group_column="cluster"
        )
    _index_features(section, markers)


def _index_features(section: ReportSection, markers: pd.DataFrame) -> None:
    """Add each measured feature to the search, with the clusters that it marks."""
    result, feature = section.result, markers.columns[2]
    phrases: dict[str, list[str]] = {}
    for key, cluster_name, t, rank in zip(
        markers[feature], markers.cluster_name, markers.t, markers["rank"], strict=True
    ):
        phrases.setdefault(key, []).append(
            f"higher in {cluster_name}, at rank {rank:,}" if t > 0 else f"lower in {cluster_name}"
        )
    features = (
        result.read_table("features")
        if result.has_table("features")
        else markers.drop_duplicates(feature)
    )
    descriptions = (
        f"A marker: {'; '.join(phrases[key][:4])}."
        if key in phrases
        else "Measured, and no marker of any cluster."
        for key in features[feature]
    )
    section.add_search_entries(
        "gene",
        features[feature],
        features.get("name", features[feature]),
        descriptions,
        aliases=features.get("aliases", [""] * len(features)),
    )


def _add_evidence_table(
    section: ReportSection, evidence: pd.DataFrame, stability: pd.DataFrame
) -> None:
    section.add_table(
        "The evidence for each k",
        evidence.merge(stability[["k", "sizes", "mean", "adjusted"]], on="k", how="outer"),
        {
            "k": ReportColumn("k", ".0f"),
            "rank": ReportColumn("Rank", ".0f"),
            "structure": ReportColumn("Structure"),
            "silhouette": ReportColumn("Silhouette", ".2f"),
            "separation": ReportColumn("Least", ".2f", group="Separation of the clusters"),
            "isolation": ReportColumn("Greatest", ".2f", group="Separation of the clusters"),
            "p": ReportColumn("p", ".2g"),
            "mean": ReportColumn("Rand index", ".2f", group="Stability"),
            "adjusted": ReportColumn("Chance-corrected", ".2f", bar_max=1, group="Stability"),
            "sizes": ReportColumn("Cluster sizes"),
        },
        "p is the share of noise data sets that look as structured.",
        collapsed=True,
    )


def _add_methods_text(section: ReportSection, items: pd.DataFrame, effects: pd.DataFrame) -> None:
    result, settings, noun = section.result, section.result.settings, items.columns[0]
    label_count, k = int((effects.kind == "label").sum()), items.cluster.max()
    counts = {"label": label_count, "pairwise constraint": len(effects) - label_count}
    prior_knowledge = format_list(
        format_count(count, word) for word, count in counts.items() if count
    )
    distance = settings["distance"].replace("euclidean", "Euclidean")
    section.methods += [
        f"The {format_count(len(items), noun)} of {result.data_description} were clustered with "
        f"{result.software} by "
        f"{section.describe_methods([settings['method']])}{section.format_settings()}, using "
        f"{distance} distance{f' and {prior_knowledge}' if prior_knowledge else ''}.",
        f"The {settings['features']:,} most variable features were kept."
        if settings.get("features")
        else "",
        f"Genes missing in over {settings['max_missing']:.0%} of the samples, or without "
        "variation, were dropped."
        if "max_missing" in settings
        else "",
        *result.record.list_messages(Severity.METHOD),
        "The prior knowledge also chose genes: those that best mark the clusters that formed "
        "around it refined them, and where the data belied it, those that follow it were added."
        if prior_knowledge and settings["method"] == "guided-walk"
        else "",
        f"The number of clusters was {'set to' if settings['k'] else 'chosen as'} {k}, and "
        "structure was tested against noise with the same correlations between features.",
        f"Branch support, agreement and the consensus matrix {section.add_citation('monti')} come "
        f"from {format_count(settings['runs'], 'resample')}, each without {settings['cut']:g}% of "
        f"the {noun}s; stability is their chance-corrected Rand index "
        f"{section.add_citation('hubert')}."
        if settings["runs"]
        else "",
        sample_metadata.describe_method(section),
        gene_lists.describe_enrichment_method(section, "all clustered genes")
        if settings.get("annotations")
        else "",
        f"The seed was {settings['seed']}.",
    ]
