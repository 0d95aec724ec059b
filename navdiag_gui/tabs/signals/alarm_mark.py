"""The line across a clip's waveform at the moment when its alarm was raised."""

import pyqtgraph as pg
from PySide6.QtCore import QObject

from engine.condition.alarm import Alarm
from engine.condition.wording import state_text
from engine.messages import Message
from navdiag_gui.plots.overlays import back_with_panel, write_on
from navdiag_gui.theme import THEME

LINE_WIDTH = 2  # pixels
TEXT_HEIGHT = 0.98  # as a share of the plot's
TOWARDS_THE_MIDDLE = [(0.0, 0.0), (1.0, 0.0)]  # the text's anchor in either half of the plot


class AlarmMark(QObject):
    def __init__(self, view: pg.ViewBox) -> None:
        super().__init__(view)
        self._view = view
        self._alarm: Alarm | None = None
        self.line: pg.InfiniteLine | None = None

    def show(self, alarm: Alarm | None) -> None:
        """None takes the mark away."""
        self._alarm = alarm
        self.draw()

    def draw(self) -> None:
        if self.line:
            self._view.removeItem(self.line)
        self.line, alarm = None, self._alarm
        if alarm is None or alarm.mark is None or alarm.mark.time_s is None:
            return
        colour, priority = THEME.of_state(alarm.state), state_text(alarm.state)
        if alarm.mark.channel:
            text = Message("{priority}, channel {name}", priority=priority, name=alarm.mark.channel)
        else:
            text = Message("{priority} raised", priority=priority)
        self.line = pg.InfiniteLine(alarm.mark.time_s, pen=pg.mkPen(colour, width=LINE_WIDTH))
        self._view.addItem(self.line, ignoreBounds=True)
        back_with_panel(write_on(self.line, text, colour, TEXT_HEIGHT, TOWARDS_THE_MIDDLE))
