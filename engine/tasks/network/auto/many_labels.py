"""Learning from enough labels to choose between a forest, neural nets and both, on held-out blocks."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from engine.evaluation.calibration import Calibration
from engine.evaluation.decisions import best_preference
from engine.evaluation.splits import block_folds
from engine.learners.forest import grow_forest
from engine.learners.forest_plans import balanced_classes
from engine.learners.neural_net import NeuralNet
from engine.learners.sampling import balanced, with_every_class
from engine.model.interfaces import healthy_mask
from engine.pipelines.tables.method import TableTrainingSet
from engine.progress import Progress
from engine.tasks.network.auto.settings import NOVELTY_SHARE, AutoSettings
from engine.tasks.network.auto.voting import Ensemble, Voting, probabilities_of
from engine.tasks.network.features import LARGE_ROWS

BLOCKS = 12  # long ones, so that held-out scores feel the drift that a later log will bring
SCORED_CELLS = 2_500_000  # held-out rows times classes, on which the ensembles are weighed
SPENT_SHARE = 0.8  # of the classes' false-alarm budget; the rest is kept for drift
LEAST_GAIN = 0.005  # of macro-F1, for which a slower choice of ensembles is preferred

SMALL_NETS = 9
SMALL_NET_FOLDS = 3  # each net is kept from one of them
SMALL_NET_WIDTH = 64
SMALL_NET_STEPS_DIVISOR = 8  # so that together they take about the steps that were asked for

LARGE_BLOCKS = 10 * BLOCKS  # one in `BLOCKS` is held out, from all along the log
LARGE_SCORED_ROWS = 15_000
LARGE_NET_WIDTH = 128
LARGE_FOREST_TREES = 16
LARGE_FOREST_ROWS_A_CLASS = 1500

SMALLEST_BATCH = 128
LARGEST_BATCH = 512
BATCHES_AN_EPOCH = 500  # aimed at, within those sizes
SMALLEST_BATCH_LEARNING_RATE = 0.004
LARGER_BATCH_LEARNING_RATE = 0.01  # their gradients are less noisy
MOST_REPEATS = 20  # of a rare class's rows in an epoch
LARGEST_WEIGHT_DECAY = 1e-3
WEIGHT_DECAY_TIMES_ROWS = 3  # more rows need less


@dataclass(frozen=True, eq=False)
class _Candidates:
    """Ensembles, and how they did on rows that they did not learn from."""

    ensembles: tuple[Ensemble, ...]
    probabilities: tuple[np.ndarray, ...]  # (rows, classes) from each ensemble
    labels: np.ndarray  # of those rows


def learn_from_many_labels(
    labelled: TableTrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress
) -> Voting:
    """The ensemble, or both together, with the best macro-F1 within the false-alarm budget."""
    if len(labelled.labels) > LARGE_ROWS:
        candidates = _for_large_log(labelled, settings, rng, progress)
    else:
        candidates = _for_small_log(labelled, settings, rng, progress)
    healthy = healthy_mask(labelled.roles)
    if len(candidates.labels) * len(healthy) > SCORED_CELLS:
        kept = rng.permutation(len(candidates.labels))[: SCORED_CELLS // len(healthy)]
        probabilities = tuple(of_ensemble[kept] for of_ensemble in candidates.probabilities)
        candidates = _Candidates(candidates.ensembles, probabilities, candidates.labels[kept])
    return _best_voting(candidates, healthy, settings, progress)


def _best_voting(
    candidates: _Candidates, healthy: np.ndarray, settings: AutoSettings, progress: Progress
) -> Voting:
    budget = (1 - NOVELTY_SHARE) * settings.budget * SPENT_SHARE
    indices, labels = range(len(candidates.ensembles)), candidates.labels
    best, best_score = None, 0.0
    for size in range(1, len(indices) + 1):
        for chosen in combinations(indices, size):
            progress.check()
            probabilities = np.mean([candidates.probabilities[index] for index in chosen], axis=0)
            calibration = Calibration.fit(probabilities, labels)
            preference, score = best_preference(
                calibration(probabilities), labels, healthy, budget, spend=bool(settings.false_alarm_percent)
            )
            if best is None or score > best_score + LEAST_GAIN:
                ensembles = tuple(candidates.ensembles[index] for index in chosen)
                best, best_score = Voting(ensembles, calibration, preference), score
    assert best
    return best


def _for_small_log(
    labelled: TableTrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress
) -> _Candidates:
    """Every row is held out from some learners of each ensemble, so that none is lost to the choice between them."""
    features, labels = labelled.features, labelled.labels
    blocks = block_folds(labelled.groups, labels, BLOCKS)
    forest, by_forest = grow_forest(
        balanced_classes(features, labels, blocks), settings.trees, rng, progress.portion(0, 0.55)
    )
    nets, by_nets = [], np.zeros_like(by_forest)
    for number, step in progress.portion(0.55, 1).each(range(SMALL_NETS)):
        is_held_out = blocks % SMALL_NET_FOLDS == number % SMALL_NET_FOLDS
        net = _fit_net(
            labelled,
            np.flatnonzero(with_every_class(~is_held_out, labels)),
            rng,
            replace(step, on_loss=None),
            width=SMALL_NET_WIDTH,
            steps=max(1, settings.steps // SMALL_NET_STEPS_DIVISOR),
        )
        nets.append(net)
        by_nets[is_held_out] += probabilities_of(net, features[is_held_out]) * SMALL_NET_FOLDS / SMALL_NETS
    return _Candidates(((forest,), tuple(nets)), (by_forest, by_nets), labels)


def _for_large_log(
    labelled: TableTrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress
) -> _Candidates:
    """One neural net on nearly all rows, and a small forest on a sample of them."""
    features, labels = labelled.features, labelled.labels
    blocks = block_folds(labelled.groups, labels, LARGE_BLOCKS)
    is_trained_on = with_every_class(blocks % BLOCKS != BLOCKS // 2, labels)
    training_rows = np.flatnonzero(is_trained_on)
    scored_rows = rng.permutation(np.flatnonzero(~is_trained_on))[:LARGE_SCORED_ROWS]
    net = _fit_net(
        labelled, training_rows, rng, progress.portion(0, 0.9), width=LARGE_NET_WIDTH, steps=settings.steps
    )
    sample = balanced(labels, training_rows, LARGE_FOREST_ROWS_A_CLASS, rng)
    trees = min(LARGE_FOREST_TREES, settings.trees)
    plan = balanced_classes(features[sample], labels[sample], blocks[sample])
    forest = grow_forest(plan, trees, rng, progress.silent()).forest
    probabilities = tuple(probabilities_of(learner, features[scored_rows]) for learner in (net, forest))
    return _Candidates(((net,), (forest,)), probabilities, labels[scored_rows])


def _fit_net(
    labelled: TableTrainingSet,
    rows: np.ndarray,
    rng: np.random.Generator,
    progress: Progress,
    *,
    width: int,
    steps: int,
) -> NeuralNet:
    """Two hidden layers, trained on these rows. A class's rows are repeated by the square root of its rarity."""
    from engine.learners.schedule import Schedule
    from engine.learners.supervised import fit_classes

    counts = np.bincount(labelled.labels[rows])
    repeats = np.sqrt(counts.max() / np.maximum(counts, 1)).round().clip(1, MOST_REPEATS).astype(int)
    batch = int(np.clip(len(rows) // BATCHES_AN_EPOCH, SMALLEST_BATCH, LARGEST_BATCH))
    learning_rate = LARGER_BATCH_LEARNING_RATE if batch > SMALLEST_BATCH else SMALLEST_BATCH_LEARNING_RATE
    schedule = Schedule(steps, batch, learning_rate, np.repeat(rows, repeats[labelled.labels[rows]]))
    sizes = (labelled.features.shape[1], width, width, len(labelled.roles))
    untrained = NeuralNet.random(sizes, "relu", "linear", rng)
    weight_decay = min(LARGEST_WEIGHT_DECAY, WEIGHT_DECAY_TIMES_ROWS / len(rows))
    return fit_classes(untrained, labelled.features, labelled.labels, schedule, rng, progress, weight_decay)
