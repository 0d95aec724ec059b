"""What every method of every table task must do."""

import threading

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from engine import api
from engine.errors import InputError
from engine.model.task import TaskKind
from engine.progress import Cancelled, Progress

KINDS = (TaskKind.LOG, TaskKind.FORECAST)


@pytest.fixture
def table(simulated, task):
    return pl.read_csv(simulated(task) / "test.csv")


@pytest.fixture
def predicted(model, tmp_path):
    def predict(frame, own=model):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        frame.write_csv(path)
        return api.predict(own, path).table().drop("row")

    return predict


def test_the_same_seed_gives_the_same_file(model, task, method, simulated, quick, tmp_path):
    api.save_model(model, tmp_path / "a.h5")
    api.save_model(
        api.train(task, simulated(task) / "train.csv", method, quick(task, method)), tmp_path / "b.h5"
    )
    assert (tmp_path / "a.h5").read_bytes() == (tmp_path / "b.h5").read_bytes()


def test_a_saved_model_gives_the_same_answers(model, predicted, table, tmp_path):
    api.save_model(model, tmp_path / "a.h5")
    assert predicted(table, api.load_model(tmp_path / "a.h5")).equals(predicted(table))


def test_columns_match_by_name_and_extra_ones_do_not_count(model, predicted, table):
    other = table.drop(model.target).with_columns(note=pl.Series(["1"] * (table.height - 1) + ["oops"]))
    exported = predicted(other.select(reversed(other.columns)).rename(str.upper))
    # The time and asset columns are exported as the table spells them.
    assert exported.rename(str.lower).equals(predicted(table).rename(str.lower))


def test_a_row_depends_on_neither_later_rows_nor_their_order(predicted, table):
    whole, order = predicted(table), np.random.default_rng(0).permutation(table.height)
    assert_frame_equal(predicted(table.head(37)), whole.head(37), abs_tol=1e-3)
    assert_frame_equal(predicted(table[order]), whole[order], abs_tol=1e-3)


def test_a_missing_column_is_named(model, predicted, table):
    name = model.preprocessing.numbers[1]
    if not model.classes:  # a forecast takes it as unknown
        assert set(predicted(table.drop(name))["blank"]) == {name}
        return
    with pytest.raises(InputError, match=f"no column '{name}'"):
        predicted(table.drop(name))


def test_a_row_of_blanks_gets_no_answer_and_an_unseen_category_gets_one(model, predicted, table):
    row, encoder = pl.int_range(pl.len()), model.preprocessing
    changed = table.with_columns(
        *(pl.when(row != 20).then(pl.col(name)) for name in encoder.numbers),
        *(pl.when(row == 9).then(pl.lit("new")).otherwise(name).alias(name) for name in encoder.names),
    )
    found = predicted(changed)["prediction"]
    assert (found[20] in ("no_signal", None), found[9] in ("no_signal", None)) == (True, False)


@pytest.mark.parametrize("value", [1e9, float("inf")])
def test_a_wild_value_is_never_passed_as_ordinary(model, predicted, table, value):
    name = model.preprocessing.numbers[0]
    found = predicted(
        table.with_columns(pl.when(pl.int_range(pl.len()) == 20).then(value).otherwise(name).alias(name))
    ).row(20, named=True)
    assert (
        not model.is_healthy(found["prediction"])
        if model.classes
        else name in found["outside_training_range"]
    )


def test_cancel_stops_training_at_its_next_report(task, method, simulated):
    reports, threads = [], threading.active_count()

    def cancel_midway(stage, share):
        if "fold" in stage:
            reports.append(share)
            progress.cancel()

    progress = Progress(cancel_midway)
    with pytest.raises(Cancelled):
        api.train(task, simulated(task) / "train.csv", method, progress=progress)
    assert (len(reports), threading.active_count()) == (1, threads)
