"""What every network method becomes: learners that vote, honest probabilities, and a watch for the unfamiliar."""

from collections.abc import Sequence

import numpy as np

from engine.core.parts import part
from engine.core.settings import Settings, setting
from engine.evaluation.decisions import Calibration
from engine.learners.forest import Forest
from engine.learners.neural_net import NeuralNet, softmax
from engine.learners.sampling import balanced
from engine.model.interfaces import healthy_mask
from engine.pipelines.tables.method import TableTrainingSet
from engine.tasks.network.strangeness import Strangeness

Learner = Forest | NeuralNet
# With more normal rows than this, unlabelled ones stay out: they may hide a fault that nobody has named.
ENOUGH_NORMAL = 200
DEFAULT_BUDGET = 0.02
STRANGE_SHARE = 0.25  # of the budget goes to rows that look like no known fault, yet not normal either


class BudgetSettings(Settings):
    false_alarm_percent: float | None = setting(
        None,
        "False-alarm budget",
        "The share of normal rows that may be flagged. Left empty: whatever scores best, within 2%.",
        unit="%",
        low=0.001,
        high=50,
    )

    @property
    def budget(self) -> float:
        return self.false_alarm_percent / 100 if self.false_alarm_percent else DEFAULT_BUDGET


def probabilities_of(learner: Learner, features: np.ndarray) -> np.ndarray:
    return softmax(learner(features)) if isinstance(learner, NeuralNet) else learner(features)


@part("network.classifier", 2)
class LogClassifier:
    teams: tuple[tuple[Learner, ...], ...]  # each team's mean is one vote
    calibration: Calibration
    preference: np.ndarray  # weights on the classes' probabilities, in choosing the best match
    healthy: np.ndarray
    normal: Strangeness | None  # for rows that are called healthy
    anything: Strangeness  # for the others
    threshold: float = 1.0
    # The features that the teams vote on; None, as in version 1, for all. Strangeness is never confined to them.
    inputs: np.ndarray | None = None

    def score(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        probabilities = (
            self.calibration(vote(self.teams, features, self.inputs))
            if self.teams
            else np.ones((len(features), 1))
        )
        sound = self.healthy[(probabilities * self.preference).argmax(1)]
        novelty = np.empty(len(features), np.float32)
        for rows, strangeness in ((sound, self.normal), (~sound, self.anything)):
            if strangeness and rows.any():
                novelty[rows] = strangeness(features[rows])
        return probabilities, novelty


def vote(teams: Sequence[Sequence[Learner]], features: np.ndarray, inputs: np.ndarray | None) -> np.ndarray:
    features = features if inputs is None else features[:, inputs]
    return np.mean(
        [np.mean([probabilities_of(learner, features) for learner in team], axis=0) for team in teams], axis=0
    )


def watched(
    examples: TableTrainingSet,
    teams: Sequence[Sequence[Learner]],
    calibration: Calibration,
    preference: np.ndarray,
    budget: float,
    rng: np.random.Generator,
    inputs: np.ndarray | None = None,
) -> LogClassifier:
    """Add the watch for strange rows. Where labels are few, unlabelled rows that look normal show what normal is."""
    healthy, labels, encoder = healthy_mask(examples.roles), examples.labels, examples.encoder
    values = len(encoder.numbers)
    # Categories are left out, because a value never seen before is no fault in itself. So are the changes from
    # earlier rows, where faults last: the values show those, and the leap back to normal would blind the watch.
    width = values * (3 if encoder.history and not encoder.means else 1)
    sound, spare = (labels >= 0) & healthy[labels], np.flatnonzero(labels < 0)
    if healthy.any() and len(spare) and sound.sum() < ENOUGH_NORMAL and teams:
        spare = spare[:: 1 + len(spare) // 10_000]
        probabilities = calibration(vote(teams, examples.features[spare], inputs))
        sound[spare] = healthy[(probabilities * preference).argmax(1)]

    def strangeness(rows: np.ndarray, flagged: float) -> Strangeness:
        return Strangeness.fit(
            examples.features[rows[:: 1 + len(rows) // 20_000], :width], values, flagged, rng
        )

    # Every class has its say in what is familiar, however rare it is.
    familiar = np.sort(balanced(labels, np.arange(len(labels)), 2000, rng))
    normal = strangeness(np.flatnonzero(sound), STRANGE_SHARE * budget) if healthy.any() else None
    return LogClassifier(
        tuple(map(tuple, teams)),
        calibration,
        preference,
        healthy,
        normal,
        strangeness(rng.permutation(familiar), 0),
        inputs=inputs,
    )


def unchanged(classes: int) -> Calibration:
    return Calibration(1.0, np.zeros(classes))
