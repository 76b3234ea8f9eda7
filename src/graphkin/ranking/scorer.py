"""A ranking method, prepared for one network."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from graphkin.compute.arrays import Floats

# Lazy aliases, so that a method's file can name them without importing SciPy.
type Weights = csr_array
type ScoreFunction = Callable[[csr_array], Floats]


@dataclass(frozen=True)
class Scorer:
    """What `RankingMethod.prepare` returns. Its callables must be thread-safe.

    Attributes
    ----------
    score : callable
        Maps a csr_array of query weights, of shape (queries, genes), to a new dense float array of
        that shape. Scores are non-negative, and higher is better; those of a query's members are
        ignored. A row must not depend on the other rows, since the batch size varies.
    cost : float
        Approximate multiply-adds per query. It sets the default number of random queries.
    linear : bool
        Whether a query ranks genes as the weighted sum of its single genes' scores does.
    local : bool
        Whether a score of 0 means "unreachable". Otherwise every gene in the query's connected
        components is a candidate.
    expensive : bool
        Whether, on a large network, p-values and cross-validation run only on request.
    workspace_bytes : float
        Memory that a thread needs for a batch of any size. A single query needs a sixteenth.
    score_with_error : callable, optional
        Like `score`, but also returns a bound on each query's error, of shape (queries,).
    optimize_for : callable, optional
        Maps a query count and a memory limit in bytes to the scorer that is fastest for so many
        queries, set-up included.
    """

    score: ScoreFunction
    cost: float
    linear: bool = False
    local: bool = False
    expensive: bool = False
    workspace_bytes: float = 0
    score_with_error: Callable[[csr_array], tuple[Floats, Floats]] | None = None
    optimize_for: Callable[[int, float], Scorer] | None = None
