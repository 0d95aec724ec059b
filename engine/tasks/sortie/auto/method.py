"""The default sortie method: a Gaussian process, trees, a linear model and a neural net, blended on held-out blocks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.core.settings import Settings, setting
from engine.learners import settings as common
from engine.learners.gaussian_process import Kernel
from engine.learners.ridge import wide_penalty
from engine.learners.screening import WIDE_COLUMNS, screen_for_numbers
from engine.messages import Message
from engine.pipelines.tables.encoder_fitting import plain_encoder
from engine.pipelines.tables.method import TableMethod, TableTrainingSet
from engine.progress import Progress
from engine.tasks.sortie.auto.members import MemberTrainer, TrainingData
from engine.tasks.sortie.auto.regressor import (
    BlendRegressor,
    Member,
    MemberKind,
    calibrated_regressor,
    inner_folds,
    standard_targets,
)
from engine.tasks.sortie.features.warp import Warp

KINDS = (
    MemberKind.GAUSSIAN_PROCESS,
    MemberKind.TREES,
    MemberKind.LINEAR,
    MemberKind.LINEAR_AND_TREES,
    MemberKind.NEURAL_NET,
)
# A wide table gets one more, in case very many columns each matter too little to be chosen.
WIDE_KINDS = (MemberKind.LINEAR_ON_ALL_COLUMNS, *KINDS)

FEW_ROWS = 2000
FOLDS_OF_FEW_ROWS = 5
FOLDS_OF_MANY_ROWS = 3
SCORED_ROWS = 1000  # of each fold
FOLD_FOREST_DIVISOR = 4  # a fold's forests only have to rank the members, so they are smaller
FEWEST_TREES = 4

CLOSE_ERROR_RATIO = 1.3  # a member whose held-out error is more than so many times the best gets no weight
SHARING = 0.8  # the ridge on a member's weight, as a share of its error
SUM_STIFFNESS = 100  # the weight of the equation which says that the weights sum to one
TINY_ERROR = 1e-12  # so that a perfect member's can be divided by


class AutoSettings(Settings):
    trees: int = setting(
        100, Message("Trees"), Message("The size of each forest."), low=FEWEST_TREES, high=2000
    )
    steps: int = common.steps(600, Message("Neural net steps"))
    tuning_steps: int = setting(
        50, Message("Kernel steps"), Message("Rounds of tuning for the Gaussian process."), low=1, high=1000
    )


@dataclass(frozen=True, eq=False)
class _HeldOut:
    """What the inner folds gave."""

    predictions: np.ndarray  # (rows, kinds)
    targets: np.ndarray  # of those rows
    neural_nets: Member  # those of all the folds together, which serve as the final member of their kind


def _fit(
    examples: TableTrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress
) -> BlendRegressor:
    """On small matrices, the threads of NumPy's BLAS and of SciPy's only take the cores from each other."""
    import scipy.linalg  # noqa: F401 - so that its BLAS is limited too
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1 if len(examples.labels) < FEW_ROWS else None, "blas"):
        return _fit_blend(examples, settings, rng, progress)


def _fit_blend(
    examples: TableTrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress
) -> BlendRegressor:
    """Weigh the kinds of member on inner folds, and then fit those that got any weight to all the rows."""
    features, targets = examples.features.astype(float, copy=False), standard_targets(examples)
    warp = Warp.fit(examples.features)
    warped = warp(features)
    is_wide = len(examples.encoder.columns) > WIDE_COLUMNS
    data = TrainingData(features, warped, targets, screen_for_numbers(warped, targets) if is_wide else None)

    kernel = Kernel.tuned(data.chosen_warped, targets, settings.tuning_steps, rng, progress.portion(0, 0.3))
    folds = inner_folds(examples, FOLDS_OF_FEW_ROWS if len(targets) < FEW_ROWS else FOLDS_OF_MANY_ROWS, rng)
    penalty = wide_penalty(warped, targets, folds[-1]) if is_wide else 0.0
    trainer = MemberTrainer(data, kernel, penalty, settings.steps, rng)

    kinds = WIDE_KINDS if is_wide else KINDS
    fold_trees = max(FEWEST_TREES, settings.trees // FOLD_FOREST_DIVISOR)
    held_out = _try_on_folds(trainer, kinds, folds, fold_trees, progress.portion(0.3, 0.85))
    weights = _blend_weights(held_out.predictions, held_out.targets)

    used_kinds = [kind for kind, weight in zip(kinds, weights, strict=True) if weight]
    members = [
        held_out.neural_nets
        if kind is MemberKind.NEURAL_NET
        else trainer.train(kind, np.arange(len(targets)), settings.trees, step)
        for kind, step in progress.portion(0.85, 1).each(used_kinds)
    ]
    residuals = held_out.predictions @ weights - held_out.targets
    return calibrated_regressor(examples, members, weights[weights > 0], warp, residuals, chosen=data.chosen)


def _try_on_folds(
    trainer: MemberTrainer,
    kinds: Sequence[MemberKind],
    folds: Sequence[np.ndarray],
    trees: int,
    progress: Progress,
) -> _HeldOut:
    data = trainer.data
    predictions, targets, nets = [], [], []
    for is_held_out, step in progress.each(folds):
        training_rows = np.flatnonzero(~is_held_out)
        members = {kind: trainer.train(kind, training_rows, trees, step.silent()) for kind in kinds}
        scored = trainer.rng.permutation(np.flatnonzero(is_held_out))[:SCORED_ROWS]
        features, warped = data.features[scored], data.warped[scored]
        predictions.append(np.column_stack([member(features, warped) for member in members.values()]))
        targets.append(data.targets[scored])
        nets.append(members[MemberKind.NEURAL_NET])
    all_nets = replace(nets[0], learners=tuple(net for member in nets for net in member.learners))
    return _HeldOut(np.vstack(predictions), np.concatenate(targets), all_nets)


def _blend_weights(predictions: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Weights of zero or more on the columns of `predictions`, which sum to one, with the least squared error.

    A few bad days decide that error, so a ridge draws the weights towards sharing among the members that are close.
    """
    from scipy.optimize import nnls

    residuals = predictions - targets[:, None]
    errors = np.linalg.norm(residuals, axis=0) + TINY_ERROR
    is_close = errors <= CLOSE_ERROR_RATIO * errors.min()
    ridge = np.diag(SHARING * errors[is_close])
    sum_of_weights = np.full(is_close.sum(), SUM_STIFFNESS * errors.min())
    equations = np.vstack([residuals[:, is_close], ridge, sum_of_weights]) / errors.min()
    right_side = np.append(np.zeros(len(equations) - 1), SUM_STIFFNESS)
    weights = np.zeros(len(errors))
    weights[is_close] = nnls(equations, right_side)[0]
    return weights / weights.sum()


AUTO = TableMethod(
    "auto", Message("The blend of five learners that validates best."), AutoSettings, plain_encoder, _fit
)
