"""Trees in Newick format."""

import re
from collections.abc import Sequence

from graphkin.compute.arrays import Floats


def _quote_label(name: str) -> str:
    """Quote all but the plainest names. ape and ete3 would keep the quotes as part of a name."""
    return name if re.fullmatch(r"[A-Za-z0-9._-]+", name) else "'" + name.replace("'", "''") + "'"


def format_newick(linkage: Floats, names: Sequence[str], support: Floats | None = None) -> str:
    """Format a SciPy linkage. `support` labels the inner nodes, one value for each merge."""
    leaf_count = len(names)
    heights = [0.0] * leaf_count + linkage[:, 2].tolist()
    pieces = []
    pending: list[int | str] = [len(heights) - 1]  # a stack, since trees can be very deep
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif node < leaf_count:
            pieces.append(_quote_label(str(names[node])))
        else:
            left, right = map(int, linkage[node - leaf_count, :2])
            value = float("nan") if support is None else support[node - leaf_count]
            label = f"{value:.3g}" if value == value else ""
            pending += [f":{heights[node] - heights[right]:.8g}){label}", right]
            pending += [f":{heights[node] - heights[left]:.8g},", left, "("]
    return "".join(pieces) + ";\n"
