"""Short ways to make the controls and layouts that every tab uses.

Each takes messages as well as plain text, and puts them into the user's language as it hands them to Qt.
"""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QHelpEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from navdiag_gui.glossary import explained
from navdiag_gui.preferences import keep_position

STRETCH = None  # in a row or a column: empty space that takes the spare room
SPACING = 6  # pixels between neighbouring controls
LONGEST_NAME = 26  # characters that a name may take in a legend, on an axis or on a tab
KEPT_ENDING = 8  # characters kept from the end of a longer name, where similar names tend to differ
SHARE_PIXELS = 1000  # a splitter scales its sizes to the room, but only those above the widgets' minimums

Item = QWidget | QLayout | None
Style = Literal["", "heading", "muted", "headline", "title", "verdict"]  # names in resources/style.qss


def shortened(text: str) -> str:
    """`text` as it is shown, with its middle left out if it is too long for a name."""
    shown = str(text)
    if len(shown) <= LONGEST_NAME:
        return shown
    return f"{shown[: LONGEST_NAME - KEPT_ENDING - 1]}…{shown[-KEPT_ENDING:]}"


class Label(QLabel):
    """Always plain text: Qt would otherwise render a class named `<b>`. `setText` takes a message too."""

    def __init__(self, text: str = "", style: Style = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setObjectName(style)
        self.setText(text)

    def setText(self, text: str) -> None:
        self._message = text
        super().setText(str(text))


def label(text: str = "", style: Style = "", *, wrap: bool = False) -> Label:
    """With `wrap`, it takes the width there is, and as many lines as it needs."""
    widget = Label(text, style)
    if wrap:  # a long path must not widen the window
        widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        widget.setWordWrap(True)
    return widget


class ElidedLabel(Label):
    """One line that takes the room there is, and is cut short. Its tooltip has all of it, and explains its terms."""

    def __init__(self, text: str = "", style: Style = "") -> None:
        super().__init__(text, style)
        self.setMinimumWidth(1)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.text() and not self.toolTip():
            QToolTip.showText(event.globalPos(), explained(self._message), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class FewLines(Label):
    """A fixed number of lines. What does not fit is cut short, so give it a tooltip."""

    def __init__(self, lines: int, style: Style = "") -> None:
        super().__init__("", style)
        self._lines = lines
        self.setMinimumWidth(1)
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        flags = Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap
        metrics, text = self.fontMetrics(), self.text()
        room = self._lines * self.width()
        while room > 0 and metrics.boundingRect(self.rect(), flags, text).height() > self.height():
            text = metrics.elidedText(self.text(), Qt.TextElideMode.ElideRight, room)
            room -= metrics.maxWidth()
        with QPainter(self) as painter:
            painter.drawText(self.rect(), flags, text)


def tooltip(text: str) -> str:
    """`text` for `setToolTip`. Qt guesses whether a tooltip is rich text, so this makes sure that it is."""
    return f"<p>{html.escape(str(text))}</p>" if text else ""


class Button(QPushButton):
    """Enter presses it when it has the focus, as Space does. `setText` takes a message too."""

    def __init__(self, text: str) -> None:
        super().__init__(str(text), autoDefault=True)

    def setText(self, text: str) -> None:
        super().setText(str(text))


def button(text: str, action: Callable[[], object], tip: str = "", *, primary: bool = False) -> QPushButton:
    """A button that calls `action`. A `primary` one is the likeliest next step, and stands out."""
    widget = Button(text)
    widget.setObjectName("primary" if primary else "")
    widget.setToolTip(tooltip(tip))
    widget.clicked.connect(lambda: action())
    return widget


def menu_button(text: str, actions: Mapping[str, Callable[[], object]]) -> QPushButton:
    """A button that opens a menu of `actions`, given by their titles."""
    widget = Button(text)
    widget.setObjectName("menu")
    menu = QMenu(widget)
    for title, action in actions.items():
        menu.addAction(str(title), action)
    widget.setMenu(menu)
    return widget


def shortcut(owner: QWidget, text: str, keys: str, run: Callable[[], object]) -> QAction:
    """An action whose `keys`, such as "Ctrl+O F3", work whenever its owner is showing. `text` is for a menu."""
    action = QAction(str(text), owner)
    action.setShortcuts([QKeySequence(key) for key in keys.split()])
    action.triggered.connect(lambda: run())
    owner.addAction(action)
    return action


def _fill(layout: QBoxLayout, items: tuple[Item, ...], margin: int, grow: Item) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(SPACING)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, int(item is grow))
        else:
            layout.addWidget(item, int(item is grow))
    return layout


def row(*items: Item, margin: int = 0, grow: Item = None) -> QBoxLayout:
    """The items from left to right, inside a `margin` in pixels. The item `grow` takes the spare room."""
    return _fill(QHBoxLayout(), items, margin, grow)


def column(*items: Item, margin: int = 0, grow: Item = None) -> QBoxLayout:
    """As `row`, from top to bottom."""
    return _fill(QVBoxLayout(), items, margin, grow)


def holding(layout: QLayout) -> QWidget:
    """A layout as a widget, for where one is needed or to hide it as a whole."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout) -> QScrollArea:
    """A layout that scrolls where there is no room for all of it."""
    content = holding(layout)
    content.setObjectName("form")
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


class Card(QFrame):
    """A panel that stands out from the window's background."""

    def __init__(self, layout: QLayout | None = None) -> None:
        super().__init__()
        self.setObjectName("card")
        if layout is not None:
            self.setLayout(layout)


def chooser(name: str, items: Sequence[str] = ()) -> QComboBox:
    """A drop-down list that fits its items. `name` is what a screen reader calls it."""
    box = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
    box.setAccessibleName(str(name))
    box.addItems([str(item) for item in items])
    return box


def split(*panes: tuple[QWidget, int], vertical: bool = False, name: str = "") -> QSplitter:
    """Widgets with their shares of the room. A named splitter's position is remembered."""
    splitter = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    splitter.setObjectName(name)
    splitter.setChildrenCollapsible(False)
    splitter.setHandleWidth(SPACING)
    for widget, _ in panes:
        splitter.addWidget(widget)
    splitter.setSizes([SHARE_PIXELS * share for _, share in panes])
    if name:
        keep_position(splitter)
    return splitter
