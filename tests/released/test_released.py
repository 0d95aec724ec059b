"""What a release has stored opens in every later one, with the same verdicts."""

import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from engine import api
from engine.controllers.recordings import RecordingController
from engine.controllers.tables import TableController
from engine.tasks.registry import TITLES, get_task
from engine.workspace.store import Store

HERE = Path(__file__).parent
FIXTURES = [(task, path.stem) for task in TITLES for path in sorted((HERE / task).glob("*.h5"))]


def test_every_method_has_a_fixture():
    assert {(task, method.name) for task in TITLES for method in get_task(task).methods} <= set(FIXTURES)


@pytest.mark.parametrize(("task", "method"), FIXTURES)
def test_a_released_model_gives_its_verdicts(task, method):
    expected = pl.read_csv(HERE / task / f"{method}.csv")
    if "confidence" in expected:  # the release gave one beside `unknown` too
        expected = expected.with_columns(pl.when(pl.col("prediction") != "unknown").then("confidence"))
    found = api.predict(
        api.load_model(HERE / task / f"{method}.h5"), next((HERE / task).glob("input.*"))
    ).table()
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
