"""The DEMON spectrum, and the shaft rate and blade count that its lines show.

Each blade makes a burst of cavitation, so the blade rate is the strongest line. No two blades are quite alike, so
the shaft rate and its other multiples show beside it. One line, or a comb that only dies away, could be either
rate, and then nothing is claimed.
"""

from dataclasses import dataclass

import numpy as np

from engine.condition.measurement import Measurement, Quantity
from engine.data.examples import Excerpt
from engine.dsp.lines import LineSpectra
from engine.dsp.spectrum import decibels, welch
from engine.messages import Message
from engine.tasks.vessel.hum import MAINS_HZ
from engine.tasks.vessel.measurements import (
    DEMON_FLOOR_BINS,
    DEMON_SPAN_S,
    DEMON_TOP_HZ,
    SLOWEST_BEAT_HZ,
    above_floor_db,
    cavitation_envelope,
    peaks_hz,
)

SHAFT_RATE = Quantity("shaft_hz", Message("Shaft rate"), "Hz", worse_when=None)
BLADES = Quantity("blades", Message("Blades"), worse_when=None)
BLADE_RATE = Quantity("blade_hz", Message("Blade rate"), "Hz", worse_when=None)

DEMON_FRAME_S = 4
FEWEST_SAMPLES = 64
MOST_SAMPLES = 1 << 23  # bounds the memory at very high rates
MOST_BEATS = 4
BEAT_DB = 8  # a peak must stand this far above the floor

BLADE_COUNTS = range(3, 8)  # with two, the shaft's second harmonic could not be told from the blade rate
SHORTEST_S = 6.0
COMB_FRAME_S = 8.0
CLEAR_Z, SURE_Z = 4.0, 5.0  # of a line that was looked for where it had to be, and of the blade line
LEAST_BINS = 4  # of the spectrum, between one shaft line and the next
BLADE_LEAD = 1.4  # in amplitude, over every other multiple of the shaft rate
EXPLAINED_LINES, ORDER_TOLERANCE = 4, 0.15  # the strongest lines must all be multiples of the shaft rate
MAINS_REACH_HZ = 0.5


@dataclass(frozen=True)
class Propeller:
    shaft_hz: float
    blades: int

    @property
    def blade_hz(self) -> float:
        return self.shaft_hz * self.blades

    @property
    def measurements(self) -> tuple[Measurement, ...]:
        return SHAFT_RATE.of(self.shaft_hz), BLADES.of(self.blades), BLADE_RATE.of(self.blade_hz)

    @property
    def text(self) -> str:
        return Message(
            "Its shaft turns at {shaft_hz:.2f} Hz ({rpm:,.0f} rpm), with {blades} blades.",
            shaft_hz=self.shaft_hz,
            rpm=60 * self.shaft_hz,
            blades=self.blades,
        )


@dataclass(frozen=True, eq=False)
class Demon:
    """The spectrum of the cavitation noise's envelope, where the shaft and blade rates show."""

    frequency_hz: np.ndarray
    level_db: np.ndarray  # above the floor
    beats_hz: tuple[float, ...]  # its peaks, the strongest first
    propeller: Propeller | None


def demon(signal: Excerpt, end_s: float) -> Demon | None:
    """From `DEMON_SPAN_S` of sound that ends at `end_s`, or else starts with the signal. None under a second."""
    rate_hz = signal.sample_rate_hz
    start = max(signal.start, round((end_s - DEMON_SPAN_S) * rate_hz))
    stop = min(signal.stop, start + min(round(DEMON_SPAN_S * rate_hz), MOST_SAMPLES))
    samples = np.nan_to_num(signal.channel.read(start, stop), posinf=0, neginf=0)
    if len(samples) < max(rate_hz, FEWEST_SAMPLES):
        return None
    envelope = cavitation_envelope(samples, rate_hz)
    envelope_rate_hz = len(envelope) * rate_hz / len(samples)
    length = min(len(envelope), round(DEMON_FRAME_S * envelope_rate_hz))
    bins = int(DEMON_TOP_HZ * length / envelope_rate_hz) + 1
    spectrum_db = decibels(welch(envelope[None], envelope_rate_hz, length, bins=bins))
    level_db = above_floor_db(spectrum_db, DEMON_FLOOR_BINS)[0]
    frequency_hz = np.arange(len(level_db)) * envelope_rate_hz / length
    level_db[frequency_hz < SLOWEST_BEAT_HZ] = 0
    return Demon(
        frequency_hz,
        level_db,
        peaks_hz(frequency_hz, level_db, MOST_BEATS, BEAT_DB),
        propeller_in(samples, rate_hz),
    )


