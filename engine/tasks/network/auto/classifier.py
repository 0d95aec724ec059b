"""What every network method becomes: ensembles that vote, calibrated probabilities, and novelty detectors."""

import numpy as np

from engine.core.parts import part
from engine.evaluation.calibration import Calibration
from engine.learners.sampling import balanced
from engine.model.interfaces import healthy_mask
from engine.pipelines.tables.codes import UNLABELLED
from engine.pipelines.tables.encoder import INSTANT_SERIES
from engine.pipelines.tables.method import TableTrainingSet
from engine.pipelines.tables.thinning import thinned
from engine.tasks.network.auto.novelty import NoveltyDetector, fit_novelty
from engine.tasks.network.auto.settings import NOVELTY_SHARE
from engine.tasks.network.auto.voting import Ensemble, Voting, votes

# With more healthy rows than this, unlabelled ones stay out: they may hide a fault that nobody has named.
ENOUGH_HEALTHY_ROWS = 200
MOST_UNLABELLED_ROWS = 10_000  # that are tried as healthy
MOST_REFERENCE_ROWS = 20_000  # that are copied for one detector
ROWS_A_CLASS = 2000  # at most, so that every class has its say in what is familiar, however rare it is


@part(
    "network.classifier",
    3,
    renamed={"teams": "ensembles", "normal": "healthy_novelty", "anything": "fault_novelty"},
)
class LogClassifier:
    ensembles: tuple[Ensemble, ...]  # none for a model of one class
    calibration: Calibration
    preference: np.ndarray  # weights on the classes' probabilities, in choosing the best match
    healthy: np.ndarray  # a mask over the classes
    healthy_novelty: NoveltyDetector | None  # compares a row that is called healthy with the healthy rows
    fault_novelty: NoveltyDetector  # compares any other row with the rows of all classes
    threshold: float = 1.0
    # The features that the ensembles vote on; None, as in version 1, for all. Novelty is never confined to them.
    inputs: np.ndarray | None = None

    def score(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The classes' probabilities (rows, classes) and the novelty (rows,)."""
        if self.ensembles:
            probabilities = self.calibration(votes(self.ensembles, features, self.inputs).mean(0))
        else:
            probabilities = np.ones((len(features), 1))
        is_healthy = self.healthy[(probabilities * self.preference).argmax(1)]
        novelty = np.empty(len(features), np.float32)
        for rows, detector in ((is_healthy, self.healthy_novelty), (~is_healthy, self.fault_novelty)):
            if detector and rows.any():
                novelty[rows] = detector(features[rows])
        return probabilities, novelty


def with_novelty_detectors(
    voting: Voting, examples: TableTrainingSet, budget: float, rng: np.random.Generator
) -> LogClassifier:
    """The `voting`, with detectors of rows unlike the `examples`.

    `budget` is the share of healthy rows that may be flagged, of which the detectors get `NOVELTY_SHARE`.
    """
    healthy, labels, encoder = healthy_mask(examples.roles), examples.labels, examples.encoder
    value_count = len(encoder.numbers)
    # Categories are left out, because a value never seen before is no fault in itself. So are the changes from
    # earlier rows, where faults last: the values show those, and the leap back to normal would widen the limits.
    uses_changes = encoder.uses_history and not encoder.mean_lengths
    feature_count = value_count * (INSTANT_SERIES if uses_changes else 1)

    def detector(rows: np.ndarray, flagged_share: float) -> NoveltyDetector:
        reference = examples.features[thinned(rows, MOST_REFERENCE_ROWS), :feature_count]
        return fit_novelty(reference, value_count, flagged_share, rng)

    of_all_classes = np.sort(balanced(labels, np.arange(len(labels)), ROWS_A_CLASS, rng))
    healthy_novelty = None
    if healthy.any():
        healthy_novelty = detector(_healthy_rows(voting, examples), NOVELTY_SHARE * budget)
    return LogClassifier(
        voting.ensembles,
        voting.calibration,
        voting.preference,
        healthy,
        healthy_novelty,
        fault_novelty=detector(rng.permutation(of_all_classes), 0),
        inputs=voting.inputs,
    )


def _healthy_rows(voting: Voting, examples: TableTrainingSet) -> np.ndarray:
    """Those labelled so and, where they are few, the unlabelled ones that the voting calls healthy."""
    healthy, labels = healthy_mask(examples.roles), examples.labels
    is_healthy = (labels != UNLABELLED) & healthy[labels]
    unlabelled = thinned(np.flatnonzero(labels == UNLABELLED), MOST_UNLABELLED_ROWS)
    if len(unlabelled) and is_healthy.sum() < ENOUGH_HEALTHY_ROWS and voting.ensembles:
        is_healthy[unlabelled] = healthy[voting.best_matches(examples.features[unlabelled])]
    return np.flatnonzero(is_healthy)
