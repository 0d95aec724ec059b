"""What the tiles of the Overview and of the Live tab are both painted with."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen

from navdiag_gui.theme import THEME, translucent

STRIPE, CORNER = 5, 6  # pixels
TINT = 0.1  # of the state's colour, behind a tile that needs attention
LEFT, RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)


def paint_card(painter: QPainter, card: QRect, edge: QPen, colour: QColor, *, is_tinted: bool) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(edge)
    for fill in (QColor(THEME.colours.panel), translucent(colour, TINT if is_tinted else 0)):
        painter.setBrush(fill)
        painter.drawRoundedRect(card, CORNER, CORNER)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(QRect(card.left() + 2, card.top() + 2, STRIPE, card.height() - 4), 2, 2)


def write(
    painter: QPainter,
    area: QRect,
    text: str,
    font: QFont,
    colour: QColor | str,
    side: Qt.AlignmentFlag = LEFT,
) -> int:
    """One line, cut short if need be. Returns its width."""
    metrics = QFontMetrics(font)
    shown = metrics.elidedText(" ".join(str(text).splitlines()), Qt.TextElideMode.ElideRight, area.width())
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(area, side, shown)
    return metrics.horizontalAdvance(shown)


def bold(font: QFont, scale: float = 1) -> QFont:
    bold = QFont(font)
    bold.setWeight(QFont.Weight.DemiBold)
    bold.setPointSizeF(scale * font.pointSizeF())
    return bold
