import numpy as np
import pytest
import torch
from sklearn.cluster import KMeans
from sklearn.ensemble import ExtraTreesClassifier

from engine.errors import InputError
from engine.learners.autoencoder import Objective, likeness_error, pretrain, sparsity_error
from engine.learners.codes import Codebook
from engine.learners.descent import Schedule
from engine.learners.forest import Forest
from engine.learners.geometry import kmeans
from engine.learners.neural_net import NeuralNet
from engine.learners.supervised import fit_values
from engine.progress import Progress

ROWS = np.random.default_rng(0).normal(size=(400, 6)).astype(np.float32)


def test_a_forest_of_arrays_predicts_as_scikit_learn_does():
    labels = (ROWS[:, 0] * ROWS[:, 1] > 0) + (ROWS[:, 2] > 1).astype(int)
    peer = ExtraTreesClassifier(15, min_samples_leaf=2, random_state=0).fit(ROWS, labels)
    fresh = np.random.default_rng(1).normal(size=(20_000, 6))
    assert Forest.of([tree.tree_ for tree in peer.estimators_])(fresh) == pytest.approx(
        peer.predict_proba(fresh), abs=1e-6
    )


def test_kmeans_reaches_scikit_learns_centres():
    peer = KMeans(3, init=ROWS[:3], n_init=1, tol=0).fit(ROWS)
    assert kmeans(ROWS, ROWS[:3])[0] == pytest.approx(peer.cluster_centers_, abs=1e-5)


def test_the_training_loop_takes_the_steps_of_torchs_adam():
    start = NeuralNet.random((6, 1), "linear", "linear", np.random.default_rng(0))
    ours = fit_values(
        start, ROWS, ROWS[:, :1], Schedule(9, 400, 0.01), np.random.default_rng(0), Progress(), 0.1
    )
    weight = torch.tensor(start.layers[0].weight, requires_grad=True)
    bias = torch.zeros(1, requires_grad=True)
    adam = torch.optim.Adam([{"params": [weight], "weight_decay": 0.1}, {"params": [bias]}])
    for step in range(9):
        for group in adam.param_groups:
            group["lr"] = 0.01 * min(1, 3 * (1 - step / 9))
        adam.zero_grad()
        (torch.tensor(ROWS) @ weight + bias - torch.tensor(ROWS[:, :1])).square().mean().backward()
        adam.step()
    assert ours.layers[0].weight == pytest.approx(weight.detach().numpy(), abs=1e-5)


def test_a_diverging_network_is_an_error():
    start = NeuralNet.random((6, 1), "linear", "linear", np.random.default_rng(0))
    with pytest.raises(InputError, match="diverged"):
        fit_values(start, ROWS * 1e30, ROWS[:, :1], Schedule(5, 64, 1), np.random.default_rng(0), Progress())


def test_the_loss_terms_equal_their_definitions():
    x, y = torch.tensor(ROWS[:50]).double(), torch.tensor(ROWS[50:100]).double()
    assert likeness_error(x, y) * 50**2 * 6 == pytest.approx((x @ x.T - y @ y.T).square().sum())
    mean = x.sigmoid().mean(0)
    divergence = 0.05 * torch.log(0.05 / mean) + 0.95 * torch.log(0.95 / (1 - mean))
    assert sparsity_error(x.sigmoid(), 0.05) == pytest.approx(divergence.sum())


def test_the_sparsity_term_holds_units_near_their_target():
    def activity(weight):
        objective, schedule = Objective(sparsity_weight=weight), Schedule(400, 64, 0.03)
        return (
            pretrain(ROWS, [12], objective, schedule, np.random.default_rng(0), Progress())
            .encoder(ROWS)
            .mean()
        )

    assert activity(5) == pytest.approx(0.05, abs=0.02)
    assert activity(0) > 0.2


def test_a_code_of_all_zeros_is_quantised_again_more_widely():
    book = Codebook(np.zeros((1, 3)), np.ones((1, 3)), np.array([0]))
    assert book.bits(np.array([[0.5, 1.5, 3], [1.5, 1.5, 3]]))[:, 0].tolist() == [[1, 0, 0], [1, 1, 0]]
    assert book.quantised(np.array([[0.5, 1.5, 3]])).tolist() == [[0, 1.5, 3]]
