from dataclasses import replace

import numpy as np
import pytest

from engine.core.parts import flatten, rebuild
from engine.evaluation import calibration
from engine.evaluation.calibration import Calibration
from engine.learners.neural_net import softmax


def test_calibration_recovers_a_known_sharpness_and_biases():
    rng = np.random.default_rng(0)
    scores, biases = rng.dirichlet([2, 2, 2], 20_000), np.array([0.5, 0, -0.5])
    labels = (1.5 * np.log(scores + calibration.FLOOR) + biases + rng.gumbel(size=scores.shape)).argmax(1)
    fitted = Calibration.fit(scores, labels)
    assert fitted.sharpness == pytest.approx(1.5, abs=0.05)
    assert fitted.biases == pytest.approx(biases, abs=0.05)
    assert not Calibration.fit(scores, labels, biased=False).biases.any()


def test_separable_classes_give_a_finite_calibration():
    labels = np.arange(300) % 3
    assert 1 < Calibration.fit(np.eye(3)[labels], labels).sharpness < 3


def test_a_stored_calibration_keeps_its_floor_when_the_code_has_another(monkeypatch):
    monkeypatch.setattr(calibration, "FLOOR", 0.3)
    scores, arrays = np.array([[1.0, 0.0]]), []
    fitted = replace(Calibration.fit(np.eye(2), np.arange(2)), sharpness=1.0, biases=np.zeros(2))
    stored = flatten(fitted, arrays)
    monkeypatch.setattr(calibration, "FLOOR", 0.1)
    assert rebuild(stored, arrays)(scores) == pytest.approx(softmax(np.log(scores + 0.3)))

    stored["version"] = 1
    del stored["fields"]["floor"]
    assert rebuild(stored, arrays)(scores) == pytest.approx(softmax(np.log(scores + 2e-3)))
