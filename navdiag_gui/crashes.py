"""Errors that nothing else caught: bad input shows inline, and a bug gets a dialog and a log entry."""

import logging
import sys
import traceback
from contextlib import suppress
from types import TracebackType

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from engine.core.files import home_folder
from engine.errors import InputError
from navdiag_gui.main_window import MainWindow

LOG_BYTES, OLD_LOGS = 1 << 20, 3


def install(window: MainWindow) -> None:
    def handle(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, InputError):
            window.current_tab.show_error(error)
        elif isinstance(error, KeyboardInterrupt):
            window.close()
        else:
            report(window, error)

    sys.excepthook = handle


def report(window: MainWindow, error: BaseException) -> None:
    from logging.handlers import RotatingFileHandler

    details, path = "".join(traceback.format_exception(error)), home_folder() / "navdiag.log"
    with suppress(OSError):  # a full disk must not hide the dialog
        path.parent.mkdir(parents=True, exist_ok=True)
        log = RotatingFileHandler(path, maxBytes=LOG_BYTES, backupCount=OLD_LOGS, encoding="utf-8")
        log.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        log.emit(logging.makeLogRecord({"msg": details}))
        log.close()
    if window.findChild(QMessageBox, "crash"):  # an error in painting would otherwise open hundreds
        return
    text = f"Something went wrong: {error!r:.300}\n\nYou can carry on. The details are in {path}."
    box = QMessageBox(QMessageBox.Icon.Warning, "Unexpected error", text, parent=window)
    box.setObjectName("crash")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDetailedText(details)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
