import json
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr
from scipy.spatial import distance
from sklearn.metrics import roc_auc_score

from engine import api
from engine.evaluation.open_set import OpenSet
from engine.learners.geometry import kmeans, similarity
from engine.model.roles import suggest_role
from engine.progress import Progress
from engine.tasks.registry import get_task
from engine.tasks.vessel.figures.interference import under_interference
from engine.tasks.vessel.simulator import VesselSimulator


@pytest.fixture(scope="module")
def real_model(shared):
    return api.train("vessel", shared / "vessel/train.csv", validate=False)


@pytest.fixture
def tests(simulated):
    return {example.label: example for example in api.examples("vessel", simulated("vessel") / "test.csv")}


def verdict(model, example):
    return api.predict(model, [example]).diagnoses[0].prediction


def test_real_vessels_are_named_and_strangers_rejected(real_model, shared):
    evaluation = api.evaluate(real_model, shared / "vessel/test.csv")
    rates = OpenSet.of(evaluation.levels[-1])
    assert rates.accuracy_at_equal_error >= 0.95
    assert rates.at(real_model.classifier.threshold)[2] >= 0.90
    assert "same recording" in evaluation.split


def test_wind_rain_and_a_seal_are_no_vessel_until_enrolled_as_background(real_model, shared):
    sounds = [
        example for example in api.examples("vessel", shared / "vessel/all.csv") if example.label == "unknown"
    ]
    assert set(api.predict(real_model, sounds).table()["prediction"]) == {"unknown"}
    wider = api.enrol(real_model, [replace(example, label="background", end_s=14) for example in sounds[:2]])
    assert [verdict(wider, replace(example, start_s=16)) for example in sounds[:2]] == ["background"] * 2
    assert "background" not in set(api.predict(wider, shared / "vessel/test.csv").table()["prediction"])


def test_every_simulated_boat_the_sea_and_the_stranger_are_told_apart(trained, tests):
    assert {label: verdict(trained("vessel"), example) for label, example in tests.items()} == {
        label: label for label in tests
    }


@pytest.mark.parametrize("method", ["auto", "dnn-kmeans", "cnn"])
def test_enrolling_and_removing_need_no_earlier_recordings(navdiag, trained, tests, tmp_path, method):
    path, stranger = tmp_path / "model.h5", tests["unknown"]
    api.save_model(trained("vessel", method), path)
    assert (
        navdiag("enrol", path, stranger.path, "--label", "Rowan", "--remove", "alder", "--out", path)[0] == 0
    )
    model = api.load_model(path)
    assert (model.classes[-1], "Alder" in model.classes, model.revision) == ("Rowan", False, 2)
    assert api.predict(model, [stranger]).table("recording")["best_match"][0] == "Rowan"
    assert "Stale" in model.validation.notes[-1]


def test_six_seconds_at_another_rate_in_stereo_are_enough(trained, tests, tmp_path):
    samples = soxr.resample(VesselSimulator("Rowan", 5).read(6 * 32_000), 32_000, 11_025)
    soundfile.write(tmp_path / "rowan.flac", np.column_stack([samples, samples]), 11_025)
    model = api.enrol(trained("vessel"), tmp_path / "rowan.flac", label="Rowan")
    assert verdict(model, tests["unknown"]) == "Rowan"
    assert "one passage only" in api.explain("vessel", tests["unknown"], model)[1].summary


def test_the_evidence_marks_the_boats_own_lines_and_blade_rate(trained, tests):
    boat = VesselSimulator("Birch", 0)._boats["Birch"]
    lofar, demon, overlay, *others = api.explain("vessel", tests["Birch"], trained("vessel"))[1].figures
    lines_hz = np.append(boat.driven_hz, boat.steady_hz)
    assert (overlay.title, len(others), lofar.stretches[0][2]) == ("Birch", 2, "Birch")
    assert len(overlay.markers) >= 5
    assert all(np.abs(lines_hz - marker.x).min() < 1 + 0.007 * marker.x for marker in overlay.markers)
    assert demon.markers[0].x == pytest.approx(boat.blades * boat.shaft_hz, abs=0.4)


