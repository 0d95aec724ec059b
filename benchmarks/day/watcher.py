"""The process that is killed: it runs the workspace's watches, and plays the pump as far as it is told.

Its first line of input is the second at which it starts, and each later one a second to play up to. It answers each
with an empty line. At the end of its input it stops as a console does.
"""

import sys
import threading
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from benchmarks.day.process import HASTE
from benchmarks.day.ship import RATE_HZ, Pump
from benchmarks.day.story import PUMP, Story, story_of
from engine.live import arrivals, capture
from engine.live.sources import SignalSource, SourceLost
from engine.watches import running, signal_watch, watch_list
from engine.workspace.store import Store

IDLE_S = 0.02


class Interface(SignalSource):
    """Gives the pump's sound as fast as it is judged."""

    name, sample_rate_hz, channels, can_wait, stall_s = "Interface", RATE_HZ, ("1",), True, 1e9

    def __init__(self, story: Story, began: datetime, now_s: int) -> None:
        self._story, self._began, self._pump = story, began, Pump(story, PUMP, now_s)
        self._now_s = self._until_s = now_s
        self._frames_read = 0
        self._changed = threading.Condition()

    def play_until(self, time_s: int) -> None:
        with self._changed:
            self._until_s = time_s
            if self._story.is_unplugged(self._now_s):
                self._now_s = time_s
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._now_s >= time_s)

    def clock_at(self, frame: int) -> datetime:
        """A second is handed on in pieces, and each gap adds a frame, which does not count here."""
        ahead_s = round((self._frames_read - frame) / RATE_HZ, 1)
        return self._began + timedelta(seconds=self._now_s - ahead_s)

    def read(self) -> np.ndarray | None:
        with self._changed:
            if self._story.is_unplugged(self._now_s):
                raise SourceLost("unplugged")
            if not self._changed.wait_for(lambda: self._now_s < self._until_s, IDLE_S):
                return None
            samples = self._pump.sound_at(self._now_s, 1)
            self._now_s += 1
            self._frames_read += len(samples)
            if self._now_s >= self._until_s:
                self._changed.notify_all()
        return samples


def main() -> None:
    workspace, began, seed, step_s = sys.argv[1:]
    # These are slept, so the hastened clock does not shorten them.
    capture.RETRY_S, running.CHORES_EVERY_S, watch_list.STEP_S = 0.1, 0.05, 0.1
    # A logger's pace is learnt from its files' times, which are not hastened. So neither is this.
    arrivals.LEAST_STALL_S *= HASTE
    # The story stops the signal while it checks the workspace, which is no hanging watch.
    running.STUCK_AFTER_S = signal_watch.STUCK_AFTER_S = HASTE * running.STUCK_AFTER_S
    if not (first_line := sys.stdin.readline()):
        return
    source = Interface(story_of(int(seed), int(step_s)), datetime.fromisoformat(began), int(first_line))
    watches, stopping = (
        watch_list.WatchList(Store(Path(workspace)), signal_of=lambda _: source, on_note=_show),
        threading.Event(),
    )
    watches.step()
    thread = threading.Thread(target=watches.run, args=[stopping])
    thread.start()
    print(flush=True)
    for line in sys.stdin:
        source.play_until(int(line))
        print(flush=True)
    stopping.set()
    thread.join()


def _show(note: str) -> None:
    if "Traceback" in note:
        print(note, file=sys.stderr)
