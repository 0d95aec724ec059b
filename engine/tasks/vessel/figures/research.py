"""The inside of a vessel model: its embedding with the centres, and the band search."""

from collections.abc import Sequence

import numpy as np

from engine.data.examples import Example
from engine.figures.types import Axis, Chart, Figure, HeatMap, scatter
from engine.learners.geometry import principal_components, unit_rows
from engine.messages import Message
from engine.model.model import Model
from engine.pipelines.recordings.stream import sampled_features
from engine.progress import Progress
from engine.tasks.vessel.matcher import Matcher
from engine.tasks.vessel.paper.centres import Centres
from engine.tasks.vessel.paper.embedders import STARTS_HZ, WIDTHS_HZ, SpectrumEmbedder

SHOWN_WINDOWS = 600


def research(model: Model, examples: Sequence[Example], progress: Progress) -> tuple[Figure, ...]:
    """The embedding of some windows of `examples` and, if the model made one, its band search."""
    matcher = model.classifier
    assert isinstance(matcher, Matcher)
    features, labels = sampled_features(model.front_end, examples, progress, SHOWN_WINDOWS)
    embedding = _embedding(matcher, model.classes, features, labels)
    embedder = matcher.embedder if isinstance(matcher, Centres) else None
    if isinstance(embedder, SpectrumEmbedder) and embedder.losses.size:
        return embedding, _band_search(embedder)
    return (embedding,)


def _embedding(matcher: Matcher, classes: Sequence[str], features: np.ndarray, labels: np.ndarray) -> Chart:
    centres, centre_codes = matcher.landmarks()
    embedded = np.vstack([centres, matcher.embed(features)]) if len(features) else centres
    centre_points, points = np.split(principal_components(unit_rows(embedded), 2), [len(centres)])
    return Chart(
        Message("The embedding and its centres"),
        Axis(Message("First component")),
        Axis(Message("Second component")),
        (
            *(scatter("", points[labels == label], label) for label in dict.fromkeys(labels)),
            *(
                scatter(name, centre_points[centre_codes == code], name, "centres")
                for code, name in enumerate(classes)
            ),
        ),
    )


def _band_search(embedder: SpectrumEmbedder) -> HeatMap:
    return HeatMap(
        Message(
            "Band search: the best starts at {start_hz} Hz, {width_hz} Hz wide",
            start_hz=embedder.start_hz,
            width_hz=embedder.width_hz,
        ),
        Axis(Message("Width"), "Hz", ticks=tuple(map(str, WIDTHS_HZ))),
        Axis(Message("Start"), "Hz", ticks=tuple(map(str, STARTS_HZ))),
        Axis(Message("Validation loss")),
        embedder.losses,
    )
