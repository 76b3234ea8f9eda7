"""The options that name an input and say how to read it, and those that all analyses take."""

from collections.abc import Mapping
from os import PathLike
from typing import Any, Literal

from graphkin.compute.shards import get_shard_slice
from graphkin.errors import GraphkinError, format_option
from graphkin.formatting import format_list
from graphkin.io.tables.layout import LAYOUT_KEYS
from graphkin.options.declare import REQUIRED, Options, declare_option


def _parse_layout(value: Any) -> dict[str, Any]:
    """From a mapping, or from words such as header=no."""
    if isinstance(value, Mapping):
        return dict(value)
    pairs = [str(word).split("=", 1) for word in value]
    if any(len(pair) < 2 for pair in pairs) or len(dict(pairs)) < len(pairs):
        raise GraphkinError(f"Write a layout as KEY=VALUE, each key once, not {value!r}.")
    return dict(pairs)


def declare_layout(needs: str) -> Any:
    text = f"state what would be inferred: {', '.join(LAYOUT_KEYS[needs])}"
    return declare_option({}, text, "KEY=VALUE", parse=_parse_layout, needs=(needs,))


def declare_file(
    help: str, python_type: str = "File", default: Any = None, **attributes: Any
) -> Any:
    return declare_option(default, help, "FILE", file=True, python_type=python_type, **attributes)


def declare_shard(help: str) -> Any:
    return declare_option(
        None, help, "I/N", parse=lambda text: get_shard_slice(text) and text, affects_result=False
    )


def _declare_table_option(help: str, metavar: str | None, **attributes: Any) -> Any:
    return declare_option(None, help, metavar, needs=("genes_file", "genes"), **attributes)


class NetworkOptions(Options):
    heading = "network"

    network: Any = declare_file(
        "an edge table or matrix, STRING, BioGRID, MITAB, SIF or GraphML file, or string:TAXON; "
        "several are combined",
        "Networks",
        several=True,
    )
    names: Any = declare_file(
        "gene names: STRING's info or aliases, NCBI's gene_info, SGD's features or your own",
        "Files",
        several=True,
    )
    threshold: float | None = declare_option(
        None, "leave out edges that weigh less, such as 0.7", "W", minimum=0, needs=("network",)
    )
    channel: tuple[str, ...] = declare_option(
        (),
        "STRING's evidence to use in place of its combined score, such as experimental",
        "NAME",
        needs=("network",),
    )
    organism: str | None = declare_option(
        None,
        "the organism to take from networks and sets that hold several, else the commonest",
        "TAXON",
        needs=("network", "sets", "tune_sets"),
    )
    interactions: Literal["physical", "genetic", "all"] = declare_option(
        "physical", "the kind to take from BioGRID and MITAB", needs=("network",)
    )
    network_layout: dict[str, Any] = declare_layout("network")
    layers: Any = declare_option(
        None, "for each network, options that hold for it alone", internal=True
    )


class SetOptions(Options):
    heading = "gene sets"

    sets: Any = declare_file(
        "GMT, a set a line or column, a member a row, GAF, MIPS, CYC2008, CORUM or Complex Portal",
        "Sets",
    )
    pick: tuple[str, ...] = declare_option(
        (), "use only the sets of these names", "NAME", needs=("sets",)
    )
    set_names: Any = declare_file(
        "the OBO file of a GAF's terms, or MIPS's scheme file", needs=("sets",)
    )
    sets_layout: dict[str, Any] = declare_layout("sets")


class ListOptions(Options):
    heading = "gene list or result table"

    genes: Any = declare_option(None, "known genes", "GENE", python_type="Genes", several=True)
    genes_file: Any = declare_file(
        "a list, perhaps with weights, or a result table, as of DESeq2, limma, MAGeCK or a GWAS"
    )
    gene_column: str | None = _declare_table_option(
        "the genes; unless set, the column that fits best", "NAME"
    )
    score_column: str | None = _declare_table_option(
        "what makes a hit; unless set, the adjusted p-values, or else the raw ones", "NAME"
    )
    effect_column: str | None = _declare_table_option(
        "the signed change; unless set, found by its name", "NAME"
    )
    cutoff: float | None = _declare_table_option(
        "a hit's greatest adjusted p-value, 0.05 unless set; or its lowest score", "X", above=0
    )
    sign: Literal["up", "down"] | None = _declare_table_option(
        "keep only the hits that change this way", None
    )
    group: str | None = _declare_table_option(
        "the contrast or cluster to take from a stacked table, or all", "NAME"
    )
    loci: bool | None = _declare_table_option(
        "count hits that lie close together once; yes, but for expression", None
    )
    background: Any = declare_file(
        "all genes that could have been in the list; unless set, those that the table tested",
        "Background",
    )

    def check(self) -> None:
        value = self.background
        if not (
            value is None or isinstance(value, str | PathLike) or getattr(value, "ndim", 0) > 1
        ):
            # As a list, its names would pass for those of files.
            self.background = self.explicit["background"] = frozenset(map(str, value))
        super().check()

    def require_one(self, *sources: str) -> None:
        if sum(getattr(self, source) is not None for source in sources) != 1:
            raise GraphkinError(
                f"Give the query as exactly one of {format_list(map(format_option, sources))}."
            )


class AnnotationOptions(Options):
    heading = "functions"

    annotations: Any = declare_file(
        "sets to test for over-representation: GMT, GAF, any other file of sets, or string:TAXON",
        "Annotations",
        several=True,
    )
    ontology: Any = declare_file("go-basic.obo, for a GAF among them", needs=("annotations",))


class ExpressionOptions(Options):
    heading = "expression"

    expression: Any = declare_file(
        "a table, GCT, GEO, MaxQuant, R, AnnData or 10x file, or a 10x directory",
        "Expression",
        REQUIRED,
    )
    orientation: Literal["genes-in-rows", "samples-in-rows"] | None = declare_option(
        None, "found from the names in the labels, else genes in rows", needs=("expression",)
    )
    expression_layout: dict[str, Any] = declare_layout("expression")


class LabelOptions(Options):
    heading = "prior knowledge"

    labels: Any = declare_file(
        "a table of sample and label, a CLS file, or an expression file that holds labels", "Labels"
    )
    label_column: str | None = declare_option(
        None, "which of several columns holds the labels", "NAME", needs=("labels",)
    )
    labels_layout: dict[str, Any] = declare_layout("labels")


DataType = Literal["counts", "abundances", "intensities", "proportions", "logs"]
LINEAR_SCALE_TYPES = ("counts", "abundances", "intensities")


class LogOptions(Options):
    heading = "expression"

    kind: DataType | None = declare_option(
        None, "the data type; unless set, inferred from the values", needs=("expression",)
    )
    log: Literal["auto", "yes", "no"] = declare_option(
        "auto", "take logs first; auto goes by the kind", needs=("expression",)
    )

    def check(self) -> None:
        if self.kind and self.log == ("no" if self.kind in LINEAR_SCALE_TYPES else "yes"):
            raise GraphkinError(
                f"{format_option('log', self.log)} contradicts {format_option('kind', self.kind)}. "
                "Leave the first out."
            )
        super().check()


class ThreadOptions(Options):
    threads: int = declare_option(
        1,
        "threads to use; a command takes all cores unless told",
        "N",
        minimum=1,
        affects_result=False,
    )


class RandomOptions(ThreadOptions):
    seed: int = declare_option(0, "seeds all random draws", "S", minimum=0)
