"""Each paper's method, with its default settings, does far better on unseen data than a guess or a constant."""

import pytest

from engine import api

# The transmitter paper's own conditions: one tone at one gain, and its three states.
SIMULATIONS = {"transmitter": {"drift": 0, "gain_spread": 1, "mixer_faults": False}}


def scores_of(task, method, data):
    return api.evaluate(api.train(task, data / "train.csv", method, validate=False), data / "test.csv")


@pytest.mark.parametrize(
    ("task", "method", "size"),
    [
        ("bearing", "sdae-codes", 8),
        ("vessel", "dnn-kmeans", 1),
        ("transmitter", "sae-dnn", 20),
        ("network", "ssrae", 4000),
    ],
)
def test_a_papers_classifier_halves_the_errors_of_a_guess(task, method, size, tmp_path):
    api.simulate(task, tmp_path, size=size, settings=SIMULATIONS.get(task))
    scores = scores_of(task, method, tmp_path).levels[-1]
    classes = len(scores.verdicts.classes)
    recalls = [(scores.verdicts.best_codes[scores.truth == code] == code).mean() for code in range(classes)]
    assert 1 - sum(recalls) / classes < 0.5 * (1 - 1 / classes)


def test_the_sortie_papers_network_explains_most_of_the_variance(tmp_path):
    api.simulate("sortie", tmp_path)
    assert scores_of("sortie", "sparse-dnn", tmp_path).errors.figures()["r2"] > 0.5
