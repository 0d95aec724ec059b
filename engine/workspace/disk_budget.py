"""A budget of disk for the workspace's recordings and clips.

Only routine recordings are ever deleted unasked. A file counts as NavDiag's own by its name, which
`engine.live.recorder.stamped` gave it. Links are not followed, and keeping to the budget writes nothing.
"""

import math
import os
import re
import shutil
import stat
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from time import time

from engine.errors import InputError
from engine.messages import Message
from engine.workspace.alarms.log import clip_references
from engine.workspace.store import Store

RECORDINGS, CLIPS = "recordings", "clips"  # folders of the workspace
GB = 10**9
DEFAULT_BUDGET_BYTES = 10 * GB
# Free space that is kept for the database: so many bytes, or on a small disk this share of it.
RESERVE_BYTES = GB // 2
RESERVE_SHARE = 0.1
# A recording may still be open if it was written to this recently; or, as the newest in its folder, that recently.
JUST_WRITTEN_S = 5
STALLED_S = 24 * 3600
LONGEST_AGE_DAYS = 36_500
_SECTION, _KEY = "disk", "budget_bytes"
_STAMP_FORMAT = "%Y-%m-%d_%H-%M-%S_%f"
_STAMP = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d_\d{6}")
_RECORDING = re.compile(rf"{_STAMP.pattern}\.(wav|h5)")
_CLIP = re.compile(rf"{_STAMP.pattern}(_alarm)?\.(wav|h5|csv)")


@dataclass(frozen=True)
class Usage:
    """In bytes."""

    budget_bytes: int | None  # None if the database could not be read
    recordings_bytes: int
    clips_bytes: int
    other_bytes: int  # of files that NavDiag did not write. They do not count towards the budget.
    free_bytes: int  # on the workspace's disk
    deleted_bytes: int = 0  # just now, to keep to the budget or the reserve

    @property
    def used_bytes(self) -> int:
        return self.recordings_bytes + self.clips_bytes

    @property
    def is_over(self) -> bool:
        """Whether the clips alone exceed the budget, which only a person can put right."""
        return self.budget_bytes is not None and self.clips_bytes > self.budget_bytes


@dataclass(frozen=True, slots=True)
class KeptFile:
    reference: str  # its path within the workspace, as the database spells it
    name: str
    size_bytes: int
    modified_s: float


@dataclass(frozen=True)
class _Survey:
    usage: Usage
    reserve_bytes: int
    recordings: list[KeptFile]
    clips: list[KeptFile]


def budget(store: Store) -> int:
    """In bytes."""
    return int(store.get(_SECTION, _KEY, DEFAULT_BUDGET_BYTES))


def set_budget(store: Store, budget_bytes: float) -> None:
    """It deletes nothing: `enforce` does."""
    if not 1 <= budget_bytes < math.inf:
        raise InputError(Message("The budget must be a size above zero."))
    store.put(_SECTION, {_KEY: round(budget_bytes)})


def usage(store: Store) -> Usage:
    return _survey(store, budget(store), clip_references(store)).usage


def enforce(store: Store) -> Usage:
    """Delete the oldest routine recordings until the budget is kept and the disk has its reserve. It never raises.

    If the database cannot be read, the budget is not known, and only the reserve is kept.
    """
    try:
        budget_bytes, references = budget(store), clip_references(store)
    except InputError:
        budget_bytes, references = None, set()
    survey = _survey(store, budget_bytes, references)
    before = survey.usage
    over_budget = 0 if budget_bytes is None else before.used_bytes - budget_bytes
    excess, deleted = max(over_budget, survey.reserve_bytes - before.free_bytes), 0
    for file in _finished(survey.recordings):
        if deleted >= excess:
            break
        with suppress(OSError):  # such as one that Windows holds open for a reader
            (store.folder / file.reference).unlink(missing_ok=True)
            deleted += file.size_bytes
    return replace(
        before,
        recordings_bytes=before.recordings_bytes - deleted,
        free_bytes=_free_and_reserve(store)[0],
        deleted_bytes=deleted,
    )


def old_clips(store: Store, days: float) -> list[KeptFile]:
    """The clips from more than so many days ago, but for those of alarms that are active or unacknowledged."""
    if not 0 <= days <= LONGEST_AGE_DAYS:
        raise InputError(Message("The age must be from 0 to {days:,} days.", days=LONGEST_AGE_DAYS))
    before = f"{datetime.now() - timedelta(days=days):{_STAMP_FORMAT}}"
    needed = clip_references(store, only_open=True)
    clips = _survey(store, None, clip_references(store)).clips
    return [
        clip
        for clip in clips
        if _STAMP.match(clip.name) and clip.name < before and clip.reference not in needed
    ]


