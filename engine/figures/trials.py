"""Methods side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from engine.core.formatting import Cell, number_text
from engine.evaluation.trial import Trial
from engine.figures.scores import key_figures
from engine.figures.types import Axis, Chart, Grid, Series


def comparison_grid(trials: Sequence[Trial]) -> Grid:
    """A row for each method. Over several seeds, a cell gives the mean and the range."""
    figures = [key_figures(trial.evaluation) | trial.measures for trial in trials]
    figures = [own | {"Seconds": round(trial.seconds, 1)} for own, trial in zip(figures, trials, strict=True)]
    names = sorted(dict.fromkeys(name for own in figures for name in own), key=lambda name: name == "Seconds")
    rows = []
    for method in dict.fromkeys(trial.method for trial in trials):
        runs = [own for own, trial in zip(figures, trials, strict=True) if trial.method == method]
        rows.append((method, *(_spread([own.get(name, np.nan) for own in runs]) for name in names)))
    return Grid("Methods on the same folds", ("Method", *names), tuple(rows))


def _spread(values: list[float]) -> Cell:
    mean = float(np.mean(values))
    if len(values) == 1 or np.isnan(mean) or min(values) == max(values):
        return mean
    return f"{float(f'{mean:.3g}'):g} ({number_text(min(values))}–{number_text(max(values))})"


def loss_chart(curves: Mapping[str, Any], title: str = "Learning curves") -> Chart:
    """Each loss relative to its first value, so that different losses share one axis."""
    series = tuple(
        Series(name, np.arange(1, len(values) + 1), np.asarray(values) / (values[0] or 1))
        for name, values in curves.items()
    )
    return Chart(title, Axis("Checkpoint"), Axis("Relative loss"), series)


def convergence_chart(trials: Sequence[Trial]) -> Chart:
    """The last stage of each method's training, from the first seed."""
    stages = {trial.method: list(trial.curves.items())[-1] for trial in reversed(trials) if trial.curves}
    return loss_chart(
        {f"{method}: {name}": values for method, (name, values) in reversed(stages.items())}, "Convergence"
    )
