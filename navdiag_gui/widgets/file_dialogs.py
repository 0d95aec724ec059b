"""Asking for files. Every dialog starts in the folder that was used last.

A kind of file is one of Qt's name filters: a title, and then a pattern in ASCII brackets, which a translation keeps.
"""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from engine.messages import Message
from navdiag_gui.preferences import recall, remember

ANY_FILE = Message("All files (*)")
MODELS = Message("NavDiag models (*.h5)")
ASSETS = Message("NavDiag assets (*.navasset)")
REPORTS = Message("PDF (*.pdf)"), Message("HTML (*.html)")
IMAGES = Message("PNG image (*.png)")
CSV = Message("CSV (*.csv)")
RAVEN = Message("Raven selection table (*.txt)")
TABLES = CSV, Message("Excel workbook (*.xlsx)")


def ask_files(parent: QWidget, title: str, kinds: str = ANY_FILE, *, several: bool = True) -> list[Path]:
    """Files that exist, or none if the user cancels."""
    dialog = QFileDialog(parent, str(title), filter=str(kinds))
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if several else QFileDialog.FileMode.ExistingFile)
    return _ask(dialog)


def ask_folder(parent: QWidget, title: str) -> list[Path]:
    """One folder, or none if the user cancels."""
    dialog = QFileDialog(parent, str(title))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return _ask(dialog)


def ask_destination(parent: QWidget, title: str, name: str, *kinds: str) -> Path | None:
    """A file to write, starting from the suggestion `name`. One without a suffix gets that of the chosen kind."""
    filters = [str(kind) for kind in kinds]
    dialog = QFileDialog(parent, str(title), filter=";;".join(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(_suffix_of(filters[0]))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(_suffix_of(chosen)))
    dialog.selectFile(str(name))
    return next(iter(_ask(dialog)), None)


def _suffix_of(name_filter: str) -> str:
    """From the pattern at its end: "csv" for "(*.csv)"."""
    return name_filter.rpartition(".")[2].rstrip(")")


def _ask(dialog: QFileDialog) -> list[Path]:
    dialog.setDirectory(str(recall("folder", str(Path.home()))))
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        remember("folder", str(paths[0].parent))
    return paths
