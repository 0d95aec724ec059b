"""The timeline of a diagnosed log: a lane for each verdict, with a mark wherever it was given."""

import numpy as np

from engine.data.time_units import SECONDS_A_DAY
from engine.figures.types import Axis, Chart, Series
from engine.messages import Message
from engine.pipelines.tables.diagnosis import TableDiagnosis

MOST_MARKS = 3000  # in a lane: more than a screen has pixels across
SHORTEST_SPAN = 1e-9  # stands in for that of a log whose rows all have one time
LANE_MARGIN = 0.6  # above the top lane and below the bottom one, in lanes
LONGEST_IN_HOURS_S = 4 * SECONDS_A_DAY  # a longer log is shown in days
SECONDS_AN_HOUR = 3600


def timeline_chart(diagnosis: TableDiagnosis) -> Chart:
    verdicts, lane_codes = diagnosis.verdicts, _lane_codes(diagnosis)
    positions, time_axis = _positions(diagnosis)
    spacing = max(np.ptp(positions), SHORTEST_SPAN) / MOST_MARKS
    series = []
    for lane, code in enumerate(lane_codes):
        marks = np.unique((positions[verdicts.codes == code] / spacing).round()) * spacing
        series.append(Series("", marks, np.full(len(marks), lane), "ticks", verdicts.answers[code]))
    lanes = Axis(
        "",
        limits=(-LANE_MARGIN, len(lane_codes) - 1 + LANE_MARGIN),
        ticks=tuple(verdicts.answers[code] for code in lane_codes),
    )
    return Chart(Message("Timeline"), time_axis, lanes, tuple(series))


def nearest_row(diagnosis: TableDiagnosis, x: float, y: float) -> int:
    """The row of the table behind the point (x, y) of `timeline_chart`."""
    lane_codes = _lane_codes(diagnosis)
    lane = int(np.clip(round(y), 0, len(lane_codes) - 1))
    rows = np.flatnonzero(diagnosis.verdicts.codes == lane_codes[lane])
    positions, _ = _positions(diagnosis)
    return int(rows[np.abs(positions[rows] - x).argmin()])


def _lane_codes(diagnosis: TableDiagnosis) -> np.ndarray:
    """The verdicts that occur."""
    return np.flatnonzero(np.bincount(diagnosis.verdicts.codes))


def _positions(diagnosis: TableDiagnosis) -> tuple[np.ndarray, Axis]:
    """Where each row of the table lies along the horizontal axis, and that axis."""
    time_s = diagnosis.rows.timeline.time_s
    if time_s is None:
        return np.arange(1, len(diagnosis.rows) + 1), Axis(Message("Row"))
    elapsed_s, name = time_s[diagnosis.places] - time_s.min(), Message("From the first row")
    if np.ptp(time_s) > LONGEST_IN_HOURS_S:
        return elapsed_s / SECONDS_A_DAY, Axis(name, Message("days"))
    return elapsed_s / SECONDS_AN_HOUR, Axis(name, Message("hours"))
