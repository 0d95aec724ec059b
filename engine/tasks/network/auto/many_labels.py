"""Learning from enough labels to choose among a forest, a neural net and boosting.

Each fold grows all three, small. What they say of the held-out rows decides which of them vote, how their
probabilities are calibrated, and where the lines between the classes lie. Only those are then grown in full.
"""

from collections.abc import Callable

import numpy as np

from engine.core.threads import in_parallel
from engine.evaluation.calibration import Calibration
from engine.evaluation.decisions import best_preference
from engine.learners.boosting import grow_boosted_trees
from engine.learners.forest import grow_forest
from engine.learners.forest_plans import balanced_classes
from engine.learners.neural_net import NeuralNet
from engine.learners.sampling import balanced
from engine.pipelines.tables.method import HeldOutVotes, TableTrainingSet
from engine.progress import Progress
from engine.tasks.network.auto.settings import GUARD_SHARE, NOVELTY_SHARE, AutoSettings
from engine.tasks.network.auto.voting import Choice, Ensemble
from engine.tasks.network.features import LARGE_ROWS

SCORED_CELLS = 2_500_000  # held-out rows times classes, on which the choice is made
SPENT_SHARE = 0.8  # of the classes' false-alarm budget; the rest is kept for drift
LEAST_GAIN = 0.02  # of the held-out error, for a learner to lose its vote

TREE_ROWS_A_CLASS = 2500  # more of a common class would add time, and little else
FOLD_TREES_DIVISOR = 10
MOST_BOOSTED_CLASSES = 20  # each has its own trees

SMALL_NET_WIDTH, LARGE_NET_WIDTH = 64, 128
SMALL_NETS = 2  # in the final model, since each is somewhat a matter of chance
SMALL_NET_STEPS_DIVISOR = 8  # a small log has been learnt by then
SMALLEST_BATCH = 128
LARGEST_BATCH = 512
BATCHES_AN_EPOCH = 500  # aimed at, within those sizes
SMALLEST_BATCH_LEARNING_RATE = 0.004
LARGER_BATCH_LEARNING_RATE = 0.01  # their gradients are less noisy
MOST_REPEATS = 20  # of a rare class's rows in an epoch
LARGEST_WEIGHT_DECAY = 1e-3
WEIGHT_DECAY_TIMES_ROWS = 3  # more rows need less


def grow_ensembles(
    labelled: TableTrainingSet,
    settings: AutoSettings,
    voters: tuple[int, ...] | None,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[Ensemble, ...]:
    """The `voters`, by their index, side by side. With None they are all the candidates, as a fold needs them."""
    features, labels = labelled.features, labelled.labels
    sample = np.sort(balanced(labels, np.arange(len(labels)), TREE_ROWS_A_CLASS, rng))
    # Beside other voters, the forest's own scatter matters less.
    trees = max(1, settings.trees // (FOLD_TREES_DIVISOR if voters is None else min(2, len(voters))))

    def forest(rng: np.random.Generator, progress: Progress) -> Ensemble:
        plan = balanced_classes(features[sample], labels[sample], np.arange(len(sample)))
        return (grow_forest(plan, trees, rng, progress).forest,)

    def net(rng: np.random.Generator, progress: Progress) -> Ensemble:
        count = SMALL_NETS if voters and not _is_large(labelled) else 1
        return tuple(_fit_net(labelled, settings, rng, step) for _, step in progress.each(range(count)))

    def boosting(rng: np.random.Generator, progress: Progress) -> Ensemble:
        """A class weighs the square root of its size, as it does for the net, however many of its rows are used."""
        weights = (np.sqrt(np.bincount(labels)) / np.bincount(labels[sample]))[labels[sample]]
        return (grow_boosted_trees(features[sample], labels[sample], weights / weights.min(), rng, progress),)

    growers: list[Callable[[np.random.Generator, Progress], Ensemble]] = [forest, net]
    if len(labelled.roles) <= MOST_BOOSTED_CLASSES:
        growers.append(boosting)
    rngs, wanted = rng.spawn(len(growers)), voters or tuple(range(len(growers)))

    def grow(index: int) -> Ensemble:
        return growers[index](rngs[index], progress if index == wanted[0] else progress.silent())

    return tuple(in_parallel(grow, wanted))


def choose(held_out: HeldOutVotes, healthy: np.ndarray, settings: AutoSettings, *, has_guard: bool) -> Choice:
    """The voters, and the lines that give them the best macro-F1 within the false-alarm budget."""
    step = 1 + len(held_out.labels) * len(healthy) // SCORED_CELLS
    votes, labels = held_out.votes[:, ::step], held_out.labels[::step]
    voters = _helpful(votes, labels)
    probabilities = votes[list(voters)].mean(0)
    calibration = Calibration.fit(probabilities, labels)
    left_share = 1 - NOVELTY_SHARE - (GUARD_SHARE if has_guard else 0)
    budget = settings.budget * min((1 - NOVELTY_SHARE) * SPENT_SHARE, left_share)
    spend = bool(settings.false_alarm_percent)
    preference = best_preference(calibration(probabilities), labels, healthy, budget, spend=spend).weights
    return Choice(voters, calibration, preference)


def _helpful(votes: np.ndarray, labels: np.ndarray) -> tuple[int, ...]:
    """All vote, unless the rest do plainly better without one. Macro-F1 would be too noisy to tell that by."""
    truth, weights = np.eye(votes.shape[2], dtype=np.float32)[labels], np.bincount(labels)[labels] ** -0.5

    def error(voters: tuple[int, ...]) -> float:
        """The Brier score, with the classes weighed as the learners weigh them."""
        return float(np.square(votes[list(voters)].mean(0) - truth).sum(1) @ weights)

    voters = tuple(range(len(votes)))
    while len(voters) > 1:
        fewer = min((tuple(each for each in voters if each != left_out) for left_out in voters), key=error)
        if error(fewer) > (1 - LEAST_GAIN) * error(voters):
            break
        voters = fewer
    return voters


def _is_large(labelled: TableTrainingSet) -> bool:
    """A fold of a large log must count as large too, and has a fifth fewer rows."""
    return len(labelled.labels) > LARGE_ROWS * 0.75


def _fit_net(
    labelled: TableTrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress
) -> NeuralNet:
    """Two hidden layers. A class's rows are repeated by the square root of its rarity."""
    from engine.learners.schedule import Schedule
    from engine.learners.supervised import fit_classes

    labels, counts = labelled.labels, np.bincount(labelled.labels)
    is_large = _is_large(labelled)
    width = LARGE_NET_WIDTH if is_large else SMALL_NET_WIDTH
    steps = settings.steps if is_large else max(1, settings.steps // SMALL_NET_STEPS_DIVISOR)
    repeats = np.sqrt(counts.max() / np.maximum(counts, 1)).round().clip(1, MOST_REPEATS).astype(int)
    batch = int(np.clip(len(labels) // BATCHES_AN_EPOCH, SMALLEST_BATCH, LARGEST_BATCH))
    learning_rate = LARGER_BATCH_LEARNING_RATE if batch > SMALLEST_BATCH else SMALLEST_BATCH_LEARNING_RATE
    schedule = Schedule(steps, batch, learning_rate, np.repeat(np.arange(len(labels)), repeats[labels]))
    untrained = NeuralNet.random(
        (labelled.features.shape[1], width, width, len(labelled.roles)), "relu", "linear", rng
    )
    weight_decay = min(LARGEST_WEIGHT_DECAY, WEIGHT_DECAY_TIMES_ROWS / len(labels))
    return fit_classes(untrained, labelled.features, labels, schedule, rng, progress, weight_decay)
