"""Sharing one Python interpreter between the window and its workers."""

import gc
import sys
import threading
from time import monotonic

from PySide6.QtCore import QObject, Qt, QTimer

BEAT_MS = 5
LATE_S = 0.01  # with no beat for this long, the window is busy and wants the interpreter
LONGEST_PAUSE_S = 0.2  # after this, the window is taken to be waiting for the job, which goes on
SWITCH_INTERVAL_S = 0.001  # how soon a worker must hand over the interpreter; Python's default is 5 ms
COLLECT_EVERY_MS = 1000
LIBRARY_MODULES = 50  # so many new modules mean that a library was imported


class Pulse(QTimer):
    """Beats on the window's thread while a job runs. When a beat is late, the job's threads pause until the next.

    Qt lets go of the interpreter at each of a paint's many calls. Without the pause, the window would have to
    queue behind the job's threads after every one of them.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        self._last_beat_s = 0.0
        self._next_beat = threading.Event()
        self.timeout.connect(self.beat)

    def beat(self) -> None:
        """On the window's thread: release the threads that are waiting."""
        this_beat, self._next_beat = self._next_beat, threading.Event()
        self._last_beat_s = monotonic()
        this_beat.set()

    def give_way(self) -> None:
        """On a job's thread: if the beat is late, wait for it."""
        next_beat = self._next_beat
        since_beat_s = monotonic() - self._last_beat_s
        if LATE_S < since_beat_s < LONGEST_PAUSE_S:
            next_beat.wait(LONGEST_PAUSE_S - since_beat_s)


class _GarbageCollector(QTimer):
    """Collects on the window's thread. A collection on a worker would destroy Qt objects there, and crash."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=COLLECT_EVERY_MS)
        self._modules = 0
        self.timeout.connect(self._collect)

    def _collect(self) -> None:
        if len(sys.modules) > self._modules + LIBRARY_MODULES:
            self._modules = len(sys.modules)
            gc.freeze()  # a library's objects stay for good, and are slow to search
        generations = enumerate(zip(gc.get_count(), gc.get_threshold(), strict=True))
        due = [generation for generation, (count, threshold) in generations if count > threshold]
        if due:
            gc.collect(max(due))


def put_the_window_first(application: QObject) -> None:
    """Make the interpreter switch threads sooner, and collect garbage only on the window's thread."""
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    gc.disable()
    _GarbageCollector(application).start()
