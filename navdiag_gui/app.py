"""`navdiag-gui`: starts the window."""

import argparse
import gc
import os
import sys
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from navdiag_gui import crashes, preferences
from navdiag_gui.main_window import MainWindow
from navdiag_gui.theme import THEME

IDLE_CHECKS = 5  # a screenshot waits until no job has run for this many tenths of a second


def prepare(application: QApplication) -> None:
    """Look and behaviour that belong to the whole application."""
    application.setApplicationName("NavDiag")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(files("resources") / "navdiag.svg")))
    THEME.apply(preferences.recall("theme", "dark"))
    sys.setswitchinterval(0.001)  # so that a busy worker hands the interpreter back to the window promptly
    # A collection that starts on a worker thread would destroy Qt objects there, and crash.
    gc.disable()
    collector = QTimer(application, interval=1000)
    collector.timeout.connect(_collect)
    collector.start()


def _collect() -> None:
    counts, thresholds = gc.get_count(), gc.get_threshold()
    due = [generation for generation in range(3) if counts[generation] > thresholds[generation]]
    if due:
        gc.collect(due[-1])


def main() -> None:
    parser = argparse.ArgumentParser(prog="navdiag-gui", description="The NavDiag console.")
    parser.add_argument(
        "files", nargs="*", type=Path, metavar="FILE", help="recordings, tables, manifests or a model"
    )
    parser.add_argument("--demo", action="store_true", help="open the simulated examples")
    parser.add_argument(
        "--screenshot", type=Path, metavar="OUT.png", help="save the window when it is ready, and exit"
    )
    parser.add_argument("--workspace", type=Path, metavar="FOLDER", help="default: the user's own")
    arguments = parser.parse_args()
    if arguments.workspace:
        os.environ["NAVDIAG_WORKSPACE"] = str(arguments.workspace.absolute())
    application = QApplication(sys.argv[:1])
    prepare(application)
    window = MainWindow()
    crashes.install(window)
    window.show()
    if arguments.demo:
        QTimer.singleShot(0, window.load_examples)
    window.open_paths(arguments.files)
    if arguments.screenshot:
        _screenshot_when_idle(window, arguments.screenshot)
    sys.exit(application.exec())


def _screenshot_when_idle(window: MainWindow, path: Path, idle: int = 0) -> None:
    if idle < IDLE_CHECKS:
        QTimer.singleShot(100, lambda: _screenshot_when_idle(window, path, 0 if window.busy else idle + 1))
        return
    saved = window.grab().save(str(path), "PNG")
    if not saved:
        print(f"navdiag-gui: {path}: could not be written.", file=sys.stderr)
    window.stop_work()
    QApplication.exit(0 if saved else 2)
