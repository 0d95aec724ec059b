import csv
import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import polars as pl
import pytest

from engine import api
from engine.cli import main
from engine.condition.alarm import Trouble
from engine.condition.state import State
from engine.errors import InputError
from engine.workspace.alarms import actions, log
from engine.workspace.alarms.board import AlarmBoard
from engine.workspace.store import DATABASE, Store, default_store
from tests.alarms import NEW_YEAR, cleared, pump_alarm

RELEASED = Path(__file__).parents[2] / "released"


def save(*alarms):
    log.save(default_store(), alarms)
    return alarms[0]


def standings(**filters):
    return {each.alarm.text: each.standing for each in api.alarms(**filters)}


def texts(**filters):
    return list(standings(**filters))


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main([str(argument) for argument in arguments])
    return ended.value.code, *capsys.readouterr()


def test_the_four_standings_are_told_apart_and_the_worst_unacknowledged_is_first():
    save(pump_alarm(text="seen", state=State.DANGER), cleared(pump_alarm(text="over")))
    api.acknowledge(api.alarms())
    save(cleared(pump_alarm(text="missed")), pump_alarm(text="new", state=State.WATCH))
    assert list(standings().items()) == [
        ("missed", "cleared_unacknowledged"),
        ("new", "active_unacknowledged"),
        ("seen", "active_acknowledged"),
        ("over", "cleared_acknowledged"),
    ]
    assert texts(standing="active") == ["new", "seen"]
    assert texts(standing="unacknowledged") == ["missed", "new"]
    assert texts(limit=0) == ["missed", "new", "seen"]


def test_a_worse_alarm_needs_acknowledging_again_and_what_people_did_is_kept():
    alarm = save(pump_alarm(text="outer"))
    api.acknowledge(1, by="Li", note="listening")
    save(replace(alarm, points=("drive end", "fan end")))
    assert standings() == {"outer": "active_acknowledged"}
    save(cleared(replace(alarm, state=State.DANGER)))
    assert standings(limit=0) == {"outer": "cleared_unacknowledged"}
    api.acknowledge(1, by="Wang")
    api.acknowledge(1, by="Zhao", note="changed")
    (logged,) = api.alarms()
    assert [each.who for each in logged.actions] == ["Li", "Wang", "Zhao"]
    assert (logged.acknowledgement.who, logged.notes) == ("Wang", ("listening", "changed"))
    assert api.alarms(limit=0) == []


def test_one_acknowledges_only_what_one_has_seen():
    alarm = save(pump_alarm(text="outer"))
    seen = api.alarms()
    save(replace(alarm, state=State.DANGER), pump_alarm(text="inner"))
    api.acknowledge(seen)
    assert set(standings().values()) == {"active_unacknowledged"}
    assert api.alarms()[0].actions[0].who == actions.login_name()


def test_a_shelving_covers_repeats_but_nothing_worse_or_new_and_ends_by_itself(monkeypatch):
    first = save(pump_alarm(text="first"), pump_alarm(text="earlier", time=NEW_YEAR - timedelta(days=999)))
    api.shelve(1, 1)
    save(
        cleared(first),
        pump_alarm(text="repeat", state=State.WATCH),
        pump_alarm(text="worse", state=State.DANGER),
        pump_alarm(text="other asset", asset_key="fan"),
        pump_alarm(text="other trouble", troubles=(*first.troubles, Trouble("2", "inner", "instrument"))),
    )
    assert texts(standing="shelved") == ["first", "repeat"]
    later = actions.now() + timedelta(minutes=61)
    monkeypatch.setattr(actions, "now", lambda: later)
    assert len(texts(standing="unacknowledged")) == 6


def test_a_shelving_stays_in_sight_after_its_alarm_is_over_and_a_repeat_can_end_it():
    save(cleared(pump_alarm(text="first")))
    api.acknowledge(1)
    api.shelve(1, 24)
    save(pump_alarm(text="repeat"))
    assert standings(limit=0) == {"first": "shelved", "repeat": "shelved"}
    api.unshelve(2)
    assert standings() == {"first": "cleared_acknowledged", "repeat": "active_unacknowledged"}


def test_a_shelved_alarm_that_gets_worse_comes_back():
    alarm = save(pump_alarm(text="outer"))
    api.shelve(1, 1)
    save(replace(alarm, state=State.DANGER))
    assert standings() == {"outer": "active_unacknowledged"}


@pytest.mark.parametrize("hours", [0, -1, 24.1, float("nan")])
def test_shelving_is_bounded(hours):
    save(pump_alarm())
    with pytest.raises(InputError, match="at most 24 hours"):
        api.shelve(1, hours)


def test_filters_reach_the_whole_log():
    pump = api.save_asset(api.Asset("Renamed", "bearing"))
    save(pump_alarm(text="Ölpumpe 100%", time=NEW_YEAR, state=State.WATCH, asset_key=pump.key))
    later = NEW_YEAR + timedelta(days=1)
    save(*(cleared(pump_alarm(text="fan", asset="风机", asset_key="fan", time=later)) for _ in range(600)))
    api.acknowledge(api.alarms())
    api.acknowledge(1, note="Greased", by="Li")
    for filters in (
        {"asset": "fire pump 2"},
        {"asset": "Renamed"},
        {"priority": ["watch", "danger"]},
        {"until": NEW_YEAR},
        {"text": "öl DRIVE"},
        {"text": "%"},
        {"text": "greased li"},
    ):
        assert texts(**filters) == ["Ölpumpe 100%"], filters
    assert len(api.alarms(since=later, text="风机")) == 600
    assert len(api.alarms(limit=5)) == 6


