"""What a transmitter verdict rests on: the measurements, the marked spectrum and the averaged cycle."""

from dataclasses import replace

import numpy as np

from engine.core.formatting import quantity
from engine.data.examples import Example, Excerpt
from engine.evaluation.verdicts import NO_SIGNAL, UNKNOWN
from engine.figures.types import Axis, Chart, Evidence, Finding, Marker, Series
from engine.model.model import Model
from engine.pipelines.recordings.diagnosis import Diagnosis
from engine.pipelines.recordings.pictures import NO_SIGNAL_EVIDENCE, spectrum_chart
from engine.pipelines.recordings.stream import has_signal, windows_of
from engine.progress import Progress
from engine.tasks.transmitter.auto import Auto
from engine.tasks.transmitter.capture import SHORTEST
from engine.tasks.transmitter.features import COLUMNS, MEASURES
from engine.tasks.transmitter.measurements import (
    SECOND_ORDER,
    THIRD_ORDER,
    Measurements,
    averaged_cycle,
    measure,
)

MEASURED_SAMPLES = 1 << 16
STANDS_OUT = 25  # times the noise in one bin


def explain(
    example: Example, model: Model | None, diagnosis: Diagnosis | None, progress: Progress
) -> Evidence:
    signal = _excerpt(example.open(), diagnosis)
    samples = signal.channel.read(signal.start, signal.stop).astype(float)
    if len(samples) < SHORTEST:
        return Evidence(f"The capture is too short to measure: that takes {SHORTEST} samples.")
    if (diagnosis and diagnosis.prediction == NO_SIGNAL) or not has_signal(samples[None])[0]:
        return NO_SIGNAL_EVIDENCE
    found = measure(samples, signal.sample_rate_hz)
    words = _departure(
        replace(example, start_s=signal.start_s, end_s=signal.end_s), model, diagnosis, found, progress
    )
    crest = Finding("Crest factor", round(found.crest_factor_db, 1), "dB")
    if not found.is_steady:
        repeats = (Finding("Repetition rate", found.repetition_hz, "Hz"),) if found.repetition_hz else ()
        kind = f"Pulses that repeat at {repeats[0].value_text}" if repeats else "A modulated or noisy signal"
        findings = (*repeats, Finding("RMS", float(samples.std()), signal.channel.unit), crest)
        summary = words or f"{kind}, with no steady tone: THD and SINAD do not apply."
        return Evidence(summary, findings, (spectrum_chart(signal, progress),))
    # Lines must stand apart, even if that takes the whole capture as one frame.
    spacing_hz = min(found.lines_hz[0], abs(found.lines_hz[1] - found.lines_hz[0]))
    length = int(np.clip(16 * signal.sample_rate_hz / max(spacing_hz, 1e-9), len(samples) / 4, len(samples)))
    spectrum = spectrum_chart(signal, progress, signal.sample_rate_hz / length)
    markers = _markers(found, len(samples))
    top_hz = min(
        signal.sample_rate_hz / 2, 1.15 * max(6 * found.lines_hz[0], *(marker.x for marker in markers))
    )
    figures = [replace(spectrum, x=replace(spectrum.x, limits=(0, top_hz)), markers=markers)]
    if found.tones == 1:
        degrees, mean, sine = averaged_cycle(samples, signal.sample_rate_hz, found)
        series = Series("fitted sine", degrees, sine, "guide"), Series("mean of all cycles", degrees, mean)
        figures.append(
            Chart(
                "Averaged cycle", Axis("Phase", "°", (0, 360)), Axis("Amplitude", signal.channel.unit), series
            )
        )
    tones = " and ".join(quantity(hertz, "Hz") for hertz in found.lines_hz[: found.tones])
    summary = words or f"{tones}, with a SINAD of {found.sinad_db:.1f} dB."
    return Evidence(summary, (*_findings(found, signal.channel.unit), crest), tuple(figures))


def _excerpt(signal: Excerpt, diagnosis: Diagnosis | None) -> Excerpt:
    """The part that has the recording's verdict, as far as one fit can take it."""
    start, stop = signal.start, signal.stop
    if diagnosis and (len(diagnosis.shares) > 1 or stop - start > MEASURED_SAMPLES):
        first, last = diagnosis.telling_run
        start, stop = (
            round(edge * signal.sample_rate_hz)
            for edge in (diagnosis.spans_s[first, 0], diagnosis.spans_s[last - 1, 1])
        )
    return replace(signal, start=start, stop=min(stop, start + MEASURED_SAMPLES))


def _findings(found: Measurements, unit: str) -> list[Finding]:
    names = ("Fundamental",) if found.tones == 1 else ("Lower tone", "Upper tone")
    ratios = {"THD": found.thd_db, "SINAD": found.sinad_db, "SNR": found.snr_db, "SFDR": found.sfdr_db}
    products = {"Intermodulation, 3rd order": THIRD_ORDER, "Intermodulation, 2nd order": SECOND_ORDER}
    return [
        *(Finding(name, float(hertz), "Hz") for name, hertz in zip(names, found.lines_hz, strict=False)),
        Finding("Amplitude", float(np.sqrt(2 * found.powers[0])), unit),
        *(Finding(name, round(value, 2), "dB") for name, value in ratios.items()),
        Finding("THD as a share", round(100 * 10 ** (found.thd_db / 20), 3), "%"),
        *(
            Finding(name, round(found.intermodulation_db(own), 2), "dBc")
            for name, own in products.items()
            if found.tones == 2
        ),
    ]


def _markers(found: Measurements, length: int) -> tuple[Marker, ...]:
    floor = STANDS_OUT * 2 * found.noise_power / length
    names = ["f₀", *(f"H{order}" for order in range(2, 11))]
    if found.tones == 2:
        names = ["f₁", "f₂", "IM3", "IM3", "IM2", "IM2", "H2", "H2", "H3", "H3", "IM3", "IM3"]
    lines = [
        *zip(found.lines_hz, found.powers, names, strict=True),
        (found.spur_hz, found.spur_power, "spur"),
    ]
    return tuple(
        Marker(float(hertz), name)
        for at, (hertz, power, name) in enumerate(lines)
        if at == 0 or power > floor
    )


def _departure(
    excerpt: Example,
    model: Model | None,
    diagnosis: Diagnosis | None,
    found: Measurements,
    progress: Progress,
) -> str:
    """The measurement that lies furthest from the healthy class's. Both are taken over single windows."""
    if not (model and diagnosis):
        return ""
    lead = "Unlike any trained state. " * (diagnosis.prediction == UNKNOWN)
    if not (isinstance(model.classifier, Auto) and model.healthy.any()):
        return lead and f"{lead}The nearest is {diagnosis.overall.best_match[0]}."
    if model.is_healthy(diagnosis.prediction):
        return "Harmonics, spurs and noise are all within their normal ranges."
    normal, own = model.classifier.ranges[int(model.healthy.argmax())], COLUMNS["measures"]
    typical = np.median(windows_of(model.front_end, excerpt, progress.silent()).features, axis=0)
    # Only a change for the worse counts, and tone measures only for a tone. SNR is the one that should be high.
    worse = normal.departures(typical)[own] * [1, 1, -1, 1, 1]
    worse[3] = abs(worse[3])
    single = found.is_steady and found.tones == 1
    worse *= [single, single, single, 1, not single]
    worst = int(worse.argmax())
    name, unit = MEASURES[worst]
    now, usual = typical[own][worst], normal.middle[own][worst]
    return f"{lead}{name} is {now:.1f} {unit}, against about {usual:.0f} {unit} when normal."
