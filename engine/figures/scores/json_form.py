"""Scores as the JSON that `--json` prints. Scripts depend on its keys, which are the same in every language."""

from dataclasses import asdict

from engine.evaluation.metrics import Evaluation, Scores
from engine.evaluation.open_set import OpenSet
from engine.figures.scores.titles import RECORDING, ROW, WINDOW

_LEVEL_KEYS = {RECORDING: "recordings", WINDOW: "windows", ROW: "rows"}


def as_json(evaluation: Evaluation) -> dict[str, object]:
    """The split and its notes, and the scores of each level under "recordings", "windows" or "rows"."""
    levels = {_LEVEL_KEYS[level.unit]: _scores_json(level) for level in evaluation.levels}
    if evaluation.errors:
        levels[_LEVEL_KEYS[ROW]] = {"count": len(evaluation.errors.truth), **evaluation.errors.figures()}
    return {
        "measures": evaluation.measures,
        "split": evaluation.split,
        "notes": evaluation.notes,
        "simulated": evaluation.simulated,
        **levels,
    }


def _scores_json(scores: Scores) -> dict[str, object]:
    return {
        "count": len(scores.truth),
        "right": scores.right,
        "accuracy": scores.accuracy,
        "best_match_accuracy": scores.best_match_accuracy,
        "macro_f1": scores.macro_f1,
        "unknown_share": scores.unknown_share,
        "open_set": _open_set_json(scores),
        "labels": scores.verdicts.answers,
        "confusion": scores.confusion.tolist(),
        "classes": [asdict(class_score) for class_score in scores.per_class()],
    }


def _open_set_json(scores: Scores) -> dict[str, float] | None:
    if not (rates := OpenSet.of(scores)):
        return None
    false_accepts, false_rejects, accuracy = rates.at(scores.verdicts.threshold)
    return {
        "far": false_accepts,
        "frr": false_rejects,
        "accuracy": accuracy,
        "accuracy_at_equal_error": rates.accuracy_at_equal_error,
        "auroc": rates.auroc,
    }
