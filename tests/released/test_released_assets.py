"""Workspaces of every format, and exported assets, as releases wrote them."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime
from pathlib import Path

import polars as pl
import pytest

from engine import api
from engine.errors import InputError
from engine.workspace import schema
from engine.workspace.store import DATABASE, Store
from tests.simulated_sea import write_watch

HERE = Path(__file__).parent
# It waits for a line of input before the statement that begins with its second argument.
PAUSING_CONSOLE = """
import sqlite3, sys
from pathlib import Path
from engine.workspace.schema import bring_up_to_date

def pause(statement):
    if statement.startswith(sys.argv[2]):
        print("paused", flush=True)
        input()

database = sqlite3.connect(sys.argv[1], timeout=30)
database.execute("PRAGMA cache_size = 1")  # so that the half-made tables reach the file
database.set_trace_callback(pause)
bring_up_to_date(database, Path())
"""


def contents(folder):
    """The format, the tables' names, and all that format 1 holds."""
    with closing(sqlite3.connect(folder / DATABASE)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        rows = [database.execute(f"SELECT rowid, * FROM {name}").fetchall() for name in ("entries", "alarms")]
        return database.execute("PRAGMA user_version").fetchone()[0], tables, rows


def paused_console(folder, before):
    console = subprocess.Popen(
        [sys.executable, "-c", PAUSING_CONSOLE, folder / DATABASE, before],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    assert console.stdout.readline() == "paused\n"
    return console


@pytest.fixture(params=["workspace-1", "workspace-1-log"])
def format_1(request, tmp_path):
    return shutil.copytree(HERE / request.param, tmp_path / "moved")


def test_a_kill_in_the_middle_of_the_migration_leaves_format_1_and_the_next_start_migrates_it_whole(format_1):
    before = contents(format_1)
    with paused_console(format_1, "CREATE TABLE summaries") as console:
        assert (format_1 / f"{DATABASE}-journal").exists()
        console.kill()
    assert console.returncode in (-getattr(signal, "SIGKILL", 0), 1)
    assert contents(format_1) == before
    assert before[0] == 1
    api.save_asset(api.Asset("pump", "bearing"), workspace=format_1)
    version, tables, rows = contents(format_1)
    assert (version, rows) == (schema.FORMAT_VERSION, before[2])
    assert {"assets", "readings"} <= tables


def test_two_consoles_that_both_saw_format_1_migrate_it_once(format_1):
    rows = contents(format_1)[2]
    with paused_console(format_1, "BEGIN") as first, paused_console(format_1, "BEGIN") as second:
        for console in (first, second):
            console.stdin.write("\n")
            console.stdin.flush()
        assert (first.wait(), second.wait()) == (0, 0)
    assert contents(format_1)[::2] == (schema.FORMAT_VERSION, rows)


def test_a_read_only_format_1_is_still_read_and_takes_no_writing(format_1):
    with closing(sqlite3.connect(f"{(format_1 / DATABASE).as_uri()}?mode=ro", uri=True)) as database:
        schema.bring_up_to_date(database, format_1)
        assert database.execute("SELECT count(*) FROM entries").fetchone()[0] > 0
        assert database.execute("SELECT * FROM assets").fetchall() == []
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            database.execute("INSERT INTO assets VALUES ('a', 'b', 'c')")


def test_a_newer_format_is_refused_untouched(format_1):
    with closing(sqlite3.connect(format_1 / DATABASE)) as database:
        database.execute(f"PRAGMA user_version = {schema.FORMAT_VERSION + 1}")
    before = contents(format_1)
    with pytest.raises(InputError, match="newer release"):
        Store(format_1).section("imports")
    assert contents(format_1) == before


@pytest.mark.parametrize("kept_as", ["workspace", "export"])
def test_a_released_asset_opens_whole(tmp_path, kept_as):
    workspace = tmp_path / "moved"
    if kept_as == "workspace":
        shutil.copytree(HERE / "workspace-2", workspace)
    else:
        api.import_asset(HERE / "asset-1.navasset", workspace=workspace)
    history, expected = api.history("消防泵", workspace=workspace), pl.read_csv(HERE / "asset-1.csv")
    assert list(history.states) == expected["state"].to_list()
    for key, column in {"time_s": history.times_s, **history.values}.items():
        assert column.tolist() == expected[key].to_list()
    assert (history.asset.place, history.point.context.rpm, api.outdated("消防泵", workspace=workspace)) == (
        "Engine room",
        1800,
        0,
    )
    assert history.point.limits == {"crest_factor": (1, 1.5, None)}
    assert history.notes == (api.Note(datetime(2027, 1, 2, 12), "greased"),)
    assert "crest_factor" in history.latest.condition.keys
    assert api.point_model("消防泵", history.point.name, workspace=workspace).task == "bearing"
    assert api.reading(history.numbers[0], workspace=workspace).is_available == (kept_as == "workspace")
    assert api.record("消防泵", workspace=workspace).added == 0


def test_a_released_log_of_contacts_opens_whole_and_still_knows_its_strangers(tmp_path):
    workspace = shutil.copytree(HERE / "workspace-4", tmp_path / "moved")
    table = api.contacts(workspace=workspace).table()
    assert table.select("name", "state").rows() == [("海鹰", "alert"), ("U2", "watch"), ("海鹰", "alert")]
    assert table["peak"][0].startswith("2027-01-04 12:0")
    later = write_watch(tmp_path / "later.wav", [("Elm", 40)], 80, seed=5)
    assert [each.name for each in api.events("vessel", later, workspace=workspace).contacts] == ["U2"]
