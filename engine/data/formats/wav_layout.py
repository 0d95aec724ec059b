"""What a WAV file's chunks say and libsndfile does not: where the samples lie, and when they were recorded."""

import re
import struct
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from engine.data.timebase import stated_start

FILE_HEADER_BYTES = 12  # "RIFF", a size and "WAVE"
CHUNK_HEADER_BYTES = 8  # a name and a size
# In a Broadcast Wave's `bext` chunk (EBU Tech 3285), the date and the time follow three fields of text.
ORIGINATION_OFFSET = 320
ORIGINATION_BYTES = 18
_ORIGINATION = re.compile(rb"(\d{4})\D(\d\d)\D(\d\d)(\d\d)\D(\d\d)\D(\d\d)")


@dataclass(frozen=True)
class WavLayout:
    samples_offset: int  # bytes from the file's start
    declared_bytes: int  # of samples, which a recorder that lost power may never have filled in
    is_big_endian: bool
    started_at: datetime | None


def read_layout(path: Path, *, is_rf64: bool) -> WavLayout:
    """Walks the chunks up to the samples. An RF64 file declares their size in a chunk of its own."""
    with path.open("rb") as file:
        is_big_endian = file.read(FILE_HEADER_BYTES).startswith(b"RIFX")
        long_size, started_at = None, None
        while True:
            name, size = struct.unpack(">4sI" if is_big_endian else "<4sI", file.read(CHUNK_HEADER_BYTES))
            start = file.tell()
            if name == b"data":
                return WavLayout(start, size if long_size is None else long_size, is_big_endian, started_at)
            if name == b"ds64" and is_rf64:
                _, long_size = struct.unpack("<QQ", file.read(struct.calcsize("<QQ")))
            if name == b"bext":
                file.seek(start + ORIGINATION_OFFSET)
                started_at = _origination(file.read(ORIGINATION_BYTES))
            file.seek(start + size + size % 2)


def _origination(field: bytes) -> datetime | None:
    """From "2024-03-0110:00:00", in which the standard allows other separators."""
    digits = _ORIGINATION.fullmatch(field)
    return stated_start(digits.expand(rb"\1-\2-\3 \4:\5:\6").decode()) if digits else None


def samples_end_at(path: Path, position: int) -> bool:
    """Whether what comes after byte `position` is nothing or metadata, and not more samples."""
    padded_header_bytes = 1 + CHUNK_HEADER_BYTES
    remaining_bytes = path.stat().st_size - position
    with path.open("rb") as file:
        file.seek(position)
        start = file.read(padded_header_bytes)
    if remaining_bytes < padded_header_bytes or start.lstrip(b"\0").startswith((b"ID3", b"TAG")):
        return True
    chunk = re.match(rb"\0?[A-Za-z_][\w ]{3}(?P<size>.{4})", start, re.S)
    if chunk is None:
        return False
    return min(struct.unpack(f"{order}I", chunk["size"])[0] for order in "<>") <= remaining_bytes
