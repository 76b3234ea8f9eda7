"""A gene network from an expression table."""

from graphkin.api.cohort import read_cohort
from graphkin.data.network import Network
from graphkin.options.ranking import CoexpressionOptions
from graphkin.preprocessing.normalisation import normalise_expression
from graphkin.preprocessing.validation import validate_values
from graphkin.ranking.coexpression import build_coexpression_network, validate_expression


def coexpression(options: CoexpressionOptions) -> Network:
    """Link each gene to the `neighbours` that correlate best with it.

    `expression` is a DataFrame with samples in rows, or a file.

    >>> import graphkin, pandas as pd
    >>> table = pd.DataFrame({"A": [1, 2, 3, 4], "B": [2, 4, 6, 8], "C": [4, 3, 2, 1]})
    >>> list(graphkin.coexpression(table).genes)
    ['A', 'B']

    Returns
    -------
    Network
        Undirected, and weighted by Pearson's r, which is positive on every edge.
    """
    frame = read_cohort(options).to_frame().rename(index=str, columns=str)
    frame = frame.sort_index().sort_index(axis=1)
    validate_expression(frame)
    prepared = normalise_expression(validate_values(frame), kind=options.kind, log=options.log)
    genes = frame.columns[prepared.retained_indices]
    return build_coexpression_network(prepared.values, genes, options.neighbours, options.threads)
