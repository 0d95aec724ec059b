"""The default network method: a forest and small networks, chosen and weighed on held-out blocks."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from engine.core.settings import setting
from engine.evaluation.decisions import Calibration, best_preference
from engine.evaluation.splits import block_folds
from engine.learners import settings as common
from engine.learners.forest import grow_in_blocks
from engine.learners.neural_net import NeuralNet
from engine.learners.sampling import balanced, with_every_class
from engine.learners.screening import WIDE_COLUMNS, telling_of_classes
from engine.model.interfaces import healthy_mask
from engine.pipelines.tables.dataset import TableDataset
from engine.pipelines.tables.encoder import Encoder
from engine.pipelines.tables.method import TableMethod, TableTrainingSet
from engine.progress import Progress
from engine.tasks.network.classifier import (
    STRANGE_SHARE,
    BudgetSettings,
    Learner,
    LogClassifier,
    probabilities_of,
    unchanged,
    watched,
)

LARGE_ROWS, LARGE_CELLS = 40_000, 5_000_000  # labelled rows, and cells, beyond which plain features must do
FEW_LABELS = 25  # in the median class
BLOCKS = 12  # long ones, so that held-out scores feel the drift that a later log will bring
NETWORKS = 9
SCORED_CELLS = 2_500_000  # held-out rows times classes, on which the teams are weighed
WORTH_A_LEARNER = 0.005  # of macro-F1
# A trailing mean describes only a fault that lasts, and otherwise learns the rhythm of the log.
LASTING_ROWS, MEANS = 4, (3, 6, 12)
ASSUMED_NORMAL, DOUBT = 300, 0.5
Team = tuple[list[Learner], np.ndarray]  # learners, and their probabilities for held-out rows
Voting = tuple[list[list[Learner]], Calibration, np.ndarray]  # teams, their calibration, and the preference


class AutoSettings(BudgetSettings):
    trees: int = setting(160, "Trees", "The size of the forest.", low=4, high=2000)
    steps: int = common.steps(2000, "Network steps")


def _encoder(settings: AutoSettings, dataset: TableDataset, places: np.ndarray) -> Encoder:
    """History is used where the log is regular enough for "the row before" to mean something."""
    timeline = dataset.rows.timeline
    small = dataset.labelled.sum() <= LARGE_ROWS and dataset.rows.numbers.size <= LARGE_CELLS
    history = False
    if small and timeline.time_s is not None and len(places) >= 200:
        steps_s = np.diff(timeline.time_s)[np.diff(timeline.first) == 0]
        history = len(steps_s) > len(places) / 2 and bool(
            np.mean(np.abs(steps_s - np.median(steps_s)) < 0.25 * np.median(steps_s)) > 0.6
        )
    faulty = np.flatnonzero(dataset.labelled[places] & ~dataset.is_healthy[places])
    breaks = (np.diff(places[faulty]) > 1) | (np.diff(dataset.targets[places[faulty]]) != 0)
    lasting = np.median(np.diff([-1, *np.flatnonzero(breaks), len(faulty) - 1])) >= LASTING_ROWS
    return Encoder.fit(
        dataset, places, summarised=bool(small), history=history, means=MEANS if history and lasting else ()
    )


def _fit(
    examples: TableTrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress
) -> LogClassifier:
    if len(examples.roles) == 1:
        progress.update(0)
        return watched(examples, (), unchanged(1), np.ones(1), settings.budget, rng)
    labelled = examples.labels >= 0
    inputs, taught = None, examples
    if len(examples.encoder.columns) > WIDE_COLUMNS:
        inputs = telling_of_classes(_only(examples, labelled).features, examples.labels[labelled])
        taught = replace(examples, features=examples.features.take(inputs, axis=1))
    known = _only(taught, labelled)
    if np.median(np.bincount(known.labels)) < FEW_LABELS:
        voting = _from_few(taught, known, settings, rng, progress)
    else:
        voting = _from_many(known, settings, rng, progress)
    return watched(examples, *voting, settings.budget, rng, inputs)


def _only(examples: TableTrainingSet, mask: np.ndarray) -> TableTrainingSet:
    """The rows of the mask, with no copy where that is all of them."""
    return examples if mask.all() else examples[mask]


def _from_many(
    known: TableTrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress
) -> Voting:
    """The team, or both together, that scores best on held-out blocks."""
    healthy = healthy_mask(known.roles)
    blocks = block_folds(known.groups, known.labels, BLOCKS * (10 if len(known.labels) > LARGE_ROWS else 1))
    rows, teams = (_large_teams if len(blocks) > LARGE_ROWS else _small_teams)(
        known, blocks, settings, rng, progress
    )
    if len(rows) * len(healthy) > SCORED_CELLS:
        kept = rng.permutation(len(rows))[: SCORED_CELLS // len(healthy)]
        rows, teams = rows[kept], [(learners, found[kept]) for learners, found in teams]
    labels = known.labels[rows]
    budget = (1 - STRANGE_SHARE) * settings.budget * 0.8  # a little is kept for drift
    best = None
    for chosen in (chosen for size in range(1, len(teams) + 1) for chosen in combinations(teams, size)):
        progress.check()
        held = np.mean([found for _, found in chosen], axis=0)
        calibration = Calibration.fit(held, labels)
        preference, score = best_preference(
            calibration(held), labels, healthy, budget, spend=bool(settings.false_alarm_percent)
        )
        if best is None or score > best[0] + WORTH_A_LEARNER:
            best = score, [learners for learners, _ in chosen], calibration, preference
    assert best
    return best[1:]


def _small_teams(
    known: TableTrainingSet,
    blocks: np.ndarray,
    settings: AutoSettings,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[np.ndarray, list[Team]]:
    """Every row is held out from some members of each team, so that none is lost to the choice between them."""
    forest, by_forest = grow_in_blocks(
        known.features, known.labels, blocks, settings.trees, rng, progress.portion(0, 0.55)
    )
    networks: list[Learner] = []
    by_networks = np.zeros_like(by_forest)
    for member, step in progress.portion(0.55, 1).each(range(NETWORKS)):
        unseen = blocks % 3 == member % 3
        taught = np.flatnonzero(with_every_class(~unseen, known.labels))
        networks.append(
            _network(known, taught, 64, 128, max(1, settings.steps // 8), rng, replace(step, on_loss=None))
        )
        by_networks[unseen] += probabilities_of(networks[-1], known.features[unseen]) * 3 / NETWORKS
    return np.arange(len(blocks)), [([forest], by_forest), (networks, by_networks)]


def _large_teams(
    known: TableTrainingSet,
    blocks: np.ndarray,
    settings: AutoSettings,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[np.ndarray, list[Team]]:
    """One network on nearly all rows. A small forest takes its place, or joins it, only if that scores better."""
    unseen = ~with_every_class(blocks % BLOCKS != BLOCKS // 2, known.labels)
    taught, rows = np.flatnonzero(~unseen), rng.permutation(np.flatnonzero(unseen))[:15_000]
    network = _network(
        known,
        taught,
        128,
        int(np.clip(len(taught) // 500, 128, 512)),
        settings.steps,
        rng,
        progress.portion(0, 0.9),
    )
    sample = balanced(known.labels, taught, 1500, rng)
    forest = grow_in_blocks(
        known.features[sample],
        known.labels[sample],
        blocks[sample],
        min(16, settings.trees),
        rng,
        progress.silent(),
    )[0]
    return rows, [
        ([learner], probabilities_of(learner, known.features[rows])) for learner in (network, forest)
    ]


def _network(
    known: TableTrainingSet,
    rows: np.ndarray,
    width: int,
    batch: int,
    steps: int,
    rng: np.random.Generator,
    progress: Progress,
) -> NeuralNet:
    """Rare classes are drawn more often, in proportion to the square root of their share."""
    from engine.learners.descent import Schedule
    from engine.learners.supervised import fit_classes

    counts = np.bincount(known.labels[rows])
    repeats = np.sqrt(counts.max() / np.maximum(counts, 1)).round().clip(1, 20).astype(int)
    start = NeuralNet.random((known.features.shape[1], width, width, len(known.roles)), "relu", "linear", rng)
    schedule = Schedule(
        steps, batch, 0.01 if batch > 128 else 0.004, np.repeat(rows, repeats[known.labels[rows]])
    )
    return fit_classes(
        start, known.features, np.maximum(known.labels, 0), schedule, rng, progress, min(1e-3, 3 / len(rows))
    )


def _from_few(
    examples: TableTrainingSet,
    known: TableTrainingSet,
    settings: AutoSettings,
    rng: np.random.Generator,
    progress: Progress,
) -> Voting:
    """Too few labels to choose or tune anything. The unlabelled rows that look most normal are taken as normal."""
    healthy, features, labels = healthy_mask(examples.roles), known.features, known.labels
    forest, held = grow_in_blocks(
        features, labels, np.arange(len(labels)), 3 * settings.trees, rng, progress.portion(0, 0.5)
    )
    calibration, preference = Calibration.fit(held, labels, biased=False), np.where(healthy, 2.0, 1.0)
    spare = examples.features[rng.permutation(np.flatnonzero(examples.labels < 0))[:10_000]]
    if healthy.any() and len(spare) >= len(labels):
        found = forest(spare)
        surest = rng.permutation(np.argsort(-found[:, healthy].sum(1), kind="stable")[: len(spare) // 2])[
            :ASSUMED_NORMAL
        ]
        features = np.vstack([features, spare[surest]])
        labels = np.append(labels, (found[surest] * healthy + 1e-9 * healthy).argmax(1))
        forest = grow_in_blocks(
            features, labels, np.arange(len(labels)), settings.trees, rng, progress.portion(0.5, 1)
        )[0]
        preference = np.where(healthy, DOUBT, 1.0)  # those rows make the forest too sure of what is normal
    return [[forest]], calibration, preference**calibration.sharpness


METHOD = TableMethod("auto", "Trees or a network, whichever validates better.", AutoSettings, _encoder, _fit)
