"""The unlabelled rows whose labels would teach a model most."""

from dataclasses import dataclass

import numpy as np

from engine.pipelines.tables.diagnosis import TableDiagnosis

MOST_SUGGESTIONS = 40
CONSIDERED_ROWS = 50 * MOST_SUGGESTIONS  # the most doubtful ones; many will be each other's neighbours
NEIGHBOURING_ROWS = 10  # rows this close in time would teach the same thing
# A novel row's doubt starts here, above all but the closest calls, and nears 1 as its novelty passes the scale.
NOVEL_DOUBT = 0.9
NOVELTY_SCALE = 10


@dataclass(frozen=True)
class Suggestion:
    row: int  # of the table, from 0
    verdict: str
    confidence: float
    is_novel: bool  # otherwise it is a close call between two classes


def suggest_rows(diagnosis: TableDiagnosis) -> list[Suggestion]:
    """Unlabelled rows that are novel or a close call, the most doubtful first, and no two of them neighbours."""
    verdicts, places = diagnosis.verdicts, diagnosis.places
    is_novel = verdicts.novelty > verdicts.threshold
    doubt = _doubt(diagnosis, is_novel)
    least_gap = NEIGHBOURING_ROWS if diagnosis.rows.timeline.time_s is not None else 0
    rows: list[int] = []
    for row in np.argsort(-doubt, kind="stable")[:CONSIDERED_ROWS].tolist():
        if doubt[row] <= 0 or len(rows) == MOST_SUGGESTIONS:
            break
        if (np.abs(places[rows] - places[row]) > least_gap).all():
            rows.append(row)
    chosen = verdicts[np.array(rows, int)]
    return [
        Suggestion(row, verdict, float(confidence), bool(is_novel[row]))
        for row, verdict, confidence in zip(rows, chosen.prediction, chosen.confidence, strict=True)
    ]


def _doubt(diagnosis: TableDiagnosis, is_novel: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each row; 0 for one that has a label, or no answer."""
    verdicts = diagnosis.verdicts
    # A column of zeros gives a model of one class a runner-up.
    ranked = np.sort(np.pad(verdicts.probabilities, ((0, 0), (1, 0))), axis=1)
    closeness = 1 - ranked[:, -1] + ranked[:, -2]
    from_novelty = NOVEL_DOUBT + (1 - NOVEL_DOUBT) * np.tanh(verdicts.novelty / NOVELTY_SCALE)
    doubt = np.where(is_novel, from_novelty, closeness)
    doubt[(diagnosis.truth >= 0) | np.isnan(verdicts.novelty)] = 0
    return doubt
