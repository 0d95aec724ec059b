"""In a language that marks each message, no English is left bare in the window, on the command line or in a report."""

import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QLabel, QTabBar, QTableView, QTabWidget, QWidget

from engine import api
from engine.tasks.registry import TITLES

# Two words running, outside the marks. Names, keys and units come singly.
PROSE = re.compile(r"[A-Za-z]{2,} [a-z]{2,}")
CAPITALISED_WORD = re.compile(r"[A-Z][a-z]{2,}…?")


def bare(texts):
    """Those that hold prose outside any message."""
    left = set()
    for text in texts:
        rest = re.sub(r"<[^>]*>", "", text)
        while (shorter := re.sub(r"«[^«»]*(»|$)", "", rest)) != rest:
            rest = shorter
        if PROSE.search(rest) or CAPITALISED_WORD.fullmatch(rest.strip()):
            left.add(text)
    return left


def texts_in(root):
    for widget in (root, *root.findChildren(QWidget)):
        yield widget.toolTip()
        if isinstance(widget, QLabel | QAbstractButton):
            yield widget.text()
        elif isinstance(widget, QTabBar):
            yield from map(widget.tabText, range(widget.count()))
        elif isinstance(widget, QTableView) and (cells := widget.model()):
            headings = (cells.headerData(at, Qt.Orientation.Horizontal) for at in range(cells.columnCount()))
            yield from (heading or "" for heading in headings)
    yield from (action.text() for action in root.findChildren(QAction) if action.isVisible())


@pytest.mark.parametrize("task", TITLES)
def test_a_task_tab(marked_language, user, trained, simulated, tmp_path, task):
    api.save_model(trained(task), tmp_path / "model.h5")
    tab = user.drop(task, tmp_path / "model.h5", simulated(task) / "test.csv")
    texts = set()
    for pages in tab.findChildren(QTabWidget):
        for index in range(pages.count()):
            pages.setCurrentIndex(index)
            user.wait()
            texts.update(texts_in(tab))
    assert len(texts) > 40
    assert bare(texts) - set(trained(task).classes) == set()
