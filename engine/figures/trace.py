"""A waveform that is ready to draw: single samples, or the outline of many."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.formatting import number_text
from engine.figures.types import Series
from engine.messages import Message

LARGEST_DRAWN = 1e30  # greater values, like blanks, are left out: they overflow a plot's arithmetic


def outlined(samples: np.ndarray) -> np.ndarray:
    """What an outline is drawn of: real samples themselves, and the magnitude of complex ones."""
    return np.abs(samples) if np.iscomplexobj(samples) else samples


@dataclass(frozen=True, eq=False)
class Trace:
    """The least and the greatest sample in each column of a plot. All three arrays are (columns,)."""

    time_s: np.ndarray
    low: np.ndarray
    high: np.ndarray
    is_magnitude: bool = False  # as the outline of a complex signal is
    quadrature: "Trace | None" = None  # where these are the samples of I, those of Q

    @classmethod
    def of_samples(cls, time_s: np.ndarray, samples: np.ndarray) -> "Trace":
        """Real or complex."""
        if not np.iscomplexobj(samples):
            return cls(time_s, samples, samples)
        in_phase = samples.real
        return cls(time_s, in_phase, in_phase, quadrature=cls.of_samples(time_s, samples.imag))

    @property
    def quantity_name(self) -> str:
        return Message("Magnitude") if self.is_magnitude else Message("Amplitude")

    @property
    def is_samples(self) -> bool:
        """Whether each column is a single sample, which is said by giving one array as `low` and `high`."""
        return self.low is self.high

    @cached_property
    def limits(self) -> tuple[float, float] | None:
        """The range of the finite values, widened if they are all equal."""
        values = np.concatenate(
            [self.low, self.high, self.quadrature.low if self.quadrature else self.low[:0]]
        )
        values = values[np.abs(values) < LARGEST_DRAWN]
        if not len(values):
            return None
        # A magnitude is shown from zero, or a steady carrier's noise would fill the plot.
        low, high = 0.0 if self.is_magnitude else float(values.min()), float(values.max())
        return (low, high) if low < high else (low - 1, high + 1)

    def series(self) -> tuple[Series, ...]:
        """For a chart: the samples, or the two edges of the outline."""
        if self.quadrature:
            return Series("I", self.time_s, self.low), Series("Q", self.time_s, self.quadrature.low)
        if self.is_samples:
            return (Series(Message("sample"), self.time_s, self.low),)
        return Series(Message("least"), self.time_s, self.low), Series(
            Message("greatest"), self.time_s, self.high
        )

    def readout(self, column: int, time: str, unit: str) -> str:
        """The values in one column, after its `time`."""
        low, high = number_text(self.low[column]), number_text(self.high[column])
        if self.quadrature:
            quadrature = number_text(self.quadrature.low[column])
            return Message("{time}: I {i}, Q {q} {unit}", time=time, i=low, q=quadrature, unit=unit)
        if self.is_samples:
            return f"{time}: {low} {unit}"
        return Message("{time}: {low} to {high} {unit}", time=time, low=low, high=high, unit=unit)

    def segments(self) -> np.ndarray:
        """The straight lines that draw it, (lines, 4), each as x0, y0, x1, y1."""
        if self.is_samples:
            lines = np.column_stack([self.time_s[:-1], self.low[:-1], self.time_s[1:], self.low[1:]])
        else:
            lines = self._upright_lines()
        return lines[(np.abs(lines) < LARGEST_DRAWN).all(1)]

    def _upright_lines(self) -> np.ndarray:
        """One through each column, lengthened to meet the column before it so that a steep edge has no gap.

        Where the signal is flat the line would have no length, so it runs level to the next column.
        """
        high_before = np.nan_to_num(np.append(self.high[0], self.high[:-1]), nan=np.inf)
        low_before = np.nan_to_num(np.append(self.low[0], self.low[:-1]), nan=-np.inf)
        low, high = np.minimum(self.low, high_before), np.maximum(self.high, low_before)
        next_time_s = np.append(self.time_s[1:], self.time_s[-1])
        return np.column_stack([self.time_s, low, np.where(low == high, next_time_s, self.time_s), high])
