"""From a live log's lines to verdicts and alarms, along the same path as `predict`."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from engine.condition.events import EventFinder
from engine.data.options import ImportOptions
from engine.data.table import Log
from engine.errors import InputError
from engine.evaluation.verdicts import Verdicts
from engine.live.alarms import RateLimit, event_text
from engine.live.readings import Judged, Reading
from engine.live.sources import Source
from engine.model.model import Model
from engine.pipelines.tables.diagnosis import answer
from engine.pipelines.tables.encoder import encoder_of
from engine.pipelines.tables.export import answer_columns, identifying_columns, with_identity
from engine.pipelines.tables.rows import PAST_ROWS
from engine.pipelines.tables.source import TableChoices
from engine.progress import Progress
from engine.tasks.registry import get_task

KEPT_ROWS = PAST_ROWS + 8  # of each device: its past, and the steps that tell a counter's wrap from a reset


class LogJudge:
    """Reads each batch of lines as a small table: the header, the rows that history needs, and the new ones."""

    skipped = 0

    def __init__(self, model: Model, source: Source, options: ImportOptions, rate_limit: RateLimit) -> None:
        self._model, self._path, self._rate_limit = model, Path(source.name), rate_limit
        self._task = get_task(model.task)
        self._rule = self._task.event_rule
        self._finders: dict[str, EventFinder] = defaultdict(
            lambda: EventFinder(self._rule, len(model.classes))
        )
        self._alarms: list[str] = []  # not yet handed on
        # A garbled cell must not stop the watch: it counts as a blank.
        self._options = options.changed(number_columns=encoder_of(model).numbers)
        self._header: list[bytes] = []
        self._kept: list[bytes] = []
        self._count = 0
        self._knows_header = False

    def push(self, arrived: tuple[bytes, bool], _: int) -> Judged:
        """Judge some whole lines, given with whether they start a file. Each device is followed by itself."""
        return self._with_alarms(self._read(arrived))

    def finish(self, *, source_has_ended: bool) -> Judged:
        """The watch is over. A row's alarm never waits, so only the end of the log can add one."""
        for device, finder in self._finders.items() if source_has_ended else ():
            finder.finish()
            self._take_announcements(device)
        return self._with_alarms([])

    def _with_alarms(self, readings: list[Reading]) -> Judged:
        alarms, self._alarms = self._alarms, []
        return Judged(readings, alarms)

    def _read(self, arrived: tuple[bytes, bool]) -> list[Reading]:
        lines = [line for line in arrived[0].splitlines(keepends=True) if line.strip()]
        if not self._knows_header:
            return self._start(lines)
        lines = [line for line in lines if line not in self._header] if arrived[1] else lines
        try:
            return self._judge(lines)
        except InputError:
            if len(lines) == 1:
                self.skipped, self._count = self.skipped + 1, self._count + 1
                return []
            halves = lines[: len(lines) // 2], lines[len(lines) // 2 :]
            return [reading for half in halves for reading in self._read((b"".join(half), False))]

    def _start(self, lines: list[bytes]) -> list[Reading]:
        """Wait for the first row under the header. A log that lacks a column is then refused."""
        self._header += lines
        try:
            table = Log(self._path, self._options, b"".join(self._header[:200]))
            known = sum(table.find(name) is not None for name in encoder_of(self._model).columns)
        except InputError:
            table, known = None, 0
        if not known and len(self._header) < 10:
            return []
        table = table or Log(self._path, self._options, b"".join(self._header[:200]))
        encoder_of(self._model).read(table)
        found, first = table.named.understood, table.named.body.rows[0] - 1
        self._options = self._options.changed(separator=found.separator, header_row=found.header_row)
        self._header, lines, self._knows_header = self._header[:first], self._header[first:], True
        return self._read((b"".join(lines), False))

    def _judge(self, lines: list[bytes]) -> list[Reading]:
        model, encoder, everything = self._model, encoder_of(self._model), self._kept + lines
        if not lines:
            return []
        table = Log(self._path, self._options, b"".join(self._header + everything))
        rows = encoder.read(table)
        origins = table.named.body.rows.to_numpy().astype(int) - 1 - len(self._header)
        places = np.argsort(rows.timeline.order)[origins >= len(self._kept)]
        asset = table.find(encoder.choices["asset"])
        assets = table.text(asset).fill_null("").to_numpy() if asset else np.full(table.height, "")
        recent = [row for name in set(assets) for row in np.flatnonzero(assets == name)[-KEPT_ROWS:]]
        self._kept = [everything[origin] for origin in origins[sorted(recent)]]
        if not len(places):
            return []
        answers = answer(encoder, model.predictor, model.classes, rows, places, Progress())
        identity = [column.tail(len(places)) for column in identifying_columns(model, table, TableChoices())]
        frame = with_identity(
            answer_columns(self._task, model, self._count + 1 + np.arange(len(places)), answers), identity
        )
        self._count += len(places)
        devices = assets[-len(places) :]
        readings = list(map(Reading, frame.iter_rows(named=True), devices.tolist()))
        if isinstance(answers, Verdicts):
            self._follow_events(answers, devices, places)
        else:
            self._follow_rates(readings)
        return readings

    def _follow_events(self, verdicts: Verdicts, devices: np.ndarray, places: np.ndarray) -> None:
        """`places` are the rows' positions in the order of device and time."""
        weights = self._rule.weights(verdicts, self._model.healthy)
        in_time = np.argsort(places)
        for device in dict.fromkeys(devices.tolist()):
            rows = in_time[devices[in_time] == device]
            self._finders[device].push(verdicts.codes[rows], weights[rows])
            self._take_announcements(device)

    def _take_announcements(self, device: str) -> None:
        announcements = self._finders[device].announcements
        self._alarms += [event_text(self._model, entry.code, device) for entry in announcements]
        announcements.clear()

    def _follow_rates(self, readings: list[Reading]) -> None:
        for reading in readings:
            reading.columns["state"] = str(self._rate_limit.state_of(reading.prediction))
            if text := self._rate_limit.hear(reading.prediction, reading.place):
                self._alarms.append(text)
