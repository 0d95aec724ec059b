"""Alarms and bookmarks on their way into the workspace. A locked database or a full disk holds up no watch."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence

from engine.condition.alarm import Alarm
from engine.errors import InputError
from engine.watches.plans import BOOKMARKS
from engine.workspace.alarms import log
from engine.workspace.store import Json, Store

RETRY_S = OVERDUE_S = 1.0
BOOKMARK_EVERY_S = 5.0  # one that comes with no alarm can wait: after a crash, a few rows are judged again


class Outbox:
    """A bookmark is saved with the alarms that came before it, so after a crash none is lost and none repeats."""

    def __init__(self, store: Store, on_failure: Callable[[InputError], None]) -> None:
        self._store, self._on_failure = store, on_failure
        self._alarms: dict[str, Alarm] = {}  # by key
        self._bookmarks: dict[str, Json] = {}  # by the asset's key
        self._bookmarked: set[str] = set()  # the keys of the assets that have posted one
        self._lock, self._saving = threading.Lock(), threading.Lock()
        self._wanted, self._closing = threading.Event(), threading.Event()
        self._waiting_since = 0.0  # since there have been unsaved alarms
        self.is_failing = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def unsaved(self) -> tuple[Alarm, ...]:
        with self._lock:
            return tuple(self._alarms.values())

    @property
    def overdue(self) -> tuple[Alarm, ...]:
        """The unsaved alarms, once saving them is taking longer than it should. Consoles must then be told of them."""
        return self.unsaved if time.monotonic() - self._waiting_since > OVERDUE_S else ()

    def post(self, alarms: Sequence[Alarm], bookmarks: Mapping[str, Json] | None = None) -> None:
        """Any thread may call this. A watch's first bookmark cannot wait: without it, what came since is the past."""
        with self._lock:
            self._waiting_since = self._waiting_since if self._alarms else time.monotonic()
            are_first = set(bookmarks or ()) - self._bookmarked
            self._bookmarked |= are_first
            self._alarms |= {alarm.key: alarm for alarm in alarms}
            self._bookmarks |= bookmarks or {}
        if alarms or are_first:
            self._wanted.set()

    def bookmark(self, asset_key: str) -> Json:
        """The newest, saved or not."""
        with self._lock:
            unsaved = self._bookmarks.get(asset_key)
        return unsaved or self._store.get(BOOKMARKS, asset_key)

    def active(self) -> list[Alarm]:
        """The alarms that have not cleared, saved or not."""
        unsaved = self.unsaved
        alarms = {alarm.key: alarm for alarm in (*log.active(self._store), *unsaved)}
        return [alarm for alarm in alarms.values() if alarm.is_active]

    def close(self) -> None:
        """After one last attempt."""
        self._closing.set()
        self._wanted.set()
        self._thread.join()
        self.flush()

    def flush(self) -> None:
        with self._saving:
            with self._lock:
                alarms, bookmarks = dict(self._alarms), dict(self._bookmarks)
            try:
                if alarms or bookmarks:
                    log.save(self._store, list(alarms.values()), {BOOKMARKS: bookmarks})
            except Exception as error:  # whatever it is, the alarms must not stop being offered
                self.is_failing = True
                self._on_failure(error if isinstance(error, InputError) else InputError(repr(error)))
                return
            with self._lock:
                self._alarms = {
                    key: each for key, each in self._alarms.items() if alarms.get(key) is not each
                }
                self._bookmarks = {
                    key: each for key, each in self._bookmarks.items() if bookmarks.get(key) != each
                }
            self.is_failing = False

    def _run(self) -> None:
        while not self._closing.is_set():
            self._wanted.wait(RETRY_S if self.is_failing else BOOKMARK_EVERY_S)
            self._wanted.clear()
            self.flush()
