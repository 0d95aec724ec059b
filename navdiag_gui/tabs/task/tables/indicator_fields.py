"""A day's indicators as fields to type in or drag, on a card for each community."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QRegularExpression, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QRegularExpressionValidator, QValidator, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QScrollArea, QSlider, QWidget

from engine.messages import Message
from engine.tasks.sortie.findings import value_text
from engine.tasks.sortie.planning.day import Day, Value
from navdiag_gui.widgets.basics import STRETCH, Card, ElidedLabel, chooser, column, holding, row, tooltip

Groups = Mapping[str, Sequence[str]]  # columns of numbers, by the title of their card
MOST_SLIDER_STEPS = 100
CARD_COLUMNS = 2
CARD_OVERHEAD = 2  # a card's heading and margins, in lines
MOST_CATEGORIES = 200  # in a drop-down list


def number_or_blank(field: QLineEdit) -> QValidator:
    """What it accepts is empty, or else a finite number for `float`."""
    return QRegularExpressionValidator(
        QRegularExpression(r"(-?([0-9]{1,15}\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]{1,2})?)?"), field
    )


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling the page must not change the day."""
        event.ignore()


class NumberField:
    """A tick that makes it a lever, its name, a slider over the training range, and its value."""

    def __init__(self, day: Day, name: str) -> None:
        index = day.encoder.numbers.index(name)
        self.low, _, self.high = day.encoder.usual[:, index].tolist()
        is_whole = day.rules.decimals[index] == 0
        self.lever, self.title = QCheckBox(), ElidedLabel(name)
        self.lever.setAccessibleName(str(Message("{column} is a lever", column=name)))
        self.lever.setToolTip(tooltip(str(Message("A lever: a plan may change it"))))
        self.slider, self.text = _Slider(Qt.Orientation.Horizontal), QLineEdit()
        self.slider.setMaximum(
            int(min(MOST_SLIDER_STEPS, self.high - self.low)) if is_whole else MOST_SLIDER_STEPS
        )
        self.slider.setEnabled(self.low < self.high)
        self.text.setValidator(number_or_blank(self.text))
        self.text.setPlaceholderText(str(Message("unknown")))
        self.text.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.text.setFixedWidth(self.text.fontMetrics().horizontalAdvance("0,000,000.0"))
        for control in (self.slider, self.text):
            control.setAccessibleName(name)

    def value_at(self, position: int) -> float:
        return self.low + (self.high - self.low) * position / max(1, self.slider.maximum())

    def show(self, value: Value, start: Value) -> None:
        self.text.setText("" if value is None else str(value_text(value)).replace(",", ""))
        self.text.setStyleSheet("padding: 0 4px;" + ("" if value == start else "font-weight: bold;"))
        self.text.setToolTip(tooltip(str(Message("As the day stands: {value}", value=value_text(start)))))
        if not self.slider.isSliderDown():
            above_low = value - self.low if isinstance(value, float) else 0
            share = min(max(above_low / (self.high - self.low or 1), 0), 1)
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(share * self.slider.maximum()))


class IndicatorFields(QScrollArea):
    edited = Signal(str, object)  # a column, and its `Value`

    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.numbers: dict[str, NumberField] = {}
        self.categories: dict[str, QComboBox] = {}
        self._shown: dict[str, tuple[Value, Value]] = {}

    @property
    def levers(self) -> list[str]:
        return [name for name, field in self.numbers.items() if field.lever.isChecked()]

    def lay_out(self, day: Day, groups: Groups) -> None:
        """A card for each group, in whichever column is the shortest so far. The levers stay ticked."""
        levers = self.levers
        self.numbers, self.categories, self._shown = {}, {}, {}
        stacks, heights = [column() for _ in range(CARD_COLUMNS)], [0] * CARD_COLUMNS
        for title, names in [*groups.items(), (Message("Categories"), day.encoder.names)]:
            if names:
                shortest = heights.index(min(heights))
                stacks[shortest].addWidget(self._card(day, title, names))
                heights[shortest] += len(names) + CARD_OVERHEAD
        for name, field in self.numbers.items():
            field.lever.setChecked(name in levers)
        content = holding(row(*(column(stack, STRETCH) for stack in stacks)))
        content.setObjectName("form")
        self.setWidget(content)

    def show_day(self, day: Day, start: Day, *, edited: str = "") -> None:
        """A value that differs from the `start` is bold. The `edited` one is shown anew, in case it was rounded."""
        before = start.values
        for name, value in day.values.items():
            if name == edited or self._shown.get(name) != (value, before[name]):
                self._shown[name] = value, before[name]
                if name in self.numbers:
                    self.numbers[name].show(value, before[name])
                else:
                    self.categories[name].setCurrentIndex(self.categories[name].findText(str(value or "")))

    def _card(self, day: Day, title: str, names: Sequence[str]) -> Card:
        grid = QGridLayout()
        grid.setVerticalSpacing(1)
        for line, name in enumerate(names):
            if name in day.encoder.names:
                grid.addWidget(ElidedLabel(name), line, 1)
                grid.addWidget(self._category_box(day, name), line, 2, 1, 2)
            else:
                for place, widget in enumerate(self._number_controls(day, name)):
                    grid.addWidget(widget, line, place)
        grid.setColumnStretch(1, 5)
        grid.setColumnStretch(2, 4)
        return Card(column(ElidedLabel(str(title), "heading"), grid, margin=8))

    def _category_box(self, day: Day, name: str) -> QComboBox:
        values = day.encoder.categories[day.encoder.names.index(name)].values
        box = self.categories[name] = chooser(name, values[:MOST_CATEGORIES])
        box.setPlaceholderText(str(Message("unknown")))
        box.textActivated.connect(lambda text: self.edited.emit(name, text))
        return box

    def _number_controls(self, day: Day, name: str) -> Sequence[QWidget]:
        field = self.numbers[name] = NumberField(day, name)

        def typed() -> None:
            if field.text.isModified():
                field.text.setModified(False)
                text = field.text.text()
                self.edited.emit(name, float(text) if text else None)

        field.slider.valueChanged.connect(lambda position: self.edited.emit(name, field.value_at(position)))
        field.text.editingFinished.connect(typed)
        return field.lever, field.title, field.slider, field.text
