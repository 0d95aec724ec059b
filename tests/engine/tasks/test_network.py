import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from engine import api
from engine.evaluation.calibration import Calibration
from engine.figures import scores as presentation
from engine.learners.neural_net import softmax
from engine.pipelines.tables.dataset import open_dataset
from engine.pipelines.tables.exclusions import Exclusion
from engine.pipelines.tables.folds import split_table
from engine.pipelines.tables.incidents.naming import rows_of_all
from engine.progress import Progress
from engine.tasks.network.figures import worth_labelling
from engine.tasks.network.findings.drivers import driver_words, drivers
from engine.tasks.network.simulator import SYMPTOMS
from engine.tasks.registry import get_task

QUICK = {"trees": 40, "steps": 400}


def dataset(frame, tmp_path, **choices):
    frame.write_csv(tmp_path / "log.csv")
    return open_dataset(
        get_task("network"), api.examples("network", tmp_path / "log.csv", **choices), {}, Progress()
    )


@pytest.fixture
def log(simulated):
    return pl.read_csv(simulated("network") / "test.csv")


@pytest.mark.long
def test_a_real_log_is_diagnosed_as_well_as_the_reference(shared, navdiag, tmp_path):
    folder = shared / "network/kddi_ipcore"
    model = api.train("network", folder / "train.csv", target="fault", group="event_id", validate=False)
    api.save_model(model, tmp_path / "m.h5")
    scores = json.loads(navdiag("evaluate", tmp_path / "m.h5", folder / "test.csv", "--json")[1])
    assert scores["rows"]["macro_f1"] >= 0.86
    assert {"Incidents caught %", "False alarms a day", "Mean detection delay (s)"} <= set(scores["measures"])


def test_dates_that_a_spreadsheet_saved_as_day_numbers_give_the_same_verdicts(trained, log, tmp_path):
    days = pl.col("time").str.to_datetime().dt.epoch("s") / 86_400 + 25_569
    log.write_csv(tmp_path / "dates.csv")
    log.with_columns(days.round(10)).write_csv(tmp_path / "days.csv")
    found = [api.predict(trained("network"), tmp_path / name).table() for name in ("dates.csv", "days.csv")]
    assert found[0].equals(found[1])


def test_columns_that_identify_or_give_away_are_left_out_unless_kept(log, tmp_path):
    extended = log.with_row_index("n").with_columns(
        ticket=pl.format("T{}", pl.int_range(pl.len()) * 7),
        code=pl.col("fault").str.to_uppercase(),
        spare=None,
        constant=3,
    )
    schema = dataset(extended, tmp_path).schema
    assert schema.exclusions == {
        "n": Exclusion.IDENTIFIER,
        "ticket": Exclusion.IDENTIFIER,
        "code": Exclusion.GIVES_AWAY_TARGET,
        "spare": Exclusion.BLANK,
    }
    assert (schema.choices.target, schema.choices.time, schema.choices.asset) == ("fault", "time", "device")
    assert "code" in dataset(extended, tmp_path, keep="CODE").schema.categories


def test_interleaved_counters_become_rates_across_wraps_and_resets(tmp_path):
    counts = np.column_stack(
        [(4_000_000_000 + 10_000_000 * np.arange(100)) % 2**32, 600 * (np.arange(100) % 70)]
    )
    frame = pl.DataFrame(
        {
            "time": np.repeat(np.arange(100) * 10, 2),
            "host": ["a", "b"] * 100,
            "octets": counts.ravel(),
            "fault": ["ok", "ok", "down"] * 66 + ["ok"] * 2,
        }
    )
    rates = dataset(frame, tmp_path).rows.numbers.reshape(2, 100)
    assert rates[0, 1:] == pytest.approx(1e6)
    assert np.flatnonzero(np.isnan(rates[1])).tolist() == [0, 70]
    assert np.nanmax(np.abs(rates[1] - 60)) == 0


