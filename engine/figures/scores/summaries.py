"""Scores in a line or a sentence."""

import numpy as np

from engine.core.formatting import number_text, percent
from engine.evaluation.metrics import Errors, Evaluation, Scores
from engine.evaluation.open_set import OpenSet
from engine.figures.scores.titles import RECORDING, ROW, WINDOW, measure_title
from engine.messages import Message, facts, sentences


def headline(evaluation: Evaluation) -> str:
    """The main scores, with their counts. For a log, macro-F1 comes first, because accuracy hides rare faults."""
    if evaluation.errors:
        return _error_headline(evaluation.errors)
    if not evaluation.levels:
        return Message("Not validated")
    first, *others = evaluation.levels
    if first.unit == ROW and len(np.unique(first.truth)) == 1:
        return Message(
            "All rows have one label, so finding faults is untested; {accuracy}",
            accuracy=_how_many_right(first),
        )
    line = _how_many_right(first)
    if first.unit == ROW:
        line = Message("Macro-F1 {score:g}%; {accuracy}", score=percent(first.macro_f1), accuracy=line)
    for level in others:
        line = Message("{first}; {second}", first=line, second=_how_many_right(level))
    return line


def measures_text(evaluation: Evaluation) -> str:
    """The task's own measures, such as the share of incidents caught, on one line."""
    return facts(
        *(
            Message("{measure}: {value}", measure=measure_title(key), value=number_text(value))
            for key, value in evaluation.measures.items()
        )
    )


def counts(evaluation: Evaluation) -> str:
    """How much was scored, such as "12 recordings, 480 windows"."""
    if evaluation.errors:
        return _how_many(ROW, len(evaluation.errors.truth))
    return Message(
        "{counts}", counts=[_how_many(level.unit, len(level.truth)) for level in evaluation.levels]
    )


def conditions(evaluation: Evaluation) -> str:
    """What must be said wherever the scores are shown: simulated data, the split and its caveats."""
    return sentences(
        Message("Simulated data.") if evaluation.simulated else "",
        Message("Split: {split}.", split=evaluation.split),
        *evaluation.notes,
    )


def threshold_words(rates: OpenSet, threshold: float) -> Message:
    """The error rates against strangers at one `threshold` of novelty, beside the accuracy where they are equal."""
    false_accepts, false_rejects, accuracy = rates.at(threshold)
    return Message(
        "FAR {far:g}%, FRR {frr:g}%, accuracy {accuracy:g}% ({at_equal_error:g}% at FAR = FRR)",
        far=percent(false_accepts),
        frr=percent(false_rejects),
        accuracy=percent(accuracy),
        at_equal_error=percent(rates.accuracy_at_equal_error),
    )


def _error_headline(errors: Errors) -> Message:
    figures = errors.figures()
    return Message.counted(
        "RMSE {rmse} over {count:,} row; the 90% interval held {covered:g}% of them",
        "RMSE {rmse} over {count:,} rows; the 90% interval held {covered:g}% of them",
        len(errors.truth),
        rmse=number_text(figures["rmse"]),
        covered=percent(figures["coverage"]),
    )


def _how_many_right(scores: Scores) -> Message:
    count, values = len(scores.truth), {"right": scores.right, "accuracy": percent(scores.accuracy)}
    if scores.unit == RECORDING:
        return Message.counted(
            "{right:,} of {count:,} recording right ({accuracy:g}%)",
            "{right:,} of {count:,} recordings right ({accuracy:g}%)",
            count,
            **values,
        )
    if scores.unit == WINDOW:
        return Message.counted(
            "{right:,} of {count:,} window right ({accuracy:g}%)",
            "{right:,} of {count:,} windows right ({accuracy:g}%)",
            count,
            **values,
        )
    return Message.counted(
        "{right:,} of {count:,} row right ({accuracy:g}%)",
        "{right:,} of {count:,} rows right ({accuracy:g}%)",
        count,
        **values,
    )


def _how_many(unit: str, count: int) -> Message:
    if unit == RECORDING:
        return Message.counted("{count:,} recording", "{count:,} recordings", count)
    if unit == WINDOW:
        return Message.counted("{count:,} window", "{count:,} windows", count)
    return Message.counted("{count:,} row", "{count:,} rows", count)
