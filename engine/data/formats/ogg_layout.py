"""What an Ogg file's last pages say and libsndfile does not (RFC 3533)."""

import re
import struct
from dataclasses import dataclass
from pathlib import Path

LONGEST_PAGE_BYTES = 65_307
END_OF_STREAM = 0x04  # among a page's flags
# After "OggS" and the version: flags, frames so far, the stream's serial number, and the count of segments.
_PAGE_HEADER = struct.Struct("<5xBqI8xB")


@dataclass(frozen=True)
class OggEnding:
    is_cut_off: bool
    is_chained: bool  # another stream follows the first, as when files are joined
    last_page_frames: int | None  # None if that is not known


@dataclass(frozen=True)
class _Page:
    flags: int
    frames_so_far: int  # -1 if no packet ends on the page
    stream: int


def read_ending(path: Path) -> OggEnding:
    with path.open("rb") as file:
        _, _, first_stream, _ = _PAGE_HEADER.unpack(file.read(_PAGE_HEADER.size))
        file.seek(
            max(0, path.stat().st_size - 3 * LONGEST_PAGE_BYTES)
        )  # two whole pages, and one that is cut
        pages = _whole_pages(file.read())
    counts = [page.frames_so_far for page in pages if page.stream == first_stream and page.frames_so_far >= 0]
    return OggEnding(
        is_cut_off=not pages or not pages[-1].flags & END_OF_STREAM,
        is_chained=bool(pages) and pages[-1].stream != first_stream,
        last_page_frames=counts[-1] - counts[-2] if len(counts) > 1 else None,
    )


def _whole_pages(content: bytes) -> list[_Page]:
    pages = []
    for start in re.finditer(rb"OggS\0", content):
        sizes_at = start.start() + _PAGE_HEADER.size
        if sizes_at <= len(content):
            flags, frames_so_far, stream, segments = _PAGE_HEADER.unpack_from(content, start.start())
            if sizes_at + segments + sum(content[sizes_at : sizes_at + segments]) <= len(content):
                pages.append(_Page(flags, frames_so_far, stream))
    return pages
