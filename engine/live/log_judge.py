"""From a live log's lines to verdicts and standing findings, along the same path as `predict` and `assess`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from time import time

import numpy as np
import polars as pl

from engine.data.odd_rows import ChangedHeader
from engine.data.table import Log
from engine.data.timeline import Timeline
from engine.errors import InputError
from engine.live.log_lines import LogAssembler
from engine.live.log_search import LogSearch, devices_in
from engine.live.readings import Judged, Place, Reading
from engine.live.row_findings import Row, RowFindings
from engine.live.sources import LogLines, LogSource
from engine.live.updates import Excerpt, Moment
from engine.live.watch import Watch
from engine.messages import Message
from engine.model.task import TaskKind
from engine.pipelines.tables.answers import Answers, answer
from engine.pipelines.tables.choices import TableChoices
from engine.pipelines.tables.conditions import measured_columns
from engine.pipelines.tables.encoder import encoder_of
from engine.pipelines.tables.export import answer_columns, identifying_columns, with_blanks, with_identity
from engine.pipelines.tables.exports.interfaces import with_interfaces_as_devices
from engine.pipelines.tables.exports.pivoting import LongLayout, pivoted
from engine.pipelines.tables.missing import blank_names
from engine.pipelines.tables.ordering import time_at, timeline_of
from engine.pipelines.tables.suggestions import choices_for, complete_choices
from engine.progress import Progress
from engine.tasks.registry import get_task

UNREADABLE_ROWS = 3  # running, which is more than a slip
ROUND_ROWS = 1000  # that are kept of each device, in a log with a row for each value
CLIP_ROWS = (60, 10)  # of its device, before and after an alarm's row, as far as they have come


@dataclass(frozen=True, eq=False)
class Batch:
    """The new rows of a log, after as many earlier ones as they need. Each array has an entry for each row."""

    table: Log
    timeline: Timeline
    devices: np.ndarray  # the name is empty where the log gives none
    lines: Sequence[bytes]
    new: np.ndarray  # the positions in the table of the new rows
    choices: TableChoices  # complete
    blanks: pl.Series | None  # of the new rows, where a model judges them: see `blank_names`

    def rounds_of(self, device: str) -> tuple[Log, Timeline, list[int]]:
        """The table with a column for each counter, its timeline, and the device's rows in the order of time."""
        table, timeline, devices = self.table, self.timeline, self.devices
        if layout := LongLayout.of(table, self.choices):
            table = pivoted(table, layout)
            timeline, devices = timeline_of(table, layout.time, layout.asset), devices_in(table, layout.asset)
        return table, timeline, [row for row in timeline.order.tolist() if devices[row] == device]


