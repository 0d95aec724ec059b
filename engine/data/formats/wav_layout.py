"""What a WAV file's chunks say and libsndfile does not: where the samples lie, and when they were recorded."""

import math
import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from engine.data.quadrature import COMPLEX_NAME, Pair, pairs_as_text
from engine.data.timebase import stated_start

FILE_HEADER_BYTES = 12  # "RIFF", a size and "WAVE"
CHUNK_HEADER_BYTES = 8  # a name and a size
# In a Broadcast Wave's `bext` chunk (EBU Tech 3285), the date and the time follow three fields of text.
ORIGINATION_OFFSET = 320
ORIGINATION_BYTES = 18
# A header holds only a whole rate, so our recorder states any other in a chunk of its own, which others skip.
EXACT_RATE_CHUNK = b"ndhz"
_EXACT_RATE = struct.Struct("<d")
PAIRS_CHUNK = b"ndiq"  # likewise ours: it says which channels are I and Q
# SpectraVue, HDSDR and SDR# mark I/Q with this chunk: its year, the rest of two times, and its centre in hertz.
RADIO_CHUNK = b"auxi"
_RADIO = struct.Struct("<H30xI")
_RADIO_YEARS = range(1970, 2200)  # other programs put XML there
_ORIGINATION = re.compile(rb"(\d{4})\D(\d\d)\D(\d\d)(\d\d)\D(\d\d)\D(\d\d)")


@dataclass(frozen=True)
class WavLayout:
    samples_offset: int  # bytes from the file's start
    declared_bytes: int  # of samples, which a recorder that lost power may never have filled in
    is_big_endian: bool
    started_at: datetime | None
    exact_rate_hz: float | None
    stated_pairs: str  # as `pairs_as_text` writes it; empty if there are none

    def rate_hz(self, header_rate_hz: int) -> float:
        """The exact rate, unless an editor has since given the file another."""
        exact = self.exact_rate_hz
        is_valid = exact is not None and 0 < exact < math.inf and whole_rate(exact) == header_rate_hz
        return exact if exact and is_valid else header_rate_hz


def whole_rate(sample_rate_hz: float) -> int:
    """The nearest that a header can state."""
    return max(1, round(sample_rate_hz))


def exact_rate_chunk(sample_rate_hz: float) -> bytes:
    """Empty for a rate that the header can state."""
    if sample_rate_hz == whole_rate(sample_rate_hz):
        return b""
    return struct.pack("<4sI", EXACT_RATE_CHUNK, _EXACT_RATE.size) + _EXACT_RATE.pack(sample_rate_hz)


def pairs_chunk(pairs: Sequence[Pair], channels: int) -> bytes:
    """Empty if there are none."""
    if not pairs:
        return b""
    text = pairs_as_text(pairs, [str(number) for number in range(1, channels + 1)]).encode()
    text += b" " * (-len(text) % 4)  # so that the samples stay aligned
    return struct.pack("<4sI", PAIRS_CHUNK, len(text)) + text


def with_chunk(wav: bytes, chunk: bytes) -> bytes:
    """A plain WAV file with one more chunk before its samples."""
    header, marker, samples = wav[CHUNK_HEADER_BYTES:].partition(b"data")
    body = header + chunk + marker + samples
    return b"RIFF" + struct.pack("<I", len(body)) + body


def read_layout(path: Path, *, is_rf64: bool) -> WavLayout:
    """Walks the chunks up to the samples. An RF64 file declares their size in a chunk of its own."""
    with path.open("rb") as file:
        is_big_endian = file.read(FILE_HEADER_BYTES).startswith(b"RIFX")
        long_size, started_at, exact_rate_hz, pairs = None, None, None, ""
        while True:
            name, size = struct.unpack(">4sI" if is_big_endian else "<4sI", file.read(CHUNK_HEADER_BYTES))
            start = file.tell()
            if name == b"data":
                declared_bytes = size if long_size is None else long_size
                return WavLayout(start, declared_bytes, is_big_endian, started_at, exact_rate_hz, pairs)
            if name == EXACT_RATE_CHUNK and size == _EXACT_RATE.size:
                (exact_rate_hz,) = _EXACT_RATE.unpack(file.read(size))
            if name == PAIRS_CHUNK:
                pairs = file.read(size).decode(errors="replace")
            if name == RADIO_CHUNK and size >= _RADIO.size:
                year, centre_hz = _RADIO.unpack(file.read(_RADIO.size))
                if year in _RADIO_YEARS:
                    pairs = pairs_as_text([Pair(COMPLEX_NAME, 0, 1, centre_hz)], ("1", "2"))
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
