"""The pretrained features of the paper's method and of its baseline, side by side."""

from collections.abc import Sequence

import numpy as np

from engine.figures.types import Figure, class_scatter
from engine.learners.geometry import principal_components
from engine.model.model import Model
from engine.pipelines.tables.dataset import class_codes
from engine.pipelines.tables.encoder import encoder_of
from engine.pipelines.tables.source import TableSource
from engine.progress import Progress
from engine.tasks.network.paper import RelationSettings, StackedSettings, pretrained

PRETRAINING_ROWS, SHOWN_PER_CLASS = 20_000, 150


def research(model: Model, sources: Sequence[TableSource], progress: Progress) -> tuple[Figure, ...]:
    """Both stacks are pretrained anew, with the model's settings, and shown before any label has shaped them."""
    if model.method == "auto" or not sources:
        return ()
    table, encoder, rng = sources[0].open(), encoder_of(model), np.random.default_rng(model.seed)
    rows = encoder.read(table)
    codes = class_codes(
        sources[0].row_labels(table, table.find(encoder.choices["target"])), model.classes, -1
    )[rows.timeline.order]
    shown = np.concatenate(
        [
            rng.permutation(np.flatnonzero(codes == code))[:SHOWN_PER_CLASS]
            for code in range(len(model.classes))
        ]
    )
    features = encoder(rows, rng.permutation(len(rows))[:PRETRAINING_ROWS])
    labels = np.array(model.classes, object)[codes[shown]]
    points = {}
    for (name, kind), step in progress.each([("ssrae", RelationSettings), ("stacked-ae", StackedSettings)]):
        settings = kind.parse(
            {key: value for key, value in model.settings.items() if key in kind.model_fields}
        )
        points[name] = principal_components(
            pretrained(features, settings, rng, step)(encoder(rows, shown)), 3
        )
    return tuple(
        class_scatter(f"{name} features", own, labels, (0, other))
        for other in (1, 2)
        for name, own in points.items()
    )
