import csv
import threading

import numpy as np
import polars as pl
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from engine.data.options import ImportOptions
from engine.errors import InputError
from navdiag_gui.theme import THEME
from navdiag_gui.widgets import import_preview


def test_every_real_instruments_file_is_drawn(user, shared, qtbot):
    with (shared / "formats/expected.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        tab = user.drop("signals", shared / "formats" / row["file"])
        if row["sample_rate_hz"] == "not in file":
            user.press("Import options…", within=tab.messages)
            dialog = tab.findChild(QDialog)
            qtbot.keyClicks(dialog.form.fields["sample_rate_hz"], "100")
            user.press("Use and remember", within=dialog)
        assert tab.opened.path.name in row["file"]
        assert user.pixels(tab.recording_view.waveform, THEME.colours.accent) > 100, row["file"]


def test_the_preview_mends_a_stray_word_and_remembers(user, qtbot, tmp_path):
    (tmp_path / "log.csv").write_text("Survey\nname;load\n" + "pump;1,5\nfan;2,5\n" * 9 + "fan;broken\n")
    tab = user.drop("signals", tmp_path / "log.csv")
    assert "row 21, column 'load'" in tab.messages.text
    user.press("Import options…", within=tab.messages)
    dialog = tab.findChild(QDialog)
    dialog.columns.setCurrentText("load")
    qtbot.keyClick(dialog.column_type, Qt.Key.Key_End)
    user.wait()
    assert dialog.form.fields["separator"].currentText() == "automatic (semicolon)"
    assert dialog.rows.cells.columns == ("name\ntext", "load\nnumber")
    user.press("Use and remember", within=dialog)
    user.restart()
    assert user.drop("signals", tmp_path / "log.csv").table_view.summary.figure().rows[1][:4] == (
        "load",
        "number",
        1,
        2.0,
    )


def test_a_million_rows_scroll_and_their_plot_keeps_a_spike(user, qtbot, tmp_path):
    values = np.zeros(1_000_000)
    values[654_321] = 7
    pl.DataFrame({"value": values, "state": ["up", "down"] * 500_000}).write_parquet(tmp_path / "log.parquet")
    view = user.drop("signals", tmp_path / "log.parquet").table_view
    user.click_cell(view.rows, 0)
    qtbot.keyClick(view.rows, Qt.Key.Key_End, Qt.KeyboardModifier.ControlModifier)
    assert view.rows.rowAt(1) > 999_900
    assert view.plots.views[0].figure().series[0].y.max() == 7


def test_the_preview_uses_the_workspace_on_a_worker_and_says_if_it_cannot_remember(
    user, tmp_path, monkeypatch
):
    threads = []

    def recall(path):
        threads.append(threading.current_thread())
        return ImportOptions(decimal="point")

    def refuse(choices):
        threads.append(threading.current_thread())
        raise InputError("The workspace is full.")

    monkeypatch.setattr(import_preview, "import_choices", recall)
    monkeypatch.setattr(import_preview, "remember_import", refuse)
    (tmp_path / "log.csv").write_text("name,load\n" + "pump,1.5\n" * 9)
    tab = user.drop("signals", tmp_path / "log.csv")
    user.press("Import options…")
    dialog = tab.findChild(QDialog)
    assert dialog.options().decimal == "point"
    user.press("Use and remember", within=dialog)
    assert dialog.messages.text == "The workspace is full."
    assert len(threads) == 2
    assert threading.main_thread() not in threads
    assert dialog.ok_button.isEnabled()
    user.press("Cancel", within=dialog)
