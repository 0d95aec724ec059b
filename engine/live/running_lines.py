"""The last minutes of one channel as a picture of lines, such as a LOFAR display. The task makes each row."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.figures.types import Axis, HeatMap
from engine.live.ring import Ring
from engine.messages import Message

ROW_S = 2.0
LOWEST_RATE_HZ = 100  # a slower signal has too few bins for lines to stand out from their floor
SHOWN_MIN = 5
ROWS = round(60 * SHOWN_MIN / ROW_S)
FEWEST_ROWS = ROWS // 5  # the picture's height grows with the signal, from a minute on


class RunningLines:
    def __init__(self, lines_of: Callable[[np.ndarray, float], HeatMap], sample_rate_hz: float) -> None:
        """`lines_of` is the task's `running_lines`."""
        self._lines_of, self._rate_hz = lines_of, sample_rate_hz
        self._rows: deque[HeatMap] = deque(maxlen=ROWS)
        self._next_frame = 0
        self.count = 0  # of rows, ever

    def advance(self, ring: Ring, channel: int) -> None:
        """Take in the samples that have come since the last call."""
        if self._rate_hz < LOWEST_RATE_HZ:
            return
        frames = round(ROW_S * self._rate_hz)
        self._next_frame = max(self._next_frame, ring.end - ring.size)
        while self._next_frame + frames <= ring.end:
            samples = ring.read(self._next_frame, self._next_frame + frames, channel)
            self._next_frame += frames
            if len(samples) == frames:
                self._rows.append(self._lines_of(np.nan_to_num(samples, posinf=0, neginf=0), self._rate_hz))
                self.count += 1

    def figure(self) -> HeatMap:
        """The newest row is at the top. There must be one."""
        rows = list(self._rows)
        values = np.zeros((max(len(rows), FEWEST_ROWS), rows[-1].values.shape[1]), np.float32)
        values[-len(rows) :] = [row.values[0] for row in rows]
        return replace(
            rows[-1], y=Axis(Message("Before now"), "min", (-len(values) * ROW_S / 60, 0)), values=values
        )
