"""Progress and cancellation of long work."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from engine.messages import Message

T = TypeVar("T")


class Cancelled(BaseException):
    """Unwinds cancelled work. Like KeyboardInterrupt, it passes through `except Exception`."""


@dataclass(frozen=True)
class Progress:
    """Handed down through long work, which reports to it often and is stopped by it.

    `on_update` receives the stage and the finished share of the whole job, from 0 to 1. `on_loss` receives
    the stage, a learning curve's name and its next value. `give_way` is called at every check, and may hold
    the work up for a moment. All are called on the working threads. A stage is a message, not yet rendered.
    """

    on_update: Callable[[str, float], None] | None = None
    on_loss: Callable[[str, str, float], None] | None = None
    stage: str = ""
    _start: float = 0.0  # the stretch of the whole job that this step covers
    _stop: float = 1.0
    _cancelled: threading.Event = field(default_factory=threading.Event)
    give_way: Callable[[], None] = field(default=lambda: None, kw_only=True)

    def cancel(self) -> None:
        """From any thread: the work stops at its next check, in whichever step it is."""
        self._cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def check(self) -> None:
        """Stop here if the work was cancelled."""
        self.give_way()
        if self.cancelled:
            raise Cancelled

    def update(self, share: float) -> None:
        """Report the finished share of this step, from 0 to 1, and stop if cancelled."""
        if self.on_update:
            self.on_update(self.stage, self._at(share))
        self.check()

    def loss(self, curve: str, value: float) -> None:
        """Report the next value of the learning curve named `curve`."""
        if self.on_loss:
            self.on_loss(self.stage, curve, value)

    def recording(self) -> tuple["Progress", dict[str, list[float]]]:
        """This progress, and the learning curves that are reported to it from now on."""
        curves: dict[str, list[float]] = {}

        def keep(stage: str, curve: str, value: float) -> None:
            curves.setdefault(curve, []).append(value)
            if self.on_loss:
                self.on_loss(stage, curve, value)

        return replace(self, on_loss=keep), curves

    def portion(self, start: float, stop: float, stage: str = "") -> "Progress":
        """The progress of a step that covers the shares `start` to `stop` of this work.

        `stage` names the step. It is shown after the stage that it belongs to, as in "fold 2 of 5, trees".
        """
        if self.stage and stage:
            stage = Message("{stage}, {step}", stage=self.stage, step=stage)
        return replace(self, stage=stage or self.stage, _start=self._at(start), _stop=self._at(stop))

    def each(self, items: Sequence[T]) -> Iterator[tuple[T, "Progress"]]:
        """Every item, with the progress of an equal portion of this work."""
        for index, item in enumerate(items):
            self.update(index / len(items))
            yield item, self.portion(index / len(items), (index + 1) / len(items))

    def silent(self) -> "Progress":
        """For side work that can be cancelled but has nothing to show."""
        return replace(self, on_update=None, on_loss=None)

    def _at(self, share: float) -> float:
        """A share of this step as a share of the whole job."""
        return self._start + share * (self._stop - self._start)
