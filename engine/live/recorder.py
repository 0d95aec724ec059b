"""The recent past of a signal in memory, and all of it on disk."""

import os
import struct
import threading
from datetime import datetime
from io import FileIO
from pathlib import Path

import numpy as np

from engine.core.files import replacing

SEGMENT_S, LARGEST_SEGMENT = 60, 1 << 30
RING_BYTES = 1 << 27


class Ring:
    """The last frames of a signal. One thread writes, and any may read."""

    def __init__(self, frames: int, channels: int) -> None:
        self._samples = np.zeros((max(1, min(frames, RING_BYTES // 4 // channels)), channels), np.float32)
        self._lock = threading.Lock()
        self.end = 0  # how many frames have ever been written

    def write(self, block: np.ndarray) -> None:
        size, tail = len(self._samples), block[-len(self._samples) :]
        with self._lock:
            start = (self.end + len(block) - len(tail)) % size
            self._samples[start : start + len(tail)] = tail[: size - start]
            self._samples[: max(0, start + len(tail) - size)] = tail[size - start :]
            self.end += len(block)

    def read(self, start: int, stop: int, channels: int | slice = slice(None)) -> np.ndarray:
        """A copy of as much of those frames as is held."""
        size = len(self._samples)
        with self._lock:
            start, stop = max(start, self.end - size, 0), min(stop, self.end)
            first, count = start % size, max(0, stop - start)
            return np.concatenate(
                [
                    self._samples[first : first + count, channels],
                    self._samples[: max(0, first + count - size), channels],
                ]
            )


def wav_header(frames: int, channels: int, sample_rate_hz: float) -> bytes:
    """Of 32-bit floats. It is written by hand so that it can be kept true after every block."""
    size, rate = 4 * frames * channels, min(round(sample_rate_hz), 2**32 - 1)
    layout = (16, 3, channels, rate, min(4 * channels * rate, 2**32 - 1), 4 * channels, 32)
    return struct.pack("<4sI4s4sIHHIIHH4sI", b"RIFF", 36 + size, b"WAVE", b"fmt ", *layout, b"data", size)


def write_wav(path: Path, samples: np.ndarray, sample_rate_hz: float) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(wav_header(*samples.shape, sample_rate_hz) + samples.astype("<f4").tobytes())  # type: ignore[call-arg]


def stamped(folder: Path, suffix: str = "") -> Path:
    return folder / f"{datetime.now():%Y-%m-%d_%H-%M-%S_%f}{suffix}.wav"


class Recorder:
    """Segments of a minute. Each appears with its first block, and is a whole WAV file after every block."""

    def __init__(self, folder: Path, sample_rate_hz: float) -> None:
        self.folder, self._rate_hz = folder, sample_rate_hz
        self._file: FileIO | None = None
        self._frames = self._synced = 0

    def write(self, block: np.ndarray) -> None:
        if self._frames >= min(SEGMENT_S * self._rate_hz, LARGEST_SEGMENT / 4 / block.shape[1]):
            self.close()
        if self._file is None:
            write_wav(path := stamped(self.folder), block, self._rate_hz)
            self._file, self._frames, self._synced = FileIO(path, "r+"), len(block), 0
            return
        data = block.astype("<f4").tobytes()
        self._file.seek(0, os.SEEK_END)
        if self._file.write(data) != len(data):
            raise OSError("the disk is full")
        self._frames += len(block)
        self._file.seek(0)
        self._file.write(wav_header(self._frames, block.shape[1], self._rate_hz))
        if self._frames - self._synced > self._rate_hz / 2:  # against a power cut; a kill loses nothing
            os.fsync(self._file.fileno())
            self._synced = self._frames

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file, self._frames = None, 0
