"""Tables with very many columns or classes. `benchmarks/limits.py` measures their time and memory."""

import numpy as np
import polars as pl
import pytest
from sklearn.tree import ExtraTreeClassifier

from benchmarks.limits import many_classes, noise, wide_days, wide_log
from engine import api
from engine.evaluation.decisions import best_preference
from engine.evaluation.metrics import macro_f1
from engine.learners.forest import Forest
from engine.learners.screening import screen_for_classes, screen_for_numbers
from engine.learners.thin_covariance import MOST_EXACT_COLUMNS, ThinCovariance
from engine.pipelines.tables.importance import importance_chart
from engine.progress import Progress
from engine.tasks.network.findings.drivers import drivers

COLUMNS, ROWS = MOST_EXACT_COLUMNS + 50, 400
TELLING = noise(1, COLUMNS, np.random.default_rng(0))[1]


def stored_model(task, table, folder, settings):
    table.write_csv(folder / "train.csv")
    api.save_model(api.train(task, folder / "train.csv", "auto", settings, validate=False), folder / "m.h5")
    return api.load_model(folder / "m.h5")


def outcome_of(model, table, folder):
    table.write_csv(folder / "test.csv")
    return api.predict(model, folder / "test.csv").diagnoses[0]


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    """A model of a wide log, and rows that it has not seen."""
    table, settings = wide_log(2 * ROWS, COLUMNS), {"trees": 40, "steps": 400}
    return stored_model("network", table[:ROWS], tmp_path_factory.mktemp("log"), settings), table[ROWS:]


@pytest.fixture(scope="module")
def days(tmp_path_factory):
    table, settings = wide_days(2 * ROWS, COLUMNS), {"trees": 16, "steps": 50}
    return stored_model("sortie", table[:ROWS], tmp_path_factory.mktemp("days"), settings), table[ROWS:]


def test_a_wide_logs_faults_are_found_among_the_noise_and_explained(log, tmp_path):
    model, unseen = log
    outcome = outcome_of(model, unseen, tmp_path)
    assert outcome.evaluation.levels[0].macro_f1 > 0.85
    assert set(TELLING) <= set(model.predictor.inputs)
    assert len(model.predictor.inputs) < COLUMNS / 10
    row = unseen.with_row_index().filter(fault="fault 2").sort(f"c{TELLING[2]}")["index"][-10]
    name, *_, pull = drivers(outcome, row, Progress()).rows[0]
    assert (name, pull > 0.5) == (f"c{TELLING[2]}", True)


@pytest.mark.parametrize(("count", "shift"), [(1, 15), (200, 2)])
def test_columns_that_the_classifier_dropped_are_still_watched(log, tmp_path, count, shift):
    model, unseen = log
    dropped = [f"c{index}" for index in range(COLUMNS) if index not in model.predictor.inputs]
    normal = unseen.filter(fault="normal").with_columns(pl.col(dropped[:count]) + shift)
    assert "normal" not in outcome_of(model, normal, tmp_path).answers.prediction


def test_a_wide_tables_rate_follows_its_few_telling_columns(days, tmp_path):
    model, unseen = days
    outcome = outcome_of(model, unseen, tmp_path)
    figures = outcome.evaluation.errors.figures()
    assert figures["rmse"] < 1.5
    assert 0.85 < figures["coverage"] < 0.97
    assert set(importance_chart(outcome, Progress()).y.ticks[-4:]) == {f"c{index}" for index in TELLING}


def test_a_dropped_column_far_out_of_range_is_named_and_widens_the_interval(days, tmp_path):
    model, unseen = days
    row = unseen[:1]
    frame = outcome_of(model, pl.concat([row, row.with_columns(c7=20.0)]), tmp_path).frame()
    usual, strayed = frame["upper"] - frame["lower"]
    assert strayed > 5 * usual
    assert "c7" in frame["outside_training_range"][1].split("; ")


def test_a_rate_to_which_every_column_adds_a_little_is_still_learnt(tmp_path):
    values = np.random.default_rng(0).normal(size=(2 * ROWS, 160))
    table = pl.DataFrame(values).with_columns(sorties=100 + values.sum(1))
    model = stored_model("sortie", table[:ROWS], tmp_path, {"trees": 4, "steps": 5, "tuning_steps": 2})
    assert outcome_of(model, table[ROWS:], tmp_path).evaluation.errors.figures()["r2"] > 0.95


def test_screening_is_not_taken_in_by_drift_and_keeps_a_column_that_tells_one_long_fault():
    labels = np.repeat([0, 1, 0], 200)
    drifting = np.random.default_rng(0).normal(size=(len(labels), 500)).cumsum(0)
    chosen = screen_for_classes(np.column_stack([labels, drifting - drifting.mean(0)]), labels)
    assert 0 in chosen
    assert len(chosen) < 20


def test_screening_finds_a_weak_column_behind_many_copies_of_a_strong_one():
    rng = np.random.default_rng(0)
    strong, weak = rng.normal(size=(2, 300))
    copies = strong[:, None] + 0.01 * rng.normal(size=(300, 200))
    assert 200 in screen_for_numbers(np.column_stack([copies, weak]), 10 * strong + 0.5 * weak)


def test_a_thin_covariance_agrees_with_the_whole_matrix():
    rng = np.random.default_rng(0)
    rows, fresh = rng.normal(size=(200, 5)) @ rng.normal(size=(5, 100)), rng.normal(size=(7, 100))
    thin, precision = ThinCovariance.fit(rows, 0.5), np.linalg.inv(rows.T @ rows / 200 + 0.5 * np.eye(100))
    assert np.square(thin.whiten(fresh)).sum(1) == pytest.approx((fresh @ precision * fresh).sum(1), rel=1e-3)
    assert thin.guess(fresh) == pytest.approx(fresh - fresh @ precision / precision.diagonal(), abs=1e-3)


def test_a_forest_of_many_classes_votes_as_scikit_learns_trees_do():
    rng = np.random.default_rng(0)
    rows, labels, fresh = rng.normal(size=(900, 4)), np.arange(900) % 300, rng.normal(size=(50, 4))
    trees = [ExtraTreeClassifier(min_samples_leaf=3, random_state=n).fit(rows, labels) for n in range(5)]
    expected = np.mean([tree.predict_proba(fresh) for tree in trees], axis=0)
    assert Forest.of(tree.tree_ for tree in trees)(fresh) == pytest.approx(expected, abs=1e-6)


def test_a_model_does_not_grow_with_its_leaves_times_its_classes(tmp_path):
    rows, trees = 3000, 4
    model = stored_model("network", many_classes(rows), tmp_path, {"trees": trees})
    forest = model.predictor.ensembles[0][0]
    assert (tmp_path / "m.h5").stat().st_size < 40 * rows * len(forest.roots)
    assert outcome_of(model, many_classes(rows), tmp_path).evaluation.levels[0].macro_f1 > 0.5


@pytest.mark.parametrize("healthy_classes", [0, 1, 2])
def test_the_preferences_score_is_that_of_its_weights_within_the_budget(healthy_classes):
    rng = np.random.default_rng(0)
    labels, healthy = rng.integers(12, size=2000), np.arange(12) < healthy_classes
    probabilities = rng.dirichlet(np.linspace(0.5, 3, 12), 2000) + 0.2 * np.eye(12)[labels]
    weights, score = best_preference(probabilities, labels, healthy, 0.1)
    chosen = (probabilities * weights).argmax(1)
    assert score == pytest.approx(macro_f1(labels, chosen), abs=1e-3)
    assert np.sum(healthy[labels] & ~healthy[chosen]) <= 0.1 * healthy[labels].sum() + 1
