"""SigMF recordings, read in pages. Fixed-point samples have full scale 1.0."""

import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sigmf import sigmffile

from engine.data import limits
from engine.data.channel import Channel, Contents, real_channels
from engine.data.options import ImportOptions
from engine.errors import InputError


def read(path: Path, options: ImportOptions) -> Contents:
    if path.suffix == ".sigmf-data" and not path.with_suffix(".sigmf-meta").exists():
        raise InputError(f"{path}: the .sigmf-meta file that describes these samples is missing.")
    with warnings.catch_warnings(action="ignore"):
        recording = sigmffile.fromfile(str(path), skip_checksum=True)
    if recording.data_file is None and recording.data_buffer is None:
        raise InputError(f"{path}: the .sigmf-data file that holds the samples is missing.")
    if recording.data_file is not None:
        recording._memmap = None  # it would hold the file open, and `read_samples` does not use it
    count = recording.get_global_field("core:num_channels", 1)
    limits.CHANNELS.enforce(count, path)
    rate_hz = recording.get_global_field("core:sample_rate")
    channels: list[Channel] = []
    for index in range(count):
        name = str(index + 1) if count > 1 else ""
        page = partial(_page, recording, index)
        channels += real_channels(name, recording.sample_count, page, recording.is_complex_data, rate_hz)
    captures = len(recording.get_captures())
    notes = (
        (f"The recording has {captures} captures; there may be gaps between them.",) if captures > 1 else ()
    )
    return Contents(channels, notes)


def _page(recording: Any, channel: int, start: int, stop: int) -> np.ndarray:
    return recording.read_samples(start, stop - start).reshape(stop - start, -1)[:, channel]
