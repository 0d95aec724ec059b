"""A CSV file that is still being written, followed through its rotations and from one run to the next."""

import os
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from engine.data import limits
from engine.errors import InputError
from engine.live.pace import Pace
from engine.live.sources import Bookmark, LogLines, LogSource, SourceLost
from engine.messages import Message, printable

POLL_S = 0.1  # between looks for new lines
MOST_BYTES = 1 << 20  # in one read
CHECKED_BYTES = 256  # the last that were read. If they change, the file has been replaced.
LEAST_STALL_S = 300.0  # the least that a log may be quiet
# So much is read again before a bookmark: the start for the header, and the end for each device's recent past.
HEAD_BYTES, TAIL_BYTES = 1 << 17, 1 << 19
NOWHERE = Bookmark(0, 0, b"")


class GrowingLog(LogSource):
    """Only whole lines are passed on. Without `follow`, the source ends where the file does.

    The file is held open only while it is read, so that its writer can rename it on any system.
    """

    stall_s = LEAST_STALL_S

    def __init__(
        self,
        path: Path,
        *,
        follow: bool = True,
        after: Bookmark | None = None,
        rotated: Iterable[Bookmark] = (),
        header: bytes = b"",
    ) -> None:
        """With `after`, what lies before that is the past, and the file need not be there yet.

        `rotated` are those of an earlier run that were not yet forgotten.
        """
        if after is None and not path.is_file():
            raise InputError(Message("There is no such file. Check the name and the folder."), path)
        self.name, self._path, self._follow = printable(str(path)), path, follow
        self._header = header  # at `after`, where it may be another than at the start of the file
        self._is_resumable = after is not None
        self._at, self._owes_the_past, self._pace = after or NOWHERE, after is not None, Pace()
        self.rotated = list(rotated)  # the end of each file that has been used up, until it is forgotten

    def files_read(self) -> dict[Bookmark, Path | None]:
        """Those that the log was rotated into, and then the log, as they are named now. None is one that has gone."""
        with suppress(OSError):
            return {bookmark: self._holder_of(bookmark) for bookmark in (*self.rotated, self._at)}
        return {}

    def forget(self, files: Mapping[Bookmark, Path | None]) -> None:
        """Those of `files_read` that are rotated away, and have been dealt with, need not be listed again.

        One that has been renamed since it was listed stays, because another may have been read in its place.
        """
        with suppress(OSError):
            for bookmark in list(self.rotated):
                if bookmark in files and files[bookmark] == self._holder_of(bookmark) != self._path:
                    self.rotated.remove(bookmark)

    def read(self) -> LogLines | None:
        self.stall_s = self._pace.stall_s(LEAST_STALL_S, self.row_every_s)
        try:
            if self._owes_the_past and (past := self._past()):
                return past
            data = self._unread()
        except OSError as error:
            raise SourceLost(error.strerror or str(error)) from None
        lines = _whole_lines(data)
        if not lines and len(data) == MOST_BYTES and self._is_resumable:
            lines = data  # it is skipped as unreadable. An error would come again at every start.
        if not lines:
            limits.LINE_BYTES.enforce(len(data) + 1, self._path)
            if self._follow:
                time.sleep(POLL_S)
                return None
            if not data:
                raise EOFError
            lines = data  # the last line need not be ended
        before = self._at
        last_bytes = (before.last_bytes + lines[-CHECKED_BYTES:])[-CHECKED_BYTES:]
        self._at = Bookmark(before.inode, before.offset + len(lines), last_bytes)
        self._pace.came(time.monotonic())
        return LogLines(lines, starts_file=before.offset == 0, bookmark=self._at)

    def _past(self) -> LogLines | None:
        holder, offset = self._holder(), self._at.offset
        self._owes_the_past = False
        if holder is None or not offset:
            return None
        with holder.open("rb") as file:
            text = file.read(offset if offset <= HEAD_BYTES + TAIL_BYTES else HEAD_BYTES)
            if len(text) < offset:
                file.seek(offset - TAIL_BYTES)
                text = (self._header or _whole_lines(text)) + file.read(TAIL_BYTES).partition(b"\n")[2]
        return LogLines(text, starts_file=True, is_past=True, bookmark=self._at)

    def _unread(self) -> bytes:
        """From the file that holds the bookmark or, once a rotated one is used up, from the one that came next."""
        while True:
            if holder := self._holder():
                with holder.open("rb") as file:
                    if not _holds(file, self._at):
                        continue  # it was rotated just now
                    file.seek(self._at.offset)
                    data = file.read(MOST_BYTES)
                if holder == self._path or _whole_lines(data):
                    return data
            following = self._following(holder)
            if holder and not following.exists():  # the new file comes only with its first row
                return b""
            self.rotated += [self._at] if holder else []
            self._at = Bookmark(following.stat().st_ino, 0, b"")

    def _holder(self) -> Path | None:
        """The file that is being read."""
        if holder := self._holder_of(self._at):
            self._at = replace(self._at, inode=_inode_of(holder))
        return holder

    def _holder_of(self, bookmark: Bookmark) -> Path | None:
        """Its file, under any name; or else a copy of that, as when a log is saved anew."""
        if bookmark == NOWHERE:
            return None
        if _inode_of(self._path) == bookmark.inode and _file_holds(self._path, bookmark):
            return self._path
        others = [path for path in self._path.parent.iterdir() if path != self._path]
        renamed = [path for path in others if _inode_of(path) == bookmark.inode]
        copies = [self._path, *(path for path in others if self._is_rotated(path.name))]
        return next((path for path in (*renamed, *copies) if _file_holds(path, bookmark)), None)

    def _following(self, finished: Path | None) -> Path:
        """The log may have been rotated several times while nobody watched."""
        if finished is None:
            return self._path
        finished_ns = finished.stat().st_mtime_ns
        rotated = [path for path in self._path.parent.iterdir() if self._is_rotated(path.name)]
        later = [
            (modified_ns, path) for path in rotated if (modified_ns := path.stat().st_mtime_ns) > finished_ns
        ]
        return min(later)[1] if later else self._path

    def _is_rotated(self, name: str) -> bool:
        """Whether it is the log's name with a number or a date after it, or with a date before its suffix."""
        stem, suffix = re.escape(self._path.stem), re.escape(self._path.suffix)
        return (
            re.fullmatch(rf"{stem}({suffix}[-_.][\d_.T-]+|[-_.]\d{{4}}[\d_.T-]{{4,}}{suffix})", name)
            is not None
        )


