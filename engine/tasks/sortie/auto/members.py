"""Training each kind of member of the blend."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.learners.forest import grow_forest
from engine.learners.forest_plans import regression
from engine.learners.gaussian_process import FITTED_ROWS, GaussianProcess, Kernel
from engine.learners.neural_net import NeuralNet
from engine.learners.ridge import fit_ridge, fit_wide_ridge
from engine.progress import Progress
from engine.tasks.sortie.auto.regressor import Member, MemberKind

FINAL_PROCESS_ROWS = 5500  # that the Gaussian process may keep in the final fit
# With a kernel's noise below this, more rows would shrink errors far below the held-out ones.
NOISELESS = 1e-3
NET_WIDTH = 64  # of each of two hidden layers
NET_LEARNING_RATE = 0.005
BATCHES_AN_EPOCH = 40  # aimed at, within the sizes below
SMALLEST_BATCH = 32
LARGEST_BATCH = 512
LARGEST_WEIGHT_DECAY = 0.03
WEIGHT_DECAY_TIMES_ROWS = 2  # more rows need less


@dataclass(frozen=True, eq=False)
class TrainingData:
    """All the rows of one training set, as the members take them."""

    features: np.ndarray
    warped: np.ndarray  # the same, after the `Warp`
    targets: np.ndarray  # standardised
    chosen: np.ndarray | None  # the indices of the features that matter, in a wide table; None for all

    @cached_property
    def chosen_features(self) -> np.ndarray:
        return self.features if self.chosen is None else self.features[:, self.chosen]

    @cached_property
    def chosen_warped(self) -> np.ndarray:
        return self.warped if self.chosen is None else self.warped[:, self.chosen]


@dataclass(frozen=True, eq=False)
class MemberTrainer:
    """Holds what is tuned once, and then shared by the folds and the final fit."""

    data: TrainingData
    kernel: Kernel
    wide_penalty: float  # of the ridge regression on all the columns of a wide table
    net_steps: int
    rng: np.random.Generator

    def train(self, kind: MemberKind, rows: np.ndarray, trees: int, progress: Progress) -> Member:
        """A member that has learnt from these rows. `trees` is the size of its forest, if it has one."""
        progress.check()
        data, targets = self.data, self.data.targets[rows]
        match kind:
            case MemberKind.LINEAR_ON_ALL_COLUMNS:
                line = fit_wide_ridge(data.warped[rows], targets, self.wide_penalty)
                return Member(kind, (line,), takes_warped=True)
            case MemberKind.GAUSSIAN_PROCESS:
                return Member(kind, (self._gaussian_process(rows),), takes_warped=True, inputs=data.chosen)
            case MemberKind.NEURAL_NET:
                return Member(
                    kind, (self._neural_net(rows, progress),), takes_warped=True, inputs=data.chosen
                )
            case MemberKind.LINEAR:
                return Member(kind, (fit_ridge(data.chosen_features[rows], targets),), inputs=data.chosen)
            case MemberKind.TREES:
                plan = regression(data.chosen_features[rows], targets)
                forest = grow_forest(plan, trees, self.rng, progress).forest
                return Member(kind, (forest,), inputs=data.chosen)
            case MemberKind.LINEAR_AND_TREES:  # trees alone cannot follow a trend outwards
                features = data.chosen_features[rows]
                trend = fit_ridge(features, targets)
                plan = regression(features, targets - trend(features)[:, 0])
                forest = grow_forest(plan, trees, self.rng, progress).forest
                return Member(kind, (forest,), trend=trend, inputs=data.chosen)

    def _gaussian_process(self, rows: np.ndarray) -> GaussianProcess:
        data = self.data
        is_final = len(rows) == len(data.targets)
        most_rows = FINAL_PROCESS_ROWS if is_final and self.kernel.noise > NOISELESS else FITTED_ROWS
        return GaussianProcess.fit(
            self.kernel, data.chosen_warped[rows], data.targets[rows], self.rng, most_rows
        )

    def _neural_net(self, rows: np.ndarray, progress: Progress) -> NeuralNet:
        from engine.learners.schedule import Schedule
        from engine.learners.supervised import fit_values

        features, targets = self.data.chosen_warped.astype(np.float32), self.data.targets[:, None]
        untrained = NeuralNet.random((features.shape[1], NET_WIDTH, NET_WIDTH, 1), "relu", "linear", self.rng)
        batch = int(np.clip(len(rows) // BATCHES_AN_EPOCH, SMALLEST_BATCH, LARGEST_BATCH))
        schedule = Schedule(self.net_steps, batch, NET_LEARNING_RATE, rows)
        weight_decay = min(LARGEST_WEIGHT_DECAY, WEIGHT_DECAY_TIMES_ROWS / len(rows))
        return fit_values(untrained, features, targets, schedule, self.rng, progress, weight_decay)
