"""Bearing faults that make no regular impacts: what shows them, and what `good` says where nothing does."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest
import soundfile

from engine import api
from engine.condition import wording
from engine.tasks.bearing.simulator import BearingSimulator

RATE_HZ = BearingSimulator.sample_rate_hz
SECONDS = 6


@pytest.fixture
def assess(tmp_path):
    """Of a healthy machine whose samples are first changed in place."""

    def assessment(change, **options):
        machine = BearingSimulator("normal", 0)
        samples = machine.read(SECONDS * RATE_HZ)
        change(samples)
        soundfile.write(tmp_path / "machine.wav", samples, RATE_HZ, "FLOAT")
        return api.assess("bearing", tmp_path / "machine.wav", **machine.context, **options).worst

    return assessment


def strike_at_random(samples):
    samples[np.random.default_rng(0).integers(len(samples), size=20 * SECONDS)] = 12 * samples.std()


def test_impacts_that_keep_no_rate_are_a_watch_that_names_no_place(assess):
    (finding,) = assess(strike_at_random).condition.findings
    assert (finding.key, finding.state, finding.names_cause) == ("kurtosis", "watch", False)


def test_a_users_limit_on_the_kurtosis_takes_the_place_of_that_rule(assess):
    assert assess(strike_at_random, limits={"kurtosis": (100, None, None)}).state == "good"


def test_one_rough_second_is_not_irregular_impacts(assess):
    def rattle(samples):
        samples[:RATE_HZ:100] = 15 * samples.std()

    row = assess(rattle)
    assert row.values["kurtosis"] > 20
    assert "kurtosis" not in row.condition.keys


def test_no_real_fault_is_good_without_saying_that_it_takes_a_baseline(shared):
    examples = [e for e in api.examples("bearing", shared / "bearing/all.csv") if e.label != "normal"]
    in_g = [replace(e, context=e.context.changed(unit="g")) for e in examples if e.file.startswith("cwru")]
    said = [
        wording.sentence(row.condition) for row in api.assess("bearing", in_g).rows if row.state == "good"
    ]
    assert len(said) == 3
    assert all(
        "compared with: ISO 20816-3" in each and "takes a baseline or a model" in each for each in said
    )


def test_a_model_or_a_baseline_lifts_that_blind_spot(trained, simulated):
    healthy = next(
        e for e in api.examples("bearing", simulated("bearing") / "train.csv") if e.label == "normal"
    )
    days = [datetime(2020, 1, 1) + timedelta(days) for days in range(13)]
    history = api.assess("bearing", [replace(healthy, asset="pump", recorded_at=day) for day in days]).rows
    modelled = api.assess("bearing", [healthy], trained("bearing")).worst
    conditions = [row.condition for row in (history[0], history[-1], modelled)]
    assert [(each.state, len(each.blind_spots)) for each in conditions] == [
        ("good", 1),
        ("good", 0),
        ("good", 0),
    ]
