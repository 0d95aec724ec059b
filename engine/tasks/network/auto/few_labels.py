"""Learning from too few labels to choose or tune anything: a forest, with one round of self-training."""

import numpy as np

from engine.evaluation.calibration import Calibration
from engine.learners.forest import Forest, grow_forest
from engine.learners.forest_plans import balanced_classes
from engine.model.interfaces import healthy_mask
from engine.pipelines.tables.codes import UNLABELLED
from engine.pipelines.tables.method import TableTrainingSet
from engine.progress import Progress
from engine.tasks.network.auto.settings import AutoSettings
from engine.tasks.network.auto.voting import Voting

FIRST_FOREST_SCALE = 3  # times the trees that were asked for; on so few rows they cost little
MOST_CANDIDATE_ROWS = 10_000  # unlabelled ones that the first forest looks at
ASSUMED_HEALTHY_ROWS = 300
# The weight of the healthy classes beside a fault's 1.
HEALTHY_PREFERENCE = 2.0  # from labels alone, which make faults seem commoner than they are
SELF_TRAINED_HEALTHY_PREFERENCE = 0.5  # the assumed rows make the forest too sure of what is healthy
TIE_BREAK = 1e-9  # so that a healthy class is chosen even where all of them have no probability


def learn_from_few_labels(
    examples: TableTrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress
) -> Voting:
    """Some of the unlabelled `examples` that look healthiest are taken to be so, and learnt from too."""
    healthy, is_labelled = healthy_mask(examples.roles), examples.labels != UNLABELLED
    features, labels = examples.features[is_labelled], examples.labels[is_labelled]
    forest, held_out_probabilities = grow_forest(
        balanced_classes(features, labels, np.arange(len(labels))),  # each row is a block
        FIRST_FOREST_SCALE * settings.trees,
        rng,
        progress.portion(0, 0.5),
    )
    calibration = Calibration.fit(held_out_probabilities, labels, biased=False)
    healthy_preference = HEALTHY_PREFERENCE
    candidates = examples.features[rng.permutation(np.flatnonzero(~is_labelled))[:MOST_CANDIDATE_ROWS]]
    if healthy.any() and len(candidates) >= len(labels):
        assumed_features, assumed_labels = _assumed_healthy(forest, candidates, healthy, rng)
        features, labels = np.vstack([features, assumed_features]), np.append(labels, assumed_labels)
        forest, _ = grow_forest(
            balanced_classes(features, labels, np.arange(len(labels))),
            settings.trees,
            rng,
            progress.portion(0.5, 1),
        )
        healthy_preference = SELF_TRAINED_HEALTHY_PREFERENCE
    # The weights are meant for the forest's own probabilities, which calibration raises to this power.
    preference = np.where(healthy, healthy_preference, 1.0) ** calibration.sharpness
    return Voting(((forest,),), calibration, preference)


def _assumed_healthy(
    forest: Forest, candidates: np.ndarray, healthy: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A random few from the healthier half of the candidates' features, and the likeliest healthy class of each."""
    probabilities = forest(candidates)
    healthier_half = np.argsort(-probabilities[:, healthy].sum(1), kind="stable")[: len(candidates) // 2]
    chosen = rng.permutation(healthier_half)[:ASSUMED_HEALTHY_ROWS]
    return candidates[chosen], (probabilities[chosen] * healthy + TIE_BREAK * healthy).argmax(1)
