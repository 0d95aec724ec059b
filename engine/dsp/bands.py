"""A band of a signal of any length, or its envelope, computed a page at a time as it is read."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from engine.dsp.fourier import fast_length, fft, ifft
from engine.errors import InputError
from engine.messages import Message

Read: TypeAlias = Callable[[int, int], np.ndarray]  # gives the samples from a start to a stop
KAISER_BETA = 8.0  # 80 dB down outside the band
SKIRT_BINS = 5.1  # such a filter of n taps falls off over this many times the sample rate / n
SKIRT_SHARE = 0.05  # of the band's width
LONGEST_REACH = (
    1 << 16
)  # samples on each side; it bounds the work, and so the steepness in a very narrow band


class Band(NamedTuple):
    low_hz: float
    high_hz: float

    @property
    def width_hz(self) -> float:
        return self.high_hz - self.low_hz

    def overlaps(self, other: "Band") -> bool:
        return self.low_hz < other.high_hz and other.low_hz < self.high_hz


def filter_reach(sample_rate_hz: float, band: Band) -> int:
    """How many samples before and after it each filtered sample depends on."""
    return min(LONGEST_REACH, int(SKIRT_BINS * sample_rate_hz / (SKIRT_SHARE * band.width_hz) / 2) + 1)


def band_passed(read: Read, frames: int, sample_rate_hz: float, band: Band) -> Read:
    """A linear-phase filter with no delay, 6 dB down at the band's edges. Blank samples stay blank."""

    def read_band(start: int, stop: int) -> np.ndarray:
        analytic, is_complex = _analytic(read, frames, sample_rate_hz, band, start, stop)
        return analytic if is_complex else analytic.real

    return read_band


def enveloped(read: Read, frames: int, sample_rate_hz: float, band: Band) -> Read:
    """The amplitude of what `band_passed` gives, at the same rate."""
    if band.low_hz >= sample_rate_hz / 2 or band.high_hz <= -sample_rate_hz / 2:
        raise InputError(Message("The band lies beyond the frequencies that this signal holds."))
    return lambda start, stop: np.abs(_analytic(read, frames, sample_rate_hz, band, start, stop)[0])


def _analytic(
    read: Read, frames: int, sample_rate_hz: float, band: Band, start: int, stop: int
) -> tuple[np.ndarray, bool]:
    """The band's complex signal from `start` to `stop`, and whether the samples were complex themselves."""
    reach, start, stop = filter_reach(sample_rate_hz, band), max(0, start), min(stop, frames)
    first = max(0, start - reach)
    samples = read(first, max(first, min(frames, stop + reach)))
    is_complex, is_finite = np.iscomplexobj(samples), np.isfinite(samples)
    if start >= stop or not is_finite.any():
        return np.full(max(0, stop - start), np.nan, np.complex64), is_complex
    # A real signal's offset is in no band, and would ring at the recording's ends.
    offset = 0 if is_complex else samples[is_finite].mean()
    clean = np.where(is_finite, samples - offset, 0).astype(np.complex64)
    length = fast_length(len(clean) + 2 * reach)
    passed = ifft(fft(clean, length) * _response(length, sample_rate_hz, band))[reach : reach + len(clean)]
    passed[~is_finite] = np.nan
    return passed[start - first : stop - first] * (1 if is_complex else 2), is_complex


@lru_cache(maxsize=3)
def _response(length: int, sample_rate_hz: float, band: Band) -> np.ndarray:
    """Of a Kaiser-windowed low-pass filter, moved up to the band's middle, in a transform of this length."""
    reach = filter_reach(sample_rate_hz, band)
    low_hz, high_hz = np.clip(band, -sample_rate_hz / 2, sample_rate_hz / 2)
    time_s = np.arange(-reach, reach + 1) / sample_rate_hz
    low_pass = np.sinc((high_hz - low_hz) * time_s) * np.kaiser(len(time_s), KAISER_BETA)
    taps = low_pass / low_pass.sum() * np.exp(1j * np.pi * (low_hz + high_hz) * time_s)
    return (fft(taps, length) * np.sqrt(length)).astype(np.complex64)
