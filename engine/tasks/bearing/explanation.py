"""What a bearing verdict rests on, in words, measurements and marked spectra."""

from dataclasses import replace
from typing import cast

import numpy as np

from engine.core.formatting import counted
from engine.data.examples import Example
from engine.dsp.spectrum import decibels
from engine.evaluation.verdicts import NO_SIGNAL, UNKNOWN
from engine.figures.types import Axis, Chart, Evidence, Finding, Marker, Series
from engine.model.model import Model
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.pipelines.recordings.pictures import NO_SIGNAL_EVIDENCE, spectrum_chart
from engine.pipelines.recordings.stream import windows_of
from engine.progress import Progress
from engine.tasks.bearing.auto import Auto, Basis
from engine.tasks.bearing.features import ASYNCHRONOUS, EVIDENCE, EvidenceExtractor, EvidenceFeatures
from engine.tasks.bearing.indicators import SILENT, needed_evidence, unusable
from engine.tasks.bearing.machine import Machine
from engine.tasks.bearing.severity import severity
from engine.tasks.bearing.signature import FAULTS, HARMONICS, Comb, Signature

NAMES = {"outer": "BPFO", "inner": "BPFI", "ball": "2×BSF", "cage": "FTF"}
PLACES = {"outer": "outer race", "inner": "inner race", "ball": "ball", "cage": "cage"}
_BASES = {
    Basis.FAMILIAR_MACHINE: "The spectrum matches the training recordings of this class.",
    Basis.HEALTHY_INDICATORS: "This machine was never seen healthy, but it is as calm as the healthy ones.",
}
_UNUSABLE = "The signal is clipped, a bare tone or plain noise: check the sensor."


def explain(
    example: Example, model: Model | None, diagnosis: Diagnosis | None, progress: Progress
) -> Evidence:
    machine, whole = cast(Machine, example.context), example.open()
    auto = model.classifier if model and isinstance(model.classifier, Auto) else None
    front_end = cast(EvidenceFeatures, model.front_end) if model and auto else None
    window_s = min(1.0, max(0.25, whole.end_s - whole.start_s))
    front_end = front_end or EvidenceFeatures(window_s, float(np.clip(whole.sample_rate_hz / 2, 200, 5000)))
    span_s = _telling_span_s(example, front_end, diagnosis, progress.portion(0, 0.8))
    if span_s is None:
        return NO_SIGNAL_EVIDENCE
    excerpt = replace(example, start_s=span_s[0], end_s=span_s[1])
    extractor = front_end.extractor(whole.sample_rate_hz, machine)
    features = windows_of(front_end, excerpt, progress.portion(0.8, 1), extractor).features[-1:]
    if not len(features):
        return NO_SIGNAL_EVIDENCE
    found, envelopes = extractor.latest()
    role, comb = max(found.faults.items(), key=lambda item: item[1].score, default=(None, found.asynchronous))
    signal = excerpt.open()
    samples = signal.channel.read(signal.start, signal.stop).astype(float)
    samples = samples[np.isfinite(samples)]
    findings = (
        *(
            Finding(f"{NAMES[name]} score ({PLACES[name]})", round(own.score, 1))
            for name, own in found.faults.items()
        ),
        *(
            [Finding("Score that names a fault", round(float(needed_evidence(features)[0]), 1))]
            if found.faults
            else []
        ),
        *(
            [Finding("Shaft speed found", 60 * found.shaft_hz, "rpm")]
            if found.shaft_hz and found.shaft.score > SILENT
            else []
        ),
        *severity(samples - samples.mean(), signal.sample_rate_hz, signal.channel.unit, machine.units_per_g),
        Finding(f"Measured from {span_s[0]:.1f} to {span_s[1]:.1f} s"),
    )
    lead = (
        _verdict_words(diagnosis, model, features)
        if diagnosis
        else _UNUSABLE * bool(unusable(features)[0] > 1)
    )
    labels = dict(zip(model.roles, model.classes, strict=True)) if model else {}
    healthy = bool(model and diagnosis and model.is_healthy(diagnosis.prediction))
    low_hz, high_hz = extractor.bands_hz[comb.band]
    band = (Marker(low_hz, "envelope band"), Marker(high_hz))
    return Evidence(
        f"{lead} {_comb_words(machine, role, comb, features, healthy)}".strip(),
        findings,
        (
            _envelope_chart(extractor, envelopes, comb, _markers(found, machine, role, labels)),
            replace(spectrum_chart(signal, progress), markers=band),
        ),
    )


