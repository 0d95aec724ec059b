"""A console's hold on the process that runs the watches for it."""

import json
import subprocess
import threading
import time
from contextlib import suppress

from engine.core.processes import start_own_process
from engine.workspace.store import Store

RESTART_AFTER_S = 3.0  # from one start to the next, so that a process which cannot run takes no core
START_WAIT_S = 60.0  # for it to load its libraries
STOP_WAIT_S = 15.0  # for it to finish its clips and readings


class BackgroundProcess:
    """For one thread. It takes on the watches that no other process has."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._process: subprocess.Popen[bytes] | None = None
        self._may_start_at = 0.0
        self.address: dict[str, str] | None = None

    def keep_running(self) -> None:
        """Start it, or start it again if it has died. That takes about a second."""
        if (self._process and self._process.poll() is None) or time.monotonic() < self._may_start_at:
            return
        self.stop()
        self._may_start_at = time.monotonic() + RESTART_AFTER_S
        with suppress(OSError, ValueError):  # it is tried again, and until then no watch answers
            process = self._process = start_own_process(
                "engine.watches.background",
                str(self._store.folder),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
            assert process.stdout
            impatience = threading.Timer(START_WAIT_S, process.kill)
            impatience.start()
            line = process.stdout.readline()
            impatience.cancel()
            self.address = json.loads(line)

    def kill(self) -> None:
        """For one that hangs. Any thread may call this."""
        if process := self._process:
            process.kill()

    def stop(self) -> None:
        process, self._process, self.address = self._process, None, None
        if process:
            try:
                process.communicate(timeout=STOP_WAIT_S)  # which closes its input
            except subprocess.TimeoutExpired:
                process.kill()
                process.communicate()
