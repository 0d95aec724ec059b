"""The watch, alert and danger levels of a task's measurements."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from engine.condition.limit import LEVEL_STATES, Level, Levels, Limit, parse_level, typed_level
from engine.condition.measurement import Quantity
from engine.condition.wording import state_text
from engine.core.formatting import with_unit
from engine.errors import InputError
from engine.messages import Message
from navdiag_gui.theme import THEME
from navdiag_gui.widgets.basics import button, column, label, scrolling
from navdiag_gui.widgets.dialog import Dialog

LEVEL_WIDTH = 116  # pixels
SOURCE_WIDTH = 260
NO_LEVELS: Levels = (None, None, None)
FOR_THE_TASK = Message(
    "Your limits hold for this tab's files, in reports and on live input. A new asset starts with them, and then keeps "
    "its own. "
    "One or two levels may be left empty. For both sides, type a range such as -12:-8."
)


class LimitRow:
    """It starts from the levels in force, so that changing one of them keeps the other two."""

    def __init__(self, quantity: Quantity, usual: Limit | None, given: Levels | None) -> None:
        self.quantity, self._usual, self._is_given = quantity, usual, False
        self.fields = [QLineEdit() for _ in LEVEL_STATES]
        self.source = label(style="muted", wrap=True)
        self.reset_button = button(Message("Reset"), self._reset, Message("Go back to the usual limit"))
        for field, state in zip(self.fields, LEVEL_STATES, strict=True):
            field.setFixedWidth(LEVEL_WIDTH)
            name = Message("{quantity}: {level}", quantity=quantity.title, level=state_text(state))
            field.setAccessibleName(str(name))
            field.textEdited.connect(self._mark_as_given)
        self._reset()
        if given:
            self._show(given)
            self._mark_as_given()

    def levels(self) -> Levels | None:
        """The user's, or None for the usual ones. Raises `InputError` if one is no number."""
        watch, alert, danger = (self._number(field.text().strip()) for field in self.fields)
        return (watch, alert, danger) if self._is_given and (watch, alert, danger) != NO_LEVELS else None

    def _number(self, text: str) -> Level:
        try:
            return parse_level(text)
        except ValueError:
            reason = Message("{quantity}: '{text}' is not a number.", quantity=self.quantity.title, text=text)
            raise InputError(reason) from None

    def _show(self, levels: Levels) -> None:
        for field, level in zip(self.fields, levels, strict=True):
            field.setText(typed_level(level))

    def _mark_as_given(self) -> None:
        self._is_given = True
        self.source.setText(Message("your limit"))
        self.reset_button.setEnabled(True)

    def _reset(self) -> None:
        self._is_given = False
        self._show(self._usual.written if self._usual else NO_LEVELS)
        self.source.setText(self._usual.title if self._usual else Message("no limit"))
        self.reset_button.setEnabled(False)


class LimitsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        quantities: Sequence[Quantity],
        usual: Mapping[str, Limit],
        given: Mapping[str, Levels],
        done: Callable[[Mapping[str, Levels]], None],
        hint: str = FOR_THE_TASK,
    ) -> None:
        """`usual` limits hold where the user has `given` none. `done` gets all that are given afterwards."""
        super().__init__(parent, Message("Limits"))
        self._done = done
        self.rows = {
            each.key: LimitRow(each, usual.get(each.key), given.get(each.key)) for each in quantities
        }
        grid = QGridLayout()
        grid.setVerticalSpacing(3)
        grid.addWidget(label(Message("Measurement"), "heading"), 0, 0)
        for place, state in enumerate(LEVEL_STATES, 1):
            heading = label(state_text(state), "heading")
            heading.setStyleSheet(f"color: {THEME.of_state(state).name()}")
            grid.addWidget(heading, 0, place)
        source_place = len(LEVEL_STATES) + 1
        grid.addWidget(label(Message("Comes from"), "heading"), 0, source_place)
        grid.setColumnStretch(source_place, 1)
        grid.setColumnMinimumWidth(source_place, SOURCE_WIDTH)
        for line, each in enumerate(self.rows.values(), 1):
            title = label(with_unit(each.quantity.title, each.quantity.unit))
            for place, widget in enumerate((title, *each.fields, each.source, each.reset_button)):
                grid.addWidget(widget, line, place)
        grid.setRowStretch(len(self.rows) + 1, 1)
        table = scrolling(grid)
        self.set_body(column(label(hint, "muted", wrap=True), table, grow=table))
        self.fit_around(table)

    def apply(self) -> None:
        self._done({key: levels for key, each in self.rows.items() if (levels := each.levels())})
