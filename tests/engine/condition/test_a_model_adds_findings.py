"""A model adds findings and never hides one, and `predict` does not contradict `assess`."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile

from engine import api
from engine.condition.condition import Condition
from engine.condition.finding import Finding
from engine.condition.levels import RMS, LevelMeter
from engine.condition.limit import Limit, Origin
from engine.condition.state import State
from engine.pipelines.model_findings import with_model
from engine.tasks.registry import get_pipeline


def finding(key, state, evidence="", **more):
    return Finding(key, State(state), key, evidence, f"act on {state}", **more)


def test_a_finding_that_both_make_is_one_with_the_measured_evidence_and_the_worse_state():
    measured = Condition.of([finding("outer", "watch", "Five harmonics.", span_s=(1, 2))])
    (both,) = with_model(measured, Condition.of([finding("outer", "alert", "The model.")])).findings
    assert (both.state, both.action, both.span_s) == ("alert", "act on alert", (1, 2))
    assert both.evidence.startswith("Five harmonics.")


@pytest.mark.parametrize(
    ("measured", "keys"),
    [
        (finding("unbalance", "watch", names_cause=True), {"unbalance"}),
        (finding("rms", "danger"), {"rms", "unknown"}),
        (finding("stopped", "no_signal", names_cause=True), {"stopped", "unknown"}),
    ],
)
def test_unknown_gives_way_only_to_a_cause_that_is_as_bad(measured, keys):
    assert set(with_model(Condition.of([measured]), Condition.of([finding("unknown", "watch")])).keys) == keys


def test_a_place_that_only_the_model_names_does_not_hide_the_measured_finding():
    measured = Condition.of([finding("bearing", "alert", yields_to=("outer",))])
    assert set(with_model(measured, Condition.of([finding("outer", "alert")])).keys) == {"bearing", "outer"}


@pytest.fixture
def takes(simulated):
    """One take of each class, as the manifest describes it."""
    return {example.label: example for example in api.examples("bearing", simulated("bearing") / "train.csv")}


def test_a_healthy_verdict_hides_no_limit(trained, takes):
    assert api.assess("bearing", [takes["normal"]], trained("bearing")).worst.state == "good"
    over = api.assess("bearing", [takes["normal"]], trained("bearing"), limits={"rms": (None, None, 1e-9)})
    assert (over.worst.state, over.results[0].diagnosis.prediction) == ("danger", "normal")


def test_each_of_a_models_events_is_a_finding_on_its_own_channel(trained, simulated, tmp_path):
    model, examples = (
        trained("transmitter"),
        api.examples("transmitter", simulated("transmitter") / "train.csv"),
    )
    samples = {example.label: soundfile.read(example.path)[0] for example in examples}
    healthy, first, second = model.classes[:3]
    two_faults = np.concatenate([samples[first], samples[second]])
    channels = np.column_stack([np.tile(samples[healthy], 2), two_faults])
    soundfile.write(tmp_path / "a.wav", channels, soundfile.info(examples[0].path).samplerate, "FLOAT")
    rows = api.assess("transmitter", tmp_path / "a.wav", model).rows
    keys = [role or label for label, role in zip(model.classes, model.roles, strict=True)]
    assert set(keys[1:3]) <= set(rows[1].condition.keys)
    assert not set(keys[1:3]) & set(rows[0].condition.keys)


def test_a_model_that_does_not_suit_leaves_the_measured_answer(trained, tmp_path):
    soundfile.write(tmp_path / "a.wav", np.random.default_rng(0).normal(0, 0.1, 2560), 25600, "FLOAT")
    limits = {"rms": (0.01, None, None)}
    alone = api.assess("bearing", tmp_path / "a.wav", limits=limits).worst
    beside = api.assess("bearing", tmp_path / "a.wav", trained("bearing"), limits=limits).worst
    assert (beside.condition.keys, beside.values) == (alone.condition.keys, alone.values)
    (added,) = set(beside.condition.unchecked) - set(alone.condition.unchecked)
    assert "model was not applied" in added
    assert "too short" in added


def test_another_tasks_model_is_refused(trained, takes):
    with pytest.raises(api.InputError, match="bearing model"):
        api.assess("vessel", takes["normal"].path, trained("bearing"))


@pytest.mark.parametrize("task", ["bearing", "vessel", "transmitter"])
def test_predict_assess_and_the_command_line_agree(task, trained, simulated, navdiag, read_rows, tmp_path):
    model, data = trained(task), simulated(task) / "test.csv"
    api.save_model(model, tmp_path / "m.h5")
    options = ["--model", tmp_path / "m.h5", "--out", tmp_path / "a.csv", "--report", tmp_path / "r.html"]
    status, out, _ = navdiag("assess", task, data, *options)
    assert (status, "SIMULATED" in out, "SIMULATED" in (tmp_path / "r.html").read_text("utf-8")) == (
        0,
        True,
        True,
    )
    assessments, written = api.assess(task, data, model), read_rows(tmp_path / "a.csv")
    assert [(row["state"], row["findings"], float(row["rms"])) for row in written] == [
        (row.state, ";".join(row.condition.keys), row.values["rms"]) for row in assessments.rows
    ]
    predicted = api.predict(model, data).table("recording")
    assert predicted["state"].to_list() == [row.state for row in assessments.rows]
    assert {"good"} < set(predicted["state"])


def test_a_logs_devices_get_the_names_of_their_incidents(trained, simulated, tmp_path):
    model, data = trained("network"), simulated("network") / "test.csv"
    incidents = api.incidents(data, model).incidents
    assessments = api.assess("network", data, model)
    found = {(row.asset, key) for row in assessments.rows for key in row.condition.keys}
    named = {(incident.device, incident.name) for incident in incidents if incident.name}
    assert {pair for pair in found if pair[1] in model.classes} == named != set()
    assert {device for device, _ in found} == {incident.device for incident in incidents}
    api.report_assessments(assessments, tmp_path / "r.html")
    assert assessments.worst.asset in (tmp_path / "r.html").read_text("utf-8")


def test_a_sortie_rate_is_unrated_until_it_has_a_limit(trained, simulated):
    model, data = trained("sortie"), simulated("sortie") / "test.csv"
    lowest = api.predict(model, data).table()["prediction"].min()
    for level, state in ((lowest + 1, "alert"), (lowest - 1, "good")):
        row = api.assess("sortie", data, model, limits={"prediction": (None, level, None)}).worst
        assert (row.state, row.values["prediction"]) == (state, pytest.approx(lowest))
    assert api.assess("sortie", data, model).worst.state == "unrated"


class LoudnessAlarm:
    """An instrument that finds a danger in each second whose RMS is past a level, which a model may not mind."""

    quantities = LevelMeter.quantities
    watched = None

    def __init__(self, danger_rms):
        self.danger_rms = danger_rms

    def span_s(self, context):
        return 1.0

    def limits(self, context):
        return (Limit(RMS, (None, None, self.danger_rms), Origin.STANDARD, "a standard"),)

    def observe(self, span, limits):
        return LevelMeter().observe(span, limits)


def test_predict_takes_in_what_is_measured_on_any_channel_at_its_time(trained, takes, tmp_path, monkeypatch):
    model, pipeline = trained("bearing"), get_pipeline("bearing")
    healthy, rate_hz = soundfile.read(takes["normal"].path)
    louder = healthy.copy()
    louder[-rate_hz:] *= 1.3
    soundfile.write(tmp_path / "a.wav", np.column_stack([healthy, louder]), rate_hz, "FLOAT")
    example = replace(takes["normal"], path=tmp_path / "a.wav")
    monkeypatch.setattr(
        pipeline, "task", replace(pipeline.task, instrument=LoudnessAlarm(1.15 * healthy.std()))
    )
    assert [row.state for row in api.assess("bearing", [example], model).rows] == ["good", "danger"]
    for _ in ("diagnosed", "from the journal"):
        predictions = api.predict(model, [example], journal=tmp_path / "journal")
        columns = "prediction", "state", "channel", "measured_findings"
        assert predictions.table("recording").select(columns).rows() == [("normal", "danger", "2", "rms")]
        windows = predictions.table()
        is_late = windows["end_s"] > len(healthy) / rate_hz - 1
        assert windows["state"].to_list() == ["danger" if late else "good" for late in is_late]
    api.report(model, predictions, tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "Danger, by the measurements" in page
    assert "% confidence" not in page
