"""WAV in all its flavours, FLAC, MP3 and whatever else libsndfile reads. PCM has full scale 1.0."""

import io
import re
import struct
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from engine.data.channel import Channel, Contents
from engine.data.formats.reopening import ReopeningFile
from engine.data.options import ImportOptions

PAGE_SAMPLES = 1 << 21  # of all channels together, so that a wide file needs no more memory
MP3_RUN_IN = 16 * 1152  # an MP3 frame borrows bits from those before it
RAW_SUBTYPES = ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW")
EXACT_SUBTYPES = (*RAW_SUBTYPES, "PCM_S8")  # FLAC's are among them


class _Sound(soundfile.SoundFile):
    def seekable(self) -> bool:
        # soundfile otherwise seeks after every read, which restarts an MP3 decoder and corrupts samples.
        return False

    def flush(self) -> None:
        """Nothing is written, so closing need not wait for the disk."""


class _Tail(io.FileIO):
    """A file without its first `offset` bytes."""

    def __init__(self, path: Path, offset: int) -> None:
        super().__init__(path)
        self._offset = offset
        self.seek(0)

    def seek(self, position: int, whence: int = io.SEEK_SET) -> int:
        return super().seek(position + self._offset * (whence == io.SEEK_SET), whence) - self._offset

    def tell(self) -> int:
        return super().tell() - self._offset


class _ExactPager:
    """Opens the file anew for each read, where seeking is exact and quick."""

    def __init__(self, open_sound: Callable[[], AbstractContextManager[_Sound]]) -> None:
        self._open_sound = open_sound

    def read(self, channel: int, start: int, stop: int) -> np.ndarray:
        with self._open_sound() as sound:
            if start:
                sound.seek(start)
            return _samples(sound, channel, start, stop)


class _StreamPager:
    """Keeps a lossy format's decoder from read to read, since it is slow to find its place. The file closes."""

    def __init__(self, path: Path) -> None:
        self._file = ReopeningFile(path)
        with self._file.opened():
            self._sound = _Sound(self._file)
        weakref.finalize(self, self._sound.close)  # also at exit, while soundfile can still do it
        self._position = 0
        self._lock = threading.Lock()

    def read(self, channel: int, start: int, stop: int) -> np.ndarray:
        with self._lock, self._file.opened():
            self._move_to(start)
            self._position = -1  # unknown, should a read fail
            samples = _samples(self._sound, channel, start, stop)
            self._position = start + len(samples)
        return samples

    def _move_to(self, start: int) -> None:
        if start != self._position:
            run_in = min(start, MP3_RUN_IN) if self._sound.format == "MP3" else 0
            self._sound.seek(start - run_in)
            self._sound.read(run_in, np.float32)


def _samples(sound: _Sound, channel: int, start: int, stop: int) -> np.ndarray:
    """Frames `start` to `stop` of one channel, from a sound that stands at `start`."""
    step = max(1, PAGE_SAMPLES // sound.channels)
    dtype = np.float64 if sound.subtype == "DOUBLE" else np.float32
    pages = [
        np.ascontiguousarray(sound.read(min(step, stop - at), dtype, always_2d=True)[:, channel])
        for at in range(start, stop, step)
    ]
    samples = pages[0] if len(pages) == 1 else np.concatenate(pages)
    if len(samples) < stop - start and sound.format != "MP3":  # an MP3's length is an estimate
        raise EOFError(f"it ends after {start + len(samples):,} of {sound.frames:,} samples")
    return samples


def read(path: Path, options: ImportOptions) -> Contents:
    open_sound: Callable[[], AbstractContextManager[_Sound]] = partial(_Sound, path)
    try:
        sound = _Sound(path)
    except soundfile.LibsndfileError as error:
        raise ValueError(error.error_string) from None
    sound.close()  # what its header says stays at hand
    frames, notes = sound.frames, []
    if sound.format in ("WAV", "WAVEX", "RF64") and sound.subtype in RAW_SUBTYPES:
        offset, endian, declared = _data_chunk(path, sound)
        held = path.stat().st_size - offset
        if declared > held:
            notes.append("The file is shorter than its header says, as when a recording is cut off.")
        elif not _chunk_follows(path, offset + declared):
            notes.append("The header is unfinished or too short for the file. All of the samples are read.")
        if notes:
            open_sound = partial(_without_header, path, offset, sound, endian)
            with open_sound() as samples:
                frames = samples.frames
    pager = _ExactPager(open_sound) if sound.subtype in EXACT_SUBTYPES else _StreamPager(path)
    channels = [
        Channel("", "", frames, sound.samplerate, partial(pager.read, index))
        for index in range(sound.channels)
    ]
    return Contents(channels, tuple(notes))


@contextmanager
def _without_header(path: Path, offset: int, header: _Sound, endian: str) -> Iterator[_Sound]:
    """All the samples from `offset` on, however many the header declares."""
    layout = (header.samplerate, header.channels, header.subtype, endian, "RAW")
    with _Tail(path, offset) as file, _Sound(file, "r", *layout) as sound:
        yield sound


def _data_chunk(path: Path, sound: _Sound) -> tuple[int, str, int]:
    """Where the samples start, their byte order, and how many bytes of them the header declares."""
    with path.open("rb") as file:
        order, endian = (">", "BIG") if file.read(12).startswith(b"RIFX") else ("<", "LITTLE")
        long_size = None
        while True:
            name, size = struct.unpack(f"{order}4sI", file.read(8))
            start = file.tell()
            if name == b"data":
                return start, endian, size if long_size is None else long_size
            if name == b"ds64" and sound.format == "RF64":
                long_size = struct.unpack("<QQ", file.read(16))[1]
            file.seek(start + size + size % 2)


def _chunk_follows(path: Path, position: int) -> bool:
    """Whether what comes after the declared samples is nothing or metadata, and not more samples."""
    left = path.stat().st_size - position
    with path.open("rb") as file:
        file.seek(position)
        start = file.read(9)
    if left < 9 or start.lstrip(b"\0").startswith((b"ID3", b"TAG")):
        return True
    chunk = re.match(rb"\0?[A-Za-z_][\w ]{3}(.{4})", start, re.S)
    return chunk is not None and min(struct.unpack(order + "I", chunk[1])[0] for order in "<>") <= left
