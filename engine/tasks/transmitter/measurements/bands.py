"""The spectrum of a whole span, and the power in its bands."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.dsp.spectrum import CACHE_SAMPLES, Spectrum, decibels, frequencies_hz, periodograms

LONGEST_FRAME = 1 << 15
SHORTEST_FRAME = 256
FRAME_SHARE = 0.3  # of the span, at most, so that several frames are averaged
LINE_BINS = 4  # on each side of its peak, these hold a line and most of what the taper spreads
OCCUPIED_SHARE = 0.99
BODY_SHARE = 0.8  # the middle of so much of the power is the signal's frequency, which noise moves little
TUNED_SHARE = 0.9  # with so much of the power in the channel about its centre, a capture is tuned to it


@dataclass(frozen=True)
class Band:
    middle_hz: float
    width_hz: float

    def moved(self, widths: int) -> "Band":
        return Band(self.middle_hz + widths * self.width_hz, self.width_hz)


@dataclass(frozen=True, eq=False)
class Survey:
    """Welch's estimate over all of a span. For I/Q, frequencies are offsets from the centre."""

    spectrum: Spectrum
    dirtiest_sample: int  # the middle of the frame that has the most power beside its strongest line

    @classmethod
    def of(cls, samples: np.ndarray, sample_rate_hz: float) -> "Survey":
        length = 1 << int(np.log2(FRAME_SHARE * len(samples)))
        length = min(max(length, SHORTEST_FRAME), LONGEST_FRAME, len(samples))
        # They overlap by half, or by a little more, so that the last one ends where the span does.
        count = 1 + int(np.ceil(2 * (len(samples) - length) / length))
        starts = np.linspace(0, len(samples) - length, count).round().astype(int)
        frames, batch = sliding_window_view(samples, length), CACHE_SAMPLES // length
        frequency_hz = frequencies_hz(length, sample_rate_hz, is_complex=np.iscomplexobj(samples))
        total = np.zeros(len(frequency_hz))
        beside_the_line = []
        for first in range(0, count, batch):
            densities = periodograms(frames[starts[first : first + batch]], 1.0)
            total += densities.sum(0)
            for density, peak in zip(densities, densities.argmax(1), strict=True):
                density[max(0, peak - LINE_BINS) : peak + LINE_BINS + 1] = 0
            beside_the_line.append(densities.sum(1))
        dirtiest = int(starts[np.concatenate(beside_the_line).argmax()]) + length // 2
        return cls(Spectrum(frequency_hz, total / count / sample_rate_hz), dirtiest)

    @property
    def bin_hz(self) -> float:
        return float(self.spectrum.frequency_hz[1] - self.spectrum.frequency_hz[0])

    def band_holding(self, share: float) -> Band:
        """The band that leaves equal parts of the rest of the power on each side."""
        below = np.append(0, np.cumsum(self.spectrum.psd))
        low_hz, high_hz = np.interp([(1 - share) / 2, (1 + share) / 2], below / below[-1], self._edges_hz)
        return Band(float(low_hz + high_hz) / 2, float(high_hz - low_hz))

    def power_in(self, band: Band) -> float:
        """A bin that an edge cuts is shared."""
        low_hz, high_hz = band.middle_hz - band.width_hz / 2, band.middle_hz + band.width_hz / 2
        return float(self.spectrum.psd @ np.diff(np.clip(self._edges_hz, low_hz, high_hz)))

    def covers(self, band: Band) -> bool:
        low_hz, high_hz = self._edges_hz[0] - self.bin_hz, self._edges_hz[-1] + self.bin_hz
        return bool(
            low_hz <= band.middle_hz - band.width_hz / 2 and band.middle_hz + band.width_hz / 2 <= high_hz
        )

    def is_tuned_to(self, width_hz: float) -> bool:
        """Whether the signal lies in the channel of this width about the centre."""
        return self.power_in(Band(0, width_hz)) > TUNED_SHARE * self.spectrum.psd.sum() * self.bin_hz

    def adjacent_power_db(self, channel: Band, side: int) -> float | None:
        """That of the next channel below (−1) or above (1), against this one's. None if the capture lacks it."""
        if not self.covers(channel.moved(side)) or channel.width_hz < 2 * LINE_BINS * self.bin_hz:
            return None
        return float(decibels(np.array(self.power_in(channel.moved(side)) / self.power_in(channel))))

    def far_power_db(self, channel: Band) -> float | None:
        """All that lies beyond the adjacent channels, against this one's. None if the capture has nothing there."""
        is_far = np.abs(self.spectrum.frequency_hz - channel.middle_hz) > 1.5 * channel.width_hz
        if not is_far.any() or channel.width_hz < 2 * LINE_BINS * self.bin_hz:
            return None
        return float(
            decibels(self.spectrum.psd[is_far].sum() * self.bin_hz / np.array(self.power_in(channel)))
        )

    @property
    def _edges_hz(self) -> np.ndarray:
        frequency_hz = self.spectrum.frequency_hz
        return np.append(frequency_hz, frequency_hz[-1] + self.bin_hz) - self.bin_hz / 2
