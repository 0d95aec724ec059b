"""Scores as sentences, tables, charts and JSON, the same for every front end."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import numpy as np

from engine.core.formatting import counted, number_text, percent
from engine.evaluation.metrics import Errors, Evaluation, Ranking, Scores
from engine.evaluation.open_set import OpenSet
from engine.figures.types import Axis, Chart, Grid, Series

CURVE_POINTS = 1500
NAMED_CURVES = 8  # beyond, the table of classes beside the plots is their legend
LISTED_ROWS = 5000
RELIABILITY_BINS = 10
ERROR_TITLES = {
    "rmse": "RMSE",
    "mae": "Mean error",
    "r2": "R²",
    "coverage": "Within interval %",
    "interval_width": "Interval width",
    "mean_deviation_percent": "Mean deviation %",
    "least_deviation_percent": "Least deviation %",
    "greatest_deviation_percent": "Greatest deviation %",
    "zero_targets": "Zero targets, left out of deviations",
}


def headline(evaluation: Evaluation) -> str:
    """For rows, macro-F1 comes first, because accuracy hides rare faults."""
    if errors := evaluation.errors:
        figures = errors.figures()
        rmse, covered = number_text(figures["rmse"]), percent(figures["coverage"])
        return f"RMSE {rmse} over {counted(len(errors.truth), 'row')}; the 90% interval held {covered:g}% of them"
    scores = [
        f"{level.right:,} of {counted(len(level.truth), level.unit)} right ({percent(level.accuracy):g}%)"
        for level in evaluation.levels
    ]
    leading = [f"Macro-F1 {percent(level.macro_f1):g}%" for level in evaluation.levels if level.unit == "row"]
    return "; ".join(leading + scores) or "Not validated"


def measures_text(evaluation: Evaluation) -> str:
    return "  ·  ".join(f"{name}: {number_text(value)}" for name, value in evaluation.measures.items())


def counts(evaluation: Evaluation) -> str:
    if evaluation.errors:
        return counted(len(evaluation.errors.truth), "row")
    return ", ".join(counted(len(level.truth), level.unit) for level in evaluation.levels)


def conditions(evaluation: Evaluation) -> str:
    """What must be said wherever the scores are shown."""
    return " ".join(
        [*["Simulated data."] * evaluation.simulated, f"Split: {evaluation.split}.", *evaluation.notes]
    )


def key_figures(evaluation: Evaluation) -> dict[str, float]:
    """The figures by which methods are compared."""
    if evaluation.errors:
        figures = evaluation.errors.figures()
        return {
            title: figures[name] * (100 if name == "coverage" else 1)
            for name, title in ERROR_TITLES.items()
            if "Least" not in title and name != "zero_targets"
        }
    first, finest = evaluation.levels[0], evaluation.levels[-1]
    if first.unit == "row":
        shares = {
            "Macro-F1 %": first.macro_f1,
            "Rows right %": first.accuracy,
            "Unknown %": first.unknown_share,
        }
        return {name: percent(share) for name, share in shares.items()} | {
            k: v for k, v in evaluation.measures.items() if k != "Incidents"
        }
    return (
        {f"{level.unit.title()}s right %": percent(level.accuracy) for level in evaluation.levels}
        | {
            "Best match %": percent(first.best_match_accuracy),
            "Unknown %": percent(first.unknown_share),
            "Macro-F1 %": percent(finest.macro_f1),
        }
        | (
            {"At FAR = FRR %": percent(rates.accuracy_at_equal_error)}
            if (rates := OpenSet.of(finest))
            else {}
        )
    )


def threshold_words(rates: OpenSet, threshold: float) -> str:
    far, frr, accuracy, best = map(percent, (*rates.at(threshold), rates.accuracy_at_equal_error))
    return f"FAR {far:g}%, FRR {frr:g}%, accuracy {accuracy:g}% ({best:g}% at FAR = FRR)"


def shown_answers(scores: Scores) -> tuple[list[int], list[int]]:
    """The rows and columns of the confusion matrix that are worth showing."""
    confusion, classes = scores.confusion, len(scores.verdicts.classes)
    rows = [code for code in range(len(confusion)) if code < classes or confusion[code].any()]
    return rows, [code for code in range(len(confusion)) if code <= classes or confusion[:, code].any()]


def grids(scores: Scores) -> tuple[Grid, ...]:
    return confusion_grid(scores), class_grid(scores)


def confusion_grid(scores: Scores) -> Grid:
    answers, confusion = scores.verdicts.answers, scores.confusion
    rows, columns = shown_answers(scores)
    return Grid(
        f"Confusion matrix ({scores.unit}s)",
        ("True \\ verdict", *(answers[code] for code in columns)),
        tuple((answers[code], *confusion[code, columns].tolist()) for code in rows),
    )


def class_grid(scores: Scores) -> Grid:
    return Grid(
        f"By class ({scores.unit}s)",
        ("Class", "Count", "Precision %", "Recall %", "F1 %", "AUROC"),
        tuple(
            (
                row.label,
                row.count,
                percent(row.precision),
                percent(row.recall),
                percent(row.f1),
                round(row.auroc, 3),
            )
            for row in scores.per_class()
        ),
        class_columns=(0,),
    )


def cell_grid(evaluation: Evaluation, scores: Scores, true: int, given: int) -> tuple[Grid, np.ndarray]:
    """The rows in one cell of the confusion matrix, as a table and as indices into the scores."""
    rows = scores.rows_in_cell(true, given)[:LISTED_ROWS]
    verdicts = scores.verdicts[rows]
    title = f"{verdicts.answers[true]} called {verdicts.answers[given]}: click one to open it"
    if scores.unit == "row":
        lines = zip(
            (scores.sources[rows] + 1).tolist(),
            verdicts.best_match,
            map(percent, verdicts.confidence),
            strict=True,
        )
        return Grid(title, ("Row", "Best match", "Confidence %"), tuple(lines)), rows
    listed = tuple(
        (PurePath(evaluation.files[source]).name, round(float(start_s), 3), best, percent(confidence))
        for source, start_s, best, confidence in zip(
            scores.sources[rows],
            scores.spans_s[rows, 0],
            verdicts.best_match,
            verdicts.confidence,
            strict=True,
        )
    )
    return Grid(title, ("File", "From (s)", "Best match", "Confidence %"), listed), rows


def roc_chart(scores: Scores) -> Chart:
    curves = _curves(scores, lambda found: (found.false_alarm_rate, found.recall, found.auroc))
    chance = Series("", np.array([0, 1]), np.array([0, 1]), "guide")
    axes = Axis("False-alarm rate", limits=(0, 1)), Axis("Detection rate", limits=(0, 1))
    title = "ROC (area)" if curves else "ROC needs two classes"
    return Chart(
        title, *axes, (chance, *curves), legend="bottom right" if len(curves) <= NAMED_CURVES else None
    )


def precision_recall_chart(scores: Scores) -> Chart:
    curves = _curves(scores, lambda found: (found.recall, found.precision, found.average_precision))
    axes = Axis("Recall", limits=(0, 1)), Axis("Precision", limits=(0, 1))
    return Chart(
        "Average precision", *axes, curves, legend="bottom left" if len(curves) <= NAMED_CURVES else None
    )


def reliability(scores: Scores) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean confidence, the share right and the count in each tenth of confidence that has any rows."""
    known = (scores.truth < len(scores.verdicts.classes)) & ~np.isnan(scores.verdicts.novelty)
    confidence = scores.verdicts.best_match_probability[known]
    right = (scores.verdicts.best_codes == scores.truth)[known]
    bins = np.minimum(confidence * RELIABILITY_BINS, RELIABILITY_BINS - 1).astype(int)
    sizes = np.bincount(bins)
    said, found = (np.bincount(bins, values)[sizes > 0] / sizes[sizes > 0] for values in (confidence, right))
    return said, found, sizes[sizes > 0]


