"""The inside of the paper's methods: their codes and their reconstructions."""

from collections.abc import Sequence

import numpy as np

from engine.data.examples import Example
from engine.figures.types import Axis, Chart, Figure, HeatMap, Series
from engine.model.model import Model
from engine.pipelines.recordings.stream import sampled_features
from engine.progress import Progress
from engine.tasks.bearing.paper import CodeMatcher, SoftmaxHead


def research(model: Model, examples: Sequence[Example], progress: Progress) -> tuple[Figure, ...]:
    classifier = model.classifier
    if not isinstance(classifier, CodeMatcher | SoftmaxHead):
        return ()
    figures: list[Figure] = []
    features, labels = sampled_features(model.front_end, examples, progress)
    if isinstance(classifier, CodeMatcher):
        book = classifier.codebook
        names = tuple(model.classes[label] for label in book.labels)
        axes = Axis("Hidden unit"), Axis("Prototype", ticks=names), Axis("Activation", limits=(0, 1))
        figures.append(HeatMap("Stored fault samples", *axes, book.prototypes))
    if len(features):
        if isinstance(classifier, CodeMatcher):
            figures.append(_codes(classifier, features, labels, model.classes))
        figures += [
            _errors(classifier.error(features), labels),
            _reconstruction(model, classifier, features, labels),
        ]
    return tuple(figures)


def _codes(
    matcher: CodeMatcher, features: np.ndarray, labels: np.ndarray, classes: tuple[str, ...]
) -> HeatMap:
    """One window of each label, quantised against the nearest stored sample of each class."""
    rows, names = [], []
    for label in list(dict.fromkeys(labels))[:6]:
        bits = matcher.codebook.bits(matcher.code(features[labels == label][:1]))[0]
        for code, name in enumerate(classes):
            own = bits[matcher.codebook.labels == code]
            rows.append(own[own.sum(1).argmax()])
            names.append(f"{label} : {name}")
    axes = Axis("Hidden unit"), Axis("Window : sample", ticks=tuple(names)), Axis("Bit", limits=(0, 1))
    return HeatMap("Codes (1 = agrees)", *axes, np.array(rows, float))


def _errors(errors: np.ndarray, labels: np.ndarray) -> Chart:
    series = tuple(
        Series(label, np.flatnonzero(labels == label), errors[labels == label], "points", label)
        for label in dict.fromkeys(labels)
    )
    return Chart("Reconstruction error", Axis("Window"), Axis("Summed squared error"), series)


def _reconstruction(
    model: Model, classifier: CodeMatcher | SoftmaxHead, features: np.ndarray, labels: np.ndarray
) -> Chart:
    scaler, autoencoder = classifier.scaler, classifier.autoencoder
    if isinstance(classifier, CodeMatcher):
        rebuilt = classifier.rebuilt(features[:1])
    else:
        rebuilt = autoencoder.decoder(autoencoder.encoder(scaler(features[:1])))
    axis = Axis("Frequency", "Hz", (0, model.front_end.band_hz))
    frequency_hz = axis.centres(features.shape[1])
    series = (
        Series("input", frequency_hz, features[0]),
        Series("rebuilt", frequency_hz, rebuilt[0] * scaler.spread + scaler.centre),
    )
    return Chart(f"A window of {labels[0]}, and its reconstruction", axis, Axis("Level", "dB"), series)
