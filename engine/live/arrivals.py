"""Files that a logger or another program drops into folders, each handed out once it is whole."""

import math
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from engine.condition.trend.wording import duration_text
from engine.core.files import SIGMF_METADATA, SIGMF_SAMPLES, files_of, quick_digest
from engine.data.discovery import is_bookkeeping, is_named_as_recording
from engine.data.options import ImportOptions
from engine.errors import InputError
from engine.live.folder_tree import FolderTree, Stamp
from engine.live.pace import Pace
from engine.live.sources import SourceLost
from engine.live.unfinished import is_unfinished
from engine.messages import Message

SETTLE_S = 5.0  # without a change. It leaves time for a result within 10 s of the last write.
UNFINISHED_SETTLE_S = 60.0  # for a file that shows that more is to come: by now its writer has died
LEAST_STALL_S = 300.0  # the least that a folder may be quiet
CHECKING_S = 0.5  # of one call, after which the rest of a backlog waits for the next
TABLE_SUFFIXES = (".log", ".xls", ".ods")  # beside those of recordings, which may be tables too
_TEMPORARY = re.compile(r"(?i)^~|~$|\.(part|partial|filepart|tmp|temp|crdownload)(\.|$)")


@dataclass
class _Waiting:
    """A file that has changed and has not been handed out since."""

    stamps: tuple[Stamp, ...]  # its own, and its companions'
    unchanged_since_s: float
    was_there_first: bool  # at the start of the watch
    is_unfinished: bool = False