@pytest.mark.parametrize("name", ["alarms.csv", "alarms.xlsx"])
def test_an_export_keeps_text_as_text_and_replaces_only_its_own_kind(tmp_path, name):
    path = tmp_path / name
    assert api.export_alarms(path) == 0
    save(cleared(pump_alarm(asset="=1+1", time=NEW_YEAR, clip=tmp_path / "\udcff.wav")))
    api.acknowledge(1, by="李", note="@SUM(A1)")
    assert api.export_alarms(path) == 1
    is_csv = name.endswith("csv")
    (row,) = (pl.read_csv(path) if is_csv else pl.read_excel(path)).to_dicts()
    guard = "'" if is_csv else ""
    expected = {
        "time": "2027-01-01T00:00:00+00:00",
        "source_time": "2026-12-31T23:59:58",
        "asset": f"{guard}=1+1",
        "point": "drive end",
        "priority": "alert",
        "text": "outer race on channel 2",
        "value": 7.25,
        "unit": "mm/s",
        "standing": "cleared_acknowledged",
        "cleared": "2027-01-01T00:00:01+00:00",
        "acknowledged_by": "李",
        "note": f"{guard}@SUM(A1)",
        "source": "pump.wav",
    }
    assert {column: row[column] for column in expected} == expected
    path.write_text("my,own\n1,2\n")
    with pytest.raises(InputError, match="left as it is"):
        api.export_alarms(path)


def test_the_command_line_lists_shelves_acknowledges_and_exports(tmp_path, capsys):
    log.save(
        Store(tmp_path / "ship"), [pump_alarm(text="outer"), cleared(pump_alarm(text="fan", asset_key="fan"))]
    )

    def alarm(*arguments):
        return command(capsys, "alarm", *arguments, "--workspace", tmp_path / "ship")

    assert "Alarms: 1 active, 2 unacknowledged" in alarm("list")[1]
    assert "Shelved until" in alarm("shelve", 1, "--hours", 2)[1]
    assert alarm("acknowledge", "--all", "--by", "Li")[:2] == (0, "1 alarm is acknowledged.\n")
    listed = json.loads(alarm("list", "--json")[1])
    assert [(each["standing"], each["acknowledged_by"]) for each in listed] == [
        ("shelved", None),
        ("cleared_acknowledged", "Li"),
    ]
    assert "left out" in alarm("list", "--limit", 0)[2]
    alarm("unshelve", 1)
    alarm("export", "--out", tmp_path / "out.csv", "--standing", "active")
    assert [row["text"] for row in csv.DictReader((tmp_path / "out.csv").read_text().splitlines())] == [
        "outer"
    ]
    for bad in (
        ["acknowledge"],
        ["acknowledge", 10**30],
        ["list", "--priority", "x"],
        ["list", "--since", "x"],
    ):
        status, _, error = alarm(*bad)
        assert (status, error.count("\n")) == (2, 1)


@pytest.mark.parametrize("is_read_only", [False, True])
@pytest.mark.parametrize("name", ["workspace-1", "workspace-2"])
def test_the_alarms_of_earlier_formats_are_kept_and_count_as_cleared(tmp_path, request, name, is_read_only):
    disk = request.getfixturevalue("disk") if is_read_only else None
    folder = shutil.copytree(RELEASED / name, (disk.folder if disk else tmp_path) / "old")
    with closing(sqlite3.connect(folder / DATABASE)) as database, database:
        insert = "INSERT INTO alarms VALUES (NULL, '2027-01-01T08:00:00+08:00', ?, 'a.wav', 'none', ?, ?)"
        database.execute(insert, ["外圈", "clips/a.wav", None])
        database.execute(insert, ["inner", None, "2027-01-02T00:00:00+08:00"])
    if disk:
        disk.lock()
    found = standings(workspace=folder, since=NEW_YEAR, until=NEW_YEAR)
    assert found == {"外圈": "cleared_unacknowledged", "inner": "cleared_acknowledged"}
    (first,) = api.alarms(workspace=folder, text="外圈")
    assert (first.alarm.clip, api.alarms_json([first])[0]["cleared"]) == (folder / "clips/a.wav", "unknown")
    assert log.active(Store(folder)) == []


def test_a_released_alarm_log_opens_whole(tmp_path):
    store = Store(shutil.copytree(RELEASED / "workspace-3", tmp_path / "moved"))
    expected = pump_alarm(key="released", time=NEW_YEAR, clip=store.folder / "clips" / "a.wav")
    assert log.active(store) == [expected]
    (logged,) = api.alarms(workspace=store)
    assert (logged.standing, logged.acknowledgement.who, logged.notes) == (
        "active_acknowledged",
        "李",
        ("greased",),
    )


def test_a_version_that_arrives_during_a_visit_is_saved_by_the_next():
    board, alarm = AlarmBoard(), pump_alarm()
    board.add([alarm])
    visit = board.next_visit(default_store())
    board.add([cleared(alarm)])
    board.land(visit.make())
    assert (board.alarms[0].is_active, log.active(default_store())) == (False, [alarm])
    board.land(board.next_visit(default_store()).make())
    assert (board.has_unsaved_work, log.active(default_store())) == (False, [])
