"""Reading a stretch of a sound file, so that it holds the samples that a straight read would give."""

import os
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol, TypeAlias

import numpy as np
import soundfile

from engine.data.formats.reopening import ReopeningFile
from engine.errors import InputError
from engine.messages import Message

PAGE_SAMPLES = 1 << 21  # of all channels together, so that a wide file needs no more memory
# Frames decoded and dropped after a seek: an MP3 frame borrows bits from those before it, and Ogg's blocks overlap.
RUN_IN = {"MP3": 16 * 1152, "OGG": 8192}
# At most: the index's own frame, and the silence that an encoder adds at both ends.
MP3_PADDING_FRAMES = 4 * 1152
# What samples are read as, if not as single floats. libsndfile shifts 8 and 24 bits up to fill 16 and 32.
STORED_TYPES = {
    "PCM_S8": "int16",
    "PCM_U8": "int16",
    "PCM_16": "int16",
    "PCM_24": "int32",
    "PCM_32": "int32",
    "DOUBLE": "float64",
}
ALL_CHANNELS = slice(None)


class Sound(soundfile.SoundFile):
    def seekable(self) -> bool:
        # soundfile otherwise seeks after every read, which restarts an MP3 decoder and corrupts samples.
        return False

    def flush(self) -> None:
        """Nothing is written, so closing need not wait for the disk."""

    @property
    def stored_type(self) -> np.dtype:
        return np.dtype(STORED_TYPES.get(self.subtype, "float32"))


OpenSound: TypeAlias = Callable[[], AbstractContextManager[Sound]]


def open_by_name(path: Path) -> Sound:
    """soundfile cannot encode a name that is not UTF-8, so it gets the name's bytes wherever names are bytes."""
    return Sound(str(path) if sys.platform == "win32" else os.fsencode(path))


class Pager(Protocol):
    def read(self, channels: int | slice, start: int, stop: int) -> np.ndarray:
        """Stored numbers: (frames,) for one channel's index, and (frames, channels) for a slice."""


class ExactPager:
    """Opens the file anew for each read, where seeking is exact and quick."""

    def __init__(self, path: Path, open_sound: OpenSound) -> None:
        self._path, self._open_sound = path, open_sound

    def read(self, channels: int | slice, start: int, stop: int) -> np.ndarray:
        with self._open_sound() as sound:
            if start:
                sound.seek(start)
            return _read_on(sound, channels, start, stop, self._path)


class StreamPager:
    """Keeps a lossy format's decoder from read to read, since it is slow to find its place. The file closes."""

    def __init__(self, path: Path, file: ReopeningFile, last_safe_seek: int | None = None) -> None:
        """Frames after `last_safe_seek` are reached by decoding up to them."""
        self._path, self._file, self._last_safe_seek = path, file, last_safe_seek
        with file.opened():
            self._start_decoder()
        self._position: int | None = 0
        self._lock = threading.Lock()

    def read(self, channels: int | slice, start: int, stop: int) -> np.ndarray:
        with self._lock, self._file.opened():
            position, self._position = self._position, None  # unknown, should the read fail
            if start != position:
                self._move(position, start)
            samples = _read_on(self._sound, channels, start, stop, self._path)
            self._position = start + len(samples)
        return samples

    def _start_decoder(self) -> None:
        self._file.seek(0)
        self._sound = Sound(self._file)
        self._close_decoder = weakref.finalize(self, self._sound.close)  # also at exit, while soundfile can

    def _move(self, position: int | None, start: int) -> None:
        landing = start if self._last_safe_seek is None else min(start, self._last_safe_seek)
        landing = max(0, landing - RUN_IN.get(self._sound.format, 0))
        if position is not None and landing <= position < start:
            landing = position
        elif self._sound.format == "OGG":  # a decoder that has been used lands in the wrong place
            self._close_decoder()
            self._start_decoder()
            if landing:
                self._sound.seek(landing)
        else:
            self._sound.seek(landing)
        step = max(1, PAGE_SAMPLES // self._sound.channels)
        for at in range(landing, start, step):
            self._sound.read(min(step, start - at), np.float32)


def _read_on(sound: Sound, channels: int | slice, start: int, stop: int, path: Path) -> np.ndarray:
    """Frames `start` to `stop`, from a sound that stands at `start`."""
    step = stop - start if channels == ALL_CHANNELS else max(1, PAGE_SAMPLES // sound.channels)
    pages = [
        np.ascontiguousarray(
            sound.read(min(step, stop - at), sound.stored_type.name, always_2d=True)[:, channels]
        )
        for at in range(start, stop, step)
    ]
    samples = pages[0] if len(pages) == 1 else np.concatenate(pages)
    # Encoders differ on how much of their padding an MP3's index counts.
    ends_in_padding = sound.format == "MP3" and sound.frames - start - len(samples) <= MP3_PADDING_FRAMES
    if len(samples) < stop - start and not ends_in_padding:
        reason = Message(
            "The file is damaged: it cannot be read past sample {present:,}.", present=start + len(samples)
        )
        raise InputError(reason, path)
    return samples
