"""How a tile, and the heading of a place, are painted."""

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QPolygonF

from engine.controllers.tiles import Tile
from engine.messages import Message
from navdiag_gui.theme import THEME
from navdiag_gui.widgets.painting import RIGHT, STRIPE, bold, paint_card, write

# In pixels:
GAP = 4  # around each tile
PADDING = 10
# In lines of text:
NARROWEST = 20
TALLNESS = 12
TEXT_LINES = 6.6  # above the sparkline
LINE_SPACING = 1.15
TITLE_LINES = 1.5
TITLE_SCALE = 1.2
TOP_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop


def tile_size(metrics: QFontMetrics, room: int) -> QSize:
    """As many as fit share the `room` of a row."""
    line = metrics.height()
    columns = max(1, room // (NARROWEST * line))
    return QSize(room // columns, round(TALLNESS * line) + 2 * (GAP + PADDING))


def menu_spot(cell: QRect, metrics: QFontMetrics) -> QRect:
    """Where a click opens the tile's menu: its lower right corner."""
    side = metrics.height() + 2 * PADDING
    return QRect(cell.right() - GAP - side, cell.bottom() - GAP - side, side, side)


def paint_heading(painter: QPainter, cell: QRect, font: QFont, place: str) -> None:
    write(painter, cell.adjusted(GAP, GAP, -GAP, 0), place, bold(font, TITLE_SCALE), THEME.colours.text)


def paint_tile(
    painter: QPainter, cell: QRect, font: QFont, tile: Tile, *, is_current: bool, is_hovered: bool
) -> None:
    colours, colour, line = THEME.colours, THEME.of_state(tile.state), QFontMetrics(font).height()
    card = cell.adjusted(GAP, GAP, -GAP, -GAP)
    edge = QPen(QColor(colours.accent if is_current or is_hovered else colours.line), 2 if is_current else 1)
    paint_card(painter, card, edge, colour, is_tinted=tile.needs_attention)

    inside = card.adjusted(STRIPE + PADDING, PADDING - 2, -PADDING, -PADDING + 2)
    area = QRect(inside.left(), inside.top(), inside.width(), round(TITLE_LINES * line))
    title, state = (
        bold(font, TITLE_SCALE),
        Message("{symbol} {state}", symbol=tile.symbol, state=tile.state_title),
    )
    taken = write(painter, area, str(state).upper(), title, colour, RIGHT)
    write(painter, area.adjusted(0, 0, -taken - PADDING, 0), tile.name, title, colours.text)
    area = QRect(inside.left(), area.bottom(), inside.width(), line)
    write(painter, area, tile.description, font, colours.muted)
    area.translate(0, line + GAP)
    write(painter, area, tile.finding, bold(font) if tile.needs_attention else font, colours.text)
    for text in filter(None, (tile.since, tile.time_left)):
        area.translate(0, round(LINE_SPACING * line))
        write(painter, area, text, font, colours.text)

    foot = QRect(inside.left(), inside.bottom() - line, inside.width(), line)
    course_top = inside.top() + TEXT_LINES * line
    course = QRectF(inside.left(), course_top, inside.width(), foot.top() - course_top - GAP)
    _paint_course(painter, course.adjusted(0, line, 0, 0), tile, colour)
    foot.setRight(foot.right() - write(painter, foot, "⋯", title, colours.muted, RIGHT) - PADDING)
    age_font, age_colour = (bold(font), colours.text) if tile.is_overdue else (font, colours.muted)
    write(painter, foot, tile.age, age_font, age_colour)
    write(painter, course.toRect(), tile.course_title, font, colours.muted, TOP_LEFT)


def _paint_course(painter: QPainter, area: QRectF, tile: Tile, colour: QColor) -> None:
    """The last reading is a dot in the state's colour."""
    points = [
        QPointF(area.left() + x * area.width(), area.bottom() - y * area.height()) for x, y in tile.course
    ]
    if points:
        painter.setPen(QPen(QColor(THEME.colours.muted), 1))
        painter.drawPolyline(QPolygonF(points))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawEllipse(points[-1], 3, 3)
