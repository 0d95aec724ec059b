"""Boats passing a hydrophone: machinery tonals and propeller-modulated noise, over the sound of the sea."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engine.core.settings import Settings
from engine.dsp.fourier import irfft, rfft
from engine.progress import Progress
from engine.simulation.generator import Generator, Take, write_takes

BOATS = ("Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Rowan")
STRANGER, BACKGROUND = BOATS[-1], "background"
TAKE_S, PASSAGE_S = 15, 40


class _Boat:
    """A name is always the same boat."""

    def __init__(self, name: str, frequency_hz: np.ndarray) -> None:
        rng = np.random.default_rng(list(name.encode()))
        self.shaft_hz, self.blades = rng.uniform(3, 9), int(rng.integers(3, 6))
        firing_hz = rng.uniform(22, 70) * rng.choice(np.arange(1, 17), 8, replace=False)
        # These follow the speed.
        self.driven_hz = np.append(firing_hz, self.shaft_hz * self.blades * np.arange(1, 3))
        self.steady_hz = rng.uniform(50, 1200, 4)  # generators and pumps
        self.amplitudes = 0.006 * 10 ** rng.uniform(-0.5, 0.3, 14)
        hump = np.exp(-(np.log2((frequency_hz + 1) / rng.uniform(150, 2500)) ** 2))
        self.noise = 0.05 * (1 + 1.5 * hump) / (1 + frequency_hz / rng.uniform(500, 2000))


class VesselSimulator(Generator):
    """Each seed is another passage, with its own speed, range and weather."""

    sample_rate_hz = 32_000
    states = (BACKGROUND, *BOATS)
    chunk = 8000

    def __init__(self, state: str, seed: int | Sequence[int]) -> None:
        super().__init__(state, seed)
        frequency_hz = np.fft.rfftfreq(2 * self.chunk, 1 / self.sample_rate_hz)
        self._boats = {name: _Boat(name, frequency_hz) for name in BOATS}
        self._sea = self.rng.uniform(0.05, 0.07) / (1 + frequency_hz / 150) ** 0.8
        self._speed, self._closeness = self.rng.uniform(0.995, 1.005), self.rng.uniform(0.6, 1.2)
        self._closest_s = self.rng.uniform(0, TAKE_S)
        self._tail = np.zeros((2, self.chunk))

    def synthesise(self, time_s: np.ndarray) -> np.ndarray:
        boat = self._boats.get(self.state)
        sea, cavitation = self._noises(np.array([self._sea, boat.noise if boat else 0 * self._sea]))
        if boat is None:
            return sea
        from_closest_s = (time_s - self._closest_s + PASSAGE_S / 2) % PASSAGE_S - PASSAGE_S / 2
        turns = 2 * np.pi * boat.shaft_hz * self._speed * time_s
        beat = 1 + 0.15 * np.cos(turns) + 0.3 * np.cos(boat.blades * turns)
        cycles = time_s[:, None] * np.append(boat.driven_hz * self._speed, boat.steady_hz) % 1
        tonals = np.sin(2 * np.pi * cycles.astype(np.float32)) @ boat.amplitudes
        return sea + self._closeness / np.hypot(1, from_closest_s / 12) * (tonals + beat * cavitation)

    def _noises(self, shapes: np.ndarray) -> np.ndarray:
        """Coloured noise in half-overlapping pieces, whose sine tapers keep its power steady."""
        pieces = irfft(
            rfft(self.rng.standard_normal((2, 2 * self.chunk), np.float32)) * shapes, 2 * self.chunk
        )
        pieces *= np.sin(np.pi * (np.arange(2 * self.chunk) + 0.5) / (2 * self.chunk))
        joined, self._tail = pieces[:, : self.chunk] + self._tail, pieces[:, self.chunk :]
        return joined


def simulate(folder: Path, seed: int, size: int | None, settings: Settings, progress: Progress) -> None:
    """`size` passages (default 2) of nine boats and the background to train on; the test adds a tenth boat."""
    counts = {"train": size or 2, "test": -(-(size or 2) // 2)}
    takes = [
        Take(
            part,
            f"{part}-{state.lower()}-{number}",
            "unknown" if state == STRANGER else state,
            VesselSimulator(state, [seed, part == "test", code, number]),
            TAKE_S * VesselSimulator.sample_rate_hz,
        )
        for part, count in counts.items()
        for code, state in enumerate((*BOATS, BACKGROUND))
        for number in range(1, count + 1)
        if (part, state) != ("train", STRANGER)
    ]
    write_takes(folder, takes, progress)