class LogJudge:
    """Each device is followed by itself."""

    def __init__(self, source: LogSource, watch: Watch) -> None:
        self.skipped = 0  # lines
        self._unread_rows, self._refusal = 0, ""  # since the last that could be read, and why
        self.latest_of: dict[str, Batch] = {}  # by device: the last that had a row of it
        self._source, self._watch, self._task = source, watch, get_task(watch.task_name)
        self._encoder = encoder = encoder_of(watch.model) if watch.model else None
        self._choices = TableChoices.parse(watch.context.given())
        self._search = LogSearch(has_model=encoder is not None) if self._task.kind is TaskKind.LOG else None
        self._findings = RowFindings(self._task, watch, self._search)
        self._rows_seen = 0
        self._kept_rows, options = CLIP_ROWS[0], watch.options
        if encoder:
            # A row needs its device's past, and before that the steps that tell a counter's wrap from a reset.
            past_rows = max(encoder.past_rows, encoder.guard.past_rows if encoder.guard else 0)
            self._kept_rows = max(CLIP_ROWS[0], past_rows + 2 * encoder.counter_rule.recent_steps)
        limited = [limit.key for limit in watch.all_limits]
        numbers = encoder.numbers if encoder else ()
        self.options = options = options.changed(
            number_columns=(*numbers, *limited)
        )  # so a garbled cell is a blank
        wanted = encoder.columns if encoder else limited
        self._assembler = LogAssembler(Path(source.name), options, wanted, self._check_columns)

    @property
    def header(self) -> bytes:
        """That of the latest rows."""
        return b"".join(self._assembler.header or [])

    @property
    def unreadable(self) -> str | None:
        """Says so while row after row cannot be read."""
        if self._unread_rows < UNREADABLE_ROWS:
            return None
        return Message("Its rows cannot be read. {reason}", reason=self._refusal)

    def push(self, delivery: LogLines) -> Judged:
        """Judge some whole lines."""
        # A file that is judged once is refused for a changed header, as in `predict`. An asset's watch must go on.
        parts = self._assembler.cut_at_headers(delivery) if self._watch.asset else [delivery]
        judged = Judged.joined([self._judge_readable(self._assembler.rows_in(part)) for part in parts])
        if delivery.is_past:  # they only tell where things stand
            judged = Judged(conditions=judged.conditions)
        return replace(judged, bookmark=delivery.bookmark)

    def pass_over(self, delivery: LogLines) -> Judged:
        """A row is judged however late it is."""
        return self.push(delivery)

    def poll(self) -> Judged:
        return Judged()

    def finish(self, *, source_has_ended: bool) -> Judged:
        """The watch is over. A row's alarm never waits, so only the end of the log can add one."""
        return Judged(updates=self._findings.at_the_end()) if source_has_ended else Judged()

    def _check_columns(self, table: Log) -> None:
        if self._encoder:
            if self._encoder.lacking_in(table) and LongLayout.of(table, self._choices):
                reason = Message(
                    "A model cannot follow a live log that has a row for each value. Watch it with none."
                )
                raise InputError(reason, table.path)
            self._encoder.read(self._by_interface(table))
        forecasts = self._encoder is not None and self._task.kind is TaskKind.FORECAST
        measured_columns(table, np.empty(0) if forecasts else None, self._watch.all_limits)

    def _by_interface(self, table: Log) -> Log:
        if self._task.kind is not TaskKind.LOG:
            return table
        trained = TableChoices(asset=self._encoder.choices["asset"]) if self._encoder else self._choices
        return with_interfaces_as_devices(table, trained)

    def _judge_readable(self, lines: list[bytes]) -> Judged:
        """Lines that cannot be read are found by halving, and skipped."""
        try:
            return self._judge(lines) if lines else Judged()
        except InputError as error:
            if isinstance(error, ChangedHeader) and not self._watch.asset:
                raise
            if len(lines) == 1:
                self._unread_rows, self._refusal = self._unread_rows + 1, error.reason
                self.skipped += 1
                self._rows_seen += 1
                return Judged()
            half = len(lines) // 2
            return Judged.joined([self._judge_readable(lines[:half]), self._judge_readable(lines[half:])])

    def _judge(self, new_lines: list[bytes]) -> Judged:
        batch, answers = self._answered(new_lines)
        judged = self._judged(batch, answers)
        self._keep_the_past(batch)  # only now, lest a line that is refused spoil all the later ones
        self._unread_rows = 0
        return judged

    def _judged(self, batch: Batch, answers: Answers | None) -> Judged:
        if not len(batch.new):
            return Judged()
        self.latest_of |= dict.fromkeys(batch.devices.tolist(), batch)
        numbers = self._rows_seen + 1 + np.arange(len(batch.new))
        self._rows_seen += len(batch.new)
        self._note_pace(batch.timeline)
        places = np.argsort(batch.timeline.order)[batch.new]
        rows = [
            Row(
                str(batch.devices[row]),
                _moment(batch.timeline, place, number),
                partial(self._excerpt, batch, row),
            )
            for row, place, number in zip(batch.new.tolist(), places.tolist(), numbers.tolist(), strict=True)
        ]
        readings = self._readings(batch, numbers, answers) if answers else []
        if self._search:
            self._search.push(batch.table, batch.choices, batch.new)
        return self._findings.follow(batch.table, batch.new, rows, answers, readings)

    def _answered(self, new_lines: list[bytes]) -> tuple[Batch, Answers | None]:
        past, model, encoder = self._assembler.past, self._watch.model, self._encoder
        lines = past + new_lines
        table, line_of_row = self._assembler.table_of(lines)
        table = self._by_interface(table)
        new, answers, blanks = np.flatnonzero(line_of_row >= len(past)), None, None
        if model and encoder:
            rows, choices = encoder.read(table), choices_for(encoder, self._task.kind, self._choices, table)
            timeline = rows.timeline
            if len(new):
                places = np.argsort(timeline.order)[new]
                answers = answer(encoder, model.predictor, model.classes, rows, places, Progress())
                blanks = blank_names(encoder, rows, places)
        else:
            choices = complete_choices(self._task.kind, self._choices, table)
            timeline = timeline_of(table, choices.time, choices.asset)
        devices = devices_in(table, choices.asset)
        return Batch(
            table, timeline, devices, [lines[line] for line in line_of_row], new, choices, blanks
        ), answers

    def _keep_the_past(self, batch: Batch) -> None:
        """Each device's last rows, in the order in which they came."""
        later: Counter[str] = Counter()
        kept, is_long = [], self._search and self._search.is_long_layout
        most = ROUND_ROWS if is_long else self._kept_rows  # a whole round of polling must be at hand
        for line, device in zip(reversed(batch.lines), batch.devices[::-1].tolist(), strict=True):
            later[device] += 1
            kept += [line] if later[device] <= most else []
        self._assembler.past = kept[::-1]

    def _readings(self, batch: Batch, numbers: np.ndarray, answers: Answers) -> list[Reading]:
        model = self._watch.model
        assert model
        identity = [
            column.gather(batch.new) for column in identifying_columns(model, batch.table, TableChoices())
        ]
        frame = with_identity(answer_columns(self._task, model, numbers, answers), identity)
        if batch.blanks is not None:
            frame = with_blanks(frame, batch.blanks)
        devices = batch.devices[batch.new].tolist()
        return [
            Reading(columns, Place(device=device))
            for columns, device in zip(frame.iter_rows(named=True), devices, strict=True)
        ]

    def _note_pace(self, timeline: Timeline) -> None:
        """Tell the source how often a device writes a row, so that a slow log is not taken for a stalled one."""
        if timeline.time_s is not None:
            steps_s = np.diff(timeline.time_s)[np.diff(timeline.first) == 0]
            if (steps_s > 0).any():
                self._source.row_every_s = float(np.median(steps_s[steps_s > 0]))

    def _excerpt(self, batch: Batch, row: int) -> Excerpt:
        own = np.flatnonzero(batch.devices == batch.devices[row])
        before, after = own[own < row][-CLIP_ROWS[0] :], own[own >= row][: 1 + CLIP_ROWS[1]]
        lines = [*(self._assembler.header or []), *(batch.lines[each] for each in (*before, *after))]
        return Excerpt(b"".join(lines), len(before) + 1)


def _moment(timeline: Timeline, place: int, row_number: int) -> Moment:
    """A log that has no dates goes by this computer's clock."""
    at = time_at(timeline, place)
    return Moment(
        float(timeline.time_s[place]) if at and timeline.time_s is not None else time(), at, row_number
    )
