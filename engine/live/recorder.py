"""A live signal on disk, as WAV files that are whole at every moment."""

import errno
import os
import struct
from collections.abc import Sequence
from datetime import datetime
from io import FileIO
from pathlib import Path

import numpy as np

from engine.core.files import replacing
from engine.data.formats.wav_layout import exact_rate_chunk, pairs_chunk, whole_rate
from engine.data.quadrature import Pair

SEGMENT_S = 60
LARGEST_SEGMENT_BYTES = 1 << 30  # well within what a WAV header can state
SYNC_EVERY_S = 0.5  # the most that a power cut can lose; a kill loses nothing
SAMPLE_BYTES = 4
_IEEE_FLOAT = 3  # WAV's code for samples that are floats
_LARGEST_FIELD = 2**32 - 1


def wav_header(frames: int, channels: int, sample_rate_hz: float, pairs: Sequence[Pair] = ()) -> bytes:
    """Of 32-bit floats. It is written by hand so that it can be kept true after every block."""
    frame_bytes, rate_hz = SAMPLE_BYTES * channels, min(whole_rate(sample_rate_hz), _LARGEST_FIELD)
    bytes_a_second = min(frame_bytes * rate_hz, _LARGEST_FIELD)
    layout = struct.pack(
        "<HHIIHH", _IEEE_FLOAT, channels, rate_hz, bytes_a_second, frame_bytes, 8 * SAMPLE_BYTES
    )
    data_bytes = frames * frame_bytes
    chunks = b"WAVEfmt " + struct.pack("<I", len(layout)) + layout
    chunks += exact_rate_chunk(sample_rate_hz) + pairs_chunk(pairs, channels)
    chunks += b"data" + struct.pack("<I", data_bytes)
    return b"RIFF" + struct.pack("<I", len(chunks) + data_bytes) + chunks


def write_wav(path: Path, samples: np.ndarray, sample_rate_hz: float, pairs: Sequence[Pair] = ()) -> None:
    """`samples` are (frames, channels), of which the `pairs` are I and Q."""
    frames, channels = samples.shape
    with replacing(path) as temporary:
        header = wav_header(frames, channels, sample_rate_hz, pairs)
        temporary.write_bytes(header + samples.astype("<f4").tobytes())


def stamped(folder: Path, suffix: str = "") -> Path:
    """The path of a new WAV file in `folder`, named by the present time and then the `suffix`."""
    return folder / f"{datetime.now():%Y-%m-%d_%H-%M-%S_%f}{suffix}.wav"


class Recorder:
    """Segments of a minute. Each appears with its first block, and is a whole WAV file after every block."""

    def __init__(self, folder: Path, sample_rate_hz: float, pairs: Sequence[Pair] = ()) -> None:
        self.folder, self._rate_hz, self._pairs = folder, sample_rate_hz, pairs
        self._file: FileIO | None = None
        self._frames = self._synced_frames = 0

    def write(self, block: np.ndarray) -> None:
        """Append samples (frames, channels)."""
        if self._frames >= min(
            SEGMENT_S * self._rate_hz, LARGEST_SEGMENT_BYTES / SAMPLE_BYTES / block.shape[1]
        ):
            self.close()
        if self._file is None:
            write_wav(path := stamped(self.folder), block, self._rate_hz, self._pairs)
            self._file, self._frames, self._synced_frames = FileIO(path, "r+"), len(block), 0
            return
        data = block.astype("<f4").tobytes()
        self._file.seek(0, os.SEEK_END)
        if self._file.write(data) != len(data):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        self._frames += len(block)
        self._file.seek(0)
        self._file.write(wav_header(self._frames, block.shape[1], self._rate_hz, self._pairs))
        if self._frames - self._synced_frames > SYNC_EVERY_S * self._rate_hz:
            os.fsync(self._file.fileno())
            self._synced_frames = self._frames

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file, self._frames = None, 0
