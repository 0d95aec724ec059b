"""Features of a window that depend on neither its frequency, its phase nor its gain."""

import numpy as np

from engine.core.parts import part
from engine.core.settings import Settings
from engine.dsp.fourier import irfft, power, rfft
from engine.dsp.spectrum import decibels, taper
from engine.dsp.tones import fit_tones, refined, strongest_tone
from engine.model.interfaces import Extractor
from engine.tasks.transmitter.capture import SampledWindows

ORDERS = np.arange(1, 8)
BANDS = 32
CLOSE_BINS = 24
RATIO_SCALE = 0.05  # so that a spur may stray from a ratio by 8%
MAIN_DB = 15  # bins this near the strongest are the wanted signal

# Each group of columns: its width, and the least change that means anything.
LAYOUT = {
    "harmonics": (2 * (len(ORDERS) - 1), 0.004),  # in-phase and quadrature, as shares of the fundamental
    "spurs": (2, 0.006),  # the two strongest other tones, likewise
    "skirt": (1, 0.006),  # what lies close around the fundamental, above the noise and besides a spur
    # The strongest spur's frequency: itself; less, plus and over the fundamental's.
    "spur_place": (4, 0.004),
    # How far the square, cube and fifth power of the wanted signal show outside its band.
    "bending": (3, 0.006),
    "shape": (3, 0.15),  # skewness and kurtosis, and the logarithm of the kurtosis of what the tone leaves
    "floor": (3, 3.0),  # quantiles of the spectrum, in dB below the total
    "measures": (5, 1.0),  # see MEASURES
    "tone_share": (1, 0.05),
    "offset": (1, 0.05),
    "bands": (BANDS, 3.0),
}
_STOPS = np.cumsum([width for width, _ in LAYOUT.values()]).tolist()
COLUMNS = {
    name: np.arange(stop - width, stop)
    for (name, (width, _)), stop in zip(LAYOUT.items(), _STOPS, strict=True)
}
LEAST_CHANGE = np.repeat([least for _, least in LAYOUT.values()], [width for width, _ in LAYOUT.values()])
MEASURES = (
    ("THD", "dB"),
    ("The largest spur", "dBc"),
    ("SNR", "dB"),
    ("The crest factor", "dB"),
    ("Out-of-band power", "dB"),
)


def columns(*names: str) -> np.ndarray:
    return np.concatenate([COLUMNS[name] for name in names])


@part("transmitter.distortion", by_value=True)
class DistortionFeatures(SampledWindows):
    samples: int
    rate_hz: float
    keeps_offset = True  # at baseband, oscillator leakage is an offset

    def extractor(self, sample_rate_hz: float, context: Settings) -> Extractor:
        return lambda windows: describe(self.resampled(windows, sample_rate_hz))


def describe(windows: np.ndarray) -> np.ndarray:
    offset = windows.mean(1, keepdims=True)
    spread = np.maximum((windows - offset).std(1, keepdims=True, dtype=float), 1e-30).astype(np.float32)
    rows = (windows - offset) / spread
    groups, residual = _tone_features(rows)
    spectrum = rfft(rows * taper(rows.shape[1]))
    density = power(spectrum)
    main = _main_bins(density)
    bands = np.add.reduceat(density, np.arange(BANDS) * density.shape[1] // BANDS, axis=1)
    outside = decibels((density * ~main).sum(1) / density.sum(1))
    groups["measures"] = np.column_stack([groups["measures"], 20 * np.log10(np.abs(rows).max(1)), outside])
    squares, left = np.square(rows), np.square(residual)
    spikiness = np.log(np.square(left).mean(1) / np.square(left.mean(1) + 1e-5) + 1)
    groups |= {
        "bending": _bending(spectrum, main, rows.shape[1]),
        "shape": np.column_stack([(squares * rows).mean(1), np.square(squares).mean(1), spikiness]),
        "floor": decibels(np.quantile(density, [0.1, 0.5, 0.8], axis=1).T + 1e-6),
        "offset": offset / spread,
        "bands": decibels(bands / bands.sum(1, keepdims=True) + 1e-9),
    }
    return np.hstack([groups[name] for name in LAYOUT], dtype=np.float32)


def _tone_features(rows: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """From a fit of the strongest tone and its harmonics; and what that fit leaves."""
    frequency = refined(rows, strongest_tone(rows)[0][:, None], np.ones((1, 1)))
    amplitudes, residual = fit_tones(rows, frequency * ORDERS)
    carrier = np.maximum(np.abs(amplitudes[:, :1]), 1e-6)
    # Turned back by its order times the fundamental's phase, a harmonic no longer depends on when the window began.
    harmonics = (amplitudes * (amplitudes[:, :1].conj() / carrier) ** ORDERS / carrier)[:, 1:]
    place, first = strongest_tone(residual)
    rest = fit_tones(residual, place[:, None])[1]
    second = strongest_tone(rest)[1]
    density = power(rfft(rest * taper(rows.shape[1])))
    close = np.abs(np.arange(density.shape[1]) - frequency * rows.shape[1]) <= CLOSE_BINS
    excess = (density * close).sum(1) - close.sum(1) * np.median(density, axis=1) / np.log(2)
    spurs, tone_power = np.column_stack([first, second]) / carrier, carrier[:, 0] ** 2 / 2
    ratios = power(harmonics).sum(1), spurs[:, 0] ** 2, tone_power / (residual.var(1) + 1e-12)
    return {
        "harmonics": np.hstack([harmonics.real, harmonics.imag]),
        "spurs": spurs,
        "skirt": (np.sqrt(np.maximum(2 * excess / rows.shape[1], 0) / tone_power))[:, None],
        "spur_place": np.hstack(
            [place[:, None] + frequency * [0, -1, 1], RATIO_SCALE * np.log(place[:, None] / frequency)]
        ),
        "measures": np.clip(decibels(np.column_stack(ratios)), -80, 80),
        "tone_share": (tone_power + first**2 / 2)[:, None],
    }, residual


def _main_bins(density: np.ndarray) -> np.ndarray:
    """The band of the wanted signal, be it a tone, two tones or a modulated channel."""
    sums = np.cumsum(np.pad(density, ((0, 0), (5, 4))), axis=1, dtype=float)
    smooth = sums[:, 9:] - sums[:, :-9]
    return smooth > smooth.max(1, keepdims=True) * 10 ** (-MAIN_DB / 10)


def _bending(spectrum: np.ndarray, main: np.ndarray, length: int) -> np.ndarray:
    """A curved transfer function puts powers of the signal outside its band, in step with it."""
    window = taper(length)
    wanted = irfft(spectrum * main, length) * (window / (np.square(window) + 0.01))
    found = []
    for exponent in (2, 3, 5):
        product = rfft(window * np.prod([wanted] * exponent, axis=0)) * ~main
        product[:, :3] = 0
        found.append(
            (spectrum * product.conj()).real.sum(1) / np.sqrt(power(product).sum(1) * length / 2 + 1e-12)
        )
    return np.column_stack(found)
