"""Welch spectra, and what is read off them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.core.threads import CORES, in_parallel
from engine.dsp.fourier import fft, power, rfft
from engine.messages import Message

Taper = Literal["hann", "hamming", "blackman-harris", "flat-top", "rectangular"]
# Each window is a sum of cosines, with these weights. They are those of `scipy.signal.get_window`.
_TAPER_COSINES = {
    "hann": (0.5, -0.5),
    "hamming": (0.54, 0.54 - 1),
    "blackman-harris": (0.35875, -0.48829, 0.14128, -0.01168),
    "flat-top": (0.21557895, -0.41663158, 0.277263158, -0.083578947, 0.006947368),
    "rectangular": (1.0,),
}
WORTH_THREADS = 1 << 21  # samples, above which threads outweigh their overhead
CACHE_SAMPLES = 1 << 18  # frames are transformed in batches that fit the processor's cache
LEAST_BATCH_FRAMES = 8  # however long they are, because several transform faster than one at a time
TINY_POWER = 1e-30  # −300 dB stands in for silence
MEL_CORNER_HZ = 700  # the mel scale is linear below this, and logarithmic above
MEDIAN_STRIDE = 4  # a running median is a slow curve, so it is computed only at every so many points
EDGE_MARGIN_BINS = 1e-6  # keeps the highest edge of a band inside the last bin
TINY_WIDTH_BINS = 1e-9  # stands in for the width of a band that lies beyond the spectrum
MOST_PEAK_CANDIDATES = 500  # the highest local maxima, among which separate peaks are sought
# Peaks are separate when they are further apart than both of these.
PEAK_GAP_BINS = 3  # the width of one tone under the taper
PEAK_GAP_PERCENT = 1  # of the spectrum, so that their labels do not overlap


@dataclass(frozen=True, eq=False)
class Spectrum:
    frequency_hz: np.ndarray
    psd: np.ndarray  # in unit²/Hz: one-sided, or two-sided for a complex signal
    notes: tuple[str, ...] = ()  # messages, such as on frames that were left out
    greatest_psd: np.ndarray | None = None  # of any one frame, if that was asked for

    @property
    def level_db(self) -> np.ndarray:
        return decibels(self.psd)


class Peak(NamedTuple):
    frequency_hz: float
    level_db: float


def decibels(powers: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.maximum(powers, TINY_POWER))


@lru_cache(maxsize=16)
def taper(length: int, kind: Taper = "hann") -> np.ndarray:
    """The periodic window, scaled to a mean square of one."""
    phase = 2 * np.pi * np.arange(length) / length
    window = np.zeros(length)
    for order, weight in enumerate(_TAPER_COSINES[kind]):
        window += weight * np.cos(order * phase)
    return (window / np.sqrt(np.mean(window**2))).astype(np.float32)


def frames_of(samples: np.ndarray, length: int) -> np.ndarray:
    """A view (..., frames, length) of the samples, cut into frames of `length` that overlap by half."""
    return sliding_window_view(samples, length, axis=-1)[..., :: _hop(length), :]


def _hop(length: int) -> int:
    """The samples from the start of one frame to that of the next."""
    return length - length // 2


def frequencies_hz(length: int, sample_rate_hz: float, *, is_complex: bool = False) -> np.ndarray:
    """Of the bins that frames of `length` give. For a complex signal they are offsets from its centre."""
    bins = np.arange(length) - length // 2 if is_complex else np.arange(length // 2 + 1)
    return bins * (sample_rate_hz / length)


def periodograms(
    frames: np.ndarray, sample_rate_hz: float, kind: Taper = "hann", bins: int | None = None
) -> np.ndarray:
    """The density, in unit²/Hz, of each frame (..., length); only the first `bins` if given.

    That of a real frame is one-sided, less its mean. That of a complex frame is two-sided, in rising frequency,
    and keeps its mean, which is the carrier at the centre.
    """
    length = frames.shape[-1]
    if np.iscomplexobj(frames):
        with np.errstate(invalid="ignore", over="ignore"):
            weights = taper(length, kind) * np.float32(sample_rate_hz**-0.5)
            density = power(fft(frames.astype(np.complex64, copy=False) * weights))
        return np.fft.fftshift(density, axes=-1)[..., :bins]
    with np.errstate(invalid="ignore", over="ignore"):
        centred = (frames - frames.mean(-1, keepdims=True)).astype(np.float32, copy=False)
        centred *= taper(length, kind) * np.float32((2 / sample_rate_hz) ** 0.5)
        density = power(rfft(centred)[..., :bins])
    # The bins at zero and at the Nyquist frequency have no mirror image to add.
    density[..., 0] /= 2
    if length % 2 == 0 and density.shape[-1] > length // 2:
        density[..., -1] /= 2
    return density


def welch(
    windows: np.ndarray, sample_rate_hz: float, length: int, kind: Taper = "hann", bins: int | None = None
) -> np.ndarray:
    """Welch's estimate (n, bins) for each of `windows` (n, samples): the mean `periodograms` of frames of `length`."""
    batch_size = max(1, CACHE_SAMPLES // (2 * windows.shape[1]))  # the overlap doubles the samples

    def averaged(rows: np.ndarray) -> np.ndarray:
        batches = (
            frames_of(rows[start : start + batch_size], length) for start in range(0, len(rows), batch_size)
        )
        return np.concatenate([periodograms(batch, sample_rate_hz, kind, bins).mean(1) for batch in batches])

    if windows.size < WORTH_THREADS or len(windows) < CORES:
        return averaged(windows)
    return np.concatenate([*in_parallel(averaged, np.array_split(windows, CORES))])


def welch_of_blocks(
    blocks: Iterable[np.ndarray],
    sample_rate_hz: float,
    length: int,
    *,
    is_complex: bool = False,
    kind: Taper = "hann",
    holds_peaks: bool = False,
) -> Spectrum:
    """Welch's estimate of a signal that comes in consecutive `blocks`, from frames of `length`.

    It equals `scipy.signal.welch` of the joined blocks, except that frames which are not finite are left out.
    """
    frequency_hz = frequencies_hz(length, sample_rate_hz, is_complex=is_complex)
    bins, batch_size = len(frequency_hz), max(LEAST_BATCH_FRAMES, CACHE_SAMPLES // length)

    def summed(frames: np.ndarray) -> _DensitySum:
        density, greatest, used = np.zeros(bins), np.zeros(bins), 0
        for start in range(0, len(frames), batch_size):
            densities = periodograms(frames[start : start + batch_size], sample_rate_hz, kind)
            finite = np.isfinite(densities[:, 0])
            densities = densities if finite.all() else densities[finite]
            density += densities.sum(0)
            used += len(densities)
            if holds_peaks:
                greatest = np.maximum(greatest, densities.max(0, initial=0))
        return _DensitySum(density, greatest, used, len(frames))

    nothing = _DensitySum(np.zeros(bins), np.zeros(bins), 0, 0)
    total = sum(in_parallel(summed, _frames_across(blocks, length)), nothing)
    psd = total.density / total.used_frames if total.used_frames else np.full(bins, np.nan)
    greatest_psd = total.greatest if holds_peaks else None
    if total.used_frames == total.frames:
        return Spectrum(frequency_hz, psd, (), greatest_psd)
    note = Message(
        "{skipped:,} of {frames:,} frames hold blank or infinite samples and are left out.",
        skipped=total.frames - total.used_frames,
        frames=total.frames,
    )
    return Spectrum(frequency_hz, psd, (note,), greatest_psd)


@dataclass(frozen=True, eq=False)
class _DensitySum:
    density: np.ndarray  # summed over the frames that are used
    greatest: np.ndarray
    used_frames: int
    frames: int

    def __add__(self, other: "_DensitySum") -> "_DensitySum":
        return _DensitySum(
            self.density + other.density,
            np.maximum(self.greatest, other.greatest),
            self.used_frames + other.used_frames,
            self.frames + other.frames,
        )


def _frames_across(blocks: Iterable[np.ndarray], length: int) -> Iterator[np.ndarray]:
    """The frames of the joined blocks, a batch at a time. A frame may span two blocks."""
    rest = np.empty(0, np.float32)
    for block in blocks:
        rest = np.concatenate([rest, block])
        if len(rest) >= length:
            frames = frames_of(rest, length)
            yield frames
            rest = rest[len(frames) * _hop(length) :]


def band_means(psd: np.ndarray, bin_hz: float, edges_hz: np.ndarray) -> np.ndarray:
    """The mean (..., bands) of `psd` (..., bins) between consecutive edges. A bin that an edge cuts is shared."""
    # Bin n spans n to n + 1.
    positions = np.clip(edges_hz / bin_hz + 0.5, 0, psd.shape[-1] - EDGE_MARGIN_BINS)
    cut_bins = positions.astype(int)
    below_edges = np.cumsum(psd[..., : cut_bins[-1] + 1], axis=-1, dtype=float)[..., cut_bins]
    below_edges -= psd[..., cut_bins] * (1 - positions + cut_bins)
    return (np.diff(below_edges) / np.maximum(np.diff(positions), TINY_WIDTH_BINS)).astype(np.float32)


def mel_edges_hz(low_hz: float, high_hz: float, bands: int) -> np.ndarray:
    """The edges (bands + 1,) of bands that are equally wide on the mel scale."""
    return np.geomspace(MEL_CORNER_HZ + low_hz, MEL_CORNER_HZ + high_hz, bands + 1) - MEL_CORNER_HZ


def running_median(rows: np.ndarray, width: int) -> np.ndarray:
    """The median of `width` neighbours along each of `rows` (n, points), in steps of `MEDIAN_STRIDE` points."""
    padded = np.pad(rows, ((0, 0), (width // 2, width // 2 + MEDIAN_STRIDE)), mode="reflect")
    neighbours = sliding_window_view(padded, width, axis=1)[:, MEDIAN_STRIDE // 2 :: MEDIAN_STRIDE]
    medians = np.sort(neighbours, axis=2)[:, :, width // 2]
    return np.repeat(medians, MEDIAN_STRIDE, axis=1)[:, : rows.shape[1]]


def strongest_peaks(spectrum: Spectrum, count: int) -> list[Peak]:
    """At most `count` well-separated peaks, the highest first. A parabola places each between the bins."""
    level_db = spectrum.level_db
    maxima = np.flatnonzero((level_db[1:-1] > level_db[:-2]) & (level_db[1:-1] >= level_db[2:])) + 1
    least_gap = max(PEAK_GAP_BINS, len(level_db) * PEAK_GAP_PERCENT // 100)
    chosen: list[int] = []
    for index in maxima[np.argsort(-level_db[maxima])][:MOST_PEAK_CANDIDATES]:
        if len(chosen) < count and all(abs(index - other) > least_gap for other in chosen):
            chosen.append(index)
    peaks = []
    for index in chosen:
        left, top, right = level_db[index - 1 : index + 2]
        shift = 0.5 * (left - right) / (left - 2 * top + right)
        bin_hz = spectrum.frequency_hz[1] - spectrum.frequency_hz[0]
        peaks.append(Peak(float(spectrum.frequency_hz[0] + (index + shift) * bin_hz), float(top)))
    return peaks
