"""Errors that nothing else caught: bad input shows inline, and a bug gets a dialog and a log entry."""

import logging
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from engine.core.files import home_folder
from engine.errors import InputError
from engine.messages import Message
from navdiag_gui.main_window import MainWindow

LOG_BYTES = 1 << 20  # a full log is set aside, and a new one begun
OLD_LOGS = 3  # so many full ones are kept
LONGEST_SUMMARY = 300  # characters of the error in the dialog; its details have the rest


def install(window: MainWindow) -> None:
    """From now on, an exception that reaches the event loop is shown in `window`, and the console carries on."""

    def handle(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, InputError):
            window.current_tab.show_error(error)
        elif isinstance(error, KeyboardInterrupt):
            window.close()
        else:
            report(window, error)

    sys.excepthook = handle


def report(window: MainWindow, error: BaseException) -> None:
    """Log a bug with its traceback, and tell the user where the log is."""
    details, path = "".join(traceback.format_exception(error)), home_folder() / "navdiag.log"
    with suppress(OSError):  # a full disk must not hide the dialog
        _append_to_log(path, details)
    if window.findChild(QMessageBox, "crash"):  # an error in painting would otherwise open hundreds
        return
    text = Message(
        "Something went wrong: {error}\n\nYou can carry on. The details are in {path}.",
        error=repr(error)[:LONGEST_SUMMARY],
        path=path,
    )
    box = QMessageBox(QMessageBox.Icon.Warning, str(Message("Unexpected error")), str(text), parent=window)
    box.setObjectName("crash")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDetailedText(details)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def _append_to_log(path: Path, details: str) -> None:
    from logging.handlers import RotatingFileHandler

    path.parent.mkdir(parents=True, exist_ok=True)
    log = RotatingFileHandler(path, maxBytes=LOG_BYTES, backupCount=OLD_LOGS, encoding="utf-8")
    log.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.emit(logging.makeLogRecord({"msg": details}))
    log.close()
