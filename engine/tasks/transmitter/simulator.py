"""A transmitter's output: one sideband of a mixer, or I/Q from a modulator; clean or distorted, in noise."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from engine.core.settings import Settings, setting
from engine.messages import Message
from engine.progress import Progress
from engine.simulation.generator import Generator, Take, write_takes

PAPER_STATES = ("normal", "flat_top", "interference")
MIXER_STATES = ("oscillator_leakage", "image")
IQ_STATES = ("normal", "image", "oscillator_leakage", "compression", "clipped_q")
CAPTURE_SAMPLES = 10_240
USUAL_SIZE = 10
OSCILLATOR_HZ = 1500
CARRIER_HZ = 2000
NEIGHBOUR_HZ = (2900, 3300)  # the range in which an interfering channel lies
AMPLITUDE = 0.12  # of the carrier, at the middle gain
CLIP_LEVEL = 0.85  # of the carrier's amplitude
SPUR_LEVEL = 0.15  # likewise
IQ_CENTRE_HZ = 14_200_000
SAMPLES_A_SYMBOL = 8
ROLL_OFF, PULSE_SYMBOLS = 0.35, 12  # of the raised cosine that shapes the symbols, and its length
SATURATION = 0.8  # of a compressed amplifier, against the RMS of its drive
AM_PM_RAD = 0.15  # its phase shift at that RMS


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
    signal: Literal["real", "iq_tone", "iq_qpsk"] = setting(
        "real", Message("Signal"), Message("A real tone, or I/Q that carries a tone or QPSK.")
    )


class TransmitterSimulator(Generator):
    """Each seed is another capture, with its own frequency, phase and gain."""

    sample_rate_hz = 48_000
    states: tuple[str, ...] = PAPER_STATES + MIXER_STATES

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


class IqSimulator(TransmitterSimulator):
    """A tone beside the centre, or QPSK about it, through a modulator and an amplifier."""

    states = IQ_STATES
    is_complex, centre_hz = True, IQ_CENTRE_HZ

    def __init__(self, state: str, seed: int | Sequence[int], conditions: Conditions | None = None) -> None:
        super().__init__(state, seed, conditions)
        self._is_modulated = conditions is not None and conditions.signal == "iq_qpsk"
        self._symbols = self._new_symbols(PULSE_SYMBOLS)  # those whose pulses reach into the next chunk

    def synthesise(self, time_s: np.ndarray) -> np.ndarray:
        if self._is_modulated:
            wanted = self._qpsk()
        else:
            wanted = np.exp(1j * (2 * np.pi * self.carrier_hz * time_s + self._phases[0]))
        noise = self.rng.standard_normal(2 * self.chunk).view(complex)
        return self._gain * (self._distorted(wanted) + self._noise * noise)

    def _distorted(self, wanted: np.ndarray) -> np.ndarray:
        spur = SPUR_LEVEL * np.exp(1j * self._phases[1])
        match self.state:
            case "image":
                return wanted + spur * wanted.conj()
            case "oscillator_leakage":
                return wanted + spur
            case "clipped_q":
                return wanted.real + 1j * np.clip(wanted.imag, -CLIP_LEVEL, CLIP_LEVEL)
            case "compression" if self._is_modulated:  # Rapp's amplifier, with some AM/PM
                power = np.abs(wanted) ** 2
                return wanted / (1 + (power / SATURATION**2) ** 2) ** 0.25 * np.exp(1j * AM_PM_RAD * power)
            case "compression":  # a tone's envelope is steady, so only the stages of I and Q can bend it
                return np.tanh(wanted.real) + 1j * np.tanh(wanted.imag)
        return wanted

    def _new_symbols(self, count: int) -> np.ndarray:
        return np.exp(0.5j * np.pi * (self.rng.integers(0, 4, count) + 0.5))

    def _qpsk(self) -> np.ndarray:
        """The next chunk, with a mean power of 1."""
        symbols = np.append(self._symbols, self._new_symbols(self.chunk // SAMPLES_A_SYMBOL))
        self._symbols = symbols[-PULSE_SYMBOLS:]
        times = np.arange(PULSE_SYMBOLS * SAMPLES_A_SYMBOL + 1) / SAMPLES_A_SYMBOL - PULSE_SYMBOLS / 2
        pulse = np.sinc(times) * (np.sinc(ROLL_OFF * times + 0.5) + np.sinc(ROLL_OFF * times - 0.5))
        pulse *= np.sqrt(SAMPLES_A_SYMBOL / (pulse @ pulse))
        return np.convolve(np.kron(symbols, np.eye(SAMPLES_A_SYMBOL)[0]), pulse, "valid")


def simulate(folder: Path, seed: int, size: int | None, settings: Conditions, progress: Progress) -> None:
    """`size` captures of each state to train on, and as many to test: by default the paper's twenty in all."""
    simulator = TransmitterSimulator if settings.signal == "real" else IqSimulator
    states = PAPER_STATES if settings.signal == "real" and not settings.mixer_faults else simulator.states
    takes = [
        Take(
            manifest,
            f"{manifest}-{state}-{number}",
            state,
            simulator(state, [seed, manifest == "test", states.index(state), number], settings),
            CAPTURE_SAMPLES,
        )
        for manifest in ("train", "test")
        for number in range(1, (size or USUAL_SIZE) + 1)
        for state in (*states[1:], states[0])
    ]
    write_takes(folder, takes, progress)
