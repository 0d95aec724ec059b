import polars as pl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from engine.tasks.sortie.simulator import GROUPS, DaySimulator


@pytest.fixture
def tab(user, tmp_path):
    """With a model of a year, and next week's forecast, which has no sorties and no word of the crew."""
    days = DaySimulator(None, 1).read(372)
    days.head(365).write_csv(tmp_path / "year.csv")
    days.tail(7).drop("sorties", "sick_percent", "crew_rest_h").write_csv(tmp_path / "week.csv")
    tab = user.drop("sortie", tmp_path / "year.csv")
    user.press("Train")
    user.press("Predict", tmp_path / "week.csv")
    return tab


def type_in(user, field, text):
    field.setFocus()
    field.selectAll()
    user.qtbot.keyClick(field, Qt.Key.Key_Delete)
    user.qtbot.keyClicks(field, text)
    user.qtbot.keyClick(field, Qt.Key.Key_Return)
    user.wait()


def rate_in(tab):
    return float(tab.banner.verdict.text().split()[0])


def keep_as(user, name):
    user.press("Keep…")
    dialog = QApplication.activeModalWidget()
    dialog.name.setEditText(name)
    user.press("Keep", within=dialog)


def test_from_next_weeks_forecast_to_a_plan_for_thursday_and_a_briefing(user, tab, tmp_path):
    assert tab.page("predictions").board.views[0].figure().x.is_calendar
    user.turn_to("What if")
    page = tab.page("what_if")
    page.days.setCurrentIndex(page.days.findText("Thu", Qt.MatchFlag.MatchStartsWith))
    page.days.activated.emit(page.days.currentIndex())
    as_it_stands = rate_in(tab)
    assert page.fields.numbers["sick_percent"].text.text() == ""

    for name in ("deck_crews", "aircraft_ready", "deck_open_h", "catapults"):
        page.fields.numbers[name].lever.setChecked(True)
    wanted = round(as_it_stands) + 12
    type_in(user, page.reach, str(wanted))
    assert page.advice.text().startswith(f"To reach {wanted}: ")
    assert rate_in(tab) >= wanted
    assert f"The chance of {wanted} is" in tab.banner.reason.text()
    keep_as(user, "=surge")

    type_in(user, page.reach, "900")
    assert page.advice.text().startswith("No setting of these levers reaches 900.")
    user.press("Reset")
    assert rate_in(tab) == as_it_stands

    user.press("Report…", tmp_path / "briefing.html")
    briefing = (tmp_path / "briefing.html").read_text()
    assert all(text in briefing for text in ("Sortie briefing", "Thu 2026-01-01", "Chance of 900", "=surge"))


def test_a_typed_value_keeps_its_kind_and_a_scenario_outlasts_a_restart(user, tab):
    user.turn_to("What if")
    page, before = tab.page("what_if"), rate_in(tab)
    type_in(user, page.fields.numbers["deck_crews"].text, "4.4")
    assert page.fields.numbers["deck_crews"].text.text() == "4"
    short_handed = rate_in(tab)
    assert short_handed < before
    keep_as(user, "short-handed")
    for name in GROUPS["weather"]:
        type_in(user, page.fields.numbers[name].text, "")
    assert page.fields.numbers["wind_kn"].text.text() == ""

    user.restart()
    tab = user.window.show_tab("sortie")
    user.wait()
    user.turn_to("What if")
    page = tab.page("what_if")
    assert user.column(page.scenarios, "Scenario") == ["short-handed"]
    page.scenarios.table.row_opened.emit(0)
    assert rate_in(tab) == short_handed
    page.scenarios.table.selectRow(0)
    user.press("Remove")
    assert not tab.controller.scenarios


def test_a_bound_is_changed_in_the_window_and_obeyed(user, tab, tmp_path):
    user.turn_to("Model")
    user.press("Bounds…")
    dialog = QApplication.activeModalWidget()
    assert dialog.floors[0].currentText() == "0"
    dialog.ceilings[0].setEditText("70")
    user.press("OK", within=dialog)
    assert tab.controller.results.table().select(pl.col("upper").max()).item() == 70