def test_the_band_search_reports_every_band_and_takes_the_best(simulated):
    settings = {"search_band": True, "steps": 3, "hidden": 8}
    embedder = api.train(
        "vessel", simulated("vessel") / "train.csv", "dnn-kmeans", settings, validate=False
    ).classifier.embedder
    start, width = np.unravel_index(embedder.losses.argmin(), (5, 5))
    assert (embedder.start_hz, embedder.width_hz) == ((1, 21, 41, 81, 101)[start], 300 * (width + 1))


def test_similarities_agree_with_scipys_distances():
    rows, centres = np.random.default_rng(0).normal(size=(2, 5, 4))
    assert similarity("cosine", rows, centres) == pytest.approx(1 - distance.cdist(rows, centres, "cosine"))
    sizes = np.add.outer((rows**2).sum(1), (centres**2).sum(1))
    assert similarity("dice", rows, centres) == pytest.approx(
        1 - distance.cdist(rows, centres, "sqeuclidean") / sizes
    )
    for kind, metric in (("euclidean", "euclidean"), ("manhattan", "cityblock")):
        scale = distance.cdist(centres, np.zeros((1, 4)), metric).mean()
        assert similarity(kind, rows, centres) == pytest.approx(
            1 / (1 + distance.cdist(rows, centres, metric) / scale)
        )


def test_seeded_kmeans_keeps_fixed_labels():
    rows = np.array([[0.0], [1], [9], [10]])
    assert kmeans(rows, rows[[0, 3]], np.array([0, -1, 0, 1]))[1].tolist() == [0, 0, 0, 1]


def test_interference_lowers_accuracy_and_the_area_is_scikit_learns(trained, tests):
    examples = [tests[name] for name in ("Alder", "Birch", "unknown")]
    faint, loud = under_interference(
        get_task("vessel"), trained("vessel"), examples, tests["Oak"], (30, -15), Progress()
    )
    assert faint.accuracy > 0.9 > loud.accuracy
    stranger = loud.truth == len(loud.verdicts.classes)
    assert OpenSet.of(loud).auroc == pytest.approx(roc_auc_score(stranger, loud.verdicts.novelty))


def test_the_command_line_reports_error_rates_and_the_three_closest(
    navdiag, read_rows, trained, simulated, tmp_path
):
    api.save_model(trained("vessel"), tmp_path / "m.h5")
    scores = json.loads(navdiag("evaluate", tmp_path / "m.h5", simulated("vessel") / "test.csv", "--json")[1])
    assert scores["windows"]["open_set"]["far"] < 0.2
    navdiag("predict", tmp_path / "m.h5", simulated("vessel") / "test.csv", "--out", tmp_path / "p.csv")
    assert (
        len({read_rows(tmp_path / "p.csv")[0][f"{rank}_match"] for rank in ("best", "second", "third")}) == 3
    )


def test_a_ship_named_after_the_weather_is_no_background():
    roles = [
        suggest_role(get_task("vessel"), label)
        for label in ("heavy_rain", "背景", "SEA_STAR", "Wind Surf", "7")
    ]
    assert roles == ["normal", "normal", None, None, None]


def test_a_model_keeps_its_own_rules_through_saving_and_revising(trained, tests, tmp_path):
    model = trained("vessel")
    strict = replace(model.predictor.rules, stranger_mean=0.85)
    api.save_model(replace(model, predictor=replace(model.predictor, rules=strict)), tmp_path / "m.h5")
    revised = api.enrol(
        api.load_model(tmp_path / "m.h5"), tests["unknown"].path, label="Rowan", remove=["Oak"]
    )
    assert revised.predictor.rules == strict
    assert (verdict(model, tests["Birch"]), verdict(revised, tests["Birch"])) == ("Birch", "unknown")
