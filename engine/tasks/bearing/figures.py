"""The marked spectra that show a verdict's evidence, and the inside of the paper's methods."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.data.examples import Example, Excerpt
from engine.dsp.spectrum import decibels
from engine.figures.types import Axis, Chart, Figure, HeatMap, Marker, Series
from engine.messages import Message
from engine.model.model import Model
from engine.pipelines.recordings.pictures import spectrum_chart
from engine.pipelines.recordings.stream import sampled_features
from engine.progress import Progress
from engine.tasks.bearing.features.evidence import EnvelopeEvidence
from engine.tasks.bearing.machine import Machine
from engine.tasks.bearing.measurements.combs import FAULTS, HARMONICS, LOW_HARMONICS, Comb, Signature
from engine.tasks.bearing.paper.classifiers import CodeMatcher, SoftmaxHead

# The envelope spectrum's axes reach at least this far, and by these factors past the last marker and the peak.
LOWEST_DB = -6
LEAST_HEIGHT_DB = 15
UNMARKED_WIDTH_HZ = 500
WIDTH_MARGIN = 1.08
HEIGHT_MARGIN = 1.2

MOST_CODED_LABELS = 6  # more would leave the rows of the picture of codes too thin to read


def envelope_chart(envelope: EnvelopeEvidence, band: int, markers: Sequence[Marker]) -> Chart:
    """The envelope spectrum of the carrier band with the index `band`."""
    level_db = np.maximum(decibels(envelope.spectra[band]), LOWEST_DB)
    frequency_hz = np.arange(len(level_db)) * envelope.step_hz
    last_marker_hz = max((marker.x for marker in markers), default=UNMARKED_WIDTH_HZ)
    top_db = max(LEAST_HEIGHT_DB, HEIGHT_MARGIN * float(level_db.max()))
    return Chart(
        Message("Envelope spectrum"),
        Axis(Message("Frequency"), "Hz", (0, min(frequency_hz[-1], WIDTH_MARGIN * last_marker_hz))),
        Axis(Message("Above the floor"), "dB", (LOWEST_DB, top_db)),
        (Series("", frequency_hz, level_db),),
        tuple(markers),
    )


def spectrum_with_band(signal: Excerpt, band_hz: tuple[float, float], progress: Progress) -> Chart:
    """The vibration's spectrum, with the edges of the band whose envelope is shown."""
    low_hz, high_hz = band_hz
    markers = Marker(low_hz, Message("envelope band")), Marker(high_hz)
    return replace(spectrum_chart(signal, progress), markers=markers)


def fault_markers(
    combs: Signature,
    machine: Machine,
    leading_role: str,
    labels: Mapping[str | None, str],
    faint_score: float,
) -> list[Marker]:
    """Every fault's fundamental and, for the fault with `leading_role`, its harmonics and sidebands.

    `labels` gives the class, by role, whose colour a fault takes. A comb below `faint_score` is marked where
    it would lie, and any other where it was measured.
    """
    markers, shaft_hz, multiples = [], combs.shaft_hz or 0, machine.multiples
    for role, comb in combs.faults.items():
        fault, label = FAULTS[role], labels.get(role, role)
        at_hz = comb.frequency_hz if comb.score >= faint_score else fault.order(multiples) * shaft_hz
        markers.append(Marker(at_hz, fault.symbol, label))
        if role != leading_role:
            continue
        markers += [Marker(order * at_hz, f"×{order}", label) for order in HARMONICS[1:]]
        if spacing_hz := shaft_hz * fault.sideband_order(multiples):
            markers += [
                Marker(order * at_hz + offset_hz, label=label, minor=True)
                for order in LOW_HARMONICS
                for offset_hz in (-spacing_hz, spacing_hz)
            ]
    return markers


def harmonic_markers(comb: Comb) -> list[Marker]:
    """For a comb that belongs to no known fault."""
    return [Marker(order * comb.frequency_hz, f"×{order}") for order in HARMONICS]


def research(model: Model, examples: Sequence[Example], progress: Progress) -> tuple[Figure, ...]:
    """The codes and reconstructions that a paper's method makes of some windows of `examples`."""
    classifier = model.classifier
    if not isinstance(classifier, CodeMatcher | SoftmaxHead):
        return ()
    figures: list[Figure] = []
    features, labels = sampled_features(model.front_end, examples, progress)
    if isinstance(classifier, CodeMatcher):
        figures.append(_stored_samples(classifier, model.classes))
        if len(features):
            figures.append(_codes(classifier, features, labels, model.classes))
    if len(features):
        figures.append(_errors(classifier.error(features), labels))
        figures.append(_reconstruction(classifier, features[0], labels[0], model.front_end.band_hz))
    return tuple(figures)


def _stored_samples(matcher: CodeMatcher, classes: tuple[str, ...]) -> HeatMap:
    return HeatMap(
        Message("Stored fault samples"),
        Axis(Message("Hidden unit")),
        Axis(Message("Prototype"), ticks=tuple(classes[label] for label in matcher.codebook.labels)),
        Axis(Message("Activation"), limits=(0, 1)),
        matcher.codebook.prototypes,
    )


def _codes(
    matcher: CodeMatcher, features: np.ndarray, labels: np.ndarray, classes: tuple[str, ...]
) -> HeatMap:
    """One window of each label, quantised against the nearest stored sample of each class."""
    rows, names = [], []
    for label in list(dict.fromkeys(labels))[:MOST_CODED_LABELS]:
        bits = matcher.codebook.bits(matcher.code(features[labels == label][:1]))[0]
        for code, name in enumerate(classes):
            class_bits = bits[matcher.codebook.labels == code]
            rows.append(class_bits[class_bits.sum(1).argmax()])
            names.append(Message("{window} : {sample}", window=label, sample=name))
    return HeatMap(
        Message("Codes (1 = agrees)"),
        Axis(Message("Hidden unit")),
        Axis(Message("Window : sample"), ticks=tuple(names)),
        Axis(Message("Bit"), limits=(0, 1)),
        np.array(rows, float),
    )


def _errors(errors: np.ndarray, labels: np.ndarray) -> Chart:
    series = tuple(
        Series(label, np.flatnonzero(labels == label), errors[labels == label], "points", label)
        for label in dict.fromkeys(labels)
    )
    return Chart(
        Message("Reconstruction error"),
        Axis(Message("Window")),
        Axis(Message("Summed squared error")),
        series,
    )


def _reconstruction(
    classifier: CodeMatcher | SoftmaxHead, spectrum_db: np.ndarray, label: str, band_hz: float
) -> Chart:
    rebuilt_db = (
        classifier.rebuilt(spectrum_db[None])[0] * classifier.scaler.spread + classifier.scaler.centre
    )
    axis = Axis(Message("Frequency"), "Hz", (0, band_hz))
    frequency_hz = axis.centres(len(spectrum_db))
    return Chart(
        Message("A window of {label}, and its reconstruction", label=label),
        axis,
        Axis(Message("Level"), "dB"),
        (
            Series(Message("input"), frequency_hz, spectrum_db),
            Series(Message("rebuilt"), frequency_hz, rebuilt_db),
        ),
    )
