"""A counter that leaps to another level and stays there.

What is expected of it soon follows, so that other faults still show. Its incident must not be taken to be over.
"""

from dataclasses import dataclass

import numpy as np

from engine.learners.departures.bursts import FAR_PEAKS
from engine.learners.departures.lapses import runs_in
from engine.learners.departures.levels import DAY_S
from engine.learners.departures.norm import PAST_ROWS
from engine.pipelines.tables.incidents.device import Device

LEAST_PEAKS = FAR_PEAKS / 2
LEAST_PEAK_SHARE = 0.2  # of the typical peak, however calm the rows before a step were
NEAR_ROWS = 500
STEADY_ROWS = 3  # that show a counter to be at one level or the other
LONGEST_STANDING_S = 7 * DAY_S  # a counter that stays away for longer is taken to belong there


@dataclass(frozen=True)
class Step:
    counter: int
    before: float
    after: float
    is_far: bool  # so far out that it is a fault throughout, and not merely another level

    @classmethod
    def of(cls, device: Device, first: int, last: int) -> "Step | None":
        """Of the counter that is furthest out in these rows, if most of them have it well out."""
        before, values = device.departures.expected[first], device.values[first : last + 1]
        if len(values) < STEADY_ROWS:
            return None
        after = np.sort(values, axis=0)[len(values) // 2]
        sizes, peaks = np.fmax(np.abs(after - before), 0), device.norm.bursts.peaks
        # A step that fills most of the log has swollen the counter's typical peak, so the rows before it count too.
        earlier = slice(max(0, first - device.norm.window_rows), max(0, first - PAST_ROWS))
        residuals = np.abs(device.values[earlier] - device.departures.expected[earlier])
        in_peaks = sizes / np.clip(np.fmax.reduce(residuals, initial=0), LEAST_PEAK_SHARE * peaks, peaks)
        counter = int(in_peaks.argmax())
        if in_peaks[counter] < LEAST_PEAKS:
            return None
        is_far = bool(sizes[counter] >= FAR_PEAKS * peaks[counter])
        return cls(counter, float(before[counter]), float(after[counter]), is_far)

    def is_back(self, values: np.ndarray) -> np.ndarray:
        """Whether each of the counter's `values` has come at least half of the way back."""
        return (values - self.after) / (self.before - self.after) >= 0.5

    def return_after(self, device: Device, row: int) -> int | None:
        """The first later row from which it is back. None if the log ends first."""
        for ahead in (NEAR_ROWS, len(device.values)):  # most are soon back, and the log may be long
            starts, lengths = runs_in(self.is_back(device.values[row + 1 : row + 1 + ahead, self.counter]))
            is_steady = (lengths >= STEADY_ROWS) | (row + 1 + starts + lengths == len(device.values))
            if is_steady.any():
                return row + 1 + int(starts[is_steady][0])
        return None
