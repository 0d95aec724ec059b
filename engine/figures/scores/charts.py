"""Scores as curves: ROC, precision against recall, reliability, and the errors against strangers."""

from typing import NamedTuple

import numpy as np

from engine.core.formatting import percent
from engine.evaluation.metrics import Ranking, Scores
from engine.evaluation.open_set import OpenSet
from engine.figures.types import Axis, Chart, LegendPlace, Series
from engine.messages import Message

CURVE_POINTS = 1500  # about one to a pixel
NAMED_CURVES = 8  # beyond this, the table of classes beside the plots is their legend
RELIABILITY_BINS = 10
FEWEST_IN_A_BIN = 10  # the share right among fewer verdicts is mostly chance, and is not drawn
_SHARE_LIMITS = (0, 1)
_PERCENT_LIMITS = (0, 100)
_DIAGONAL = Series("", np.array([0, 1]), np.array([0, 1]), "guide")


class Reliability(NamedTuple):
    """One value for each bin of confidence that holds any verdicts."""

    mean_confidence: np.ndarray
    share_right: np.ndarray
    sizes: np.ndarray


def roc_chart(scores: Scores) -> Chart:
    """Each answer against the rest, with the area under its curve in the legend."""
    curves = [
        _class_curve(label, ranking.false_alarm_rate, ranking.recall, ranking.auroc)
        for label, ranking in _rankings(scores).items()
    ]
    return Chart(
        Message("ROC (area)") if curves else Message("ROC needs two classes"),
        Axis(Message("False-alarm rate"), limits=_SHARE_LIMITS),
        Axis(Message("Detection rate"), limits=_SHARE_LIMITS),
        (_DIAGONAL, *curves),
        legend=_legend(curves, "bottom right"),
    )


def precision_recall_chart(scores: Scores) -> Chart:
    """Each answer against the rest, with its average precision in the legend."""
    curves = [
        _class_curve(label, ranking.recall, ranking.precision, ranking.average_precision)
        for label, ranking in _rankings(scores).items()
    ]
    return Chart(
        Message("Average precision"),
        Axis(Message("Recall"), limits=_SHARE_LIMITS),
        Axis(Message("Precision"), limits=_SHARE_LIMITS),
        tuple(curves),
        legend=_legend(curves, "bottom left"),
    )


def reliability(scores: Scores) -> Reliability:
    """How often the best match is right, by its probability. Only trained classes with a signal count."""
    counts = (scores.truth < len(scores.verdicts.classes)) & ~np.isnan(scores.verdicts.novelty)
    confidence = scores.verdicts.best_match_probability[counts]
    is_right = (scores.verdicts.best_codes == scores.truth)[counts]
    bins = np.minimum(confidence * RELIABILITY_BINS, RELIABILITY_BINS - 1).astype(int)
    sizes = np.bincount(bins)
    occupied = sizes > 0
    return Reliability(
        mean_confidence=np.bincount(bins, confidence)[occupied] / sizes[occupied],
        share_right=np.bincount(bins, is_right)[occupied] / sizes[occupied],
        sizes=sizes[occupied],
    )


def reliability_chart(scores: Scores) -> Chart:
    """The reliability diagram. Its title gives the expected calibration error: the mean gap from the diagonal."""
    confidence, share_right, sizes = reliability(scores)
    mean_gap = np.abs(confidence - share_right) @ sizes / max(1, sizes.sum())
    shown = sizes >= min(FEWEST_IN_A_BIN, sizes.max(initial=0))
    return Chart(
        Message("Mean gap {gap:g}%", gap=percent(mean_gap)),
        Axis(Message("Confidence"), limits=_SHARE_LIMITS),
        Axis(Message("Share right"), limits=_SHARE_LIMITS),
        (
            _DIAGONAL,
            Series(Message("measured"), confidence[shown], share_right[shown]),
            Series("", confidence[shown], share_right[shown], "points"),
        ),
    )


def threshold_charts(rates: OpenSet) -> tuple[Chart, Chart]:
    """The two error rates against the similarity that is needed, which is 1 − threshold; and the ROC."""
    kept = _thinned(len(rates.thresholds))
    similarity = 1 - rates.thresholds[kept]
    false_accepts_percent = 100 * rates.false_accepts[kept]
    false_rejects_percent = 100 * rates.false_rejects[kept]
    errors = Chart(
        Message("Drag the threshold"),
        Axis(Message("Similarity needed")),
        Axis(Message("Errors"), "%", _PERCENT_LIMITS),
        (
            Series(Message("strangers accepted (FAR)"), similarity, false_accepts_percent),
            Series(Message("known rejected (FRR)"), similarity, false_rejects_percent),
        ),
    )
    roc = Chart(
        Message("ROC, area {area:.3f}", area=rates.auroc),
        Axis(Message("Strangers accepted"), "%", _PERCENT_LIMITS),
        Axis(Message("Known accepted"), "%", _PERCENT_LIMITS),
        (Series("", np.append(0, false_accepts_percent), np.append(0, 100 - false_rejects_percent)),),
    )
    return errors, roc


def _rankings(scores: Scores) -> dict[str, Ranking]:
    """Of each answer that has both examples and counter-examples. The last, `no_signal`, has no score to rank by."""
    answers = enumerate(scores.verdicts.answers[:-1])
    return {label: ranking for code, label in answers if (ranking := scores.ranking(code))}


def _class_curve(label: str, x: np.ndarray, y: np.ndarray, area: float) -> Series:
    kept = _thinned(len(x))
    return Series(Message("{label} {area:.2f}", label=label, area=area), x[kept], y[kept], label=label)


def _thinned(points: int) -> np.ndarray:
    """The indices of at most `CURVE_POINTS` of a curve's points, evenly spread, with both ends."""
    return np.unique(np.linspace(0, points - 1, CURVE_POINTS).astype(int))


def _legend(curves: list[Series], place: LegendPlace) -> LegendPlace | None:
    return place if len(curves) <= NAMED_CURVES else None
