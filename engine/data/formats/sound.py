"""WAV in all its flavours, FLAC, MP3 and whatever else libsndfile reads. PCM has full scale 1.0."""

import io
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Protocol, TypeAlias

import numpy as np
import soundfile

from engine.data.formats.reader import Contents
from engine.data.formats.reopening import ReopeningFile
from engine.data.formats.shared_pages import SharedPages
from engine.data.formats.wav_layout import WavLayout, read_layout, samples_end_at
from engine.data.options import ImportOptions
from engine.data.signal import Clock, Scale, Signal, StoredChannel
from engine.errors import InputError
from engine.messages import Message

PAGE_SAMPLES = 1 << 21  # of all channels together, so that a wide file needs no more memory
MP3_RUN_IN = 16 * 1152  # an MP3 frame borrows bits from those before it
WAV_FORMATS = ("WAV", "WAVEX", "RF64")
RAW_SUBTYPES = ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW")
EXACT_SUBTYPES = (*RAW_SUBTYPES, "PCM_S8")  # FLAC's are among them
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


class _Sound(soundfile.SoundFile):
    def seekable(self) -> bool:
        # soundfile otherwise seeks after every read, which restarts an MP3 decoder and corrupts samples.
        return False

    def flush(self) -> None:
        """Nothing is written, so closing need not wait for the disk."""

    @property
    def stored_type(self) -> np.dtype:
        return np.dtype(STORED_TYPES.get(self.subtype, "float32"))


_OpenSound: TypeAlias = Callable[[], AbstractContextManager[_Sound]]


def read(path: Path, options: ImportOptions) -> Contents:
    header = _read_header(path)
    open_sound: _OpenSound = partial(_Sound, path)
    frames, started_at, note = header.frames, None, None
    if header.format in WAV_FORMATS and header.subtype in RAW_SUBTYPES:
        layout = read_layout(path, is_rf64=header.format == "RF64")
        started_at = layout.started_at
        if note := _note_on_wrong_size(path, layout):
            open_sound = partial(_open_without_header, path, layout, header)
            with open_sound() as sound:
                frames = sound.frames
    is_exact = header.subtype in EXACT_SUBTYPES
    pager: _Pager = _ExactPager(path, open_sound) if is_exact else _StreamPager(path)
    read_all = partial(pager.read, ALL_CHANNELS)
    read_channel: Callable[[int, int, int], np.ndarray] = pager.read
    if header.format == "FLAC" or not is_exact:  # one channel cannot be had without decoding them all
        read_channel = SharedPages(
            read_all, pager.read, header.channels, header.stored_type.itemsize
        ).read_channel
    scale = _full_scale(header.stored_type)
    channels = tuple(
        StoredChannel("", partial(read_channel, index), scale=scale) for index in range(header.channels)
    )
    signal = Signal(channels, frames, Clock(header.samplerate, started_at), read_all_stored=read_all)
    return Contents((signal,), (note,) if note else ())


def _read_header(path: Path) -> _Sound:
    """The sound, closed again. What its header says stays at hand."""
    try:
        with _Sound(path) as sound:
            return sound
    except soundfile.LibsndfileError as error:
        raise ValueError(error.error_string) from None  # without the path, which the message has already


def _full_scale(stored_type: np.dtype) -> Scale | None:
    """From whole numbers to the range -1 to 1."""
    return Scale(-1 / np.iinfo(stored_type).min, single_precision=True) if stored_type.kind == "i" else None


def _note_on_wrong_size(path: Path, layout: WavLayout) -> Message | None:
    declared_end = layout.samples_offset + layout.declared_bytes
    if declared_end > path.stat().st_size:
        return Message("The file is shorter than its header says, as when a recording is cut off.")
    if not samples_end_at(path, declared_end):
        return Message("The header is unfinished or too short for the file. All of the samples are read.")
    return None


@contextmanager
def _open_without_header(path: Path, layout: WavLayout, header: _Sound) -> Iterator[_Sound]:
    """All the samples up to the file's end, however many the header declares."""
    endian = "BIG" if layout.is_big_endian else "LITTLE"
    with (
        _Tail(path, layout.samples_offset) as file,
        _Sound(file, "r", header.samplerate, header.channels, header.subtype, endian, "RAW") as sound,
    ):
        yield sound


class _Tail(io.FileIO):
    """A file without its first `offset` bytes."""

    def __init__(self, path: Path, offset: int) -> None:
        super().__init__(path)
        self._offset = offset
        self.seek(0)

    def seek(self, position: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_SET:
            position += self._offset
        return super().seek(position, whence) - self._offset

    def tell(self) -> int:
        return super().tell() - self._offset


class _Pager(Protocol):
    def read(self, channels: int | slice, start: int, stop: int) -> np.ndarray:
        """Stored numbers: (frames,) for one channel's index, and (frames, channels) for a slice."""


class _ExactPager:
    """Opens the file anew for each read, where seeking is exact and quick."""

    def __init__(self, path: Path, open_sound: _OpenSound) -> None:
        self._path, self._open_sound = path, open_sound

    def read(self, channels: int | slice, start: int, stop: int) -> np.ndarray:
        with self._open_sound() as sound:
            if start:
                sound.seek(start)
            return _read_on(sound, channels, start, stop, self._path)


class _StreamPager:
    """Keeps a lossy format's decoder from read to read, since it is slow to find its place. The file closes."""

    def __init__(self, path: Path) -> None:
        self._path, self._file = path, ReopeningFile(path)
        with self._file.opened():
            self._sound = _Sound(self._file)
        weakref.finalize(self, self._sound.close)  # also at exit, while soundfile can still do it
        self._position: int | None = 0
        self._lock = threading.Lock()

    def read(self, channels: int | slice, start: int, stop: int) -> np.ndarray:
        with self._lock, self._file.opened():
            self._move_to(start)
            self._position = None  # unknown, should the read fail
            samples = _read_on(self._sound, channels, start, stop, self._path)
            self._position = start + len(samples)
        return samples

    def _move_to(self, start: int) -> None:
        if start != self._position:
            run_in = min(start, MP3_RUN_IN) if self._sound.format == "MP3" else 0
            self._sound.seek(start - run_in)
            self._sound.read(run_in, np.float32)


def _read_on(sound: _Sound, channels: int | slice, start: int, stop: int, path: Path) -> np.ndarray:
    """Frames `start` to `stop`, from a sound that stands at `start`."""
    step = stop - start if channels == ALL_CHANNELS else max(1, PAGE_SAMPLES // sound.channels)
    pages = [
        np.ascontiguousarray(
            sound.read(min(step, stop - at), sound.stored_type.name, always_2d=True)[:, channels]
        )
        for at in range(start, stop, step)
    ]
    samples = pages[0] if len(pages) == 1 else np.concatenate(pages)
    if len(samples) < stop - start and sound.format != "MP3":  # an MP3's length is an estimate
        reason = Message(
            "The file is damaged: it ends after {present:,} of {declared:,} samples.",
            present=start + len(samples),
            declared=sound.frames,
        )
        raise InputError(reason, path)
    return samples
