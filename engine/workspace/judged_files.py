"""What a monitor remembers of a folder from one run to the next: the files it has judged, and its active alarms."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from engine.condition.alarm import Alarm
from engine.core.files import DIGEST_LENGTH, files_of, quick_digest
from engine.errors import InputError
from engine.model.model import Model
from engine.workspace.alarms import log
from engine.workspace.alarms.records import alarm_from, alarm_record
from engine.workspace.store import Json, Store

_ACTIVE_ALARMS = (
    "active alarms of folders"  # the section that has them, under each folder's own section's name
)
_READ_BYTES = 1 << 20


@dataclass(frozen=True)
class JudgedFile:
    """One file as it was when it was judged."""

    stamp: str  # the sizes and times of it and its companions. While they stay, it need not be opened again.
    content: str  # its digest and its time of writing, which a change of name or of permissions leaves alone
    inode: int
    size: int
    rows: int = 0  # of a log: how many were judged
    checksum: str = ""  # of a log, to tell later whether it has only grown
    refused_with: str | None = None  # the reading options, if it could not be read with them

    @classmethod
    def of(cls, path: Path, *, is_log: bool) -> "JudgedFile":
        """Raises `OSError` if the file is not there."""
        stamp, status = _stamp_of(path), path.stat()
        digest = checksum = ""
        with suppress(InputError, PermissionError):  # judging it will say what is wrong
            digest, checksum = quick_digest(path), _checksum(path, status.st_size) if is_log else ""
        return cls(stamp, f"{digest} {status.st_mtime_ns}", status.st_ino, status.st_size, checksum=checksum)

    def is_unchanged(self, path: Path) -> bool:
        with suppress(OSError):
            return _stamp_of(path) == self.stamp
        return False


class JudgedFiles:
    """Of one folder, by one model or, with none, by one task.

    `options` are the reading options as text: a file that could not be read is tried again when they change.
    """

    def __init__(self, store: Store, folder: Path, model: Model | str, options: str) -> None:
        self._store, self._folder, self.options = store, folder, options
        whose = repr((str(folder.resolve()), _identity(model))).encode()
        self._section = f"judged files {hashlib.sha256(whose).hexdigest()[:DIGEST_LENGTH]}"
        stored = {name: JudgedFile(**fields) for name, fields in store.section(self._section).items()}
        self._files = {name: file for name, file in stored.items() if file.refused_with in (None, options)}
        self._by_inode = {file.inode: file for file in self._files.values()}
        # A full disk only puts these off.
        self._unsaved_files: dict[str, Json] = {}
        self._unsaved_alarms: dict[str, Alarm] = {}

    def active_alarms(self) -> tuple[list[Alarm], Json]:
        """Those that had not cleared when the folder was last watched, and the `progress` saved with them."""
        records, progress = self._store.get(_ACTIVE_ALARMS, self._section, ([], []))
        return [alarm_from(key, record, self._store.folder / clip) for key, record, clip in records], progress

    def has(self, path: Path) -> bool:
        """Whether it was judged, and has not been touched since."""
        earlier = self._files.get(self._name(path))
        return earlier is not None and earlier.is_unchanged(path)

    def same_as(self, path: Path, file: JudgedFile) -> JudgedFile | None:
        """The record of this very file, if it has only been renamed or given other permissions since."""
        candidates = self._files.get(self._name(path)), self._by_inode.get(file.inode)
        return next(
            (each for each in candidates if each and each.content == file.content and not each.refused_with),
            None,
        )

    def rows_before(self, path: Path, file: JudgedFile) -> int:
        """How many of a log's rows were judged before it grew. None were, if it has been written anew."""
        for earlier in (self._files.get(self._name(path)), self._by_inode.get(file.inode)):
            if earlier and earlier.rows and _checksum(path, earlier.size) == earlier.checksum:
                return earlier.rows
        return 0

    def add(self, path: Path, file: JudgedFile) -> None:
        """It is kept from the next `save` on."""
        self._files[self._name(path)] = self._by_inode[file.inode] = file
        self._unsaved_files[self._name(path)] = asdict(file)

    def forget_deleted(self) -> None:
        """Unless all seem to be: a share that is not mounted looks like an empty folder."""
        kept = {name: file for name, file in self._files.items() if (self._folder / name).exists()}
        if kept:
            self._unsaved_files |= dict.fromkeys(self._files.keys() - kept.keys())
            self._files, self._by_inode = kept, {file.inode: file for file in kept.values()}

    def save(self, changed: Sequence[Alarm], active: Sequence[Alarm], progress: Json) -> None:
        """Write the new files and the `changed` alarms together, so that a kill cannot part them.

        `progress` says how near the `active` alarms are to clearing.
        Raises `InputError` if the workspace cannot take them, and the next call then writes them too.
        """
        self._unsaved_alarms |= {alarm.key: alarm for alarm in changed}
        if not (self._unsaved_files or self._unsaved_alarms):
            return
        records = [
            (alarm.key, alarm_record(alarm), self._store.reference(alarm.clip))
            for alarm in active
            if alarm.clip
        ]
        standing = (records, progress) if records else None
        entries = {self._section: self._unsaved_files, _ACTIVE_ALARMS: {self._section: standing}}
        log.save(self._store, list(self._unsaved_alarms.values()), entries)
        self._unsaved_files, self._unsaved_alarms = {}, {}

    def _name(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()


def _identity(model: Model | str) -> object:
    """The same for a model wherever its file is, because the same data, settings and seed give the same model."""
    if isinstance(model, str):
        return model.lower()
    settings = json.dumps(model.settings, sort_keys=True, default=str)
    return model.task, model.method, settings, model.seed, model.fingerprint, model.revision


def _stamp_of(path: Path) -> str:
    statuses = (file.stat() for file in files_of(path))
    return " ".join(f"{each.st_size}:{each.st_mtime_ns}:{each.st_ctime_ns}" for each in statuses)


def _checksum(path: Path, size: int) -> str:
    """Of the file's first `size` bytes."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(min(_READ_BYTES, size - file.tell())):
            digest.update(block)
    return digest.hexdigest()[:DIGEST_LENGTH]
