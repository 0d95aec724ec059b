"""Samples that lie side by side in a file, with no description of their own. Read in pages."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from engine.data.signal import Clock, Scale, Signal, StoredChannel, floats


@dataclass(frozen=True)
class FrameLayout:
    number_type: np.dtype  # of a real sample, or of the I or the Q of a complex one
    is_complex: bool
    channel_count: int = 1

    @property
    def frame_bytes(self) -> int:
        return self.number_type.itemsize * (2 if self.is_complex else 1) * self.channel_count

    @property
    def scale(self) -> Scale | None:
        """From whole numbers, signed or not, to the range -1 to 1."""
        if self.number_type.kind == "f":
            return None
        bits = 8 * self.number_type.itemsize
        return Scale(2.0 ** (1 - bits), -1.0 if self.number_type.kind == "u" else 0.0)


@dataclass(frozen=True)
class Block:
    """Frames with nothing between them. They go on until the next block's first frame."""

    first_frame: int
    offset: int  # bytes from the file's start


@dataclass(frozen=True)
class RawSamples:
    path: Path
    layout: FrameLayout
    blocks: Sequence[Block]  # in order, from frame 0
    frames: int

    def as_signal(self, names: Sequence[str], clock: Clock, centre_hz: float = 0.0) -> Signal:
        """With one of `names` for each channel. Whole numbers have full scale 1.0."""
        channels = tuple(
            StoredChannel(
                name,
                partial(self._read_channel, index),
                scale=self.layout.scale,
                reads_are_copies=True,
                centre_hz=centre_hz,
            )
            for index, name in enumerate(names)
        )
        return Signal(channels, self.frames, clock, self.layout.is_complex, self._read_frames)

    def _read_channel(self, index: int, start: int, stop: int) -> np.ndarray:
        return self._read_frames(start, stop)[:, index]

    def _read_frames(self, start: int, stop: int) -> np.ndarray:
        """Unscaled floats or complex numbers, of shape (frames, channels)."""
        samples = floats(self._read_bytes(start, stop).view(self.layout.number_type))
        if self.layout.is_complex:
            samples = samples.view(np.result_type(samples.dtype, np.complex64))
        return samples.reshape(stop - start, self.layout.channel_count)

    def _read_bytes(self, start: int, stop: int) -> np.ndarray:
        frame_bytes = self.layout.frame_bytes
        stored = np.empty((stop - start) * frame_bytes, np.uint8)
        at = start
        with self.path.open("rb") as file:
            while at < stop:
                following = bisect_right(self.blocks, at, key=lambda block: block.first_frame)
                block = self.blocks[following - 1]
                end = min(stop, self.blocks[following].first_frame) if following < len(self.blocks) else stop
                file.seek(block.offset + (at - block.first_frame) * frame_bytes)
                part = stored[(at - start) * frame_bytes : (end - start) * frame_bytes]
                if file.readinto(part.data) < len(part):
                    raise EOFError("the samples end early")
                at = end
        return stored
