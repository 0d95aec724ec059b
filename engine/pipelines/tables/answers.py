"""From rows to a model's answers, and from answers and their truth to scores."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from engine.condition.events import EventRule
from engine.condition.incidents import incident_measures
from engine.data.timeline import Timeline
from engine.evaluation.estimates import Estimates
from engine.evaluation.metrics import Errors, Evaluation, Scores
from engine.evaluation.verdicts import Verdicts
from engine.model.interfaces import Predictor, Regressor, RowClassifier
from engine.model.model import judge
from engine.model.task import Task
from engine.pipelines.tables.encoder import Encoder
from engine.pipelines.tables.rows import Rows
from engine.progress import Progress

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

    def answer_batch(features: np.ndarray) -> Answers:
        if isinstance(predictor, Regressor):
            return predictor.estimate(features)
        preference = cast(RowClassifier, predictor).preference
        return judge(predictor, classes, features, np.ones(len(features), bool), preference)

    batches: list[Answers] = []
    answered = 0
    for batch in encoder.batches(rows, places, answer_batch):
        batches.append(batch)
        answered += len(batch)
        progress.update(answered / len(places))
    return joined_answers(batches).blanked(~encoder.has_values(rows)[places])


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
