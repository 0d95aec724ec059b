"""The wall: a small tile for each watch."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import (
    QFrame,
    QListView,
    QListWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from engine.condition.state import State
from engine.condition.wording import state_text
from engine.controllers.watch_tiles import WatchTile
from engine.messages import Message, facts
from navdiag_gui.theme import THEME
from navdiag_gui.widgets.basics import tooltip
from navdiag_gui.widgets.painting import RIGHT, STRIPE, bold, paint_card, write

# In pixels:
GAP, PADDING = 2, 6
CELL_HEIGHT, CALM_CELL_HEIGHT, WIDEST_CELL = 8, 4, 22  # of a point. One that needs attention is taller.
NARROWEST_LINES = 13  # a tile's width, in lines of text


class _Painter(QStyledItemDelegate):
    def __init__(self, wall: "Wall") -> None:
        super().__init__(wall)
        self._wall = wall

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        wall, line = self._wall, self._wall.fontMetrics().height()
        room = (
            wall.width() - wall.verticalScrollBar().sizeHint().width() - 2
        )  # Qt wraps as if it were always there
        return QSize(
            room // max(1, room // (NARROWEST_LINES * line)), 3 * line + CELL_HEIGHT + 2 * (GAP + PADDING)
        )

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        tile, colours, font = self._wall.tiles[index.row()], THEME.colours, self._wall.font()
        is_chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        colour, card = _colour_of(tile.state), option.rect.adjusted(GAP, GAP, -GAP, -GAP)
        needs_attention = tile.state is not None and tile.state.needs_attention
        painter.save()
        edge = QPen(QColor(colours.accent if is_chosen else colours.line), 2 if is_chosen else 1)
        paint_card(painter, card, edge, colour, is_tinted=needs_attention)
        inside = card.adjusted(STRIPE + PADDING + 2, PADDING - 1, -PADDING, -PADDING + 2)
        line = QRect(inside.left(), inside.top(), inside.width(), QFontMetrics(font).height())
        alarms = Message.counted("{count} alarm", "{count} alarms", tile.alarms) if tile.alarms else ""
        taken = write(painter, line, alarms, font, colours.text, RIGHT)
        write(painter, line.adjusted(0, 0, -taken - PADDING, 0), tile.name, bold(font), colours.text)
        line.translate(0, line.height())
        write(painter, line, tile.headline, font, colours.text)
        line.translate(0, line.height())
        taken = write(
            painter,
            line,
            str(state_text(tile.state)).upper() if tile.state else "",
            bold(font),
            colour,
            RIGHT,
        )
        write(painter, line.adjusted(0, 0, -taken - PADDING, 0), tile.detail, font, colours.muted)
        _paint_points(painter, inside, tile.points)
        painter.restore()


def _paint_points(painter: QPainter, inside: QRect, states: Sequence[State | None]) -> None:
    width = min(WIDEST_CELL, inside.width() / max(1, len(states)))
    for position, state in enumerate(states):
        height = CELL_HEIGHT if state and state.needs_attention else CALM_CELL_HEIGHT
        cell = QRectF(
            inside.left() + position * width, inside.bottom() - height + 1, max(1, width - 1), height
        )
        painter.fillRect(cell, _colour_of(state))


def _colour_of(state: State | None) -> QColor:
    return THEME.of_state(state) if state else QColor(THEME.colours.line)


class Wall(QListWidget):
    chosen = Signal(str)  # the tile's key

    def __init__(self) -> None:
        super().__init__()
        self.tiles: Sequence[WatchTile] = ()
        self.setItemDelegate(_Painter(self))
        self.setObjectName("tiles")
        self.setAccessibleName(str(Message("Watches")))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.currentRowChanged.connect(
            lambda row: self.chosen.emit(self.tiles[row].key) if row >= 0 else None
        )
        THEME.changed.connect(self.viewport().update)

    def show_tiles(self, tiles: Sequence[WatchTile], chosen_key: str) -> None:
        """One of them has the `chosen_key`."""
        chosen_row = [tile.key for tile in tiles].index(chosen_key)
        if tiles == self.tiles and chosen_row == self.currentRow():
            return
        self.blockSignals(True)
        self.tiles = tiles
        if self.count() != len(tiles):
            self.clear()
            self.addItems([""] * len(tiles))
        for row, tile in enumerate(tiles):
            spoken = facts(
                tile.name, state_text(tile.state) if tile.state else "", tile.headline, tile.detail
            )
            self.item(row).setText(str(tile.name))
            self.item(row).setToolTip(tooltip(spoken))
            self.item(row).setData(Qt.ItemDataRole.AccessibleTextRole, str(spoken))
        self.setCurrentRow(chosen_row)
        self.blockSignals(False)
        self.viewport().update()
