"""Telling from a file's content that its writer has not finished with it."""

import codecs
import os
import re
import zipfile
from contextlib import suppress
from pathlib import Path

from engine.core.files import SIGMF_METADATA, SIGMF_SAMPLES, files_of
from engine.data.formats import raw_iq
from engine.data.formats.registry import GZIP_SUFFIX, TEXT, format_of
from engine.data.options import ImportOptions
from engine.data.recording import open_recording
from engine.errors import ChoiceNeeded, InputError

EDGE_BYTES = 1 << 14  # read at each end of a file
HEADER_BYTES = 1 << 10  # samples have nearly always begun by here
BLANK_BYTES = 1 << 12  # so many zeros in a row are no sensor's noise
HEADLESS_SUFFIXES = (SIGMF_SAMPLES, *raw_iq.NUMBER_TYPES)
PLAIN_SAMPLE_SIGNATURES = (b"RIFF", b"RIFX", b"RF64", b"\x93NUMPY")  # such files end with their samples
PARQUET_MARK = b"PAR1"  # at both ends
AIFF_MARK = b"FORM"  # followed by the size of all after these eight bytes
ZIP_MARK = b"PK\x03\x04"
_SEPARATOR = re.compile(r"[,;\t|]| +")


def is_unfinished(path: Path) -> bool:
    """Whether the file shows that more is to come. One that does not may be unfinished all the same."""
    try:
        return _lacks_its_other_half(path) or any(map(_is_preallocated, files_of(path))) or _breaks_off(path)
    except (OSError, InputError):  # it is empty, or its writer has locked it
        return True


def _lacks_its_other_half(path: Path) -> bool:
    return path.suffix.lower() in (SIGMF_METADATA, SIGMF_SAMPLES) and len(files_of(path)) == 1


def _edges(path: Path) -> tuple[bytes, bytes]:
    """The first and the last bytes."""
    with path.open("rb") as file:
        head = file.read(EDGE_BYTES)
        file.seek(max(0, file.seek(0, os.SEEK_END) - EDGE_BYTES))
        return head, file.read()


def _is_preallocated(path: Path) -> bool:
    """Whether the file was given its full size first, and the end of that room is not filled yet.

    A dead input writes zeros too, but from its first sample to its last, and that is to be reported at once.
    """
    head, tail = _edges(path)
    if any(tail[-BLANK_BYTES:]):
        return False
    if path.suffix.lower() not in HEADLESS_SUFFIXES and not head.startswith(PLAIN_SAMPLE_SIGNATURES):
        return not any(head)
    return any(head[HEADER_BYTES:]) or _has_unwritten_room(path)


def _has_unwritten_room(path: Path) -> bool:
    """Only some file systems can say."""
    with suppress(AttributeError, OSError), path.open("rb", buffering=0) as file:
        return file.seek(0, os.SEEK_HOLE) < path.stat().st_size
    return False


def _breaks_off(path: Path) -> bool:
    head, tail = _edges(path)
    if head.startswith(ZIP_MARK):  # a workbook, or NumPy's arrays
        return not zipfile.is_zipfile(path)
    if head.startswith(PARQUET_MARK):
        return not tail.endswith(PARQUET_MARK)
    if head.startswith(AIFF_MARK) and path.stat().st_size < 8 + int.from_bytes(head[4:8], "big"):
        return True
    if (file_format := format_of(path)) is TEXT:
        return path.suffix.lower() != GZIP_SUFFIX and _ends_in_mid_line(head, tail)
    # What has a format's suffix and not its signature is no such file at all, and waiting will not mend it.
    signatures = (*file_format.signatures, AIFF_MARK, ZIP_MARK)
    could_be_one = any(mark.startswith(head[: len(mark)]) for mark in signatures)
    return (could_be_one or not file_format.signatures) and _reader_misses_the_end(path)


def _reader_misses_the_end(path: Path) -> bool:
    from engine.data.formats.sound import CUT_OFF, ENDS_ABRUPTLY, UNFINISHED

    try:
        recording = open_recording(path, ImportOptions())
    except ChoiceNeeded:
        return False
    return any(note in (CUT_OFF, ENDS_ABRUPTLY, UNFINISHED) for note in recording.notes)


def _ends_in_mid_line(head: bytes, tail: bytes) -> bool:
    """Many writers leave the last line unended, so that one counts as whole if it looks like those before it."""
    encodings = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    text = tail.decode(encodings.get(head[:2], "latin-1"), errors="replace")
    if text.endswith(("\n", "\r", "\n\0")):  # the last is UTF-16 that does not say so
        return False
    rows = [_SEPARATOR.split(line.strip()) for line in text.splitlines()]
    last = rows[-1]
    alike = [row for row in rows[1:-1] if len(row) == len(last)]  # the first may be a header, or a part
    return "\0" in last[-1] or not any(len(row[-1]) <= len(last[-1]) for row in alike)
