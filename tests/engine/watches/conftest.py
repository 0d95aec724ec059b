import threading
import time
from contextlib import contextmanager

import pytest

from engine.live import arrivals
from engine.watches import running, watch_list
from engine.watches.watch_list import WatchList
from engine.workspace.store import default_store


@pytest.fixture
def until():
    def wait(condition, seconds=40):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return result

    return wait


@pytest.fixture
def watching(monkeypatch):
    """Runs the workspace's watches for the length of a `with` block. They look about more often than they would."""
    monkeypatch.setattr(arrivals, "SETTLE_S", 0.1)
    monkeypatch.setattr(watch_list, "STEP_S", 0.05)
    monkeypatch.setattr(running, "CHORES_EVERY_S", 0.05)

    @contextmanager
    def run(**more):
        stopping, notes, heard = threading.Event(), [], []
        watches = WatchList(
            default_store(), on_note=notes.append, on_condition=lambda *told: heard.append(told), **more
        )
        watches.heard, watches.notes = heard, notes
        thread = threading.Thread(target=watches.run, args=[stopping])
        thread.start()
        try:
            yield watches
        finally:
            stopping.set()
            thread.join()
        assert not [note for note in notes if "Traceback" in note]

    return run
