"""The search for incidents in a live log, and the signs that it gives."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import polars as pl

from engine.data.table import Log
from engine.live.device_search import DeviceSearch, Standing
from engine.live.readings import Place
from engine.live.signs import measured_sign
from engine.live.updates import Sign
from engine.model.task import TaskKind
from engine.pipelines.tables.choices import TableChoices
from engine.pipelines.tables.exports.pivoting import LongLayout, pivoted
from engine.pipelines.tables.failed_polls import with_failed_polls_blank
from engine.pipelines.tables.incidents.cells import searched_columns
from engine.pipelines.tables.incidents.wording import finding_of
from engine.pipelines.tables.ordering import timeline_of
from engine.pipelines.tables.suggestions import complete_choices

MODEL_LEAD_ROWS = 4  # that a model is given to name an incident, before the search raises it with no name


class LogSearch:
    def __init__(self, *, has_model: bool) -> None:
        self.is_long_layout = False  # as an export of (time, host, metric, value) has
        self._lead_rows = MODEL_LEAD_ROWS if has_model else 0
        # All are by device.
        self._searches: dict[str, DeviceSearch] = defaultdict(DeviceSearch)
        self._standing: dict[str, Standing | None] = {}
        self._last_round_s: dict[str, float] = {}
        self._are_named: set[str] = set()  # a model has a name for the incident that stands
        self._at_rows: dict[int, Standing | None] = {}  # of the latest table

    def learnt_rows(self, device: str) -> int:
        return self._searches[device].learnt_rows

    def push(self, table: Log, choices: TableChoices, new: np.ndarray) -> None:
        """Search the table's rows at the positions `new`. Then ask for each one's `signs`. `choices` are complete."""
        self._at_rows = {}
        if self._lead_rows and not choices.time:  # a model's rows may be separate cases
            return
        layout = LongLayout.of(table, choices)
        self.is_long_layout = layout is not None
        if layout:
            self._push_rounds(table, layout, new)
            return
        cells, time_s, devices = _read(table, choices)
        for device in dict.fromkeys(devices[new].tolist()):
            rows = new[devices[new] == device]
            rows = rows[np.argsort(time_s[rows], kind="stable")]
            self._at_rows |= zip(
                rows.tolist(), self._searches[device].push(cells[rows], time_s[rows]), strict=True
            )

    def signs(self, row: int, device: str, *, is_named: bool) -> tuple[Sign, ...]:
        """At this row of the latest table. `is_named` says that a model has an incident there."""
        standing = self._standing[device] = self._at_rows.get(row, self._standing.get(device))
        if standing is None:
            self._are_named.discard(device)
        elif is_named:
            self._are_named.add(device)
        if standing is None or device in self._are_named or standing.age_rows <= self._lead_rows:
            return ()
        is_seen = standing.is_seen or standing.age_rows == self._lead_rows + 1
        return (measured_sign(finding_of(standing.incident), Place(device=device), is_seen=is_seen),)

    def _push_rounds(self, table: Log, layout: LongLayout, new: np.ndarray) -> None:
        """A round of polling is searched once the next has begun. What it shows goes with the device's last new row."""
        wide = pivoted(table, layout)
        given = TableChoices(time=layout.time, asset=layout.asset)
        cells, time_s, devices = _read(wide, complete_choices(TaskKind.LOG, given, wide))
        last_rows = dict(zip(devices_in(table, layout.asset)[new].tolist(), new.tolist(), strict=True))
        for device, last_row in last_rows.items():
            rows = np.flatnonzero(devices == device)
            rows = rows[np.argsort(time_s[rows], kind="stable")][:-1]
            rows = rows[time_s[rows] > self._last_round_s.get(device, -np.inf)]
            if len(rows):
                self._last_round_s[device] = time_s[rows[-1]]
                *earlier, latest = self._searches[device].push(cells[rows], time_s[rows])
                is_seen = any(standing and standing.is_seen for standing in (*earlier, latest))
                self._at_rows[last_row] = latest and replace(latest, is_seen=is_seen)


def _read(table: Log, choices: TableChoices) -> tuple[pl.DataFrame, np.ndarray, np.ndarray]:
    """The searched columns, and each row's time and device. A log with no times gets NaN.

    No column is taken for an identifier: among a few rows, a counter may well look like one.
    """
    timeline = timeline_of(table, choices.time, choices.asset)
    time_s = (
        np.full(table.height, np.nan)
        if timeline.time_s is None
        else timeline.time_s[np.argsort(timeline.order)]
    )
    cells = searched_columns(
        with_failed_polls_blank(table, choices), choices.changed(keep=tuple(table.names))
    )
    return cells, time_s, devices_in(table, choices.asset)


def devices_in(table: Log, column: str | None) -> np.ndarray:
    """Each row's. The name is empty where the log gives none."""
    return table.text(column).fill_null("").to_numpy() if column else np.full(table.height, "")
