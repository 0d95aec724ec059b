"""How hard a machine vibrates, in the measures that condition monitoring uses."""

import numpy as np

from engine.dsp.envelope import band_envelope
from engine.dsp.spectrum import welch
from engine.figures.types import Finding

GRAVITY = 9.80665
VELOCITY_BAND_HZ = (10, 1000)  # the customary band for machine vibration
ENVELOPE_FROM_HZ = 500  # above the shaft's own harmonics
_UNITS_PER_G = {"g": 1.0, "mg": 1000.0, "m/s^2": GRAVITY, "m/s²": GRAVITY, "m/s2": GRAVITY}


def severity(
    samples: np.ndarray, sample_rate_hz: float, unit: str, units_per_g: float | None
) -> list[Finding]:
    """Of zero-mean acceleration. Velocity needs the sensor's scale, given or read from the unit."""
    units_per_g = units_per_g or _UNITS_PER_G.get(unit.strip().lower())
    if units_per_g:
        samples, unit = samples / units_per_g, "g"
    variance = float(np.mean(samples**2))
    low_hz = min(ENVELOPE_FROM_HZ, sample_rate_hz / 4)
    envelope = band_envelope(samples, sample_rate_hz, low_hz, sample_rate_hz / 2)
    return [
        Finding("RMS", variance**0.5, unit),
        Finding("Kurtosis (3 if smooth)", float(np.mean(samples**4)) / variance**2),
        Finding(f"Envelope RMS above {low_hz:g} Hz", float(envelope.std()), unit),
        Finding("Velocity RMS, 10–1000 Hz", velocity_rms_mm_s(samples, sample_rate_hz), "mm/s")
        if units_per_g
        else Finding("Velocity needs the sensor's scale"),
    ]


def velocity_rms_mm_s(acceleration_g: np.ndarray, sample_rate_hz: float) -> float:
    length = min(len(acceleration_g), round(sample_rate_hz))
    density = welch(acceleration_g[None], sample_rate_hz, length)[0]
    frequency_hz = np.arange(len(density)) * sample_rate_hz / length
    band = (frequency_hz >= VELOCITY_BAND_HZ[0]) & (frequency_hz <= VELOCITY_BAND_HZ[1])
    squared = np.sum(density[band] / (2 * np.pi * frequency_hz[band]) ** 2) * sample_rate_hz / length
    return float(1000 * GRAVITY * np.sqrt(squared))
