"""The measurements of a radio test set, from a least-squares fit of the tone or tones and their products."""

from dataclasses import dataclass

import numpy as np

from engine.dsp.spectrum import decibels, periodograms
from engine.dsp.tones import aliased, fit_tones, refined, strongest_tone


@dataclass(frozen=True)
class Line:
    """A line that is fitted. It lies at the sum of each tone's frequency times that tone's order."""

    symbol: str
    orders: tuple[int, ...]


ONE_TONE_LINES = (Line("f₀", (1,)), *(Line(f"H{order}", (order,)) for order in range(2, 11)))
# The intermodulation products that are quoted.
THIRD_ORDER = (Line("IM3", (2, -1)), Line("IM3", (-1, 2)))
SECOND_ORDER = (Line("IM2", (1, 1)), Line("IM2", (1, -1)))
_TWO_TONE_HARMONICS = (Line("H2", (2, 0)), Line("H2", (0, 2)), Line("H3", (3, 0)), Line("H3", (0, 3)))
TWO_TONE_LINES = (
    Line("f₁", (1, 0)),
    Line("f₂", (0, 1)),
    *THIRD_ORDER,
    *SECOND_ORDER,
    *_TWO_TONE_HARMONICS,
    Line("IM3", (2, 1)),
    Line("IM3", (1, 2)),
)

SECOND_TONE_DB = -10  # a weaker tone is a spur
SECOND_TONE_BINS = 3  # a nearer one is the first tone's own drift
STEADY_SHARE = 0.4  # of the power; with less in its lines, a signal has no steady tone
# Two lines are neighbours in a comb if they lie this near a whole multiple of their spacing,
COMB_TOLERANCE = 0.02
# and the next line along has this share of their power.
COMB_SHARE = 0.1
FAINTEST_SHARE = 0.1  # of the noise at its frequency; a fainter line cannot be seen
CYCLE_POINTS = 48
# These keep quotients and logarithms finite.
LEAST_DIVISOR = 1e-30
LEAST_POWER = 1e-300
LEAST_RATIO = 1e-20


@dataclass(frozen=True, eq=False)
class Measurements:
    """Powers are of the samples less their mean. Frequencies are where the lines appear after sampling."""

    lines: tuple[Line, ...]  # the tone or tones, then their products
    lines_hz: np.ndarray  # of each line
    powers: np.ndarray  # of each line
    spur_hz: float  # the strongest line that is no product
    spur_power: float
    noise_power: float  # all but the tones and their products
    crest_factor_db: float
    phase: float  # of the first tone at the middle sample, in radians

    @property
    def tones(self) -> int:
        """One or two."""
        return len(self.lines[0].orders)

    @property
    def amplitude(self) -> float:
        """Of the first tone."""
        return float(np.sqrt(2 * self.powers[0]))

    @property
    def spacing_hz(self) -> float:
        """Between the first two lines."""
        return float(abs(self.lines_hz[1] - self.lines_hz[0]))

    @property
    def is_steady(self) -> bool:
        """Whether enough of the power is in one tone and its harmonics, or in two tones, to measure them."""
        wanted = self.powers.sum() if self.tones == 1 else self.powers[: self.tones].sum()
        return bool(wanted > STEADY_SHARE * (self.powers.sum() + self.noise_power))

    @property
    def repetition_hz(self) -> float | None:
        """For a train of pulses, whose two strongest lines are neighbours in one comb: that comb's spacing."""
        if self.tones == 1:
            return None
        off_comb = abs(aliased(self.lines_hz[:1] / max(self.spacing_hz, LEAST_DIVISOR))[0])
        has_next_line = self._powers_of(THIRD_ORDER).max() > COMB_SHARE * self.powers[0]
        return self.spacing_hz if off_comb < COMB_TOLERANCE and has_next_line else None

    @property
    def thd_db(self) -> float:
        """Total harmonic distortion: the harmonics against the tones."""
        harmonics = self.powers[1:] if self.tones == 1 else self._powers_of(_TWO_TONE_HARMONICS)
        return self._against_tones_db(harmonics.sum())

    @property
    def sinad_db(self) -> float:
        """The tones against noise and distortion together."""
        return -self._against_tones_db(self.powers[self.tones :].sum() + self.noise_power)

    @property
    def snr_db(self) -> float:
        """The tones against all that is not one of their products."""
        return -self._against_tones_db(self.noise_power)

    @property
    def sfdr_db(self) -> float:
        """Spurious-free dynamic range: the strongest line against the strongest product or spur."""
        worst = float(np.append(self.powers[self.tones :], self.spur_power).max())
        return float(decibels(self.powers.max() / (worst + LEAST_POWER)))

    def intermodulation_db(self, products: tuple[Line, ...]) -> float:
        """The strongest of `products`, such as `THIRD_ORDER`, against the mean of the two tones."""
        return self._against_tones_db(2 * self._powers_of(products).max())

    def _powers_of(self, lines: tuple[Line, ...]) -> np.ndarray:
        return self.powers[[self.lines.index(line) for line in lines]]

    def _against_tones_db(self, power: float) -> float:
        return float(decibels(np.maximum(power / self.powers[: self.tones].sum(), LEAST_RATIO)))


