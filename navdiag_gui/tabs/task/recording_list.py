"""A list of examples whose label, sample rate and channel can be edited in place."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from engine.workspace.recording_bench import Entry
from navdiag_gui.widgets.basics import tooltip
from navdiag_gui.widgets.grid_view import CellModel, GridView, Index, Role

COLUMNS = {"file": "File", "label": "Label", "sample_rate_hz": "Rate (Hz)", "channel": "Channel"}
FIELDS = tuple(COLUMNS)
ALL_CHANNELS = "(all)"


class _Entries(CellModel):
    edited = Signal(int, str, str)
    entries: Sequence[Entry] = ()

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        entry = self.entries[index.row()]
        if role == Role.ToolTipRole:
            return tooltip(
                entry.problem or (str(entry.example.path), "Double-click to edit.")[index.column() > 0]
            )
        return super().data(index, Role.DisplayRole if role == Role.EditRole else role)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index):
            self.edited.emit(index.row(), FIELDS[index.column()], str(value))
        return True


class _Editors(QStyledItemDelegate):
    def __init__(self, view: "RecordingList") -> None:
        super().__init__(view)
        self._view = view

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        field = FIELDS[index.column()]
        if field == "sample_rate_hz":
            return super().createEditor(parent, option, index)
        box = QComboBox(parent, editable=field == "label")
        box.setCompleter(None)  # type: ignore[arg-type]  # it would turn "ball" into "ball 2" unasked
        box.addItems(self._view.labels if field == "label" else self._view.channel_choices(index.row()))
        box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 30)
        box.activated.connect(lambda: self.commitData.emit(box))
        return box


class RecordingList(GridView):
    """An edit goes to every selected row."""

    edited = Signal(list, str, str)

    def __init__(self, *, judges_all_channels: bool) -> None:
        """With no channel named, diagnosis judges them all, and training takes the first."""
        self._entries, self._judges_all_channels = _Entries(), judges_all_channels
        super().__init__(self._entries)
        self.labels: Sequence[str] = ()
        self.setItemDelegate(_Editors(self))
        triggers = QAbstractItemView.EditTrigger
        self.setEditTriggers(triggers.DoubleClicked | triggers.EditKeyPressed)
        self._entries.edited.connect(self._spread, Qt.ConnectionType.QueuedConnection)

    @property
    def entries(self) -> Sequence[Entry]:
        return self._entries.entries

    def show_entries(self, entries: Sequence[Entry]) -> None:
        self._entries.entries = entries
        self.show_cells(
            tuple(COLUMNS.values()), len(entries), lambda row, column: self._cells(entries[row])[column], (1,)
        )

    def channel_choices(self, row: int) -> list[str]:
        channels = list(self.entries[row].channels)
        return [ALL_CHANNELS, *channels] if self._judges_all_channels and len(channels) > 1 else channels

    def _spread(self, row: int, field: str, text: str) -> None:
        selected = self.selected_rows()
        value = "" if (field, text) == ("channel", ALL_CHANNELS) else text
        self.edited.emit(selected if row in selected else [row], field, value)

    def _cells(self, entry: Entry) -> tuple[str, ...]:
        example = entry.example
        rate = f"{entry.sample_rate_hz:.10g}" if entry.sample_rate_hz else ""
        on_all = self._judges_all_channels and len(entry.channels) > 1 and example.options.channel is None
        name = f"⚠ {example.name}" if entry.problem else example.name
        return name, example.label or "", rate, ALL_CHANNELS if on_all else entry.channel
