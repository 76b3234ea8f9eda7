"""Classifying a query as coherent, incoherent or untested, from its cross-validation."""

from typing import Any

import numpy as np

from graphkin.compute.arrays import Ints
from graphkin.ranking.multilayer import MultilayerNetwork
from graphkin.ranking.tables import get_display_names
from graphkin.ranking.validation import MAX_LEAVE_ONE_OUT_SIZE, QueryCrossValidation

COHERENCE_ALPHA = 0.02
RECOVERY_RANK = 10  # a held-out member at this rank or better counts as recovered


def _classify_coherence(cross_validation: QueryCrossValidation) -> tuple[str, str]:
    """The status, and the sentence that states it."""
    p = f"p = {cross_validation.coherence_p_value:.2g}"
    if cross_validation.coherence_p_value <= COHERENCE_ALPHA:
        return "coherent", f"The list is coherent in this network ({p})."
    if cross_validation.min_coherence_p_value > COHERENCE_ALPHA:
        return "untested", "The network is too small to test this list for coherence."
    return "incoherent", (
        f"The list is not coherent in this network ({p}): its genes are not clearly closer "
        "than random genes with as many partners. Treat the candidates with caution."
    )


def summarise_coherence(
    multilayer: MultilayerNetwork, members: Ints, cross_validation: QueryCrossValidation | None
) -> dict[str, Any]:
    """The coherence columns of the query's row in queries.tsv."""
    if cross_validation is None:
        if multilayer.direction:
            comment = "Coherence is not tested along arrows."
        elif len(members) == 1:
            comment = "One gene cannot be checked for coherence."
        else:
            comment = "The list was not checked for coherence; ask for the evidence to do so."
        return {"verdict": "untested", "comment": comment}
    network, ranks = multilayer.network, cross_validation.higher + cross_validation.tied
    is_reached = cross_validation.higher < len(network.genes)
    recovered_count = int((is_reached & (ranks <= RECOVERY_RANK)).sum())
    worst = int(np.lexsort((cross_validation.member_p_values, ranks))[-1])
    status, comment = _classify_coherence(cross_validation)
    # Few members of a long query can be among the top ranks, however coherent it is.
    if len(members) <= MAX_LEAVE_ONE_OUT_SIZE:
        comment += (
            f" Held out in turn, {recovered_count} of its {len(members)} genes came back in the "
            f"top {RECOVERY_RANK}"
        )
        if recovered_count < len(members):
            (name,) = get_display_names(network, members[[worst]])
            rank = f"rank {ranks[worst]:,}" if is_reached[worst] else "unreachable"
            comment += f"; {name} fits worst ({rank})"
        comment += "."
    return {
        "verdict": status,
        "p_value": cross_validation.coherence_p_value,
        "recovered": recovered_count,
        "worst_member": network.genes[members[worst]],
        "comment": comment,
    }
