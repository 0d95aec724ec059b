"""Retakes the pictures in docs/images from the real window, on the simulated examples and ship.

With NAVDIAG_LANGUAGE=zh their names end in -zh. The Chinese guide uses `overview` and `trend`.
"""

import os
import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from engine import api
from engine.language import ENGLISH, wanted_language
from navdiag_gui.app import prepare
from navdiag_gui.main_window import MainWindow
from navdiag_gui.tabs.task.tab import TaskTab
from tests.simulated_sea import write_watch

TREND_FILLS_MS = 45_000


def wait(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def settle(window: MainWindow) -> None:
    """Until it has been idle for a moment. It never is for long, since the Overview keeps looking for changes."""
    idle_tenths = 0
    while idle_tenths < 6:
        wait(100)
        idle_tenths = 0 if window.busy else idle_tenths + 1


def watch_simulators(window: MainWindow) -> None:
    for name, state in [("Sea pump 1", "outer"), ("Sea pump 2", "normal"), ("Steering gear", "normal")]:
        api.set_watch(api.new_asset(name, "bearing"), "simulator", simulated_state=state)
    api.set_watch(api.new_asset("Towed array", "vessel"), "simulator")
    window.show_tab("live")


def listen_to_a_watch(window: MainWindow) -> None:
    passages = [("Alder", 60), ("Rowan", 170), ("Birch", 280), ("Elm", 308), ("Rowan", 420)]
    path = write_watch(Path(tempfile.mkdtemp()) / "simulated_2027-01-04_1200.wav", passages, 480)
    window.show_tab("vessel").open_paths([path])


def main() -> None:
    os.environ["NAVDIAG_HOME"] = tempfile.mkdtemp()
    application = QApplication([])
    prepare(application)
    window = MainWindow()
    window.resize(1366, 740)
    window.show()
    # The Overview comes late, so that the tasks' pictures show their examples and not the ship's assets.
    for name in sys.argv[1:] or [*window.tab_names[1:-1], "events", "overview", "trend", "live"]:
        if name == "trend":
            window.show_evidence(window.overview.controller.tiles_of("bearing")[0].name)
            settle(window)
            tab = window.current_tab
            assert isinstance(tab, TaskTab)
            tab.show_page(tab.page("trend"))
        elif name == "events":
            listen_to_a_watch(window)
        elif name == "live":
            watch_simulators(window)
        else:
            window.show_tab(name).load_example()
        settle(window)
        if name == "sortie":
            tab = window.current_tab
            assert isinstance(tab, TaskTab)
            tab.show_page(tab.page("what_if"))
            settle(window)
        if name == "live":
            wait(TREND_FILLS_MS)
        suffix = "" if wanted_language() == ENGLISH else f"-{wanted_language()}"
        window.grab().save(str(Path(__file__).parent / "images" / f"{name}{suffix}.png"))
    window.close()


if __name__ == "__main__":
    main()
