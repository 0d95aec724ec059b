"""What a release has stored opens in every later one, with the same verdicts."""

import importlib
import json
import shutil
from pathlib import Path

import h5py
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from engine import api
from engine.controllers.recordings import RecordingController
from engine.controllers.tables import TableController
from engine.core import parts
from engine.tasks.registry import TITLES, get_task
from engine.workspace.store import Store
from tests.released.make import input_of

HERE = Path(__file__).parent
FIXTURES = [(task, path.stem) for task in TITLES for path in sorted((HERE / task).glob("*.h5"))]
# No model holds these, and a stored result can always be diagnosed again.
ONLY_IN_RESULTS = {"worst-windows", "measured-findings"}


def test_every_method_has_a_fixture():
    assert {(task, method.name) for task in TITLES for method in get_task(task).methods} <= set(FIXTURES)


def test_the_current_version_of_every_part_is_held_by_a_fixture():
    root = HERE.parents[1]
    for source in (root / "engine").rglob("*.py"):
        if "@part(" in source.read_text(encoding="utf-8"):
            importlib.import_module(".".join(source.relative_to(root).with_suffix("").parts))
    current = {
        (kind, registration.version)
        for kind, registration in parts._BY_KIND.items()
        if registration.cls.__module__.startswith("engine.") and kind not in ONLY_IN_RESULTS
    }
    held = set()
    for task, fixture in FIXTURES:
        with h5py.File(HERE / task / f"{fixture}.h5", locking=False) as file:
            json.loads(
                file["model"][()].tobytes(),
                object_hook=lambda node: held.add((node.get("kind"), node.get("version"))),
            )
    assert not current - held, "name a new fixture in LATER_VERSIONS, and run `python -m tests.released.make`"


@pytest.mark.parametrize(("task", "method"), FIXTURES)
def test_a_released_model_gives_its_verdicts(task, method):
    expected = pl.read_csv(HERE / task / f"{method}.csv")
    if "confidence" in expected:  # the release gave one beside `unknown` too
        expected = expected.with_columns(pl.when(pl.col("prediction") != "unknown").then("confidence"))
    found = api.predict(api.load_model(HERE / task / f"{method}.h5"), input_of(task, method)).table()
    assert_frame_equal(
        found.select(expected.columns).cast(expected.schema), expected, rel_tol=1e-3, abs_tol=1e-3
    )


def test_a_released_workspace_opens_whole(tmp_path):
    store = Store(shutil.copytree(HERE / "workspace-1", tmp_path / "moved"))
    controller = RecordingController(get_task("bearing"), store)
    controller.restore().run()
    (entry,) = controller.entries["train"]
    model, trained_on = controller.model, list(controller.trained_on)
    assert (entry.example.label, entry.problem, trained_on) == ("滚珠", "", [entry.example])
    assert len(store.section("results/bearing")) == 1
    verdicts = api.predict(model, entry.example.path).table()["prediction"]
    assert verdicts.to_list() == pl.read_csv(HERE / "bearing" / "auto.csv")["prediction"].to_list()


def test_a_released_log_keeps_its_row_labels_and_columns(tmp_path):
    store = Store(shutil.copytree(HERE / "workspace-1-log", tmp_path / "moved"))
    controller = TableController(get_task("network"), store)
    controller.restore().run()
    table = controller.tables["train"]
    assert table.row_labels[2:8].to_list() == ["normal", "断线", "断线", "normal", "normal", None]
    assert table.schema.choices.ignore == ("fan_rpm",)


def test_a_version_2_encoder_still_reads_day_numbers_as_dates(tmp_path):
    log = pl.read_csv(HERE / "network" / "input.csv", try_parse_dates=True)
    log.with_columns(pl.col("time").dt.epoch("s") / 86_400 + 25_569).write_csv(tmp_path / "days.csv")
    found = api.predict(api.load_model(HERE / "network" / "auto.v2.h5"), tmp_path / "days.csv").table()
    expected = pl.read_csv(HERE / "network" / "auto.v2.csv")
    assert found["novelty"].to_list() == pytest.approx(expected["novelty"].to_list(), abs=1e-3)
