"""Cross-validation and the final fit, for one method or for all of them on the same folds."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

import numpy as np

from engine.condition.events import find_events
from engine.errors import InputError
from engine.evaluation.metrics import Evaluation
from engine.evaluation.verdicts import Verdicts
from engine.evidence import counted
from engine.progress import Progress
from engine.settings import Settings
from engine.tasks.comparison import Trial
from engine.tasks.model import Model, judge
from engine.tasks.recordings.dataset import Dataset
from engine.tasks.recordings.diagnosis import Diagnosis, overall_verdict
from engine.tasks.recordings.folds import Folds, plan_folds
from engine.tasks.recordings.scoring import score_levels
from engine.tasks.recordings.stream import Windows
from engine.tasks.task import Classifier, FrontEnd, Method, healthy_mask

FEATURE_SHARE = 0.3  # of the progress bar


@dataclass(frozen=True)
class _Recipe:
    method: Method
    settings: Settings
    front_end: FrontEnd

    @classmethod
    def of(cls, dataset: Dataset, method: Method, values: Mapping[str, Any]) -> "_Recipe":
        settings = method.settings.parse(values)
        return cls(method, settings, method.front_end(settings, dataset.signals))


@dataclass(frozen=True, eq=False)
class _HeldOutBlock:
    """The windows of a recording, or of a block of its time, judged by a model that had not seen them."""

    spans_s: np.ndarray
    verdicts: Verdicts
    stranger_margins: np.ndarray


def train(
    dataset: Dataset,
    method: Method,
    values: Mapping[str, Any],
    seed: int,
    progress: Progress,
    *,
    validate: bool,
) -> Model:
    """Validate the method on folds of the data, then fit it to all of it."""
    recipe = _Recipe.of(dataset, method, values)
    windows = dataset.live_windows(recipe.front_end, progress.part(0, FEATURE_SHARE, "reading"))
    folds = _plan(dataset, [recipe], seed) if validate else Folds((), "not validated", ())
    validated = FEATURE_SHARE + (1 - FEATURE_SHARE) * len(folds.numbers) / (len(folds.numbers) + 1)
    trial = _validate(dataset, recipe, folds, seed, progress.part(FEATURE_SHARE, validated))
    final, curves = progress.part(validated, 1, "final model").recording()
    examples = dataset.training_set(windows, range(len(windows)))
    fitted = recipe.front_end, method.fit(examples, recipe.settings, np.random.default_rng(seed), final)
    model = Model.trained(dataset, method.name, recipe.settings, seed, fitted, trial, curves)
    return replace(model, channels=dataset.channel_names)


def compare(
    dataset: Dataset, values: Mapping[Method, Mapping[str, Any]], seeds: Sequence[int], progress: Progress
) -> list[Trial]:
    """Each method, with its settings, on the same folds; and all that again for each seed."""
    recipes = [_Recipe.of(dataset, method, own) for method, own in values.items()]
    trials = []
    for seed, run in progress.each(seeds):
        folds = _plan(dataset, recipes, seed)
        if not folds.numbers:
            raise InputError(
                "The recordings are too short to split, so the methods cannot be compared on them."
            )
        for recipe, step in run.each(recipes):
            dataset.live_windows(recipe.front_end, step.part(0, FEATURE_SHARE, recipe.method.name))
            trials.append(
                _validate(dataset, recipe, folds, seed, step.part(FEATURE_SHARE, 1, recipe.method.name))
            )
    return trials


def _plan(dataset: Dataset, recipes: Sequence[_Recipe], seed: int) -> Folds:
    window_s = max(recipe.front_end.window_s for recipe in recipes)
    rng = np.random.default_rng(seed)
    groups = dataset.validation_groups
    folds = plan_folds(dataset.examples, dataset.signals, dataset.labels, groups, window_s, rng)
    return replace(folds, notes=(*folds.notes, *dataset.grouping_notes))


def _validate(dataset: Dataset, recipe: _Recipe, folds: Folds, seed: int, progress: Progress) -> Trial:
    started = perf_counter()
    pieces = folds.pieces
    windows = dataset.windows(recipe.front_end, [piece.example for piece in pieces], progress.silent())
    healthy = healthy_mask(dataset.roles)
    held: dict[int, list[_HeldOutBlock]] = defaultdict(list)
    measures: dict[str, list[np.ndarray]] = defaultdict(list)
    curves: dict[str, list[float]] = {}
    for (number, fold), step in progress.each(list(enumerate(folds.numbers, 1))):
        kept = [index for index, piece in enumerate(pieces) if piece.fold != fold]
        examples = dataset.training_set([windows[i] for i in kept], [pieces[i].source for i in kept])
        if len(np.unique(examples.labels)) < len(dataset.classes):
            continue  # the rest of some class is silent
        step, curves = step.part(0, 1, f"fold {number} of {len(folds.numbers)}").recording()
        classifier = recipe.method.fit(examples, recipe.settings, np.random.default_rng([seed, number]), step)
        for piece, own in zip(pieces, windows, strict=True):
            if piece.fold != fold:
                continue
            verdicts = judge(classifier, dataset.classes, own.features, own.live)
            margins = _stranger_margins(recipe, classifier, own, dataset.labels[piece.source], healthy)
            held[piece.source].append(_HeldOutBlock(own.spans_s, verdicts, margins))
            for name, values in (
                recipe.method.measure(classifier, own.features).items() if own.live.any() else ()
            ):
                measures[name].append(values)
    sources = sorted(held)
    skipped = (
        [f"{counted(dataset.skipped, 'recording')} without a class left out."] if dataset.skipped else []
    )
    evaluation = Evaluation(
        folds.split,
        score_levels([_rejoined(dataset, source, held[source]) for source in sources], sources),
        (*folds.notes, *skipped),
        tuple(example.path.name for example in dataset.examples),
        dataset.simulated,
    )
    means = {name: float(np.concatenate(values).mean()) for name, values in measures.items()}
    return Trial(recipe.method.name, seed, evaluation, means, curves, perf_counter() - started)


def _stranger_margins(
    recipe: _Recipe, classifier: Classifier, windows: Windows, label: int, healthy: np.ndarray
) -> np.ndarray:
    """How far past the threshold each window's novelty would be if its class were unknown; NaN if that says nothing."""
    if recipe.method.as_stranger is None:
        return np.empty(0)
    margins = np.full(len(windows.live), np.nan, np.float32)
    if windows.live.any() and not healthy[label] and len(healthy) > 1:
        margins[windows.live] = (
            recipe.method.as_stranger(classifier, windows.features, label) - classifier.threshold
        )
    return margins


def _rejoined(dataset: Dataset, source: int, blocks: list[_HeldOutBlock]) -> Diagnosis:
    """One diagnosis from the held-out blocks of a recording, so that it counts once."""
    blocks = sorted(blocks, key=lambda block: block.spans_s[0, 0])
    spans_s = np.concatenate([block.spans_s for block in blocks])
    windows = Verdicts.joined([block.verdicts for block in blocks])
    healthy = healthy_mask(dataset.roles)
    return Diagnosis(
        dataset.examples[source],
        dataset.signals[source].channel.name,
        (spans_s[0, 0], spans_s[-1, 1]),
        spans_s,
        windows,
        overall_verdict(windows, healthy, find_events(dataset.task.event_rule, windows, healthy)),
        dataset.task.states(dataset.roles),
        stranger_margins=np.concatenate([block.stranger_margins for block in blocks]),
    )
