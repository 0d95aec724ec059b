"""What a vessel verdict rests on: the LOFAR display, the closest vessels' lines, and the propeller's rhythm."""

from dataclasses import replace

import numpy as np

from engine.core.formatting import counted
from engine.data.examples import Example, Excerpt
from engine.dsp.envelope import band_envelope
from engine.dsp.spectrum import Spectrum, decibels, running_median, strongest_peaks, welch
from engine.evaluation.verdicts import NO_SIGNAL, UNKNOWN
from engine.figures.signals import ChannelView
from engine.figures.types import Axis, Chart, Evidence, Figure, Finding, HeatMap, Marker, Series
from engine.model.model import Model
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.pipelines.recordings.pictures import NO_SIGNAL_EVIDENCE
from engine.pipelines.recordings.stream import windows_of
from engine.progress import Progress
from engine.tasks.vessel.auto import Fusion
from engine.tasks.vessel.features import LINES, MEDIAN_HZ, line_frequencies_hz
from engine.tasks.vessel.similarity import Matcher

CLOSEST = 3
LOFAR_HZ, DEMON_HZ, DEMON_S = 1220, 100, 30
CAVITATION_HZ = (1000, 8000)
MATCHING_DB, MARKED_LINES = 4.0, 10


def explain(
    example: Example, model: Model | None, diagnosis: Diagnosis | None, progress: Progress
) -> Evidence:
    if diagnosis and diagnosis.prediction == NO_SIGNAL:
        return NO_SIGNAL_EVIDENCE
    signal = example.open()
    end_s = float(diagnosis.spans_s[diagnosis.telling_window, 1]) if diagnosis else signal.start_s
    picture = replace(lofar(signal, progress), stretches=tuple(diagnosis.stretches()) if diagnosis else ())
    rhythm, beats = demon(signal, end_s)
    if not (model and diagnosis):
        words = "Enrol vessels to have them named. Steady lines in the LOFAR display are machinery."
        return Evidence(
            f"The nearest is {diagnosis.overall.best_match[0]}." if diagnosis else words,
            beats,
            (picture, rhythm),
        )
    start_s = max(signal.start_s, end_s - model.front_end.window_s - model.front_end.past_s)
    row = windows_of(
        model.front_end, replace(example, start_s=start_s, end_s=end_s), progress.silent()
    ).features[-1]
    assert isinstance(model.classifier, Matcher)
    similarities = model.classifier.similarities(row[None])[0]
    closest = np.argsort(-diagnosis.overall.probabilities[0], kind="stable")[:CLOSEST].tolist()
    overlays = (
        [_overlay(model.classifier, row, code, model.classes[code]) for code in closest]
        if isinstance(model.classifier, Fusion)
        else []
    )
    findings = (
        *(
            Finding(f"{rank}. {model.classes[code]}", round(float(similarities[code]), 2))
            for rank, code in enumerate(closest, 1)
        ),
        Finding("Similarity needed", round(1 - model.classifier.threshold, 2)),
        *beats,
        Finding(f"Compared from {start_s:.1f} to {end_s:.1f} s"),
    )
    figures: tuple[Figure, ...] = (picture, rhythm, *overlays)
    return Evidence(
        _words(model, diagnosis, closest[0], overlays[0] if overlays else None), findings, figures
    )


def _words(model: Model, diagnosis: Diagnosis, best: int, overlay: Chart | None) -> str:
    name = model.classes[best]
    if diagnosis.prediction == UNKNOWN:
        return f"Like nothing that is enrolled; the nearest is {name}."
    if model.is_healthy(name):
        return "It sounds like the enrolled background, with no new lines."
    match = (
        f"{counted(len(overlay.markers), 'strong line')} in common with" if overlay else "It sounds most like"
    )
    caveat = " It was enrolled from one passage only, so it may be missed on another day." * (
        model.groups[best] == 1
    )
    return f"{match} {name}.{caveat}"


