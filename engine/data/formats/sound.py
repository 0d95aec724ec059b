"""WAV in all its flavours, FLAC, MP3 and whatever else libsndfile reads. PCM has full scale 1.0."""

import io
import re
import struct
import threading
import weakref
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from engine.data.channel import Channel, Contents
from engine.data.options import ImportOptions

PAGE_SAMPLES = 1 << 21  # of all channels together, so that a wide file needs no more memory
MP3_RUN_IN = 16 * 1152  # an MP3 frame borrows bits from those before it
RAW_SUBTYPES = ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW")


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


class _Pager:
    def __init__(self, sound: _Sound) -> None:
        self._sound = sound
        weakref.finalize(self, sound.close)  # also at exit, while soundfile can still do it
        self._position = 0
        self._lock = threading.Lock()
        self._dtype = np.float64 if sound.subtype == "DOUBLE" else np.float32

    def read(self, channel: int, start: int, stop: int) -> np.ndarray:
        step = max(1, PAGE_SAMPLES // self._sound.channels)
        with self._lock:
            self._move_to(start)
            self._position = -1  # unknown, should a read fail
            pages = [self._page(min(step, stop - at), channel) for at in range(start, stop, step)]
            samples = pages[0] if len(pages) == 1 else np.concatenate(pages)
            self._position = start + len(samples)
        if len(samples) < stop - start and self._sound.format != "MP3":  # an MP3's length is an estimate
            raise EOFError(f"it ends after {self._position:,} of {self._sound.frames:,} samples")
        return samples

    def _page(self, frames: int, channel: int) -> np.ndarray:
        return np.ascontiguousarray(self._sound.read(frames, self._dtype, always_2d=True)[:, channel])

    def _move_to(self, start: int) -> None:
        if start != self._position:
            run_in = min(start, MP3_RUN_IN) if self._sound.format == "MP3" else 0
            self._sound.seek(start - run_in)
            self._sound.read(run_in, self._dtype)


def read(path: Path, options: ImportOptions) -> Contents:
    try:
        sound = _Sound(path)
    except soundfile.LibsndfileError as error:
        raise ValueError(error.error_string) from None
    notes = []
    if sound.format in ("WAV", "WAVEX", "RF64") and sound.subtype in RAW_SUBTYPES:
        offset, endian, declared = _data_chunk(path, sound)
        held = path.stat().st_size - offset
        if declared > held:
            notes.append("The file is shorter than its header says, as when a recording is cut off.")
        elif not _chunk_follows(path, offset + declared):
            notes.append("The header is unfinished or too short for the file. All of the samples are read.")
        if notes:
            with sound:
                layout = (sound.samplerate, sound.channels, sound.subtype, endian, "RAW")
            sound = _Sound(_Tail(path, offset), "r", *layout)
    pager = _Pager(sound)
    channels = [
        Channel("", "", sound.frames, sound.samplerate, partial(pager.read, index))
        for index in range(sound.channels)
    ]
    return Contents(channels, tuple(notes))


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
