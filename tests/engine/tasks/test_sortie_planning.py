"""Imagined days that could be, and the least change that reaches a rate."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.sortie_intervals import LEVERS, Trial, plan_outcomes
from engine import api
from engine.progress import Progress
from engine.tasks.sortie.features.day_rules import DayRules
from engine.tasks.sortie.planning.day import Day
from engine.tasks.sortie.planning.forecast import limiting_indicators
from engine.tasks.sortie.planning.search import Goal, Lever, find_plan
from engine.tasks.sortie.simulator import GROUPS, DaySimulator

NAMES = ("weekday", "sched", "sched_am", "sched_pm", "sched_night", "temp_min", "temp_max")


@pytest.fixture
def model(trained):
    return trained("sortie")


def schedules():
    rng = np.random.default_rng(0)
    parts, low = rng.integers(5, 60, (200, 3)), rng.normal(10, 8, 200).round(1)
    return np.column_stack(
        [rng.integers(7, size=200), parts.sum(1), parts, low, low + rng.integers(1, 9, 200)]
    )


RULES = DayRules.learn(NAMES, schedules())


def test_kinds_sums_and_orders_are_learnt():
    assert RULES.decimals.tolist()[:6] == [0, 0, 0, 0, 0, 1]
    assert RULES.sums == ((1, 2, 3, 4),)
    assert (5, 6) in RULES.orders


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 6), st.floats(0, 300)), max_size=6))
def test_any_changes_leave_a_day_that_could_be(changes):
    days = schedules()[:1]
    for column, value in changes:
        days = RULES.changed(days, column, np.array([value]))
        assert days[0, column] == pytest.approx(value, abs=0.5)
    (day,) = days
    assert (day[:5] == day[:5].round()).all()
    assert day[1] == day[2:5].sum()
    assert day[2:5].min() >= 0
    assert day[5] <= day[6]


def test_a_total_shares_itself_out_and_a_held_total_stays():
    day = np.array([[1, 100, 50, 30, 20, 5, 9]], float)
    assert RULES.changed(day, 1, np.array([50]))[0, 1:5].tolist() == [50, 25, 15, 10]
    assert RULES.changed(day, 2, np.array([75]), held=[1])[0, 1:5].tolist() == [100, 75, 15, 10]


def test_a_plan_is_the_least_change_of_all_that_there_are(model):
    start, names = Day.typical(model), ("deck_crews", "aircraft_ready")
    levers, rate = [Lever.of(start, name) for name in names], start.estimate.prediction[0] + 8
    spreads = {name: start.encoder.spreads[0, start.encoder.numbers.index(name)] for name in names}

    def cost(day):
        return sum(abs(each.after - each.before) / spreads[each.column] for each in day.changes_from(start))

    settings = product(*(np.arange(lever.low, lever.high + 1) for lever in levers))
    days = [start.changed(names[0], crews).changed(names[1], aircraft) for crews, aircraft in settings]
    plan = find_plan(start, Goal(rate), levers, Progress())
    assert plan.reaches
    assert cost(plan.day) == pytest.approx(
        min(cost(day) for day in days if day.estimate.prediction[0] >= rate)
    )


@pytest.mark.parametrize("chance", [0.5, 0.9])
def test_plans_reach_their_rate_as_often_as_they_say(tmp_path, chance):
    stated, reached = np.mean(plan_outcomes(Trial(tmp_path), 0, LEVERS["four"], chance, 40), axis=0)
    assert stated >= chance - 0.02
    assert reached == pytest.approx(stated, abs=0.1)


def test_what_holds_back_a_day_in_a_gale_is_the_weather(model):
    gale = DaySimulator("weather", 0).read(1).select(*GROUPS["weather"]).row(0, named=True)
    (name, gain), *_ = limiting_indicators(Day.of(model, Day.typical(model).values | gale))
    assert name in GROUPS["weather"]
    assert gain > 3


def test_the_command_plans_each_day_or_says_that_nothing_will_do(navdiag, model, simulated, tmp_path):
    api.save_model(model, path := tmp_path / "model.h5")
    week = pl.read_csv(simulated("sortie") / "test.csv").head(7)
    week.write_csv(table := tmp_path / "week.csv")
    arguments = (
        path,
        table,
        "--lever",
        "deck_crews=4:9",
        "--lever",
        "Deck_Open_H",
        "--out",
        tmp_path / "plan.csv",
    )
    status, printed, _ = navdiag("plan", *arguments, "--reach", "100", "--report", tmp_path / "briefing.html")
    plans = pl.read_csv(tmp_path / "plan.csv")
    assert (status, plans["date"].to_list()) == (0, week["date"].to_list())
    assert "does not show that a change will cause it" in printed
    assert (plans["reachable"] == (plans["prediction"] >= 100)).all()
    assert (plans["changed"].is_null() == (plans["prediction_before"] >= 100)).all()
    assert ((plans["deck_crews"] <= 9) | (plans["deck_crews"] == week["deck_crews"])).all()
    briefing = (tmp_path / "briefing.html").read_text()
    assert all(text in briefing for text in ("Chance of 100", "Held back by", "Plans to reach 100"))
    assert navdiag("plan", *arguments, "--reach", "1000")[0] == 0
    assert not pl.read_csv(tmp_path / "plan.csv")["reachable"].any()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("--lever", "morale"), "no column of numbers 'morale'"),
        (("--lever", "deck_crews=9:4"), "from low to high"),
        (("--lever", "deck_crews=many"), "COLUMN=LOW:HIGH"),
        (("--chance", "120"), "from 50 to 99%"),
    ],
)
def test_a_wrong_request_is_refused(navdiag, model, simulated, tmp_path, arguments, complaint):
    api.save_model(model, tmp_path / "model.h5")
    table = simulated("sortie") / "test.csv"
    status, _, error = navdiag(
        "plan", tmp_path / "model.h5", table, "--reach", "99", "--out", tmp_path / "p.csv", *arguments
    )
    assert status == 2
    assert complaint in error


def test_a_part_that_was_cleared_and_typed_again_moves_its_total():
    day = np.array([[1, 100, 50, 30, 20, 5, 9]], float)
    cleared = RULES.changed(day, 2, np.array([np.nan]))
    assert RULES.changed(cleared, 2, np.array([-3]))[0, 1:5].tolist() == [50, 0, 30, 20]


def test_a_total_that_is_split_in_two_ways_keeps_both():
    rng = np.random.default_rng(0)
    am, pm, jets = rng.integers(20, 50, (3, 100))
    rules = DayRules.learn(
        ("all", "am", "pm", "jets", "helos"),
        np.column_stack([am + pm, am, pm, jets - 15, am + pm - jets + 15]),
    )
    assert rules.changed(np.array([[50.0, 20, 30, 10, 40]]), 1, np.array([70]))[0].tolist() == [
        100,
        70,
        30,
        20,
        80,
    ]


def test_a_lever_that_is_unknown_is_still_pulled(model):
    start = Day.typical(model).changed("deck_open_h", None)
    plan = find_plan(
        start, Goal(start.estimate.prediction[0] + 5), [Lever.of(start, "deck_open_h")], Progress()
    )
    assert plan.reaches
    assert plan.changes[0].before is None


def test_a_cap_leaves_the_chance_of_a_lesser_rate_as_it_is(model):
    free = Day.typical(model).estimate
    rate = free.prediction[0] - 6
    capped = Day.typical(api.with_bounds(model, at_most=[rate + 4])).estimate
    assert capped.chance_of_reaching(rate) == pytest.approx(free.chance_of_reaching(rate), abs=0.02)
