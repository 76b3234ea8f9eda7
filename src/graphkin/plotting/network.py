"""A diagram of a query and its top candidates in the network.

`NetworkDiagram` holds only the geometry. The page converts it to compact SVG without Matplotlib,
since it may show hundreds.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path
from scipy.sparse.csgraph import shortest_path

from graphkin.compute.arrays import Floats
from graphkin.plotting import style

# By role: the legend label, colour and marker.
ROLE_STYLES = {
    "query": ("Query gene", style.ORANGE, "D"),
    "up": ("Raised", style.PALETTE[5], "^"),
    "down": ("Lowered", style.PALETTE[4], "v"),
    "candidate": ("Candidate, with its rank", style.BLUE, "o"),
    "connector": ("Gene on a path between them", "#999999", "s"),
}


class DiagramNode(NamedTuple):
    gene: str
    text: str
    role: str
    x: float  # in points, from the top left
    y: float


class DiagramEdge(NamedTuple):
    source: int
    target: int
    curve: list[float]  # its start, control point and end
    width: float
    supports: str  # the space-separated indices of the nodes that it connects to the query


@dataclass(frozen=True)
class NetworkDiagram:
    nodes: list[DiagramNode]
    edges: list[DiagramEdge]
    width: float
    height: float
    directed: bool

    @property
    def role_styles(self) -> dict[str, tuple[str, str, str]]:
        return {
            role: ROLE_STYLES[role]
            for role in ROLE_STYLES
            if any(node.role == role for node in self.nodes)
        }

    @property
    def opacity(self) -> float:
        """Of the edges, which are fainter in a dense diagram."""
        return float(round(0.6 * min(1.0, (40 / max(len(self.edges), 1)) ** 0.5), 2))

    def plot(self) -> Figure:
        figure = style.create_figure()
        axes = style.add_axes(figure, 0, 0, self.width / 72, self.height / 72)
        axes.set(xlim=(0, self.width), ylim=(self.height, 0))
        axes.set_axis_off()
        arrow_style: dict[str, Any] = {
            "arrowstyle": "-|>" if self.directed else "-",
            "mutation_scale": 6,
        }
        for _, _, curve, width, _ in self.edges:
            path = Path(np.reshape(curve, (3, 2)), [Path.MOVETO, Path.CURVE3, Path.CURVE3])
            axes.add_artist(
                FancyArrowPatch(
                    path=path, lw=width, color=(0.4, 0.4, 0.4, self.opacity), **arrow_style
                )
            )
        halo = {"boxstyle": "round,pad=0.12", "fc": "white", "ec": "none", "alpha": 0.8}
        for node in self.nodes:
            _, colour, marker = ROLE_STYLES[node.role]
            axes.plot(node.x, node.y, marker, color=colour, ms=7.5, mec="white")
            axes.text(node.x, node.y + 6, node.text, ha="center", va="top", size=6.5, bbox=halo)
        handles = {
            label: style.create_swatch(colour, marker)
            for label, colour, marker in self.role_styles.values()
        }
        style.add_legend(figure, handles, 0, self.height / 72 + 0.08, column_count=3)
        return figure


def _compute_layout(adjacency: Floats) -> Floats:
    """Stress majorisation (Gansner et al. 2005) of the shortest-path distances, in 2 dimensions."""
    node_count = len(adjacency)
    path_lengths = shortest_path(adjacency, directed=False, unweighted=True)
    path_lengths[np.isinf(path_lengths)] = 0.6 * path_lengths[np.isfinite(path_lengths)].max() + 1
    weights = (1 - np.eye(node_count)) / np.maximum(path_lengths, 1) ** 2
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    points = np.random.default_rng(0).standard_normal((node_count, 6))
    for iteration in range(120):
        if iteration == 40:  # the first iterations use 6 dimensions, to avoid local minima
            points = points @ np.linalg.svd(points)[2][:2].T
        distances = np.linalg.norm(points[:, None] - points, axis=2)
        force = weights * path_lengths / np.maximum(distances, 1e-9)
        points = inverse @ (force.sum(axis=1)[:, None] * points - force @ points)
    return points


def _remove_overlaps(points: Floats, boxes: Floats) -> Floats:
    """Move points until their boxes, as (width, height), no longer overlap."""
    min_offsets = (boxes[:, None] + boxes) / 2
    for _ in range(300):
        offsets = points[:, None] - points
        overlap = 1 - np.abs(offsets / min_offsets).max(axis=2)
        np.fill_diagonal(overlap, 0)
        if overlap.max() < 0.01:
            break
        repulsion = overlap.clip(0) / np.maximum(1 - overlap, 0.1)
        points = points + 0.4 * (repulsion[:, :, None] * offsets).sum(axis=1)
    return points


def _compute_curves(starts: Floats, ends: Floats) -> Floats:
    """Quadratic Bézier curves, so that an edge that passes a node does not seem to end there."""
    controls = (starts + ends) / 2 + 0.15 * (ends - starts)[:, ::-1] * (1, -1)
    tangents = ends - controls
    trimmed_ends = ends - 5 * tangents / np.maximum(
        np.linalg.norm(tangents, axis=1, keepdims=True), 1e-9
    )
    return np.hstack([starts, controls, trimmed_ends])


def create_diagram(nodes: pd.DataFrame, edges: pd.DataFrame, directed: bool) -> NetworkDiagram:
    """Lay out a small network so that no labels overlap.

    Parameters
    ----------
    nodes : DataFrame
        The columns gene, text and role, which is a key of `ROLE_STYLES`.
    edges : DataFrame
        The columns source and target (row indices of `nodes`), weight and supports.
    directed : bool

    Returns
    -------
    NetworkDiagram
        Its coordinates are in points.
    """
    sources, targets = edges.source.to_numpy(int), edges.target.to_numpy(int)
    adjacency = np.zeros((len(nodes), len(nodes)))
    adjacency[sources, targets] = 1
    labels = [style.truncate_label(label, 20) for label in nodes["text"]]
    inches = np.array([5.6, 3.4]) * np.clip(np.sqrt(len(nodes) / 30), 0.45, 1.1)
    points = _compute_layout(adjacency) if len(nodes) > 1 else np.zeros((1, 2))
    points *= inches / np.maximum(np.ptp(points, axis=0), 1)
    points = _remove_overlaps(
        points, np.array([(0.062 * len(label) + 0.1, 0.32) for label in labels])
    )
    margin = 0.031 * max(map(len, labels)) + 0.08
    points = (72 * (points - points.min(axis=0) + (margin, 0.12))).round()
    weights = edges.weight.to_numpy(float)
    widths = (0.25 + 1.1 * weights / weights.max(initial=0)).round(1)
    curves = _compute_curves(points[sources], points[targets]).round().astype(int).tolist()
    width, height = (points.max(axis=0) + np.array([72 * margin, 18])).round()
    diagram_nodes = map(
        DiagramNode, nodes.gene, labels, nodes.role, *points.astype(int).T.tolist(), strict=True
    )
    return NetworkDiagram(
        list(diagram_nodes),
        list(map(DiagramEdge, sources, targets, curves, widths, edges.supports, strict=True)),
        width,
        height,
        directed,
    )
