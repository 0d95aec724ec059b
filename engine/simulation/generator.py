"""What the signal simulators share: an endless source of blocks, and a way to save examples of it."""

import io
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from engine.data.formats.wav_layout import pairs_chunk, with_chunk
from engine.data.quadrature import Pair, as_columns, pairs_of_columns
from engine.progress import Progress
from engine.simulation.destination import TABLES, simulating_into

if TYPE_CHECKING:
    import polars as pl

RECORDINGS = "recordings"  # the subfolder that holds them


class Generator(ABC):
    """An endless signal, the same for any sizes of block. `state` may be switched between reads."""

    sample_rate_hz: int
    states: tuple[str, ...]  # what it can simulate, such as each fault; the first is the usual one
    is_complex = False  # whether `synthesise` gives I/Q
    centre_hz = 0.0  # of I/Q
    # Samples are always synthesised so many at a time, so that the reads' sizes make no difference.
    chunk = 4096

    def __init__(self, state: str, seed: int | Sequence[int]) -> None:
        self.state = state
        self.rng = np.random.default_rng(seed)
        self._made = 0  # samples so far
        self._ready: np.ndarray = np.empty(0, np.float32)  # made, and not yet read

    @abstractmethod
    def synthesise(self, time_s: np.ndarray) -> np.ndarray:
        """The next `chunk` samples, at these times."""

    @property
    def pairs(self) -> tuple[Pair, ...]:
        """Among the columns that `as_columns` makes of its samples."""
        return pairs_of_columns(self.is_complex, self.centre_hz)

    @property
    def context(self) -> Mapping[str, object]:
        """Manifest columns that describe the simulated machine."""
        return {}

    def read(self, frames: int) -> np.ndarray:
        """The next so many samples."""
        chunks = [self._ready]
        for _ in range(math.ceil((frames - len(self._ready)) / self.chunk)):
            chunks.append(self.synthesise((self._made + np.arange(self.chunk)) / self.sample_rate_hz))
            self._made += self.chunk
        block, self._ready = np.split(
            np.concatenate(chunks, dtype=np.complex64 if self.is_complex else np.float32), [frames]
        )
        return block


class TableGenerator(ABC):
    """An endless table. `state` may be switched between reads; with None, things take their own course."""

    states: tuple[str, ...]

    def __init__(self, state: str | None, seed: int | Sequence[int]) -> None:
        self.state = state
        self.rng = np.random.default_rng(seed)

    @abstractmethod
    def read(self, steps: int, /) -> "pl.DataFrame":
        """The rows of the next so many steps in time."""


@dataclass(frozen=True)
class Take:
    """One recording to simulate."""

    manifest: str  # the one that lists it: "train" or "test"
    name: str
    label: str
    generator: Generator
    frames: int

    @property
    def file(self) -> str:
        return f"{RECORDINGS}/{self.name}.wav"


def _as_wav(take: Take) -> bytes:
    """I/Q takes two channels, and the file says that they are one signal."""
    import soundfile

    image, generator = io.BytesIO(), take.generator
    samples = np.clip(as_columns(generator.read(take.frames)), -1, 1)
    soundfile.write(image, samples, generator.sample_rate_hz, "PCM_24", format="WAV")
    return with_chunk(image.getvalue(), pairs_chunk(generator.pairs, samples.shape[1]))


def write_takes(folder: Path, takes: Sequence[Take], progress: Progress) -> None:
    """Write the recordings, and train.csv and test.csv that list them."""
    from engine.data.writing import as_frame, write_csv

    with simulating_into(folder, [*TABLES, *(take.file for take in takes)]) as scratch:
        (scratch / RECORDINGS).mkdir()
        for take, _ in progress.each(takes):
            (scratch / take.file).write_bytes(_as_wav(take))
        for manifest in ("train", "test"):
            rows = [
                {"file": take.file, "label": take.label, **take.generator.context}
                for take in takes
                if take.manifest == manifest
            ]
            write_csv(
                as_frame({name: [row[name] for row in rows] for name in rows[0]}), scratch / f"{manifest}.csv"
            )
