"""The default sortie method: a Gaussian process, trees, a linear model and a network, blended on held-out blocks."""

from dataclasses import replace

import numpy as np

from engine.core.settings import Settings, setting
from engine.learners import settings as common
from engine.learners.forest import grow_regressor
from engine.learners.gaussian_process import FITTED_ROWS, GaussianProcess, Kernel
from engine.learners.neural_net import NeuralNet
from engine.learners.ridge import fit_ridge, fit_wide_ridge, wide_penalty
from engine.learners.screening import WIDE_COLUMNS, telling_of_numbers
from engine.pipelines.tables.encoder import plain_encoder
from engine.pipelines.tables.method import TableMethod, TableTrainingSet
from engine.progress import Progress
from engine.tasks.sortie.regressor import Member, Regressor, Warp, inner_folds, standard_targets

FEW_ROWS, FINAL_ROWS = 2000, 5500
SCORED_ROWS = 1000  # of each fold
CLOSE, SHARING = 1.3, 0.8
LEARNERS = ("Gaussian process", "trees", "linear", "linear and trees", "network")
# Joins them on a wide table, in case very many columns each matter too little to be chosen.
ON_ALL_COLUMNS = "linear, on all columns"


class AutoSettings(Settings):
    trees: int = setting(100, "Trees", "The size of each forest.", low=4, high=2000)
    steps: int = common.steps(600, "Network steps")
    tuning_steps: int = setting(
        50, "Kernel steps", "Rounds of tuning for the Gaussian process.", low=1, high=1000
    )


def _fit(
    examples: TableTrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress
) -> Regressor:
    """On small matrices, the threads of NumPy's BLAS and of SciPy's only take the cores from each other."""
    import scipy.linalg  # noqa: F401 - so that its BLAS is limited too
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1 if len(examples.labels) < FEW_ROWS else None, "blas"):
        return _blended(examples, settings, rng, progress)


def _blended(
    examples: TableTrainingSet, settings: AutoSettings, rng: np.random.Generator, progress: Progress
) -> Regressor:
    from engine.learners.descent import Schedule
    from engine.learners.supervised import fit_values

    all_rows, targets = examples.features.astype(float, copy=False), standard_targets(examples)
    warp = Warp.fit(examples.features)
    all_warped = warp(all_rows)
    is_wide = len(examples.encoder.columns) > WIDE_COLUMNS
    chosen = telling_of_numbers(all_warped, targets) if is_wide else None
    rows, warped = (all_rows, all_warped) if chosen is None else (all_rows[:, chosen], all_warped[:, chosen])
    kernel = Kernel.tuned(warped, targets, settings.tuning_steps, rng, progress.portion(0, 0.3))
    folds = inner_folds(examples, 5 if len(rows) < FEW_ROWS else 3, rng)
    penalty = wide_penalty(all_warped, targets, folds[-1]) if is_wide else 0.0

    def learn(name: str, taught: np.ndarray, trees: int, step: Progress) -> Member:
        step.check()
        if name == ON_ALL_COLUMNS:
            return Member(name, (fit_wide_ridge(all_warped[taught], targets[taught], penalty),), warped=True)
        return replace(learn_from_chosen(name, taught, trees, step), inputs=chosen)

    def learn_from_chosen(name: str, taught: np.ndarray, trees: int, step: Progress) -> Member:
        if name == "Gaussian process":
            # More rows for the final fit, unless they would shrink its errors well below the held-out ones.
            most = FINAL_ROWS if len(taught) == len(rows) and kernel.noise > 1e-3 else FITTED_ROWS
            return Member(
                name, (GaussianProcess.fit(kernel, warped[taught], targets[taught], rng, most),), warped=True
            )
        if name == "network":
            start = NeuralNet.random((rows.shape[1], 64, 64, 1), "relu", "linear", rng)
            schedule = Schedule(settings.steps, int(np.clip(len(taught) // 40, 32, 512)), 0.005, taught)
            decay = min(0.03, 2 / len(taught))
            return Member(
                name,
                (fit_values(start, warped.astype(np.float32), targets[:, None], schedule, rng, step, decay),),
                warped=True,
            )
        line = None if name == "trees" else fit_ridge(rows[taught], targets[taught])
        if name == "linear":
            return Member(name, (line,))
        # Trees alone cannot follow a trend outwards.
        left = targets[taught] - (line(rows[taught])[:, 0] if line else 0)
        return Member(name, (grow_regressor(rows[taught], left, trees, rng, step),), base=line)

    names = (ON_ALL_COLUMNS, *LEARNERS) if is_wide else LEARNERS
    scored, held = [], []
    networks: list[NeuralNet] = []
    for mask, step in progress.portion(0.3, 0.85).each(folds):
        members = [
            learn(name, np.flatnonzero(~mask), max(4, settings.trees // 4), step.silent()) for name in names
        ]
        scored.append(rng.permutation(np.flatnonzero(mask))[:SCORED_ROWS])
        scored_rows = all_rows[scored[-1]], all_warped[scored[-1]]
        held.append(np.column_stack([member(*scored_rows) for member in members]))
        networks += members[-1].learners
    found, truth = np.vstack(held), targets[np.concatenate(scored)]
    weights = _blend(found, truth)
    used = [name for name, weight in zip(names, weights, strict=True) if weight]
    final = [
        Member(name, tuple(networks), warped=True, inputs=chosen)
        if name == "network"
        else learn(name, np.arange(len(rows)), settings.trees, step)
        for name, step in progress.portion(0.85, 1).each(used)
    ]
    return Regressor.calibrated(
        examples, final, weights[weights > 0], warp, found @ weights - truth, chosen=chosen
    )


def _blend(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Weights of zero or more that sum to one, with the least held-out squared error.

    A few bad days decide that error, so the weights are drawn towards sharing among the learners that are close.
    """
    from scipy.optimize import nnls

    misses = found - truth[:, None]
    sizes = np.linalg.norm(misses, axis=0) + 1e-12
    close = sizes <= CLOSE * sizes.min()
    system = (
        np.vstack(
            [misses[:, close], np.diag(SHARING * sizes[close]), np.full(close.sum(), 100 * sizes.min())]
        )
        / sizes.min()
    )
    weights = np.zeros(len(sizes))
    weights[close] = nnls(system, np.append(np.zeros(len(system) - 1), 100))[0]
    return weights / weights.sum()


METHOD = TableMethod(
    "auto",
    "The blend of five learners that validates best.",
    AutoSettings,
    plain_encoder,
    _fit,
)