def _overlay(fusion: Fusion, row: np.ndarray, code: int, name: str) -> Chart:
    enrolled, speed = fusion.closest_lines(row, code)
    frequency_hz = line_frequencies_hz(len(enrolled))
    both = np.append(np.zeros(int(frequency_hz[0])), np.minimum(row[LINES], enrolled))
    peaks = strongest_peaks(Spectrum(np.arange(len(both), dtype=float), 10 ** (both / 10)), MARKED_LINES)
    markers = tuple(Marker(hertz, f"{hertz:.0f}") for hertz, level_db in peaks if level_db >= MATCHING_DB)
    top_hz = min(frequency_hz[-1], max([LOFAR_HZ / 2, *(1.1 * marker.x for marker in markers)]))
    stored = f"enrolled, at {100 * speed:+.1f}% speed" if abs(speed) > 1e-4 else "enrolled"
    series = (
        Series("this recording", frequency_hz, row[LINES], "faint"),
        Series(stored, frequency_hz, enrolled, label=name),
    )
    height_db = 1.3 * max(float(row[LINES].max()), float(enrolled.max()))
    return Chart(
        name,
        Axis("Frequency", "Hz", (0, top_hz)),
        Axis("Above the floor", "dB", (-8, height_db)),
        series,
        markers,
        "bottom right",
    )


def lofar(signal: Excerpt, progress: Progress) -> HeatMap:
    """A spectrogram in 1 Hz bins, each column less its running median, so that only lines stand out."""
    view = ChannelView(signal.channel, signal.sample_rate_hz)
    image = view.spectrogram(
        signal.start, signal.stop, progress, round(min(signal.sample_rate_hz, 1 << 20)), LOFAR_HZ
    )
    level = image.values.T
    lines = (level - running_median(level, MEDIAN_HZ)).T
    return replace(image, title="LOFAR", z=Axis("Above floor", "dB", (0, 15)), values=lines)


def demon(signal: Excerpt, end_s: float) -> tuple[Chart, tuple[Finding, ...]]:
    """The spectrum of the cavitation noise's envelope, where the shaft and blade rates show."""
    rate_hz = signal.sample_rate_hz
    start = max(signal.start, round((end_s - DEMON_S) * rate_hz))
    samples = np.nan_to_num(
        signal.channel.read(start, min(signal.stop, start + min(round(DEMON_S * rate_hz), 1 << 23))),
        posinf=0,
        neginf=0,
    )
    axes = Axis("Modulation", "Hz", (0, DEMON_HZ)), Axis("Above the floor", "dB")
    if len(samples) < max(rate_hz, 64):
        return Chart("DEMON", *axes, ()), ()
    envelope = band_envelope(
        samples, rate_hz, min(CAVITATION_HZ[0], rate_hz / 8), min(CAVITATION_HZ[1], rate_hz / 2)
    )
    envelope_hz = len(envelope) * rate_hz / len(samples)
    length = min(len(envelope), round(4 * envelope_hz))
    level = decibels(
        welch(envelope[None], envelope_hz, length, bins=int(DEMON_HZ * length / envelope_hz) + 1)
    )
    level, frequency_hz = (
        (level - running_median(level, 41))[0],
        np.arange(level.shape[1]) * envelope_hz / length,
    )
    level[frequency_hz < 1] = 0  # a swell or a change of range, not a propeller
    peaks = [
        hertz
        for hertz, height in strongest_peaks(Spectrum(frequency_hz, 10 ** (level / 10)), 4)
        if height > 8
    ]
    markers = tuple(Marker(hertz, f"{hertz:.1f} Hz") for hertz in peaks)
    findings = tuple(Finding("Strongest propeller beat", round(hertz, 1), "Hz") for hertz in peaks[:1])
    return Chart("DEMON", *axes, (Series("", frequency_hz, level),), markers), findings
