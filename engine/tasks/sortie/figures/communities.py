"""Pictures of how the indicators go together."""

import numpy as np

from engine.figures.types import Axis, Chart, Figure, HeatMap, Series
from engine.messages import Message
from engine.tasks.sortie.figures.edges import edge_series
from engine.tasks.sortie.measurements import Communities

RING_RADIUS = 2.4  # on which the communities stand; the circle of the largest has a radius of nearly 1
HIDDEN_AXIS = Axis("", ticks=("",))


def community_figures(communities: Communities) -> tuple[Figure, ...]:
    """The heat map, the graph, and the scatter of the heat map's first two indicators."""
    second_row_from_top = len(communities.names) - 2
    return _heat_map(communities), _graph(communities), pair_scatter(communities, 0, second_row_from_top)


def pair_scatter(communities: Communities, x: float, y: float) -> Chart:
    """The values of the pair of indicators at the point (x, y) of the heat map."""
    order = _by_community(communities)
    column, row = (int(np.clip(round(position), 0, len(order) - 1)) for position in (x, y))
    across, up = order[column], order[::-1][row]
    points = communities.values[:, [across, up]]
    points = points[np.isfinite(points).all(1)]
    return Chart(
        Message("MIC {mic:.2f}", mic=communities.matrix[across, up]),
        Axis(communities.names[across]),
        Axis(communities.names[up]),
        (Series("", points[:, 0], points[:, 1], "points"),),
    )


def _by_community(communities: Communities) -> np.ndarray:
    """The indicators' order in the heat map: from left to right, and from top to bottom."""
    return np.argsort(communities.community_of, kind="stable")


def _heat_map(communities: Communities) -> HeatMap:
    order = _by_community(communities)
    names = tuple(communities.names[index] for index in order)
    return HeatMap(
        Message("MIC: click a cell"),
        Axis(Message("The same indicators, by community"), ticks=("",) * len(names)),
        Axis("", ticks=names[::-1]),
        Axis(Message("MIC"), limits=(0, 1)),
        communities.matrix[np.ix_(order[::-1], order)],
    )


def _graph(communities: Communities) -> Chart:
    """Each community on its own small circle, with the edges that survived pruning."""
    from engine.learners.communities import pruned_graph

    memberships = communities.memberships
    largest = max(map(len, memberships))
    positions, nodes = np.empty((len(communities.names), 2)), []
    for centre, members in zip(RING_RADIUS * _around_circle(len(memberships)), memberships, strict=True):
        circle = centre + np.sqrt((len(members) - 1) / largest) * _around_circle(len(members))
        positions[members] = np.column_stack([circle.real, circle.imag])
        title = communities.title(members) if len(members) > 1 else ""
        names = tuple(communities.names[index] for index in members)
        nodes.append(Series(title, circle.real, circle.imag, "nodes", texts=names))
    pairs = np.array(pruned_graph(communities.matrix).edges, int).reshape(-1, 2)
    edges = edge_series(positions[pairs[:, 0]], positions[pairs[:, 1]])
    return Chart(Message("Communities"), HIDDEN_AXIS, HIDDEN_AXIS, (edges, *nodes), legend="beside")


def _around_circle(count: int) -> np.ndarray:
    """Evenly spaced points of the unit circle, as complex numbers."""
    return np.exp(2j * np.pi * np.arange(count) / count)
