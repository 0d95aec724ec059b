"""Validation and the final fit on a table, for one method or for all of them on the same folds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np

from engine.errors import InputError
from engine.evaluation.metrics import Evaluation
from engine.progress import Progress
from engine.settings import Settings
from engine.tasks.comparison import Trial
from engine.tasks.model import Model
from engine.tasks.tables.dataset import TableDataset, TableFolds
from engine.tasks.tables.encoder import Encoder
from engine.tasks.tables.outcome import answer, evaluate_rows
from engine.tasks.task import Method, TrainingSet, healthy_mask

STORED_ROWS = 50_000  # of the validation, in the model file
UNLABELLED_ROWS = 300_000
AMPLE_ROWS = (
    250_000  # with so many labels, the validated model is kept: a second fit would add nothing but time
)


def train(
    dataset: TableDataset,
    method: Method,
    values: Mapping[str, Any],
    seed: int,
    progress: Progress,
    *,
    validate: bool,
) -> Model:
    settings, folds = method.settings.parse(values), dataset.folds(np.random.default_rng(seed))
    if not validate:
        folds = replace(folds, numbers=[], split="not validated", notes=())
    refit = len(folds.numbers) != 1 or dataset.labelled.sum() < AMPLE_ROWS
    validated = len(folds.numbers) / (len(folds.numbers) + refit)
    trial, fitted = _validate(dataset, method, settings, folds, seed, progress.part(0, validated))
    curves = trial.curves
    if refit:
        final, curves = progress.part(validated, 1, "final model").recording()
        fitted = _fit(dataset, method, settings, dataset.usable, np.random.default_rng(seed), final)
    return Model.trained(dataset, method.name, settings, seed, fitted, _thinned(trial), curves)


def compare(
    dataset: TableDataset,
    values: Mapping[Method, Mapping[str, Any]],
    seeds: Sequence[int],
    progress: Progress,
) -> list[Trial]:
    chosen = [(method, method.settings.parse(own)) for method, own in values.items()]
    trials = []
    for seed, run in progress.each(seeds):
        folds = dataset.folds(np.random.default_rng(seed))
        if not folds.numbers:
            raise InputError(
                "There are too few labelled rows to split, so the methods cannot be compared on them."
            )
        for (method, settings), step in run.each(chosen):
            trials.append(_validate(dataset, method, settings, folds, seed, step.part(0, 1, method.name))[0])
    return trials


def _fit(
    dataset: TableDataset,
    method: Method,
    settings: Settings,
    allowed: np.ndarray,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[Encoder, Any]:
    spare = np.flatnonzero(allowed & ~dataset.labelled)
    places = np.sort(
        np.append(np.flatnonzero(allowed & dataset.labelled), spare[:: 1 + len(spare) // UNLABELLED_ROWS])
    )
    encoder = method.front_end(settings, dataset, places)
    progress.check()
    examples = TrainingSet(
        encoder(dataset.rows, places),
        dataset.targets[places],
        dataset.units[places],
        places,
        dataset.roles,
        encoder,
    )
    return encoder, method.fit(examples, settings, rng, progress)


def _validate(
    dataset: TableDataset,
    method: Method,
    settings: Settings,
    folds: TableFolds,
    seed: int,
    progress: Progress,
) -> tuple[Trial, Any]:
    """The trial, and what was fitted in its last fold."""
    fitted = None
    started, order = perf_counter(), dataset.rows.timeline.order
    answers: list[Any] = []
    held = []
    curves: dict[str, list[float]] = {}
    for (number, fold), step in progress.each(list(enumerate(folds.numbers, 1))):
        step, curves = step.part(0, 1, f"fold {number} of {len(folds.numbers)}").recording()
        held.append(np.flatnonzero(folds.of_rows == fold))
        allowed = dataset.usable & (folds.of_rows != fold)
        if dataset.schema.choices.group:  # the unlabelled rows of a held-out group are held out with it
            allowed &= dataset.labelled | ~np.isin(dataset.units, dataset.units[held[-1]])
        fitted = _fit(dataset, method, settings, allowed, np.random.default_rng([seed, number]), step)
        answers.append(answer(*fitted, dataset.classes, dataset.rows, held[-1], step.silent()))
    evaluation = Evaluation(folds.split, ())
    if held:
        places = np.concatenate(held)
        truth = np.full(len(order), -1 if dataset.classes else np.nan)
        where = np.zeros(len(order), int)
        truth[order[places]], where[order[places]] = dataset.targets[places], np.arange(len(places))
        healthy = healthy_mask(dataset.roles)
        evaluation = evaluate_rows(
            dataset.task,
            type(answers[0]).joined(answers)[where],
            truth,
            healthy,
            dataset.rows.timeline,
            folds.split,
        )
    evaluation = replace(evaluation, notes=(*folds.notes, *dataset.schema.notes), simulated=dataset.simulated)
    return Trial(method.name, seed, evaluation, {}, curves, perf_counter() - started), fitted


def _thinned(trial: Trial) -> Trial:
    evaluation = trial.evaluation
    if not evaluation.levels or (step := 1 + len(evaluation.levels[0].truth) // (STORED_ROWS + 1)) == 1:
        return trial
    scores = evaluation.levels[0]
    scores = replace(
        scores, truth=scores.truth[::step], verdicts=scores.verdicts[::step], sources=scores.sources[::step]
    )
    notes = (*evaluation.notes, f"One held-out row in {step} is scored.")
    return replace(trial, evaluation=replace(evaluation, levels=(scores,), notes=notes))
