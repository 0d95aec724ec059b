"""A model of real machines clears the healthy ones, and no fault, on whichever channel it lies."""

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly

from engine import api


@pytest.mark.parametrize(("manifest", "taught"), [("bearing/all.csv", 1), ("machines/gearbox/all.csv", 2)])
def test_real_healthy_recordings_are_normal_with_no_channel_named(shared, manifest, taught):
    examples = api.examples("bearing", shared / manifest)
    model = api.train("bearing", examples[::taught], validate=False)
    healthy = [example.edited(channel=None) for example in examples if example.label == "normal"]
    assert set(api.predict(model, healthy).table("recording")["prediction"]) == {"normal"}


def test_a_real_gearbox_with_no_speed_given_is_normal_on_what_it_learnt(shared):
    paths = sorted((shared / "machines/gearbox").glob("h30hz*.flac"))[::2]
    model = api.train("bearing", paths, label="normal", validate=False)
    assert set(api.predict(model, paths).table("recording")["prediction"]) == {"normal"}


def test_smooth_faults_of_a_real_motor_are_not_cleared_by_a_model_that_learnt_them(shared):
    examples = api.examples("bearing", shared / "machines/motor/all.csv")[::2]
    model = api.train("bearing", examples, validate=False)
    faults = [example for example in examples if example.label != "normal"]
    assert len(faults) > 10
    assert "normal" not in {diagnosis.prediction for diagnosis in api.predict(model, faults).diagnoses}


def test_a_real_ball_fault_that_shows_no_comb_counts_on_the_second_channel(shared, tmp_path):
    examples = api.examples("bearing", shared / "bearing/train.csv")
    model = api.train("bearing", examples, validate=False)
    healthy, ball = (examples[at].open().channel.read(0, 240_000) for at in (0, 2))
    channels = np.column_stack([resample_poly(healthy, 1, 4), ball[:60_000]])
    soundfile.write(tmp_path / "two.wav", channels, 12_000, "FLOAT")
    (diagnosis,) = api.predict(model, tmp_path / "two.wav", **examples[0].context.given()).diagnoses
    assert (diagnosis.prediction, diagnosis.channel) == ("ball", "2")
