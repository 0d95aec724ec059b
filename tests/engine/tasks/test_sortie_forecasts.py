"""Each day's own interval, and answers that stay sane."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm

from benchmarks.sortie import TABLES
from benchmarks.sortie_intervals import Trial, airport_groups, read, with_idle_columns, with_wild_inputs
from engine import api
from engine.errors import InputError
from engine.evaluation.bounds import Bound, learn_bounds
from engine.evaluation.estimates import LEVELS, Estimates
from engine.tasks.sortie.figures.briefing import forecast_chart
from engine.tasks.sortie.planning.forecast import Forecast
from engine.tasks.sortie.simulator import GROUPS, DaySimulator

DAYS = DaySimulator(None, 3).read(765)


@pytest.fixture
def trial(tmp_path):
    return Trial(tmp_path)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return Trial(tmp_path_factory.mktemp("days")).train(DAYS.head(365))


def test_the_chance_of_a_rate_is_that_of_the_distribution():
    estimates = Estimates(np.array([100.0]), norm.ppf(LEVELS, 100, 10)[None])
    for rate in (85, 100, 112):
        assert estimates.chance_of_reaching(rate)[0] == pytest.approx(norm.sf(rate, 100, 10), abs=0.005)
    assert [estimates.chance_of_reaching(rate)[0] for rate in (0, 500)] == pytest.approx([0.99, 0.01])


def test_real_storms_get_wider_intervals_and_no_day_passes_its_schedule(shared, trial):
    model, test = (
        trial.train(read("nyc_airport_daily", "train"), **TABLES["nyc_airport_daily"]),
        read("nyc_airport_daily", "test"),
    )
    assert model.predictor.bounds == (Bound(False, 0.0), Bound(True, "sched_departures"))
    groups = airport_groups(trial.scored(model, test))
    assert min(days["holds"].mean() for days in groups.values()) >= 0.8
    assert groups["freezing precipitation"]["width"].mean() > 3 * groups["dry"]["width"].mean()
    answers = api.predict(model, trial.file(test)).table()
    assert (answers["upper"] <= test["sched_departures"]).all()
    assert answers.select("date", "airport").rows() == test.select("date", "airport").rows()


@pytest.mark.parametrize("group", GROUPS)
def test_unknown_indicators_widen_the_interval_until_it_holds(trial, model, group):
    test = DAYS.tail(150)
    known, unknown = trial.scored(model, test), trial.scored(model, test.drop(GROUPS[group]))
    assert unknown["holds"].mean() >= 0.82
    assert unknown["width"].mean() > 1.5 * known["width"].mean()
    blank = trial.scored(model, test.with_columns(pl.lit(None).alias(name) for name in GROUPS[group]))
    assert blank["error"].equals(unknown["error"])


def test_a_table_with_none_of_the_columns_is_refused(trial, model):
    with pytest.raises(InputError, match="which the model needs"):
        api.predict(model, trial.file(DAYS.select("date", other=pl.col("sorties"))))


@pytest.mark.parametrize(("rows", "columns"), [(30, 30), (365, 200)])
def test_the_interval_holds_with_few_rows_and_with_many_columns(trial, rows, columns):
    days = with_idle_columns(DAYS, columns, 0) if columns > 30 else DAYS
    assert trial.scored(trial.train(days.head(rows)), days.tail(400))["holds"].mean() >= 0.82


def test_wild_inputs_leave_the_model_better_than_a_constant(trial, model):
    scored = trial.scored(model, with_wild_inputs(model, DAYS.tail(400), np.random.default_rng(0)))
    assert (scored["error"] ** 2).mean() < 0.25 * scored["sorties"].var()


def test_a_trend_is_followed_a_little_way_and_then_stops(trial):
    x = np.random.default_rng(0).uniform(0, 10, 200)
    model = trial.train(pl.DataFrame({"x": x, "target": 5 + 2 * x + 0.2 * np.sin(50 * x)}))
    answers = api.predict(model, trial.file(pl.DataFrame({"x": [11, 30, 300]}))).table()
    near, far, further = answers["prediction"]
    assert (near, far) == (pytest.approx(27, abs=0.5), pytest.approx(further, abs=0.01))
    assert near < far <= 30.1
    assert set(answers["outside_training_range"]) == {"x"}


def test_a_column_that_gives_the_target_away_is_pointed_out_and_may_be_blank(trial):
    days = DAYS.with_columns(
        fuel_t=pl.col("sorties") * 7.5 + pl.Series(np.random.default_rng(0).normal(0, 15, 765))
    )
    model = api.train("sortie", trial.file(days.head(365)))
    assert any("worked out from 'fuel_t'" in str(note) for note in model.validation.notes)
    assert trial.scored(model, days.tail(200).drop("fuel_t"))["holds"].mean() >= 0.82


def test_two_columns_that_add_up_to_the_target_are_pointed_out_and_the_example_is_not(trial, model):
    days = (
        DAYS.head(100)
        .with_columns(cancelled=pl.col("open_defects"))
        .with_columns(planned=pl.col("sorties") + pl.col("cancelled"))
    )
    notes = api.train("sortie", trial.file(days.drop("open_defects"))).validation.notes
    assert any("'planned'" in str(note) and "'cancelled'" in str(note) for note in notes)
    assert not any("worked out" in str(note) for note in model.validation.notes)


def test_only_a_column_that_the_target_reaches_is_a_bound():
    schedule = np.arange(50.0, 100)
    flown = schedule - np.arange(50) % 5
    numbers = np.column_stack([schedule, schedule + 500, flown - np.arange(50) % 3])
    assert learn_bounds(("schedule", "altitude", "on_time"), numbers, flown) == (
        Bound(False, 0.0),
        Bound(True, "schedule"),
        Bound(False, "on_time"),
    )


def test_the_users_bounds_are_shown_saved_and_obeyed(navdiag, trial, model, tmp_path):
    api.save_model(replace(model), path := tmp_path / "model.h5")
    assert "never below 0" in navdiag("bounds", path)[1]
    assert navdiag("bounds", path, "--at-least", "60", "--at-most", "Maintainers", "--out", path)[0] == 0
    test = DAYS.tail(200).filter(pl.col("maintainers") > 60)
    answers = api.predict(api.load_model(path), trial.file(test)).table()
    assert answers["lower"].min() == 60
    assert (answers["upper"] - test["maintainers"]).max() == 0
    for wrong in (("--at-most", "nothing"), ("--at-least", "9", "--at-most", "3")):
        assert navdiag("bounds", path, *wrong, "--out", path)[0] == 2


def test_each_base_is_learnt_drawn_and_assessed_by_itself(trial):
    north = DAYS.head(80).with_columns(base=pl.lit("North"))
    both = pl.concat([north, north.with_columns(pl.col("sorties") + 60, base=pl.lit("South"))]).sort("date")
    model, path = trial.train(both), trial.file(both.tail(14))
    predictions = api.predict(model, path)
    means = dict(predictions.table().group_by("base").agg(pl.col("prediction").mean()).rows())
    assert means["South"] - means["North"] == pytest.approx(60, abs=6)
    chart = forecast_chart(Forecast(predictions.diagnoses[0]))
    assert chart.x.is_calendar
    assert [series.name for series in chart.series if series.style == "line"] == ["North", "South"]
    assert api.assess("sortie", path, model).table()["asset"].to_list() == ["North", "South"]


def scheduled_days(base, schedules, seed):
    """A storm cancels up to a third."""
    storm = np.random.default_rng(seed).random(len(schedules)).round(2)
    flown = schedules * (1 - np.maximum(storm - 0.5, 0) * 2 / 3)
    dates = pl.date_range(date(2025, 1, 1), date(2025, 1, 1) + timedelta(len(storm) - 1), eager=True)
    return pl.DataFrame(
        {"date": dates, "scheduled": schedules, "storm": storm, "sorties": flown.round()}
    ).with_columns(base=pl.lit(base))


@pytest.fixture(scope="module")
def two_bases(tmp_path_factory):
    rng = np.random.default_rng(0)
    days = [
        scheduled_days("North", rng.integers(200, 240, 120), 1),
        scheduled_days("South", rng.integers(260, 300, 120), 2),
    ]
    return Trial(tmp_path_factory.mktemp("bases")).train(pl.concat(days).sort("date"))


def test_a_storm_cancels_its_share_of_a_small_schedule_too(trial, two_bases):
    days = pl.DataFrame({"base": ["North"], "scheduled": [60], "storm": [0.95]})
    assert api.predict(two_bases, trial.file(days)).table()["prediction"][0] == pytest.approx(42, abs=6)


def test_a_lever_keeps_to_the_range_of_its_own_base(trial, two_bases):
    days = pl.DataFrame({"base": ["North", "South"], "scheduled": [220, 265], "storm": [0.1, 0.1]})
    plans = api.plan(two_bases, trial.file(days), 280, ["scheduled"]).table()
    assert plans["reachable"].to_list() == [False, True]
    assert plans["scheduled"][0] < 240


def test_a_misspelt_column_is_refused_and_a_missing_ceiling_is_noted(trial, two_bases):
    with pytest.raises(InputError, match="knows 'scheduled', and the table has 'schedule'"):
        api.predict(two_bases, trial.file(pl.DataFrame({"schedule": [220], "storm": [0.1]})))
    (diagnosis,) = api.predict(
        two_bases, trial.file(pl.DataFrame({"storm": [0.1, 0.2], "base": "North"}))
    ).diagnoses
    assert any("not bounded" in note for note in diagnosis.notes)


def test_a_bad_day_next_week_is_the_state_of_the_asset(navdiag, trial, two_bases, tmp_path):
    dates = pl.date_range(date.today() + timedelta(1), date.today() + timedelta(5), eager=True)
    week = trial.file(
        pl.DataFrame({"date": dates, "base": "North", "scheduled": 220, "storm": [0.1, 0.2, 0.98, 0.1, 0.1]})
    )
    api.save_model(replace(two_bases), tmp_path / "model.h5")
    navdiag(
        "asset",
        "add",
        "sortie",
        week,
        "--name",
        "Next",
        "--model",
        tmp_path / "model.h5",
        "--limit",
        "prediction=,190,",
    )
    latest = api.history("Next").latest
    assert latest.state == "alert"
    assert f"That is for {dates[2]}." in latest.condition.findings[0].evidence
