from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr

from engine import api
from engine.model.roles import suggest_role
from engine.tasks.bearing.machine import Machine
from engine.tasks.bearing.simulator import MULTIPLES, BearingSimulator
from engine.tasks.registry import get_task


@pytest.fixture(scope="module")
def real_model(shared):
    return api.train("bearing", shared / "bearing/train.csv")


def verdicts(model, examples):
    return [diagnosis.prediction for diagnosis in api.predict(model, examples).diagnoses]


def test_every_real_test_recording_is_named(real_model, shared):
    assert api.evaluate(real_model, shared / "bearing/test.csv").levels[0].right == 12


def test_a_healthy_stranger_with_a_nearly_flat_spectrum_is_normal(real_model, simulated):
    healthy = [e for e in api.examples("bearing", simulated("bearing") / "train.csv") if e.label == "normal"]
    assert set(verdicts(real_model, healthy)) == {"normal"}


def test_without_the_geometry_a_fault_is_placed_rightly_or_is_unknown(real_model, trained, simulated, shared):
    named = 0
    for model, folder in ((real_model, shared / "bearing"), (trained("bearing"), simulated("bearing"))):
        bare = [
            replace(example, context=Machine()) for example in api.examples("bearing", folder / "test.csv")
        ]
        for example, verdict in zip(bare, verdicts(model, bare), strict=True):
            assert verdict in (example.label, "unknown")
            named += verdict not in ("normal", "unknown")
    assert named >= 5


def test_the_stopped_rig_and_other_sounds_are_unknown(real_model, shared):
    others = [shared / "bearing/ims_test2/2004.02.19.06.22.39", shared / "vessel/glacier_bay/heavy_rain.mp3"]
    examples = api.examples("bearing", others, rpm=2000, **MULTIPLES)
    examples[0] = examples[0].edited(sample_rate_hz=20480)
    assert verdicts(real_model, examples) == ["unknown", "unknown"]


@pytest.mark.parametrize("rig", ["cwru", "hit_spectraquest", "ims_test2"])
def test_one_healthy_recording_is_enough_to_flag_a_rigs_faults(shared, rig):
    examples = [e for e in api.examples("bearing", shared / "bearing/all.csv") if e.file.startswith(rig)]
    healthy = [example for example in examples if example.label == "normal"]
    expected = ["normal" if example in healthy else "unknown" for example in examples]
    assert verdicts(api.train("bearing", healthy[:1]), examples) == expected


def test_ten_faulty_seconds_decide_ten_minutes(trained, tmp_path):
    machine, rate_hz = BearingSimulator("normal", [0, 0, 3, 1]), BearingSimulator.sample_rate_hz
    parts = []
    for machine.state, seconds in (("normal", 400), ("outer", 10), ("normal", 190)):
        parts.append(machine.read(seconds * rate_hz))
    soundfile.write(tmp_path / "long.wav", np.concatenate(parts), rate_hz, "FLOAT")
    (diagnosis,) = api.predict(trained("bearing"), tmp_path / "long.wav", **machine.context).diagnoses
    alarms = diagnosis.spans_s[diagnosis.windows.prediction != "normal"]
    assert diagnosis.prediction == "outer"
    assert diagnosis.shares["normal"] > 0.97
    assert 399 <= alarms.min() < alarms.max() <= 415


def test_another_sample_rate_gives_the_same_verdicts(trained, simulated, tmp_path):
    examples = api.examples("bearing", simulated("bearing") / "test.csv")
    copies = [replace(example, path=tmp_path / example.path.name) for example in examples]
    for example, copy in zip(examples, copies, strict=True):
        samples, rate_hz = soundfile.read(example.path)
        soundfile.write(copy.path, soxr.resample(samples, rate_hz, 25_600), 25_600, "FLOAT")
    assert verdicts(trained("bearing"), copies) == verdicts(trained("bearing"), examples)


def test_geometry_gives_the_multiples_that_cwru_publishes_for_its_6205():
    machine = Machine(balls=9, ball_diameter_mm=7.94, pitch_diameter_mm=39.04)
    assert machine.multiples == pytest.approx(
        {"bpfi": 5.4152, "bpfo": 3.5848, "ftf": 0.39828, "bsf": 4.7135 / 2}, abs=2e-4
    )


def test_evidence_needs_no_model_and_says_what_is_missing(simulated):
    example = next(
        e for e in api.examples("bearing", simulated("bearing") / "test.csv") if e.label == "inner"
    )
    evidence = api.explain("bearing", example)[1]
    marked = {marker.text: marker.x for marker in evidence.figures[0].markers}
    assert "Inner race: The envelope shows 5 harmonics of BPFI" in evidence.summary
    assert marked["BPFI"] == pytest.approx(MULTIPLES["bpfi"] * example.context.rpm / 60, rel=0.01)
    assert any(marker.minor for marker in evidence.figures[0].markers)
    without = replace(example, context=example.context.changed(rpm=None))
    assert "give the shaft speed." in api.explain("bearing", without)[1].summary


@pytest.mark.parametrize(
    ("label", "role"),
    {
        "OK": "normal", "正常": "normal", "Baseline_2": "normal", "abnormal": None, "not ok": None, "不正常": None,
        "OuterRaceFault": "outer", "OR007": "outer", "外圈故障": "outer", "IR_14": "inner", "B021": "ball",
        "inner+outer": None, "motor": None,
    }.items(),
)  # fmt: skip
def test_common_spellings_suggest_a_role(label, role):
    assert suggest_role(get_task("bearing"), label) == role


def test_a_model_judges_by_the_rules_that_it_stores(trained, simulated, tmp_path):
    model = trained("bearing")
    healthy = [e for e in api.examples("bearing", simulated("bearing") / "test.csv") if e.label == "normal"]
    prototypes = model.predictor.prototypes
    strict = replace(prototypes, rules=replace(prototypes.rules, healthy_radius_db=0.01))
    api.save_model(replace(model, predictor=replace(model.predictor, prototypes=strict)), tmp_path / "m.h5")
    assert verdicts(model, healthy[:1]) == ["normal"]
    assert verdicts(api.load_model(tmp_path / "m.h5"), healthy[:1]) == ["unknown"]
