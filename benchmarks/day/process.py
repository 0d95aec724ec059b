"""Starting, driving and killing the process that watches."""

import os
import select
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from benchmarks.day.story import Story

# Some of the product's waits go by this computer's clock: for a file to settle, or a cable to stay in. The day runs
# some 200 times as fast as that, so the clock is hastened too, before anything has been imported that keeps it.
HASTE = 20
_PROGRAM = f"""
import time
real = time.monotonic
time.monotonic = lambda: {HASTE} * real()
from benchmarks.day.watcher import main
main()
"""
ANSWER_WITHIN_S = 60
LOOK_EVERY_S = 0.0002  # for a write to interrupt


class WatchingProcess:
    """It loads its libraries at once, and touches nothing until `start`."""

    def __init__(self, workspace: Path, began: datetime, story: Story) -> None:
        arguments = [str(workspace), began.isoformat(), str(story.seed), str(story.step_s)]
        self._process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            cwd=Path(__file__).parents[2],
            env=os.environ | {"OMP_NUM_THREADS": "1"},
        )

    def start(self, time_s: int) -> None:
        self.play_until(time_s)

    def play_until(self, time_s: int, is_interrupted: Callable[[], bool] | None = None) -> bool:
        """Whether it got there before it was interrupted."""
        process, deadline = self._process, time.monotonic() + ANSWER_WITHIN_S
        assert process.stdin
        assert process.stdout
        process.stdin.write(f"{time_s}\n".encode())
        while not select.select([process.stdout], [], [], LOOK_EVERY_S if is_interrupted else 1)[0]:
            if is_interrupted and is_interrupted():
                return False
            if time.monotonic() > deadline:
                raise TimeoutError("The watches have stopped reading the signal.")
        if not process.stdout.readline():
            raise ChildProcessError("The watching process has ended by itself.")
        return True

    def stop(self) -> None:
        self._process.communicate(timeout=ANSWER_WITHIN_S)

    def kill(self) -> None:
        with self._process:
            self._process.kill()
