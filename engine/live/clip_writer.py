"""Writing alarms' clips. One that the disk refuses waits in memory, since a full disk is soon put right."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from engine.messages import Message

RETRY_S = 1.0
MOST_WAITING_BYTES = 1 << 27  # beyond this, the oldest give way


@dataclass(frozen=True)
class _Waiting:
    write: Callable[[Path], None]
    size_bytes: int


class ClipWriter:
    """For one thread. `on_disk` is told why a clip is not saved, and is given None when all of them are."""

    def __init__(self, on_disk: Callable[[str | None], None]) -> None:
        self._on_disk = on_disk
        self._waiting: dict[Path, _Waiting] = {}  # the oldest first
        self._retry_at = 0.0

    def save(self, path: Path, write: Callable[[Path], None], size_bytes: int) -> None:
        """`write` raises `InputError` if it fails. It takes the place of any that waits for the same path."""
        self._waiting[path] = _Waiting(write, size_bytes)
        self.retry()
        while sum(each.size_bytes for each in self._waiting.values()) > MOST_WAITING_BYTES:
            del self._waiting[next(iter(self._waiting))]

    def claim_retry(self) -> bool:
        """Whether it is time to call `retry`, which is then left to the caller. Another thread may ask this."""
        if not self._waiting or time.monotonic() < self._retry_at:
            return False
        self._retry_at = time.monotonic() + RETRY_S
        return True

    def retry(self) -> None:
        if not self._waiting:
            return
        try:
            for path, waiting in list(self._waiting.items()):
                waiting.write(path)
                del self._waiting[path]
        except InputError as error:
            self._on_disk(
                Message("A clip is kept in memory until it can be saved: {reason}", reason=error.message)
            )
        else:
            self._on_disk(None)
