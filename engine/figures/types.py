"""Evidence is data: details and figures that any front end can draw without computing anything.

Titles, names and cells are messages, or the user's own text. Whatever draws them calls `str()` on them.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.core.formatting import Cell, number_text, quantity, with_unit
from engine.messages import Message

Stretch = tuple[float, float, str]  # from, to, and the verdict there
SeriesStyle = Literal[
    "line",
    "faint",  # a muted line behind the others
    "guide",  # a dashed line to compare with, such as chance
    "points",
    "centres",  # large stars
    "nodes",  # points that show their `texts`
    "blocks",  # stretches along lanes: the points come in pairs, a start and an end
    "bars",
    "band",  # a filled range: the first half of the points is its lower edge, and the second its upper
    "outline",
    "fan",  # as a band, in the series' own colour: where a trend is heading
    "course",  # a dashed line in the series' own colour: the middle of a fan
]
LegendPlace = Literal["top right", "top left", "bottom right", "bottom left", "beside"]
MEASUREMENTS = Message("Measurements")
SPECTRUM = Message("Spectrum")  # in the window, the spectrum view stands for a task's chart of this title


@dataclass(frozen=True)
class Detail:
    """One line of the evidence: a figure or, without a value, a remark."""

    text: str
    value: float | None = None
    unit: str = ""

    @property
    def value_text(self) -> str:
        """The value with its unit, which may be a message."""
        if self.value is None:
            return ""
        if self.unit == "Hz":
            return quantity(self.value, self.unit)
        number = number_text(self.value)
        return Message("{number} {unit}", number=number, unit=self.unit) if self.unit else number


@dataclass(frozen=True)
class Axis:
    name: str
    unit: str = ""
    limits: tuple[float, float] | None = None
    ticks: tuple[str, ...] = ()  # names of the positions 0, 1, 2, ... on an axis of categories
    is_calendar: bool = False  # for x: its positions are those of `engine.figures.calendar`
    is_logarithmic: bool = False  # for y: the values are as they were measured, and must be positive

    @property
    def title(self) -> str:
        return with_unit(self.name, self.unit)

    def extent(self, cells: int) -> tuple[float, float]:
        """The outer edges of a heat map's `cells` along this axis."""
        return self.limits or (-0.5, cells - 0.5)

    def centres(self, cells: int) -> np.ndarray:
        """The position of the middle of each of a heat map's `cells` along this axis."""
        low, high = self.extent(cells)
        return low + (np.arange(cells) + 0.5) * (high - low) / cells


@dataclass(frozen=True, eq=False)
class Series:
    """One curve, or one set of points or bars. `x` and `y` have the same length."""

    name: str  # in the legend; empty to leave it out
    x: np.ndarray
    y: np.ndarray
    style: SeriesStyle = "line"
    label: str | None = None  # the class whose colour it takes
    texts: tuple[str, ...] = ()  # beside the points
    state: str | None = None  # the `State` whose colour and shape its points take
    slot: int | None = None  # its place among the palette's colours, so that several series can share one


@dataclass(frozen=True)
class Marker:
    """A vertical line. Minor ones, such as sidebands, are drawn faintly."""

    x: float
    text: str = ""
    label: str | None = None  # the class whose colour it takes
    minor: bool = False
    state: str | None = None  # the `State` whose colour it takes


@dataclass(frozen=True)
class Level:
    """A horizontal line, such as a limit, in the colour of a `State`."""

    y: float
    state: str
    text: str = ""


@dataclass(frozen=True)
class Span:
    """A shaded part of the x axis, such as a baseline."""

    start: float
    end: float
    text: str = ""


@dataclass(frozen=True, eq=False)
class Chart:
    """Curves, points or bars on one pair of axes."""

    title: str
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    markers: tuple[Marker, ...] = ()
    legend: LegendPlace | None = "top right"
    stretches: tuple[Stretch, ...] = ()
    levels: tuple[Level, ...] = ()
    spans: tuple[Span, ...] = ()
    is_to_scale: bool = False  # a unit is as long on one axis as on the other, so a circle is round


@dataclass(frozen=True, eq=False)
class HeatMap:
    """`values[row, column]` spread evenly over the limits, or the ticks, of the axes. Row 0 is lowest."""

    title: str
    x: Axis
    y: Axis
    z: Axis
    values: np.ndarray
    stretches: tuple[Stretch, ...] = ()


@dataclass(frozen=True)
class Grid:
    """A table of results."""

    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    class_columns: tuple[int, ...] = ()  # their cells name a class, and are shown with its colour
    row_states: tuple[str | None, ...] = ()  # each row's `State`, if it has one, which gives it a colour


Figure = Chart | HeatMap | Grid


@dataclass(frozen=True)
class Evidence:
    """What a verdict rests on: one sentence, the measurements and the pictures."""

    summary: str
    details: tuple[Detail, ...] = ()
    figures: tuple[Figure, ...] = ()


def scatter(
    name: str, points: np.ndarray, label: str, style: Literal["points", "centres"] = "points"
) -> Series:
    """The first two columns of `points` (n, 2 or more), in the colour of the class `label`."""
    return Series(name, points[:, 0], points[:, 1], style, label)


def class_scatter(
    title: str, points: np.ndarray, labels: np.ndarray, components: tuple[int, int] = (0, 1)
) -> Chart:
    """Rows on two of their principal components, coloured by label.

    `points` is (n, components), `labels` is (n,), and `components` are the two columns to show, counted from 0.
    """
    series = tuple(
        scatter(label, points[labels == label][:, components], label) for label in dict.fromkeys(labels)
    )
    x, y = (Axis(Message("Component {number}", number=index + 1)) for index in components)
    return Chart(title, x, y, series)


def details_grid(evidence: Evidence, title: str = MEASUREMENTS) -> Grid:
    """The evidence's measurements and remarks, one to a row."""
    rows = tuple((detail.text, detail.value_text) for detail in evidence.details)
    return Grid(title, (Message("Measurement"), Message("Value")), rows)
