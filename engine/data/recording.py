"""Recordings in every format, behind one function."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from importlib import import_module
from pathlib import Path

import numpy as np

from engine.core.files import Revision, input_size
from engine.data import limits
from engine.data.channel import Channel
from engine.data.options import ImportOptions, match_key
from engine.errors import ChoiceNeeded, InputError, reading_file


@dataclass(frozen=True)
class Format:
    module: str  # in engine.data.formats, imported on first use
    description: str
    suffixes: tuple[str, ...]
    signatures: tuple[bytes, ...] = ()


TEXT = Format(
    "text", "a table of numbers", (".csv", ".tsv", ".txt", ".dat", ".asc", ".lvm", ".xlsx", ".parquet")
)
FORMATS = (
    Format(
        "sound",
        "a sound file",
        (".wav", ".rf64", ".w64", ".bwf", ".flac", ".mp3", ".ogg", ".aif", ".aiff"),
        (b"RIFF", b"RIFX", b"RF64", b"fLaC", b"ID3\x03", b"ID3\x04", b"OggS"),
    ),
    Format("matlab", "a MATLAB file", (".mat",), (b"MATLAB 5", b"MATLAB 7")),
    Format("hdf5", "an HDF5 file", (".h5", ".hdf5", ".hdf"), (b"\x89HDF",)),
    Format("npy", "a NumPy file", (".npy", ".npz"), (b"\x93NUMPY",)),
    Format("tdms", "a TDMS file", (".tdms",), (b"TDSm",)),
    Format("uff", "a UFF 58 file", (".uff", ".unv", ".uff58")),
    Format("sigmf", "a SigMF recording", (".sigmf-meta", ".sigmf-data", ".sigmf")),
    TEXT,
)


@dataclass(frozen=True, eq=False)
class Recording:
    path: Path
    channels: tuple[Channel, ...]
    understood: ImportOptions  # how the file was read
    notes: tuple[str, ...] = ()

    def channel(self, choice: str | None = None) -> Channel:
        return self.channels[channel_index([channel.name for channel in self.channels], choice, self.path)]

    def rate_of(self, channel: Channel) -> float:
        if channel.sample_rate_hz is None:
            raise ChoiceNeeded(
                f"{self.path}: the sample rate is missing. {' '.join(self.notes) or 'The file states none.'} "
                "Enter it (--sample-rate HZ, or sample_rate_hz in a manifest).",
                self.path,
            )
        return channel.sample_rate_hz


def channel_index(names: Sequence[str], choice: str | None, path: Path) -> int:
    """The channel of that name, else of that number counted from 1; by default the first."""
    if choice is None:
        return 0
    for spelling in (str, match_key):
        if spelling(choice) in (spelt := [spelling(name) for name in names]):
            return spelt.index(spelling(choice))
    if choice.strip().isdecimal() and 1 <= int(choice) <= len(names):
        return int(choice) - 1
    raise ChoiceNeeded(f"{path}: there is no channel '{choice}'. It has: {', '.join(names[:12])}.", path)


def format_of(path: Path) -> Format:
    """By the file's first bytes, else by its suffix. Anything else is tried as text."""
    input_size(path)
    with reading_file(path, "a file"), path.open("rb") as file:
        start = file.read(16)
    by_signature = (entry for entry in FORMATS if start.startswith(entry.signatures))
    by_suffix = (entry for entry in FORMATS if path.suffix.lower() in entry.suffixes)
    return next(by_signature, None) or next(by_suffix, TEXT)


def open_recording(path: Path, options: ImportOptions) -> Recording:
    """Open a recording. A rate in `options` replaces the file's own."""
    parsing = options.changed(kind=None, sample_rate_hz=None, channel=None)
    recording = _open(Revision.of(path), parsing)
    rate_hz = options.sample_rate_hz
    if rate_hz is None:
        return recording
    own_hz = recording.channel(options.channel).sample_rate_hz
    notes = recording.notes
    if own_hz and abs(own_hz / rate_hz - 1) > 1e-3:
        notes += (f"The file states {own_hz:g} Hz; the given {rate_hz:g} Hz is used.",)
    channels = tuple(replace(channel, sample_rate_hz=rate_hz) for channel in recording.channels)
    return replace(recording, channels=channels, notes=notes)


@lru_cache(maxsize=3)  # one file is often asked for by several views, or several manifest rows, in a row
def _open(revision: Revision, options: ImportOptions) -> Recording:
    """Readers open their files only while they read, so that what is cached here holds none open."""
    path = revision.path
    entry = format_of(path)
    reader = import_module(f"engine.data.formats.{entry.module}")
    with reading_file(path, entry.description):
        contents = reader.read(path, options)
    channels = [channel for channel in contents.channels if channel.frames > 0]
    if not channels:
        raise InputError(f"{path}: the recording is empty: it holds no samples.")
    limits.CHANNELS.enforce(len(channels), path)
    limits.FRAMES.enforce(max(channel.frames for channel in channels), path)
    checked = tuple(
        replace(
            channel,
            name=channel.name or str(number),
            sample_rate_hz=_plausible(channel.sample_rate_hz),
            read=partial(_read_checked, channel, revision, entry.description),
        )
        for number, channel in enumerate(channels, 1)
    )
    return Recording(path, checked, contents.understood or ImportOptions(), contents.notes)


def _plausible(rate_hz: float | None) -> float | None:
    return float(rate_hz) if rate_hz is not None and 1e-6 <= rate_hz <= 1e13 else None


def _read_checked(
    channel: Channel, revision: Revision, description: str, start: int, stop: int
) -> np.ndarray:
    start, stop = max(start, 0), min(stop, channel.frames)
    if start >= stop:
        return np.empty(0, np.float32)
    with reading_file(revision.path, description):
        revision.check()
        samples = channel.read(start, stop)
        revision.check()
    return samples
