import polars as pl
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication

from tests.simulated_logs import healthy_log, log_with_two_kinds, write_daily_exports


def name_it(user, name):
    user.press("Name…")
    dialog = QApplication.activeModalWidget()
    dialog.name.setEditText(name)
    user.press("Name", within=dialog)


def place_of(page, x, lane):
    return page.timeline.canvas.mapFromScene(page.timeline.view.mapViewToScene(QPointF(x, lane)))


@pytest.fixture
def page(user, tmp_path):
    log_with_two_kinds().write_csv(tmp_path / "log.csv")
    return user.drop("network", tmp_path / "log.csv").page("timeline")


def test_from_a_folder_of_unlabelled_exports_to_a_named_incident_a_model_and_a_report(user, tmp_path):
    tab = user.drop("network", write_daily_exports(log_with_two_kinds(), tmp_path / "exports"))
    user.press("Just open the files", within=QApplication.activeModalWidget())
    page = tab.page("timeline")
    assert page.isVisible()
    assert sorted(user.column(page.incidents, "Name")) == ["K1"] * 4 + ["K2"] * 2
    assert tab.banner.verdict.text() == "Unusual counters"
    assert page.timeline.figure().y.ticks == ("switch-4", "switch-3", "switch-2", "switch-1")
    assert page.timeline.figure().x.is_calendar

    user.click_cell(page.incidents.table, user.column(page.incidents, "Name").index("K1"))
    assert {view.figure().title for view in page.counters.views[:2]} == {"cpu_percent", "latency_ms"}
    assert [series.style for series in page.counters.views[0].figure().series] == ["band", "line"]
    name_it(user, "overload")
    assert sorted(user.column(page.incidents, "Name")) == ["K2"] * 2 + ["overload"] * 4
    assert "overload" in tab.banner.verdict.text().lower()

    user.press("Train")
    assert set(tab.controller.model.classes) == {"normal", "overload"}
    user.turn_to("Timeline")
    user.press("Report…", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text()
    assert "overload on switch-" in report
    assert "crc_errors rose to" in report

    log_with_two_kinds().write_csv(tmp_path / "next.csv")
    user.drop("network", tmp_path / "next.csv")
    names = user.column(page.incidents, "Name")
    assert names.count("overload") == 4
    assert len(names) >= 6  # what it was never taught is still found


def test_one_incident_is_named_alone_and_a_name_is_undone_and_kept(user, page):
    user.click_cell(page.incidents.table, user.column(page.incidents, "Name").index("K1"))
    user.press("all 4 of its kind")
    name_it(user, "overload")
    assert user.column(page.incidents, "Name").count("overload") == 1
    user.window.activateWindow()
    user.wait()
    user.qtbot.keyClick(user.window, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    user.wait()
    assert "overload" not in user.column(page.incidents, "Name")
    assert user.window.current_tab.controller.labels == []

    user.click_cell(page.incidents.table, user.column(page.incidents, "Name").index("K2"))
    user.press("all 2 of its kind")
    user.press("No fault")
    assert user.column(page.incidents, "Name")[-2:] == ["normal", "normal"]
    user.restart()
    tab = user.window.show_tab("network")
    user.wait()
    assert user.column(tab.page("timeline").incidents, "Name")[-2:] == ["normal", "normal"]


def test_a_click_on_a_lane_chooses_an_incident_and_a_drag_chooses_rows(user, page):
    viewport, start_s = page.timeline.canvas.viewport(), page.timeline.figure().series[0].x[0]
    user.qtbot.mouseClick(viewport, Qt.MouseButton.LeftButton, pos=place_of(page, start_s + 60 * 2005, 0))
    user.wait()
    assert user.column(page.incidents, "Device")[page.incidents.table.currentIndex().row()] == "switch-4"
    assert "crc_errors" in user.window.current_tab.banner.reason.text()

    user.press("Select rows")
    user.qtbot.mousePress(viewport, Qt.MouseButton.LeftButton, pos=place_of(page, start_s + 60 * 1000, 3))
    for minute in (1100, 1200):
        user.qtbot.wait(20)
        user.qtbot.mouseMove(viewport, pos=place_of(page, start_s + 60 * minute, 3))
    user.qtbot.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=place_of(page, start_s + 60 * 1200, 3))
    name_it(user, "maintenance")
    loaded = user.window.current_tab.controller.tables["train"]
    named = loaded.table.frame.filter(loaded.row_labels == "maintenance")
    assert named["device"].unique().to_list() == ["switch-1"]
    assert named.height == pytest.approx(200, abs=8)


def test_the_export_is_that_of_the_command_line(user, page, navdiag, tmp_path):
    user.press("Export all…", tmp_path / "window.csv")
    navdiag("events", "network", tmp_path / "log.csv", "--out", tmp_path / "cli.csv")
    assert pl.read_csv(tmp_path / "window.csv").equals(pl.read_csv(tmp_path / "cli.csv"))


def test_a_healthy_log_is_good_and_has_nothing_to_name(user, tmp_path):
    healthy_log().write_csv(tmp_path / "log.csv")
    tab = user.drop("network", tmp_path / "log.csv")
    assert tab.controller.condition.worst.state == "good"
    assert tab.page("timeline").incidents.figure().title == "No incidents"
    assert not tab.page("timeline").name_button.isEnabled()
