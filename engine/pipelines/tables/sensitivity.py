"""How far each column moves a model's answers, found by answering again with the column at its usual value."""

from collections.abc import Sequence

import numpy as np

from engine.evaluation.verdicts import Verdicts
from engine.pipelines.tables.answers import Answers, answer
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.pipelines.tables.rows import Rows
from engine.progress import Progress

# Trying every column costs the square of their number. More than this are tried in batches first.
MOST_TRIED_ALONE = 150
COLUMN_BATCHES = 96
KEPT_BATCHES = 16  # those with the most pull go on to the next round


def column_pulls(diagnosis: TableDiagnosis, rows: np.ndarray, progress: Progress) -> np.ndarray:
    """The *pull* of each of `Encoder.columns`: the mean change in the answers for these rows of the table when
    the column is set to its median, or to its commonest value.

    It is a probability for a log, and in the target's units for a forecast. It is zero for a column of a wide
    table whose whole batch made little difference.
    """
    model, encoder = diagnosis.model, diagnosis.encoder
    excerpt, places = diagnosis.rows.excerpt(diagnosis.places[rows], encoder.history_depth)
    neutral_values = [
        *encoder.reference_range.median,
        *(category.commonest for category in encoder.categories),
    ]

    def answers_for(variant: Rows) -> Answers:
        return answer(encoder, model.predictor, model.classes, variant, places, progress.silent())

    original = answers_for(excerpt)

    def pull(columns: Sequence[int]) -> float:
        changed = answers_for(excerpt.with_values({column: neutral_values[column] for column in columns}))
        return float(np.nan_to_num(_change(original, changed)).mean())

    candidates = np.arange(len(neutral_values))
    while len(candidates) > MOST_TRIED_ALONE:
        batches = [batch.tolist() for batch in np.array_split(candidates, COLUMN_BATCHES)]
        candidates = np.concatenate(sorted(batches, key=pull, reverse=True)[:KEPT_BATCHES])
    pulls = np.zeros(len(neutral_values))
    pulls[candidates] = [pull([column]) for column, _ in progress.each(candidates.tolist())]
    return pulls


def _change(before: Answers, after: Answers) -> np.ndarray:
    """For verdicts, the share of the probability that moved to other classes (the total variation distance)."""
    if isinstance(before, Verdicts) and isinstance(after, Verdicts):
        return np.abs(after.probabilities - before.probabilities).sum(1) / 2
    return np.abs(after.prediction - before.prediction)
