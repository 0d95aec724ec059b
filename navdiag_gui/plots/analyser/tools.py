"""The choices that are always at hand above a spectrum."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from engine.figures.analyser.cursors import CURSOR_NAMES
from engine.figures.analyser.settings import SpectrumSettings
from engine.messages import Message
from navdiag_gui.plots.analyser.choices import Choices
from navdiag_gui.plots.analyser.gestures import Gestures
from navdiag_gui.plots.analyser.menus import add_entry, menu_tool, tool
from navdiag_gui.plots.analyser.plot import SpectrumPlot
from navdiag_gui.widgets.basics import row
from navdiag_gui.widgets.settings_form import choice_name

AT_HAND = ("unit", "scaling", "frequency_unit")  # the settings in the Units menu


class Tools(QWidget):
    def __init__(
        self,
        choices: Choices,
        plot: SpectrumPlot,
        gestures: Gestures,
        more_cursor_entries: Callable[[QMenu], None],
    ) -> None:
        super().__init__()
        self._choices, self._plot, self._gestures = choices, plot, gestures
        self._more_cursor_entries = more_cursor_entries
        self.decibels = tool(Message("dB"), Message("Decibels, or a linear scale"))
        self.decibels.setCheckable(True)
        self.decibels.clicked.connect(lambda is_on: choices.change(level="decibels" if is_on else "linear"))
        self.units = menu_tool(Message("Units"), Message("The units of both axes"), self._fill_units)
        cursor_tip = Message("Click a peak, or step from peak to peak with ← and →")
        self.cursors = menu_tool(Message("Cursor"), cursor_tip, self._fill_cursors)
        self.more = tool(Message("More…"), Message("Window, resolution, averaging and the signal's scale"))
        self.buttons = row(self.decibels, self.units, self.cursors, self.more)
        self.buttons.setSpacing(0)
        self.setLayout(self.buttons)
        choices.changed.connect(self._show_level)
        self._show_level()

    def add_button(self, button: QWidget) -> None:
        """Before the last one."""
        self.buttons.insertWidget(self.buttons.count() - 1, button)

    def _show_level(self) -> None:
        self.decibels.setChecked(self._choices.settings.level == "decibels")

    def _fill_units(self, menu: QMenu) -> None:
        values = dict(self._choices.settings)
        for declaration in SpectrumSettings.declarations():
            if declaration.name in AT_HAND:
                for choice in declaration.choices:
                    choose = partial(self._choices.change, **{declaration.name: choice})
                    is_on = choice == values[declaration.name]
                    add_entry(menu, choice_name(choice), choose, is_on=is_on, is_one_of_several=True)
                menu.addSeparator()

    def _fill_cursors(self, menu: QMenu) -> None:
        cursors, gestures = self._plot.cursors, self._gestures
        for kind, name in CURSOR_NAMES.items():
            choose = partial(gestures.choose_kind, kind)
            add_entry(menu, name, choose, is_on=kind == cursors.kind, is_one_of_several=True)
        menu.addSeparator()
        is_placed = bool(cursors.handles_hz)
        add_entry(menu, Message("Clear"), gestures.clear_cursors, key="Backspace", is_enabled=is_placed)
        add_entry(menu, Message("Show all frequencies"), self._plot.go_home, key="Home")
        self._more_cursor_entries(menu)
