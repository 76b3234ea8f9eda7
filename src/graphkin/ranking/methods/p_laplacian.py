"""The p-Laplacian ranking of Tran, Tran and Trang: the f that solves Δp f + μ(f − y) = 0."""

from typing import Literal

from graphkin.diagnostics import emit
from graphkin.errors import GraphkinError, format_option
from graphkin.options.declare import declare_option
from graphkin.options.methods import Reference
from graphkin.ranking.methods import RankingMethod
from graphkin.ranking.scorer import Scorer, Weights


class PLaplacian(RankingMethod):
    phrase = "regularisation with the un-normalised graph p-Laplacian"
    citation = Reference(
        "Tran et al.",
        "Tran LH, Tran LH, Trang H. Novel ranking methods applied to complex membership "
        "determination problems.",
    )

    p: float = declare_option(2.0, "the exponent", minimum=1, grid=(1, 1.5, 2), symbol="p")
    mu: float = declare_option(
        1.0, "the weight of fidelity to the query", above=0, grid=(0.1, 1, 10, 100), symbol="μ"
    )
    solver: Literal["newton", "fixed-point"] = declare_option(
        "newton", "fixed-point is the paper's iteration"
    )
    tolerance: float = declare_option(1e-8, "the error to certify", above=0)

    @property
    def slow(self) -> bool:
        return self.p != 2 or self.solver != "newton"

    def prepare(self, weights: Weights, seed: int) -> Scorer:
        from graphkin.ranking.laplacian.scorers import build_iterative_scorer, build_linear_scorer

        if self.slow:
            return build_iterative_scorer(weights, self.p, self.mu, self.solver, self.tolerance)
        return build_linear_scorer(weights, self.mu)

    def prepare_directed(self, adjacency: Weights) -> Scorer:
        from graphkin.ranking.directed.laplacian import build_laplacian_scorer

        if self.solver != "newton":
            raise GraphkinError(
                f"{format_option('solver', self.solver)} does not support directed networks. "
                f"Omit it or {format_option('direction')}."
            )
        return build_laplacian_scorer(adjacency, self.p, self.mu, self.tolerance)

    def emit_error_bound(self, label: str, error: float) -> None:
        if error <= self.tolerance:
            emit("certified_error", label=label, tolerance=self.tolerance)
            return
        emit(
            "tolerance_not_reached",
            label=label,
            error=float(f"{error:.1e}"),  # further digits can depend on the batch size
            tolerance=self.tolerance,
            solver=self.solver,
        )