def reliability_chart(scores: Scores) -> Chart:
    said, found, sizes = reliability(scores)
    gap, shown = np.abs(said - found) @ sizes / max(1, sizes.sum()), sizes >= min(10, sizes.max(initial=0))
    series = (
        Series("", np.array([0, 1]), np.array([0, 1]), "guide"),
        Series("measured", said[shown], found[shown]),
        Series("", said[shown], found[shown], "points"),
    )
    return Chart(
        f"Mean gap {percent(gap):g}%",
        Axis("Confidence", limits=(0, 1)),
        Axis("Share right", limits=(0, 1)),
        series,
    )


def error_grid(errors: Errors) -> Grid:
    figures = errors.figures()
    rows = tuple(
        (title, percent(figures[name]) if name == "coverage" else figures[name])
        for name, title in ERROR_TITLES.items()
    )
    return Grid("Scores", ("Score", "Value"), rows)


def _curves(
    scores: Scores, trace: Callable[[Ranking], tuple[np.ndarray, np.ndarray, float]]
) -> tuple[Series, ...]:
    curves = []
    for code, label in enumerate(scores.verdicts.answers[:-1]):
        if ranking := scores.ranking(code):
            x, y, area = trace(ranking)
            kept = np.unique(np.linspace(0, len(x) - 1, CURVE_POINTS).astype(int))
            curves.append(Series(f"{label} {area:.2f}", x[kept], y[kept], label=label))
    return tuple(curves)


def as_json(evaluation: Evaluation) -> dict[str, Any]:
    levels = {f"{level.unit}s": _scores_json(level) for level in evaluation.levels}
    if evaluation.errors:
        levels["rows"] = {"count": len(evaluation.errors.truth), **evaluation.errors.figures()}
    return {
        "measures": evaluation.measures,
        "split": evaluation.split,
        "notes": evaluation.notes,
        "simulated": evaluation.simulated,
        **levels,
    }


def _open_set_json(scores: Scores) -> dict[str, float] | None:
    if not (rates := OpenSet.of(scores)):
        return None
    at_threshold = dict(zip(("far", "frr", "accuracy"), rates.at(scores.verdicts.threshold), strict=True))
    return at_threshold | {"accuracy_at_equal_error": rates.accuracy_at_equal_error, "auroc": rates.auroc}


def _scores_json(scores: Scores) -> dict[str, Any]:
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
        "classes": [vars(row) for row in scores.per_class()],
    }


def threshold_charts(rates: OpenSet) -> tuple[Chart, Chart]:
    """The two error rates against the similarity that is needed, which is 1 − threshold; and the ROC."""
    kept = np.unique(np.linspace(0, len(rates.thresholds) - 1, CURVE_POINTS).astype(int))
    needed = 1 - rates.thresholds[kept]
    far = 100 * rates.false_accepts[kept]
    frr = 100 * rates.false_rejects[kept]
    errors = Series("strangers accepted (FAR)", needed, far), Series("known rejected (FRR)", needed, frr)
    roc = Series("", np.append(0, far), np.append(0, 100 - frr))
    return (
        Chart("Drag the threshold", Axis("Similarity needed"), Axis("Errors", "%", (0, 100)), errors),
        Chart(
            f"ROC, area {rates.auroc:.3f}",
            Axis("Strangers accepted", "%", (0, 100)),
            Axis("Known accepted", "%", (0, 100)),
            (roc,),
        ),
    )
