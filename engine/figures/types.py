"""Evidence is data: findings and figures that any front end can draw without computing anything."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.core.formatting import Cell, number_text, quantity

Stretch = tuple[float, float, str]  # from, to, and the verdict there


@dataclass(frozen=True)
class Finding:
    """A measurement, or without a value, a remark."""

    text: str
    value: float | None = None
    unit: str = ""

    @property
    def value_text(self) -> str:
        if self.value is not None and self.unit == "Hz":
            return quantity(self.value, self.unit)
        return "" if self.value is None else f"{number_text(self.value)} {self.unit}".strip()


@dataclass(frozen=True)
class Axis:
    name: str
    unit: str = ""
    limits: tuple[float, float] | None = None
    ticks: tuple[str, ...] = ()  # names of the positions 0, 1, 2, ... on an axis of categories

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def extent(self, cells: int) -> tuple[float, float]:
        """The outer edges of a heat map's `cells` along this axis."""
        return self.limits or (-0.5, cells - 0.5)

    def centres(self, cells: int) -> np.ndarray:
        low, high = self.extent(cells)
        return low + (np.arange(cells) + 0.5) * (high - low) / cells


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: np.ndarray
    y: np.ndarray
    style: Literal[
        "line", "faint", "guide", "points", "centres", "nodes", "ticks", "bars", "band", "outline"
    ] = "line"
    label: str | None = None  # the class whose colour it takes
    texts: tuple[str, ...] = ()  # beside the points


@dataclass(frozen=True)
class Marker:
    """A vertical line. Minor ones, such as sidebands, are drawn faintly."""

    x: float
    text: str = ""
    label: str | None = None  # the class whose colour it takes
    minor: bool = False


@dataclass(frozen=True, eq=False)
class Chart:
    """Curves, points or bars on one pair of axes."""

    title: str
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    markers: tuple[Marker, ...] = ()
    legend: Literal["top right", "top left", "bottom right", "bottom left", "beside"] | None = "top right"
    stretches: tuple[Stretch, ...] = ()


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


Figure = Chart | HeatMap | Grid


@dataclass(frozen=True)
class Evidence:
    """What a verdict rests on: one sentence, the measurements and the pictures."""

    summary: str
    findings: tuple[Finding, ...] = ()
    figures: tuple[Figure, ...] = ()


def scatter(
    name: str, points: np.ndarray, label: str, style: Literal["points", "centres"] = "points"
) -> Series:
    """From the first two columns of `points`."""
    return Series(name, points[:, 0], points[:, 1], style, label)


def class_scatter(
    title: str, points: np.ndarray, labels: np.ndarray, components: tuple[int, int] = (0, 1)
) -> Chart:
    """Rows on two of their principal components, coloured by label."""
    series = tuple(
        scatter(label, points[labels == label][:, components], label) for label in dict.fromkeys(labels)
    )
    return Chart(
        title, Axis(f"Component {components[0] + 1}"), Axis(f"Component {components[1] + 1}"), series
    )


def findings_grid(evidence: Evidence, title: str = "Measurements") -> Grid:
    return Grid(
        title, ("Measurement", "Value"), tuple((entry.text, entry.value_text) for entry in evidence.findings)
    )
