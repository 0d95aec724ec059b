"""Scores as tables."""

from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from engine.core.formatting import percent
from engine.evaluation.metrics import Errors, Evaluation, Scores
from engine.evaluation.open_set import OpenSet
from engine.figures.scores.titles import ERROR_TITLES, INCIDENT_COUNT, ROW, UNIT_TITLES, measure_title
from engine.figures.types import Grid
from engine.messages import Message

LISTED_ROWS = 5000  # of one cell of the confusion matrix; nobody reads more
_NOT_COMPARED = ("least_deviation_percent", "zero_targets")  # they say little of a method

_MACRO_F1 = Message("Macro-F1 %")
_UNKNOWN_SHARE = Message("Unknown %")
_VERDICT_COLUMNS = (Message("Best match"), Message("Confidence %"))


class ShownAnswers(NamedTuple):
    """Codes into `Verdicts.answers`."""

    rows: list[int]
    columns: list[int]


class CellListing(NamedTuple):
    """What one cell of the confusion matrix counts."""

    grid: Grid
    indices: np.ndarray  # into the scores, for each row of the grid


def key_figures(evaluation: Evaluation) -> dict[str, float]:
    """The figures by which methods are compared, by their titles. The evaluation must have scores."""
    if evaluation.errors:
        figures = evaluation.errors.figures()
        figures["coverage"] *= 100
        return {title: figures[key] for key, title in ERROR_TITLES.items() if key not in _NOT_COMPARED}
    if evaluation.levels[0].unit == ROW:
        return _key_figures_of_log(evaluation)
    return _key_figures_of_recordings(evaluation)


def _key_figures_of_log(evaluation: Evaluation) -> dict[str, float]:
    scores = evaluation.levels[0]
    figures: dict[str, float] = {
        _MACRO_F1: percent(scores.macro_f1),
        UNIT_TITLES[ROW].accuracy: percent(scores.accuracy),
        _UNKNOWN_SHARE: percent(scores.unknown_share),
    }
    for key, value in evaluation.measures.items():
        if key != INCIDENT_COUNT:  # the same for every method
            figures[measure_title(key)] = value
    return figures


def _key_figures_of_recordings(evaluation: Evaluation) -> dict[str, float]:
    first, finest = evaluation.levels[0], evaluation.levels[-1]
    figures: dict[str, float] = {
        UNIT_TITLES[level.unit].accuracy: percent(level.accuracy) for level in evaluation.levels
    }
    figures[Message("Best match %")] = percent(first.best_match_accuracy)
    figures[_UNKNOWN_SHARE] = percent(first.unknown_share)
    figures[_MACRO_F1] = percent(finest.macro_f1)
    if rates := OpenSet.of(finest):
        figures[Message("At FAR = FRR %")] = percent(rates.accuracy_at_equal_error)
    return figures


def shown_answers(scores: Scores) -> ShownAnswers:
    """The rows and columns of the confusion matrix that are worth showing.

    Every class has both, and `unknown` has a column. The rest are shown only where they count something.
    """
    confusion, classes = scores.confusion, len(scores.verdicts.classes)
    codes = range(len(confusion))
    return ShownAnswers(
        rows=[code for code in codes if code < classes or confusion[code].any()],
        columns=[code for code in codes if code <= classes or confusion[:, code].any()],
    )


def grids(scores: Scores) -> tuple[Grid, ...]:
    """The tables that a terminal or a report shows of one level."""
    return confusion_grid(scores), class_grid(scores)


def confusion_grid(scores: Scores) -> Grid:
    """Counts by true answer (rows) and given answer (columns)."""
    answers, confusion = scores.verdicts.answers, scores.confusion
    rows, columns = shown_answers(scores)
    return Grid(
        UNIT_TITLES[scores.unit].confusion_matrix,
        (Message("True \\ verdict"), *(answers[code] for code in columns)),
        tuple((answers[code], *confusion[code, columns].tolist()) for code in rows),
    )


def class_grid(scores: Scores) -> Grid:
    """A row of scores for each answer that occurs in the truth."""
    columns = (
        Message("Class"),
        Message("Count"),
        Message("Precision %"),
        Message("Recall %"),
        Message("F1 %"),
        Message("AUROC"),
    )
    rows = tuple(
        (
            row.label,
            row.count,
            percent(row.precision),
            percent(row.recall),
            percent(row.f1),
            round(row.auroc, 3),
        )
        for row in scores.per_class()
    )
    return Grid(UNIT_TITLES[scores.unit].by_class, columns, rows, class_columns=(0,))


def cell_grid(evaluation: Evaluation, scores: Scores, true: int, given: int) -> CellListing:
    """What one cell of the confusion matrix counts. `true` and `given` are codes into the verdicts' answers."""
    indices = scores.rows_in_cell(true, given)[:LISTED_ROWS]
    verdicts, sources = scores.verdicts[indices], scores.sources[indices]
    title = Message(
        "{true} called {given}: click one to open it",
        true=verdicts.answers[true],
        given=verdicts.answers[given],
    )
    confidences = [percent(confidence) for confidence in verdicts.confidence]
    if scores.unit == ROW:
        numbered = zip((sources + 1).tolist(), verdicts.best_match, confidences, strict=True)
        return CellListing(Grid(title, (Message("Row"), *_VERDICT_COLUMNS), tuple(numbered)), indices)
    files = [PurePath(evaluation.files[source]).name for source in sources]
    starts_s = [round(float(start_s), 3) for start_s in scores.spans_s[indices, 0]]
    rows = tuple(zip(files, starts_s, verdicts.best_match, confidences, strict=True))
    return CellListing(Grid(title, (Message("File"), Message("From (s)"), *_VERDICT_COLUMNS), rows), indices)


def error_grid(errors: Errors) -> Grid:
    """Every score of a model that predicts a number."""
    figures = errors.figures()
    figures["coverage"] = percent(figures["coverage"])
    rows = tuple((title, figures[key]) for key, title in ERROR_TITLES.items())
    return Grid(Message("Scores"), (Message("Score"), Message("Value")), rows)
