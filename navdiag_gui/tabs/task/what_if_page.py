"""Sliders for the indicators, grouped by community, that move the predicted rate at once."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QScrollArea, QSlider, QWidget

from engine.core.formatting import number_text
from engine.model.model import Model
from engine.pipelines.tables.encoder import encoder_of
from engine.tasks.sortie.figures import what_if
from navdiag_gui.widgets.basics import STRETCH, Card, ElidedLabel, chooser, column, holding, label, row

STEPS, COLUMNS = 100, 2


class WhatIfPage(QScrollArea):
    estimated = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.sliders: dict[str, QSlider] = {}
        self.values: dict[str, float | str] = {}
        self._model: Model | None = None

    def show_model(
        self, model: Model | None, groups: Mapping[str, Sequence[str]], start: Mapping[str, float | str]
    ) -> None:
        """Each slider spans the indicator's training range, and starts at `start` or else at its median."""
        self._model, self.sliders, self.values = model, {}, {}
        if model is None:
            self.setWidget(label("Train or open a model first.", "muted"))
            return
        encoder = encoder_of(model)
        stacks, heights = [column() for _ in range(COLUMNS)], [0] * COLUMNS
        for title, names in {**groups, "Categories": encoder.names}.items():
            if names:
                grid = QGridLayout()
                grid.setVerticalSpacing(1)
                for line, name in enumerate(names):
                    for place, widget in enumerate(
                        (ElidedLabel(name), *self._controls(model, name, start.get(name)))
                    ):
                        grid.addWidget(widget, line, place)
                grid.setColumnStretch(0, 4)
                grid.setColumnStretch(1, 5)
                shortest = heights.index(min(heights))
                stacks[shortest].addWidget(Card(column(ElidedLabel(title, "heading"), grid, margin=8)))
                heights[shortest] += len(names) + 2
        content = holding(row(*(column(stack, STRETCH) for stack in stacks)))
        content.setObjectName("form")
        self.setWidget(content)

    def estimate(self) -> None:
        if self._model:
            self.estimated.emit(what_if(self._model, self.values))

    def _controls(self, model: Model, name: str, start: float | str | None) -> list[QWidget]:
        encoder = encoder_of(model)
        if name in encoder.names:
            box = chooser(name, encoder.categories[encoder.names.index(name)].values[:200])
            box.setCurrentText(str(start))
            box.currentTextChanged.connect(lambda text: self._set(name, text))
            self.values[name] = box.currentText()
            return [box]
        low, middle, high = encoder.usual[:, encoder.numbers.index(name)].tolist()
        value = self.values[name] = start if isinstance(start, float) else middle
        slider = QSlider(Qt.Orientation.Horizontal)
        shown = label(number_text(value))
        slider.setMaximum(STEPS)
        slider.setAccessibleName(name)
        slider.setEnabled(low < high)
        slider.setValue(round(STEPS * min(max((value - low) / (high - low or 1), 0), 1)))
        shown.setFixedWidth(self.fontMetrics().horizontalAdvance("0,000,000"))

        def move(position: int) -> None:
            shown.setText(number_text(moved := low + (high - low) * position / STEPS))
            self._set(name, moved)

        slider.valueChanged.connect(move)
        self.sliders[name] = slider
        return [slider, shown]

    def _set(self, name: str, value: float | str) -> None:
        self.values[name] = value
        self.estimate()
