"""The default sortie method: a Gaussian process, trees and a neural net, blended on the validation's own folds.

Each fold trains all the candidates. What they say of its held-out rows gives their weights and the interval, and
only those with a weight are then trained on all the rows.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.core.settings import Settings, setting
from engine.core.threads import in_parallel
from engine.evaluation.bounds import learn_bounds
from engine.learners import settings as common
from engine.learners.neural_net import NeuralNet
from engine.learners.ridge import linear_net
from engine.learners.screening import WIDE_COLUMNS, screen_for_numbers
from engine.messages import Message
from engine.pipelines.tables.encoder import VALUE_SERIES, Encoder
from engine.pipelines.tables.encoder_fitting import plain_encoder
from engine.pipelines.tables.method import HeldOutVotes, TableMethod, TableTrainingSet, Tuning
from engine.progress import Progress
from engine.tasks.sortie.auto.assembly import assembled, calibrated, standard_targets, target_scale
from engine.tasks.sortie.auto.members import MemberTrainer, TrainingData
from engine.tasks.sortie.auto.regressor import BlendRegressor, Member, MemberKind
from engine.tasks.sortie.features.warp import Warp

KINDS = (MemberKind.GAUSSIAN_PROCESS, MemberKind.TREES, MemberKind.LINEAR_AND_TREES)
FEWEST_NET_ROWS = 2000  # on fewer, a neural net adds time and nothing else
FOLD_FOREST_DIVISOR = 5  # a fold's forests only have to rank the members, so they are smaller
FEWEST_TREES = 4
# The final model has more rows and more trees than a fold's, and so smaller errors than the held-out ones.
FINAL_ERROR_SHARE = 0.9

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


def _fit(
    examples: TableTrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress
) -> BlendRegressor:
    """A fold's model has all the candidates. The final one has those that the folds have given a weight."""
    kinds, held_out = _candidates(examples), examples.held_out
    if held_out is None:
        fold_trees = max(FEWEST_TREES, settings.trees // FOLD_FOREST_DIVISOR)
        return _blend_of(kinds, examples, settings.changed(trees=fold_trees), rng, progress)
    weights = _blend_weights(held_out.votes.T, held_out.labels)
    wanted = [kinds[index] for index in np.flatnonzero(weights)]
    regressor = _weighed(
        examples.encoder, _blend_of(wanted, examples, settings, rng, progress), held_out, weights
    )
    if _is_wide(examples):  # it has chosen its columns anew, and may have done worse than the folds
        return regressor
    return replace(
        regressor, interval=replace(regressor.interval, shape=FINAL_ERROR_SHARE * regressor.interval.shape)
    )


def _blend_of(
    kinds: Sequence[MemberKind],
    examples: TableTrainingSet,
    settings: AutoSettings,
    rng: np.random.Generator,
    progress: Progress,
) -> BlendRegressor:
    """Its members are trained side by side, and the threads of SciPy's BLAS would only take the cores from them."""
    import scipy.linalg  # noqa: F401 - so that its BLAS is there to be limited
    from threadpoolctl import threadpool_limits

    features, targets = examples.features.astype(float, copy=False), standard_targets(examples)
    warp = Warp.fit(features)
    warped = warp(features)
    if _is_wide(examples):
        data = TrainingData(features, warped, targets, screen_for_numbers(warped, targets), ceiling=None)
    else:
        data = TrainingData(features, warped, targets, None, _ceiling(examples))
    is_final = examples.held_out is not None
    trainer = MemberTrainer(data, settings.tuning_steps, settings.steps, settings.trees, is_final)
    candidates = _candidates(examples)
    rngs = dict(zip(candidates, rng.spawn(len(candidates)), strict=True))

    def train(kind: MemberKind) -> Member:
        return trainer.train(kind, rngs[kind], progress if kind is kinds[0] else progress.silent())

    with threadpool_limits(1, "blas"):
        return assembled(examples, list(in_parallel(train, kinds)), warp, rng, data.chosen)


def _is_wide(examples: TableTrainingSet) -> bool:
    return len(examples.encoder.columns) > WIDE_COLUMNS


def _candidates(examples: TableTrainingSet) -> tuple[MemberKind, ...]:
    """They depend on the whole table, and not on a fold's share of it, so that all folds have the same."""
    kinds: tuple[MemberKind, ...] = KINDS
    if len(examples.rows) >= FEWEST_NET_ROWS:
        kinds += (MemberKind.NEURAL_NET,)
    if _is_wide(examples):  # very many columns may each matter too little to be chosen
        kinds += (MemberKind.LINEAR_ON_ALL_COLUMNS,)
    return kinds


def _ceiling(examples: TableTrainingSet) -> NeuralNet | None:
    """Where a column such as the schedule caps the target, what is left to learn is the shortfall."""
    encoder = examples.encoder
    for bound in learn_bounds(encoder.numbers, examples.rows.numbers[examples.sources], examples.labels):
        if bound.is_ceiling and bound.column:
            column, (mean, spread) = encoder.numbers.index(bound.column), target_scale(examples)
            slopes = np.zeros(examples.features.shape[1])
            slopes[column] = encoder.spreads[VALUE_SERIES, column] / spread
            return linear_net(slopes, (encoder.centres[VALUE_SERIES, column] - mean) / spread)
    return None


def _votes(regressor: BlendRegressor, features: np.ndarray) -> np.ndarray:
    """In the target's own units, which all folds share."""
    return regressor.target_mean + regressor.target_spread * regressor.votes(features)


def _tuned(
    encoder: Encoder, regressor: BlendRegressor, held_out: HeldOutVotes, _: AutoSettings
) -> BlendRegressor:
    """A fold's model, with the weights and the interval that the other folds give it."""
    weights = _blend_weights(held_out.votes.T, held_out.labels)
    members = tuple(regressor.members[index] for index in np.flatnonzero(weights))
    return _weighed(encoder, replace(regressor, members=members), held_out, weights)


def _weighed(
    encoder: Encoder, regressor: BlendRegressor, held_out: HeldOutVotes, weights: np.ndarray
) -> BlendRegressor:
    """`weights` are of all the candidates, and the regressor's members are those that have any."""
    features, weighed = (
        encoder(held_out.rows, held_out.places),
        replace(regressor, weights=weights[weights > 0]),
    )
    return calibrated(weighed, features, weights @ held_out.votes, held_out.labels)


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
    "auto",
    Message("The blend of a Gaussian process, trees and a neural net that validates best."),
    AutoSettings,
    plain_encoder,
    _fit,
    Tuning(lambda dataset: True, _votes, _tuned),
)
