"""The Live tab's two small painted displays: each channel's level, and the recent verdicts."""

from collections import deque
from dataclasses import dataclass
from time import monotonic

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.live.scope import Levels
from engine.messages import Message
from navdiag_gui.theme import THEME

METERED_CHANNELS = 8  # more would crowd out the alarms
METER_RANGE_DB = 60
SILENT_DB = -150  # below the last bit of any converter
CLIP_HOLD_S = 2.0
RECENT_CELLS = 120
# In pixels.
NUMBER_WIDTH = 16  # left of a meter's bar
LEVEL_WIDTH = 70  # right of it
BAR_MARGIN = 2.5  # above and below it
CELL_HEIGHT = 18
HEALTHY_CELL_HEIGHT = 8


class Meters(QWidget):
    """A bar of peak level for each channel, with the word CLIP held for a moment."""

    def __init__(self) -> None:
        super().__init__()
        self._levels_db, self._clipped_at = np.empty(0), np.empty(0)

    def show_levels(self, levels: Levels) -> None:
        channels = len(levels.peak_db)
        if channels != len(self._levels_db):
            self._clipped_at = np.full(channels, -np.inf)
            self.setFixedHeight(min(channels, METERED_CHANNELS) * self.fontMetrics().height() + 2)
        self._levels_db = levels.peak_db
        self._clipped_at = np.where(levels.clipped, monotonic(), self._clipped_at)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        height, colours = self.fontMetrics().height(), THEME.colours
        with QPainter(self) as painter:
            for index, level_db in enumerate(self._levels_db[:METERED_CHANNELS]):
                is_clipping = monotonic() - self._clipped_at[index] < CLIP_HOLD_S
                line = QRectF(0, index * height, self.width(), height)
                bar = line.adjusted(NUMBER_WIDTH, BAR_MARGIN, -LEVEL_WIDTH, -BAR_MARGIN)
                painter.fillRect(bar, QColor(colours.raised))
                bar.setWidth(bar.width() * np.clip(1 + level_db / METER_RANGE_DB, 0, 1))
                painter.fillRect(bar, QColor(colours.error if is_clipping else colours.healthy))
                painter.drawText(line, str(index + 1))
                painter.drawText(line, Qt.AlignmentFlag.AlignRight, str(_level_text(level_db, is_clipping)))


def _level_text(level_db: float, is_clipping: bool) -> str:
    if is_clipping:
        return Message("CLIP")
    return f"{level_db:.0f} dBFS" if level_db > SILENT_DB else Message("silent")


@dataclass(frozen=True)
class RecentVerdict:
    name: str
    is_healthy: bool


class RecentVerdicts(QWidget):
    """A cell for each recent verdict, the newest at the right. An alarming one is taller."""

    def __init__(self) -> None:
        super().__init__()
        self.verdicts: deque[RecentVerdict] = deque(maxlen=RECENT_CELLS)
        self.setFixedHeight(CELL_HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        width = self.width() / RECENT_CELLS
        with QPainter(self) as painter:
            for index, verdict in enumerate(self.verdicts, RECENT_CELLS - len(self.verdicts)):
                height = HEALTHY_CELL_HEIGHT if verdict.is_healthy else CELL_HEIGHT
                cell = QRectF(index * width, CELL_HEIGHT - height, width - 1, height)
                painter.fillRect(cell, THEME.of_class(verdict.name))
