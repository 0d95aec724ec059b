"""The measurements of a radio bench, from a least-squares fit of the tone or tones and their products."""

from dataclasses import dataclass

import numpy as np

from engine.dsp.spectrum import decibels, periodograms
from engine.dsp.tones import fit_tones, folded, refined, strongest_tone

HARMONICS = np.arange(1, 11)[None]
# Two tones, their third-order products, and the rest of the second and third orders.
TWO_TONE = np.array(
    [[1, 0], [0, 1], [2, -1], [-1, 2], [1, 1], [1, -1], [2, 0], [0, 2], [3, 0], [0, 3], [2, 1], [1, 2]]
).T
THIRD_ORDER, SECOND_ORDER, OWN_HARMONICS = slice(2, 4), slice(4, 6), slice(6, 10)
SECOND_TONE_DB = -10  # a weaker tone is a spur
STEADY_SHARE = 0.4  # of the power; with less in its lines, a signal has no steady tone
CYCLE_POINTS = 48


@dataclass(frozen=True, eq=False)
class Measurements:
    """Powers are of the samples less their mean. Frequencies are where the lines appear after sampling."""

    lines_hz: np.ndarray  # the tone or tones, then their products
    powers: np.ndarray
    tones: int
    spur_hz: float  # the strongest line that is no product
    spur_power: float
    noise_power: float  # all but the tones and their products
    crest_factor_db: float
    phase: float  # of the first tone, at the middle sample

    @property
    def is_steady(self) -> bool:
        wanted = self.powers.sum() if self.tones == 1 else self.powers[:2].sum()
        return bool(wanted > STEADY_SHARE * (self.powers.sum() + self.noise_power))

    @property
    def repetition_hz(self) -> float | None:
        """For a train of pulses, whose two strongest lines are neighbours in one comb: that comb's spacing."""
        spacing_hz = abs(self.lines_hz[1] - self.lines_hz[0])
        is_comb = self.tones == 2 and abs(folded(self.lines_hz[:1] / max(spacing_hz, 1e-30))[0]) < 0.02
        return float(spacing_hz) if is_comb and self.powers[THIRD_ORDER].max() > self.powers[0] / 10 else None

    @property
    def thd_db(self) -> float:
        return self._against_tones(
            self.powers[1:].sum() if self.tones == 1 else self.powers[OWN_HARMONICS].sum()
        )

    @property
    def sinad_db(self) -> float:
        return -self._against_tones(self.powers[self.tones :].sum() + self.noise_power)

    @property
    def snr_db(self) -> float:
        return -self._against_tones(self.noise_power)

    @property
    def sfdr_db(self) -> float:
        worst = float(np.append(self.powers[self.tones :], self.spur_power).max())
        return float(decibels(self.powers.max() / (worst + 1e-300)))

    def intermodulation_db(self, products: slice) -> float:
        """The stronger product against the mean of the two tones."""
        return self._against_tones(2 * self.powers[products].max())

    def _against_tones(self, power: float) -> float:
        return float(decibels(np.maximum(power / self.powers[: self.tones].sum(), 1e-20)))


def measure(samples: np.ndarray, sample_rate_hz: float) -> Measurements:
    rows = (samples - samples.mean())[None].astype(float)
    scale = rows.std()
    rows /= scale
    bases, orders = refined(rows, strongest_tone(rows)[0][:, None], HARMONICS), HARMONICS
    amplitudes, residual = fit_tones(rows, bases @ orders)
    other, height = strongest_tone(residual)
    apart = abs(other[0] - bases[0, 0]) * len(samples) > 3
    if apart and 20 * np.log10(height[0] / (abs(amplitudes[0, 0]) + 1e-30) + 1e-30) > SECOND_TONE_DB:
        bases, orders = refined(rows, np.sort([[bases[0, 0], other[0]]]), TWO_TONE), TWO_TONE
        amplitudes, residual = fit_tones(rows, bases @ orders)
    spur = refined(residual, strongest_tone(residual)[0][:, None], np.ones((1, 1)))
    noise = float(np.square(residual).sum()) / max(
        1, len(samples) - 2 * int(np.count_nonzero(amplitudes)) - 2
    )
    # Each fitted line also takes in the noise at its own frequency. Never below a tenth of that: less cannot be seen.
    taken = np.median(periodograms(residual, 1.0)) / np.log(2) / len(samples)
    powers = np.where(amplitudes[0] == 0, 0, np.maximum(np.abs(amplitudes[0]) ** 2 / 2 - taken, taken / 10))
    return Measurements(
        folded(bases @ orders)[0] * sample_rate_hz,
        powers * scale**2,
        bases.shape[1],
        float(spur[0, 0] * sample_rate_hz),
        float(abs(fit_tones(residual, spur)[0][0, 0] * scale) ** 2 / 2),
        noise * scale**2,
        float(20 * np.log10(np.abs(rows).max())),
        float(np.angle(amplitudes[0, 0])),
    )


def averaged_cycle(
    samples: np.ndarray, sample_rate_hz: float, found: Measurements
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Degrees through a cycle; the mean of all cycles there; and the fitted sine there."""
    time_s = (np.arange(len(samples)) - (len(samples) - 1) / 2) / sample_rate_hz
    turns = (found.lines_hz[0] * time_s + found.phase / (2 * np.pi) + 0.25) % 1
    slots = np.minimum(turns * CYCLE_POINTS, CYCLE_POINTS - 1).astype(int)
    counts = np.bincount(slots)
    place, mean = (np.bincount(slots, values)[counts > 0] / counts[counts > 0] for values in (turns, samples))
    return 360 * place, mean, samples.mean() + np.sqrt(2 * found.powers[0]) * np.sin(2 * np.pi * place)
