"""Training each kind of member of the blend."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.learners.forest import Forest, grow_forest
from engine.learners.forest_plans import regression
from engine.learners.gaussian_process import FITTED_ROWS, GaussianProcess, Kernel
from engine.learners.neural_net import NeuralNet
from engine.learners.ridge import fit_ridge, fit_wide_ridge, wide_penalty
from engine.progress import Progress
from engine.tasks.sortie.auto.regressor import Member, MemberKind

# The kernel is tuned on a sample, since the cost grows as the cube of its rows.
TUNING_ROWS, ROWS_A_TUNING_ROW = (250, 700), 6
FINAL_PROCESS_ROWS = 5500  # that the Gaussian process may keep in the final fit
# With a kernel's noise below this, the errors lie where the sample has gaps, so the rows that it misses most are added.
# The folds and the final fit then keep the same number, or the held-out errors would say nothing of the final ones.
NOISELESS, MISSED_ROWS = 1e-3, 600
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
    ceiling: NeuralNet | None  # gives the column that the target never passes, in the targets' units

    @cached_property
    def chosen_features(self) -> np.ndarray:
        return self.features if self.chosen is None else self.features[:, self.chosen]

    @cached_property
    def chosen_warped(self) -> np.ndarray:
        return self.warped if self.chosen is None else self.warped[:, self.chosen]


@dataclass(frozen=True, eq=False)
class MemberTrainer:
    data: TrainingData
    kernel_rounds: int
    net_steps: int
    trees: int
    is_final: bool  # or else a fold's

    def train(self, kind: MemberKind, rng: np.random.Generator, progress: Progress) -> Member:
        progress.check()
        data, targets = self.data, self.data.targets
        match kind:
            case MemberKind.LINEAR_ON_ALL_COLUMNS:
                is_last_fifth = np.arange(len(targets)) >= len(targets) * 4 // 5
                line = fit_wide_ridge(data.warped, targets, wide_penalty(data.warped, targets, is_last_fifth))
                return Member(kind, (line,), takes_warped=True)
            case MemberKind.GAUSSIAN_PROCESS:
                return Member(
                    kind, (self._gaussian_process(rng, progress),), takes_warped=True, inputs=data.chosen
                )
            case MemberKind.NEURAL_NET:
                return Member(kind, (self._neural_net(rng, progress),), takes_warped=True, inputs=data.chosen)
            case MemberKind.TREES:
                return Member(kind, (self._forest(targets, rng, progress),), inputs=data.chosen)
            case MemberKind.LINEAR_AND_TREES:  # trees alone cannot follow a trend outwards
                trend = data.ceiling or fit_ridge(data.chosen_features, targets)
                forest = self._forest(targets - trend(data.chosen_features)[:, 0], rng, progress)
                return Member(kind, (forest,), trend=trend, inputs=data.chosen)
        raise ValueError(f"only stored models have a member of the kind '{kind}'")

    def _forest(self, targets: np.ndarray, rng: np.random.Generator, progress: Progress) -> Forest:
        return grow_forest(regression(self.data.chosen_features, targets), self.trees, rng, progress).forest

    def _gaussian_process(self, rng: np.random.Generator, progress: Progress) -> GaussianProcess:
        rows, targets = self.data.chosen_warped, self.data.targets
        sample = rng.permutation(len(rows))[: int(np.clip(len(rows) // ROWS_A_TUNING_ROW, *TUNING_ROWS))]
        kernel = Kernel.tuned(rows[sample], targets[sample], self.kernel_rounds, progress)
        if kernel.noise > NOISELESS:
            return GaussianProcess.fit(
                kernel, rows, targets, rng, FINAL_PROCESS_ROWS if self.is_final else FITTED_ROWS
            )
        sampled, others = np.split(rng.permutation(len(rows)), [FITTED_ROWS])
        process = GaussianProcess.fit(kernel, rows[sampled], targets[sampled], rng)
        if not len(others):
            return process
        others = others[:FINAL_PROCESS_ROWS]
        errors = np.abs(process(rows[others])[:, 0] - targets[others])
        kept = np.append(sampled, others[np.argsort(-errors)[:MISSED_ROWS]])
        return GaussianProcess.fit(kernel, rows[kept], targets[kept], rng, len(kept))

    def _neural_net(self, rng: np.random.Generator, progress: Progress) -> NeuralNet:
        from engine.learners.schedule import Schedule
        from engine.learners.supervised import fit_values

        features, targets = self.data.chosen_warped.astype(np.float32), self.data.targets[:, None]
        untrained = NeuralNet.random((features.shape[1], NET_WIDTH, NET_WIDTH, 1), "relu", "linear", rng)
        batch = int(np.clip(len(targets) // BATCHES_AN_EPOCH, SMALLEST_BATCH, LARGEST_BATCH))
        schedule = Schedule(self.net_steps, batch, NET_LEARNING_RATE, np.arange(len(targets)))
        weight_decay = min(LARGEST_WEIGHT_DECAY, WEIGHT_DECAY_TIMES_ROWS / len(targets))
        return fit_values(untrained, features, targets, schedule, rng, progress, weight_decay)
