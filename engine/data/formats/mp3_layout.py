"""An MP3 file's index (its Xing or Info header), without which the decoder can only guess at its length."""

import io
import re
import struct
from dataclasses import dataclass
from pathlib import Path

from engine.data.formats.reopening import ReopeningFile

ID3_HEADER_BYTES = 10
INDEX_SEARCH_BYTES = 64  # the index follows the first frame's header and at most 34 more bytes
INDEX_NAME_BYTES = 4
HAS_FRAMES, HAS_BYTES = 0x1, 0x2  # among the index's flags
BIT_RATE_RANGE = 32  # a stream's highest bit rate is at most 20 times its lowest
_INDEX = re.compile(rb"(?:Xing|Info)(.{12})", re.S)


@dataclass(frozen=True)
class Mp3Index:
    offset: int  # of its name, in bytes from the file's start
    declared_end: int | None  # of the sound, likewise


def read_index(path: Path) -> Mp3Index | None:
    """None unless there is one that states the length."""
    with path.open("rb") as file:
        sound_offset = 0
        while (tag := file.read(ID3_HEADER_BYTES)).startswith(b"ID3"):
            tag_bytes = sum(
                byte << 7 * place for place, byte in enumerate(reversed(tag[6:]))
            )  # 7 bits in each
            sound_offset = file.seek(tag_bytes, io.SEEK_CUR)
        file.seek(sound_offset)
        index = _INDEX.search(file.read(INDEX_SEARCH_BYTES))
    if index is None:
        return None
    flags, frames, size_bytes = struct.unpack(">III", index[1])
    if not flags & HAS_FRAMES or not frames:
        return None
    return Mp3Index(sound_offset + index.start(), sound_offset + size_bytes if flags & HAS_BYTES else None)


class UnboundedMp3(ReopeningFile):
    """An MP3 file as it must look for libsndfile to decode it to its end.

    libsndfile stops at the length in the index, or else at one guessed from the file's size and the first frame's
    bit rate. So this hides the index, and claims a size for which no guess falls short.
    """

    def __init__(self, path: Path, index: Mp3Index | None) -> None:
        super().__init__(path)
        self._size_bytes, self._index = path.stat().st_size, index

    def seek(self, position: int, whence: int = io.SEEK_SET, /) -> int:
        if whence == io.SEEK_END:
            return super().seek(BIT_RATE_RANGE * self._size_bytes + position)
        return super().seek(position, whence)

    def readinto(self, buffer: memoryview, /) -> int:  # type: ignore[override]
        if count := super().readinto(buffer):
            if self._index is not None:
                at = self._index.offset - (self.tell() - count)
                if 0 <= at <= count - INDEX_NAME_BYTES:
                    buffer[at : at + INDEX_NAME_BYTES] = bytes(INDEX_NAME_BYTES)
        elif self.tell() > self._size_bytes:  # the decoder looks for a tag at the claimed end
            count = len(buffer)
            buffer[:] = bytes(count)
            self.seek(count, io.SEEK_CUR)
        return count