@dataclass(frozen=True, eq=False)
class Cycle:
    """One cycle of the first tone, from its rising zero crossing."""

    degrees: np.ndarray
    mean: np.ndarray  # of all the cycles, at each of those phases
    sine: np.ndarray  # the fitted one


@dataclass(frozen=True, eq=False)
class _Fit:
    """Frequencies are in cycles a sample."""

    lines: tuple[Line, ...]
    frequencies: np.ndarray  # of each line, before aliasing
    amplitudes: np.ndarray  # complex; 0 for a line that cannot be told from another
    residual: np.ndarray  # (1, samples)


def measure(samples: np.ndarray, sample_rate_hz: float) -> Measurements:
    """Fit one tone and its harmonics to `samples` or, if a second tone is nearly as strong, two and their products."""
    row = (samples - samples.mean())[None].astype(float)
    scale = row.std()
    row /= scale
    fit = _fit_lines(row, strongest_tone(row)[0][:, None], ONE_TONE_LINES)
    (other_frequency,), (other_amplitude,) = strongest_tone(fit.residual)
    is_apart = abs(other_frequency - fit.frequencies[0]) * len(samples) > SECOND_TONE_BINS
    if is_apart and other_amplitude > abs(fit.amplitudes[0]) * 10 ** (SECOND_TONE_DB / 20):
        fit = _fit_lines(row, np.sort([[fit.frequencies[0], other_frequency]]), TWO_TONE_LINES)
    spur = _fit_lines(fit.residual, strongest_tone(fit.residual)[0][:, None], ONE_TONE_LINES[:1])

    # Each fitted line has an amplitude and a phase; the mean and the frequency were fitted too.
    degrees_of_freedom = len(samples) - 2 * int(np.count_nonzero(fit.amplitudes)) - 2
    noise_power = float(np.square(fit.residual).sum()) / max(1, degrees_of_freedom)
    # A fitted line also takes in the noise at its own frequency. Noise's mean density is its median over ln 2.
    noise_in_line = np.median(periodograms(fit.residual, 1.0)) / np.log(2) / len(samples)
    powers = np.maximum(np.abs(fit.amplitudes) ** 2 / 2 - noise_in_line, FAINTEST_SHARE * noise_in_line)
    return Measurements(
        lines=fit.lines,
        lines_hz=aliased(fit.frequencies) * sample_rate_hz,
        powers=np.where(fit.amplitudes == 0, 0, powers) * scale**2,
        spur_hz=float(spur.frequencies[0] * sample_rate_hz),
        spur_power=float(abs(spur.amplitudes[0] * scale) ** 2 / 2),
        noise_power=noise_power * scale**2,
        crest_factor_db=float(20 * np.log10(np.abs(row).max())),
        phase=float(np.angle(fit.amplitudes[0])),
    )


def _fit_lines(row: np.ndarray, rough_tones: np.ndarray, lines: tuple[Line, ...]) -> _Fit:
    """Fit these lines to `row` (1, samples), starting from the tones' rough frequencies (1, tones)."""
    orders = np.array([line.orders for line in lines]).T
    frequencies = refined(row, rough_tones, orders) @ orders
    amplitudes, residual = fit_tones(row, frequencies)
    return _Fit(lines, frequencies[0], amplitudes[0], residual)


def averaged_cycle(samples: np.ndarray, sample_rate_hz: float, measured: Measurements) -> Cycle:
    """Lay all the cycles of `samples` over one another. `measured` must be of the same samples."""
    time_s = (np.arange(len(samples)) - (len(samples) - 1) / 2) / sample_rate_hz
    # The phase is a cosine's, and a sine rises through zero a quarter of a turn earlier.
    turns = (measured.lines_hz[0] * time_s + measured.phase / (2 * np.pi) + 0.25) % 1
    slots = np.minimum(turns * CYCLE_POINTS, CYCLE_POINTS - 1).astype(int)
    counts = np.bincount(slots)

    def mean_in_slots(values: np.ndarray) -> np.ndarray:
        return np.bincount(slots, values)[counts > 0] / counts[counts > 0]

    slot_turns = mean_in_slots(turns)
    sine = samples.mean() + measured.amplitude * np.sin(2 * np.pi * slot_turns)
    return Cycle(360 * slot_turns, mean_in_slots(samples), sine)
