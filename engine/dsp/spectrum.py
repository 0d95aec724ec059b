"""Welch spectra, and what is read off them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.core.threads import CORES, in_parallel
from engine.dsp.fourier import power, rfft

Taper = Literal["hann", "hamming"]
_TAPER_MEANS = {"hann": 0.5, "hamming": 0.54}
WORTH_THREADS = 1 << 21  # samples
CACHE_SAMPLES = 1 << 18  # frames are transformed in batches that fit the processor's cache
TINY_POWER = 1e-30


@dataclass(frozen=True, eq=False)
class Spectrum:
    frequency_hz: np.ndarray
    psd: np.ndarray  # one-sided, in unit²/Hz
    notes: tuple[str, ...] = ()

    @property
    def level_db(self) -> np.ndarray:
        return decibels(self.psd)


def decibels(powers: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.maximum(powers, TINY_POWER))


@lru_cache(maxsize=16)
def taper(length: int, kind: Taper = "hann") -> np.ndarray:
    """The periodic window, scaled to a mean square of one."""
    mean = _TAPER_MEANS[kind]
    window = mean - (1 - mean) * np.cos(2 * np.pi * np.arange(length) / length)
    return (window / np.sqrt(np.mean(window**2))).astype(np.float32)


def frames_of(samples: np.ndarray, length: int) -> np.ndarray:
    """A view (..., frames, length) of the samples at half overlap."""
    return sliding_window_view(samples, length, axis=-1)[..., :: length - length // 2, :]


def periodograms(
    frames: np.ndarray, sample_rate_hz: float, kind: Taper = "hann", bins: int | None = None
) -> np.ndarray:
    """The one-sided density of each frame (..., length), less its mean; only the first `bins` if given."""
    length = frames.shape[-1]
    with np.errstate(invalid="ignore", over="ignore"):
        centred = (frames - frames.mean(-1, keepdims=True)).astype(np.float32, copy=False)
        centred *= taper(length, kind) * np.float32((2 / sample_rate_hz) ** 0.5)
        density = power(rfft(centred)[..., :bins])
    density[..., 0] /= 2
    if length % 2 == 0 and density.shape[-1] > length // 2:
        density[..., -1] /= 2
    return density


def welch(
    windows: np.ndarray, sample_rate_hz: float, length: int, kind: Taper = "hann", bins: int | None = None
) -> np.ndarray:
    """Welch's estimate (n, bins) for each of `windows` (n, samples), from frames of `length`."""
    step = max(1, CACHE_SAMPLES // (2 * windows.shape[1]))

    def averaged(share: np.ndarray) -> np.ndarray:
        batches = (frames_of(share[at : at + step], length) for at in range(0, len(share), step))
        return np.concatenate([periodograms(batch, sample_rate_hz, kind, bins).mean(1) for batch in batches])

    if windows.size < WORTH_THREADS or len(windows) < CORES:
        return averaged(windows)
    return np.concatenate([*in_parallel(averaged, np.array_split(windows, CORES))])


def welch_of_blocks(blocks: Iterable[np.ndarray], sample_rate_hz: float, length: int) -> Spectrum:
    """Welch's estimate of a signal of any length, equal to `scipy.signal.welch` of the joined blocks."""

    def summed(frames: np.ndarray) -> tuple[np.ndarray, int, int]:
        total, used = np.zeros(length // 2 + 1), 0
        step = max(8, CACHE_SAMPLES // length)
        for at in range(0, len(frames), step):
            densities = periodograms(frames[at : at + step], sample_rate_hz)
            finite = np.isfinite(densities[:, 0])
            total += (densities if finite.all() else densities[finite]).sum(0)
            used += int(finite.sum())
        return total, used, len(frames)

    total, used, count = np.zeros(length // 2 + 1), 0, 0
    for part, part_used, part_count in in_parallel(summed, _frames_across(blocks, length)):
        total, used, count = total + part, used + part_used, count + part_count
    frequency_hz = np.arange(len(total)) * (sample_rate_hz / length)
    skipped = (f"{count - used:,} of {count:,} frames hold blank or infinite samples and are left out.",)
    return Spectrum(frequency_hz, total / used if used else total * np.nan, skipped if used < count else ())


def _frames_across(blocks: Iterable[np.ndarray], length: int) -> Iterator[np.ndarray]:
    rest = np.empty(0, np.float32)
    for block in blocks:
        rest = np.concatenate([rest, block])
        if len(rest) >= length:
            frames = frames_of(rest, length)
            yield frames
            rest = rest[len(frames) * (length - length // 2) :]


def band_means(psd: np.ndarray, bin_hz: float, edges_hz: np.ndarray) -> np.ndarray:
    """The mean density between consecutive edges. A bin that an edge cuts is shared in proportion."""
    position = np.clip(edges_hz / bin_hz + 0.5, 0, psd.shape[-1] - 1e-6)
    whole = position.astype(int)
    before = np.cumsum(psd[..., : whole[-1] + 1], axis=-1, dtype=float)[..., whole]
    before -= psd[..., whole] * (1 - position + whole)
    return (np.diff(before) / np.maximum(np.diff(position), 1e-9)).astype(np.float32)


def mel_edges_hz(low_hz: float, high_hz: float, bands: int) -> np.ndarray:
    return np.geomspace(700 + low_hz, 700 + high_hz, bands + 1) - 700


def running_median(rows: np.ndarray, width: int) -> np.ndarray:
    """The median of `width` neighbours along each row. It is a slow curve, so every fourth point serves."""
    padded = np.pad(rows, ((0, 0), (width // 2, width // 2 + 4)), mode="reflect")
    medians = np.sort(sliding_window_view(padded, width, axis=1)[:, 2::4], axis=2)[:, :, width // 2]
    return np.repeat(medians, 4, axis=1)[:, : rows.shape[1]]


def strongest_peaks(spectrum: Spectrum, count: int) -> list[tuple[float, float]]:
    """The (frequency in Hz, level in dB) of the highest well-separated peaks, interpolated between bins."""
    level = spectrum.level_db
    inner = np.flatnonzero((level[1:-1] > level[:-2]) & (level[1:-1] >= level[2:])) + 1
    chosen: list[int] = []
    for index in inner[np.argsort(-level[inner])][:500]:
        if len(chosen) < count and all(abs(index - other) > max(3, len(level) // 100) for other in chosen):
            chosen.append(index)
    peaks = []
    for index in chosen:
        left, top, right = level[index - 1 : index + 2]
        shift = 0.5 * (left - right) / (left - 2 * top + right)
        peaks.append((float((index + shift) * spectrum.frequency_hz[1]), float(top)))
    return peaks
