"""Whether the process that raised an alarm is still running.

An asset's watch takes up its alarms again after a restart. Nobody does that for a monitor that has no asset, so its
alarms name their owner: a lock file, which the system lets go of however the process ends.
"""

import secrets
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from engine.workspace.store import Store

if TYPE_CHECKING:
    from filelock import BaseFileLock

FOLDER = ".monitors"
_held: dict[Path, "BaseFileLock"] = {}  # by workspace, until this process ends


def claim(store: Store) -> str:
    """This process's name as an owner. Call it within a write transaction, so that no two claims overlap."""
    from filelock import FileLock

    lock = _held.get(store.folder)
    if lock is None or not Path(lock.lock_file).exists():
        folder = store.folder / FOLDER
        folder.mkdir(exist_ok=True)
        for earlier in folder.glob("*.lock"):
            if not is_running(store, earlier.name):
                with suppress(OSError):
                    earlier.unlink()
        lock = FileLock(folder / f"{secrets.token_hex(8)}.lock", thread_local=False)
        lock.acquire()
        _held[store.folder] = lock
    return Path(lock.lock_file).name


def is_running(store: Store, owner: str) -> bool:
    from filelock import FileLock, Timeout

    path = store.folder / FOLDER / owner
    try:
        if path.exists():
            with FileLock(path, blocking=False):
                pass
    except Timeout:
        return True
    except OSError:  # an archived workspace, in which nothing runs
        return False
    return False
