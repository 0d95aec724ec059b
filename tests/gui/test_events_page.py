import shutil

import polars as pl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLabel

from engine import api
from engine.workspace.label_files import read_track
from tests.simulated_sea import write_watch

PASSAGES = [("Rowan", 50), ("Alder", 150), ("Rowan", 250)]


@pytest.fixture
def long_file(made_once, tmp_path):
    def make(folder):
        write_watch(folder / "quay_2027-01-04_120000.wav", PASSAGES, 300)

    return tmp_path / shutil.copy(next(made_once("three passages", make).glob("*.wav")), tmp_path)


def test_from_a_dropped_file_to_a_named_stranger_whose_other_passage_is_renamed(
    user, long_file, qtbot, tmp_path
):
    tab = user.drop("vessel", long_file)
    page = tab.page("events")
    assert page.isVisible()
    assert user.column(page.listing, "Vessel") == ["U1", "U2", "U1"]
    for name, minute in (("U2", "12:02"), ("U1", "12:03")):
        qtbot.keyClick(page.listing.table, Qt.Key.Key_Down)
        user.wait()
        assert (name in tab.banner.verdict.text(), minute in tab.banner.subject.text()) == (True, True)
    start_s, end_s = page.lofar.figure().x.limits
    assert 200 < start_s < 250 < end_s

    user.press("Name…")
    qtbot.keyClicks(tab.findChild(QDialog).name, "Kestrel")
    user.press("Name it", within=tab.findChild(QDialog))
    assert user.column(page.listing, "Vessel") == ["Kestrel", "U2", "Kestrel"]
    assert tab.controller.model.classes == ("Kestrel",)
    page.commands.wanted.click()
    user.wait()
    assert "ALERT" in tab.banner.state.text()

    user.press("Export…", tmp_path / "contacts.csv", within=page)
    assert pl.read_csv(tmp_path / "contacts.csv")["state"].to_list() == ["alert", "watch", "alert"]
    user.press("Export…", tmp_path / "contacts.txt", within=page)
    assert len(read_track(tmp_path / "contacts.txt", api.examples("vessel", long_file)[0])) == 3
    user.press("Report…", tmp_path / "contacts.html")
    assert "Kestrel" in (tmp_path / "contacts.html").read_text()

    user.restart()
    page = user.window.show_tab("vessel").page("events")
    user.turn_to("Events")
    assert sorted(user.column(page.listing, "Vessel")) == ["Kestrel", "Kestrel", "U2"]


def test_a_sound_is_found_from_a_contact_and_from_a_region(user, long_file):
    tab = user.drop("vessel", long_file)
    page = tab.page("events")
    user.press("Find this sound", within=page)
    assert user.column(page.listing, "Vessel") == ["U1", "U2"]
    assert ["the same" in each for each in user.column(page.listing, "Likeness")] == [True, False]
    table, heading = page.listing.table, page.listing.figure().columns.index("Start")
    user.window.resize(1100, 740)
    user.wait()
    start = user.column(page.listing, "Start")[0]
    assert table.columnWidth(heading) > table.fontMetrics().horizontalAdvance(start)  # the hour is not cut

    user.turn_to("Signal")
    tab.page("signal").waveform.select((135, 165))
    user.press("Find this sound")
    assert page.isVisible()
    assert user.column(page.listing, "Vessel")[0] == "U2"
    assert "Match" not in page.listing.figure().columns

    user.drop("vessel", write_watch(long_file.with_name("later.wav"), [("Oak", 30)], 60, seed=1))
    user.turn_to("Events")
    assert user.column(page.listing, "Vessel") == ["U1", "U2", "U1", "U3"]  # and no longer the search


def test_lofar_zooms_with_the_waveform_and_the_matches_are_those_of_the_selection(
    user, long_file, trained, tmp_path
):
    api.save_model(trained("vessel"), tmp_path / "boats.h5")
    tab = user.drop("vessel", tmp_path / "boats.h5")
    user.drop("vessel", long_file)
    user.turn_to("Signal")
    signal = tab.page("signal")
    lofar = signal.evidence.lofar
    signal.waveform.show_span(130, 170)
    lofar.high.setValue(400)
    user.wait()
    assert lofar.figure().x.limits == pytest.approx((130, 170), abs=2)
    assert lofar.figure().y.limits[1] == pytest.approx(400, abs=2)
    assert "1. Alder" in str(signal.measurements.figures)


def test_the_log_can_be_reached_from_an_empty_tab(user, long_file):
    api.events("vessel", long_file)
    tab = user.window.show_tab("vessel")
    user.press("The log of contacts")
    assert tab.page("events").isVisible()
    assert user.column(tab.page("events").listing, "Vessel") == ["U1", "U2", "U1"]
    assert "U1" in tab.banner.verdict.text()


def test_the_matches_follow_a_view_that_leaves_the_opened_contact(user, long_file, trained, qtbot, tmp_path):
    api.save_model(trained("vessel"), tmp_path / "boats.h5")
    user.drop("vessel", tmp_path / "boats.h5")
    tab = user.drop("vessel", long_file)
    user.turn_to("Events")
    qtbot.keyClick(tab.page("events").listing.table, Qt.Key.Key_Return)
    user.wait()
    signal = tab.page("signal")
    assert (signal.isVisible(), "1. Alder" in str(signal.measurements.figures)) == (True, False)
    signal.waveform.show_span(130, 170)
    user.wait()
    assert "1. Alder" in str(signal.measurements.figures)


def test_listening_to_a_recording_that_has_gone_says_so(user, long_file):
    api.events("vessel", long_file)
    long_file.unlink()
    tab = user.window.show_tab("vessel")
    user.press("The log of contacts")
    user.press("Listen", within=tab.page("events"))
    assert any("nothing to play" in each.text() for each in tab.findChildren(QLabel) if each.isVisible())


def test_the_state_of_the_recording_follows_the_tick_to_alarm(user, long_file):
    tab = user.drop("vessel", long_file)
    page = tab.page("events")
    for state in ("alert", "watch"):
        page.commands.wanted.click()
        user.wait()
        assert page.isVisible()
        assert [each.worst.state for each in tab.controller.batch_results] == [state]


def name_as(user, tab, name):
    user.press("Name…")
    dialog = next(each for each in tab.findChildren(QDialog) if each.isVisible())
    user.qtbot.keyClicks(dialog.name, name)
    user.press("Name it", within=dialog)


def test_working_on_a_contact_leaves_the_page_and_the_search_as_they_are(user, long_file):
    tab = user.drop("vessel", long_file)
    page = tab.page("events")
    user.press("Diagnose")
    assert page.listing.title.text().startswith("3 contacts")  # and no longer "Listening…"
    user.press("Find this sound", within=page)
    page.commands.wanted.click()
    user.wait()
    name_as(user, tab, "Kestrel")
    assert (page.isVisible(), user.column(page.listing, "Vessel")) == (True, ["Kestrel", "U2"])


def test_the_first_contact_of_a_newly_dropped_file_is_shown_and_naming_it_stays_there(user, long_file):
    tab = user.drop("vessel", long_file)
    user.drop("vessel", write_watch(long_file.with_name("later.wav"), [("Oak", 30)], 60, seed=1))
    user.turn_to("Events")
    assert "U3" in tab.banner.verdict.text()
    name_as(user, tab, "Oak")
    assert len(tab.controller.batch_results) == 2  # judged by the new model
    assert (tab.page("events").isVisible(), "Oak" in tab.banner.verdict.text()) == (True, True)
