"""Sliders for the indicators, grouped by community, that move the predicted rate at once."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QGridLayout, QScrollArea, QSlider, QWidget

from engine.controllers.tables import TableController
from engine.core.formatting import number_text
from engine.messages import Message
from engine.model.model import Model
from engine.pipelines.tables.encoder import Encoder, encoder_of
from engine.tasks.sortie.findings import what_if
from engine.tasks.sortie.measurements import Communities
from navdiag_gui.jobs import Lane
from navdiag_gui.tabs.task.signals import TaskSignals
from navdiag_gui.tabs.task.tables.rate_banner import show_rate
from navdiag_gui.widgets.basics import STRETCH, Card, ElidedLabel, chooser, column, holding, label, row

Values = Mapping[str, float | str]  # by column
Groups = Mapping[str, Sequence[str]]  # columns, by the title of their card
SLIDER_STEPS = 100
CARD_COLUMNS = 2
CARD_OVERHEAD = 2  # a card's heading and margins, in lines
MOST_CATEGORIES = 200  # in a drop-down list


class WhatIfPage(QScrollArea):
    def __init__(self, controller: TableController, signals: TaskSignals) -> None:
        super().__init__()
        self._controller, self._signals = controller, signals
        self.setWidgetResizable(True)
        self.sliders: dict[str, QSlider] = {}
        self._values: dict[str, float | str] = {}
        self._model: Model | None = None
        self._start: Values = {}
        self._communities: Groups = {}  # of the model's indicators, once they are known
        self._grouping = Lane(self)
        controller.changed.connect(self._refresh)

    def start_from(self, values: Values) -> None:
        """Where the sliders stand when the page is next shown."""
        self._start = values

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():  # a window that is merely restored keeps its sliders where they are
            self._show_model()

    def _refresh(self) -> None:
        if self._controller.model is not self._model:
            self._model, self._communities, self._start = self._controller.model, {}, {}
            self._grouping.cancel()
        if self.isVisible():
            self._show_model()

    def _show_model(self) -> None:
        """The sliders appear at once, and are regrouped when the communities are known."""
        if self._model is None:
            self.setWidget(label(Message("Train or open a model first."), "muted"))
            return
        numbers, loaded = encoder_of(self._model).numbers, self._controller.main_table
        halves: Groups = {Message("Indicators"): numbers[::2], Message("More indicators"): numbers[1::2]}
        self._show_controls(self._communities or halves, self._start)
        self._estimate()
        if loaded and len(numbers) > 1 and not self._communities:
            self._grouping.run(
                lambda progress: Communities.of(loaded.source, numbers, progress).groups(numbers),
                self._regroup,
            )

    def _regroup(self, communities: Groups) -> None:
        self._communities = communities
        self._show_controls(communities, self._values)

    def _show_controls(self, groups: Groups, start: Values) -> None:
        """A card for each group, in whichever column is the shortest so far."""
        assert self._model
        encoder = encoder_of(self._model)
        self.sliders, self._values = {}, {}
        stacks, heights = [column() for _ in range(CARD_COLUMNS)], [0] * CARD_COLUMNS
        for title, names in [*groups.items(), (Message("Categories"), encoder.names)]:
            if names:
                shortest = heights.index(min(heights))
                stacks[shortest].addWidget(self._card(encoder, title, names, start))
                heights[shortest] += len(names) + CARD_OVERHEAD
        content = holding(row(*(column(stack, STRETCH) for stack in stacks)))
        content.setObjectName("form")
        self.setWidget(content)

    def _card(self, encoder: Encoder, title: str, names: Sequence[str], start: Values) -> Card:
        grid = QGridLayout()
        grid.setVerticalSpacing(1)
        for line, name in enumerate(names):
            if name in encoder.names:
                controls: Sequence[QWidget] = [self._category_box(encoder, name, start.get(name))]
            else:
                controls = self._slider(encoder, name, start.get(name))
            for place, widget in enumerate((ElidedLabel(name), *controls)):
                grid.addWidget(widget, line, place)
        grid.setColumnStretch(0, 4)
        grid.setColumnStretch(1, 5)
        return Card(column(ElidedLabel(str(title), "heading"), grid, margin=8))

    def _category_box(self, encoder: Encoder, name: str, start: float | str | None) -> QComboBox:
        box = chooser(name, encoder.categories[encoder.names.index(name)].values[:MOST_CATEGORIES])
        box.setCurrentText(str(start))
        box.currentTextChanged.connect(lambda text: self._set(name, text))
        self._values[name] = box.currentText()
        return box

    def _slider(self, encoder: Encoder, name: str, start: float | str | None) -> Sequence[QWidget]:
        """With its readout. It spans the training range, and starts at `start` or else at the median."""
        low, median, high = encoder.usual[:, encoder.numbers.index(name)].tolist()
        value = self._values[name] = start if isinstance(start, float) else median
        slider, readout = QSlider(Qt.Orientation.Horizontal), label(number_text(value))
        slider.setMaximum(SLIDER_STEPS)
        slider.setAccessibleName(name)
        slider.setEnabled(low < high)
        slider.setValue(round(SLIDER_STEPS * min(max((value - low) / (high - low or 1), 0), 1)))
        readout.setFixedWidth(self.fontMetrics().horizontalAdvance("0,000,000"))

        def move(position: int) -> None:
            moved = low + (high - low) * position / SLIDER_STEPS
            readout.setText(number_text(moved))
            self._set(name, moved)

        slider.valueChanged.connect(move)
        self.sliders[name] = slider
        return slider, readout

    def _set(self, name: str, value: float | str) -> None:
        self._values[name] = value
        self._estimate()

    def _estimate(self) -> None:
        if model := self._model:
            show_rate(
                self._signals, model, what_if(model, self._values), Message("What if: move the sliders.")
            )