def frames_for_propeller(start: int, stop: int) -> tuple[int, int]:
    """These, or the `MOST_SAMPLES` in their middle."""
    start += max(0, stop - start - MOST_SAMPLES) // 2
    return start, min(stop, start + MOST_SAMPLES)


def propeller_in(samples: np.ndarray, sample_rate_hz: float) -> Propeller | None:
    """None unless one shaft rate and one blade count, and no other, explain the lines."""
    samples = samples[slice(*frames_for_propeller(0, len(samples)))]
    duration_s = len(samples) / sample_rate_hz
    if duration_s < SHORTEST_S or not np.isfinite(samples).all() or not samples.any():
        return None
    envelope = cavitation_envelope((samples / np.abs(samples).max()).astype(np.float32), sample_rate_hz)
    spectra = LineSpectra.of(envelope[None], len(envelope) / duration_s, COMB_FRAME_S, 2 * DEMON_TOP_HZ)
    hertz = spectra.frequency_hz
    is_of_mains = np.isclose(
        hertz[:, None], [*MAINS_HZ, *(2 * each for each in MAINS_HZ)], atol=MAINS_REACH_HZ
    )
    line_z = spectra.peak_z(0) * ~is_of_mains.any(axis=1)
    is_candidate = (line_z >= SURE_Z) & (hertz >= BLADE_COUNTS[0] * SLOWEST_BEAT_HZ) & (hertz <= DEMON_TOP_HZ)
    if not is_candidate.any():
        return None
    slowest_hz = max(SLOWEST_BEAT_HZ, LEAST_BINS / min(COMB_FRAME_S, duration_s))
    candidates_hz = hertz[is_candidate][np.argsort(-spectra.amplitudes[0, is_candidate])]
    # The shaft's own line may be the strongest, and the blades' is then the second.
    for line_hz in candidates_hz[:2]:
        blade_hz = spectra.refined_hz(0, line_hz, np.array([1]))
        fitting = [
            Propeller(blade_hz / blades, blades)
            for blades in BLADE_COUNTS
            if blade_hz / blades >= slowest_hz and _explains(spectra, line_z, blade_hz / blades, blades)
        ]
        # Three blades fit wherever six do, on a shaft twice as fast.
        if fitting and all(fitting[-1].blades % each.blades == 0 for each in fitting):
            shaft_hz = fitting[-1].shaft_hz
            leads = line_hz == candidates_hz[0] or abs(candidates_hz[0] - shaft_hz) <= 2 * spectra.step_hz
            # An engine's firing has lines too, which a wrong shaft rate would leave unexplained.
            orders = candidates_hz[:EXPLAINED_LINES] / shaft_hz
            if leads and (np.abs(orders - orders.round()) <= ORDER_TOLERANCE).all():
                return fitting[-1]
    return None


def _explains(spectra: LineSpectra, line_z: np.ndarray, shaft_hz: float, blades: int) -> bool:
    """Whether the shaft's own line shows, and the blade line leads all its other multiples."""
    orders = np.arange(1, 2 * blades)
    peaks = spectra.peaks_near(0, orders * shaft_hz)
    amplitudes = spectra.amplitudes[0, peaks] * (line_z[peaks] >= CLEAR_Z)
    others = amplitudes[(orders > 1) & (orders != blades)]
    return bool(amplitudes[0] > 0 and amplitudes[blades - 1] >= BLADE_LEAD * others.max())
