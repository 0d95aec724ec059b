"""The formats of recordings, and which of them a file is in.

Each reader is imported by a function of its own, so that its library loads only when a file needs it.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from engine.core.files import input_size
from engine.data.formats import raw_iq
from engine.data.formats.reader import Reader
from engine.errors import reading_file
from engine.messages import Message

SIGNATURE_BYTES = 512  # the first few lines of a UFF file
GZIP_SUFFIX = ".gz"
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".asc", ".lvm")
# A UFF file goes by many suffixes. It opens a data set, and unlike a column of numbers it then has words.
_UFF_OPENING = re.compile(
    rb"\s*    -1[ \t]*[\r\n]+(?:    58b|(?:    58|   151|   164) *[\r\n].*[A-Za-z]{2})", re.S
)


@dataclass(frozen=True)
class Format:
    load_reader: Callable[[], Reader]
    description: Message  # completes "The file is damaged, or is not ..."
    suffixes: tuple[str, ...]
    signatures: tuple[bytes, ...] = ()  # how such a file may begin


def _text_reader() -> Reader:
    from engine.data.formats.text import read

    return read


def _sound_reader() -> Reader:
    from engine.data.formats.sound import read

    return read


def _matlab_reader() -> Reader:
    from engine.data.formats.matlab import read

    return read


def _hdf5_reader() -> Reader:
    from engine.data.formats.hdf5 import read

    return read


def _npy_reader() -> Reader:
    from engine.data.formats.npy import read

    return read


def _tdms_reader() -> Reader:
    from engine.data.formats.tdms import read

    return read


def _uff_reader() -> Reader:
    from engine.data.formats.uff import read

    return read


def _sigmf_reader() -> Reader:
    from engine.data.formats.sigmf import read

    return read


TEXT = Format(
    _text_reader,
    Message("a table of numbers"),
    (*TEXT_SUFFIXES, *(suffix + GZIP_SUFFIX for suffix in TEXT_SUFFIXES), ".xlsx", ".parquet"),
)
UFF = Format(_uff_reader, Message("a UFF 58 file"), (".uff", ".unv", ".uff58", ".uff58b", ".ufb", ".bunv"))
FORMATS = (
    Format(
        _sound_reader,
        Message("a sound file"),
        (".wav", ".rf64", ".w64", ".bwf", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".aif", ".aiff", ".aifc"),
        (b"RIFF", b"RIFX", b"RF64", b"fLaC", b"ID3\x03", b"ID3\x04", b"OggS"),
    ),
    Format(_matlab_reader, Message("a MATLAB file"), (".mat",), (b"MATLAB 5", b"MATLAB 7")),
    Format(_hdf5_reader, Message("an HDF5 file"), (".h5", ".hdf5", ".hdf"), (b"\x89HDF",)),
    Format(_npy_reader, Message("a NumPy file"), (".npy", ".npz"), (b"\x93NUMPY",)),
    Format(_tdms_reader, Message("a TDMS file"), (".tdms",), (b"TDSm",)),
    UFF,
    Format(_sigmf_reader, Message("a SigMF recording"), (".sigmf-meta", ".sigmf-data", ".sigmf")),
    Format(lambda: raw_iq.read, Message("raw I/Q samples"), tuple(raw_iq.NUMBER_TYPES)),
    TEXT,
)


def suffix_of(path: Path) -> str:
    """In lower case, and with the one before it if the file is gzipped: ".csv.gz"."""
    suffix = path.suffix.lower()
    return Path(path.stem).suffix.lower() + suffix if suffix == GZIP_SUFFIX else suffix


def format_of(path: Path) -> Format:
    """By the file's first bytes, else by its suffix. Anything else is tried as text."""
    input_size(path)
    with reading_file(path, Message("a file")), path.open("rb") as file:
        start = file.read(SIGNATURE_BYTES)
    if _UFF_OPENING.match(start):
        return UFF
    by_signature = (entry for entry in FORMATS if start.startswith(entry.signatures))
    by_suffix = (entry for entry in FORMATS if suffix_of(path) in entry.suffixes)
    return next(by_signature, None) or next(by_suffix, TEXT)
