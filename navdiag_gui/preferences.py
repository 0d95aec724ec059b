"""What the window remembers of itself: theme, layout and recent files."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QSplitter

from engine.core.files import home_folder

RECENT_FILES = 10


def _settings() -> QSettings:
    return QSettings(str(home_folder() / "window.ini"), QSettings.Format.IniFormat)


def recall(key: str, default: Any = None) -> Any:
    return _settings().value(key, default)


def remember(key: str, value: Any) -> None:
    _settings().setValue(key, value)


def keep_position(splitter: QSplitter) -> None:
    key = f"splitters/{splitter.objectName()}"
    if state := recall(key):
        splitter.restoreState(state)
    splitter.splitterMoved.connect(lambda: remember(key, splitter.saveState()))


def recent_files() -> list[Path]:
    names = recall("recent") or []
    return [Path(name) for name in ([names] if isinstance(names, str) else names)]


def note_recent(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    remember("recent", [str(each) for each in paths][:RECENT_FILES])
