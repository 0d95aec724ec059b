"""SigMF recordings, read in pages. Fixed-point samples have full scale 1.0."""

import warnings
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np
from sigmf import sigmffile

from engine.data import limits
from engine.data.formats.reader import Contents
from engine.data.options import ImportOptions
from engine.data.signal import Clock, Scale, Signal, StoredChannel
from engine.data.timebase import stated_start
from engine.errors import InputError
from engine.messages import Message


def read(path: Path, options: ImportOptions) -> Contents:
    file = _open(path)
    count = file.get_global_field("core:num_channels", 1)
    limits.CHANNELS.enforce(count, path)
    scale = _scale(file)
    channels = tuple(
        StoredChannel(
            str(index + 1) if count > 1 else "",
            partial(_read_channel, file, index),
            scale=scale,
            reads_are_copies=True,
        )
        for index in range(count)
    )
    clock = Clock(file.get_global_field("core:sample_rate"), _started_at(file))
    signal = Signal(channels, file.sample_count, clock, file.is_complex_data, partial(_read_frames, file))
    captures = len(file.get_captures())
    note = Message(
        "The recording has {captures} captures; there may be gaps between them.", captures=captures
    )
    return Contents((signal,), (note,) if captures > 1 else ())


def _open(path: Path) -> sigmffile.SigMFFile:
    if path.suffix == ".sigmf-data" and not path.with_suffix(".sigmf-meta").exists():
        raise InputError(Message("The .sigmf-meta file that describes these samples is missing."), path)
    with warnings.catch_warnings(action="ignore"):
        file = sigmffile.fromfile(str(path), skip_checksum=True)
    if file.data_file is None and file.data_buffer is None:
        raise InputError(Message("The .sigmf-data file that holds the samples is missing."), path)
    if file.data_file is not None:
        file._memmap = None  # it would hold the file open, and `read_samples` does not use it
    file.autoscale = False  # the signal applies the scale
    return file


def _scale(file: sigmffile.SigMFFile) -> Scale | None:
    """From whole numbers, signed or not, to the range -1 to 1."""
    layout = sigmffile.dtype_info(file.get_global_field("core:datatype"))
    if not layout["is_fixedpoint"]:
        return None
    bits = 8 * layout["component_size"]
    return Scale(2.0 ** (1 - bits), -1.0 if layout["is_unsigned"] else 0.0)


def _started_at(file: sigmffile.SigMFFile) -> datetime | None:
    """The time of the first capture, if that begins with the first sample."""
    match file.get_captures():
        case [{"core:sample_start": 0, "core:datetime": str(time)}, *_]:
            return stated_start(time)
    return None


def _read_frames(file: sigmffile.SigMFFile, start: int, stop: int) -> np.ndarray:
    return file.read_samples(start, stop - start).reshape(stop - start, -1)


def _read_channel(file: sigmffile.SigMFFile, index: int, start: int, stop: int) -> np.ndarray:
    return _read_frames(file, start, stop)[:, index]
