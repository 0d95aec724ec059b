"""Noticing which files under a folder have changed, at a cost that does not grow with the old ones.

It polls, because a network share sends no notice of what other computers write. Each look has two parts:

- The folders and files that changed last are checked, since that is where the next change nearly always is.
- A sweep through everything goes on for a moment. It finds the rest: an old file that is written over, and
  a new one on a file system that does not keep its folders' times. A small tree is swept whole at each look.
"""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from engine.data.discovery import is_hidden
from engine.live.sources import SourceLost
from engine.messages import Message

RECENT_FOLDERS = 500  # checked at every look
RECENT_FILES = 100
SWEEP_S = 0.02  # at each look
LISTINGS_AFTER_CHANGE = 3  # a folder's time may be in whole seconds, or in twos, and so hide a second change


class Stamp(NamedTuple):
    """What the file system says of a file. Writing to the file, or replacing it, changes some of this."""

    modified_ns: int
    size: int
    status_changed_ns: int  # a copy can be given the old size and modification time, but not this

    @classmethod
    def of(cls, path: str | Path) -> "Stamp":
        status = os.stat(path)  # noqa: PTH116 - making a Path of each name would double a sweep's cost
        return cls(status.st_mtime_ns, status.st_size, status.st_ctime_ns)


class Changes(NamedTuple):
    """Paths of files, as text."""

    written: dict[str, Stamp]  # new or changed
    gone: list[str]


@dataclass
class _Folder:
    stamp: Stamp | None = None
    listings_due: int = 0
    files: dict[str, Stamp] = field(default_factory=dict)  # by path
    subfolders: set[str] = field(default_factory=set)


class FolderTree:
    """One folder, to any depth. Hidden files and folders, and links to folders, are passed over."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._top = str(root)
        self._device: int | None = None
        self._folders: dict[str, _Folder] = {self._top: _Folder()}  # those that changed last come last
        self._recent_files: dict[str, _Folder] = {}  # likewise
        self._sweep: Iterator[None] = iter(())
        self._changes = Changes({}, [])

    def check_present(self) -> None:
        """Raises `SourceLost` if the folder is missing or unreadable."""
        try:
            device = self.root.stat().st_dev
            with os.scandir(self.root) as entries:
                is_empty = next(entries, None) is None
        except OSError as error:
            reason = Message("{folder}: {cause}", folder=self.root, cause=error.strerror or str(error))
            raise SourceLost(reason) from None
        # An unmounted disk leaves behind the empty folder on which it was mounted, which is on another device.
        if is_empty and self._device not in (None, device) and not os.path.ismount(self.root):
            raise SourceLost(Message("{folder}: its disk or share is not mounted", folder=self.root))
        self._device = device

    def look(self) -> Changes:
        """What has changed since the last look. At the first, all files have."""
        is_first = self._folders[self._top].stamp is None
        for path in dict.fromkeys([self._top, *islice(reversed(self._folders), RECENT_FOLDERS)]):
            self._list_if_changed(path)
        if is_first:
            self._order_by_age()
        for path, folder in list(self._recent_files.items()):
            self._check_file(path, folder)
        self._sweep_on()
        changes, self._changes = self._changes, Changes({}, [])
        return changes

    def _order_by_age(self) -> None:
        """Until changes have been seen, the times on the disk must say where they are likely."""
        by_age = sorted(self._folders.items(), key=lambda item: item[1].stamp or ())
        self._folders = dict(by_age)
        files = [(stamp, path, folder) for _, folder in by_age for path, stamp in folder.files.items()]
        files.sort(key=lambda file: file[0])
        self._recent_files = {path: folder for _, path, folder in files[-RECENT_FILES:]}

    def _sweep_on(self) -> None:
        until = time.monotonic() + SWEEP_S
        for _ in self._sweep:
            if time.monotonic() > until:
                return
        self._sweep = self._everything()

    def _everything(self) -> Iterator[None]:
        """Checks each folder and each file, and yields after each so that it can be paused."""
        for path, folder in list(self._folders.items()):
            self._list_if_changed(path, or_anyway=True)
            yield
            for file in list(folder.files):
                self._check_file(file, folder)
                yield

    def _list_if_changed(self, path: str, *, or_anyway: bool = False) -> None:
        if (folder := self._folders.get(path)) is None:
            return
        with suppress(OSError):  # if it has gone, the listing of its parent will say so
            stamp = Stamp.of(path)
            if stamp != folder.stamp:
                folder.listings_due = 1 if folder.stamp is None else LISTINGS_AFTER_CHANGE
                folder.stamp = stamp
                self._folders[path] = self._folders.pop(path)
            if folder.listings_due or or_anyway:
                self._list(path, folder)
                folder.listings_due = max(0, folder.listings_due - 1)

    def _list(self, path: str, folder: _Folder) -> None:
        """Only new names are looked at more closely."""
        with os.scandir(path) as entries:
            present = {entry.path: entry for entry in entries}
        for file in folder.files.keys() - present.keys():
            self._forget_file(file, folder)
        for subfolder in folder.subfolders - present.keys():
            folder.subfolders.remove(subfolder)
            self._forget_folder(subfolder)
        for new in present.keys() - folder.files.keys() - folder.subfolders:
            entry = present[new]
            with suppress(OSError):
                if is_hidden(entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folder.subfolders.add(new)
                    self._folders[new] = _Folder()
                    self._list_if_changed(new)
                elif entry.is_file():
                    self._note_written(new, Stamp.of(new), folder)

    def _check_file(self, path: str, folder: _Folder) -> None:
        with suppress(OSError):  # if it has gone, the listing of its folder will say so
            if path in folder.files and (stamp := Stamp.of(path)) != folder.files[path]:
                self._note_written(path, stamp, folder)

    def _note_written(self, path: str, stamp: Stamp, folder: _Folder) -> None:
        folder.files[path] = self._changes.written[path] = stamp
        self._recent_files.pop(path, None)
        self._recent_files[path] = folder
        if len(self._recent_files) > RECENT_FILES:
            del self._recent_files[next(iter(self._recent_files))]

    def _forget_file(self, path: str, folder: _Folder) -> None:
        del folder.files[path]
        self._recent_files.pop(path, None)
        self._changes.written.pop(path, None)
        self._changes.gone.append(path)

    def _forget_folder(self, path: str) -> None:
        folder = self._folders.pop(path)
        for file in list(folder.files):
            self._forget_file(file, folder)
        for subfolder in folder.subfolders:
            self._forget_folder(subfolder)
