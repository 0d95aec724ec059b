"""Pictures and lists of a diagnosed log: its timeline, its incidents, and what to label next."""

from datetime import UTC, datetime

import numpy as np

from engine.core.formatting import Cell, percent
from engine.evaluation.verdicts import Verdicts
from engine.figures.types import Axis, Chart, Grid, Series
from engine.pipelines.tables.diagnosis import TableDiagnosis

MARKS, LISTED, NEIGHBOURS = 3000, 40, 10


def _verdicts(outcome: TableDiagnosis) -> Verdicts:
    assert isinstance(outcome.answers, Verdicts)
    return outcome.answers


def incident_grid(outcome: TableDiagnosis) -> tuple[Grid, np.ndarray]:
    """The incidents in order of their start, and a row of each that has its verdict."""
    verdicts, timeline = _verdicts(outcome), outcome.rows.timeline
    found = outcome.incidents
    chosen = np.argsort(
        timeline.order[found.starts] if timeline.time_s is None else timeline.time_s[found.starts],
        kind="stable",
    )
    asset = outcome.table.find(outcome.encoder.choices["asset"])
    devices = outcome.table.text(asset).gather(timeline.order[found.starts]).to_list() if asset else None

    def moment(place: int) -> Cell:
        if timeline.time_s is None or not 0 < timeline.time_s[place] < 1e10:
            return f"row {timeline.order[place] + 1:,}"
        return datetime.fromtimestamp(timeline.time_s[place], UTC).strftime("%Y-%m-%d %H:%M:%S")

    lines, rows, confidence = [], [], verdicts.confidence
    for index in chosen:
        start, end, code = found.starts[index], found.ends[index], found.codes[index]
        own = timeline.order[start : end + 1]
        agreeing = own[verdicts.codes[own] == code]
        rows.append(agreeing[0])
        began, ended = str(moment(start)), str(moment(end))
        ended = ended[11:] if ended[:11] == began[:11] and len(ended) == 19 else ended  # the same day
        named = percent(confidence[agreeing].mean()) if code < len(verdicts.classes) else None
        lines.append(
            (
                verdicts.answers[code],
                began,
                ended,
                int(end - start + 1),
                named,
                *([devices[index]] if devices else []),
            )
        )
    columns = ("Fault", "Start", "End", "Rows", "Confidence %", *["Device"] * bool(devices))
    return Grid(f"Incidents ({len(lines):,})", columns, tuple(lines), (0,)), np.array(rows, int)


def worst_incident(outcome: TableDiagnosis, rows: np.ndarray) -> int:
    """Of the incidents that `incident_grid` gave these rows for, the latest of the gravest kind."""
    concern = _verdicts(outcome)[rows].concern(outcome.model.healthy)
    return int(np.flatnonzero(concern == concern.max())[-1])


def positions(outcome: TableDiagnosis) -> tuple[np.ndarray, Axis]:
    """Where each row lies along the timeline's axis."""
    time_s = outcome.rows.timeline.time_s
    if time_s is None:
        return np.arange(1, len(outcome.rows) + 1), Axis("Row")
    days = np.ptp(time_s) > 4 * 86_400
    return (time_s[outcome.places] - time_s.min()) / (86_400 if days else 3600), Axis(
        "From the first row", "days" if days else "hours"
    )


def timeline_chart(outcome: TableDiagnosis) -> Chart:
    """A lane for each verdict, with a mark wherever it was given."""
    verdicts, (along, axis) = _verdicts(outcome), positions(outcome)
    step = max(np.ptp(along), 1e-9) / MARKS
    present = np.flatnonzero(np.bincount(verdicts.codes))
    series = []
    for lane, code in enumerate(present):
        marks = np.unique((along[verdicts.codes == code] / step).round()) * step
        series.append(Series("", marks, np.full(len(marks), lane), "ticks", verdicts.answers[code]))
    lanes = Axis(
        "", limits=(-0.6, len(present) - 0.4), ticks=tuple(verdicts.answers[code] for code in present)
    )
    return Chart("Timeline", axis, lanes, tuple(series))


def nearest_row(outcome: TableDiagnosis, x: float, y: float) -> int:
    """The row behind a point of the timeline chart."""
    codes = _verdicts(outcome).codes
    present = np.flatnonzero(np.bincount(codes))
    rows = np.flatnonzero(codes == present[int(np.clip(round(y), 0, len(present) - 1))])
    return int(rows[np.abs(positions(outcome)[0][rows] - x).argmin()])


def worth_labelling(outcome: TableDiagnosis) -> tuple[Grid, np.ndarray]:
    """Unlabelled rows that are strange or a close call, no two of them neighbours, and their positions."""
    verdicts = _verdicts(outcome)
    ranked = np.sort(np.pad(verdicts.probabilities, ((0, 0), (1, 0))), axis=1)
    strange = verdicts.novelty > verdicts.threshold
    doubt = np.where(strange, 0.9 + 0.1 * np.tanh(verdicts.novelty / 10), 1 - ranked[:, -1] + ranked[:, -2])
    doubt[(outcome.truth >= 0) | np.isnan(verdicts.novelty)] = -1
    rows: list[int] = []
    apart = NEIGHBOURS if outcome.rows.timeline.time_s is not None else 0
    for row in np.argsort(-doubt, kind="stable")[: 50 * LISTED].tolist():
        if (
            doubt[row] > 0
            and len(rows) < LISTED
            and (np.abs(outcome.places[rows] - outcome.places[row]) > apart).all()
        ):
            rows.append(row)
    chosen = verdicts[np.array(rows, int)]
    reasons = ["unlike the labelled rows" if strange[row] else "a close call" for row in rows]
    lines = tuple(
        zip(
            (row + 1 for row in rows),
            chosen.prediction,
            map(percent, chosen.confidence),
            reasons,
            strict=True,
        )
    )
    title = "Worth labelling next" if rows else "No unlabelled row is in doubt"
    return Grid(title, ("Row", "Verdict", "Confidence %", "Why"), lines, (1,)), np.array(rows, int)