def end_of(path: Path) -> Bookmark:
    """After the last whole line that the log has now."""
    with suppress(OSError), path.open("rb") as file:
        start = file.seek(max(0, os.fstat(file.fileno()).st_size - MOST_BYTES))
        lines = _whole_lines(file.read())
        return Bookmark(os.fstat(file.fileno()).st_ino, start + len(lines), lines[-CHECKED_BYTES:])
    return NOWHERE


def _inode_of(path: Path) -> int:
    with suppress(FileNotFoundError):
        return path.stat().st_ino
    return NOWHERE.inode


def _file_holds(path: Path, bookmark: Bookmark) -> bool:
    with suppress(FileNotFoundError, IsADirectoryError), path.open("rb") as file:
        return _holds(file, bookmark)
    return False


def _holds(file: BinaryIO, bookmark: Bookmark) -> bool:
    """The bytes tell, whatever the inode: a log may be copied away, or be saved anew with more rows."""
    if not bookmark.offset and os.fstat(file.fileno()).st_ino != bookmark.inode:
        return False
    file.seek(bookmark.offset - len(bookmark.last_bytes))
    return file.read(len(bookmark.last_bytes)) == bookmark.last_bytes


def _whole_lines(data: bytes) -> bytes:
    return data[: data.rfind(b"\n") + 1]
