"""The inside of a sortie model: the weights of `auto`'s blend, or the shape of the paper's neural net."""

from collections.abc import Sequence

import numpy as np

from engine.core.formatting import percent
from engine.figures.types import Axis, Chart, Figure, Grid, Series
from engine.messages import Message
from engine.model.model import Model
from engine.pipelines.tables.source import TableSource
from engine.progress import Progress
from engine.tasks.sortie.auto.regressor import BlendRegressor, MemberKind
from engine.tasks.sortie.features.structure import Structure
from engine.tasks.sortie.figures.edges import edge_series
from engine.tasks.sortie.paper import DENSE_BASELINE

NO_COMMUNITY = -1  # that of the output unit
MEMBER_TITLES = {
    MemberKind.GAUSSIAN_PROCESS: Message("Gaussian process"),
    MemberKind.TREES: Message("trees"),
    MemberKind.LINEAR: Message("linear"),
    MemberKind.LINEAR_AND_TREES: Message("linear and trees"),
    MemberKind.NEURAL_NET: Message("neural net"),
    MemberKind.LINEAR_ON_ALL_COLUMNS: Message("linear, on all columns"),
}


def research_figures(model: Model, sources: Sequence[TableSource], progress: Progress) -> tuple[Figure, ...]:
    """The model holds all that is shown, so the training data in `sources` is not read."""
    regressor = model.predictor
    assert isinstance(regressor, BlendRegressor)
    if regressor.structure:
        return (_structure_chart(regressor.structure, is_dense=model.method == DENSE_BASELINE.name),)
    return (_blend_grid(regressor),)


def _blend_grid(regressor: BlendRegressor) -> Grid:
    return Grid(
        Message("The blend. Train sparse-dnn to see the paper's neural net."),
        (Message("Learner"), Message("Weight %")),
        tuple(
            (MEMBER_TITLES[member.kind], percent(weight))
            for member, weight in zip(regressor.members, regressor.weights, strict=True)
        ),
    )


def _structure_chart(structure: Structure, *, is_dense: bool) -> Chart:
    """The layers from left to right, with a colour for each community and a line for each weight."""
    order = np.argsort(structure.communities, kind="stable")
    all_communities = np.arange(len(structure.unit_counts))
    layers = [
        structure.communities[order],
        structure.unit_communities,
        all_communities,
        np.array([NO_COMMUNITY]),
    ]
    positions = [_layer_positions(depth, len(layer), len(order)) for depth, layer in enumerate(layers)]

    masks = structure.masks()
    masks[0] = masks[0][order]
    starts, ends = [], []
    for depth, mask in enumerate(masks):
        inputs, outputs = np.nonzero(mask | is_dense)
        starts.append(positions[depth][inputs])
        ends.append(positions[depth + 1][outputs])

    points, community_of = np.vstack(positions), np.concatenate(layers)
    nodes = [
        Series("", points[community_of == community, 0], points[community_of == community, 1], "nodes")
        for community in (*all_communities, NO_COMMUNITY)
    ]
    return Chart(
        Message("The neural net: {sizes}", sizes="-".join(str(len(layer)) for layer in layers)),
        Axis("", ticks=(Message("indicators"), Message("layer 1"), Message("layer 2"), Message("rate"))),
        Axis("", ticks=tuple(structure.names[index] for index in order[::-1])),
        (edge_series(np.vstack(starts), np.vstack(ends)), *nodes),
    )


def _layer_positions(depth: int, nodes: int, indicators: int) -> np.ndarray:
    """(nodes, 2), from the top down. The indicators stand on their ticks, and later layers share that height."""
    if depth == 0:
        heights = np.arange(nodes, dtype=float)[::-1]
    else:
        heights = (indicators - 1) * (1 - (np.arange(nodes) + 0.5) / nodes)
    return np.column_stack([np.full(nodes, depth), heights])
