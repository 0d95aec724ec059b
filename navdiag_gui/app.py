"""`navdiag-gui`: starts the window."""

import argparse
import os
import sys
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from engine.messages import Message
from navdiag_gui import crashes, preferences
from navdiag_gui.interpreter import put_the_window_first
from navdiag_gui.language import adopt_language
from navdiag_gui.main_window import MainWindow
from navdiag_gui.theme import DEFAULT_THEME, THEME

WARM_UP_MS = 100  # after the window has been drawn
IDLE_CHECK_MS = 100
IDLE_CHECKS = 5  # a screenshot waits until this many checks in a row have found no job running


def prepare(application: QApplication) -> None:
    """Look and behaviour that belong to the whole application."""
    application.setApplicationName("NavDiag")
    adopt_language(application)
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(files("resources") / "navdiag.svg")))
    THEME.apply(preferences.recall("theme", DEFAULT_THEME))
    put_the_window_first(application)


def open_window() -> MainWindow:
    """Show the main window. Its first tab loads its libraries afterwards, so that the window appears at once."""
    window = MainWindow()
    window.show()
    QTimer.singleShot(WARM_UP_MS, window, window.current_tab.warm_up)
    return window


def main() -> None:
    arguments = _parser().parse_args()
    if arguments.workspace:
        os.environ["NAVDIAG_WORKSPACE"] = str(arguments.workspace.absolute())
    application = QApplication(sys.argv[:1])
    prepare(application)
    window = open_window()
    crashes.install(window)
    if arguments.demo:
        QTimer.singleShot(0, window.load_examples)
    window.open_paths(arguments.files)
    if arguments.screenshot:
        _screenshot_when_idle(window, arguments.screenshot)
    sys.exit(application.exec())


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="navdiag-gui", description=str(Message("The NavDiag console.")))
    files_help = Message("recordings, tables, manifests or a model")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help=str(files_help))
    parser.add_argument(
        "--demo", action="store_true", help=str(Message("open the simulated ship and examples"))
    )
    screenshot_help = Message("save the window when it is ready, and exit")
    parser.add_argument("--screenshot", type=Path, metavar="OUT.png", help=str(screenshot_help))
    parser.add_argument(
        "--workspace", type=Path, metavar="FOLDER", help=str(Message("default: the user's own"))
    )
    return parser


def _screenshot_when_idle(window: MainWindow, path: Path, idle_checks: int = 0) -> None:
    if idle_checks < IDLE_CHECKS:
        QTimer.singleShot(
            IDLE_CHECK_MS, lambda: _screenshot_when_idle(window, path, 0 if window.busy else idle_checks + 1)
        )
        return
    saved = window.grab().save(str(path), "PNG")
    if not saved:
        problem = Message("{path}: The screenshot could not be written.", path=path)
        print(f"navdiag-gui: {problem}", file=sys.stderr)
    window.stop_work()
    QApplication.exit(0 if saved else 2)
