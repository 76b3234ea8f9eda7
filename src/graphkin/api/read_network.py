"""`graphkin.read_network`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from graphkin.data.network import Network
from graphkin.diagnostics.option_usage import require_option_usage
from graphkin.diagnostics.progress import show_elapsed_time
from graphkin.io.genes.names import NameSources
from graphkin.io.networks.raw_edges import EdgeFilter
from graphkin.io.networks.read import load_network
from graphkin.io.tables.layout import LayoutSettings
from graphkin.options.inputs import NetworkOptions


@require_option_usage()
@show_elapsed_time("Reading the network")
def read_network(
    source: Any,
    *,
    threshold: float | None = None,
    channel: str | Sequence[str] | None = None,
    names: NameSources = None,
    organism: str | int | None = None,
    interactions: str = "physical",
    layout: LayoutSettings = None,
    genes: Sequence[str] | None = None,
    cache: Path | None = None,
) -> Network:
    """Read a gene network in any of the formats of docs/formats.md.

    Parameters
    ----------
    source : path, "string:TAXON", DataFrame, matrix, or networkx or igraph graph
    threshold : float, optional
        The minimum edge weight. On STRING's scale, 700 and 0.7 are equivalent.
    channel : str or sequence of str, optional
        STRING's evidence channels to use in place of its combined score.
    names : path or sequence of paths, optional
        Tables that map identifiers to symbols and aliases.
    organism : str or int, optional
        The taxon to select from BioGRID or MITAB; by default the commonest.
    interactions : {"physical", "genetic", "all"}
        The interaction type to select from BioGRID or MITAB.
    layout : mapping, optional
        Overrides what is inferred about a table, as in `{"sheet": "S2"}`.
    genes : sequence of str, optional
        The row names of a NumPy or SciPy matrix of shape (genes, genes).
    cache : Path, optional
        The directory for the downloads of `string:TAXON`.

    Returns
    -------
    Network
        With sorted `genes` and symmetric sparse `weights` of shape (genes, genes).

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"a": ["A", "B"], "b": ["B", "C"], "score": [900, 400]})
    >>> read_network(table, threshold=0.7)
    <Network the table: 2 genes, 1 edge>
    """
    keywords = {"threshold": threshold, "channel": channel, "organism": organism, "names": names}
    options = NetworkOptions(
        network=source, interactions=interactions, network_layout=layout, **keywords
    )
    explicit_options = options.explicit.keys() - {"network"}
    channels = tuple(name for item in options.channel for name in item.split(","))
    return load_network(
        source,
        EdgeFilter(options.threshold, channels, options.organism, options.interactions),
        names=names,
        layout=layout,
        genes=genes,
        string_directory=cache,
        explicit_options=explicit_options if genes is None else explicit_options | {"genes"},
    )
