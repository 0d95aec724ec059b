"""The small buttons above a spectrum. Each menu is filled as it opens, so that it is never out of date."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton

from navdiag_gui.widgets.basics import tooltip

TOOL_PADDING = 14  # pixels; Qt's own would not let six fit above a small plot


class _Tool(QToolButton):
    def sizeHint(self) -> QSize:
        width = self.fontMetrics().horizontalAdvance(self.text()) + TOOL_PADDING
        return QSize(width, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint() - QSize(TOOL_PADDING // 2, 0)


def tool(text: str, tip: str) -> QToolButton:
    widget = _Tool()
    widget.setObjectName("tight")
    widget.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
    widget.setText(str(text))
    widget.setToolTip(tooltip(tip))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keys with the plot
    return widget


def menu_tool(text: str, tip: str, fill: Callable[[QMenu], None]) -> QToolButton:
    widget = tool(text, tip)
    widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    menu = QMenu(widget)

    def refill() -> None:
        menu.clear()
        fill(menu)

    menu.aboutToShow.connect(refill)
    widget.setMenu(menu)
    return widget


def add_entry(
    menu: QMenu,
    text: str,
    run: Callable[[], object],
    *,
    key: str = "",
    is_on: bool | None = None,
    is_enabled: bool = True,
    is_one_of_several: bool = False,
) -> None:
    """With `is_on`, it has a tick or a dot. The `key` is only shown: the plot takes it while it has the focus."""
    title = str(text).replace("&", "&&")
    action = menu.addAction(f"{title}\t{key}" if key else title)
    action.setEnabled(is_enabled)
    action.setCheckable(is_on is not None)
    action.setChecked(bool(is_on))
    if is_one_of_several:
        QActionGroup(action).addAction(action)
    action.triggered.connect(lambda: run())
