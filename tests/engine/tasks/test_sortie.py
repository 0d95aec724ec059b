from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from engine import api
from engine.tasks.sortie.auto.regressor import Member, MemberKind
from engine.tasks.sortie.simulator import GROUPS


def scores(folder, method="auto", settings=None, **choices):
    model = api.train("sortie", folder / "train.csv", method, settings, validate=False, **choices)
    return api.evaluate(model, folder / "test.csv").errors.figures()


def test_real_departures_are_predicted_with_an_honest_interval(shared):
    found = scores(
        shared / "sortie/nyc_airport_daily",
        target="departures_flown",
        ignore="departures_on_time",
        group="date",
    )
    assert found["rmse"] <= 10.2
    assert 0.86 <= found["coverage"] <= 0.96
    assert found["interval_width"] < 25


def test_130_rows_of_60_correlated_indicators_with_blanks_and_drift(tmp_path):
    rng = np.random.default_rng(0)
    for name, rows, shift in (("train", 130, 0), ("test", 500, 1.5)):
        causes = rng.normal(shift, 1, (rows, 4))
        columns = np.repeat(causes, 15, axis=1) + rng.normal(0, 0.4, (rows, 60))
        columns[rng.random(columns.shape) < 0.03] = np.nan
        pl.DataFrame(columns).fill_nan(None).with_columns(
            sorties=100 + causes @ [8, 5, -4, 2] + rng.normal(0, 2, rows)
        ).write_csv(tmp_path / f"{name}.csv")
    found = scores(tmp_path, settings={"trees": 20, "steps": 200})
    assert found["r2"] > 0.75
    assert found["coverage"] > 0.8


def test_the_simulated_groups_are_found_and_no_weight_joins_two(simulated):
    regressor = api.train(
        "sortie", simulated("sortie") / "train.csv", "sparse-dnn", {"steps": 200}, validate=False
    ).predictor
    found = {
        frozenset(np.array(regressor.structure.names)[regressor.structure.communities == community])
        for community in set(regressor.structure.communities)
    }
    assert all(any(community <= set(group) for group in GROUPS.values()) for community in found)
    assert sum(len(community) > 1 for community in found) == 4
    for layer, mask in zip(regressor.members[0].learners[0].layers, regressor.structure.masks(), strict=True):
        assert np.array_equal(layer.weight != 0, mask)


def test_rows_sorted_by_the_target_are_shuffled_and_zero_targets_counted(tmp_path):
    x = np.linspace(0, 1, 60)
    pl.DataFrame(
        {"x": x + np.random.default_rng(0).normal(0, 0.05, 60), "target": np.maximum(x - 0.1, 0)}
    ).write_csv(tmp_path / "a.csv")
    validation = api.train("sortie", tmp_path / "a.csv", "dense-dnn", {"steps": 5}).validation
    assert ("shuffled" in validation.split, validation.errors.figures()["zero_targets"]) == (True, 6)


def test_the_interval_widens_by_what_the_model_stores(trained, tmp_path):
    model = trained("sortie")
    api.save_model(replace(model, predictor=replace(model.predictor, widening=0.0)), tmp_path / "m.h5")
    edge = model.predictor.feature_limits[1]
    features = np.array([edge, edge + 3 * np.eye(len(edge))[0]])
    for regressor, ratio in ((model.predictor, 10**0.5), (api.load_model(tmp_path / "m.h5").predictor, 1)):
        estimates = regressor.estimate(features, np.zeros(features.shape, bool))
        centres = (estimates.prediction - regressor.target_mean) / regressor.target_spread
        own_scales = regressor.interval.scale(regressor.scale_inputs(features, centres))
        inside, outside = (estimates.upper - estimates.prediction) / own_scales
        assert outside / inside == pytest.approx(ratio)


def test_trees_are_known_by_their_stored_key():
    assert [kind for kind in MemberKind if not Member(kind.value, ()).extrapolates] == ["trees"]


def test_the_commands_write_the_matrix_and_the_intervals(navdiag, read_rows, trained, simulated, tmp_path):
    assert navdiag("associate", simulated("sortie") / "train.csv", "--out", tmp_path / "mic.csv")[0] == 0
    matrix = pl.read_csv(tmp_path / "mic.csv")
    assert matrix[:, 0].to_list() == matrix.columns[1:]
    assert matrix[:, 1:].to_numpy() == pytest.approx(matrix[:, 1:].to_numpy().T)
    api.save_model(trained("sortie"), tmp_path / "m.h5")
    navdiag("predict", tmp_path / "m.h5", simulated("sortie") / "test.csv", "--out", tmp_path / "p.csv")
    assert all(
        float(row["lower"]) < float(row["prediction"]) < float(row["upper"])
        for row in read_rows(tmp_path / "p.csv")
    )
    assert "RMSE" in navdiag("evaluate", tmp_path / "m.h5", simulated("sortie") / "test.csv")[1]
