"""Undo and redo, for edits to a task's data."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from engine.controllers.event import Event

UNDO_STEPS = 200  # each holds a whole list, so they are bounded


@dataclass(frozen=True)
class _Edit:
    apply: Callable[[], None]
    revert: Callable[[], None]


class History:
    def __init__(self) -> None:
        self.changed: Event[[]] = Event()
        self._done: deque[_Edit] = deque(maxlen=UNDO_STEPS)
        self._undone: list[_Edit] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def do(self, apply: Callable[[], None], revert: Callable[[], None]) -> None:
        """Make an edit that can be undone."""
        self._undone = [_Edit(apply, revert)]
        self.redo()

    def undo(self) -> None:
        if self._done:
            self._undone.append(edit := self._done.pop())
            edit.revert()
            self.changed.emit()

    def redo(self) -> None:
        if self._undone:
            self._done.append(edit := self._undone.pop())
            edit.apply()
            self.changed.emit()

    def forget(self) -> None:
        """Nothing that was done so far can be undone any more."""
        self._done.clear()
        self._undone.clear()
        self.changed.emit()
