"""Labels belong to a row's content, and consoles that share a workspace keep each other's work."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from engine import api
from engine.controllers.job import Job
from engine.controllers.recordings import RecordingController
from engine.controllers.tables import TableController
from engine.errors import InputError
from engine.pipelines.tables.row_keys import row_keys
from engine.pipelines.tables.source import TableSource
from engine.tasks.registry import get_task
from engine.workspace.store import Store

RELEASED = Path(__file__).parents[2] / "released"
NETWORK, BEARING = get_task("network"), get_task("bearing")


def write_log(path, rows, *, dated=True, tail=""):
    lines = [f"{row * 7 % 11},{row % 3}.5" for row in rows]
    if dated:
        lines = [f"2026-01-01 00:{row:02}:00,{line}" for row, line in zip(rows, lines, strict=True)]
    path.write_text("\n".join(["time,load,loss" if dated else "load,loss", *lines, tail]))
    return path


def saving(controller):
    controller.saving_needed.connect(Job.run)
    return controller


def console(path, **store):
    controller = saving(TableController(NETWORK, **store))
    controller.add_data([path], "train").run()
    return controller


def label(controller, rows, name):
    controller.label("train", rows, name)


def labels_of(path, **store):
    labels = console(path, **store).tables["train"].row_labels
    return {row: name for row, name in enumerate(labels) if name}


def test_two_consoles_keep_each_others_row_labels_columns_and_roles(tmp_path):
    log = write_log(tmp_path / "log.csv", range(20))
    first, second = console(log), console(log)
    for controller, row, name, column in ((first, 2, "down", "load"), (second, 5, "up", "loss")):
        controller.choose_roles({name: "normal"})
        label(controller, [row], name)
        controller.use_columns({column: False}).run()
    label(first, [9], "slip")
    first.history.undo()
    third = TableController(NETWORK)
    third.restore().run()
    assert dict(third.tables["train"].source.labels) == {2: "down", 5: "up"}
    assert third.tables["train"].schema.choices.ignore == ("load", "loss")
    assert third.roles == {"down": "normal", "up": "normal"}
    third.add_data([write_log(log, range(30, 50))], "train").run()
    assert third.roles == {}  # in another log, the same label may mean something else


@pytest.mark.parametrize("dated", [True, False])
def test_labels_stay_with_their_log_and_pass_to_no_other(tmp_path, dated):
    log = write_log(tmp_path / "log.csv", range(20), dated=dated)
    label(console(log), [2, 3], "down")
    write_log(log, range(34, 60), dated=dated)  # without dates, its rows recur from the first log
    assert labels_of(log) == {}
    label(console(log), [2], "other")
    write_log(log, range(30), dated=dated, tail="2026-01-01 00:59:00,1,N/A" if dated else "1,N/A")
    assert labels_of(log) == {2: "down", 3: "down"}
    assert labels_of(log.rename(tmp_path / "renamed.csv")) == {2: "down", 3: "down"}


def test_dated_rows_keep_their_labels_when_the_log_is_trimmed(tmp_path):
    log = write_log(tmp_path / "log.csv", range(20))
    label(console(log), [2, 12], "down")
    assert labels_of(write_log(log, range(10, 30))) == {2: "down"}


def test_blank_rows_are_normal_only_in_the_log_that_it_was_said_of(tmp_path):
    controller = console(log := write_log(tmp_path / "log.csv", range(20)))
    controller.label_blanks("normal")
    assert len(labels_of(log)) == 20
    assert labels_of(write_log(log, range(30, 50))) == {}


def test_a_short_log_keeps_its_roles_as_it_grows(tmp_path):
    controller = console(log := write_log(tmp_path / "log.csv", range(8)))
    controller.choose_roles({"up": "normal"})
    label(controller, [2], "up")
    write_log(log, range(30))
    later = TableController(NETWORK)
    later.restore().run()
    assert later.roles == {"up": "normal"}


def test_a_log_replaced_while_it_is_open_is_not_trained_with_the_old_labels(tmp_path):
    controller = console(log := write_log(tmp_path / "log.csv", range(20)))
    label(controller, [2, 3], "normal")
    write_log(log, range(30, 55))
    with pytest.raises(InputError, match="changed since its rows were labelled"):
        api.train("network", controller.sources("train"))


def test_a_released_workspaces_labels_pass_to_their_rows(tmp_path):
    store = Store(shutil.copytree(RELEASED / "workspace-1-log", tmp_path / "workspace"))
    log = store.folder / "input.csv"
    assert labels_of(log, store=store)[3] == "断线"
    assert labels_of(write_log(log, range(50)), store=store) == {}
    shutil.copy(RELEASED / "workspace-1-log" / "input.csv", log)
    table = console(log, store=store).tables["train"]
    assert dict(table.source.labels) == {3: "断线", 4: "断线", 7: None}
    assert table.schema.choices.ignore == ("fan_rpm",)


def test_row_keys_never_change_since_workspaces_store_them(tmp_path):
    logs = [write_log(tmp_path / f"{dated}.csv", range(5), dated=dated) for dated in (True, False)]
    assert [int(row_keys(TableSource(log).open())[3]) for log in logs] == [
        10535209096623541339,
        5317500921935411461,
    ]


def edit(controller, row, **changes):
    entries = list(controller.entries["train"])
    entries[row] = replace(entries[row], example=replace(entries[row].example, **changes))
    controller.set_entries("train", entries)


def test_two_consoles_keep_each_others_edits_to_recordings(tmp_path):
    paths = [shutil.copy(RELEASED / "bearing" / "input.wav", tmp_path / f"{name}.wav") for name in "abc"]
    first, second, third = (saving(RecordingController(BEARING)) for _ in range(3))
    first.add_data(paths, "train").run()
    second.restore().run()
    edit(first, 1, label="outer")
    edit(first, 2, label="inner")
    second.remove("train", [0])
    edit(second, 0, context=BEARING.context(rpm=1500))
    edit(first, 2, group="rig")
    third.restore().run()
    examples = third.sources("train")
    assert [(own.path.stem, own.label, own.context.rpm, own.group) for own in examples] == [
        ("b", "outer", 1500, None),
        ("c", "inner", None, "rig"),
    ]
