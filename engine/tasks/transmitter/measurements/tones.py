"""A least-squares fit of the tone or tones and their products, to real samples or to I/Q."""

from dataclasses import dataclass

import numpy as np

from engine.dsp import complex_tones, tones
from engine.dsp.spectrum import decibels, periodograms
from engine.dsp.tones import StrongestTones, aliased
from engine.messages import Message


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

# I/Q has products on both sides of its centre. Lines that coincide count as the first of them.
IMAGES = (Line(Message("image"), (-1,)), Line(Message("image"), (-1, 0)), Line(Message("image"), (0, -1)))
_IQ_HARMONICS = tuple(Line(f"H{order}", (side * order,)) for order in range(2, 11) for side in (1, -1))
ONE_IQ_TONE_LINES = (ONE_TONE_LINES[0], IMAGES[0], *_IQ_HARMONICS)
_MIRRORED_HARMONICS = tuple(
    Line(line.symbol, (-line.orders[0], -line.orders[1])) for line in _TWO_TONE_HARMONICS
)
TWO_IQ_TONE_LINES = (*TWO_TONE_LINES[:4], *IMAGES[1:], *TWO_TONE_LINES[4:], *_MIRRORED_HARMONICS)

MIRRORED_TONE_DB = -3  # a weaker tone that mirrors the first is its image
MANY_CYCLES = 32  # with so many, products are too far from the tones to pull their frequencies
NEARLY_PURE_DB = 10  # of SNR
FLOOR_OVER_NOISE = 5  # noise alone gives a line this strong once in 400 fits
CLEAR_OF_NOISE = 20  # times the noise in one line. The highest of 65,536 bins of noise reaches about 14.
SECOND_TONE_DB = -10  # a weaker tone is a spur
SECOND_TONE_BINS = 3  # a nearer one is the first tone's own drift
SIDEBAND_DB = -6  # against the weaker of two tones. Even a hard limiter's products are only at −9.5 dB.
STEADY_SHARE = 0.4  # of the power; with less in its lines, a signal has no steady tone
# Two lines are neighbours in a comb if they lie this near a whole multiple of their spacing,
COMB_TOLERANCE = 0.02
# and the next line along has this share of their power.
COMB_SHARE = 0.1
FAINTEST_SHARE = 0.1  # of the noise at its frequency; a fainter line cannot be seen
# These keep quotients and logarithms finite.
LEAST_DIVISOR = 1e-30
LEAST_POWER = 1e-300
LEAST_RATIO = 1e-20


@dataclass(frozen=True, eq=False)
class ToneFit:
    """Powers are of the samples less their mean. Frequencies are where the lines appear after sampling."""

    lines: tuple[Line, ...]  # the tone or tones, then their products
    lines_hz: np.ndarray  # of each line
    powers: np.ndarray  # of each line
    spur_hz: float  # the strongest line that is no product
    spur_power: float
    noise_power: float  # all but the tones and their products
    noise_in_line: float  # what the noise adds to one line, on average
    leak_power: float  # at the centre of I/Q
    is_complex: bool
    crest_factor_db: float
    phase: float  # of the first tone at the middle sample, in radians

    @property
    def tones(self) -> int:
        """One or two."""
        return len(self.lines[0].orders)

    @property
    def amplitude(self) -> float:
        """Of the first tone."""
        return float(np.sqrt(self.powers[0] * (1 if self.is_complex else 2)))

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
    def has_sidebands(self) -> bool:
        """Whether the two strongest lines are two of several, as in AM and FM."""
        if self.tones == 1:
            return False
        third = max(self.powers[2:].max(), self.spur_power, self.leak_power)
        return bool(third > 10 ** (SIDEBAND_DB / 10) * self.powers[:2].min())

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
        is_harmonic = [
            np.count_nonzero(line.orders) == 1 and abs(sum(line.orders)) > 1 for line in self.lines
        ]
        return self._product_db(self.powers[is_harmonic].sum(), lines=2)

    @property
    def image_db(self) -> float | None:
        """Of I/Q: the mirror of the tones against them. None if it falls on another line."""
        powers = self.powers[[line in IMAGES for line in self.lines]]
        return self._product_db(powers.sum()) if len(powers) and powers.all() else None

    @property
    def carrier_leak_db(self) -> float:
        return self._product_db(self.leak_power)

    @property
    def is_nearly_pure(self) -> bool:
        return self.tones == 1 and self.snr_db > NEARLY_PURE_DB

    def is_in_noise(self, ratio_db: float) -> bool:
        """Whether noise alone could give a line of this level against the tones."""
        return ratio_db < self._against_tones_db(CLEAR_OF_NOISE * self.noise_in_line)

    @property
    def sinad_db(self) -> float:
        """The tones against noise and distortion together."""
        return -self._against_tones_db(self.powers[self.tones :].sum() + self.leak_power + self.noise_power)

    @property
    def snr_db(self) -> float:
        """The tones against all that is not one of their products."""
        return -self._against_tones_db(self.noise_power)

    @property
    def sfdr_db(self) -> float:
        """Spurious-free dynamic range: the strongest line against the strongest product or spur."""
        worst = float(np.append(self.powers[self.tones :], [self.spur_power, self.leak_power]).max())
        return float(decibels(self.powers.max() / (worst + LEAST_POWER)))

    def intermodulation_db(self, products: tuple[Line, ...]) -> float:
        """The strongest of `products`, such as `THIRD_ORDER`, against the mean of the two tones."""
        return self._product_db(2 * self._powers_of(products).max(), lines=2)

    def _powers_of(self, lines: tuple[Line, ...]) -> np.ndarray:
        return self.powers[[self.lines.index(line) for line in lines]]

    def _product_db(self, power: float, lines: int = 1) -> float:
        """A product that the noise hides reads as the floor of so many `lines`, which is steady, and not at random."""
        return self._against_tones_db(max(power, lines * FLOOR_OVER_NOISE * self.noise_in_line))

    def _against_tones_db(self, power: float) -> float:
        return float(decibels(np.maximum(power / self.powers[: self.tones].sum(), LEAST_RATIO)))


