"""What the window remembers of itself: theme, layout and recent files."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QSplitter

from engine.core.files import home_folder

RECENT_FILES = 10


def _settings() -> QSettings:
    return QSettings(str(home_folder() / "window.ini"), QSettings.Format.IniFormat)


def recall(key: str, default: object = None) -> Any:
    """What was remembered under `key`. QSettings gives it back untyped: text, a list or a `QByteArray`."""
    return _settings().value(key, default)


def remember(key: str, value: object) -> None:
    _settings().setValue(key, value)


def keep_position(splitter: QSplitter) -> None:
    """Put a splitter where it last was, and remember its moves, under its object name."""
    key = f"splitters/{splitter.objectName()}"
    if state := recall(key):
        splitter.restoreState(state)
    splitter.splitterMoved.connect(lambda: remember(key, splitter.saveState()))


def recent_files() -> list[Path]:
    """The newest first."""
    names = recall("recent") or []
    if isinstance(names, str):  # QSettings reads a list of one as its item
        names = [names]
    return [Path(name) for name in names]


def note_recent(path: Path) -> None:
    """Put `path` at the top of the recent files."""
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    remember("recent", [str(recent) for recent in paths][:RECENT_FILES])
