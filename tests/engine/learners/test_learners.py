import numpy as np
import pytest
import torch
from sklearn.cluster import KMeans
from sklearn.ensemble import ExtraTreesClassifier

from engine.errors import InputError
from engine.learners.autoencoder import Objective, likeness_error, pretrain, sparsity_error
from engine.learners.codes import Codebook
from engine.learners.forest import Forest, grow_forest
from engine.learners.forest_plans import balanced_classes, regression, weighted_classes
from engine.learners.geometry import kmeans, kmeans_seeds
from engine.learners.neural_net import NeuralNet
from engine.learners.ridge import fit_ridge
from engine.learners.schedule import Schedule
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


@pytest.mark.parametrize("is_balanced", [True, False])
def test_a_forest_learns_classes_and_is_tested_only_on_rows_that_a_tree_has_not_seen(is_balanced):
    def grown(labels):
        rng = np.random.default_rng(0)
        plan = (
            balanced_classes(ROWS, labels, np.arange(len(ROWS)) // 10)
            if is_balanced
            else weighted_classes(ROWS, labels, np.ones(len(ROWS)), rng)
        )
        forest, held_out = grow_forest(plan, 60, rng, Progress())
        return np.mean(forest(ROWS).argmax(1) == labels), np.mean(held_out.argmax(1) == plan.probes.labels)

    assert min(grown((ROWS[:, 0] > 0).astype(int))) > 0.9
    on_training_rows, on_unseen_rows = grown(np.random.default_rng(1).integers(2, size=len(ROWS)))
    assert on_training_rows > 0.9
    assert on_unseen_rows < 0.6


def test_a_forest_learns_numbers():
    targets = np.abs(ROWS[:, 0]).astype(float)
    forest = grow_forest(
        regression(ROWS[:300], targets[:300]), 20, np.random.default_rng(0), Progress()
    ).forest
    assert np.std(forest(ROWS[300:])[:, 0] - targets[300:]) < 0.3 * targets.std()


@pytest.mark.parametrize("count", [30, 5000])
def test_ridge_recovers_a_line_beside_a_copied_and_a_constant_column(count):
    rows = np.random.default_rng(0).normal(size=(count + 50, 4))
    rows = np.column_stack([rows, rows[:, 0], np.ones(len(rows))])
    targets = 3 + 2 * rows[:, 0] - rows[:, 1]
    assert fit_ridge(rows[:count], targets[:count])(rows[count:])[:, 0] == pytest.approx(
        targets[count:], abs=1e-4
    )


def test_ridge_of_one_row_predicts_its_target():
    assert fit_ridge(ROWS[:1], np.array([7.0]))(ROWS[1:3]).tolist() == [[7], [7]]


@pytest.mark.parametrize("copies", [1, 20])
def test_there_are_no_more_seeds_than_distinct_rows(copies):
    seeds = kmeans_seeds(np.repeat(ROWS[:3], copies, axis=0), 8, np.random.default_rng(0))
    assert sorted(seeds.tolist()) == sorted(ROWS[:3].tolist())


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
