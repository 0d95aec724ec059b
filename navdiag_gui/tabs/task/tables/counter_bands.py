"""An incident's counters, one above the other on one clock."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from engine.figures.types import Chart
from engine.tasks.network.figures.bands import DRAWN_COUNTERS
from navdiag_gui.plots.axes import ALIGNED_AXIS_WIDTH
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.widgets.basics import column


class CounterBands(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.views = [FigureView() for _ in range(DRAWN_COUNTERS)]
        layout = column(*self.views)
        layout.setSpacing(2)
        self.setLayout(layout)
        self.show_charts(())

    def show_charts(self, charts: Sequence[Chart]) -> None:
        """They zoom together, and only the lowest has the axis of time."""
        for index, view in enumerate(self.views):
            chart = charts[index] if index < len(charts) else None
            view.setVisible(chart is not None)
            view.show_figure(chart)
            if chart:
                is_lowest = index == len(charts) - 1
                view.canvas.plot_item.showAxis("bottom", is_lowest)
                view.canvas.plot_item.getAxis("left").setWidth(ALIGNED_AXIS_WIDTH)
                view.canvas.setMinimumHeight(0)
                view.canvas.view.setXLink(self.views[0].canvas.view if index else None)
                self.layout().setStretchFactor(view, 7 if is_lowest else 5)  # type: ignore[union-attr]