def test_groups_and_duplicates_stay_on_one_side(log, tmp_path):
    grouped = dataset(log.with_columns(event_id=pl.int_range(pl.len()) // 40), tmp_path)
    folds = split_table(grouped, None).of_places
    assert pl.DataFrame({"group": grouped.groups, "fold": folds}).unique().height == 60
    doubled = dataset(pl.concat([log.drop("time", "device")] * 2), tmp_path)
    assert np.array_equal(*split_table(doubled, None).of_places.reshape(2, -1))


@pytest.mark.parametrize("fault", SYMPTOMS)
def test_an_untaught_fault_is_flagged_within_the_budget(simulated, log, fault):
    (source,) = api.examples("network", simulated("network") / "train.csv")
    hidden = np.flatnonzero(source.row_labels(source.open(), "fault").to_numpy() == fault)
    model = api.train(
        "network",
        [replace(source, labels=tuple((row, "unknown") for row in hidden.tolist()))],
        settings=QUICK,
        validate=False,
    )
    test = simulated("network") / "test.csv"
    flagged = (api.predict(model, test).table()["prediction"] != "normal").to_numpy()
    assert flagged[log["fault"] == fault].mean() > (0.75 if fault == "signal_loss" else 0.5)
    assert flagged[log["fault"] == "normal"].mean() < 0.03

    found = api.incidents(test, model)
    is_in_incident = np.isin(np.arange(log.height), rows_of_all(found, found.incidents))
    stretches = log.with_columns(caught=is_in_incident, stretch=pl.col("fault").rle_id().over("device"))
    incidents = stretches.filter(fault=fault).group_by("device", "stretch").agg(pl.col("caught").any())
    assert incidents["caught"].mean() >= 0.8


def test_the_line_follows_the_budget_and_confidence_is_honest(tmp_path):
    rng = np.random.default_rng(0)
    for name, rows in (("train", 4000), ("test", 20_000)):
        faulty = rng.random(rows) < 0.2
        pl.DataFrame(
            {
                "a": rng.normal(1.5 * faulty),
                "b": rng.normal(size=rows),
                "fault": np.where(faulty, "down", "ok"),
            }
        ).write_csv(tmp_path / f"{name}.csv")
    for budget in (1, 10):
        model = api.train(
            "network",
            tmp_path / "train.csv",
            settings=QUICK | {"false_alarm_percent": budget},
            validate=False,
        )
        evaluation = api.evaluate(model, tmp_path / "test.csv")
        said, found, sizes = presentation.reliability(evaluation.levels[0])
        assert 0.5 * budget < evaluation.measures["Normal rows flagged %"] < 1.2 * budget
        assert np.abs(said - found) @ sizes / sizes.sum() < 0.02


def test_healthy_rows_alone_give_a_baseline(log, simulated, tmp_path):
    log.filter(fault="normal").drop("fault").write_csv(tmp_path / "healthy.csv")
    table = api.predict(
        api.train("network", tmp_path / "healthy.csv", label="normal"), simulated("network") / "train.csv"
    ).table()
    assert set(table["prediction"]) == {"normal", "unknown"}
    assert 0.05 < (table["prediction"] == "unknown").mean() < 0.25


def test_a_rows_drivers_are_its_symptoms_and_suggestions_are_unlabelled(trained, simulated, log):
    (outcome,) = api.predict(trained("network"), simulated("network") / "test.csv").diagnoses
    worst = log["arp_changes"].arg_max()
    grid = drivers(outcome, worst, Progress())
    assert grid.rows[0][:2] == ("arp_changes", f"▲ {log['arp_changes'][worst]}")
    assert driver_words(grid).startswith(f"arp_changes is {log['arp_changes'][worst]} (normally 0 to ")
    (training,) = api.predict(trained("network"), simulated("network") / "train.csv").diagnoses
    rows = worth_labelling(training)[1]
    assert len(rows) > 5
    assert (training.truth[rows] == -1).all()


def test_a_stored_model_looks_back_as_far_as_it_did_in_training(simulated, monkeypatch, tmp_path):
    path = simulated("network") / "train.csv"
    with monkeypatch.context() as other_release:
        other_release.setattr("engine.pipelines.tables.encoder_fitting.PAST_ROWS", 13)
        api.save_model(
            api.train("network", path, settings={"trees": 4, "steps": 8}, validate=False), tmp_path / "m.h5"
        )
    model = api.load_model(tmp_path / "m.h5")
    longer = replace(model, preprocessing=replace(model.preprocessing, past_rows=21))
    assert model.preprocessing.history_depth == 13
    assert not api.predict(model, path).table().equals(api.predict(longer, path).table())


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 0.7, (20_000, 3))
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(1)
    assert Calibration.fit(softmax(2 * logits), labels).sharpness == pytest.approx(0.5, abs=0.04)
