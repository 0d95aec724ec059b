"""Shows how a file was understood, lets the user change that, and remembers it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit, QTabWidget, QWidget

from engine.data.options import ImportOptions
from engine.data.summary import Kind
from engine.errors import InputError
from engine.workspace.memory import import_choices, remember_import
from engine.workspace.opening import Preview, preview
from navdiag_gui.jobs import Lane
from navdiag_gui.widgets.basics import STRETCH, ElidedLabel, chooser, column, holding, label, row
from navdiag_gui.widgets.dialog import Dialog
from navdiag_gui.widgets.grid_view import GridView
from navdiag_gui.widgets.settings_form import SettingsForm

COLUMN_TYPES = {"automatic": "", "text": "text_columns", "number (words are blanks)": "number_columns"}


class ImportPreview(Dialog):
    def __init__(
        self,
        parent: QWidget,
        path: Path,
        done: Callable[[ImportOptions], None],
        kind: Kind | None = None,
        options: ImportOptions | None = None,
    ) -> None:
        super().__init__(parent, f"Import options: {path.name}", "Use and remember")
        self._path, self._done, self._kind = path, done, kind
        self._options = options or import_choices(path)
        self.form = SettingsForm(self._options, without=("text_columns", "number_columns"))
        self.columns = chooser("Column")
        self.column_type = chooser("Column type")
        for box in (self.columns, self.column_type):
            box.setMaximumWidth(190)
        self.column_type.addItems(list(COLUMN_TYPES))
        types = QFormLayout()
        types.setContentsMargins(0, 14, 4, 0)
        types.addRow("Column", self.columns)
        types.addRow("Its type", self.column_type)
        self._types = holding(types)
        self._caption, self.rows = ElidedLabel(style="heading"), GridView()
        self._raw = QPlainTextEdit(
            readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap, tabChangesFocus=True
        )
        self._raw.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._pages = QTabWidget()
        self._pages.addTab(self.rows, "As understood")
        self._pages.addTab(self._raw, "As written")
        hint = label(
            "Empty fields are taken from the file; grey text shows what was found.", "muted", wrap=True
        )
        left = holding(column(self.form, self._types, hint, STRETCH))
        left.setFixedWidth(320)
        right = column(self._caption, self._pages, grow=self._pages)
        self.set_body(row(left, right, grow=right))
        self.resize(980, 520)
        self._lane = Lane(self)
        self._typing = QTimer(self, singleShot=True, interval=400)
        self._typing.timeout.connect(self._read)
        self.form.edited.connect(self._typing.start)
        for field in self.form.findChildren(QLineEdit):
            field.textEdited.connect(lambda: self._typing.start())
        self.columns.currentTextChanged.connect(self._show_column_type)
        self.column_type.activated.connect(self._set_column_type)
        self._read()

    def options(self) -> ImportOptions:
        types = {field: getattr(self._options, field) for field in COLUMN_TYPES.values() if field}
        return self.form.value().changed(**types)

    def apply(self) -> None:
        remember_import({self._path: self.options()})
        self._done(self.options())

    def _read(self) -> None:
        try:
            options = self.options()
        except InputError as error:
            self.messages.error(error.message)
            return
        self._lane.run(lambda _: preview(self._path, options, self._kind), self._show)

    def _show(self, found: Preview) -> None:
        self._caption.setText(found.caption)
        self.form.show_hints(found.understood)
        for name in self.form.fields:
            self.form.set_shown(name, name in found.choices)
        self.rows.show_grid(found.rows)
        self._raw.setPlainText(found.raw)
        self._pages.setTabVisible(1, bool(found.raw))
        self._pages.setCurrentIndex(int(bool(found.raw) and not found.rows.rows))
        self._types.setVisible(bool(found.columns))
        if found.columns != tuple(map(self.columns.itemText, range(self.columns.count()))):
            self.columns.clear()
            self.columns.addItems(found.columns)
        (self.messages.error if found.problem else self.messages.notice)(
            found.problem or " ".join(found.notes)
        )

    def _show_column_type(self, name: str) -> None:
        chosen = (
            title for title, field in COLUMN_TYPES.items() if field and name in getattr(self._options, field)
        )
        self.column_type.setCurrentText(next(chosen, "automatic"))

    def _set_column_type(self) -> None:
        name, chosen = self.columns.currentText(), COLUMN_TYPES[self.column_type.currentText()]
        for field in filter(None, COLUMN_TYPES.values()):
            others = tuple(each for each in getattr(self._options, field) if each != name)
            self._options = self._options.changed(**{field: (*others, name) if field == chosen else others})
        self._read()
