"""The columns that drove one row's verdict: as data, as a table and in words."""

from dataclasses import dataclass, field

import numpy as np

from engine.core.formatting import Cell, number_text
from engine.figures.types import Grid
from engine.messages import Message, sentences
from engine.pipelines.tables.diagnosis import TableDiagnosis
from engine.pipelines.tables.encoder import VALUE_SERIES
from engine.pipelines.tables.sensitivity import column_pulls
from engine.progress import Progress

LISTED_DRIVERS = 14
DRIVERS_IN_WORDS = 2  # as many as fit on the banner
# What a column gains in the ranking, beside its pull, by lying outside its normal range.
OUTSIDE_WEIGHT = 0.05
EXCESS_WEIGHT = 0.03  # times the inverse hyperbolic sine of how far outside, in spreads
LARGEST_EXCESS = 1e9  # stands in for an infinite one


@dataclass(frozen=True)
class NumberDriver:
    column: str
    pull: float  # see `column_pulls`
    value: float  # NaN for a blank
    low: float  # of its normal range
    high: float
    is_rate: bool  # whether the column is a counter, so that these are its rates

    @property
    def is_outside_range(self) -> bool:
        return self.value < self.low or self.value > self.high

    @property
    def title(self) -> str:
        return Message("{column} (rate)", column=self.column) if self.is_rate else self.column

    @property
    def range_text(self) -> str:
        low, high = number_text(self.low), number_text(self.high)
        return low if low == high else Message("{low} to {high}", low=low, high=high)

    def cells(self) -> tuple[Cell, ...]:
        value = Message("blank") if np.isnan(self.value) else number_text(self.value)
        if self.is_outside_range:
            value = f"▲ {value}" if self.value > self.high else f"▼ {value}"
        return self.title, value, self.range_text, round(self.pull, 2)


@dataclass(frozen=True)
class CategoryDriver:
    column: str
    pull: float
    value: str | None
    commonest: str | None  # in training

    def cells(self) -> tuple[Cell, ...]:
        normal = (
            Message("mostly {value}", value=self.commonest) if self.commonest else Message("mostly blank")
        )
        return self.column, self.value or Message("blank"), normal, round(self.pull, 2)


Driver = NumberDriver | CategoryDriver


@dataclass(frozen=True)
class DriverGrid(Grid):
    """A table of drivers that still has them as data."""

    drivers: tuple[Driver, ...] = field(kw_only=True)


def find_drivers(diagnosis: TableDiagnosis, row: int, progress: Progress) -> tuple[Driver, ...]:
    """The columns behind the verdict on this row of the table, counted from 0. The weightiest come first.

    Several columns often say the same, so that none has much pull alone: lying outside the range counts too.
    """
    encoder, place = diagnosis.encoder, int(diagnosis.places[row])
    pulls = column_pulls(diagnosis, np.array([row]), progress)
    values, normal = diagnosis.rows.numbers[place], encoder.reference_range
    excess = np.maximum(values - normal.high, normal.low - values) / encoder.spreads[VALUE_SERIES]
    excess = np.nan_to_num(excess, posinf=LARGEST_EXCESS).clip(0)
    weights = pulls.copy()
    weights[: len(values)] += EXCESS_WEIGHT * np.arcsinh(excess) + OUTSIDE_WEIGHT * (excess > 0)

    def driver(index: int) -> Driver:
        column, pull = encoder.columns[index], float(pulls[index])
        if index < len(values):
            low, high = float(normal.low[index]), float(normal.high[index])
            return NumberDriver(column, pull, float(values[index]), low, high, column in encoder.counters)
        category = index - len(values)
        text = diagnosis.rows.categories[category][place]
        return CategoryDriver(column, pull, text, encoder.categories[category].commonest)

    return tuple(driver(index) for index in np.argsort(-weights, kind="stable")[:LISTED_DRIVERS])


def drivers(diagnosis: TableDiagnosis, row: int, progress: Progress) -> DriverGrid:
    """`find_drivers` as a table: each column against its normal range."""
    weightiest = find_drivers(diagnosis, row, progress)
    return DriverGrid(
        Message("What drove row {row:,}", row=row + 1),
        (Message("Column"), Message("Value"), Message("Normal range"), Message("Pull")),
        tuple(driver.cells() for driver in weightiest),
        drivers=weightiest,
    )


def driver_words(grid: DriverGrid) -> str:
    """A sentence on each of the first few drivers that lie outside their range."""
    remarks = [
        Message(
            "{column} is {value} (normally {normal}).",
            column=driver.title,
            value=number_text(driver.value),
            normal=driver.range_text,
        )
        for driver in grid.drivers
        if isinstance(driver, NumberDriver) and driver.is_outside_range
    ]
    return sentences(*remarks[:DRIVERS_IN_WORDS]) or Message(
        "No single column lies outside its normal range."
    )
