"""What stands on each device of a live log, row by row: its incidents, and the limits that are passed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.condition.assessment import Assessment
from engine.condition.condition import Condition
from engine.condition.events import EventFinder
from engine.condition.state import State
from engine.data.table import Log
from engine.evaluation.estimates import Estimates
from engine.evaluation.verdicts import NO_SIGNAL, Verdicts
from engine.live.log_search import LogSearch
from engine.live.readings import Judged, Place, Reading
from engine.live.signs import measured_sign, verdict_sign
from engine.live.silent_devices import SilentDevices
from engine.live.updates import Excerpt, Moment, Origin, Sign, Update
from engine.live.watch import Watch
from engine.model.task import Task, TaskKind
from engine.pipelines.model_findings import condition_by_model
from engine.pipelines.tables.answers import Answers, event_rule_of
from engine.pipelines.tables.conditions import (
    held_against_limits,
    joined_with_limits,
    measured_columns,
    of_a_forecast,
)
from engine.pipelines.tables.encoder import encoder_of
from engine.pipelines.tables.incidents.conditions import by_own_past

BLANK_ROWS = 3


@dataclass(frozen=True)
class Row:
    device: str
    moment: Moment
    excerpt: Callable[[], Excerpt]


class RowFindings:
    def __init__(self, task: Task, watch: Watch, search: LogSearch | None) -> None:
        """The `search` has been given each table before it is followed here. A forecast has none."""
        self._task, self._watch, self._search = task, watch, search
        classes = len(watch.model.classes) if watch.model else 0
        self._rule = event_rule_of(task, encoder_of(watch.model)) if watch.model else task.event_rule
        # Both are by device.
        self._finders: dict[str, EventFinder] = defaultdict(lambda: EventFinder(self._rule, classes))
        self._last_rows: dict[str, Row] = {}
        self._blank_rows: Counter[str] = Counter()  # running, in a column that has a limit
        self._silence, self._are_silent = SilentDevices(), set[str]()

    def follow(
        self,
        table: Log,
        new: np.ndarray,
        rows: Sequence[Row],
        answers: Answers | None,
        readings: list[Reading],
    ) -> Judged:
        """`rows`, `answers` and the model's `readings` are those of the table's rows at the positions `new`.

        A reading's state is made no better than what its row's limits find. Each device's last row gives a condition.
        """
        model, limits = self._watch.model, self._watch.all_limits
        predicted = answers.prediction if isinstance(answers, Estimates) else None
        columns = measured_columns(table, predicted, limits, new)
        verdicts = answers if isinstance(answers, Verdicts) else None
        if verdicts and model:
            codes, weights = verdicts.codes, self._rule.weights(verdicts, model.healthy)
        updates: list[Update] = []
        latest: dict[str, tuple[Assessment | None, tuple[Sign, ...]]] = {}
        # A file may be in any order. In a log that grows, the last row to come is the present, whatever its date.
        in_time = sorted(range(len(rows)), key=lambda at: rows[at].moment.time_s)
        for at in range(len(rows)) if self._watch.asset else in_time:
            row, measured = rows[at], None
            signs: tuple[Sign, ...] = ()
            if row.device in self._watch.left_out:
                continue
            self._last_rows[row.device] = row
            self._silence.came(row.device, row.moment.time_s)
            if columns:
                cells = {quantity: values[at : at + 1] for quantity, values in columns.items()}
                measured = self._with_lasting_blanks(row, held_against_limits(self._blank(row), cells))
                found = tuple(
                    measured_sign(each, Place(device=row.device)) for each in measured.condition.findings
                )
                updates.append(
                    Update(Origin.INSTRUMENT, row.device, row.moment, found, measured, row.excerpt)
                )
                if readings and measured.limits:
                    _rate_by(readings[at], measured.state)
            if verdicts:
                self._finders[row.device].push(codes[at : at + 1], weights[at : at + 1])
                updates.append(self._incidents(row, int(codes[at]), measured))
                signs = updates[-1].signs
            if self._search:
                found = self._search.signs(int(new[at]), row.device, is_named=bool(signs))
                updates.append(Update(Origin.SEARCH, row.device, row.moment, found, measured, row.excerpt))
                signs += found
            latest[row.device] = measured, signs
        conditions = [self._condition(self._last_rows[device], *found) for device, found in latest.items()]
        judged = Judged(readings, updates, conditions)
        follows_devices = (
            self._watch.asset and self._task.kind is TaskKind.LOG
        )  # a base need not fly every day
        return Judged.joined([judged, self._silences(rows[-1].moment)]) if follows_devices else judged

    def _silences(self, now: Moment) -> Judged:
        """A device that has just fallen silent gets a condition, since no row of its own will bring one."""
        judged = Judged()
        for device, row in self._last_rows.items():
            finding = self._silence.finding_on(device, now.time_s)
            signs = (measured_sign(finding, Place(device=device)),) if finding else ()
            judged.updates.append(Update(Origin.PACE, device, now, signs, None, row.excerpt))
            if finding and device not in self._are_silent:
                row = replace(row, moment=now)
                silent = replace(self._blank(row), condition=Condition.of([finding]))
                judged.conditions.append(self._condition(row, silent, ()))
            self._are_silent = self._are_silent | {device} if finding else self._are_silent - {device}
        return judged

    def at_the_end(self) -> list[Update]:
        for finder in self._finders.values():
            finder.finish()
        return [self._incidents(self._last_rows[device], None, None) for device in self._finders]

    def _blank(self, row: Row) -> Assessment:
        limits = {limit.key: limit for limit in self._watch.limits_of(row.device)}
        return Assessment("", None, row.device or None, row.moment.at, Condition.of([]), limits=limits)

    def _with_lasting_blanks(self, row: Row, measured: Assessment) -> Assessment:
        """One blank cell is common, and is only not checked. A column that stays blank is a finding."""
        condition = measured.condition
        others = [finding for finding in condition.findings if finding.key != NO_SIGNAL]
        is_blank = len(others) < len(condition.findings)
        self._blank_rows[row.device] = self._blank_rows[row.device] + 1 if is_blank else 0
        if not is_blank or self._blank_rows[row.device] >= BLANK_ROWS or not self._watch.asset:
            return measured
        return replace(measured, condition=Condition.of(others, unchecked=condition.unchecked))

    def _incidents(self, row: Row, code: int | None, measured: Assessment | None) -> Update:
        """After a row whose verdict has this `code`."""
        model, finder, place = self._watch.model, self._finders[row.device], Place(device=row.device)
        assert model
        announced = [announcement.code for announcement in finder.announcements]
        finder.announcements.clear()
        signs = tuple(
            verdict_sign(self._task, model, each, place, is_seen=each == code or each in announced)
            for each in dict.fromkeys([*announced, *finder.standing_codes])
        )
        return Update(Origin.MODEL, row.device, row.moment, signs, measured, row.excerpt)

    def _condition(self, row: Row, measured: Assessment | None, incidents: Sequence[Sign]) -> Reading:
        model, assessment = self._watch.model, measured or self._blank(row)
        findings = [sign.finding for sign in incidents]
        if self._search is None:
            found = of_a_forecast(assessment.limits, has_model=model is not None)
        elif model:
            found = condition_by_model(model, findings)
        else:
            found = by_own_past(findings, self._search.learnt_rows(row.device))
        condition = joined_with_limits(assessment.condition, found, has_model=model is not None)
        columns = {"row": row.moment.position, "state": condition.state.value}
        place = Place(device=row.device)
        return Reading(columns, place, (), replace(assessment, condition=condition), condition, row.moment)


def _rate_by(reading: Reading, by_limits: State) -> None:
    """Keeping within a limit rates a row that was `unrated`, and passing one makes any row worse."""
    states = [by_limits, *([] if reading.state is State.UNRATED else [reading.state])]
    reading.columns["state"] = max(states, key=State.severity).value
