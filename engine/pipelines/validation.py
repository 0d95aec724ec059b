"""The one cross-validation, and the final fit: for one method, or for several on the same folds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Protocol

import numpy as np

from engine.condition.usual import UsualRange
from engine.core.settings import Settings
from engine.errors import InputError
from engine.evaluation.metrics import Evaluation
from engine.evaluation.trial import Trial
from engine.messages import Message
from engine.model.interfaces import Predictor, Preprocessing
from engine.model.model import Model
from engine.model.task import Method
from engine.progress import Progress

STORED_ROWS = 50_000  # of a table's validation, in the model file


@dataclass(frozen=True)
class Recipe:
    """A method with its settings."""

    method: Method
    settings: Settings


@dataclass(frozen=True)
class Fitted:
    """The two stages of a model, as one fit gives them."""

    preprocessing: Preprocessing
    predictor: Predictor


@dataclass(frozen=True)
class Provenance:
    """What a model records of its training data. `Model` describes each field."""

    task: str
    classes: tuple[str, ...]
    roles: tuple[str | None, ...]
    groups: tuple[int, ...]
    fingerprint: str
    digests: tuple[str, ...]
    simulated: bool
    channels: tuple[str, ...] = ()
    is_complex: bool = False


class Experiment(Protocol):
    """One recipe on one data set that has been split into folds."""

    @property
    def recipe(self) -> Recipe: ...

    @property
    def folds(self) -> Sequence[int]:
        """The numbers of those that are held out in turn."""

    @property
    def preparation_share(self) -> float:
        """How much of the whole work `prepare` is, for the progress bar."""

    @property
    def needs_final_fit(self) -> bool:
        """False where the last fold's model saw so much that a fit to everything would add only time."""

    def prepare(self, progress: Progress) -> None:
        """Do what all folds share, such as computing features that depend on no training."""

    def can_hold_out(self, fold: int) -> bool:
        """Whether every class is still there to learn without this fold."""

    def fit(self, held_out: int | None, rng: np.random.Generator, progress: Progress) -> Fitted:
        """Fit to all folds but `held_out`, or with None to everything."""

    def test(self, fitted: Fitted, fold: int, progress: Progress) -> None:
        """Answer for the fold that was held out, and keep the answers."""

    def scores(self) -> tuple[Evaluation, dict[str, float]]:
        """Of all the answers kept; and the method's own figures of merit."""


class Study(Protocol):
    """Labelled data that is open for training: a `RecordingStudy` or a `TableStudy`, each in its study.py."""

    @property
    def provenance(self) -> Provenance: ...

    def usual_ranges(self, progress: Progress) -> dict[str, UsualRange] | None:
        """Of the healthy data's measurements, where the task watches any beside its classifier."""

    def experiments(self, recipes: Sequence[Recipe], rng: np.random.Generator | None) -> Sequence[Experiment]:
        """One for each recipe, all on the same folds. Without `rng` there are no folds."""


def train(study: Study, recipe: Recipe, seed: int, progress: Progress, *, validate: bool) -> Model:
    """Validate the recipe on folds of the data, unless told not to, and then fit it to all of it."""
    (experiment,) = study.experiments([recipe], np.random.default_rng(seed) if validate else None)
    fits = len(experiment.folds) + experiment.needs_final_fit
    # Where the progress bar stands after the preparation, and after the validation.
    prepared = experiment.preparation_share
    validated = prepared + (1 - prepared) * len(experiment.folds) / fits
    experiment.prepare(progress.portion(0, prepared, Message("reading")))
    trial, fitted = cross_validate(experiment, seed, progress.portion(prepared, validated))
    curves = trial.curves
    if fitted is None or experiment.needs_final_fit:
        final, curves = progress.portion(validated, 1, Message("final model")).recording()
        fitted = experiment.fit(None, np.random.default_rng(seed), final)
    data = study.provenance
    return Model(
        task=data.task,
        method=recipe.method.name,
        settings=recipe.settings.model_dump(),
        seed=seed,
        classes=data.classes,
        roles=data.roles,
        groups=data.groups,
        preprocessing=fitted.preprocessing,
        predictor=fitted.predictor,
        validation=_thinned(trial.evaluation),
        measures=trial.measures,
        curves={name: np.array(values, np.float32) for name, values in curves.items()},
        fingerprint=data.fingerprint,
        digests=tuple(dict.fromkeys(data.digests)),
        simulated=data.simulated,
        channels=data.channels,
        is_complex=data.is_complex,
        usual=study.usual_ranges(progress.silent()),
    )


def compare(study: Study, recipes: Sequence[Recipe], seeds: Sequence[int], progress: Progress) -> list[Trial]:
    """Validate each recipe on the same folds; and all that again for each seed."""
    trials = []
    for seed, run in progress.each(seeds):
        for experiment, step in run.each(study.experiments(recipes, np.random.default_rng(seed))):
            if not experiment.folds:
                raise InputError(
                    Message(
                        "The labelled data is too short to split, so the methods cannot be compared on it."
                    )
                )
            name, prepared = experiment.recipe.method.name, experiment.preparation_share
            experiment.prepare(step.portion(0, prepared, name))
            trials.append(cross_validate(experiment, seed, step.portion(prepared, 1, name))[0])
    return trials


def cross_validate(experiment: Experiment, seed: int, progress: Progress) -> tuple[Trial, Fitted | None]:
    """Hold out each fold in turn. Returns the trial, and what was fitted for the last fold."""
    started, fitted = perf_counter(), None
    curves: dict[str, list[float]] = {}
    for (number, fold), step in progress.each(list(enumerate(experiment.folds, 1))):
        if experiment.can_hold_out(fold):
            stage = Message("fold {number} of {folds}", number=number, folds=len(experiment.folds))
            step, curves = step.portion(0, 1, stage).recording()
            fitted = experiment.fit(fold, np.random.default_rng([seed, number]), step)
            experiment.test(fitted, fold, step.silent())
    evaluation, measures = experiment.scores()
    trial = Trial(experiment.recipe.method.name, seed, evaluation, measures, curves, perf_counter() - started)
    return trial, fitted


def share_settings(
    methods: Sequence[Method], values: Mapping[str, object]
) -> dict[Method, dict[str, object]]:
    """Each of the `values` goes to the methods that have a setting of its name."""
    for name in values:
        if not any(name in method.settings.model_fields for method in methods):
            raise InputError(Message("None of the methods has a setting '{name}'.", name=name))
    return {
        method: {name: value for name, value in values.items() if name in method.settings.model_fields}
        for method in methods
    }


def _thinned(evaluation: Evaluation) -> Evaluation:
    """With no more of a table's rows than a model file should hold."""
    if len(evaluation.levels) != 1 or len(evaluation.levels[0].truth) <= STORED_ROWS:
        return evaluation
    (scores,) = evaluation.levels
    step = 1 + len(scores.truth) // (STORED_ROWS + 1)
    scores = replace(
        scores, truth=scores.truth[::step], verdicts=scores.verdicts[::step], sources=scores.sources[::step]
    )
    note = Message("One held-out row in {step} is scored.", step=step)
    return replace(evaluation, levels=(scores,), notes=(*evaluation.notes, note))
