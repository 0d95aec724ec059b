"""The chart of the columns that matter most to a model's answers over a whole table."""

import numpy as np

from engine.figures.types import Axis, Chart, Series
from engine.messages import Message
from engine.model.task import TaskKind
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.pipelines.tables.sensitivity import column_pulls
from engine.progress import Progress

SAMPLED_ROWS = 400  # each is answered again for every column
SAMPLED_CELLS = 200_000  # so fewer rows of a wide table are sampled
SHOWN_COLUMNS = 14


def importance_chart(diagnosis: TableDiagnosis, progress: Progress, most: int = SHOWN_COLUMNS) -> Chart:
    """Bars of the largest `column_pulls`, over a sample of the rows."""
    pulls = column_pulls(diagnosis, _sampled_rows(diagnosis), progress)
    pulls[np.flatnonzero(np.isnan(diagnosis.rows.numbers).all(0))] = 0  # the table does not have them
    shown = np.argsort(pulls)[-max(1, min(most, int(np.count_nonzero(pulls)))) :]
    if diagnosis.task.kind is TaskKind.LOG:
        measure = Message("Mean change in probability without it")
    else:
        measure = Message("Mean change in the prediction without it")
    return Chart(
        Message("Column importance"),
        Axis(measure),
        Axis("", ticks=tuple(diagnosis.encoder.columns[index] for index in shown)),
        (Series("", pulls[shown], np.arange(len(shown)), "bars"),),
    )


def _sampled_rows(diagnosis: TableDiagnosis) -> np.ndarray:
    """Rare verdicts are sampled as often as common ones. The sample is the same every time."""
    encoder, rng = diagnosis.encoder, np.random.default_rng(0)
    is_log = diagnosis.task.kind is TaskKind.LOG
    codes = diagnosis.verdicts.codes if is_log else np.zeros(len(diagnosis.answers), int)
    distinct_codes = np.unique(codes)
    total = min(SAMPLED_ROWS, SAMPLED_CELLS // len(encoder.columns)) // encoder.row_cost
    rows_a_code = total // len(distinct_codes) + 1
    return np.concatenate(
        [rng.permutation(np.flatnonzero(codes == code))[:rows_a_code] for code in distinct_codes]
    )
