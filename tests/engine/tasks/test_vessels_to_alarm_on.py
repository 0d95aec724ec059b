"""A vessel stays on the list to alarm on, whatever it comes to be called."""

from dataclasses import replace

import pytest

from engine import api
from engine.workspace.contacts.wanted import wanted_names
from tests.simulated_sea import write_watch


@pytest.fixture
def oak(tmp_path):
    """A recording of a stranger, U1, which is on the list."""
    path = write_watch(tmp_path / "a.wav", [("Oak", 30)], 60)
    api.events("vessel", path)
    api.alarm_on("u 1")
    return path


def logged():
    return api.contacts().table().select("name", "state").rows()


def test_it_stays_when_it_is_named_taken_for_background_and_forgotten(oak):
    for name, state in (("Kestrel", "alert"), ("background", "good"), ("Merlin", "alert")):
        api.name_contact("U1", name)
        assert logged() == [(name, state)]
    api.forget_name("Merlin")
    assert logged() == [("U1", "alert")]


def test_it_stays_when_a_model_names_it_and_one_tick_takes_it_off(oak, trained):
    later = write_watch(oak.with_name("b.wav"), [("Oak", 30)], 60, seed=1)
    found = api.events("vessel", [oak, later], trained("vessel"))
    assert logged() == [("Oak", "alert")] * 2
    api.alarm_on(found.contacts[1], False)
    assert (logged(), api.vessels_to_alarm_on()) == ([("Oak", "watch")] * 2, [])


def test_a_simulated_stranger_has_its_own_place_on_it(oak):
    (example,) = api.examples("vessel", write_watch(oak.with_name("b.wav"), [("Elm", 30)], 60))
    (simulated,) = api.events("vessel", [replace(example, simulated=True)]).contacts
    assert logged() == [("U1", "watch"), ("U1", "alert")]
    api.alarm_on(simulated)
    api.alarm_on("U1", False)
    assert (logged(), api.vessels_to_alarm_on()) == ([("U1", "alert"), ("U1", "watch")], ["U1 (simulated)"])


def test_an_assessment_knows_the_list_and_leaves_the_log_alone(oak, trained, navdiag, read_rows):
    paths = [
        write_watch(oak.with_name(f"{boat}.wav"), [(boat, 30)], 60, seed=1) for boat in ("Oak", "Elm", "Fir")
    ]
    assert navdiag("assess", "vessel", *paths, "--out", oak.with_name("out.csv"))[0] == 0
    assert [row["state"] for row in read_rows(oak.with_name("out.csv"))] == ["alert", "watch", "watch"]
    api.alarm_on("Elm")
    rows = api.assess("vessel", paths, trained("vessel")).table().select("state", "findings").rows()
    assert rows == [("alert", "Oak"), ("alert", "Elm"), ("watch", "Fir")]
    assert logged() == [("U1", "alert")]


def test_a_listed_stranger_is_named_in_the_finding_and_not_lost_in_a_count(tmp_path):
    path = write_watch(tmp_path / "a.wav", [("Oak", 30), ("Elm", 130), ("Oak", 230)], 260)
    api.events("vessel", path)
    assert api.assess("vessel", path).worst.condition.findings[0].title == "3 unnamed contacts"
    api.alarm_on("U1")
    assert api.assess("vessel", path).worst.condition.findings[0].title == "Contact U1"


def test_a_file_that_goes_while_the_list_is_applied_stops_no_other(oak, monkeypatch):
    gone = write_watch(oak.with_name("b.wav"), [("Elm", 30)], 60, seed=1)

    def names_as_the_file_goes(store):
        gone.unlink(missing_ok=True)
        return wanted_names(store)

    monkeypatch.setattr("engine.workspace.contacts.assessing.wanted_names", names_as_the_file_goes)
    assessments = api.assess("vessel", [gone, oak])
    assert ([row.state for row in assessments.rows], len(assessments.failures)) == (["alert"], 1)