class Arrivals:
    """The files that come into some folders, at any depth. Call `whole_files` about once a second.

    A file is whole once it has not changed for `SETTLE_S`, unless its content shows that more is to come.
    That is timed on our own clock, because a share has another and a copy may keep its old times.

    Args:
        folders: Where to look. They need not exist yet.
        are_tables: Whether logs or tables are expected, and not recordings.
        is_known: Says of a file that was there at the start that the caller has dealt with it as it is now.
            It is then neither opened nor handed out, until it changes.
        clock: Seconds that never run backwards.
    """

    def __init__(
        self,
        folders: Sequence[Path],
        *,
        are_tables: bool = False,
        is_known: Callable[[Path], bool] = lambda path: False,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._trees = [FolderTree(folder) for folder in dict.fromkeys(folders)]
        self._other_suffixes = (SIGMF_SAMPLES, *(TABLE_SUFFIXES if are_tables else ()))
        self._is_known, self._clock = is_known, clock
        self._waiting: dict[str, _Waiting] = {}
        self._handed_out: dict[str, int] = {}  # the fingerprint of each that is still there
        self._pace = Pace()
        self._has_looked = self.is_lost = False
        self._quiet_since_s = clock()
        self._delivered_at_s = -math.inf

    def whole_files(self) -> list[Path]:
        """Those that have become whole and were not handed out in this state, oldest first.

        The files that were there at the start count too; many thousands of them take several calls.
        Raises `SourceLost` while a folder is missing or unreadable.
        """
        for tree in self._trees:
            tree.check_present()
        self._note_changes()
        whole = []
        until = time.monotonic() + CHECKING_S
        for name in sorted(self._waiting, key=lambda name: (self._waiting[name].stamps[0].modified_ns, name)):
            if self._has_settled(name) and self._take(name):
                whole.append(Path(name))
            if time.monotonic() > until and whole:
                break
        return whole

    def look(self) -> tuple[list[Path], str | None]:
        """The `whole_files`, and what is wrong if the folder is lost or has stalled."""
        try:
            paths = self.whole_files()
        except SourceLost as loss:
            self.is_lost = True
            return [], Message("The source is lost: {reason}", reason=loss.reason)
        self.is_lost = False
        if not self.is_stalled:
            return paths, None
        return paths, Message(
            "The source has stalled: no file for {duration}", duration=duration_text(self.stall_s)
        )

    @property
    def settling(self) -> list[Path]:
        """The files that have changed too lately to be handed out, or whose turn has not come."""
        return [Path(name) for name, file in self._waiting.items() if not file.is_unfinished]

    @property
    def unfinished(self) -> list[Path]:
        """The files that are held back because they show that more is to come."""
        return [Path(name) for name, file in self._waiting.items() if file.is_unfinished]

    @property
    def has_backlog(self) -> bool:
        """Whether files that were there at the start, and seem to be whole, are still to be handed out."""
        return any(file.was_there_first and not file.is_unfinished for file in self._waiting.values())

    @property
    def stall_s(self) -> float:
        """How long no file may come: three usual intervals, and infinite until those are known."""
        return self._pace.stall_s(LEAST_STALL_S) if self._pace.usual_s else math.inf

    @property
    def is_stalled(self) -> bool:
        """Whether no file has come for `stall_s`. Only the time since the watch began counts."""
        return self._clock() - self._quiet_since_s > self.stall_s

    def _note_changes(self) -> None:
        is_first, self._has_looked = not self._has_looked, True
        modified_s = []
        for tree in self._trees:
            changes = tree.look()
            for name in changes.gone:
                self._waiting.pop(name, None)
                self._handed_out.pop(name, None)
            for name, stamp in changes.written.items():
                if path := self._input_of(Path(name)):
                    modified_s.append(stamp.modified_ns / 1e9)
                    if not (is_first and self._is_known(path)):
                        self._wait_for(path, was_there_first=is_first)
        if is_first:
            for earlier_s, later_s in pairwise(sorted(modified_s)):
                if later_s - earlier_s > SETTLE_S:  # files that are written together are one delivery
                    self._pace.paused(later_s - earlier_s)

    def _input_of(self, path: Path) -> Path | None:
        """The file by which this one is judged, or None if its name shows that it is not to be."""
        name = path.name
        if _TEMPORARY.search(name) or not is_named_as_recording(Path(name), self._other_suffixes):
            return None
        if name.lower().endswith(SIGMF_SAMPLES) and (metadata := path.with_suffix(SIGMF_METADATA)).is_file():
            return metadata
        return path

    def _wait_for(self, path: Path, *, was_there_first: bool) -> None:
        stamps, earlier = _stamps(path), self._waiting.get(str(path))
        if stamps and not (earlier and earlier.stamps == stamps):
            self._waiting[str(path)] = _Waiting(stamps, self._clock(), was_there_first)

    def _has_settled(self, name: str) -> bool:
        file, path = self._waiting[name], Path(name)
        stamps = _stamps(path)
        if self._input_of(path) != path:  # the samples of a SigMF recording, whose metadata has come since
            del self._waiting[name]
            return False
        if stamps != file.stamps:
            self._waiting[name] = _Waiting(stamps or file.stamps, self._clock(), was_there_first=False)
            return False
        unchanged_s = self._clock() - file.unchanged_since_s
        if unchanged_s >= SETTLE_S and not file.is_unfinished:
            file.is_unfinished = is_unfinished(path) and not is_bookkeeping(path, ImportOptions())
        return unchanged_s >= (UNFINISHED_SETTLE_S if file.is_unfinished else SETTLE_S)

    def _take(self, name: str) -> bool:
        """Stop waiting for a settled file, and say whether it is one to hand out."""
        file, path = self._waiting.pop(name), Path(name)
        fingerprint = _fingerprint(path, file.stamps)
        if self._handed_out.get(name) == fingerprint or is_bookkeeping(path, ImportOptions()):
            return False
        self._handed_out[name] = fingerprint
        if not file.was_there_first:
            self._note_arrival(file.unchanged_since_s)
        return True

    def _note_arrival(self, at_s: float) -> None:
        if at_s - self._delivered_at_s > SETTLE_S:  # files that are written together are one delivery
            self._pace.came(at_s)
            self._delivered_at_s = at_s
        self._quiet_since_s = max(self._quiet_since_s, at_s)


def _stamps(path: Path) -> tuple[Stamp, ...]:
    """There are none if the file cannot be reached just now."""
    try:
        return tuple(map(Stamp.of, files_of(path)))
    except OSError:
        return ()


def _fingerprint(path: Path, stamps: tuple[Stamp, ...]) -> int:
    """Changes when the file is written or replaced, but not with its owner or its permissions."""
    with suppress(InputError):
        return hash((quick_digest(path), *(stamp.modified_ns for stamp in stamps)))
    return hash(stamps)
