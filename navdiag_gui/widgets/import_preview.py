"""Shows how a file was understood, lets the user change that, and remembers it."""

from collections.abc import Callable
from enum import IntEnum
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QTabWidget, QWidget

from engine.data.options import ImportOptions
from engine.data.summary import Kind
from engine.errors import InputError
from engine.messages import Message, sentences
from engine.workspace.memory import import_choices, remember_import
from engine.workspace.opening import Preview, preview
from navdiag_gui.jobs import Lane, SavingLane
from navdiag_gui.widgets.basics import STRETCH, ElidedLabel, chooser, column, holding, label, row
from navdiag_gui.widgets.dialog import Dialog
from navdiag_gui.widgets.grid_view import GridView
from navdiag_gui.widgets.settings_form import SettingsForm

TYPING_PAUSE_MS = 400  # the file is read again once the user has stopped typing for this long
SIZE = (980, 520)
FORM_WIDTH = 320
CHOOSER_WIDTH = 190  # a long column name must not widen the form


class ColumnType(IntEnum):
    """What the user says that a column holds. The values are the places in the drop-down list."""

    AUTOMATIC = 0
    TEXT = 1
    NUMBER = 2


_TYPE_TITLES = (Message("automatic"), Message("text"), Message("number (words are blanks)"))


class ImportPreview(Dialog):
    """The file and the workspace are both read and written on worker threads."""

    def __init__(
        self,
        parent: QWidget,
        path: Path,
        done: Callable[[ImportOptions], None],
        kind: Kind | None = None,
        options: ImportOptions | None = None,
    ) -> None:
        """`done` gets the chosen options once they are remembered.

        `kind` is what the file must be opened as, if the user has no say in that. `options` are those to start
        from; the default is those remembered for the file.
        """
        super().__init__(
            parent, Message("Import options: {file}", file=path.name), Message("Use and remember")
        )
        self._path, self._done, self._kind = path, done, kind
        self._text_columns: tuple[str, ...] = ()
        self._number_columns: tuple[str, ...] = ()

        self.form = SettingsForm(ImportOptions(), without=("text_columns", "number_columns"))
        self.columns = chooser(Message("Column"))
        self.column_type = chooser(Message("Column type"), _TYPE_TITLES)
        self._types = self._type_choosers()
        self._caption = ElidedLabel(style="heading")
        self.rows = GridView()
        self._raw = QPlainTextEdit(
            readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap, tabChangesFocus=True
        )
        self._raw.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._pages = QTabWidget()
        self._pages.addTab(self.rows, str(Message("As understood")))
        self._pages.addTab(self._raw, str(Message("As written")))
        self._lay_out()

        self._reader, self._saver = Lane(self), SavingLane(self)
        self._typing = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._connect()
        if options is None:
            self._allow_edits(False)  # what is typed now would be overwritten
            self._reader.run(lambda _: import_choices(path), self._start_from)
        else:
            self._start_from(options)

    def options(self) -> ImportOptions:
        """As they stand in the dialog. Raises `InputError` if an entry is not allowed."""
        return self.form.value().changed(text_columns=self._text_columns, number_columns=self._number_columns)

    def submit(self) -> None:
        """Remember the options first. If that fails, the dialog stays open and says why."""
        if (options := self._valid_options()) is None:
            return
        self._typing.stop()
        self._reader.cancel()
        self._allow_edits(False)
        self._saver.run_to_end(lambda _: remember_import({self._path: options}), self._remembered)

    def apply(self) -> None:
        self._done(self.options())

    def reject(self) -> None:
        if not self._saver.busy:  # options that are being remembered must also be used
            super().reject()

    def _type_choosers(self) -> QWidget:
        layout = QFormLayout()
        layout.setContentsMargins(0, 14, 4, 0)
        for title, box in ((Message("Column"), self.columns), (Message("Its type"), self.column_type)):
            box.setMaximumWidth(CHOOSER_WIDTH)
            layout.addRow(str(title), box)
        return holding(layout)

    def _lay_out(self) -> None:
        hint = Message("Empty fields are taken from the file; grey text shows what was found.")
        left = holding(column(self.form, self._types, label(hint, "muted", wrap=True), STRETCH))
        left.setFixedWidth(FORM_WIDTH)
        right = column(self._caption, self._pages, grow=self._pages)
        self.set_body(row(left, right, grow=right))
        self.resize(*SIZE)

    def _connect(self) -> None:
        self._reader.failed.connect(self._show_failure)
        self._saver.failed.connect(self._show_failure)
        self._typing.timeout.connect(self._read)
        self.form.edited.connect(self._typing.start)
        for field in self.form.findChildren(QLineEdit):
            field.textEdited.connect(lambda: self._typing.start())
        self.columns.currentTextChanged.connect(self._show_column_type)
        self.column_type.activated.connect(self._set_column_type)

    def _allow_edits(self, allowed: bool) -> None:
        for widget in (self.form, self._types, self.ok_button):
            widget.setEnabled(allowed)

    def _start_from(self, options: ImportOptions) -> None:
        self._text_columns, self._number_columns = options.text_columns, options.number_columns
        self.form.show_values(options)
        self._allow_edits(True)
        self.form.focus_first_field()
        self._read()

    def _remembered(self, _: None) -> None:
        self._allow_edits(True)
        super().submit()

    def _show_failure(self, error: InputError) -> None:
        self._allow_edits(True)
        self.messages.error(error.message)

    def _valid_options(self) -> ImportOptions | None:
        """None if an entry is not allowed, which is then said in the dialog."""
        try:
            return self.options()
        except InputError as error:
            self.messages.error(error.message)
            return None

    def _read(self) -> None:
        if not self._saver.busy and (options := self._valid_options()) is not None:
            self._reader.run(lambda _: preview(self._path, options, self._kind), self._show)

    def _show(self, result: Preview) -> None:
        self._caption.setText(result.caption)
        self.form.show_hints(result.understood)
        for name in self.form.fields:
            self.form.set_shown(name, name in result.choices)
        self.rows.show_grid(result.rows)
        self._raw.setPlainText(result.raw)
        self._pages.setTabVisible(self._pages.indexOf(self._raw), bool(result.raw))
        self._pages.setCurrentWidget(self._raw if result.raw and not result.rows.rows else self.rows)
        self._types.setVisible(bool(result.columns))
        if result.columns != tuple(map(self.columns.itemText, range(self.columns.count()))):
            self.columns.clear()
            self.columns.addItems(result.columns)
        if result.problem:
            self.messages.error(result.problem)
        else:
            self.messages.notice(sentences(*result.notes))

    def _show_column_type(self, name: str) -> None:
        if name in self._text_columns:
            self.column_type.setCurrentIndex(ColumnType.TEXT)
        elif name in self._number_columns:
            self.column_type.setCurrentIndex(ColumnType.NUMBER)
        else:
            self.column_type.setCurrentIndex(ColumnType.AUTOMATIC)

    def _set_column_type(self) -> None:
        name, chosen = self.columns.currentText(), ColumnType(self.column_type.currentIndex())
        self._text_columns = tuple(other for other in self._text_columns if other != name)
        self._number_columns = tuple(other for other in self._number_columns if other != name)
        if chosen is ColumnType.TEXT:
            self._text_columns += (name,)
        elif chosen is ColumnType.NUMBER:
            self._number_columns += (name,)
        self._read()
