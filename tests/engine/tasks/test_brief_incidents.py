"""Where a log's faults last a row or two, each still raises an alarm of its own."""

import numpy as np
import polars as pl
import pytest

from benchmarks.incident_alarms import replay, trained_on
from engine import api
from engine.pipelines.tables.encoder import encoder_of

QUICK = {"trees": 16, "steps": 100}


def write_log(path, fault_rows, seed, labelled=1.0):
    """Sixty plain faults, four to eight healthy rows apart."""
    rng = np.random.default_rng(seed)
    is_down = np.concatenate([[False] * rng.integers(4, 9) + [True] * fault_rows for _ in range(60)])
    rows = len(is_down)
    labels = pl.Series(np.where(is_down, "down", "normal"))
    pl.DataFrame(
        {
            "time": np.datetime64("2026-01-01", "ms") + np.arange(rows) * np.timedelta64(1, "m"),
            "packets": rng.normal(100 - 50 * is_down, 3),
            "load": rng.normal(size=rows),
            "fault": labels.set(pl.Series(rng.random(rows) > labelled), None),
        }
    ).write_csv(path)
    return path


def train(path):
    return api.train("network", path, settings=QUICK, target="fault", validate=False)


@pytest.mark.parametrize("fault_rows", [1, 2])
def test_each_brief_fault_alarms_once_and_is_an_incident_of_its_own(tmp_path, fault_rows):
    api.save_model(train(write_log(tmp_path / "train.csv", fault_rows, seed=1)), tmp_path / "model.h5")
    model, test = api.load_model(tmp_path / "model.h5"), write_log(tmp_path / "test.csv", fault_rows, seed=2)
    replayed = replay(model, test)
    alarms = [incident.alarms for incident in replayed.incidents]
    assert alarms.count(1) >= 57
    assert replayed.false_alarms <= 0.02 * replayed.healthy_rows
    (diagnosis,) = api.predict(model, test).diagnoses
    assert len(diagnosis.incidents) == sum(alarms) + replayed.false_alarms


@pytest.mark.parametrize("labelled", [1.0, 0.2])
def test_lasting_faults_are_not_taken_for_brief_ones_even_with_scattered_labels(tmp_path, labelled):
    model = train(write_log(tmp_path / "train.csv", 5, seed=1, labelled=labelled))
    assert not encoder_of(model).faults_are_brief


@pytest.mark.long
def test_a_real_log_alarms_on_three_quarters_of_its_incidents(shared):
    folder = shared / "network/kddi_ipcore"
    replayed = replay(trained_on(folder / "train.csv"), folder / "test.csv")
    assert np.mean([incident.alarms > 0 for incident in replayed.incidents]) >= 0.75
    assert replayed.false_alarms <= 0.02 * replayed.healthy_rows
