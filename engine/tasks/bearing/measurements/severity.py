"""How hard a machine vibrates, in the measures that condition monitoring uses."""

from dataclasses import dataclass

import numpy as np

from engine.dsp.envelope import band_envelope
from engine.dsp.spectrum import welch

GRAVITY = 9.80665  # m/s²
VELOCITY_BAND_HZ = (10, 1000)  # the customary band for machine vibration
ENVELOPE_FROM_HZ = 500  # above the shaft's own harmonics
_UNITS_PER_G = {"g": 1.0, "mg": 1000.0, "m/s^2": GRAVITY, "m/s²": GRAVITY, "m/s2": GRAVITY}


@dataclass(frozen=True)
class Severity:
    unit: str  # of the two accelerations: g where the sensor's scale is known, and else the channel's own
    rms: float
    kurtosis: float
    envelope_rms: float
    envelope_from_hz: float  # the envelope is that of the vibration above this
    velocity_rms_mm_s: float | None  # None without the sensor's scale


def severity(samples: np.ndarray, sample_rate_hz: float, unit: str, units_per_g: float | None) -> Severity:
    """Measure zero-mean acceleration. The sensor's scale is `units_per_g`, or else is read from `unit`."""
    units_per_g = units_per_g or _UNITS_PER_G.get(unit.strip().lower())
    if units_per_g:
        samples, unit = samples / units_per_g, "g"
    variance = float(np.mean(samples**2))
    nyquist_hz = sample_rate_hz / 2
    low_hz = min(ENVELOPE_FROM_HZ, nyquist_hz / 2)
    return Severity(
        unit=unit,
        rms=variance**0.5,
        kurtosis=float(np.mean(samples**4)) / variance**2,
        envelope_rms=float(band_envelope(samples, sample_rate_hz, low_hz, nyquist_hz).std()),
        envelope_from_hz=low_hz,
        velocity_rms_mm_s=velocity_rms_mm_s(samples, sample_rate_hz) if units_per_g else None,
    )


def velocity_rms_mm_s(acceleration_g: np.ndarray, sample_rate_hz: float) -> float:
    """The RMS velocity within `VELOCITY_BAND_HZ`, by integrating the acceleration's spectrum."""
    length = min(len(acceleration_g), round(sample_rate_hz))
    density = welch(acceleration_g[None], sample_rate_hz, length)[0]
    frequency_hz = np.arange(len(density)) * sample_rate_hz / length
    low_hz, high_hz = VELOCITY_BAND_HZ
    band = (frequency_hz >= low_hz) & (frequency_hz <= high_hz)
    squared = np.sum(density[band] / (2 * np.pi * frequency_hz[band]) ** 2) * sample_rate_hz / length
    return float(1000 * GRAVITY * np.sqrt(squared))
