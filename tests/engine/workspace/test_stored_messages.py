"""New records hold keys and values, beside the English and in the layout that the last release reads."""

import gettext
import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import fields, replace
from datetime import datetime
from pathlib import Path

import pytest

from engine import api
from engine.condition.alarm import Alarm
from engine.data.examples import Example
from engine.messages import Message, as_record, use_translations
from engine.pipelines.tables.source import TableSource
from engine.tasks.registry import get_task
from engine.workspace.alarms import log
from engine.workspace.records import source_from, source_record
from engine.workspace.runs import Runs
from engine.workspace.store import DATABASE, Store

RELEASED = Path(__file__).parents[2] / "released"


class Shouting(gettext.NullTranslations):
    def gettext(self, message):
        return f"{message}!"


@pytest.fixture
def store(tmp_path):
    yield Store(shutil.copytree(RELEASED / "workspace-1", tmp_path / "workspace"))
    use_translations(None)


def test_a_new_alarm_is_translated_and_an_earlier_releases_stands_as_it_is(store):
    use_translations(Shouting())
    text = Message("{verdict} on channel {channel}", verdict="outer", channel=2)
    with closing(sqlite3.connect(store.folder / DATABASE)) as database, database:
        insert = "INSERT INTO alarms VALUES (NULL, '2020-01-01T00:00:00', ?, 'b.wav', 'none', NULL, NULL)"
        database.executemany(insert, [["inner"], [text]])
        records = json.dumps({"text": as_record(text)})
        database.execute("INSERT INTO entries VALUES ('alarm messages', '2', ?)", [records])
    log.save(store, [Alarm(text, "a.wav", "none")])
    alarms = sorted(api.alarms(workspace=store), key=lambda logged: logged.number)
    assert [str(each.alarm.text) for each in alarms] == [
        "inner",
        "outer on channel 2!",
        "outer on channel 2!",
    ]


def test_a_new_model_is_listed_in_the_users_language_and_an_earlier_releases_as_it_stands(store):
    runs = Runs(store, get_task("bearing"))
    earlier = store.get("runs/bearing", runs.in_service)
    use_translations(Shouting())
    name = runs.add(replace(runs.model(runs.in_service), revision=2), [])
    newer, older = runs.grid()[0].rows
    assert (str(newer[2]), older[1:]) == ("auto, revision 2!", tuple(earlier.values()))
    assert store.get("runs/bearing", name)["Method"] == "auto, revision 2"


def test_a_labelled_table_is_stored_with_only_the_fields_that_the_last_release_knows(store):
    runs = Runs(store, get_task("network"))
    source = TableSource(store.folder / "log.csv", labels=((3, "down"),), labelled_rows=(9, "digest"))
    name = runs.add(api.load_model(RELEASED / "network" / "auto.h5"), [source])
    assert set(store.get("trained on", name)[0]) == {"path", "options", "choices", "label", "labels"}
    assert runs.load(name)[1] == [source]


def test_every_field_of_an_example_is_stored(store):
    task = get_task("bearing")
    example = Example(
        store.folder / "a.wav", "a.wav", context=task.context(rpm=900), recorded_at=datetime(2027, 1, 2)
    )
    record = source_record(example, store)
    assert set(record) == {field.name for field in fields(Example)}
    assert source_from(record, task, store) == example
