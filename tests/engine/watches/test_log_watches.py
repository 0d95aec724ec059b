import shutil
import threading
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import api
from engine.condition.state import State
from engine.data.options import ImportOptions
from engine.live.growing_log import GrowingLog, end_of
from engine.tasks.network.simulator import LogSimulator
from engine.watches import running
from engine.watches.log_history import record_log
from engine.workspace.assets import recording, saving
from engine.workspace.store import default_store

HEADER = "time,device,cpu\n"


def rows(first_minute, *cpus, device="r1"):
    minutes = enumerate(cpus, first_minute)
    return "".join(
        f"2026-03-01 {minute // 60:02}:{minute % 60:02}:00,{device},{cpu}\n" for minute, cpu in minutes
    )


def append(path, text):
    with path.open("a") as file:
        file.write(text)


@pytest.fixture
def log(tmp_path):
    (path := tmp_path / "core.csv").write_text(HEADER + rows(0, 10, 99, 10, 10, 10))
    api.set_watch(api.change_asset(api.new_asset("Core", "network"), limits={"cpu": (None, 90, None)}), path)
    return path


def has_heard(watches, minute):
    return any(row.recorded_at.minute == minute for _, row in watches.heard)


def test_rows_that_came_while_it_was_down_alarm_once_through_two_rotations(log, watching, until):
    with watching() as watches:
        until(lambda: has_heard(watches, 4))
        append(log, rows(5, 10, 95, 10, 10, 10))
        until(lambda: has_heard(watches, 9))
    append(log, rows(10, 96, 10, 10, 10))
    log.rename(log.with_name("core.csv.2"))
    log.with_name("core.csv.1").write_text(HEADER + rows(14, 97, 10, 10, 10))
    log.write_text(HEADER + rows(18, 10, 98))
    for _ in range(2):
        with watching() as watches:
            until(lambda watches=watches: has_heard(watches, 19))
    alarms = sorted((logged.alarm for logged in api.alarms()), key=lambda alarm: alarm.source_time)
    assert [(each.value.value, each.source_time.minute, each.points, not each.cleared) for each in alarms] == [
        (95, 6, ("r1",), False), (96, 10, ("r1",), False), (97, 14, ("r1",), False), (98, 19, ("r1",), True),
    ]  # fmt: skip
    assert [pl.read_csv(each.clip)["cpu"][each.mark.row - 1] for each in alarms] == [95, 96, 97, 98]
    assert [point.name for point in api.get_asset("Core").points] == ["r1"]
    assert api.history("Core").values["cpu"].tolist() == [99, 96, 97, 98]
    assert api.asset_summary("Core").state is State.ALERT


def test_a_log_with_no_model_and_no_limit_is_unrated(tmp_path, watching, until):
    (path := tmp_path / "core.csv").write_text(HEADER)
    api.set_watch(api.new_asset("Core", "network"), path)
    with watching() as watches:
        until(lambda: watches.board().watches)
        append(path, rows(0, 10, 11) + rows(0, 50, device="r2"))
        points = until(lambda: len(points := watches.board().watches[0].points) == 2 and points)
    assert [(point.name, point.state) for point in points] == [("r1", State.UNRATED), ("r2", State.UNRATED)]


def test_a_device_that_falls_silent_is_not_left_good_until_its_point_is_removed(log, watching, until):
    with watching() as watches:
        append(log, "".join(rows(minute, 10) + rows(minute, 10, device="r2") for minute in range(5, 9)))
        until(lambda: has_heard(watches, 8) and len(api.get_asset("Core").points) == 2)
        append(log, rows(9, *[10] * 6))
        (logged,) = until(api.alarms)
        assert (logged.alarm.points, watches.board().watches[0].points[1].state) == (("r2",), State.NO_SIGNAL)
        assert {each.point.name: each.state for each in api.asset_summary("Core").points}[
            "r2"
        ] is State.NO_SIGNAL
        api.remove_asset("Core", "r2", confirm=True)
        until(lambda: not api.alarms()[0].is_active)


def test_rows_that_cannot_be_read_are_never_good_and_a_new_header_is_followed(log, watching, until):
    with watching() as watches:
        until(lambda: has_heard(watches, 4))
        append(log, rows(5, "1,2,3", "1,2,3", "1,2,3"))
        until(lambda: watches.board().watches[0].trouble and api.alarms())
        append(log, "cpu,time,device,fan\n95,2026-03-01 00:09:00,r1,1\n")
        until(lambda: len(api.alarms()) == 2 and not watches.board().watches[0].trouble)
    with watching() as watches:
        append(log, "96,2026-03-01 00:10:00,r1,1\n")
        until(lambda: has_heard(watches, 10))
    assert sorted(logged.alarm.text[:11] for logged in api.alarms()) == ["Its rows ca", "cpu is high"]
    assert (api.history("Core").values["cpu"][-1], api.asset_summary("Core").state) == (96, State.ALERT)


def test_a_garbled_cell_or_a_wrong_date_hides_no_later_row(log, watching, until):
    with watching() as watches:
        until(lambda: has_heard(watches, 4))
        append(log, rows(5, "ERR", 10) + "2031-03-01 00:07:00,r1,10\n" + rows(8, 95))
        until(lambda: has_heard(watches, 8))
    with watching() as watches:
        until(lambda: has_heard(watches, 8))
        assert watches.board().watches[0].points[0].state is State.ALERT
    assert [logged.alarm.text[:11] for logged in api.alarms()] == ["cpu is high"]


