"""The readings of one point, column by column."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from engine.condition.assessment import Assessment
from engine.condition.finding import Finding
from engine.condition.history import BaselineChoice
from engine.condition.measurement import Measurement, Quantity
from engine.condition.note import Note
from engine.condition.state import State
from engine.figures.calendar import position_of


def leading_key(latest: Assessment, keys: Collection[str]) -> str | None:
    """Which of the measurements with these `keys` tells the story of a history, by its latest reading.

    That is the one with a time left; else that of the weightiest finding; else the nearest to a limit; else the first.
    """
    values = latest.values

    def nearness(key: str) -> tuple[int, float]:
        limit = latest.limits[key]
        first_level = next(level for level in limit.levels if level is not None)
        share = values[key] / first_level if first_level > 0 and not (limit.is_floor or limit.floors) else 0
        return limit.state_of(values[key]).severity(), share

    wanted = [
        *([latest.time_left.quantity.key] if latest.time_left else []),
        *(finding.explains or finding.key for finding in latest.condition.findings),
        *sorted((key for key in values if key in latest.limits), key=nearness, reverse=True),
        *keys,
    ]
    return next((key for key in wanted if key in keys), None)


def telling_measurement(latest: Assessment, finding: Finding | None = None) -> Measurement | None:
    """The one to show beside a finding, which by default is the weightiest: its own, or else the `leading_key`'s."""
    by_key = {measurement.key: measurement for measurement in latest.measurements}
    finding = finding or next(iter(latest.condition.findings), None)
    own_keys = (finding.key, finding.explains, finding.measured_by) if finding else ()
    return next((by_key[key] for key in (*own_keys, leading_key(latest, by_key)) if key in by_key), None)


@dataclass(frozen=True, eq=False)
class Trend:
    """Each array and tuple has an entry for each reading, the oldest first."""

    name: str  # in a legend
    times_s: np.ndarray  # positions on the calendar
    states: tuple[State, ...]
    quantities: Mapping[str, Quantity]  # by key
    values: Mapping[str, np.ndarray]  # by key; NaN where it was not measured
    leading_key: str | None = None  # of the measurement that tells the story
    latest: Assessment | None = None  # it has the limits in force, the onset and the time left
    notes: tuple[Note, ...] = ()  # the oldest first
    baseline: BaselineChoice | None = None  # None where the task learns none
    files: tuple[str, ...] = ()
    digests: tuple[str, ...] = ()  # the SHA-256 of each file, if they were kept
    spectra_db: np.ndarray = field(
        default_factory=lambda: np.empty((0, 0))
    )  # readings by bands; NaN for none
    spectra_top_hz: np.ndarray = field(default_factory=lambda: np.empty(0))
    full_name: str = ""  # in a title, where `name` leaves out its asset

    @classmethod
    def of(cls, name: str, rows: Sequence[Assessment]) -> "Trend":
        """From judged assessments, which all have a time and are in its order. There must be at least one."""
        quantities = {each.key: each.quantity for row in rows for each in row.measurements}
        values = [row.values for row in rows]
        spectra = [row.spectrum.levels_db if row.spectrum else () for row in rows]
        bands = max(map(len, spectra))
        return cls(
            name,
            np.array([position_of(row.recorded_at) for row in rows if row.recorded_at]),
            tuple(row.state for row in rows),
            quantities,
            {key: np.array([of_row.get(key, np.nan) for of_row in values]) for key in quantities},
            leading_key=leading_key(rows[-1], quantities),
            latest=rows[-1],
            spectra_db=np.array([levels if len(levels) == bands else [np.nan] * bands for levels in spectra]),
            spectra_top_hz=np.array([row.spectrum.top_hz if row.spectrum else np.nan for row in rows]),
        )

    @property
    def subject(self) -> str:
        return self.full_name or self.name

    def values_of(self, key: str) -> np.ndarray:
        """All blank, where the point has no such measurement."""
        return self.values.get(key, np.full(len(self.times_s), np.nan))

    @cached_property
    def state_array(self) -> np.ndarray:
        return np.array(self.states, str)

    @cached_property
    def baseline_s(self) -> tuple[float, float] | None:
        """From the first to the last reading that the baseline of the present life is learnt from."""
        if self.baseline is None or not len(self.times_s):
            return None
        renewals_s = [position_of(note.at) for note in self.notes if note.starts_new_life]
        born_s = max((at_s for at_s in renewals_s if at_s <= self.times_s[-1]), default=-np.inf)
        life = self.times_s[(self.times_s >= born_s) & (self.state_array != State.NO_SIGNAL)]
        learnt_from = life[: self.baseline.count]
        if self.baseline.span:
            start_s, end_s = map(position_of, self.baseline.span)
            if end_s >= born_s:
                learnt_from = life[(start_s <= life) & (life <= end_s)]
        return (float(learnt_from[0]), float(learnt_from[-1])) if len(learnt_from) else None
