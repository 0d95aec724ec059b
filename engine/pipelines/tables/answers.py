"""From rows to a model's answers, and from answers and their truth to scores."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from engine.condition.events import EventRule
from engine.condition.incidents import incident_measures
from engine.data.timeline import Timeline
from engine.evaluation.bounds import kept_within
from engine.evaluation.estimates import Estimates
from engine.evaluation.metrics import Errors, Evaluation, Scores
from engine.evaluation.verdicts import Verdicts
from engine.model.interfaces import Predictor, Regressor, RowClassifier
from engine.model.model import judge
from engine.model.task import Task
from engine.pipelines.tables.encoder import Encoder
from engine.pipelines.tables.missing import has_missing
from engine.pipelines.tables.rows import Rows
from engine.progress import Progress

MISSING_NOVELTY = 1.25  # times the threshold, so that it takes three such rows to make an event
Answers = Verdicts | Estimates


def answer(
    encoder: Encoder,
    predictor: Predictor,
    classes: tuple[str, ...],
    rows: Rows,
    places: np.ndarray,
    progress: Progress,
) -> Answers:
    """An answer for each of the `places` in `rows`. Validation, files and live logs all take this one path.

    `classes` are the predictor's, and empty for a regressor. A row that is mostly blank gets a blank answer.
    """

    def answer_batch(features: np.ndarray, batch: np.ndarray) -> Answers:
        if isinstance(predictor, Regressor):
            estimates = predictor.estimate(features, encoder.unknown_features(rows, batch))
            return kept_within(estimates, predictor.bounds, encoder.numbers, rows.numbers[batch])
        classifier = cast(RowClassifier, predictor)
        verdicts = judge(classifier, classes, features, np.ones(len(features), bool), classifier.preference)
        return _guarded(verdicts, classifier.healthy, encoder, rows, batch)

    batches: list[Answers] = []
    answered = 0
    for batch in encoder.batches(rows, places, answer_batch):
        batches.append(batch)
        answered += len(batch)
        progress.update(answered / len(places))
    return joined_answers(batches).blanked(~encoder.has_values(rows)[places])


def _guarded(
    verdicts: Verdicts, healthy: np.ndarray, encoder: Encoder, rows: Rows, places: np.ndarray
) -> Verdicts:
    """A row that is called healthy is `unknown` if something is missing from it, or if the encoder's guard objects."""
    passed = np.flatnonzero(verdicts.is_among(healthy))
    if not len(passed):
        return verdicts
    suspicion, is_missing = np.zeros(len(passed)), has_missing(encoder, rows, places[passed])
    if encoder.guard:
        suspicion = encoder.guard.departure(rows, places[passed])
        is_missing |= encoder.guard.has_frozen(rows, places[passed])
    suspicion = np.maximum(suspicion, MISSING_NOVELTY * is_missing)
    novelty = verdicts.novelty.copy()
    novelty[passed] = np.where(suspicion > 1, suspicion * verdicts.threshold, novelty[passed])
    return replace(verdicts, novelty=novelty)


def joined_answers(batches: Sequence[Answers]) -> Answers:
    """End to end. They are all of one type."""
    if isinstance(batches[0], Verdicts):
        return Verdicts.joined(cast(Sequence[Verdicts], batches))
    return Estimates.joined(cast(Sequence[Estimates], batches))


def event_rule_of(task: Task, encoder: Encoder) -> EventRule:
    """The rule that makes incidents and alarms of a model's verdicts on a log."""
    return task.event_rule.suited(to_brief_faults=encoder.faults_are_brief)


def evaluate_rows(
    rule: EventRule, answers: Answers, truth: np.ndarray, healthy: np.ndarray, timeline: Timeline, split: str
) -> Evaluation:
    """The scores of the rows that have both a `truth` and an answer, each given in the table's order.

    `healthy` is a mask over the classes, and `split` says how these rows were kept from training.
    """
    if isinstance(answers, Estimates):
        rows = np.flatnonzero(np.isfinite(truth) & np.isfinite(answers.prediction))
        return Evaluation(split, (), errors=Errors(truth[rows], answers[rows], rows) if len(rows) else None)
    rows = np.flatnonzero(truth >= 0)
    levels = (Scores("row", truth[rows], answers[rows], rows, np.empty((0, 2))),) if len(rows) else ()
    return Evaluation(split, levels, measures=incident_measures(rule, truth, answers, healthy, timeline))
