"""The search for incidents on one device of a live log. What is usual is learnt from its latest rows, ever anew."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from engine.learners.departures.lapses import ROWS_BEFORE
from engine.learners.departures.norm import FEWEST_LEARNING_ROWS, PAST_ROWS, Norm
from engine.pipelines.tables.incidents.blaming import incident_in
from engine.pipelines.tables.incidents.cells import Counter
from engine.pipelines.tables.incidents.device import Device
from engine.pipelines.tables.incidents.incident import Incident
from engine.pipelines.tables.incidents.steps import LONGEST_STANDING_S, STEADY_ROWS, Step
from engine.pipelines.tables.incidents.stretches import JOINED_ROWS, Stretch, lapses_of

MOST_ROWS = 33_000  # that are remembered: over three weeks of minutes
MOST_CELLS = 1_000_000  # likewise, of a wide log
FIRST_LEARNT_ROWS = 2 * FEWEST_LEARNING_ROWS
GROWTH = 0.1  # of the remembered rows, after which what is usual is learnt anew
LONGEST_WAIT_ROWS = 720  # for that


@dataclass(frozen=True)
class Standing:
    """An incident that is not over at some row."""

    incident: Incident  # as it was when it began
    age_rows: int
    is_seen: bool  # false while it only lingers


@dataclass(frozen=True)
class Learnt:
    counters: tuple[Counter, ...]
    norm: Norm


class DeviceSearch:
    """Rows are judged by what was learnt before they came, so the size of a delivery makes no difference."""

    def __init__(self) -> None:
        self.learnt_rows = 0
        self._cells, self._time_s = pl.DataFrame(), np.empty(0)
        self._learnt: Learnt | None = None
        self._rows_until_learning = FIRST_LEARNT_ROWS
        self._standing: Standing | None = None
        self._quiet_rows = 0  # since it was last seen
        self._lapsed: dict[str, float] = {}  # the columns that have stopped, and the value at which each did
        self._stepped: dict[Counter, Step] = {}  # the counters that have leapt, and are not yet back
        self._away_since_s = 0.0  # of the latest of either

    def push(self, cells: pl.DataFrame, time_s: np.ndarray) -> list[Standing | None]:
        """What stands at each of these rows. `cells` are its `searched_columns`."""
        standings: list[Standing | None] = []
        while len(standings) < len(time_s):
            rows = slice(len(standings), len(standings) + self._rows_until_learning)
            self._remember(cells[rows], time_s[rows])
            standings += self._judge_latest(len(time_s[rows]))
            self._rows_until_learning -= len(time_s[rows])
            if not self._rows_until_learning:
                self._learn()
        return standings

    def _remember(self, cells: pl.DataFrame, time_s: np.ndarray) -> None:
        """A column that has ever held numbers is one of numbers, whatever a few rows by themselves look like."""
        if not cells.width:
            cells = pl.repeat(None, len(time_s), eager=True).to_frame("")
        numbers = {column.name for column in cells if column.dtype == pl.Float64 and column.count()}
        self._cells = pl.DataFrame(
            [each.cast(pl.Float64, strict=False) if each.name in numbers else each for each in self._cells]
        )
        known = {column.name: column.dtype for column in self._cells if column.count()}
        cells = pl.DataFrame(
            [column.cast(known.get(column.name, column.dtype), strict=False) for column in cells]
        )
        self._cells = pl.concat([self._cells, cells], how="diagonal_relaxed")
        self._time_s = np.append(self._time_s, time_s)

    def _learn(self) -> None:
        kept = max(FIRST_LEARNT_ROWS, min(MOST_ROWS, MOST_CELLS // max(1, self._cells.width)))
        self._cells, self._time_s = self._cells.tail(kept).rechunk(), self._time_s[-kept:]
        learnt = Device.learn(self._cells, self._times_s(kept), np.zeros(len(self._time_s), bool))
        self._learnt = Learnt(learnt.counters, learnt.norm) if learnt else None
        self._stepped = {
            each: step for each, step in self._stepped.items() if learnt and each in learnt.counters
        }
        self.learnt_rows = len(self._time_s) if learnt else 0
        self._rows_until_learning = int(
            np.clip(GROWTH * len(self._time_s), FEWEST_LEARNING_ROWS, LONGEST_WAIT_ROWS)
        )

    def _times_s(self, rows: int) -> np.ndarray | None:
        """Of the latest rows. None unless they are in order."""
        time_s = self._time_s[-rows:]
        return time_s if (np.diff(time_s) >= 0).all() else None

    def _judge_latest(self, count: int) -> list[Standing | None]:
        if self._learnt is None:
            return [None] * count
        norm = self._learnt.norm
        rows = count + 1 + max(norm.window_rows + PAST_ROWS, ROWS_BEFORE + int(norm.lapse_rows.max()))
        device = Device.against_norm(self._learnt.counters, norm, self._cells.tail(rows), self._times_s(rows))
        is_departing = device.is_departing
        lapses = lapses_of(device)
        standings = []
        for row in range(len(device.values) - count, len(device.values)):
            # A lapse is known once it has lasted long enough.
            begun = tuple(
                run for run in lapses if run.first + norm.lapse_rows[run.lapse, run.counter] - 1 == row
            )
            self._lapsed |= {
                device.counters[run.counter].column: device.values[row, run.counter] for run in begun
            }
            now_s = self._time_s[row - len(device.values)]
            has_stepped = bool(is_departing[row]) and self._note_step(device, row)
            if begun or has_stepped:
                self._away_since_s = now_s
            if now_s - self._away_since_s > LONGEST_STANDING_S:
                self._lapsed, self._stepped = {}, {}
            self._forget_recovered(device, row)
            is_new = bool(begun) or (is_departing[row] and not self._explains(device, row))
            if is_new:
                first = max(0, row - PAST_ROWS)
                self._standing = Standing(incident_in(device, Stretch(first, row, begun)), 0, True)
            self._age(is_seen=bool(is_departing[row] or self._lapsed or self._stepped))
            standings.append(self._standing)
        return standings

    def _note_step(self, device: Device, row: int) -> bool:
        """Whether a counter has just leapt. Once an incident has stood for a while, a leap may be its return."""
        is_fresh = (
            self._standing is None or self._standing.age_rows <= PAST_ROWS or not self._explains(device, row)
        )
        step = Step.of(device, max(0, row + 1 - STEADY_ROWS), row) if is_fresh else None
        if step is None or device.counters[step.counter] in self._stepped:
            return False
        self._stepped[device.counters[step.counter]] = step
        return True

    def _explains(self, device: Device, row: int) -> bool:
        """Whether the incident that stands accounts for this row's departure, or would hide another fault."""
        if self._standing is None:
            return False
        has_just_begun = self._standing.age_rows <= PAST_ROWS
        column = device.counters[device.most_blamed[row]].column
        return (
            has_just_begun or self._standing.incident.is_silence or column in self._standing.incident.columns
        )

    def _forget_recovered(self, device: Device, row: int) -> None:
        """A lapse or a step stands for as long as its counter stays as it was, however far back it began."""
        for index, counter in enumerate(device.counters if self._lapsed or self._stepped else ()):
            step = self._stepped.get(counter)
            if step and step.is_back(device.values[row, index]):
                del self._stepped[counter]
            stopped_at = self._lapsed.get(counter.column)
            if stopped_at is not None and not np.array_equal(
                device.values[row, index], stopped_at, equal_nan=True
            ):
                del self._lapsed[counter.column]

    def _age(self, *, is_seen: bool) -> None:
        self._quiet_rows = 0 if is_seen else self._quiet_rows + 1
        if self._standing and self._quiet_rows <= JOINED_ROWS:
            self._standing = replace(self._standing, age_rows=self._standing.age_rows + 1, is_seen=is_seen)
        else:
            self._standing = None