def test_an_alarm_clears_when_its_limit_is_taken_away_or_its_renamed_asset_is_paused(log, watching, until):
    with watching() as watches:
        until(lambda: has_heard(watches, 4))
        append(log, rows(5, 99))
        until(api.alarms)
        # An asset that was read before it gained a device cannot be saved, as that would drop the device's history.
        until(lambda: [point.name for point in api.get_asset("Core").points] == ["r1"])
        api.save_asset(api.change_asset(api.get_asset("Core"), limits={"cpu": (None, None, None)}))
        until(lambda: not api.alarms()[0].is_active)
        log.unlink()
        until(lambda: len(api.alarms()) == 2)
    api.save_asset(api.change_asset(api.get_asset("Core"), name="Spine"))
    api.set_watch("Spine", paused=True)
    assert [logged.is_active for logged in api.alarms()] == [False, False]


def test_an_alarm_is_offered_to_consoles_while_the_database_is_locked(log, watching, until):
    with watching() as watches:
        until(lambda: has_heard(watches, 4))
        with default_store().transaction() as database:
            database.execute("BEGIN IMMEDIATE")
            append(log, rows(5, 99))
            (unsaved,) = until(lambda: watches.board().unsaved, seconds=10)
        assert until(api.alarms)[0].alarm.key == unsaved.key


def test_a_watch_that_hangs_is_never_good(log, watching, until, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(running, "STUCK_AFTER_S", 0.2)
    monkeypatch.setattr(recording, "record", lambda *_: released.wait(30) and None)
    with watching() as watches:
        (logged,) = until(api.alarms)
        assert ("no progress" in logged.alarm.text, watches.board().watches[0].trouble.title) == (
            True,
            "Watch stuck",
        )
        released.set()


def test_a_models_incident_alarms_and_shows_its_counters(trained, tmp_path, watching, until):
    simulator, path = LogSimulator("normal", 3), tmp_path / "ship.csv"
    simulator.read(30).write_csv(path)
    watch = api.set_watch(api.change_asset(api.new_asset("Ship", "network"), model=trained("network")), path)
    with watching() as watches:
        until(lambda: watches.heard)
        simulator.state = "signal_loss"
        append(path, simulator.read(8).write_csv(include_header=False))
        (logged,) = until(api.alarms)
        chart, _ = until(lambda: watches.running(watch.asset.key)).detail(logged.alarm.points[0], "").figures
    assert ("signal_loss" in logged.alarm.text, len(chart.series)) == (True, 4)


def test_a_watch_that_fails_alarms_and_stops_no_other(log, trained, tmp_path, watching, until):
    (other := tmp_path / "other.csv").write_text(HEADER + rows(0, *[1] * 12))
    api.set_watch(api.change_asset(api.new_asset("Other", "network"), model=trained("network")), other)
    with watching() as watches:
        (logged,) = until(api.alarms)
        append(log, rows(5, 10))
        until(lambda: has_heard(watches, 5))
    assert (logged.alarm.asset, logged.alarm.text.startswith("The watch has failed")) == ("Other", True)


@pytest.mark.parametrize(
    "end", [lambda: api.set_watch("Core", paused=True), lambda: api.remove_watch("Core")]
)
def test_pausing_or_removing_a_watch_ends_its_alarms(log, watching, until, end):
    with watching() as watches:
        until(lambda: has_heard(watches, 4))
        append(log, rows(5, 99))
        until(api.alarms)
        end()
        until(lambda: not watches.board().watches)
    assert [(logged.is_active, logged.alarm.cleared) for logged in api.alarms()] == [(False, None)]


def test_one_process_watches_an_asset_and_another_takes_over(log, watching, until):
    with watching() as second:
        until(lambda: has_heard(second, 4))
        with watching() as third:
            until(lambda: any("Another NavDiag" in note for note in third.notes))
            append(log, rows(5, 99))
            until(api.alarms)
    assert (third.heard, len(api.alarms())) == ([], 1)


def rename(path, number):
    path.rename(path.with_name(f"log.csv.{number}"))
    path.write_text(HEADER)


def copy_and_truncate(path, number):
    shutil.copy(path, path.with_name(f"log-2026030{number}.csv"))
    path.write_text(HEADER)


def save_anew(path, _):
    shutil.copy(path, temporary := path.with_name("temporary"))
    temporary.replace(path)


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(st.sampled_from([None, rename, copy_and_truncate, save_anew]), st.booleans()), max_size=8
    )
)
def test_every_row_is_read_once_however_the_log_is_rotated_and_the_reader_restarted(tmp_path_factory, steps):
    path = Path(tmp_path_factory.mktemp("logs")) / "log.csv"
    path.write_text(HEADER + rows(0, 0))
    bookmark, read = end_of(path), []
    source = GrowingLog(path, follow=False, after=bookmark)
    for number, (rotate, restarts) in enumerate(steps, 1):
        append(path, rows(number, number))
        if rotate:
            rotate(path, number)
        append(path, rows(20 + number, -number))
        source = GrowingLog(path, follow=False, after=bookmark) if restarts else source
        with pytest.raises(EOFError):  # noqa: PT012
            while lines := source.read():
                bookmark = lines.bookmark
                read += [] if lines.is_past else lines.text.decode().replace(HEADER, "").splitlines()
    assert [int(line.split(",")[2]) for line in read] == [
        n * sign for n in range(1, len(steps) + 1) for sign in (1, -1)
    ]


def test_a_new_device_gets_a_limit_that_was_changed_while_its_rows_were_measured(log, monkeypatch):
    def save_after_a_change(*arguments, **keywords):
        api.save_asset(api.change_asset(api.get_asset("Core"), limits={"cpu": (None, 50, None)}))
        return save(*arguments, **keywords)

    save = saving.changing
    monkeypatch.setattr(saving, "changing", save_after_a_change)
    done = record_log(default_store(), api.get_asset("Core"), [log], ImportOptions(), api.Progress())
    assert done.asset.point("r1").limits == {"cpu": (None, 50, None)}
