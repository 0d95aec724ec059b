"""The pretrained features of the paper's method and of its baseline, side by side."""

from collections.abc import Sequence

import numpy as np

from engine.figures.types import Figure, class_scatter
from engine.learners.geometry import principal_components
from engine.messages import Message
from engine.model.model import Model
from engine.pipelines.tables.codes import UNLABELLED, class_codes
from engine.pipelines.tables.encoder import encoder_of
from engine.pipelines.tables.failed_polls import with_failed_polls_blank
from engine.pipelines.tables.source import TableSource
from engine.progress import Progress
from engine.tasks.network.paper import PAPER_METHODS, pretrained_stack

PRETRAINING_ROWS = 20_000
SHOWN_ROWS_A_CLASS = 150
COMPONENTS = 3  # the first is drawn against each of the others


def research_figures(model: Model, sources: Sequence[TableSource], progress: Progress) -> tuple[Figure, ...]:
    """Both stacks are pretrained anew, with the model's settings, and shown before any label has shaped them.

    There are none for `auto`, or without the training table in `sources`.
    """
    if not sources or model.method not in [method.name for method in PAPER_METHODS]:
        return ()
    source, encoder, rng = sources[0], encoder_of(model), np.random.default_rng(model.seed)
    table = with_failed_polls_blank(source.open(), source.choices)
    rows = encoder.read(table)
    row_labels = source.row_labels(table, table.find(model.target))
    codes = class_codes(row_labels, model.classes, UNLABELLED)[rows.timeline.order]
    shown = np.concatenate(
        [
            rng.permutation(np.flatnonzero(codes == code))[:SHOWN_ROWS_A_CLASS]
            for code in range(len(model.classes))
        ]
    )
    features = encoder(rows, rng.permutation(len(rows))[:PRETRAINING_ROWS])
    points_by_method = {}
    for method, step in progress.each(PAPER_METHODS):
        shared = {
            name: value for name, value in model.settings.items() if name in method.settings.model_fields
        }
        stack = pretrained_stack(features, method.settings.parse(shared), rng, step)
        points_by_method[method.name] = principal_components(stack(encoder(rows, shown)), COMPONENTS)
    labels = np.array(model.classes, object)[codes[shown]]
    return tuple(
        class_scatter(Message("{method} features", method=name), points, labels, (0, component))
        for component in range(1, COMPONENTS)
        for name, points in points_by_method.items()
    )