def _telling_span_s(
    example: Example, front_end: EvidenceFeatures, diagnosis: Diagnosis | None, progress: Progress
) -> tuple[float, float] | None:
    """A window and its past: one with the recording's verdict or, without a model, the strongest evidence."""
    whole = example.open()
    if diagnosis:
        if diagnosis.prediction == NO_SIGNAL:
            return None
        end_s = diagnosis.spans_s[diagnosis.telling_window, 1]
    else:
        windows = windows_of(front_end, example, progress)
        if not windows.live.any():
            return None
        strength = (
            np.nan_to_num(windows.features[:, EVIDENCE]).max(1) + 0.01 * windows.features[:, ASYNCHRONOUS]
        )
        strength[: min(len(strength) - 1, round(front_end.past_s / front_end.hop_s))] = -np.inf
        end_s = windows.spans_s[windows.live][strength.argmax(), 1]
    return max(whole.start_s, float(end_s) - front_end.window_s - front_end.past_s), max(
        float(end_s), whole.start_s + front_end.window_s
    )


def _verdict_words(diagnosis: Diagnosis, model: Model | None, features: np.ndarray) -> str:
    basis = Basis.FAMILIAR_MACHINE if model else Basis.EVIDENCE
    if model and isinstance(model.classifier, Auto):
        basis = Basis(model.classifier.judge(features)[2][0])
    if diagnosis.prediction != UNKNOWN:
        return _BASES.get(basis, "")
    if basis == Basis.UNUSABLE_SIGNAL:
        return _UNUSABLE
    nearest = f"; the nearest is {diagnosis.overall.best_match[0]}" * (len(diagnosis.overall.classes) > 1)
    return f"Unlike what the model learnt{nearest}."


def _comb_words(machine: Machine, role: str | None, comb: Comb, features: np.ndarray, healthy: bool) -> str:
    lines = f"{counted(max(comb.harmonics, 1), 'harmonic')} of"
    if role is None:
        seen = f"The envelope shows {lines} {comb.frequency_hz:.1f} Hz. " * bool(comb.score > 2 * SILENT)
        return f"{seen}To look for fault frequencies, give {machine.missing}."
    where = f"{lines} {NAMES[role]} at {comb.frequency_hz:.1f} Hz"
    if comb.score >= needed_evidence(features)[0]:
        if healthy:
            return f"The envelope shows {where}; the model counts that as healthy here, but it is worth watching."
        return f"The envelope shows {where}, the mark of a damaged {PLACES[role]}."
    if comb.score >= SILENT:
        return f"The envelope shows {where}, too faint to name a fault."
    return "No fault frequency stands out in the envelope, which alone does not prove health."


def _markers(
    found: Signature, machine: Machine, leading: str | None, labels: dict[str | None, str]
) -> list[Marker]:
    """Every fault's fundamental; for the leading one, its harmonics and sidebands too."""
    markers = []
    for role, comb in found.faults.items():
        name, impacts, sideband = FAULTS[role]
        shaft_hz, label = found.shaft_hz or 0, labels.get(role, role)
        at_hz = comb.frequency_hz if comb.score >= SILENT else impacts * machine.multiples[name] * shaft_hz
        markers.append(Marker(at_hz, NAMES[role], label))
        if role == leading:
            markers += [Marker(order * at_hz, f"×{order}", label) for order in HARMONICS[1:]]
            if offset_hz := shaft_hz * (machine.multiples | {"shaft": 1}).get(sideband, 0):
                sides = (order * at_hz + side for order in HARMONICS[:3] for side in (-offset_hz, offset_hz))
                markers += [Marker(side_hz, label=label, minor=True) for side_hz in sides]
    if leading is None and found.asynchronous.score > 2 * SILENT:
        markers += [Marker(order * found.asynchronous.frequency_hz, f"×{order}") for order in HARMONICS]
    return markers


def _envelope_chart(
    extractor: EvidenceExtractor, envelopes: np.ndarray, comb: Comb, markers: list[Marker]
) -> Chart:
    frequency_hz = np.arange(envelopes.shape[1]) * extractor.step_hz
    level_db = np.maximum(decibels(envelopes[comb.band]), -6)
    top_hz = min(frequency_hz[-1], 1.08 * max((marker.x for marker in markers), default=500))
    return Chart(
        "Envelope spectrum",
        Axis("Frequency", "Hz", (0, top_hz)),
        Axis("Above the floor", "dB", (-6, max(15, 1.2 * float(level_db.max())))),
        (Series("", frequency_hz, level_db),),
        tuple(markers),
    )
