"""What a kill at an awkward moment leaves behind, and what the next run makes of it."""

import pytest

from engine import api
from engine.live.growing_log import GrowingLog, end_of
from engine.watches import outbox
from engine.watches.log_watch import LogWatch
from engine.watches.plans import BOOKMARKS
from engine.workspace.store import default_store

HEADER = "time,device,cpu\n"


def append(path, minute, cpu):
    with path.open("a") as file:
        file.write(f"2026-03-01 00:{minute:02}:00,r1,{cpu}\n")


def rotate(path):
    if (newest := path.with_name("core.csv.1")).exists():
        newest.rename(path.with_name("core.csv.2"))
    path.rename(newest)
    path.write_text(HEADER)


def has_heard(watches, minute):
    return any(row.recorded_at.minute == minute for _, row in watches.heard)


@pytest.fixture
def log(tmp_path):
    (path := tmp_path / "core.csv").write_text(HEADER)
    append(path, 0, 10)
    append(path, 1, 10)
    api.set_watch(api.change_asset(api.new_asset("Core", "network"), limits={"cpu": (None, 90, None)}), path)
    return path


def test_a_rotated_file_reaches_the_history_although_the_watch_died_first(log, watching, until, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(LogWatch, "_do_chores", lambda _: None)
        with watching() as watches:
            until(lambda: has_heard(watches, 1))
            rotate(log)
            append(log, 20, 30)
            append(log, 21, 30)
            until(lambda: has_heard(watches, 21))
    with watching() as watches:
        until(lambda: has_heard(watches, 21))
    assert api.history("Core").values["cpu"].tolist() == [10, 30]


def test_a_file_that_is_rotated_while_the_history_is_written_is_not_forgotten(log):
    source = GrowingLog(log, after=end_of(log))
    source.read()
    for minute in (2, 3):
        listed = source.files_read()
        rotate(log)
        append(log, minute, 10)
        source.read()
    source.forget(listed)
    assert [path.name for path in source.files_read().values()] == ["core.csv.2", "core.csv.1", "core.csv"]


def test_an_alarm_whose_clip_was_never_written_gets_another(log, watching, until):
    with watching() as watches:
        until(lambda: has_heard(watches, 1))
        append(log, 2, 95)
        until(api.alarms)[0].alarm.clip.unlink()
    append(log, 3, 96)
    with watching() as watches:
        until(lambda: has_heard(watches, 3))
    (logged,) = api.alarms()
    assert logged.alarm.clip.read_text().splitlines()[logged.alarm.mark.row].endswith("96")


def test_where_a_new_watch_begins_is_saved_at_once(log, watching, until, monkeypatch):
    monkeypatch.setattr(outbox, "BOOKMARK_EVERY_S", 3600)
    with watching():
        until(lambda: default_store().section(BOOKMARKS), 10)
