"""A task's models: choose the one in service, compare two, or export one."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from engine import api
from engine.controllers.controller import AnyController
from engine.data.outputs import OutputKind, check_output
from engine.errors import InputError
from engine.figures.types import Grid
from engine.messages import Message
from engine.progress import Progress
from engine.workspace.runs import side_by_side
from navdiag_gui.jobs import Lane, SavingLane
from navdiag_gui.plots.figure_view import FigureView
from navdiag_gui.widgets import file_dialogs
from navdiag_gui.widgets.basics import STRETCH, button, column, label, row
from navdiag_gui.widgets.dialog import Dialog


class ModelsDialog(Dialog):
    """`grid` and `names` are what `Runs.grid` read. `serve` gets the name of the model to put in service."""

    def __init__(
        self,
        parent: QWidget,
        controller: AnyController,
        grid: Grid,
        names: Sequence[str],
        serve: Callable[[str], None],
    ) -> None:
        super().__init__(parent, Message("Models"), Message("Put in service"))
        self._controller, self._names, self._serve = controller, names, serve
        self.listing, self.comparison = FigureView(), FigureView()
        self._lane, self._saving = Lane(self), SavingLane(self)
        self.listing.show_figure(grid)
        self.comparison.hide()
        self.listing.table.selectionModel().selectionChanged.connect(self._compare)
        self.listing.table.selectRow(0)
        for lane in (self._lane, self._saving):
            lane.failed.connect(lambda error: self.messages.error(error.message))
        tools = row(
            label(Message("Select two to compare them."), "muted"),
            STRETCH,
            button(Message("Export the model…"), self._export),
        )
        self.set_body(column(self.listing, tools, self.comparison))
        self.resize(1000, 560)

    @property
    def _selected(self) -> list[str]:
        return [self._names[line] for line in self.listing.table.selected_rows()]

    def apply(self) -> None:
        if len(self._selected) != 1:
            raise InputError(Message("Select one model."))
        self._serve(self._selected[0])

    def _compare(self) -> None:
        names, runs = self._selected, self._controller.runs
        self.comparison.setVisible(len(names) == 2)
        if len(names) == 2:
            self._lane.run(
                lambda _: side_by_side([runs.model(name) for name in names]),
                self.comparison.show_figure,
            )

    def _export(self) -> None:
        names, runs, inputs = self._selected, self._controller.runs, self._controller.input_paths
        path = names and file_dialogs.ask_destination(
            self, Message("Export the model"), names[0], file_dialogs.MODELS
        )
        if not path:
            return

        def export(_: Progress) -> None:
            check_output(path, OutputKind.MODEL, inputs)
            api.save_model(runs.model(names[0]), path)

        self._saving.run_to_end(export, lambda _: self.messages.notice(Message("Saved {path}.", path=path)))
