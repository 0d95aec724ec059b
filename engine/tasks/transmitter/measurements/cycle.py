"""The mean of all the cycles of a tone, which shows its shape under the noise."""

from dataclasses import dataclass

import numpy as np

from engine.tasks.transmitter.measurements.tones import ToneFit

CYCLE_POINTS = 48


@dataclass(frozen=True, eq=False)
class Cycle:
    """One cycle of the first tone, from its rising zero crossing."""

    degrees: np.ndarray
    mean: np.ndarray  # of all the cycles, at each of those phases
    sine: np.ndarray  # the fitted one


def averaged_cycle(samples: np.ndarray, sample_rate_hz: float, measured: ToneFit) -> Cycle:
    """Lay all the cycles of `samples` over one another. `measured` must be of the same samples."""
    time_s = (np.arange(len(samples)) - (len(samples) - 1) / 2) / sample_rate_hz
    # The phase is a cosine's, and a sine rises through zero a quarter of a turn earlier.
    turns = (measured.lines_hz[0] * time_s + measured.phase / (2 * np.pi) + 0.25) % 1
    slots = np.minimum(turns * CYCLE_POINTS, CYCLE_POINTS - 1).astype(int)
    counts = np.bincount(slots)

    def mean_in_slots(values: np.ndarray) -> np.ndarray:
        return np.bincount(slots, values)[counts > 0] / counts[counts > 0]

    slot_turns = mean_in_slots(turns)
    sine = samples.mean() + measured.amplitude * np.sin(2 * np.pi * slot_turns)
    return Cycle(360 * slot_turns, mean_in_slots(samples), sine)
