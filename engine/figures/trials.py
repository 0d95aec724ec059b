"""Methods side by side."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.core.formatting import Cell, number_text
from engine.evaluation.trial import Trial
from engine.figures.scores import key_figures, measure_title
from engine.figures.types import Axis, Chart, Grid, Series
from engine.messages import Message

LEARNING_CURVES = Message("Learning curves")


def comparison_grid(trials: Sequence[Trial]) -> Grid:
    """A row for each method, and a column for each score. Over several seeds, a cell gives the mean and range."""
    figures = {trial: _figures(trial) for trial in trials}
    titles = list(dict.fromkeys(title for trial in trials for title in figures[trial]))
    rows = []
    for method in dict.fromkeys(trial.method for trial in trials):
        runs = [trial for trial in trials if trial.method == method]
        scores = [_mean_and_range([figures[run].get(title, np.nan) for run in runs]) for title in titles]
        rows.append((method, *scores, _mean_and_range([round(run.seconds, 1) for run in runs])))
    columns = (Message("Method"), *titles, Message("Seconds"))
    return Grid(Message("Methods on the same folds"), columns, tuple(rows))


def _figures(trial: Trial) -> dict[str, float]:
    """By title: the scores that every method has, and then the measures of this one."""
    return key_figures(trial.evaluation) | {
        measure_title(key): value for key, value in trial.measures.items()
    }


def _mean_and_range(values: list[float]) -> Cell:
    mean = float(np.mean(values))
    if len(values) == 1 or np.isnan(mean) or min(values) == max(values):
        return mean
    rounded = float(f"{mean:.3g}")  # three significant digits, to be shown with no exponent
    return f"{rounded:g} ({number_text(min(values))}–{number_text(max(values))})"


def loss_chart(curves: Mapping[str, Sequence[float] | np.ndarray], title: str = LEARNING_CURVES) -> Chart:
    """Each named curve of losses relative to its first value, so that different losses share one axis."""
    series = tuple(
        Series(name, np.arange(1, len(values) + 1), np.asarray(values) / (values[0] or 1))
        for name, values in curves.items()
    )
    return Chart(title, Axis(Message("Checkpoint")), Axis(Message("Relative loss")), series)


def convergence_chart(trials: Sequence[Trial]) -> Chart:
    """The last learning curve of each method's training, from its first seed."""
    first_trials: dict[str, Trial] = {}
    for trial in trials:
        if trial.curves:
            first_trials.setdefault(trial.method, trial)
    curves: dict[str, list[float]] = {}
    for method, trial in first_trials.items():
        last_curve = list(trial.curves)[-1]
        curves[Message("{method}: {curve}", method=method, curve=last_curve)] = trial.curves[last_curve]
    return loss_chart(curves, Message("Convergence"))
