"""A rolling bearing: impacts that ring a resonance, with slip, over shaft lines and noise."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from engine.core.settings import Settings
from engine.dsp.fourier import irfft, rfft
from engine.progress import Progress
from engine.simulation.generator import Generator, Take, write_takes

MULTIPLES = {"bpfo": 3.5848, "bpfi": 5.4152, "bsf": 2.3567, "ftf": 0.39828}  # nine balls, as in a 6205
UNITS_PER_G = 0.05
# Each fault's impacts for one turn of the shaft, and how often it passes through the load zone.
_FAULTS = {
    "outer": (MULTIPLES["bpfo"], 0.0),
    "inner": (MULTIPLES["bpfi"], 1.0),
    "ball": (2 * MULTIPLES["bsf"], MULTIPLES["ftf"]),
}
SLIP = 0.01  # the scatter of the time between impacts
RING_SAMPLES = 256
TAKE_S = 6


class BearingSimulator(Generator):
    """Each seed is another bearing on the same kind of machine, with its own speed and resonance."""

    sample_rate_hz = 12_000
    states = ("normal", *_FAULTS)

    def __init__(self, state: str, seed: int | Sequence[int]) -> None:
        super().__init__(state, seed)
        self.rpm = round(self.rng.uniform(1450, 1800))
        self._shaft_hz = self.rpm / 60 * self.rng.uniform(0.997, 1.003)
        self._impact_g = self.rng.uniform(0.35, 0.9)
        self._noise_g = self.rng.uniform(0.07, 0.09)
        self._orders = np.array([1, 2, 3, 12, 24, 36])  # unbalance, misalignment and a fan's blades
        self._lines_g = np.array([0.05, 0.03, 0.015, 0.04, 0.02, 0.012]) * self.rng.uniform(0.7, 1.3, 6)
        self._phases = self.rng.uniform(0, 2 * np.pi, 6)
        ring_s = np.arange(RING_SAMPLES) / self.sample_rate_hz
        ring = np.exp(-900 * ring_s) * np.sin(2 * np.pi * self.rng.uniform(2800, 3400) * ring_s)
        self._ring = rfft(ring, 2 * self.chunk) * np.sqrt(2 * self.chunk)
        self._tail = np.zeros(self.chunk)
        self._next_impact_s = 0.0

    @property
    def context(self) -> dict[str, Any]:
        return {"rpm": self.rpm, **MULTIPLES, "units_per_g": UNITS_PER_G}

    def synthesise(self, time_s: np.ndarray) -> np.ndarray:
        roughness = 0.3 * self._noise_g * self.rng.standard_normal(self.chunk)
        rung = irfft(rfft(self._impacts(time_s) + roughness, 2 * self.chunk) * self._ring, 2 * self.chunk)
        ringing, self._tail = rung[: self.chunk] + self._tail, rung[self.chunk :]
        lines = (
            np.sin(2 * np.pi * self._shaft_hz * time_s[:, None] * self._orders + self._phases) @ self._lines_g
        )
        return UNITS_PER_G * (ringing + lines + self._noise_g * self.rng.standard_normal(self.chunk))

    def _impacts(self, time_s: np.ndarray) -> np.ndarray:
        impacts = np.zeros(self.chunk)
        if self.state in _FAULTS:
            per_turn, loadings_per_turn = _FAULTS[self.state]
            at_s = max(self._next_impact_s, time_s[0])
            while (index := int((at_s - time_s[0]) * self.sample_rate_hz)) < self.chunk:
                load = 0.6 + 0.4 * np.cos(2 * np.pi * loadings_per_turn * self._shaft_hz * at_s)
                impacts[index] = self._impact_g * load * self.rng.uniform(0.8, 1.2)
                at_s += (1 + SLIP * self.rng.standard_normal()) / (per_turn * self._shaft_hz)
            self._next_impact_s = at_s
        return impacts


def simulate(folder: Path, seed: int, size: int | None, settings: Settings, progress: Progress) -> None:
    """`size` bearings of each state to train on (default 4), and half as many others to test."""
    counts = {"train": size or 4, "test": -(-(size or 4) // 2)}
    takes = [
        Take(
            part,
            f"{part}-{state}-{number}",
            state,
            BearingSimulator(state, [seed, part == "test", code, number]),
            TAKE_S * BearingSimulator.sample_rate_hz,
        )
        for part, count in counts.items()
        for code, state in enumerate(reversed(BearingSimulator.states))
        for number in range(1, count + 1)
    ]
    write_takes(folder, takes, progress)