@dataclass(frozen=True, eq=False)
class _Fit:
    """Frequencies are in cycles a sample."""

    lines: tuple[Line, ...]
    frequencies: np.ndarray  # of each line, before aliasing
    amplitudes: np.ndarray  # complex; 0 for a line that cannot be told from another
    residual: np.ndarray  # (1, samples)
    offset: complex


def measure(samples: np.ndarray, sample_rate_hz: float) -> ToneFit:
    """Fit one tone and its harmonics to `samples` or, if a second tone is nearly as strong, two and their products."""
    is_complex = np.iscomplexobj(samples)
    row = samples[None].astype(complex if is_complex else float)
    mean, scale = row.mean(), row.std()
    row = (row - mean) / scale
    fit = _fit_lines(
        row, _strongest(row).frequencies[:, None], ONE_IQ_TONE_LINES if is_complex else ONE_TONE_LINES
    )
    if (second := _second_tone(fit, len(samples))) is not None:
        both = np.sort([[fit.frequencies[0], second]])
        fit = _fit_lines(row, both, TWO_IQ_TONE_LINES if is_complex else TWO_TONE_LINES)
    spur = _fit_lines(fit.residual, _strongest(fit.residual).frequencies[:, None], ONE_TONE_LINES[:1])

    # A real line's power is half its squared amplitude, and its fit takes two of the samples' degrees of freedom.
    sides = 1 if is_complex else 2
    degrees_of_freedom = len(samples) - sides * (int(np.count_nonzero(fit.amplitudes)) + 1)
    noise_power = float(np.square(np.abs(fit.residual)).sum()) / max(1, degrees_of_freedom)
    # A fitted line also takes in the noise at its own frequency. Noise's mean density is its median over ln 2.
    noise_in_line = float(np.median(periodograms(fit.residual, 1.0))) / np.log(2) / len(samples)
    powers = np.maximum(np.abs(fit.amplitudes) ** 2 / sides - noise_in_line, FAINTEST_SHARE * noise_in_line)
    appearing = complex_tones.wrapped if is_complex else aliased
    return ToneFit(
        lines=fit.lines,
        lines_hz=appearing(fit.frequencies) * sample_rate_hz,
        powers=np.where(fit.amplitudes == 0, 0, powers) * scale**2,
        spur_hz=float(spur.frequencies[0] * sample_rate_hz),
        spur_power=float(abs(spur.amplitudes[0] * scale) ** 2 / sides),
        noise_power=noise_power * scale**2,
        noise_in_line=noise_in_line * scale**2,
        leak_power=float(abs(mean + scale * fit.offset) ** 2) if is_complex else 0.0,
        is_complex=is_complex,
        crest_factor_db=float(20 * np.log10(np.abs(row).max())),
        phase=float(np.angle(fit.amplitudes[0])),
    )


def _strongest(row: np.ndarray) -> StrongestTones:
    return complex_tones.strongest_tone(row) if np.iscomplexobj(row) else tones.strongest_tone(row)


def _second_tone(fit: _Fit, samples: int) -> float | None:
    """Its rough frequency, if there is one beside the tone that was fitted."""
    first = abs(fit.amplitudes[0])
    if fit.lines[1] in IMAGES and abs(fit.amplitudes[1]) > first * 10 ** (MIRRORED_TONE_DB / 20):
        return float(fit.frequencies[1])
    (frequency,), (amplitude,) = _strongest(fit.residual)
    is_apart = abs(frequency - fit.frequencies[0]) * samples > SECOND_TONE_BINS
    return float(frequency) if is_apart and amplitude > first * 10 ** (SECOND_TONE_DB / 20) else None


def _fit_lines(row: np.ndarray, rough_tones: np.ndarray, lines: tuple[Line, ...]) -> _Fit:
    """Fit these lines to `row` (1, samples), starting from the tones' rough frequencies (1, tones)."""
    fitter, length = complex_tones if np.iscomplexobj(row) else tones, row.shape[1]
    orders = np.array([line.orders for line in lines]).T
    are_apart = len(orders) == 1 and abs(rough_tones[0, 0]) * length > MANY_CYCLES
    frequencies = fitter.refined(row, rough_tones, orders[:, :1] if are_apart else orders) @ orders
    amplitudes, residual = fitter.fit_tones(row, frequencies)
    # The row's mean is zero, so its fitted offset makes up for the mean that the lines have over so many samples.
    offset = -amplitudes[0] @ (np.sinc(frequencies[0] * length) / np.sinc(frequencies[0]))
    return _Fit(lines, frequencies[0], amplitudes[0], residual, complex(offset))
