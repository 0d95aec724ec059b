"""A predicted table as a planner reads it: day by base, with what holds each day back."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np

from engine.evaluation.estimates import Estimates
from engine.messages import Message, facts
from engine.model.interfaces import Regressor
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.pipelines.tables.encoder import VALUE_SERIES
from engine.pipelines.tables.ordering import time_at
from engine.pipelines.tables.suggestions import suggested_base
from engine.tasks.sortie.planning.day import Day

WEEKDAYS = (
    Message("Mon"),
    Message("Tue"),
    Message("Wed"),
    Message("Thu"),
    Message("Fri"),
    Message("Sat"),
    Message("Sun"),
)
MOST_LIMITING = 3
LEAST_GAIN_SHARE = 0.25  # of the interval's half-width, for an indicator to be named
MOST_TRIED = 150  # columns of a wide table: those that are furthest from their median


@dataclass(frozen=True, eq=False)
class Forecast:
    """Rows are counted in the table's order."""

    diagnosis: TableDiagnosis

    def __len__(self) -> int:
        return len(self.diagnosis.rows)

    @property
    def estimates(self) -> Estimates:
        assert isinstance(self.diagnosis.answers, Estimates)
        return self.diagnosis.answers

    @cached_property
    def bases(self) -> np.ndarray:
        """Each row's. The name is empty where the table gives none."""
        table = self.diagnosis.table
        column = self.diagnosis.choices.asset or suggested_base(table.names)
        return table.text(column).fill_null("").to_numpy() if column else np.full(len(self), "")

    @cached_property
    def times_s(self) -> np.ndarray | None:
        """Each row's, if the table has dates."""
        timeline = self.diagnosis.rows.timeline
        is_dated = len(self) and timeline.time_s is not None and time_at(timeline, 0)
        return timeline.time_s[self.diagnosis.places] if is_dated and timeline.time_s is not None else None

    @cached_property
    def by_date(self) -> np.ndarray:
        """The rows, in the order of their dates."""
        return np.arange(len(self)) if self.times_s is None else np.argsort(self.times_s, kind="stable")

    def date_text(self, row: int) -> str:
        time = time_at(self.diagnosis.rows.timeline, int(self.diagnosis.places[row]))
        column = self.diagnosis.choices.time
        if time is None or (column and self.diagnosis.table.text(column)[row] is None):
            return Message("Row {number:,}", number=row + 1)
        date = f"{time:%Y-%m-%d}" if time.time() == datetime.min.time() else f"{time:%Y-%m-%d %H:%M}"
        return Message("{weekday} {date}", weekday=WEEKDAYS[time.weekday()], date=date)

    def caption(self, row: int) -> str:
        return facts(self.date_text(row), str(self.bases[row]))

    def day(self, row: int) -> Day:
        return Day.of(self.diagnosis.model, self.diagnosis.inputs(row))


def limiting_indicators(day: Day) -> list[tuple[str, float]]:
    """Those that hold the day back most, each with what the rate would gain if it alone were typical."""
    encoder, rules, estimate = day.encoder, day.rules, day.estimate
    medians = encoder.reference_range.median
    distances = np.nan_to_num(np.abs(day.numbers - medians) / encoder.spreads[VALUE_SERIES])
    distances[_scheduled(day)] = 0
    columns = np.argsort(-distances, kind="stable")[: min(MOST_TRIED, np.count_nonzero(distances))].tolist()
    if not columns:
        return []
    days = np.vstack([rules.changed(day.numbers[None], column, medians[[column]]) for column in columns])
    gains = day.estimates_with(days).prediction - estimate.prediction[0]
    least = LEAST_GAIN_SHARE * (estimate.upper[0] - estimate.lower[0]) / 2
    greatest = np.argsort(-gains, kind="stable")[:MOST_LIMITING].tolist()
    return [
        (encoder.numbers[columns[index]], float(gains[index])) for index in greatest if gains[index] > least
    ]


def _scheduled(day: Day) -> list[int]:
    """A column that caps the rate, and its parts. A small schedule is a choice, and no hindrance."""
    regressor, names = day.model.predictor, day.encoder.numbers
    assert isinstance(regressor, Regressor)
    ceilings = [names.index(bound.column) for bound in regressor.bounds if bound.is_ceiling and bound.column]
    return [*ceilings, *(part for total, *parts in day.rules.sums if total in ceilings for part in parts)]
