"""A list of examples with their states, whose label, sample rate and channel can be edited in place."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QStyleOptionViewItem, QWidget

from engine.condition.state import State
from engine.data.examples import Example
from engine.messages import Message
from engine.workspace.entries import Entry
from navdiag_gui.widgets.basics import tooltip
from navdiag_gui.widgets.grid_view import NARROWEST_CUT, CellDelegate, CellModel, GridView, Index, Role

COLUMNS = {
    "file": Message("File"),
    "state": Message("State"),
    "label": Message("Label"),
    "sample_rate_hz": Message("Rate (Hz)"),
    "channel": Message("Channel"),
}
FIELDS = tuple(COLUMNS)
FIXED_FIELDS = ("file", "state")
DISPENSABLE_FIELDS = ("sample_rate_hz", "channel")  # the Edit menu has them too
ALL_CHANNELS = Message("(all)")
POPUP_MARGIN = 30  # pixels, for the scroll bar beside the widest choice


class _Entries(CellModel):
    edited = Signal(int, str, str)  # a row, a field and its new text
    entries: Sequence[Entry] = ()

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags if FIELDS[index.column()] in FIXED_FIELDS else flags | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if role == Role.ToolTipRole:
            entry = self.entries[index.row()]
            usual = (
                entry.example.path
                if FIELDS[index.column()] in FIXED_FIELDS
                else Message("Double-click to edit.")
            )
            return tooltip(str(entry.problem or usual))
        return super().data(index, Role.DisplayRole if role == Role.EditRole else role)

    def setData(self, index: Index, value: object, role: int = Role.EditRole) -> bool:
        if value != self.data(index):
            self.edited.emit(index.row(), FIELDS[index.column()], str(value))
        return True


class _Editors(CellDelegate):
    def __init__(self, view: "EntryList") -> None:
        super().__init__(view)
        self._view = view

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        field = FIELDS[index.column()]
        if field == "sample_rate_hz":
            return super().createEditor(parent, option, index)
        box = QComboBox(parent, editable=field == "label")
        box.setCompleter(None)  # type: ignore[arg-type]  # it would turn "ball" into "ball 2" unasked
        box.addItems(self._view.labels if field == "label" else self._view.channel_choices(index.row()))
        box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + POPUP_MARGIN)
        box.activated.connect(lambda: self.commitData.emit(box))
        return box


class EntryList(GridView):
    """An edit goes to every selected row."""

    edited = Signal(list, str, str)  # rows, a field and its new text

    def __init__(
        self, state_of: Callable[[Example], State | None], *, judges_all_channels: bool, joins_iq: bool
    ) -> None:
        """With no channel named, diagnosis judges them all, and training takes the first."""
        self._entries, self._judges_all_channels = _Entries(), judges_all_channels
        self._joins_iq = joins_iq
        super().__init__(self._entries)
        self._state_of = state_of
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.labels: Sequence[str] = ()  # to offer in the Label column
        self.setItemDelegate(_Editors(self))
        triggers = QAbstractItemView.EditTrigger
        self.setEditTriggers(triggers.DoubleClicked | triggers.EditKeyPressed)
        self._entries.edited.connect(self._spread, Qt.ConnectionType.QueuedConnection)

    @property
    def entries(self) -> Sequence[Entry]:
        return self._entries.entries

    @property
    def current(self) -> Entry | None:
        return self.entries[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def show_entries(self, entries: Sequence[Entry]) -> None:
        """The current entry stays selected, if it is among them."""
        current, self._entries.entries = self.current, entries
        self.show_cells(
            [str(title) for title in COLUMNS.values()],
            len(entries),
            lambda row, column: self._cells(entries[row])[column],
            (FIELDS.index("label"),),
        )
        if current and current in entries:
            self.select_rows([entries.index(current)])

    def show_states(self) -> None:
        """They have changed. The selection, and any open editor, stay."""
        self.fit_columns()
        self.viewport().update()

    def select_rows(self, rows: Sequence[int]) -> None:
        """The first becomes the current one. Rows past the end are ignored."""
        rows = [row for row in rows if row < len(self.entries)]
        selection = QItemSelection()
        for row in rows:
            selection.select(self.cells.index(row, 0), self.cells.index(row, len(FIELDS) - 1))
        if rows:
            self.setCurrentIndex(self.cells.index(rows[0], 0))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def channel_choices(self, row: int) -> list[str]:
        channels = list(self.entries[row].channels)
        return [str(ALL_CHANNELS), *channels] if self._judges_all_channels and len(channels) > 1 else channels

    def _share_width(self) -> None:
        """Nothing scrolls sideways. The last columns give way to the names, and only then are those cut."""
        if not self.cells.columns:
            return
        widths, room = dict(zip(FIELDS, self._widths, strict=False)), self.viewport().width()
        if len(widths) < len(FIELDS):
            return
        widths["label"] = min(widths["label"], max(NARROWEST_CUT, room // 4))
        widths["file"] = min(widths["file"], max(NARROWEST_CUT, room - widths["state"] - widths["label"]))
        for field in reversed(DISPENSABLE_FIELDS):
            is_hidden = sum(widths.values()) > room
            self.setColumnHidden(FIELDS.index(field), is_hidden)
            if is_hidden:
                del widths[field]
        widths["file"] += room - sum(widths.values())
        for field, width in widths.items():
            self.setColumnWidth(FIELDS.index(field), width)

    def _spread(self, row: int, field: str, text: str) -> None:
        selected = self.selected_rows()
        names_no_channel = (
            field == "channel" and row < len(self.entries) and text not in self.entries[row].channels
        )
        self.edited.emit(selected if row in selected else [row], field, "" if names_no_channel else text)

    def _cells(self, entry: Entry) -> tuple[str | None, ...]:
        example = entry.example
        rate = f"{entry.sample_rate_hz:.10g}" if entry.sample_rate_hz else ""
        is_on_all = self._judges_all_channels and len(entry.channels) > 1 and example.options.channel is None
        name = f"⚠ {example.name}" if entry.problem else example.name
        return (
            name,
            self._state_of(example),
            example.label or "",
            rate,
            str(ALL_CHANNELS) if is_on_all else entry.first_channel(joins_iq=self._joins_iq),
        )