def delete_clips(store: Store, clips: Iterable[KeptFile]) -> None:
    """Delete what `old_clips` listed, once a person has agreed to it. Their alarms stay in the log."""
    for clip in clips:
        path = store.folder / clip.reference
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            reason = Message("The clip could not be deleted ({cause}).", cause=error.strerror)
            raise InputError(reason, path) from error


def size_text(size_bytes: int) -> Message:
    if size_bytes >= GB:
        return Message("{size:,.1f} GB", size=size_bytes / GB)
    return Message("{size:.1f} MB", size=1000 * size_bytes / GB)


def clips_text(clips: Sequence[KeptFile]) -> Message:
    size = size_text(sum(clip.size_bytes for clip in clips))
    return Message.counted("{count:,} clip ({size})", "{count:,} clips ({size})", len(clips), size=size)


def usage_sizes(usage: Usage) -> dict[str, Message]:
    """Each figure under its title."""
    return {
        Message("Routine recordings"): size_text(usage.recordings_bytes),
        Message("Alarms' clips"): size_text(usage.clips_bytes),
        Message("Other files, not counted"): size_text(usage.other_bytes),
        Message("Free on the disk"): size_text(usage.free_bytes),
    }


def usage_text(usage: Usage) -> Message:
    used, allowed = size_text(usage.used_bytes), size_text(usage.budget_bytes or 0)
    if usage.is_over:
        return Message(
            "{used} of {budget} used. The clips alone exceed the budget: raise it, or delete old clips.",
            used=used,
            budget=allowed,
        )
    return Message("{used} of {budget} used.", used=used, budget=allowed)


def _survey(store: Store, budget_bytes: int | None, references: Collection[str]) -> _Survey:
    """`references` are the clips that the log names. An earlier release put some among the recordings."""
    recordings, clips, others = [], [], []
    for folder in (RECORDINGS, CLIPS):
        for file in _files_under(os.fspath(store.folder / folder), folder):
            if _is_routine(file) and file.reference not in references:
                recordings.append(file)
            elif file.reference in references or _is_named_as_clip(file, folder):
                clips.append(file)
            else:
                others.append(file)
    free_bytes, reserve_bytes = _free_and_reserve(store)
    found = Usage(budget_bytes, _size(recordings), _size(clips), _size(others), free_bytes)
    return _Survey(found, reserve_bytes, recordings, clips)


def _is_routine(file: KeptFile) -> bool:
    """What lies directly in the recordings' folder is from a release with no budget, and was meant to be kept."""
    top, *folders, name = file.reference.split("/")
    return top == RECORDINGS and bool(folders) and _RECORDING.fullmatch(name) is not None


def _is_named_as_clip(file: KeptFile, folder: str) -> bool:
    named = _CLIP.fullmatch(file.name)
    return named is not None and (folder == CLIPS or named[1] is not None)


def _size(files: Iterable[KeptFile]) -> int:
    return sum(file.size_bytes for file in files)


def _files_under(path: str, reference: str) -> Iterator[KeptFile]:
    """Every plain file at or below `path`. What vanishes meanwhile, or cannot be read, is passed over."""
    with suppress(OSError):
        status = os.lstat(path)
        if stat.S_ISREG(status.st_mode):
            yield KeptFile(reference, reference.rpartition("/")[2], status.st_size, status.st_mtime)
        # To Windows a junction is a folder, with a tag.
        elif stat.S_ISDIR(status.st_mode) and not getattr(status, "st_reparse_tag", 0):
            with os.scandir(path) as entries:
                for entry in entries:
                    yield from _files_under(entry.path, f"{reference}/{entry.name}")


def _finished(recordings: Iterable[KeptFile]) -> list[KeptFile]:
    """Those that no recorder can still have open, the oldest first."""
    in_order, now_s = sorted(recordings, key=lambda file: file.name), time()
    newest = set({file.reference.rpartition("/")[0]: file for file in in_order}.values())
    return [
        file
        for file in in_order
        if abs(now_s - file.modified_s) > (STALLED_S if file in newest else JUST_WRITTEN_S)
    ]


def _free_and_reserve(store: Store) -> tuple[int, int]:
    """In bytes. A workspace that has not been made yet is on the disk of its nearest parent."""
    for folder in (store.folder, *store.folder.parents):
        with suppress(OSError):
            disk = shutil.disk_usage(folder)
            return disk.free, min(RESERVE_BYTES, round(RESERVE_SHARE * disk.total))
    return 0, 0
