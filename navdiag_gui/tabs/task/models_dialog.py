"""A task's models: choose the one in service, compare two, or export one."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine import api
from engine.data.outputs import OutputKind, check_output
from engine.errors import InputError
from engine.figures.types import Grid
from engine.progress import Progress
from engine.workspace.runs import Runs, side_by_side
from navdiag_gui.jobs import Lane, SavingLane
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import STRETCH, button, column, label, row
from navdiag_gui.widgets.dialog import Dialog


class ModelsDialog(Dialog):
    """It is given what `Runs.grid` read, and never touches the database, for which it might have to wait."""

    def __init__(
        self,
        parent: QWidget,
        runs: Runs,
        listed: tuple[Grid, list[str]],
        inputs: Sequence[Path],
        serve: Callable[[str], None],
    ) -> None:
        super().__init__(parent, "Models", "Put in service")
        self._runs, self._inputs, self._serve = runs, inputs, serve
        grid, self._names = listed
        self.listing, self.comparison = FigureView(), FigureView()
        self._lane, self._saving = Lane(self), SavingLane(self)
        self.listing.show_figure(grid)
        self.comparison.hide()
        self.listing.table.selectionModel().selectionChanged.connect(self._compare)
        self.listing.table.selectRow(0)
        for lane in (self._lane, self._saving):
            lane.failed.connect(lambda error: self.messages.error(error.message))
        tools = row(
            label("Select two to compare them.", "muted"), STRETCH, button("Export the model…", self._export)
        )
        self.set_body(column(self.listing, tools, self.comparison))
        self.resize(1000, 560)

    @property
    def _selected(self) -> list[str]:
        return [self._names[line] for line in self.listing.table.selected_rows()]

    def apply(self) -> None:
        if len(self._selected) != 1:
            raise InputError("Select one model.")
        self._serve(self._selected[0])

    def _compare(self) -> None:
        self.comparison.setVisible(len(names := self._selected) == 2)
        if len(names) == 2:
            self._lane.run(
                lambda _: side_by_side([self._runs.model(name) for name in names]),
                self.comparison.show_figure,
            )

    def _export(self) -> None:
        names = self._selected
        path = names and file_dialogs.ask_destination(self, "Export the model", names[0], file_dialogs.MODELS)
        if not path:
            return

        def export(_: Progress) -> None:
            check_output(path, OutputKind.MODEL, self._inputs)
            api.save_model(self._runs.model(names[0]), path)

        self._saving.run_to_end(export, lambda _: self.messages.notice(f"Saved {path}."))
