"""The measurements that any signal has, and the instrument of a task that measures nothing else."""

from collections.abc import Mapping

import numpy as np

from engine.condition.instrument import Observation, Span
from engine.condition.limit import Limit
from engine.condition.measurement import BandLevels, Measurement, Quantity
from engine.core.settings import Settings
from engine.dsp.spectrum import decibels, welch
from engine.messages import Message

RMS = Quantity("rms", Message("RMS (unscaled)"))
CREST_FACTOR = Quantity("crest_factor", Message("Crest factor"))
KURTOSIS = Quantity("kurtosis", Message("Kurtosis"))
USUAL_SPAN_S = 10.0
SPECTRUM_BANDS = 128
FRAME_SAMPLES = 4096


def normalised(samples: np.ndarray) -> tuple[np.ndarray, float]:
    """The samples less their mean, in single precision with a peak of 1; and the peak that they had.

    That keeps fourth powers within range, whatever the sensor's unit.
    """
    centred = (samples - samples.mean()).astype(np.float32, copy=False)
    peak = float(max(centred.max(), -centred.min()))
    centred /= peak
    return centred, peak


def waveform_levels(centred: np.ndarray, peak: float) -> tuple[Measurement, Measurement, Measurement]:
    """The RMS, the crest factor and the kurtosis, from what `normalised` gives."""
    squares = np.square(centred)
    variance = float(squares.mean())
    kurtosis = float(np.square(squares, out=squares).mean()) / variance**2
    return RMS.of(peak * variance**0.5), CREST_FACTOR.of(variance**-0.5), KURTOSIS.of(kurtosis)


def band_levels(powers: np.ndarray, peak: float, top_hz: float) -> BandLevels:
    """From the power in each bin, from 0 Hz to `top_hz`, of samples that were divided by `peak`."""
    edges = np.linspace(0, len(powers), min(SPECTRUM_BANDS, len(powers)) + 1)[:-1].astype(int)
    levels_db = decibels(np.add.reduceat(powers, edges)) + 20 * np.log10(peak)
    return BandLevels(top_hz, tuple(levels_db.astype(float).round(2).tolist()))


class LevelMeter:
    """An `Instrument` with no limits and no findings of its own."""

    quantities: tuple[Quantity, ...] = (RMS, CREST_FACTOR, KURTOSIS)
    watched = None

    def span_s(self, context: Settings) -> float:
        return USUAL_SPAN_S

    def limits(self, context: Settings) -> tuple[Limit, ...]:
        return ()

    def observe(self, span: Span, limits: Mapping[str, Limit]) -> Observation:
        centred, peak = normalised(span.samples)
        length = min(len(centred), FRAME_SAMPLES)
        powers = welch(centred[None], 1.0, length)[0] / length
        return Observation(
            waveform_levels(centred, peak), spectrum=band_levels(powers, peak, span.sample_rate_hz / 2)
        )
