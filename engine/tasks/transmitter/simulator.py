"""A transmitter's output: one sideband of a mixer, clean or with one of four distortions, in noise."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engine.core.settings import Settings, setting
from engine.messages import Message
from engine.progress import Progress
from engine.simulation.generator import Generator, Take, write_takes

PAPER_STATES = ("normal", "flat_top", "interference")
MIXER_STATES = ("oscillator_leakage", "image")
CAPTURE_SAMPLES = 10_240
USUAL_SIZE = 10
OSCILLATOR_HZ = 1500
CARRIER_HZ = 2000
NEIGHBOUR_HZ = (2900, 3300)  # the range in which an interfering channel lies
AMPLITUDE = 0.12  # of the carrier, at the middle gain
CLIP_LEVEL = 0.85  # of the carrier's amplitude
SPUR_LEVEL = 0.15  # likewise


class Conditions(Settings):
    drift: float = setting(
        0.1,
        Message("Drift"),
        Message("How far the frequency may lie from nominal, as a share."),
        low=0,
        high=0.2,
    )
    gain_spread: float = setting(
        3, Message("Gain spread"), Message("The strongest capture over the weakest."), low=1, high=10
    )
    snr_db: float = setting(
        20, Message("SNR"), Message("Of the carrier over the noise."), unit="dB", low=0, high=120
    )
    mixer_faults: bool = setting(
        True, Message("Mixer faults"), Message("Add oscillator leakage and the image to the paper's states.")
    )


class TransmitterSimulator(Generator):
    """Each seed is another capture, with its own frequency, phase and gain."""

    sample_rate_hz = 48_000
    states = PAPER_STATES + MIXER_STATES

    def __init__(self, state: str, seed: int | Sequence[int], conditions: Conditions | None = None) -> None:
        super().__init__(state, seed)
        conditions = conditions or Conditions()
        self.carrier_hz = CARRIER_HZ * (1 + conditions.drift * self.rng.uniform(-1, 1))
        self._gain = AMPLITUDE * conditions.gain_spread ** self.rng.uniform(-0.5, 0.5)
        self._noise = 10 ** (-conditions.snr_db / 20) / np.sqrt(2)
        self._phases = self.rng.uniform(0, 2 * np.pi, 2)
        self._spurs_hz = {
            "interference": self.rng.uniform(*NEIGHBOUR_HZ),
            "oscillator_leakage": OSCILLATOR_HZ,
            "image": 2 * OSCILLATOR_HZ - self.carrier_hz,
        }

    def synthesise(self, time_s: np.ndarray) -> np.ndarray:
        output = np.sin(2 * np.pi * self.carrier_hz * time_s + self._phases[0])
        if self.state == "flat_top":
            output = np.clip(output, -CLIP_LEVEL, CLIP_LEVEL)
        elif self.state in self._spurs_hz:
            output += SPUR_LEVEL * np.sin(2 * np.pi * self._spurs_hz[self.state] * time_s + self._phases[1])
        return self._gain * (output + self._noise * self.rng.standard_normal(self.chunk))


def simulate(folder: Path, seed: int, size: int | None, settings: Conditions, progress: Progress) -> None:
    """`size` captures of each state to train on, and as many to test: by default the paper's twenty in all."""
    states = PAPER_STATES + MIXER_STATES if settings.mixer_faults else PAPER_STATES
    takes = [
        Take(
            manifest,
            f"{manifest}-{state}-{number}",
            state,
            TransmitterSimulator(state, [seed, manifest == "test", states.index(state), number], settings),
            CAPTURE_SAMPLES,
        )
        for manifest in ("train", "test")
        for number in range(1, (size or USUAL_SIZE) + 1)
        for state in (*states[1:], states[0])
    ]
    write_takes(folder, takes, progress)
